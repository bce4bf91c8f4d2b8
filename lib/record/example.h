// Writes tf.train.Example in protobuf's wire format. With L for a varint length:
//
//     Example = 0A L entry...
//     entry   = 0A L (0A L name, 12 L feature)
//     feature = 0A L bytes list | 12 L float list | 1A L int64 list
//     list    = 0A L packed numbers, or (0A L bytes) for each value, or nothing if it is empty
//
// Lengths come first, so a writer measures, makes room, and then puts. Each wp_put_* function
// trusts that there is room, and returns the end of what it wrote.
#ifndef WP_RECORD_EXAMPLE_H
#define WP_RECORD_EXAMPLE_H

#include "base/buffer.h"

#include <string.h>
#include <wordpiece/record.h>

enum {
    WP_MAX_VARINT_SIZE = 10, // Which every negative number takes.
    WP_WIRE_DELIMITED = 2,
};

static inline size_t wp_varint_size(uint64_t value)
{
    if (value < 1 << 14) { // As nearly all are. Counting zeros is slow on some CPUs.
        return 1 + (size_t)(value >= 1 << 7);
    }
    return (size_t)(70 - __builtin_clzll(value | 1)) / 7;
}

static inline char *wp_put_varint(char *at, uint64_t value)
{
    for (; value >= 0x80; value >>= 7) {
        *at++ = (char)(value | 0x80);
    }
    *at++ = (char)value;
    return at;
}

// A field of `size` bytes, with its tag and length.
static inline size_t wp_field_size(size_t size)
{
    return 1 + wp_varint_size(size) + size;
}

static inline char *wp_put_field_header(char *at, unsigned number, size_t size)
{
    *at = (char)(number << 3 | WP_WIRE_DELIMITED);
    return wp_put_varint(at + 1, size);
}

// `entries_size` is the sum of the features' wp_entry_size.
static inline size_t wp_example_size(size_t entries_size)
{
    return wp_field_size(entries_size);
}

static inline char *wp_put_example_header(char *at, size_t entries_size)
{
    return wp_put_field_header(at, 1, entries_size);
}

static inline size_t wp_list_size(wp_feature_type type, size_t values_size)
{
    return type == WP_FEATURE_BYTES || values_size == 0 ? values_size : wp_field_size(values_size);
}

// `values_size` counts bytes: those of the varints, 4 for each float, or each string's
// wp_field_size. The type is WP_FEATURE_INT64, WP_FEATURE_FLOAT or WP_FEATURE_BYTES.
static inline size_t wp_entry_size(wp_text name, wp_feature_type type, size_t values_size)
{
    size_t feature_size = wp_field_size(wp_list_size(type, values_size));
    return wp_field_size(wp_field_size(name.length) + wp_field_size(feature_size));
}

static inline char *wp_put_string(char *at, wp_text text)
{
    at = wp_put_field_header(at, 1, text.length);
    if (text.length > 0) {
        memcpy(at, text.data, text.length);
    }
    return at + text.length;
}

// All of an entry that comes before its values.
static inline char *wp_put_entry_header(char *at, wp_text name, wp_feature_type type,
                                        size_t values_size)
{
    size_t list_size = wp_list_size(type, values_size);
    size_t feature_size = wp_field_size(list_size);
    at = wp_put_field_header(at, 1, wp_field_size(name.length) + wp_field_size(feature_size));
    at = wp_put_string(at, name);
    at = wp_put_field_header(at, 2, feature_size);
    at = wp_put_field_header(at, type, list_size); // The types have their fields' numbers.
    return list_size == values_size ? at : wp_put_field_header(at, 1, values_size);
}

// Appends the Example of these features, in their order. The simple way, where speed matters less.
bool wp_example_append(const wp_feature *features, size_t count, wp_buffer *output,
                       wp_error *error);

#endif
