#include "tasks/squad/serialize.h"

#include "output/serializer.h"

#include <stdlib.h>

struct wp_squad_serializer {
    wp_squad_recipe recipe;
    wp_schema schema;
    wp_encoder *encoder;
    wp_squad_worker worker;
    wp_samples samples;
    wp_serializer output;
};

bool wp_squad_serializer_new(const wp_tokenizer *tokenizer, const wp_squad_recipe *recipe,
                             wp_output_names names, wp_squad_serializer **serializer,
                             wp_error *error)
{
    *serializer = NULL;
    wp_squad_serializer *self = calloc(1, sizeof *self);
    if (self == NULL) {
        return wp_fail_memory(error);
    }
    self->recipe = *recipe;
    self->schema = wp_squad_schema(tokenizer, recipe);
    wp_schema_use_names(&self->schema, names);
    self->samples = (wp_samples){.schema = &self->schema, .reasons = wp_squad_reasons};
    if (!wp_squad_windows_check(&recipe->options, tokenizer, error) ||
        !wp_serializer_init(&self->output, &self->schema, error) ||
        wp_encoder_new(tokenizer, &self->encoder, error) != WP_OK) {
        wp_squad_serializer_free(self);
        return false;
    }
    *serializer = self;
    return true;
}

void wp_squad_serializer_free(wp_squad_serializer *serializer)
{
    if (serializer == NULL) {
        return;
    }
    wp_encoder_free(serializer->encoder);
    wp_squad_worker_free(&serializer->worker);
    wp_samples_free(&serializer->samples);
    wp_serializer_free(&serializer->output);
    free(serializer);
}

const wp_schema *wp_squad_serializer_schema(const wp_squad_serializer *serializer)
{
    return &serializer->schema;
}

static bool make_samples(wp_squad_serializer *self, wp_text json, wp_error *error)
{
    wp_samples_clear(&self->samples);
    wp_squad_reader *reader = NULL;
    bool ended = false;
    bool ok = wp_squad_open_memory(json, &reader, error) &&
              wp_squad_read(reader, SIZE_MAX, &self->worker.batch, &ended, error) &&
              wp_squad_convert(&self->worker, &self->recipe, self->encoder, &self->samples, error);
    wp_squad_close(reader);
    return ok;
}

bool wp_squad_serialize(wp_squad_serializer *serializer, wp_text json, int64_t first_id,
                        wp_serialized *result, wp_error *error)
{
    const wp_samples *samples = &serializer->samples;
    if (!make_samples(serializer, json, error) ||
        !wp_serialize(&serializer->output, samples, first_id, error)) {
        return false;
    }
    const wp_squad_batch *batch = &serializer->worker.batch;
    *result = (wp_serialized){
        .examples = serializer->output.examples,
        .count = serializer->output.count,
        .report = wp_buffer_text(&samples->report),
        .tally = &samples->tally,
        .answerable = batch->question_count - wp_squad_count_impossible(batch),
    };
    return true;
}
