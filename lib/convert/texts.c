#include "convert/texts.h"

#include "base/text.h"
#include "convert/kept.h"
#include "encode/tokens.h"

#include <inttypes.h>
#include <stdlib.h>

const wp_flag wp_text_column_flags[] = {
    {"text", WP_FLAG_COLUMN, offsetof(wp_filter_settings, text), .is_common = true,
     .help = "Read tables, and take the texts from this column: a name, or a number from 1."},
    {0},
};

typedef struct reading {
    wp_filter_driver *filter;
    const wp_text_task *task;
    wp_text_batch *batches; // One for each worker.
    uint64_t text_count;
    bool is_in_text; // At the end of the last block taken.

    wp_text_table table;
    uint64_t rows; // Of this table. They join `text_count` at its end.
} reading;

static bool add_text(wp_text_batch *batch, wp_text text, wp_error *error)
{
    if (!WP_RESERVE(batch->texts, batch->capacity, batch->count + 1, error)) {
        return false;
    }
    batch->texts[batch->count++] = text;
    return true;
}

static bool work_in_parallel(void *context, size_t worker, wp_error *error)
{
    const reading *self = context;
    wp_text_batch *batch = &self->batches[worker];
    return (batch->encoder != NULL ||
            wp_encoder_new(self->filter->tokenizer, &batch->encoder, error) == WP_OK) &&
           self->task->in_parallel(self->task->context, worker, batch, error);
}

static bool work_in_order(void *context, size_t worker, wp_error *error)
{
    const reading *self = context;
    return self->task->in_order(self->task->context, worker, &self->batches[worker], error);
}

// ---- Lines and whole files

static size_t cut_between_words(const void *tokenizer, wp_text text)
{
    return wp_last_cut(tokenizer, text);
}

static size_t cut_after_line_or_word(const void *tokenizer, wp_text text)
{
    size_t cut = wp_cut_after_line(NULL, text);
    return cut != 0 ? cut : wp_last_cut(tokenizer, text);
}

static bool take_block(void *context, size_t worker, bool *done, wp_error *error)
{
    reading *self = context;
    wp_text_batch *batch = &self->batches[worker];
    const wp_block *block = &batch->block;
    bool ok = wp_filter_take(self->filter, &batch->block, done, error);
    if (!ok || *done) {
        return ok;
    }
    batch->file = block->place.name;
    batch->starts_in_text = self->is_in_text;
    batch->ends_in_text = !block->is_last && (self->task->whole_files ||
                                              block->text.data[block->text.length - 1] != '\n');
    self->is_in_text = batch->ends_in_text;
    return true;
}

static bool split_block(void *context, size_t worker, wp_error *error)
{
    const reading *self = context;
    wp_text_batch *batch = &self->batches[worker];
    wp_text rest = wp_buffer_text(&batch->block.text);
    batch->count = 0;
    if (self->task->whole_files) {
        return add_text(batch, rest, error);
    }
    bool ok = true;
    while (ok && (rest.length > 0 || (batch->starts_in_text && batch->count == 0))) {
        ok = add_text(batch, wp_take_line(&rest), error);
    }
    return ok;
}

static bool number_texts(void *context, size_t worker, wp_error *error)
{
    (void)error;
    reading *self = context;
    wp_text_batch *batch = &self->batches[worker];
    batch->first = self->text_count;
    self->text_count += batch->count - batch->ends_in_text;
    return true;
}

// ---- Tables

static bool work_on_rows(void *context, size_t worker, const wp_rows *rows, wp_error *error)
{
    const reading *self = context;
    wp_text_batch *batch = &self->batches[worker];
    batch->first = self->text_count + rows->first_number;
    batch->file = rows->input->table.name;
    batch->cells = rows->batch.cells;
    batch->lines = rows->batch.lines;
    batch->width = rows->input->selection.count;
    batch->count = 0;
    bool ok = true;
    for (wp_table_row row = {0}; ok && wp_rows_next(rows, &row);) {
        ok = add_text(batch, row.cells[0].text, error);
    }
    return ok && work_in_parallel(context, worker, error);
}

void wp_text_table_count(wp_text_table *table, const wp_table_batch *batch)
{
    for (size_t row = 0; row < batch->row_count; row++) {
        wp_cell_kind kind = batch->cells[row * table->input.selection.count].kind;
        table->ragged_rows += kind == WP_CELL_RAGGED;
        table->keyless_rows += kind == WP_CELL_ABSENT;
    }
}

static bool finish_rows(void *context, size_t worker, const wp_rows *rows, wp_error *error)
{
    reading *self = context;
    self->rows += rows->batch.row_count;
    wp_text_table_count(&self->table, &rows->batch);
    return work_in_order(context, worker, error);
}

static size_t recognize_column(const void *name, const wp_name_index *names)
{
    return wp_name_index_has(names, name);
}

static bool select_texts(wp_text_table *self, const char *column, const char *keep, wp_error *error)
{
    wp_table *table = &self->input.table;
    wp_selection *selection = &self->input.selection;
    if (!wp_selection_init(selection, 1 + wp_list_count(keep), error)) {
        return false;
    }
    selection->first_list = 1;
    return wp_table_select_texts(table, wp_text_of(column), selection->columns, error) &&
           wp_kept_select(keep, table, selection->columns + 1, error);
}

