#include "convert/squad/serialize.h"

#include "output/formats.h"

#include <stdlib.h>

struct wp_squad_serializer {
    wp_squad_recipe recipe;
    wp_schema schema;
    wp_encoder *encoder;
    wp_squad_worker worker;
    wp_samples samples;
    wp_row_reader rows;
    wp_formatter formatter;
    wp_buffer bytes; // Of all the examples.
    wp_text *examples;
    size_t count;
    size_t capacity;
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
    if (names == WP_NAMES_HUGGINGFACE) {
        wp_schema_use_huggingface_names(&self->schema);
    }
    self->samples = (wp_samples){.schema = &self->schema, .reasons = wp_squad_reasons};
    wp_row_reader_init(&self->rows, &self->schema);
    if (!wp_squad_windows_check(&recipe->windows, tokenizer, error) ||
        !wp_formatter_init(&self->formatter, &self->schema, error) ||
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
    wp_row_reader_free(&serializer->rows);
    wp_formatter_free(&serializer->formatter);
    wp_buffer_free(&serializer->bytes);
    free(serializer->examples);
    free(serializer);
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

static bool add_example(wp_squad_serializer *self, wp_row_place place, int64_t first_id,
                        wp_error *error)
{
    wp_shelf shelf = {.memory = wp_buffer_text(&self->samples.data)};
    size_t start = self->bytes.length;
    wp_row row;
    if (!WP_RESERVE(self->examples, self->capacity, self->count + 1, error) ||
        !wp_row_read(&self->rows, &shelf, place, &row, error)) {
        return false;
    }
    row.number = (int64_t)((uint64_t)first_id + self->count);
    if (!wp_format_example(&self->formatter, &row, NULL, &self->bytes, error)) {
        return false;
    }
    self->examples[self->count++].length = self->bytes.length - start;
    return true;
}

bool wp_squad_serialize(wp_squad_serializer *serializer, wp_text json, int64_t first_id,
                        wp_serialized *result, wp_error *error)
{
    const wp_samples *samples = &serializer->samples;
    serializer->bytes.length = 0;
    serializer->count = 0;
    if (!make_samples(serializer, json, error)) {
        return false;
    }
    for (size_t i = 0; i < samples->count; i++) {
        for (size_t window = 0; window < samples->entries[i].records; window++) {
            wp_row_place place = {samples->entries[i].at, window};
            if (!add_example(serializer, place, first_id, error)) {
                return false;
            }
        }
    }
    // Only now have the bytes stopped moving.
    for (size_t i = 0, start = 0; i < serializer->count; i++) {
        serializer->examples[i].data = serializer->bytes.data + start;
        start += serializer->examples[i].length;
    }
    *result = (wp_serialized){
        .examples = serializer->examples,
        .count = serializer->count,
        .report = wp_buffer_text(&samples->report),
        .tally = &samples->tally,
    };
    return true;
}
