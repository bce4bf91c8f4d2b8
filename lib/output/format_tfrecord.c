// --format=tfrecord: a tf.train.Example for each record.
#include "output/formats.h"

#include "record/example.h"
#include "record/tfrecord.h"

#include <stdio.h>

static char *put_bytes(char *at, const void *data, size_t size)
{
    memcpy(at, data, size);
    return at + size;
}

// A value that comes many times, such as the label -100, whose varint has ten bytes.
typedef struct filler {
    char varint[16]; // One vector.
    size_t size;
} filler;

static filler filler_of(int32_t value)
{
    filler self = {0};
    self.size = (size_t)(wp_put_varint(self.varint, (uint64_t)value) - self.varint);
    return self;
}

static char *put_fillers(char *at, filler value, size_t count)
{
    enum { AT_ONCE = 4 };
    for (size_t done = 0; done < count; done += AT_ONCE) {
        for (size_t i = 0; i < AT_ONCE; i++) {
            memcpy(at + (done + i) * value.size, value.varint, sizeof value.varint);
        }
    }
    return at + count * value.size;
}

static inline char *put_repeated(char *at, int32_t value, size_t count)
{
    if (value < 0 || value >= 0x80) {
        return put_fillers(at, filler_of(value), count);
    }
    memset(at, value, count);
    return at + count;
}

enum { MAP_BLOCK = 16 };

// Most of a page's tokens have numbers that take two bytes, a case that compilers make vectors.
// Returns whether all of the block did; if not, what it wrote is garbage.
static bool put_two_byte_entries(char *restrict at, const char *restrict entries)
{
    int32_t misfits = 0;
#pragma GCC unroll 1
    for (size_t i = 0; i < MAP_BLOCK; i++) {
        int32_t entry = wp_token_map_entry(entries, i);
        misfits |= (entry < 1 << 7) | (entry >= 1 << 14);
        uint16_t varint = (uint16_t)((entry & 0x7F) | 0x80 | (entry & 0x3F80) << 1);
        memcpy(at + i * sizeof varint, &varint, sizeof varint);
    }
    return misfits == 0;
}

static char *put_map_entries(char *at, const char *entries, size_t count)
{
    for (size_t first = 0; first < count; first += MAP_BLOCK) {
        size_t end = wp_min(first + MAP_BLOCK, count);
        if (end - first == MAP_BLOCK &&
            put_two_byte_entries(at, entries + first * sizeof(int32_t))) {
            at += 2 * (size_t)MAP_BLOCK;
            continue;
        }
        for (size_t i = first; i < end; i++) {
            at = wp_put_varint(at, (uint64_t)wp_token_map_entry(entries, i));
        }
    }
    return at;
}

// No CPU can predict which tokens are ignored, so that takes no branch.
static char *put_labels(char *at, const char *labels, size_t count, int32_t ignored, filler outside)
{
    for (size_t i = 0; i < count; i++) {
        int32_t label = wp_token_map_entry(labels, i);
        size_t if_ignored = -(size_t)(label == ignored); // All bits or none.
        if (((size_t)label & ~if_ignored) >= 0x80) {
            at = wp_put_varint(at, (uint64_t)label);
            continue;
        }
        memcpy(at, outside.varint, sizeof outside.varint);
        *at = (char)(((size_t)label & ~if_ignored) | ((size_t)outside.varint[0] & if_ignored));
        at += 1 + ((outside.size - 1) & if_ignored);
    }
    return at;
}

static char *put_token_map(char *at, const wp_output_row *row, const wp_column *column,
                           size_t width)
{
    int32_t value = wp_value_outside_text(column);
    filler outside = filler_of(value);
    size_t count = row->token_map == NULL ? 0 : row->last_length;
    at = put_fillers(at, outside, row->last_start);
    at = column->origin == WP_FROM_TOKEN_LABELS
             ? put_labels(at, row->token_map, count, value, outside)
             : put_map_entries(at, row->token_map, count);
    return put_fillers(at, outside, width - row->last_start - count);
}

static inline __attribute__((always_inline)) char *put_field(char *at, const wp_output_row *row,
                                                             wp_field field, size_t width)
{
    wp_layout layout = wp_output_row_layout(row, width);
#pragma GCC unroll 7
    for (wp_part part = 0; part < WP_PART_COUNT; part++) {
        wp_run run = wp_layout_run(&layout, field, part);
        if (run.kind == WP_RUN_TEXT) {
            wp_text varints = row->texts[run.value].varints;
            at = put_bytes(at, varints.data, varints.length);
        } else if (run.kind == WP_RUN_COPY) {
            for (size_t i = 0; i < run.length; i++) {
                at = wp_put_varint(at, (uint64_t)run.values[i]);
            }
        } else if (run.length > 0) {
            at = put_repeated(at, run.value, run.length);
        }
    }
    return at;
}

// Any column, value by value.
static char *put_values(char *at, wp_formatter *self, const wp_output_row *row,
                        const wp_column *column)
{
    size_t width = wp_output_row_width(row, self->schema, column);
    wp_value *values = self->values; // Copies need no new load after each byte.
    bool is_real = column->type == WP_TYPE_FLOAT32;
    wp_output_row_column(row, self->schema, column, values);
    for (size_t i = 0; i < width; i++) {
        at = is_real ? wp_put_float32(at, values[i].real)
                     : wp_put_varint(at, (uint64_t)values[i].integer);
    }
    return at;
}

static char *put_reals(char *restrict at, const char *restrict values, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        double real = 0;
        memcpy(&real, values + i * sizeof(wp_value), sizeof real);
        wp_put_float32(at + i * sizeof(float), real);
    }
    return at + count * sizeof(float);
}

