#include "commands/inspect/reader.h"

#include "base/text.h"
#include "commands/inspect/file_name.h"
#include "input/signatures.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static bool read_checksummed(wp_source *source, void *data, size_t capacity, size_t *count,
                             wp_error *error)
{
    wp_record_reader *self = (wp_record_reader *)source;
    if (!self->file->read(self->file, data, capacity, count, error)) {
        return false;
    }
    self->sum.size += *count;
    self->sum.crc32c = wp_crc32c_extend(self->crc, self->sum.crc32c, data, *count);
    return true;
}

static void close_checksummed(wp_source *source)
{
    wp_source *file = ((wp_record_reader *)source)->file;
    file->close(file);
}

static bool open_array(wp_record_reader *self, const char *path, wp_error *error)
{
    const wp_npy_array *array = &self->array;
    self->kind = WP_FILE_ARRAY;
    self->feature = wp_output_name_of(path).feature;
    if (!wp_npy_read_header(self->source, &self->array, error)) {
        return false;
    }
    uint64_t width = array->rank == 2 ? array->shape[1] : 1;
    self->row_size = (size_t)width * wp_number_size(array->type);
    return (array->rank >= 1 && array->rank <= 2 && array->type <= WP_TYPE_FLOAT32 && width > 0 &&
            width <= WP_MAX_RECORD_SIZE / sizeof(int64_t)) ||
           wp_fail(error, WP_ERROR_UNSUPPORTED,
                   "%s: only arrays of int32, int64 or float32, with a row for each record, can be "
                   "inspected",
                   self->checksummed.name);
}

// The table opens the file anew, so its bytes are summed first.
static bool open_parquet(wp_record_reader *self, wp_storage *storage, const char *path,
                         wp_error *error)
{
    self->kind = WP_FILE_PARQUET;
    char block[16 << 10];
    for (size_t count = 1; count > 0;) {
        if (!self->source->read(self->source, block, sizeof block, &count, error)) {
            return false;
        }
    }
    wp_table *table = &self->table;
    bool ok = wp_table_open(table, storage, path, &(wp_table_options){0}, error) &&
              wp_selection_init(&self->columns, table->column_count, error);
    self->columns.allows_nested = true;
    for (size_t i = 0; ok && i < self->columns.count; i++) {
        ok = wp_table_select(table, table->names[i], true, &self->columns.columns[i], error);
    }
    return ok;
}

static bool find_kind(wp_record_reader *self, wp_storage *storage, const char *path,
                      wp_error *error)
{
    const char *format = wp_output_name_of(path).format;
    wp_text start;
    if (format != NULL && strcmp(format, "tfrecord") == 0) {
        return true;
    }
    if (!wp_source_peek(&self->source, WP_TFRECORD_HEADER_SIZE, &start, error)) {
        return error->status == WP_ERROR_DATA && wp_fail_at(error, "record 1");
    }
    if (wp_tfrecord_is_header(self->crc, start)) {
        return true;
    }
    if (wp_starts_as_parquet(start)) {
        return (self->file->size >= 0 && self->compression == WP_COMPRESSION_NONE)
                   ? open_parquet(self, storage, path, error)
                   : wp_fail(error, WP_ERROR_UNSUPPORTED,
                             "%s is Parquet, which cannot be read through a pipe or gzip",
                             self->checksummed.name);
    }
    if (wp_text_starts_with(start, wp_text_of("{\""))) {
        self->kind = WP_FILE_JSON_LINES;
    }
    return !wp_npy_has_magic(start) || open_array(self, path, error);
}

bool wp_record_reader_open(wp_record_reader *reader, wp_storage *storage, const char *path,
                           const wp_crc32c *crc, wp_error *error)
{
    *reader = (wp_record_reader){.crc = crc};
    if (!wp_storage_open(storage, path, &reader->file, error)) {
        return false;
    }
    reader->checksummed =
        (wp_source){read_checksummed, close_checksummed, reader->file->name, reader->file->size};
    reader->source = &reader->checksummed;
    wp_text start;
    if (!wp_source_peek(&reader->source, WP_TFRECORD_HEADER_SIZE, &start, error)) {
        return false;
    }
    // A record's length can look like either kind of header: 35,615 starts as gzip does.
    if (!wp_tfrecord_is_header(crc, start)) {
        reader->compression = wp_compression_of(start);
    }
    return wp_source_inflate(&reader->source, reader->compression, error) &&
           find_kind(reader, storage, path, error);
}

void wp_record_reader_close(wp_record_reader *reader)
{
    if (reader->source != NULL) {
        reader->source->close(reader->source);
    }
    wp_table_batch_free(&reader->batch);
    wp_table_close(&reader->table);
    free(reader->columns.columns);
    wp_buffer_free(&reader->buffer);
    wp_row_translator_free(&reader->translator);
}

