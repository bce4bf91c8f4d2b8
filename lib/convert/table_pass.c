#include "convert/table_pass.h"

#include "base/pipeline.h"

#include <stdlib.h>

enum { USUAL_BATCH_SIZE = 64 << 10 };

typedef struct run {
    const wp_table_pass *pass;
    wp_table_input *input;
    wp_rows *rows; // One batch for each worker.
    uint64_t rows_read;
    bool has_ended;
} run;

void wp_table_input_close(wp_table_input *input)
{
    wp_table_close(&input->table);
    free(input->selection.columns);
    *input = (wp_table_input){0};
}

static bool read_batch(void *context, size_t worker, bool *done, wp_error *error)
{
    run *self = context;
    const wp_table_pass *pass = self->pass;
    wp_table *table = &self->input->table;
    *done = self->has_ended;
    if (*done) {
        return true;
    }
    wp_rows *rows = &self->rows[worker];
    rows->input = self->input;
    rows->split = self->input->split;
    size_t size = pass->batch_size != 0 ? pass->batch_size : USUAL_BATCH_SIZE;
    if (!wp_table_read(table, size, &rows->batch, &self->has_ended, error)) {
        return false;
    }
    wp_text_file_status status = wp_table_status(table);
    return wp_job_progress(pass->job, pass->activity, status.bytes_read, status.size, error);
}

static bool parse_batch(void *context, size_t worker, wp_error *error)
{
    const run *self = context;
    const wp_table_pass *pass = self->pass;
    wp_rows *rows = &self->rows[worker];
    if (pass->skips != NULL && pass->skips(pass->context, worker, rows)) {
        rows->batch.row_count = 0;
        return true;
    }
    return wp_table_parse(&self->input->table, &self->input->selection, &rows->batch, error);
}

static bool number_rows(void *context, size_t worker, wp_error *error)
{
    (void)error;
    run *self = context;
    self->rows[worker].first_number = self->rows_read;
    self->rows_read += self->rows[worker].batch.row_count;
    return true;
}

static bool work_in_parallel(void *context, size_t worker, wp_error *error)
{
    const run *self = context;
    return self->pass->in_parallel(self->pass->context, worker, &self->rows[worker], error);
}

static bool work_in_order(void *context, size_t worker, wp_error *error)
{
    const run *self = context;
    return self->pass->in_order(self->pass->context, worker, &self->rows[worker], error);
}

bool wp_table_pass_run(const wp_table_pass *pass, wp_table_input *input, wp_error *error)
{
    size_t threads = pass->threads != 0 ? pass->threads : wp_job_threads(pass->job);
    run self = {.pass = pass, .input = input, .rows = calloc(threads, sizeof *self.rows)};
    if (self.rows == NULL) {
        return wp_fail_memory(error);
    }
    wp_pipeline pipeline = {.context = &self, .take = read_batch};
    wp_pipeline_step *step = pipeline.steps;
    *step++ = (wp_pipeline_step){.run = parse_batch};
    if (pass->needs_numbers) {
        *step++ = (wp_pipeline_step){.run = number_rows, .in_order = true};
    }
    if (pass->in_parallel != NULL) {
        *step++ = (wp_pipeline_step){.run = work_in_parallel};
    }
    if (pass->in_order != NULL) {
        *step = (wp_pipeline_step){.run = work_in_order, .in_order = true};
    }
    bool ok = wp_pipeline_run(&pipeline, threads, error);
    for (size_t i = 0; i < threads; i++) {
        wp_table_batch_free(&self.rows[i].batch);
    }
    free(self.rows);
    return ok;
}

bool wp_table_pass_run_files(const wp_table_pass *pass, const wp_table_files *files,
                             wp_error *error)
{
    bool ok = true;
    for (size_t i = 0; ok && i < files->paths->count; i++) {
        wp_table_input input = {.split = files->split};
        ok = wp_table_open(&input.table, wp_job_storage(pass->job), files->paths->items[i],
                           files->options, error) &&
             files->select(files->context, &input, error) && wp_table_pass_run(pass, &input, error);
        wp_table_input_close(&input);
    }
    return ok;
}
