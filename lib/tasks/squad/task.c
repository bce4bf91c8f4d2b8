#include "tasks/squad/task.h"

#include "convert/conversion.h"
#include "tasks/squad/repeats.h"

#include <stdatomic.h>

typedef struct task {
    wp_job *job;
    const wp_table_choice *table;
    wp_squad_recipe recipe;
    wp_squad_reader *reader;
    atomic_bool *met_impossible; // In any split.
    const wp_template *layout;
    wp_answer_lengths answer_lengths; // In training.
    wp_fingerprint_parts fingerprint; // These two are for the questions to predict.
    wp_repeats repeats;
} task;

static bool open_file(void *context, const char *path, wp_error *error)
{
    task *self = context;
    return wp_squad_open(self->job, path, self->table, &self->reader, error);
}

static bool read_batch(void *context, void *worker, wp_reading *reading, wp_error *error)
{
    task *self = context;
    wp_squad_worker *own = worker;
    bool ok = (self->recipe.is_training ||
               wp_fingerprint_parts_add(&self->fingerprint, &own->fingerprint, error)) &&
              wp_squad_cut(self->reader, reading->goal, &own->batch, &reading->ended, error);
    wp_text_file_status status = wp_squad_status(self->reader);
    reading->done = status.bytes_read;
    reading->total = status.size;
    return ok;
}

static void close_file(void *context)
{
    task *self = context;
    wp_squad_close(self->reader);
    self->reader = NULL;
}

static bool convert_batch(void *context, void *worker, wp_encoder *encoder, wp_samples *samples,
                          wp_error *error)
{
    task *self = context;
    wp_squad_worker *own = worker;
    wp_squad_batch *batch = &own->batch;
    if (!wp_squad_parse(batch, error)) {
        return false;
    }
    if (wp_squad_has_impossible(batch)) {
        *self->met_impossible = true;
    }
    own->answer_lengths = &self->answer_lengths;
    if (!wp_squad_convert(own, &self->recipe, encoder, samples, error)) {
        return false;
    }
    self->answer_lengths.total += own->answer_count;
    return self->recipe.is_training || wp_repeats_add(&self->repeats, batch, error);
}

static void describe(void *context, wp_manifest_part part, wp_json_writer *json)
{
    const task *self = context;
    const wp_squad_recipe *recipe = &self->recipe;
    const wp_qa_options *windows = &recipe->options;
    if (part == WP_MANIFEST_TOP) {
        wp_fingerprint_parts_describe(&self->fingerprint, json);
        if (recipe->is_training) {
            wp_json_put_count(json, "max_answer_length",
                              wp_answer_lengths_limit(&self->answer_lengths));
        }
        return;
    }
    if (part == WP_MANIFEST_META_DATA) {
        wp_json_put_string(wp_json_key(json, "task_type"), "bert_squad");
    } else if (recipe->is_training) {
        wp_json_put_string(wp_json_key(json, "align"),
                           recipe->align == WP_ALIGN_OFFSETS ? "offsets" : "reference");
    }
    size_t question_limit = wp_question_limit(windows, self->layout);
    wp_json_put_count(json, "max_query_length", question_limit);
    if (windows->step > 0) {
        wp_json_put_count(json, "doc_stride", windows->step);
    } else {
        wp_json_put_count(json, "doc_overlap", windows->overlap);
    }
    if (windows->step == 0 && part == WP_MANIFEST_META_DATA) {
        // Model Garden needs one step. That beside the longest question keeps the overlap for all.
        size_t room = windows->max_length - question_limit - wp_template_length(self->layout);
        wp_json_put_count(json, "doc_stride", room - windows->overlap);
    }
    bool is_version_2 =
        recipe->version_2 == WP_DEFAULT ? *self->met_impossible : recipe->version_2 == WP_ON;
    wp_json_put_boolean(wp_json_key(json, "version_2_with_negative"), is_version_2);
}

static bool convert_split(wp_conversion *conversion, wp_split split, const wp_tokenizer *tokenizer,
                          task *context, wp_error *error)
{
    context->recipe.is_training = split == WP_SPLIT_TRAIN;
    wp_task work = {
        .split = split,
        .schema = wp_squad_schema(tokenizer, &context->recipe),
        .noun = "question",
        .reasons = wp_squad_reasons,
        .context = context,
        .worker_size = sizeof(wp_squad_worker),
        .open = open_file,
        .read = read_batch,
        .close = close_file,
        .convert = convert_batch,
        .release = wp_squad_worker_free,
        .describe = describe,
    };
    const wp_strings *inputs = wp_conversion_inputs(conversion, split);
    if (inputs->count == 0) {
        return true;
    }
    wp_repeats_init(&context->repeats);
    bool ok = wp_conversion_run(conversion, &work, error) &&
              wp_repeats_refuse(&context->repeats,
                                inputs->count == 1 ? inputs->items[0] : "--predict_file", error);
    wp_repeats_free(&context->repeats);
    return ok;
}

bool wp_squad_run(wp_job *job, const wp_squad_settings *chosen, const wp_tokenizer *tokenizer,
                  wp_error *error)
{
    wp_conversion_plan plan = {
        .job = job,
        .command = "squad",
        .output = &chosen->output,
        .tokenizer = &chosen->tokenizer,
        .split_flags = wp_qa_split_flags,
        .splits = chosen->splits,
    };
    atomic_bool met_impossible = false;
    task train = {
        .job = job,
        .table = &chosen->table,
        .recipe = chosen->recipe,
        .met_impossible = &met_impossible,
        .layout = wp_tokenizer_template(tokenizer, true),
    };
    task eval = train;
    wp_conversion *conversion = NULL;
    bool ok =
        wp_answer_lengths_init(&train.answer_lengths, chosen->recipe.options.max_length, error) &&
        wp_conversion_new(&plan, &conversion, error) &&
        convert_split(conversion, WP_SPLIT_TRAIN, tokenizer, &train, error) &&
        convert_split(conversion, WP_SPLIT_EVAL, tokenizer, &eval, error) &&
        wp_conversion_publish(conversion, error);
    if (ok) {
        wp_model_summarize_steps(job, &chosen->model,
                                 wp_conversion_records(conversion, WP_SPLIT_TRAIN));
    }
    wp_conversion_free(conversion);
    wp_answer_lengths_free(&train.answer_lengths);
    wp_fingerprint_parts_free(&eval.fingerprint);
    return ok;
}
