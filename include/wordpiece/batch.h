// Many inputs at once, on several threads, into the caller's tensors.
#ifndef WORDPIECE_BATCH_H
#define WORDPIECE_BATCH_H

#include <wordpiece/encoder.h>

#ifdef __cplusplus
extern "C" {
#endif

// Holds an encoder for each thread, and the latest result. Only one thread may call it at a time.
// Its own threads live only during a call, so it survives fork(). Their number changes no result.
typedef struct wp_batch wp_batch;

typedef enum wp_integer_type {
    WP_INT32 = 0,
    WP_INT64 = 1,
} wp_integer_type;

// The caller's row-major arrays, all of one integer type. Those left NULL are not written.
typedef struct wp_tensors {
    size_t size;
    wp_integer_type type;
    size_t rows;    // Rows beyond those of the result are left alone.
    size_t columns; // Each row is padded to this length.
    void *ids;      // [rows][columns], and so are the next four. See wp_encoding.
    void *type_ids;
    void *attention_mask;
    void *sequence_ids;
    void *word_ids;
    void *offsets;       // [rows][columns][2]: start and end.
    void *lengths;       // [rows]: the tokens of each row, without padding.
    void *input_indexes; // [rows]: the input that each row is a window of.
} wp_tensors;

// The caller's arrays for the tokens of many texts, end to end.
typedef struct wp_flat_tokens {
    size_t size;
    // Of `ids` and `offsets`. With BERT's normalizer and pre-tokenizer, the texts' length in bytes
    // is always enough. Other normalizers can make several tokens of a byte.
    size_t capacity;
    int32_t *ids;
    int64_t *row_starts; // One more than there are texts: the last is the number of tokens.
    wp_span *offsets;    // Needed unless `unit` is WP_NO_OFFSETS.
    wp_unit unit;
} wp_flat_tokens;

// What one run of a model may take.
typedef struct wp_minibatch_budget {
    size_t size;
    // Rows times columns. One row that is longer is an error. The default is 4,096, or that row.
    size_t max_tokens;
    size_t max_rows; // By default, any number.
} wp_minibatch_budget;

// The shape of some rows of similar length.
typedef struct wp_minibatch {
    size_t rows;
    size_t columns;
} wp_minibatch;

// With `threads` 0, it uses all the CPUs that the process may.
WP_API wp_status wp_batch_new(const wp_tokenizer *tokenizer, size_t threads, wp_batch **batch,
                              wp_error *error);
WP_API void wp_batch_free(wp_batch *batch);

// As wp_encoder_set_cache_limit and wp_encoder_trim, for the encoder of each thread. After the
// second, there is no result to fill tensors with. Threads that work together begin with one cache
// of twice the limit for all of them, and go on with their own once that is full.
WP_API void wp_batch_set_cache_limit(wp_batch *batch, size_t bytes);
WP_API void wp_batch_trim(wp_batch *batch);

// Encodes the inputs, and gives the shape that holds the result: a row for each window, and the
// length of the longest after padding. The inputs are not needed after the call. A query that is
// the first text of many pairs in a row is not tokenized again for each.
WP_API wp_status wp_batch_encode(wp_batch *batch, const wp_input *inputs, size_t count,
                                 const wp_encode_options *options, size_t *rows, size_t *columns,
                                 wp_error *error);

// The input that made the latest encoding fail, counted from 0. If several are bad, it is the
// first. It is SIZE_MAX after success, and after a failure that is no input's fault.
WP_API size_t wp_batch_failed_input(const wp_batch *batch);

// Writes the latest result of wp_batch_encode to tensors of at least its shape. It is an error if
// that call failed, since the tensors would keep an earlier request.
WP_API wp_status wp_batch_fill(wp_batch *batch, const wp_tensors *tensors, wp_error *error);

// As wp_batch_encode, but it also sorts the rows into minibatches that need little padding, the
// longest first. `*minibatches` belongs to the batch, and is valid until it encodes or is trimmed.
WP_API wp_status wp_batch_encode_minibatches(wp_batch *batch, const wp_input *inputs, size_t count,
                                             const wp_encode_options *options,
                                             const wp_minibatch_budget *budget,
                                             const wp_minibatch **minibatches,
                                             size_t *minibatch_count, wp_error *error);

// Writes one of them to tensors of at least its shape. `input_indexes` says whose each row is.
WP_API wp_status wp_batch_fill_minibatch(wp_batch *batch, size_t index, const wp_tensors *tensors,
                                         wp_error *error);

// The fastest call: every token of every text, with no template, truncation or padding.
WP_API wp_status wp_batch_tokenize(wp_batch *batch, const wp_text *texts, size_t count,
                                   const wp_flat_tokens *tokens, wp_error *error);

// The next two are wp_batch_encode and wp_batch_fill for languages such as Go, which may not pass
// memory that holds pointers. Either works with the other form of its partner.

// The texts lie end to end in `bytes`. Text i runs from starts[i] to starts[i + 1], so there is one
// more start than `text_count`. With `pairs`, texts 2i and 2i + 1 make input i.
WP_API wp_status wp_batch_encode_packed(wp_batch *batch, wp_text bytes, const int64_t *starts,
                                        size_t text_count, bool pairs,
                                        const wp_encode_options *options, size_t *rows,
                                        size_t *columns, wp_error *error);

// Each array has rows * columns items of `type`, or is NULL.
WP_API wp_status wp_batch_fill_arrays(wp_batch *batch, wp_integer_type type, size_t rows,
                                      size_t columns, void *ids, void *type_ids,
                                      void *attention_mask, wp_error *error);

#ifdef __cplusplus
}
#endif

#endif
