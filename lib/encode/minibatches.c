#include "encode/minibatches.h"

#include "base/options.h"
#include "encode/batch.h"

#include <stdlib.h>

enum { DEFAULT_MAX_TOKENS = 4096 };

typedef struct wp_sorted_row {
    size_t columns; // Its length, with the padding that the options ask for.
    size_t share;
    size_t row; // In the share.
} sorted_row;

void wp_minibatches_free(wp_minibatches *minibatches)
{
    free(minibatches->rows);
    free(minibatches->shapes);
    free(minibatches->first_rows);
    *minibatches = (wp_minibatches){0};
}

// Rows of one length keep the order of their inputs.
static int compare_rows(const void *left_row, const void *right_row)
{
    const sorted_row *left = left_row;
    const sorted_row *right = right_row;
    if (left->columns != right->columns) {
        return left->columns > right->columns ? -1 : 1;
    }
    if (left->share != right->share) {
        return left->share < right->share ? -1 : 1;
    }
    return (left->row > right->row) - (left->row < right->row);
}

static bool sort_rows(wp_batch *batch, const wp_minibatch_budget *budget, wp_error *error)
{
    wp_minibatches *self = &batch->minibatches;
    if (!WP_RESERVE(self->rows, self->row_capacity, batch->rows + 1, error)) {
        return false;
    }
    for (size_t index = 0; index < batch->share_count; index++) {
        const wp_batch_share *share = &batch->shares[index];
        wp_renderer renderer;
        const wp_row *rows = wp_share_rows(batch, share, &renderer);
        for (size_t row = 0; row < share->rows.length; row++) {
            size_t columns = wp_padded_length(&batch->options, wp_row_length(&rows[row]));
            if (budget->max_tokens != 0 && columns > budget->max_tokens) {
                batch->failed_input = rows[row].input;
                return wp_fail(error, WP_ERROR_ARGUMENT,
                               "input %zu: its %zu tokens are over the budget of %zu for a batch",
                               rows[row].input, columns, budget->max_tokens);
            }
            self->rows[share->first_row + row] = (sorted_row){columns, index, row};
        }
    }
    qsort(self->rows, batch->rows, sizeof *self->rows, compare_rows);
    return true;
}

// A further run of the model costs less than much padding, but more than a few tokens of it.
static bool is_similar(size_t columns, size_t longest)
{
    enum { PARTS_PER_PADDING = 8, FEW_TOKENS = 4 };
    return longest - columns <= wp_max(longest / PARTS_PER_PADDING, FEW_TOKENS);
}

// The minibatch that starts at the first of these rows.
static wp_minibatch take_rows(const sorted_row *rows, size_t count,
                              const wp_minibatch_budget *budget)
{
    wp_minibatch shape = {.rows = 1, .columns = rows[0].columns};
    size_t max_tokens = budget->max_tokens != 0 ? budget->max_tokens : DEFAULT_MAX_TOKENS;
    size_t most = wp_min(count, max_tokens / wp_max(shape.columns, 1));
    if (budget->max_rows != 0) {
        most = wp_min(most, budget->max_rows);
    }
    while (shape.rows < most && is_similar(rows[shape.rows].columns, shape.columns)) {
        shape.rows++;
    }
    return shape;
}

static bool cut_rows(wp_batch *batch, const wp_minibatch_budget *budget, wp_error *error)
{
    wp_minibatches *self = &batch->minibatches;
    size_t count = 0;
    for (size_t first = 0; first < batch->rows; first += self->shapes[count++].rows) {
        if (!WP_RESERVE(self->shapes, self->shape_capacity, count + 1, error) ||
            !WP_RESERVE(self->first_rows, self->first_row_capacity, count + 1, error)) {
            return false;
        }
        self->shapes[count] = take_rows(&self->rows[first], batch->rows - first, budget);
        self->first_rows[count] = first;
    }
    self->count = count;
    return true;
}

bool wp_batch_make_minibatches(wp_batch *batch, const wp_minibatch_budget *budget, wp_error *error)
{
    wp_minibatch_budget own;
    return wp_options_copy(&own, sizeof own, budget, error) && sort_rows(batch, &own, error) &&
           cut_rows(batch, &own, error);
}

wp_status wp_batch_encode_minibatches(wp_batch *batch, const wp_input *inputs, size_t count,
                                      const wp_encode_options *options,
                                      const wp_minibatch_budget *budget,
                                      const wp_minibatch **minibatches, size_t *minibatch_count,
                                      wp_error *error)
{
    wp_error failure;
    size_t rows = 0;
    size_t columns = 0;
    bool ok = wp_batch_encode(batch, inputs, count, options, &rows, &columns, &failure) == WP_OK &&
              wp_batch_make_minibatches(batch, budget, &failure);
    batch->lacks_result = !ok;
    *minibatches = batch->minibatches.shapes;
    *minibatch_count = batch->minibatches.count;
    return wp_conclude(ok, &failure, error);
}

static bool fill(const wp_batch *batch, size_t index, const wp_tensors *given, wp_error *error)
{
    const wp_minibatches *self = &batch->minibatches;
    if (index >= self->count) {
        return wp_fail(error, WP_ERROR_ARGUMENT,
                       "there is no minibatch %zu: the latest result has %zu", index, self->count);
    }
    wp_minibatch shape = self->shapes[index];
    wp_tensors tensors;
    if (!wp_tensors_read(given, shape.rows, shape.columns, &tensors, error)) {
        return false;
    }
    if ((tensors.offsets != NULL || tensors.word_ids != NULL) &&
        batch->options.offsets == WP_NO_OFFSETS) {
        return wp_fail(error, WP_ERROR_ARGUMENT,
                       "offsets and word ids need the option `offsets` when the batch is encoded");
    }
    for (size_t i = 0; i < shape.rows; i++) {
        const sorted_row *sorted = &self->rows[self->first_rows[index] + i];
        wp_renderer renderer;
        const wp_row *rows = wp_share_rows(batch, &batch->shares[sorted->share], &renderer);
        renderer.tensors = &tensors;
        wp_render_row(&renderer, &rows[sorted->row], i);
    }
    return true;
}

wp_status wp_batch_fill_minibatch(wp_batch *batch, size_t index, const wp_tensors *tensors,
                                  wp_error *error)
{
    wp_error failure;
    return wp_conclude(fill(batch, index, tensors, &failure), &failure, error);
}
