#include "output/formats.h"

#include "base/cpu.h"
#include "base/text.h"
#include "record/example.h"
#include "record/tfrecord.h"

#include <stdlib.h>

const wp_format *wp_format_of(const wp_output_settings *settings)
{
    static const wp_format *const formats[] = {
        &wp_tfrecord_format,
        &wp_npy_format,
        &wp_jsonl_format,
        &wp_parquet_format,
    };
    return formats[settings->format];
}

bool wp_formatter_init(wp_formatter *formatter, const wp_schema *schema, wp_error *error)
{
    *formatter = (wp_formatter){.schema = schema, .column_count = wp_schema_column_count(schema)};
    formatter->largest_record =
        WP_TFRECORD_OVERHEAD + WP_LONGEST_ENTRY_HEADER + WP_RECORD_OVERSHOOT;
    size_t widest = 1;
    for (size_t i = 0; i < formatter->column_count; i++) {
        size_t width = wp_column_width(schema, &schema->columns[i]);
        size_t values_size = width * WP_MAX_VARINT_SIZE;
        wp_text name = formatter->names[i] = wp_text_of(schema->columns[i].name);
        formatter->headers[i].values_size = SIZE_MAX;
        formatter->value_offsets[i] =
            wp_schema_values_before(schema, &schema->columns[i]) * sizeof(wp_value);
        if (schema->columns[i].origin == WP_FROM_STRING) {
            formatter->largest_record += name.length;
        } else if (wp_entry_size(name, WP_FEATURE_INT64, values_size) - values_size >
                   WP_LONGEST_ENTRY_HEADER) {
            return wp_fail(error, WP_ERROR_LIMIT, "the feature %s is too long", name.data);
        }
        formatter->largest_record += WP_LONGEST_ENTRY_HEADER + values_size;
        widest = wp_max(widest, width);
    }
    formatter->values = malloc(widest * sizeof(wp_value));
    formatter->small_values = malloc(widest * sizeof(int32_t));
    formatter->put_varints = wp_varint_kernel_for(wp_cpu_features());
    return (formatter->values != NULL && formatter->small_values != NULL) || wp_fail_memory(error);
}

void wp_formatter_free(wp_formatter *formatter)
{
    free(formatter->values);
    free(formatter->small_values);
    *formatter = (wp_formatter){0};
}

bool wp_format_numbers(wp_formatter *formatter, const wp_output_row *row, const wp_column *column,
                       wp_buffer *out, wp_error *error)
{
    const wp_value *values = formatter->values;
    size_t width = wp_output_row_width(row, formatter->schema, column);
    size_t size = width * wp_number_size(column->type);
    if (!wp_buffer_reserve(out, size, error)) {
        return false;
    }
    wp_output_row_column(row, formatter->schema, column, formatter->values);
    char *at = out->data + out->length;
    out->length += size;
    if (column->type == WP_TYPE_INT64) {
        memcpy(at, values, size);
    } else if (column->type == WP_TYPE_FLOAT32) {
        for (size_t i = 0; i < width; i++) {
            at = wp_put_float32(at, values[i].real);
        }
    } else {
        for (size_t i = 0; i < width; i++) {
            int32_t narrow = (int32_t)values[i].integer;
            memcpy(at + i * sizeof narrow, &narrow, sizeof narrow);
        }
    }
    return true;
}