// The buffer grows with the bytes that come, and not with the length that a record claims.
static bool read_more(wp_record_reader *self, size_t *count, wp_error *error)
{
    enum { BLOCK_SIZE = 128 << 10 };
    wp_buffer *buffer = &self->buffer;
    if (self->rest.length > 0 && self->rest.data != buffer->data) {
        memmove(buffer->data, self->rest.data, self->rest.length);
    }
    buffer->length = self->rest.length;
    if (!wp_buffer_reserve(buffer, BLOCK_SIZE, error) ||
        !self->source->read(self->source, buffer->data + buffer->length, BLOCK_SIZE, count,
                            error)) {
        return false;
    }
    buffer->length += *count;
    self->rest = wp_buffer_text(buffer);
    return true;
}

static bool fail_at_record(const wp_record_reader *self, wp_error *error)
{
    if (self->offset == 0 && self->rest.length >= WP_TFRECORD_HEADER_SIZE &&
        !wp_tfrecord_is_header(self->crc, self->rest)) {
        wp_error_prefix(error, "this may not be a TFRecord file");
    }
    error->status = error->status == WP_ERROR_LIMIT ? WP_ERROR_LIMIT : WP_ERROR_DATA;
    return wp_fail_at(error, "%s, record %" PRIu64 ", byte %" PRIu64 "%s", self->checksummed.name,
                      self->sum.records + 1, self->offset,
                      self->compression == WP_COMPRESSION_NONE ? "" : " of the inflated data");
}

static bool next_record(wp_record_reader *reader, wp_text *payload, bool *found, wp_error *error)
{
    while (!wp_tfrecord_take(reader->crc, &reader->rest, payload, error)) {
        if (error->status != WP_ERROR_BUFFER_TOO_SMALL) {
            return fail_at_record(reader, error);
        }
        size_t count = 0;
        if (!read_more(reader, &count, error)) {
            return error->status == WP_ERROR_DATA &&
                   wp_fail_at(error, "record %" PRIu64, reader->sum.records + 1);
        }
        if (count == 0) {
            return reader->rest.length == 0 || fail_at_record(reader, error);
        }
    }
    *found = true;
    reader->offset += WP_TFRECORD_OVERHEAD + payload->length;
    return true;
}

static bool next_line(wp_record_reader *self, wp_text *payload, bool *found, wp_error *error)
{
    wp_place place = wp_place_start(self->checksummed.name);
    wp_text line = {"", 0};
    while (wp_text_strip(line).length == 0) {
        place.line = ++self->line;
        size_t searched = 0;
        for (size_t count = 1; count > 0 && (searched == self->rest.length ||
                                             memchr(self->rest.data + searched, '\n',
                                                    self->rest.length - searched) == NULL);) {
            searched = self->rest.length;
            if (searched > WP_MAX_RECORD_SIZE) {
                return wp_fail_in(error, place, WP_ERROR_LIMIT, "this line is over 256 MiB");
            }
            if (!read_more(self, &count, error)) {
                return false;
            }
        }
        if (self->rest.length == 0) {
            return true;
        }
        line = wp_take_line(&self->rest);
    }
    *found = wp_translate_json(&self->translator, line, place, payload, error);
    return *found;
}

static bool next_row(wp_record_reader *self, wp_text *payload, bool *found, wp_error *error)
{
    for (size_t count = 1; count > 0 && self->rest.length < self->row_size;) {
        if (!read_more(self, &count, error)) {
            return false;
        }
    }
    if (self->sum.records == self->array.shape[0]) {
        return self->rest.length == 0 ||
               wp_fail(error, WP_ERROR_DATA, "%s has bytes after its last row",
                       self->checksummed.name);
    }
    if (self->rest.length < self->row_size) {
        return wp_fail(error, WP_ERROR_DATA, "%s is cut short in row %" PRIu64 " of %" PRIu64,
                       self->checksummed.name, self->sum.records + 1, self->array.shape[0]);
    }
    wp_text row = wp_text_slice(self->rest, 0, self->row_size);
    self->rest = wp_text_slice(self->rest, self->row_size, self->rest.length);
    *found =
        wp_translate_array(&self->translator, self->feature, self->array.type, row, payload, error);
    return *found;
}

static bool next_cells(wp_record_reader *self, wp_text *payload, bool *found, wp_error *error)
{
    enum { BATCH_SIZE = 256 << 10 };
    while (self->next_row == self->batch.row_count) {
        if (self->is_last_batch) {
            return true;
        }
        self->next_row = 0;
        if (!wp_table_read(&self->table, BATCH_SIZE, &self->batch, &self->is_last_batch, error) ||
            !wp_table_parse(&self->table, &self->columns, &self->batch, error)) {
            return false;
        }
    }
    const wp_cell *cells = &self->batch.cells[self->next_row++ * self->columns.count];
    *found = wp_translate_cells(&self->translator, &self->table, cells, payload, error);
    return *found;
}

bool wp_record_reader_next(wp_record_reader *reader, wp_text *payload, bool *found, wp_error *error)
{
    static bool (*const next[])(wp_record_reader *, wp_text *, bool *, wp_error *) = {
        [WP_FILE_TFRECORD] = next_record,
        [WP_FILE_JSON_LINES] = next_line,
        [WP_FILE_ARRAY] = next_row,
        [WP_FILE_PARQUET] = next_cells,
    };
    *found = false;
    bool ok = next[reader->kind](reader, payload, found, error);
    reader->sum.records += *found;
    return ok;
}
