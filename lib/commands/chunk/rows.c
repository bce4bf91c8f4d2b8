#include "commands/chunk/rows.h"

#include "base/text.h"
#include "base/valid_utf8.h"
#include "convert/texts.h"
#include "json/writer.h"

#include <stdlib.h>

// The kept columns follow these.
enum { FILE_COLUMN, DOCUMENT, CHUNK, START, END, TOKEN_COUNT, TEXT_COLUMN, OWN_COLUMNS };
static const char *const NAMES[OWN_COLUMNS] = {"file", "document",    "chunk", "start",
                                               "end",  "token_count", "text"};

enum { GROUP_SIZE = 16 << 20 };

static bool is_number(size_t column)
{
    return column >= DOCUMENT && column <= TOKEN_COUNT;
}

static bool name_kept_columns(wp_chunk_rows *self, const char *keep, wp_error *error)
{
    for (wp_text name; wp_list_next(&keep, &name);) {
        for (size_t i = 0; i < OWN_COLUMNS + self->kept_names.count; i++) {
            const char *taken =
                i < OWN_COLUMNS ? NAMES[i] : self->kept_names.items[i - OWN_COLUMNS];
            if (wp_text_is(name, taken)) {
                return wp_fail(error, WP_ERROR_ARGUMENT,
                               "--keep would give two columns named \"%s\"; keep that one by its "
                               "number",
                               taken);
            }
        }
        if (!wp_strings_add(&self->kept_names, name, error)) {
            return false;
        }
    }
    return true;
}

static bool end_string(wp_parquet_column *column, wp_error *error)
{
    int32_t end = (int32_t)column->values.length;
    return wp_buffer_append(&column->offsets, &end, sizeof end, error);
}

static bool start_parquet(wp_chunk_rows *self, wp_error *error)
{
    self->host = wp_storage_arrow_host(wp_job_storage(self->filter->job));
    if (self->host == NULL) {
        return wp_fail(error, WP_ERROR_UNSUPPORTED, "for a Parquet --output, " WP_GET_ARROW_HOST);
    }
    size_t count = OWN_COLUMNS + self->kept_names.count;
    wp_parquet_column *columns = calloc(count, sizeof *columns);
    if (columns == NULL) {
        return wp_fail_memory(error);
    }
    self->group = (wp_row_group){.codec = "snappy", .columns = columns, .column_count = count};
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++) {
        columns[i].name = i < OWN_COLUMNS ? NAMES[i] : self->kept_names.items[i - OWN_COLUMNS];
        columns[i].type = is_number(i) ? "int64" : "string";
        ok = end_string(&columns[i], error);
    }
    return ok;
}

bool wp_chunk_rows_open(wp_chunk_rows *rows, wp_filter_driver *filter, const char *keep,
                        wp_error *error)
{
    rows->filter = filter;
    return name_kept_columns(rows, keep, error) &&
           (strcmp(filter->format, "jsonl") == 0 || start_parquet(rows, error));
}

void wp_chunk_rows_close(wp_chunk_rows *rows)
{
    if (rows->encoder != NULL) {
        rows->host->free_encoder(rows->encoder);
    }
    for (size_t i = 0; i < rows->group.column_count; i++) {
        wp_buffer_free(&rows->group.columns[i].values);
        wp_buffer_free(&rows->group.columns[i].offsets);
    }
    free(rows->group.columns);
    wp_strings_free(&rows->kept_names);
}

// ---- In parallel

// For Parquet, each value waits as its size and its bytes.
static bool put_value(wp_buffer *out, const void *bytes, size_t size, wp_error *error)
{
    return wp_buffer_append(out, &size, sizeof size, error) &&
           wp_buffer_append(out, bytes, size, error);
}

// A file's name may be any bytes, and Parquet's strings may not.
static bool put_file_name(wp_buffer *out, wp_text name, wp_error *error)
{
    if (wp_utf8_valid_length(name) == name.length) {
        return put_value(out, name.data, name.length, error);
    }
    wp_buffer escaped = {0};
    bool ok = wp_append_printable(&escaped, name, error) &&
              put_value(out, escaped.data, escaped.length, error);
    wp_buffer_free(&escaped);
    return ok;
}