bool wp_text_table_open(wp_text_table *self, wp_filter_driver *filter, const wp_text_task *task,
                        wp_error *error)
{
    const wp_filter_settings *settings = filter->settings;
    *self = (wp_text_table){0};
    wp_table_options options;
    if (!wp_table_choose(&settings->table, &options, error)) {
        return false;
    }
    options.recognize = task->select != NULL ? task->recognize : recognize_column;
    options.context = task->select != NULL ? task->context : (const void *)settings->text;
    options.needs_all_columns = task->select == NULL;
    wp_input_file input;
    if (!wp_filter_next_input(filter, &input, error) ||
        !wp_table_take(&self->input.table, input, &options, error)) {
        return false;
    }
    bool is_empty = self->input.table.column_count == 0; // As a part of a glob may be.
    self->is_declined =
        !is_empty && task->declines != NULL && task->declines(task->context, &self->input.table);
    if (is_empty || self->is_declined) {
        return true;
    }
    bool ok = task->select != NULL
                  ? task->select(task->context, &self->input.table, &self->input.selection, error)
                  : select_texts(self, settings->text, task->keep, error);
    self->input.selection.keeps_blank_rows = task->select == NULL; // A count has no step to keep.
    return ok;
}

void wp_text_table_warn(wp_text_table *self, wp_job *job)
{
    if (self->ragged_rows > 0) {
        wp_job_warn(job, "%s: took %" PRIu64 " ragged row%s as empty", self->input.table.name,
                    self->ragged_rows, wp_plural(self->ragged_rows));
    }
    if (self->keyless_rows > 0) {
        wp_text key = self->input.table.names[self->input.selection.columns[0]];
        wp_job_warn(job, "%s: took %" PRIu64 " row%s without the key \"%.*s\" as empty",
                    self->input.table.name, self->keyless_rows, wp_plural(self->keyless_rows),
                    wp_quoted_length(key), key.data);
    }
}

static bool run_table(reading *self, wp_error *error)
{
    const wp_table_pass pass = {
        .job = self->filter->job,
        .activity = "reading",
        .batch_size = self->filter->cutting.size,
        .threads = wp_filter_threads(self->filter),
        .needs_numbers = true,
        .context = self,
        .in_parallel = work_on_rows,
        .in_order = finish_rows,
    };
    wp_text_table *table = &self->table;
    self->rows = 0;
    bool ok = wp_text_table_open(table, self->filter, self->task, error);
    if (ok && !table->is_declined && table->input.table.column_count > 0) {
        ok = wp_table_pass_run(&pass, &table->input, error);
    }
    self->text_count += self->rows;
    if (table->is_declined) {
        wp_filter_put_back(self->filter, wp_table_give_back(&table->input.table));
    } else if (ok) {
        wp_text_table_warn(table, self->filter->job);
    }
    wp_table_input_close(&table->input);
    return ok;
}

// ---- Both

bool wp_refuse_table_flags(const wp_filter_driver *filter, wp_error *error)
{
    for (const wp_flag *flag = wp_table_flags; flag->name != NULL; flag++) {
        const char *given = wp_job_given(filter->job, flag->name);
        bool is_default = given == NULL || (flag->initial && strcmp(given, flag->initial) == 0);
        bool suits_lines = flag->offset == offsetof(wp_table_choice, encoding) ||
                           (flag->offset == offsetof(wp_table_choice, format) &&
                            filter->settings->table.format == WP_INPUT_LINES);
        if (!is_default && !suits_lines) {
            return wp_fail(error, WP_ERROR_ARGUMENT,
                           "--%s is for tables; to read a table, name a column with --text",
                           flag->name);
        }
    }
    return true;
}

static bool run(reading *self, wp_error *error)
{
    wp_filter_driver *filter = self->filter;
    bool is_table = self->task->select != NULL || filter->settings->text != NULL;
    if (!is_table) {
        const wp_pipeline pipeline = {
            .context = self,
            .take = take_block,
            .steps = {{split_block, false},
                      {number_texts, true},
                      {work_in_parallel, false},
                      {work_in_order, true}},
        };
        return wp_refuse_table_flags(filter, error) && wp_filter_run(filter, &pipeline, error);
    }
    bool ok = true;
    filter->cutting.eager = false; // A table's probe waits for its sample.
    while (ok && !self->table.is_declined && filter->inputs_opened < filter->inputs.count) {
        ok = run_table(self, error);
    }
    return ok;
}

bool wp_texts_run(wp_filter_driver *filter, const wp_text_task *task, wp_error *error)
{
    size_t threads = wp_filter_threads(filter);
    reading self = {filter, task, calloc(threads, sizeof *self.batches), .text_count = 0};
    if (self.batches == NULL) {
        return wp_fail_memory(error);
    }
    // If nobody awaits each line, the probe can wait for its sample, however slow a pipe is.
    bool is_awaited = filter->sink == NULL || filter->sink->is_stream;
    filter->cutting = (wp_block_reader){
        .size = task->block_size != 0 ? task->block_size : WP_FILTER_BLOCK_SIZE,
        .cut = task->whole_files ? cut_between_words : cut_after_line_or_word,
        .context = filter->tokenizer,
        .limits_words = task->limits_words,
        .eager = is_awaited && !task->whole_files && !task->wants_full_blocks,
    };
    filter->table_advice = task->takes_any_lines ? NULL : "name its texts with --text=COLUMN";
    filter->keeps_cr = task->whole_files;
    bool ok = run(&self, error);
    for (size_t i = 0; i < threads; i++) {
        wp_text_batch *batch = &self.batches[i];
        wp_encoder_free(batch->encoder);
        free(batch->texts);
        wp_buffer_free(&batch->block.text);
    }
    free(self.batches);
    return ok;
}
