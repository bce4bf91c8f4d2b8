// Samples to serialized tf.train.Example messages in memory, for hosts that do their own I/O.
#ifndef WP_OUTPUT_SERIALIZER_H
#define WP_OUTPUT_SERIALIZER_H

#include "output/formats.h"

typedef struct wp_serializer {
    wp_text *examples; // The latest result.
    size_t count;
    size_t capacity;
    wp_buffer bytes;
    wp_output_row_reader rows;
    wp_formatter formatter;
} wp_serializer;

// It borrows the schema. Free it whatever the outcome.
bool wp_serializer_init(wp_serializer *serializer, const wp_schema *schema, wp_error *error);
void wp_serializer_free(wp_serializer *serializer);

// A WP_FROM_NUMBER feature counts up from `first_number`.
bool wp_serialize(wp_serializer *serializer, const wp_samples *samples, int64_t first_number,
                  wp_error *error);

#endif
