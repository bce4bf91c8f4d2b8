// wp_batch_tokenize. A worker tokenizes a share into its own small buffer, learns in turn where
// that goes in the result, and copies it there while the others go on.
#include "base/options.h"
#include "basic/offsets.h"
#include "encode/batch.h"

typedef struct flat_call {
    wp_batch *batch;
    const wp_text *texts;
    size_t count;
    wp_flat_tokens result;
    size_t texts_taken;
    size_t bytes_taken; // Of the next text, if it is taken in slices.
    size_t tokens_placed;
    size_t units_placed; // Of the text that is being placed in slices.
} flat_call;

// How many of the texts not yet taken make up `wanted` bytes. It gives their true cost.
static size_t count_texts(const flat_call *call, size_t wanted, size_t longest, size_t *cost)
{
    size_t end = call->texts_taken;
    for (*cost = 0; end < call->count && *cost < wanted && call->texts[end].length <= longest;
         end++) {
        *cost += call->texts[end].length + WP_COST_OF_A_TEXT;
    }
    return end - call->texts_taken;
}

static size_t slice_length(const wp_tokenizer *tokenizer, wp_text rest)
{
    for (size_t tried = WP_SHARE_SIZE; tried < rest.length; tried *= 2) {
        size_t cut = wp_last_cut(tokenizer, wp_text_slice(rest, 0, tried));
        if (cut > 0) {
            return cut;
        }
    }
    return rest.length;
}

static bool take_texts(void *context, size_t index, bool *done, wp_error *error)
{
    flat_call *call = context;
    wp_worker *worker = &call->batch->workers[index];
    size_t cost = 0;
    worker->inputs =
        (wp_window){call->texts_taken, count_texts(call, WP_SHARE_SIZE, WP_SHARE_SIZE, &cost)};
    worker->slice = (wp_window){0};
    *done = call->texts_taken == call->count;
    call->texts_taken += worker->inputs.length;
    if (*done || worker->inputs.length > 0) {
        return true;
    }
    wp_text text = call->texts[call->texts_taken];
    wp_text rest = wp_text_slice(text, call->bytes_taken, text.length);
    worker->slice = (wp_window){call->bytes_taken, slice_length(call->batch->tokenizer, rest)};
    call->bytes_taken += worker->slice.length;
    if (call->bytes_taken == text.length) {
        call->bytes_taken = 0;
        call->texts_taken++;
    }
    return wp_check_span_range(call->result.unit, text, error);
}

static bool tokenize_texts(void *context, size_t index, wp_error *error)
{
    const flat_call *call = context;
    wp_worker *worker = &call->batch->workers[index];
    const wp_text *texts = call->texts + worker->inputs.start;
    worker->tokens.unit = call->result.unit;
    worker->tokens.count = 0;
    if (!wp_worker_ready(call->batch, worker, error)) {
        return false;
    }
    if (worker->slice.length == 0) {
        return WP_RESERVE(worker->ends, worker->end_capacity, worker->inputs.length, error) &&
               wp_tokenize(worker->encoder, texts, worker->inputs.length, &worker->tokens,
                           worker->ends, error);
    }
    wp_text slice = {texts->data + worker->slice.start, worker->slice.length};
    worker->slice_units =
        call->result.unit == WP_NO_OFFSETS ? 0 : wp_length_in(call->result.unit, slice);
    return wp_tokenize(worker->encoder, &slice, 1, &worker->tokens, NULL, error);
}

static bool claim_place(void *context, size_t index, wp_error *error)
{
    flat_call *call = context;
    wp_worker *worker = &call->batch->workers[index];
    if (worker->tokens.count > call->result.capacity - call->tokens_placed) {
        return wp_fail(error, WP_ERROR_BUFFER_TOO_SMALL, "the texts have more than %zu tokens",
                       call->result.capacity);
    }
    worker->tokens_before = call->tokens_placed;
    call->tokens_placed += worker->tokens.count;
    worker->units_before = worker->slice.start == 0 ? 0 : call->units_placed;
    if (worker->slice.length > 0) {
        call->units_placed = worker->units_before + worker->slice_units;
        call->result.row_starts[worker->inputs.start + 1] = (int64_t)call->tokens_placed;
    }
    return true;
}

static bool copy_tokens(void *context, size_t index, wp_error *error)
{
    (void)error;
    const flat_call *call = context;
    const wp_worker *worker = &call->batch->workers[index];
    const wp_tokens *tokens = &worker->tokens;
    int64_t *row_ends = call->result.row_starts + worker->inputs.start + 1;
    for (size_t i = 0; i < worker->inputs.length; i++) {
        row_ends[i] = (int64_t)(worker->tokens_before + worker->ends[i]);
    }
    if (tokens->count == 0) {
        return true;
    }
    memcpy(call->result.ids + worker->tokens_before, tokens->ids,
           tokens->count * sizeof *tokens->ids);
    if (tokens->unit != WP_NO_OFFSETS) {
        wp_span *spans = call->result.offsets + worker->tokens_before;
        uint32_t shift = (uint32_t)worker->units_before;
        for (size_t i = 0; i < tokens->count; i++) {
            spans[i] = (wp_span){tokens->spans[i].start + shift, tokens->spans[i].end + shift};
        }
    }
    return true;
}

bool wp_batch_append_tokens(wp_batch *batch, const wp_text *texts, size_t count,
                            const wp_flat_tokens *tokens, const wp_chore *chore, wp_error *error)
{
    flat_call call = {batch, texts, count, *tokens, .tokens_placed = (size_t)tokens->row_starts[0]};
    size_t cost = 0;
    count_texts(&call, wp_batch_most_cost(batch), SIZE_MAX, &cost);
    wp_batch_expect(batch, cost, tokens->unit);
    wp_pipeline pipeline = {
        &call, take_texts, {{tokenize_texts, false}, {claim_place, true}, {copy_tokens, false}}};
    return wp_pipeline_run_beside(&pipeline, wp_batch_threads(batch, cost), chore, error);
}

static bool start_result(wp_flat_tokens *result, const wp_flat_tokens *given, wp_error *error)
{
    if (!wp_options_copy(result, sizeof *result, given, error)) {
        return false;
    }
    if ((unsigned)result->unit > WP_UTF16_UNITS) {
        return wp_fail(error, WP_ERROR_ARGUMENT, "unit is no wp_unit");
    }
    bool lacks_offsets = result->unit != WP_NO_OFFSETS && result->offsets == NULL;
    if (result->row_starts == NULL ||
        (result->capacity > 0 && (result->ids == NULL || lacks_offsets))) {
        return wp_fail(error, WP_ERROR_ARGUMENT,
                       "an array for ids, row_starts or offsets is missing");
    }
    result->row_starts[0] = 0;
    return true;
}

wp_status wp_batch_tokenize(wp_batch *batch, const wp_text *texts, size_t count,
                            const wp_flat_tokens *tokens, wp_error *error)
{
    wp_error failure;
    wp_flat_tokens result;
    bool tokenized = start_result(&result, tokens, &failure) &&
                     wp_batch_append_tokens(batch, texts, count, &result, NULL, &failure);
    return wp_conclude(tokenized, &failure, error);
}
