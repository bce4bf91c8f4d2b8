// The inside of a batch, shared by batch.c for tensors, flat.c for bare tokens, and the Python
// package, whose results have other shapes.
#ifndef WP_ENCODE_BATCH_H
#define WP_ENCODE_BATCH_H

#include "base/pipeline.h"
#include "encode/minibatches.h"
#include "encode/render.h"
#include "encode/shared_cache.h"

#include <wordpiece/batch.h>

// The bytes of text that a worker takes at a time. Their tokens fit in a core's own cache.
enum { WP_SHARE_SIZE = 1 << 16 };

// Each text counts for this many bytes more, so that empty ones do not make an endless share.
enum { WP_COST_OF_A_TEXT = 8 };

typedef struct wp_worker {
    wp_encoder *encoder; // Made at its first use.
    wp_window inputs;    // Its share at the moment.

    // For batch.c.
    bool has_rows;
    size_t first_row;
    size_t share;
    size_t failed_input;

    // For flat.c.
    wp_window slice; // Of a text that is too long for one share, in bytes.
    size_t slice_units;
    size_t units_before;
    size_t tokens_before;
    wp_tokens tokens;
    size_t *ends;
    size_t end_capacity;
    char padding[64]; // So that two workers never write to one cache line.
} wp_worker;

// A share of the latest result: some rows of one worker's encoder.
typedef struct wp_batch_share {
    size_t worker;
    wp_window rows;
    size_t first_row; // In the result.
} wp_batch_share;

// The calling thread asks before each of its shares whether to end with WP_ERROR_CANCELLED.
typedef struct wp_interruption {
    bool (*has_come)(void *context); // May be NULL.
    void *context;
} wp_interruption;

struct wp_batch {
    const wp_tokenizer *tokenizer;
    wp_interruption interruption; // For encoding and filling.
    wp_encode_options options;
    wp_batch_share *shares;
    size_t share_count;
    size_t share_capacity;
    size_t rows;
    size_t columns;
    bool lacks_result; // After a failure or a trim.
    size_t failed_input;
    wp_minibatches minibatches;

    wp_text *unpacked_texts; // For wp_batch_encode_packed.
    size_t unpacked_text_capacity;
    wp_input *unpacked_inputs;
    size_t unpacked_input_capacity;

    size_t cache_limit;
    size_t expected_bytes; // Of the latest call, or at least enough to tell whether they are many.
    wp_shared_cache shared_cache;
    size_t worker_count;
    char padding[64]; // Keeps the first worker off the cache line of these.
    wp_worker workers[];
};

// Counting a call's bytes can stop at this many, since more would change nothing.
static inline size_t wp_batch_most_cost(const wp_batch *batch)
{
    return wp_max(WP_MUCH_TEXT, 2 * (size_t)WP_SHARE_SIZE * (batch->worker_count - 1));
}

// Before the threads of a call start: fits the caches to its cost, and to its unit of offsets.
void wp_batch_expect(wp_batch *batch, size_t cost, wp_unit unit);

bool wp_worker_ready(wp_batch *batch, wp_worker *worker, wp_error *error);

// How many threads pay off for this many bytes of work.
size_t wp_batch_threads(const wp_batch *batch, size_t bytes);

// The rows of one share of the latest result, and a renderer for them that lacks only the tensors.
const wp_row *wp_share_rows(const wp_batch *batch, const wp_batch_share *share,
                            wp_renderer *renderer);

// As wp_batch_fill, but unless `row_starts` is NULL the rows lie end to end: row i is padded to the
// cells from row_starts[i] to row_starts[i + 1].
bool wp_batch_fill_rows(wp_batch *batch, const wp_tensors *tensors, const int64_t *row_starts,
                        wp_error *error);

// As wp_batch_tokenize, but it puts the tokens after the first row_starts[0], and the calling
// thread does the chore, if there is one, while the other threads begin.
bool wp_batch_append_tokens(wp_batch *batch, const wp_text *texts, size_t count,
                            const wp_flat_tokens *tokens, const wp_chore *chore, wp_error *error);

#endif
