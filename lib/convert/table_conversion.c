#include "convert/table_conversion.h"

#include "base/text.h"
#include "convert/kept.h"
#include "convert/trained.h"

#include <stdio.h>
#include <stdlib.h>

typedef struct worker {
    const wp_table_task *task; // NULL until its first batch.
    wp_rows rows;
    wp_fingerprint *fingerprint; // Of the batch, or NULL.
    max_align_t state[];         // The task's.
} worker;

bool wp_table_conversion_start(wp_table_conversion *self, wp_job *job, const char *command,
                               wp_table_settings *settings, wp_error *error)
{
    *self = (wp_table_conversion){
        .job = job, .model_name = settings->tokenizer.vocab_file, .holdout = &settings->holdout};
    const wp_conversion_plan plan = {
        .job = job,
        .command = command,
        .output = &settings->output,
        .tokenizer = &settings->tokenizer,
        .split_flags = wp_classifier_split_flags,
        .splits = self->splits,
    };
    if (!wp_table_choose(&settings->table, &self->options, error)) {
        return false;
    }
    self->options.has_loose_rows = wp_job_share(job) != NULL && wp_job_share(job)->has_loose_rows;
    return wp_holdout_plan(&settings->holdout, plan.output, settings->splits, self->splits,
                           error) &&
           wp_conversion_new(&plan, &self->conversion, error) &&
           wp_read_trained(&plan, &self->trained, &self->trained_length, error) &&
           wp_job_load_tokenizer(job, plan.tokenizer, &self->tokenizer, error);
}

static void drop_fingerprints(wp_table_conversion *self)
{
    for (wp_split split = 0; split < WP_SPLIT_COUNT; split++) {
        wp_fingerprint_parts_free(&self->fingerprints[split]);
    }
}

void wp_table_conversion_free(wp_table_conversion *self)
{
    drop_fingerprints(self);
    wp_conversion_free(self->conversion);
    for (size_t i = 0; i < self->input_count; i++) {
        wp_table_input_close(&self->inputs[i]);
    }
    free(self->inputs);
    wp_strings_free(&self->kept_names);
    wp_manifest_free(&self->trained);
    wp_tokenizer_free(self->tokenizer);
}

// ---- Opening and scanning

// Spark and Beam leave empty parts, so only a split that has nothing else is an error.
static bool open_split(wp_table_conversion *self, wp_split split, wp_column_selector *select,
                       void *context, wp_error *error)
{
    const wp_strings *paths = wp_conversion_inputs(self->conversion, split);
    const char *name = NULL;
    bool has_columns = false;
    for (size_t i = 0; i < paths->count; i++) {
        wp_table_input *input = &self->inputs[self->input_count++];
        input->split = split;
        if (!wp_job_continue(self->job, error) ||
            !wp_table_open(&input->table, wp_job_storage(self->job), paths->items[i],
                           &self->options, error) ||
            !select(context, input, error)) {
            return false;
        }
        name = input->table.name;
        has_columns |= input->table.column_count > 0;
        if (has_columns && self->first_input == NULL) {
            self->first_input = input;
        }
    }
    return name == NULL || has_columns || wp_fail(error, WP_ERROR_DATA, "%s is empty", name);
}

bool wp_table_conversion_open(wp_table_conversion *self, wp_column_selector *select, void *context,
                              wp_error *error)
{
    size_t count = 0;
    for (wp_split split = 0; split < WP_SPLIT_COUNT; split++) {
        count += wp_conversion_inputs(self->conversion, split)->count;
    }
    self->inputs = calloc(wp_max(count, 1), sizeof *self->inputs);
    bool ok = self->inputs != NULL || wp_fail_memory(error);
    for (wp_split split = 0; ok && split < WP_SPLIT_COUNT; split++) {
        // A pipe can be opened only once.
        bool is_open = self->input_count > 0 && wp_holdout_shares_files(self->holdout, split);
        ok = is_open || open_split(self, split, select, context, error);
    }
    return ok;
}

bool wp_table_conversion_scan(wp_table_conversion *self, wp_split split, wp_table_pass pass,
                              wp_error *error)
{
    pass.job = self->job;
    bool ok = true;
    for (size_t i = 0; ok && i < self->input_count; i++) {
        wp_table_input *input = &self->inputs[i];
        if (input->split == split) {
            ok = wp_table_pass_run(&pass, input, error);
            wp_table_rewind(&input->table);
        }
    }
    return ok;
}

// ---- Converting

static bool is_share(const wp_table_conversion *self)
{
    return wp_holdout_shares_files(self->holdout, self->split);
}

static bool has_predict_column(const wp_table_conversion *self)
{
    return self->split == WP_SPLIT_PREDICT && self->task.predict_column != NULL;
}

static bool needs_numbers(const wp_table_conversion *self)
{
    return self->task.needs_numbers || has_predict_column(self) || is_share(self);
}

