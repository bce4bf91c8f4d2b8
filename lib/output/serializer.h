// Samples to serialized tf.train.Example messages in memory, for hosts that do their own I/O.
#ifndef WP_OUTPUT_SERIALIZER_H
#define WP_OUTPUT_SERIALIZER_H

#include "output/formats.h"

// The numbers of a host that has only a part of the data.
typedef struct wp_numbering {
    int64_t next; // For a WP_FROM_NUMBER feature, less the schema's first_number.
    int64_t step;
    const int64_t *row_ids; // What stands for each row's number. May be NULL.
    size_t row_count;
} wp_numbering;

typedef struct wp_serializer {
    wp_text *examples; // The latest result.
    size_t count;
    size_t capacity;
    wp_buffer bytes;
    wp_buffer values; // Of a row whose number is replaced.
    wp_output_row_reader rows;
    wp_formatter formatter;
} wp_serializer;

// It borrows the schema. Free it whatever the outcome.
bool wp_serializer_init(wp_serializer *serializer, const wp_schema *schema, wp_error *error);
void wp_serializer_free(wp_serializer *serializer);

// It advances the numbering.
bool wp_serialize(wp_serializer *serializer, const wp_samples *samples, wp_numbering *numbering,
                  wp_error *error);

#endif
