#include "tasks/nq/task.h"

#include "convert/conversion.h"
#include "tasks/nq/reader.h"

enum {
    // The driver's goal suits text that grows as it becomes records, and most of this is left out.
    GOAL_FACTOR = 8
};

typedef struct converter {
    wp_job *job;
    const wp_nq_settings *chosen;
    wp_nq_rules rules;
    wp_nq_reader reader;
    wp_fingerprint_parts fingerprint; // Of the evaluation split.
} converter;

typedef struct worker {
    wp_json_batch batch;
    wp_json json;
    wp_nq_example example;
    wp_nq_pieces pieces;
    wp_fingerprint *fingerprint; // NULL in training.
} worker;

static void release(void *own)
{
    worker *self = own;
    wp_json_batch_free(&self->batch);
    wp_json_free(&self->json);
    wp_nq_example_free(&self->example);
    wp_nq_pieces_free(&self->pieces);
}

static bool open_file(void *context, const char *path, wp_error *error)
{
    return wp_nq_open(&((converter *)context)->reader, path, error);
}

static void close_file(void *context)
{
    wp_nq_close(&((converter *)context)->reader);
}

static bool read_examples(void *context, void *own, wp_reading *reading, wp_error *error)
{
    converter *self = context;
    worker *mine = own;
    bool ok = (self->rules.is_training ||
               wp_fingerprint_parts_add(&self->fingerprint, &mine->fingerprint, error)) &&
              wp_nq_read(&self->reader, reading->goal * GOAL_FACTOR, &mine->batch, &reading->ended,
                         error);
    wp_text_file_status status = wp_row_file_status(&self->reader.file);
    reading->done = status.bytes_read;
    reading->total = status.size;
    return ok;
}

static bool convert_examples(void *context, void *own, wp_encoder *encoder, wp_samples *samples,
                             wp_error *error)
{
    const converter *shared = context;
    worker *self = own;
    wp_nq_converted converted = {&self->example, &self->pieces, shared->rules.is_training};
    self->json.lone_surrogates = 0;
    for (size_t i = 0; i < self->batch.count; i++) {
        wp_json_batch_open(&self->batch, i, &self->json, error);
        if (!wp_nq_example_read(&self->example, &self->json) ||
            !wp_nq_pieces_make(&self->pieces, &shared->rules, &self->example, encoder, error) ||
            !wp_nq_add_samples(&shared->chosen->recipe.windows, &converted, samples, error)) {
            return false;
        }
        if (self->fingerprint != NULL) {
            wp_nq_fingerprint_add(self->fingerprint, &self->pieces);
        }
    }
    samples->tally.reasons[WP_NQ_LONE_SURROGATE_REASON] += self->json.lone_surrogates;
    return true;
}

static void describe(void *context, wp_manifest_part part, wp_json_writer *writer)
{
    static const char *const answer_types[] = {"UNKNOWN", "YES", "NO", "SHORT", "LONG"};
    const converter *self = context;
    const wp_nq_settings *chosen = self->chosen;
    if (part == WP_MANIFEST_TOP) {
        wp_json_begin_array(wp_json_key(writer, "labels"));
        for (size_t i = 0; i < WP_COUNT_OF(answer_types); i++) {
            wp_json_put_string(writer, answer_types[i]);
        }
        wp_json_end_array(writer);
        wp_fingerprint_parts_describe(&self->fingerprint, writer);
        return;
    }
    wp_json_put_count(writer, "max_query_length",
                      wp_nq_query_limit(&chosen->recipe.windows, self->rules.tokenizer));
    wp_json_put_count(writer, "doc_stride", chosen->recipe.windows.doc_stride);
    if (part == WP_MANIFEST_SETTINGS) {
        wp_json_put_double(wp_json_key(writer, "include_unknowns"),
                           chosen->recipe.windows.include_unknowns);
        wp_json_put_count(writer, "max_contexts", chosen->recipe.rules.max_contexts);
        wp_json_put_count(writer, "max_position", chosen->recipe.rules.max_position);
        wp_json_put_boolean(wp_json_key(writer, "skip_nested_contexts"),
                            chosen->recipe.rules.skip_nested_contexts);
        wp_json_put_count(writer, "max_examples", chosen->recipe.max_examples);
    }
}

static bool convert_split(converter *self, wp_conversion *conversion, wp_split split,
                          wp_error *error)
{
    if (wp_conversion_inputs(conversion, split)->count == 0) {
        return true;
    }
    self->rules.is_training = split == WP_SPLIT_TRAIN;
    self->reader = (wp_nq_reader){
        .job = self->job,
        .choice = &self->chosen->table,
        .max_examples = self->chosen->recipe.max_examples,
    };
    wp_task task = {
        .split = split,
        .noun = "example",
        .reasons = wp_nq_reasons,
        .context = self,
        .worker_size = sizeof(worker),
        .open = open_file,
        .read = read_examples,
        .close = close_file,
        .convert = convert_examples,
        .release = release,
        .describe = describe,
    };
    return wp_nq_schema(&self->chosen->recipe.windows, &self->rules, &task.schema, error) &&
           wp_conversion_run(conversion, &task, error);
}

bool wp_nq_run(wp_job *job, const wp_nq_settings *chosen, const wp_tokenizer *tokenizer,
               wp_error *error)
{
    wp_conversion_plan plan = {
        .job = job,
        .command = "nq",
        .output = &chosen->output,
        .tokenizer = &chosen->tokenizer,
        .own_vocabulary = "vocab-nq.txt",
        .split_flags = wp_qa_split_flags,
        .splits = chosen->splits,
    };
    converter train = {.job = job, .chosen = chosen, .rules = chosen->recipe.rules};
    train.rules.tokenizer = tokenizer;
    converter eval = train;
    wp_conversion *conversion = NULL;
    bool ok = wp_conversion_new(&plan, &conversion, error) &&
              convert_split(&train, conversion, WP_SPLIT_TRAIN, error) &&
              convert_split(&eval, conversion, WP_SPLIT_EVAL, error) &&
              wp_conversion_publish(conversion, error);
    wp_conversion_free(conversion);
    wp_fingerprint_parts_free(&eval.fingerprint);
    return ok;
}
