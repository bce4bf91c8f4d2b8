#include "input/table.h"

#include "base/text.h"

#include <stdlib.h>
#include <string.h>

static bool prepare_text(wp_table *table, wp_error *error)
{
    const wp_table_format *other = table->options.text_format;
    wp_input_format given = table->options.input.format;
    if (given == WP_INPUT_LINES || (given == WP_INPUT_CONLL && other != table->format)) {
        return wp_fail(error, WP_ERROR_ARGUMENT,
                       "--input_format: %s lacks the columns that are needed here",
                       wp_input_format_noun(given));
    }
    table->text = wp_text_file_source(table->file);
    wp_text_file_allow_cr_lines(table->file);
    if (!wp_text_file_allow_rewind(table->file, error)) {
        return false;
    }
    if (table->format != &wp_csv_format || given == WP_INPUT_CSV || other == NULL) {
        return true;
    }
    char *bytes = malloc(WP_TABLE_SAMPLE_SIZE);
    wp_text start = {bytes, 0};
    bool ok = (bytes != NULL || wp_fail_memory(error)) &&
              wp_source_fill(table->text, bytes, WP_TABLE_SAMPLE_SIZE, &start.length, error);
    if (ok && other->probe(start, &table->options)) {
        table->format = other;
    }
    free(bytes);
    wp_table_rewind(table);
    return ok;
}

bool wp_table_take(wp_table *table, wp_input_file input, const wp_table_options *options,
                   wp_error *error)
{
    *table = (wp_table){
        .name = input.name,
        .format = wp_input_format_reader(input.format),
        .probed = input.format,
        .options = *options,
        .storage = input.storage,
        .file = input.text,
    };
    if (table->file != NULL && !prepare_text(table, error)) {
        return false;
    }
    table->state = calloc(1, table->format->state_size);
    bool ok = (table->state != NULL || wp_fail_memory(error)) && table->format->open(table, error);
    wp_table_rewind(table);
    return ok;
}

bool wp_table_open(wp_table *table, wp_storage *storage, const char *path,
                   const wp_table_options *options, wp_error *error)
{
    wp_input_file input;
    return wp_input_open(storage, path, options->input, &input, error) &&
           wp_table_take(table, input, options, error);
}

bool wp_table_open_stream(wp_table *table, const wp_byte_stream *stream,
                          const wp_table_options *options, wp_error *error)
{
    wp_input_file input;
    return wp_input_open_stream(stream, options->input, &input, error) &&
           wp_table_take(table, input, options, error);
}

wp_input_file wp_table_give_back(wp_table *table)
{
    wp_input_file input = {.name = table->name,
                           .format = table->probed,
                           .text = table->file,
                           .storage = table->storage};
    wp_table_rewind(table);
    table->file = NULL;
    wp_table_close(table);
    return input;
}

void wp_table_rewind(wp_table *table)
{
    if (table->state != NULL) {
        table->format->rewind(table->state);
    }
    if (table->file != NULL) {
        wp_text_file_rewind(table->file);
    }
}

void wp_table_close(wp_table *table)
{
    wp_table_rewind(table);
    if (table->state != NULL && table->format->close != NULL) {
        table->format->close(table->state);
    }
    wp_text_file_close(table->file);
    wp_name_index_free(&table->index);
    for (size_t i = 0; table->names != NULL && i < table->column_count; i++) {
        free((char *)table->names[i].data);
    }
    free(table->names);
    free(table->state);
    *table = (wp_table){0};
}

wp_text_file_status wp_table_status(const wp_table *table)
{
    return table->file != NULL ? wp_text_file_status_of(table->file) : table->format->status(table);
}

bool wp_table_add_column(wp_table *table, wp_text name, wp_error *error)
{
    if (!WP_RESERVE(table->names, table->name_capacity, table->column_count + 1, error)) {
        return false;
    }
    char *copy = malloc(name.length + 1);
    if (copy == NULL) {
        return wp_fail_memory(error);
    }
    table->names[table->column_count++] =
        (wp_text){memcpy(copy, name.data, name.length), name.length};
    return wp_name_index_add(&table->index, table->names[table->column_count - 1], error);
}

void wp_table_batch_free(wp_table_batch *batch)
{
    if (batch->state != NULL) {
        batch->format->free_batch(batch->state);
    }
    free(batch->state);
    free(batch->lines);
    free(batch->cells);
    *batch = (wp_table_batch){0};
}

bool wp_table_read(wp_table *table, size_t size, wp_table_batch *batch, bool *ended,
                   wp_error *error)
{
    if (batch->state == NULL || batch->format != table->format) {
        wp_table_batch_free(batch);
        batch->format = table->format;
        batch->state = calloc(1, table->format->batch_size);
    }
    return (batch->state != NULL || wp_fail_memory(error)) &&
           table->format->read(table, size, batch, ended, error);
}

bool wp_table_parse(const wp_table *table, const wp_selection *selection, wp_table_batch *batch,
                    wp_error *error)
{
    batch->row_count = 0;
    batch->blank_rows = 0;
    batch->repeated_headers = 0;
    return table->format->parse(table, selection, batch, error);
}

wp_cell *wp_table_add_row(wp_table_batch *batch, size_t width, size_t line, wp_error *error)
{
    size_t rows = batch->row_count + 1;
    if (!WP_RESERVE(batch->lines, batch->line_capacity, rows, error) ||
        !WP_RESERVE(batch->cells, batch->cell_capacity, rows * width + 1, error)) {
        return NULL;
    }
    wp_cell *cells = batch->cells + batch->row_count * width;
    for (size_t i = 0; i < width; i++) {
        cells[i] = (wp_cell){WP_CELL_ABSENT, {"", 0}};
    }
    batch->lines[batch->row_count++] = line;
    return cells;
}
