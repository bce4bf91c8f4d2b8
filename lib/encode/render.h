// Writes a row, with its template and padding, to tensors.
#ifndef WP_ENCODE_RENDER_H
#define WP_ENCODE_RENDER_H

#include "encode/rows.h"

#include <wordpiece/batch.h>

// Copies the caller's tensors, and checks that they have at least this shape.
bool wp_tensors_read(const wp_tensors *given, size_t rows, size_t columns, wp_tensors *tensors,
                     wp_error *error);

// What the rows of one result share. The tokens have spans if the tensors want offsets or word ids.
typedef struct wp_renderer {
    const wp_tensors *tensors;
    const wp_tokens *tokens;
    int32_t padding_id;
    wp_side padding_side;
} wp_renderer;

void wp_render_row(const wp_renderer *renderer, const wp_row *row, size_t row_index);

#endif
