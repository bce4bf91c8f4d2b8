#include "tasks/squad/rows.h"

#include "base/text.h"
#include "input/python_literal.h"
#include "json/writer.h"

#include <stdlib.h>
#include <sys/stat.h>

// ---- Opening

static bool read_memory(wp_source *source, void *data, size_t capacity, size_t *count,
                        wp_error *error)
{
    (void)error;
    wp_memory_source *self = (wp_memory_source *)source;
    *count = wp_min(capacity, self->text.length - self->at);
    if (*count > 0) {
        memcpy(data, self->text.data + self->at, *count);
        self->at += *count;
    }
    return true;
}

static void close_memory(wp_source *source)
{
    (void)source;
}

wp_source *wp_memory_source_rewind(wp_memory_source *memory)
{
    memory->source = (wp_source){read_memory, close_memory, memory->source.name, -1};
    memory->at = 0;
    return &memory->source;
}

bool wp_can_be_read_twice(const char *path)
{
    struct stat status;
    return strcmp(path, "-") != 0 &&
           (stat(path, &status) != 0 || S_ISREG(status.st_mode) || S_ISDIR(status.st_mode));
}

static size_t recognize(const void *keys, const wp_name_index *names)
{
    size_t count = 0;
    for (const wp_row_key *key = keys; key->name != NULL; key++) {
        bool is_there = wp_name_index_has(names, key->name);
        if (key->is_needed && !is_there) {
            return 0;
        }
        count += is_there;
    }
    return count;
}

static bool select_columns(wp_row_file *self, wp_error *error)
{
    size_t count = 0;
    while (self->keys[count].name != NULL) {
        count++;
    }
    bool ok = wp_selection_init(&self->selection, count, error);
    self->selection.allows_nested = true;
    for (size_t i = 0; ok && i < count; i++) {
        ok = wp_table_select(&self->table, wp_text_of(self->keys[i].name), self->keys[i].is_needed,
                             &self->selection.columns[i], error);
    }
    return ok;
}

bool wp_row_file_take(wp_row_file *file, wp_input_file input, const wp_table_choice *choice,
                      wp_error *error)
{
    file->file = input.text;
    wp_table_options options;
    if (!wp_table_choose(choice, &options, error)) {
        return false;
    }
    if (input.format == WP_INPUT_JSON) {
        return wp_json_stream_new(wp_text_file_source(input.text), &file->stream, error);
    }
    file->file = NULL;
    options.recognize = recognize;
    options.context = file->keys;
    // Spark and Beam leave empty parts.
    return wp_table_take(&file->table, input, &options, error) &&
           (file->table.column_count == 0 || select_columns(file, error));
}

bool wp_row_file_open(wp_row_file *file, wp_job *job, const char *path,
                      const wp_table_choice *choice, wp_error *error)
{
    wp_input_options options = {.encoding = choice->encoding, .format = choice->format};
    wp_input_file input;
    return wp_input_open(wp_job_storage(job), path, options, &input, error) &&
           wp_row_file_take(file, input, choice, error);
}

void wp_row_file_close(wp_row_file *file)
{
    wp_json_stream_free(file->stream);
    wp_table_close(&file->table);
    free(file->selection.columns);
    wp_text_file_close(file->file);
    *file = (wp_row_file){.keys = file->keys};
}

wp_text_file_status wp_row_file_status(const wp_row_file *file)
{
    return file->file != NULL ? wp_text_file_status_of(file->file) : wp_table_status(&file->table);
}

// ---- Reading

bool wp_row_file_read(wp_row_file *file, size_t size, wp_pending_rows *pending, wp_json_batch *json,
                      bool *ended, wp_error *error)
{
    pending->file = file->stream == NULL ? file : NULL;
    if (pending->file != NULL) {
        return wp_table_read(&file->table, size, &pending->cells, ended, error);
    }
    bool ok = wp_json_stream_rows(file->stream, size, json, error);
    *ended = json->text.length < size;
    return ok;
}

// An answer may well be "[1]".
static bool spells_texts(wp_text text)
{
    return wp_text_is(text, "[]") || wp_text_starts_with(text, wp_text_of("['")) ||
           wp_text_starts_with(text, wp_text_of("[\""));
}

static bool append_cell(wp_buffer *out, wp_key_kind kind, wp_cell cell, wp_error *error)
{
    if (cell.kind != WP_CELL_TEXT) {
        return wp_buffer_append(out, cell.text.data, cell.text.length, error);
    }
    return kind == WP_KEY_NESTED || (kind == WP_KEY_TEXTS && spells_texts(cell.text))
               ? wp_literal_append_json(out, cell.text, error)
               : wp_json_append_string(out, cell.text, error);
}

static bool append_row(wp_buffer *out, const wp_row_key *keys, const wp_cell *cell, wp_error *error)
{
    if (cell->kind == WP_CELL_RAGGED) {
        return wp_buffer_printf(out, error, "null");
    }
    bool ok = wp_buffer_append(out, "{", 1, error);
    const char *comma = "";
    for (const wp_row_key *key = keys; ok && key->name != NULL; key++, cell++) {
        if (cell->text.length > 0 || (cell->kind == WP_CELL_TEXT && key->kind == WP_KEY_TEXTS)) {
            ok = wp_buffer_printf(out, error, "%s\"%s\":", comma, key->name) &&
                 append_cell(out, key->kind, *cell, error);
            comma = ",";
        }
    }
    return ok && wp_buffer_append(out, "}", 1, error);
}

bool wp_pending_rows_finish(wp_pending_rows *pending, wp_json_batch *json, wp_error *error)
{
    const wp_row_file *file = pending->file;
    if (file == NULL) {
        return true;
    }
    wp_table_batch *rows = &pending->cells;
    wp_json_batch_clear(json);
    bool ok = wp_table_parse(&file->table, &file->selection, rows, error) &&
              WP_RESERVE(json->values, json->capacity, rows->row_count, error);
    for (size_t i = 0; ok && i < rows->row_count; i++) {
        size_t start = json->text.length;
        ok = append_row(&json->text, file->keys, rows->cells + i * file->selection.count, error);
        json->values[json->count++] = (wp_json_value){
            .offset = start,
            .length = json->text.length - start,
            .place = {file->table.name, rows->lines[i], 1},
        };
    }
    return ok;
}