static void put_json_cell(wp_json_writer *line, wp_cell cell)
{
    if (cell.kind == WP_CELL_NULL || cell.kind == WP_CELL_ABSENT) {
        wp_json_put_null(line);
    } else {
        wp_json_put_text(line, cell.text);
    }
}

bool wp_chunk_rows_put(const wp_chunk_rows *rows, const wp_chunk_origin *origin,
                       const wp_streamed_chunk *found, wp_buffer *out, wp_error *error)
{
    const wp_document_chunk *chunk = &found->chunk;
    const uint64_t numbers[] = {
        [DOCUMENT] = origin->document,
        [CHUNK] = found->index,
        [START] = chunk->start,
        [END] = chunk->end,
        [TOKEN_COUNT] = chunk->token_count,
    };
    if (rows->host != NULL) {
        bool ok = put_file_name(out, wp_text_of(origin->file), error);
        for (size_t i = DOCUMENT; ok && is_number(i); i++) {
            ok = put_value(out, &numbers[i], sizeof *numbers, error);
        }
        ok = ok && put_value(out, chunk->text.data, chunk->text.length, error);
        for (size_t i = 0; ok && i < rows->kept_names.count; i++) {
            ok = put_value(out, origin->kept[i].text.data, origin->kept[i].text.length, error);
        }
        return ok;
    }
    wp_json_writer line = {.out = out, .error = error, .is_compact = true};
    wp_json_begin_object(&line);
    wp_json_put_string(wp_json_key(&line, NAMES[FILE_COLUMN]), origin->file);
    for (size_t i = DOCUMENT; is_number(i); i++) {
        wp_json_put_count(&line, NAMES[i], numbers[i]);
    }
    wp_json_put_text(wp_json_key(&line, NAMES[TEXT_COLUMN]), chunk->text);
    for (size_t i = 0; i < rows->kept_names.count; i++) {
        put_json_cell(wp_json_key(&line, rows->kept_names.items[i]), origin->kept[i]);
    }
    wp_json_end_object(&line);
    return wp_json_end_document(&line);
}

// ---- In order

static bool write_group(wp_chunk_rows *self, wp_error *error)
{
    wp_buffer bytes = {0};
    bool ok = self->host->encode(&self->encoder, &self->group, &bytes, error) ||
              wp_fail_at(error, "cannot write %s", self->filter->settings->output);
    ok = ok && wp_filter_write(self->filter, wp_buffer_text(&bytes), error);
    wp_buffer_free(&bytes);
    for (size_t i = 0; i < self->group.column_count; i++) {
        self->group.columns[i].values.length = 0;
        self->group.columns[i].offsets.length = sizeof(int32_t);
    }
    self->group.row_count = self->group_size = 0;
    return ok;
}

static bool take_row(wp_chunk_rows *self, wp_text *put, wp_error *error)
{
    for (size_t i = 0; i < self->group.column_count; i++) {
        wp_parquet_column *column = &self->group.columns[i];
        size_t size = 0;
        memcpy(&size, put->data, sizeof size);
        if (size > INT32_MAX - column->values.length) {
            return wp_fail(error, WP_ERROR_LIMIT, "a chunk is too long for Parquet");
        }
        if (!wp_buffer_append(&column->values, put->data + sizeof size, size, error) ||
            (!is_number(i) && !end_string(column, error))) {
            return false;
        }
        *put = wp_text_slice(*put, sizeof size + size, put->length);
        self->group_size += size;
    }
    self->group.row_count++;
    return true;
}

bool wp_chunk_rows_write(wp_chunk_rows *rows, wp_text put, wp_error *error)
{
    if (rows->host == NULL) {
        return wp_filter_write(rows->filter, put, error);
    }
    bool ok = true;
    while (ok && put.length > 0) {
        ok = take_row(rows, &put, error) &&
             (rows->group_size < GROUP_SIZE || write_group(rows, error));
    }
    return ok;
}

bool wp_chunk_rows_finish(wp_chunk_rows *rows, wp_error *error)
{
    rows->group.is_last = true;
    return rows->host == NULL || write_group(rows, error);
}
