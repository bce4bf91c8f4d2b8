// The output of --format=npy: an array of padded rows, which widens when a longer row comes. The
// input may be a pipe, so it is the file that is read again.
#ifndef WP_COMMANDS_ENCODE_ARRAY_H
#define WP_COMMANDS_ENCODE_ARRAY_H

#include "storage/storage.h"

// The sink is seekable and empty, and is borrowed.
typedef struct wp_row_array {
    wp_sink *sink;
    int32_t padding;
    size_t width; // In ids.

    // The rest starts as zero.
    uint64_t rows;
    bool has_widened;
    wp_buffer narrow;
    wp_buffer wide;
} wp_row_array;

bool wp_row_array_start(wp_row_array *array, wp_error *error);
void wp_row_array_free(wp_row_array *array);

// Takes the bytes of whole rows, each of which has `width` ids.
bool wp_row_array_append(wp_row_array *array, wp_text rows, size_t width, wp_error *error);

// Writes the header.
bool wp_row_array_finish(wp_row_array *array, wp_error *error);

#endif