// Returns whether all the values are small numbers.
static bool narrow(int32_t *restrict small, const char *restrict values, size_t count)
{
    uint64_t all_bits = 0;
    for (size_t i = 0; i < count; i++) {
        uint64_t integer = 0;
        memcpy(&integer, values + i * sizeof(wp_value), sizeof integer);
        all_bits |= integer;
        small[i] = (int32_t)integer;
    }
    return all_bits >> WP_SMALL_NUMBER_BITS == 0;
}

// A WP_FROM_VALUES column that is no scalar, straight from the row.
static char *put_vector(char *at, wp_formatter *self, const wp_output_row *row,
                        const wp_column *column)
{
    const char *values = row->values + self->value_offsets[column - self->schema->columns];
    if (column->type == WP_TYPE_FLOAT32) {
        return put_reals(at, values, column->count);
    }
    return narrow(self->small_values, values, column->count)
               ? self->put_varints(at, self->small_values, column->count)
               : put_values(at, self, row, column);
}

// The same bytes as put_values gives, but the long columns are copies and fills.
static char *put_column(char *at, wp_formatter *self, const wp_output_row *row,
                        const wp_column *column)
{
    if (row->layout == NULL || wp_column_is_scalar(column)) {
        return put_values(at, self, row, column);
    }
    if (column->origin == WP_FROM_VALUES) {
        return put_vector(at, self, row, column);
    }
    size_t width = wp_output_row_width(row, self->schema, column);
    if (column->origin == WP_FROM_TOKEN_MAP || column->origin == WP_FROM_TOKEN_LABELS) {
        return put_token_map(at, row, column, width);
    }
    if (column->origin == WP_FROM_MASK) {
        return put_repeated(put_repeated(at, 1, row->length), 0, width - row->length);
    }
    return column->origin == WP_FROM_IDS ? put_field(at, row, WP_FIELD_IDS, width)
                                         : put_field(at, row, WP_FIELD_TYPE_IDS, width);
}

static wp_feature_type feature_type_of(const wp_column *column)
{
    return column->type == WP_TYPE_FLOAT32 ? WP_FEATURE_FLOAT : WP_FEATURE_INT64;
}

// Lengths come first, and are known last. So the content is written after room for a header as long
// as the row before had, and is moved in the rare case that this one differs. Returns its new end.
static char *fit_header(char *start, size_t *room, size_t needed, size_t content_size)
{
    if (*room != needed) {
        memmove(start + needed, start + *room, content_size);
        *room = needed;
    }
    return start + needed + content_size;
}

static char *put_entry(char *at, wp_formatter *self, const wp_output_row *row, size_t index)
{
    const wp_column *column = &self->schema->columns[index];
    if (column->origin == WP_FROM_STRING) {
        wp_text string = wp_output_row_string(row, self->schema, column);
        at = wp_put_entry_header(at, self->names[index], WP_FEATURE_BYTES,
                                 wp_field_size(string.length));
        return wp_put_string(at, string);
    }
    wp_entry_header *header = &self->headers[index];
    memcpy(at, header->bytes, sizeof header->bytes);
    char *end = put_column(at + header->length, self, row, column);
    size_t size = (size_t)(end - at) - header->length;
    if (size == header->values_size) {
        return end;
    }
    wp_feature_type type = feature_type_of(column);
    size_t length = (size_t)(wp_put_entry_header(header->bytes, self->names[index], type, size) -
                             header->bytes);
    end = fit_header(at, &header->length, length, size);
    memcpy(at, header->bytes, length);
    header->values_size = size;
    return end;
}

// It is framed as a TFRecord unless `crc` is NULL.
static bool append_example(wp_formatter *formatter, const wp_output_row *row, const wp_crc32c *crc,
                           wp_buffer *out, wp_error *error)
{
    if (!wp_buffer_reserve(out, formatter->largest_record + row->strings.length, error)) {
        return false;
    }
    char *record = out->data + out->length;
    char *example = crc != NULL ? record + WP_TFRECORD_HEADER_SIZE : record;
    char *entries = example + formatter->example_header_length;
    char *end = entries;
    for (size_t i = 0; i < formatter->column_count; i++) {
        end = put_entry(end, formatter, row, i);
    }
    size_t size = (size_t)(end - entries);
    end =
        fit_header(example, &formatter->example_header_length, wp_example_size(size) - size, size);
    wp_put_example_header(example, size);
    if (crc != NULL) {
        end = wp_tfrecord_frame(crc, record, (size_t)(end - example));
    }
    out->length += (size_t)(end - record);
    return true;
}

bool wp_format_example(wp_formatter *formatter, const wp_output_row *row, wp_buffer *out,
                       wp_error *error)
{
    return append_example(formatter, row, NULL, out, error);
}

static bool put_row(wp_formatter *formatter, const wp_output_row *row, size_t part, wp_buffer *out,
                    wp_error *error)
{
    (void)part;
    return append_example(formatter, row, formatter->crc, out, error);
}

// A trainer is told the file's compression, so the name does not show it.
static wp_file_name file_name(const wp_record_files *files, size_t index, const char *shard)
{
    (void)index;
    wp_file_name name;
    (void)snprintf(name.text, sizeof name.text, "%s.tf_record%s", wp_split_name(files->split),
                   shard);
    return name;
}

const wp_format wp_tfrecord_format = {
    .name = "tfrecord",
    .bytes_per_position = 4,
    .file_name = file_name,
    .put_row = put_row,
};
