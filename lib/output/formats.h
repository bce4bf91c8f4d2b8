// The output formats. Each is one file, format_NAME.c, and a row of the table in formats.c.
//
// Threads call `put_row` for the records of a slice, and so make some bytes for each file. Those
// are compressed, and then given to `write` in the order of the slices.
#ifndef WP_OUTPUT_FORMATS_H
#define WP_OUTPUT_FORMATS_H

#include "output/files.h"
#include "output/row.h"

#include <string.h>

enum {
    WP_LONGEST_ENTRY_HEADER = 48,
    WP_RECORD_OVERSHOOT = 64, // The bytes after a record that formatting it may overwrite.
};

// What an Example has in front of a column's values. It is kept from row to row, since only the
// size of the ids tends to change.
typedef struct wp_entry_header {
    size_t values_size;
    size_t length;
    char bytes[WP_LONGEST_ENTRY_HEADER];
} wp_entry_header;

// Scratch for one thread.
typedef struct wp_formatter {
    const wp_schema *schema;
    const wp_crc32c *crc; // Set it before `put_row`.
    size_t column_count;
    wp_text names[WP_MAX_COLUMNS];
    size_t value_offsets[WP_MAX_COLUMNS]; // In bytes of a row's `values`.
    wp_entry_header headers[WP_MAX_COLUMNS];
    wp_value *values;      // Of one column,
    int32_t *small_values; // and the same for `put_varints`.
    wp_varint_kernel *put_varints;
    size_t example_header_length; // In the row before.
    size_t largest_record;        // Without the bytes of its strings.
} wp_formatter;

// It borrows the schema. Free it whatever the outcome.
bool wp_formatter_init(wp_formatter *formatter, const wp_schema *schema, wp_error *error);
void wp_formatter_free(wp_formatter *formatter);

// What the hooks below do to the file of that index.
typedef bool wp_file_step(wp_record_files *files, size_t index, wp_error *error);
typedef bool wp_file_write(wp_record_files *files, size_t index, const char *bytes,
                           const wp_content *content, wp_error *error);

struct wp_format {
    const char *name;          // As --format spells it.
    size_t bytes_per_position; // Roughly, for each token of max_seq_length. It sizes the slices.
    wp_output_names default_names; // Those that its usual readers expect.
    bool keeps_integer_types;      // Otherwise all integers are int64.
    bool needs_seeking;            // It uses the sink's `write_at`.
    bool compresses_itself;        // --compression is not for the file as a whole.
    bool is_named_as_inputs;       // A file of its unsharded name may be the user's own.

    // `shard` is empty, or like "-00000-of-00008".
    wp_file_name (*file_name)(const wp_record_files *files, size_t index, const char *shard);

    // Appends what the row has for one of its shard's files, which `part` counts from 0.
    bool (*put_row)(wp_formatter *formatter, const wp_output_row *row, size_t part, wp_buffer *out,
                    wp_error *error);

    // The rest may be NULL.
    bool (*check)(const wp_output_settings *settings, wp_error *error); // Before any input is read.
    size_t (*files_per_shard)(const wp_schema *schema);                 // By default, one.
    wp_file_step *begin;
    // By default, wp_record_files_append. A format that others encode passes the bytes on instead.
    wp_file_write *write;
    wp_file_step *end;
    void (*release)(void *state); // For a file's `state`, if it is set.
};

extern const wp_format wp_tfrecord_format;
extern const wp_format wp_npy_format;
extern const wp_format wp_jsonl_format;
extern const wp_format wp_parquet_format;

// The names of the table's rows, in order.
#define WP_FORMAT_CHOICES "tfrecord|npy|jsonl|parquet"

const wp_format *wp_format_of(const wp_output_settings *settings);

// Appends a tf.train.Example, without the frame of a TFRecord.
bool wp_format_example(wp_formatter *formatter, const wp_output_row *row, wp_buffer *out,
                       wp_error *error);

// Appends a line with a JSON object, of all the columns or only of the strings.
bool wp_format_json_line(wp_formatter *formatter, const wp_output_row *row, bool only_strings,
                         wp_buffer *out, wp_error *error);

// Appends the row's values of a column of numbers, as an array of the column's type.
bool wp_format_numbers(wp_formatter *formatter, const wp_output_row *row, const wp_column *column,
                       wp_buffer *out, wp_error *error);

static inline char *wp_put_float32(char *at, double real)
{
    float single = (float)real;
    memcpy(at, &single, sizeof single);
    return at + sizeof single;
}

#endif
