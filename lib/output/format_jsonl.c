// --format=jsonl: a JSON object for each record.
#include "output/formats.h"

#include "json/writer.h"

#include <stdio.h>

static void put_column(wp_json_writer *json, const wp_formatter *self, const wp_output_row *row,
                       const wp_column *column)
{
    if (column->origin == WP_FROM_STRING) {
        wp_json_put_text(json, wp_output_row_string(row, self->schema, column));
        return;
    }
    wp_output_row_column(row, self->schema, column, self->values);
    const wp_value *values = self->values;
    size_t width = wp_output_row_width(row, self->schema, column);
    bool is_float = column->type == WP_TYPE_FLOAT32;
    if (wp_column_is_scalar(column) && is_float) {
        wp_json_put_float(json, (float)values->real);
    } else if (wp_column_is_scalar(column)) {
        wp_json_put_integer(json, values->integer);
    } else if (is_float) {
        wp_json_begin_array(json);
        for (size_t i = 0; i < width; i++) {
            wp_json_put_float(json, (float)values[i].real);
        }
        wp_json_end_array(json);
    } else {
        _Static_assert(sizeof *values == sizeof(int64_t), "the values are an array of integers");
        wp_json_put_integers(json, &values->integer, width);
    }
}

bool wp_format_json_line(wp_formatter *formatter, const wp_output_row *row, bool only_strings,
                         wp_buffer *out, wp_error *error)
{
    wp_json_writer json = {.out = out, .error = error, .is_compact = true};
    wp_json_begin_object(&json);
    for (size_t i = 0; i < formatter->column_count; i++) {
        const wp_column *column = &formatter->schema->columns[i];
        if (!only_strings || column->origin == WP_FROM_STRING) {
            put_column(wp_json_text_key(&json, formatter->names[i]), formatter, row, column);
        }
    }
    wp_json_end_object(&json);
    return wp_json_end_document(&json);
}

static bool put_row(wp_formatter *formatter, const wp_output_row *row, size_t part, wp_buffer *out,
                    wp_error *error)
{
    (void)part;
    return wp_format_json_line(formatter, row, false, out, error);
}

// Readers go by the extension, so it comes last. "records" tells our shards from a data set's own,
// which are often named train-00000-of-00008.jsonl, and from the report.
static wp_file_name file_name(const wp_record_files *files, size_t index, const char *shard)
{
    (void)index;
    static const char *const extensions[] = {
        [WP_COMPRESSION_NONE] = "jsonl",
        [WP_COMPRESSION_GZIP] = "jsonl.gz",
        [WP_COMPRESSION_ZLIB] = "jsonl.zz",
    };
    wp_file_name name;
    (void)snprintf(name.text, sizeof name.text, "%s%s%s.%s", wp_split_name(files->split),
                   *shard != '\0' ? ".records" : "", shard,
                   extensions[files->settings->compression]);
    return name;
}

const wp_format wp_jsonl_format = {
    .name = "jsonl",
    .default_names = WP_NAMES_HUGGINGFACE,
    .bytes_per_position = 8,
    .is_named_as_inputs = true,
    .file_name = file_name,
    .put_row = put_row,
};
