#include "commands/encode/array.h"

#include "output/npy.h"

#include <string.h>

enum { ROWS_AT_ONCE = 1024 };

bool wp_row_array_start(wp_row_array *array, wp_error *error)
{
    const char room_for_header[WP_NPY_HEADER_SIZE] = "";
    return array->sink->write(array->sink, room_for_header, sizeof room_for_header, error);
}

void wp_row_array_free(wp_row_array *array)
{
    wp_buffer_free(&array->narrow);
    wp_buffer_free(&array->wide);
}

static uint64_t offset_of(uint64_t row, size_t width)
{
    return WP_NPY_HEADER_SIZE + row * width * sizeof(int32_t);
}

// Fills `wide` with the rows, padded from `width` to the array's.
static bool pad_rows(wp_row_array *self, const char *rows, size_t count, size_t width,
                     wp_error *error)
{
    self->wide.length = 0;
    if (!wp_buffer_reserve(&self->wide, count * self->width * sizeof(int32_t), error)) {
        return false;
    }
    size_t size = width * sizeof(int32_t);
    char *at = self->wide.data;
    for (size_t row = 0; row < count; row++) {
        memcpy(at, rows + row * size, size);
        at += size;
        for (size_t i = width; i < self->width; i++, at += sizeof self->padding) {
            memcpy(at, &self->padding, sizeof self->padding);
        }
    }
    self->wide.length = (size_t)(at - self->wide.data);
    return true;
}

// The last rows move first, so that none is overwritten before it has moved.
static bool widen(wp_row_array *self, size_t width, wp_error *error)
{
    wp_sink *sink = self->sink;
    size_t old_width = self->width;
    size_t old_size = old_width * sizeof(int32_t);
    self->width = width;
    bool ok = wp_buffer_reserve(&self->narrow, ROWS_AT_ONCE * old_size, error);
    for (uint64_t end = self->rows; ok && end > 0;) {
        size_t count = end < ROWS_AT_ONCE ? (size_t)end : ROWS_AT_ONCE;
        end -= count;
        ok = sink->read_at(sink, offset_of(end, old_width), self->narrow.data, count * old_size,
                           error) &&
             pad_rows(self, self->narrow.data, count, old_width, error) &&
             sink->write_at(sink, offset_of(end, width), self->wide.data, self->wide.length, error);
    }
    self->has_widened = true;
    return ok;
}

// A local file is sent to the disk while it is appended to, but not when it is written at offsets.
static bool write_rows(wp_row_array *self, wp_text rows, wp_error *error)
{
    wp_sink *sink = self->sink;
    uint64_t offset = offset_of(self->rows, self->width);
    self->rows += rows.length / (self->width * sizeof(int32_t));
    return self->has_widened ? sink->write_at(sink, offset, rows.data, rows.length, error)
                             : sink->write(sink, rows.data, rows.length, error);
}

bool wp_row_array_append(wp_row_array *array, wp_text rows, size_t width, wp_error *error)
{
    if (rows.length == 0) {
        return true;
    }
    if (width >= array->width) {
        return (width == array->width || widen(array, width, error)) &&
               write_rows(array, rows, error);
    }
    size_t size = width * sizeof(int32_t);
    size_t total = rows.length / size;
    bool ok = true;
    for (size_t row = 0; ok && row < total; row += ROWS_AT_ONCE) {
        ok = pad_rows(array, rows.data + row * size, wp_min(total - row, ROWS_AT_ONCE), width,
                      error) &&
             write_rows(array, wp_buffer_text(&array->wide), error);
    }
    return ok;
}

bool wp_row_array_finish(wp_row_array *array, wp_error *error)
{
    char header[WP_NPY_HEADER_SIZE];
    const wp_npy_array shape = {
        .type = WP_TYPE_INT32, .rank = 2, .shape = {array->rows, array->width}};
    wp_npy_format_header(&shape, header);
    return array->sink->write_at(array->sink, 0, header, sizeof header, error);
}
