#include "output/serializer.h"

#include <stdlib.h>

bool wp_serializer_init(wp_serializer *serializer, const wp_schema *schema, wp_error *error)
{
    *serializer = (wp_serializer){0};
    wp_output_row_reader_init(&serializer->rows, schema);
    return wp_formatter_init(&serializer->formatter, schema, error);
}

void wp_serializer_free(wp_serializer *serializer)
{
    free(serializer->examples);
    wp_buffer_free(&serializer->bytes);
    wp_buffer_free(&serializer->values);
    wp_output_row_reader_free(&serializer->rows);
    wp_formatter_free(&serializer->formatter);
    *serializer = (wp_serializer){0};
}

static bool add_example(wp_serializer *self, const wp_output_row *row, wp_error *error)
{
    size_t start = self->bytes.length;
    if (!WP_RESERVE(self->examples, self->capacity, self->count + 1, error) ||
        !wp_format_example(&self->formatter, row, &self->bytes, error)) {
        return false;
    }
    self->examples[self->count++].length = self->bytes.length - start;
    return true;
}

static bool number_row(wp_serializer *self, const wp_schema *schema, wp_numbering *numbering,
                       wp_output_row *row, wp_error *error)
{
    row->number = schema->first_number + numbering->next;
    numbering->next += numbering->step;
    size_t columns = numbering->row_ids != NULL ? wp_schema_column_count(schema) : 0;
    for (size_t i = 0; i < columns; i++) {
        if (!schema->columns[i].is_row_number) {
            continue;
        }
        self->values.length = 0;
        if (!wp_buffer_append(&self->values, row->values, self->rows.values_size, error)) {
            return false;
        }
        row->values = self->values.data;
        wp_value *number = (wp_value *)(void *)self->values.data +
                           wp_schema_values_before(schema, &schema->columns[i]);
        if ((uint64_t)number->integer >= numbering->row_count) {
            return wp_fail(error, WP_ERROR_ARGUMENT, "there are more rows than ids");
        }
        number->integer = numbering->row_ids[number->integer];
        break;
    }
    return true;
}

bool wp_serialize(wp_serializer *serializer, const wp_samples *samples, wp_numbering *numbering,
                  wp_error *error)
{
    wp_sample_store store = {.memory = wp_buffer_text(&samples->data)};
    serializer->bytes.length = 0;
    serializer->count = 0;
    for (size_t i = 0; i < samples->count; i++) {
        for (size_t window = 0; window < samples->entries[i].records; window++) {
            wp_output_row row;
            if (!wp_output_row_read(&serializer->rows, &store, samples->entries[i].at, window, &row,
                                    error)) {
                return false;
            }
            if (!number_row(serializer, samples->schema, numbering, &row, error) ||
                !add_example(serializer, &row, error)) {
                return false;
            }
        }
    }
    // Only now have the bytes stopped moving.
    for (size_t i = 0, start = 0; i < serializer->count; i++) {
        serializer->examples[i].data = serializer->bytes.data + start;
        start += serializer->examples[i].length;
    }
    return true;
}
