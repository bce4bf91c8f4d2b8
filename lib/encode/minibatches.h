// The rows of a batch's latest result, sorted by length and cut into minibatches.
#ifndef WP_ENCODE_MINIBATCHES_H
#define WP_ENCODE_MINIBATCHES_H

#include <wordpiece/batch.h>

// Start from zero.
typedef struct wp_minibatches {
    struct wp_sorted_row *rows; // The longest first.
    size_t row_capacity;
    wp_minibatch *shapes;
    size_t shape_capacity;
    size_t *first_rows; // Of each, in `rows`.
    size_t first_row_capacity;
    size_t count;
} wp_minibatches;

// Makes those of the batch's latest result, which must exist. `budget` may be NULL.
bool wp_batch_make_minibatches(wp_batch *batch, const wp_minibatch_budget *budget, wp_error *error);

// Leaves them empty.
void wp_minibatches_free(wp_minibatches *minibatches);

#endif