// The files of the splits come in the order of the inputs.
static bool open_table(void *context, const char *path, wp_error *error)
{
    (void)path;
    (void)error;
    wp_table_conversion *self = context;
    self->input = self->input == NULL ? self->inputs : self->input + 1;
    return true;
}

static void close_table(void *context)
{
    wp_table_conversion *self = context;
    wp_table_input *input = self->input;
    if (!input->is_finished) { // A holdout reads it twice, and so may a run that starts again.
        input->is_finished = true;
        if (self->task.finish_table != NULL) {
            self->task.finish_table(self->task.context, input);
        }
    }
    wp_table_rewind(&input->table);
}

static bool parse(wp_rows *rows, wp_error *error)
{
    return wp_table_parse(&rows->input->table, &rows->input->selection, &rows->batch, error);
}

static bool read_rows(void *context, void *own, wp_reading *reading, wp_error *error)
{
    wp_table_conversion *self = context;
    worker *mine = own;
    wp_rows *rows = &mine->rows;
    mine->task = &self->task;
    rows->input = self->input;
    rows->split = self->split;
    rows->holdout = is_share(self) ? self->holdout : NULL;
    rows->first_number = self->rows_read;

    bool has_fingerprint = self->split != WP_SPLIT_TRAIN && wp_job_share(self->job) == NULL;
    if (has_fingerprint &&
        !wp_fingerprint_parts_add(&self->fingerprints[self->split], &mine->fingerprint, error)) {
        return false;
    }

    wp_table *table = &self->input->table;
    size_t size = wp_max(reading->goal / wp_max(self->task.expansion, 1), 1);
    if (!wp_table_read(table, size, &rows->batch, &reading->ended, error)) {
        return false;
    }
    wp_text_file_status status = wp_table_status(table);
    reading->done = status.bytes_read;
    reading->total = status.size;
    if (!needs_numbers(self)) {
        return true;
    }
    bool ok = parse(rows, error);
    self->rows_read += rows->batch.row_count;
    return ok;
}

static bool convert_rows(void *context, void *own, wp_encoder *encoder, wp_samples *samples,
                         wp_error *error)
{
    const wp_table_conversion *self = context;
    worker *mine = own;
    bool ok =
        (needs_numbers(self) || parse(&mine->rows, error)) &&
        self->task.convert(self->task.context, mine->state, &mine->rows, encoder, samples, error);
    if (ok && mine->fingerprint != NULL) {
        wp_fingerprint_add_samples(mine->fingerprint, samples);
    }
    return ok;
}

static void release(void *own)
{
    worker *mine = own;
    wp_table_batch_free(&mine->rows.batch);
    if (mine->task != NULL) {
        mine->task->release(mine->state);
    }
}

static void describe(void *context, wp_manifest_part part, wp_json_writer *writer)
{
    const wp_table_conversion *self = context;
    if (part == WP_MANIFEST_META_DATA) {
        wp_json_put_string(wp_json_key(writer, "processor_type"), "wordpiece");
    }
    self->task.describe(self->task.context, part, writer);
    if (part == WP_MANIFEST_SETTINGS) {
        wp_holdout_describe(self->holdout, writer);
    }
}

static bool convert_split(wp_table_conversion *self, wp_split split, wp_error *error)
{
    self->split = split;
    self->rows_read = 0;
    if (is_share(self)) {
        self->input = NULL;
    }
    wp_task task = {
        .split = split,
        .schema = self->task.schema,
        .noun = self->task.noun,
        .is_share = is_share(self),
        .reasons = self->task.reasons,
        .context = self,
        .worker_size = sizeof(worker) + self->task.worker_size,
        .open = open_table,
        .read = read_rows,
        .close = close_table,
        .convert = convert_rows,
        .release = release,
        .describe = describe,
        .fingerprint = &self->fingerprints[split],
    };
    if (has_predict_column(self) && !wp_schema_has(&task.schema, self->task.predict_column->name) &&
        !wp_schema_add(&task.schema, *self->task.predict_column, error)) {
        return false;
    }
    return wp_conversion_run(self->conversion, &task, error);
}

bool wp_table_conversion_run(wp_table_conversion *self, const wp_table_task *task, wp_error *error)
{
    wp_conversion_restart(self->conversion);
    drop_fingerprints(self);
    wp_strings_free(&self->kept_names);
    self->input = NULL;
    self->task = *task;
    bool ok = wp_kept_add_features(task->keep, &self->kept_names, &self->task.schema, error);
    for (wp_split split = 0; ok && split < WP_SPLIT_COUNT; split++) {
        if (wp_conversion_inputs(self->conversion, split)->count > 0) {
            ok = convert_split(self, split, error);
        }
    }
    return ok;
}

bool wp_samples_report_line(wp_samples *samples, size_t line, size_t reason, wp_error *error)
{
    char id[32];
    (void)snprintf(id, sizeof id, "line %zu", line);
    return wp_samples_report(samples, wp_text_of(id), reason, error);
}
