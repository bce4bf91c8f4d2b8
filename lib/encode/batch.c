#include "encode/batch.h"

#include "base/cpu.h"
#include "encode/encoder.h"

#include <inttypes.h>
#include <stdlib.h>

wp_status wp_batch_new(const wp_tokenizer *tokenizer, size_t threads, wp_batch **batch,
                       wp_error *error)
{
    size_t count = wp_min(threads == 0 ? wp_cpu_count() : threads, WP_MAX_THREADS);
    *batch = calloc(1, sizeof **batch + count * sizeof(wp_worker));
    if (*batch == NULL) {
        return wp_conclude_without_memory(error);
    }
    (*batch)->tokenizer = tokenizer;
    (*batch)->worker_count = count;
    (*batch)->failed_input = SIZE_MAX;
    return WP_OK;
}

void wp_batch_set_cache_limit(wp_batch *batch, size_t bytes)
{
    batch->cache_limit = bytes;
    for (size_t i = 0; i < batch->worker_count; i++) {
        if (batch->workers[i].encoder != NULL) {
            wp_encoder_set_cache_limit(batch->workers[i].encoder, bytes);
        }
    }
    wp_shared_cache_free(&batch->shared_cache);
}

void wp_batch_trim(wp_batch *batch)
{
    for (size_t i = 0; i < batch->worker_count; i++) {
        wp_worker *worker = &batch->workers[i];
        if (worker->encoder != NULL) {
            wp_encoder_trim(worker->encoder);
        }
        wp_tokens_free(&worker->tokens);
        free(worker->ends);
        *worker = (wp_worker){.encoder = worker->encoder};
    }
    wp_minibatches_free(&batch->minibatches);
    free(batch->shares);
    free(batch->unpacked_texts);
    free(batch->unpacked_inputs);
    batch->shares = NULL;
    batch->unpacked_texts = NULL;
    batch->unpacked_inputs = NULL;
    batch->share_capacity = batch->unpacked_text_capacity = batch->unpacked_input_capacity = 0;
    batch->lacks_result = true;
}

void wp_batch_free(wp_batch *batch)
{
    if (batch == NULL) {
        return;
    }
    wp_batch_trim(batch);
    for (size_t i = 0; i < batch->worker_count; i++) {
        wp_encoder_free(batch->workers[i].encoder);
    }
    wp_shared_cache_free(&batch->shared_cache);
    free(batch);
}

static bool make_encoder(const wp_batch *batch, wp_worker *worker, wp_error *error)
{
    if (worker->encoder == NULL &&
        wp_encoder_new(batch->tokenizer, &worker->encoder, error) == WP_OK) {
        wp_encoder_set_cache_limit(worker->encoder, batch->cache_limit);
    }
    return worker->encoder != NULL;
}

// A cache that has grown to its limit knows more than a shared one would tell it.
static bool would_share(const wp_cache *cache)
{
    return cache->shared == NULL && cache->bucket_count < cache->most_buckets;
}

static bool is_cache_shared(const wp_batch *batch)
{
    for (size_t i = 0; i < batch->worker_count; i++) {
        const wp_encoder *encoder = batch->workers[i].encoder;
        if (encoder != NULL && encoder->cache.shared != NULL) {
            return true;
        }
    }
    return false;
}

// The shared cache is as large as those of two threads. Without it, only time is lost.
static void share_cache(wp_batch *batch, wp_unit unit)
{
    wp_worker *first = &batch->workers[0];
    if (!make_encoder(batch, first, &(wp_error){0}) || !would_share(&first->encoder->cache)) {
        return;
    }
    wp_cache *cache = &first->encoder->cache;
    size_t buckets = wp_min(2 * cache->most_buckets, WP_LARGEST_CACHE / WP_BYTES_PER_BUCKET);
    wp_shared_cache_init(&batch->shared_cache, buckets, unit != WP_NO_OFFSETS);
    if (batch->shared_cache.memory != NULL) {
        wp_cache_join(cache, &batch->shared_cache);
        wp_cache_seed(cache);
    }
}

void wp_batch_expect(wp_batch *batch, size_t cost, wp_unit unit)
{
    batch->expected_bytes = cost;
    if (batch->shared_cache.memory != NULL && !is_cache_shared(batch)) {
        wp_shared_cache_free(&batch->shared_cache);
    }
    if (batch->shared_cache.memory == NULL && wp_batch_threads(batch, cost) > 1) {
        share_cache(batch, unit);
    }
}

bool wp_worker_ready(wp_batch *batch, wp_worker *worker, wp_error *error)
{
    if (!make_encoder(batch, worker, error)) {
        return false;
    }
    if (batch->shared_cache.memory != NULL && would_share(&worker->encoder->cache)) {
        wp_cache_join(&worker->encoder->cache, &batch->shared_cache);
    }
    wp_encoder_expect(worker->encoder, batch->expected_bytes);
    return true;
}

size_t wp_batch_threads(const wp_batch *batch, size_t bytes)
{
    return wp_min(batch->worker_count, 1 + bytes / (2 * (size_t)WP_SHARE_SIZE));
}

static size_t cost_of(wp_sequence sequence)
{
    size_t cost = 0;
    for (size_t i = 0; sequence.parts != NULL && i < sequence.count; i++) {
        cost += sequence.parts[i].length + WP_COST_OF_A_TEXT;
    }
    return cost;
}

static bool may_go_on(const wp_batch *batch, size_t worker, wp_error *error)
{
    wp_interruption interruption = batch->interruption;
    return worker != 0 || interruption.has_come == NULL ||
           !interruption.has_come(interruption.context) ||
           wp_fail(error, WP_ERROR_CANCELLED, "interrupted");
}

typedef struct encoding_call {
    wp_batch *batch;
    const wp_input *inputs;
    size_t count;
    size_t taken;
} encoding_call;

// How many of the inputs not yet taken make up `wanted` bytes. It gives their true cost.
static size_t count_inputs(const encoding_call *call, size_t wanted, size_t *cost)
{
    size_t end = call->taken;
    for (*cost = 0; end < call->count && *cost < wanted; end++) {
        *cost += cost_of(call->inputs[end].first) + cost_of(call->inputs[end].second);
    }
    return end - call->taken;
}

static bool take_inputs(void *context, size_t index, bool *done, wp_error *error)
{
    (void)error;
    encoding_call *call = context;
    size_t cost = 0;
    size_t count = count_inputs(call, WP_SHARE_SIZE, &cost);
    call->batch->workers[index].inputs = (wp_window){call->taken, count};
    call->taken += count;
    *done = count == 0;
    return true;
}

// A share is tokenized in one go, so after a failure its inputs are tried one by one.
static bool blame_input(const encoding_call *call, wp_worker *worker, wp_error *error)
{
    for (size_t i = 0; error->status != WP_ERROR_MEMORY && i < worker->inputs.length; i++) {
        wp_window input = {worker->inputs.start + i, 1};
        wp_rows_restart(&worker->encoder->rows, &call->batch->options);
        if (!wp_rows_add(worker->encoder, call->inputs, input, error)) {
            worker->failed_input = input.start;
            return wp_fail_at(error, "input %zu", input.start);
        }
    }
    return false;
}

static bool encode_inputs(void *context, size_t index, wp_error *error)
{
    const encoding_call *call = context;
    wp_worker *worker = &call->batch->workers[index];
    if (!may_go_on(call->batch, index, error) || !wp_worker_ready(call->batch, worker, error)) {
        return false;
    }
    wp_rows *rows = &worker->encoder->rows;
    if (!worker->has_rows) {
        wp_rows_restart(rows, &call->batch->options);
        worker->has_rows = true;
    }
    worker->first_row = rows->count;
    return wp_rows_add(worker->encoder, call->inputs, worker->inputs, error) ||
           blame_input(call, worker, error);
}

static bool record_share(void *context, size_t index, wp_error *error)
{
    wp_batch *self = ((encoding_call *)context)->batch;
    const wp_worker *worker = &self->workers[index];
    const wp_rows *rows = &worker->encoder->rows;
    if (!WP_RESERVE(self->shares, self->share_capacity, self->share_count + 1, error)) {
        return false;
    }
    wp_window added = {worker->first_row, rows->count - worker->first_row};
    self->shares[self->share_count++] = (wp_batch_share){index, added, self->rows};
    self->rows += added.length;
    self->columns = wp_max(self->columns, wp_padded_length(&self->options, rows->longest));
    return true;
}

static void forget_result(wp_batch *self)
{
    self->share_count = self->rows = self->columns = self->minibatches.count = 0;
    self->failed_input = SIZE_MAX;
}

static bool encode(wp_batch *self, const wp_input *inputs, size_t count,
                   const wp_encode_options *options, wp_error *error)
{
    if (!wp_encode_options_read(options, &self->options, error)) {
        return false;
    }
    encoding_call call = {self, inputs, count, 0};
    size_t cost = 0;
    count_inputs(&call, wp_batch_most_cost(self), &cost);
    wp_batch_expect(self, cost, self->options.offsets);
    size_t threads = wp_batch_threads(self, cost);
    for (size_t i = 0; i < threads; i++) {
        self->workers[i].has_rows = false;
        self->workers[i].failed_input = SIZE_MAX;
    }
    wp_pipeline pipeline = {&call, take_inputs, {{encode_inputs, false}, {record_share, true}}};
    bool encoded = wp_pipeline_run(&pipeline, threads, error);
    for (size_t i = 0; !encoded && error->status != WP_ERROR_MEMORY && i < threads; i++) {
        self->failed_input = wp_min(self->failed_input, self->workers[i].failed_input);
    }
    return encoded;
}

static bool give_shape(wp_batch *self, bool encoded, size_t *rows, size_t *columns)
{
    self->lacks_result = !encoded;
    *rows = encoded ? self->rows : 0;
    *columns = encoded ? self->columns : 0;
    return encoded;
}

wp_status wp_batch_encode(wp_batch *batch, const wp_input *inputs, size_t count,
                          const wp_encode_options *options, size_t *rows, size_t *columns,
                          wp_error *error)
{
    wp_error failure;
    forget_result(batch);
    bool encoded = encode(batch, inputs, count, options, &failure);
    return wp_conclude(give_shape(batch, encoded, rows, columns), &failure, error);
}

static bool unpack(wp_batch *self, wp_text bytes, const int64_t *starts, size_t text_count,
                   size_t texts_per_input, wp_error *error)
{
    if (text_count % texts_per_input != 0) {
        return wp_fail(error, WP_ERROR_ARGUMENT, "pairs need an even number of texts, not %zu",
                       text_count);
    }
    size_t count = text_count / texts_per_input;
    if (!WP_RESERVE(self->unpacked_texts, self->unpacked_text_capacity, text_count, error) ||
        !WP_RESERVE(self->unpacked_inputs, self->unpacked_input_capacity, count, error)) {
        return false;
    }
    for (size_t i = 0; i < text_count; i++) {
        if (starts[i] < 0 || starts[i + 1] < starts[i] || (uint64_t)starts[i + 1] > bytes.length) {
            self->failed_input = i / texts_per_input;
            return wp_fail(error, WP_ERROR_ARGUMENT,
                           "input %zu: %" PRId64 " to %" PRId64 " is no range of the %zu bytes",
                           self->failed_input, starts[i], starts[i + 1], bytes.length);
        }
        size_t length = (size_t)(starts[i + 1] - starts[i]);
        self->unpacked_texts[i] = (wp_text){length == 0 ? NULL : bytes.data + starts[i], length};
    }
    for (size_t i = 0; i < count; i++) {
        const wp_text *texts = &self->unpacked_texts[i * texts_per_input];
        self->unpacked_inputs[i] =
            (wp_input){{texts, 1}, {texts_per_input == 2 ? texts + 1 : NULL, 1}};
    }
    return true;
}

wp_status wp_batch_encode_packed(wp_batch *batch, wp_text bytes, const int64_t *starts,
                                 size_t text_count, bool pairs, const wp_encode_options *options,
                                 size_t *rows, size_t *columns, wp_error *error)
{
    wp_error failure;
    size_t texts_per_input = pairs ? 2 : 1;
    forget_result(batch);
    bool encoded =
        unpack(batch, bytes, starts, text_count, texts_per_input, &failure) &&
        encode(batch, batch->unpacked_inputs, text_count / texts_per_input, options, &failure);
    return wp_conclude(give_shape(batch, encoded, rows, columns), &failure, error);
}

size_t wp_batch_failed_input(const wp_batch *batch)
{
    return batch->failed_input;
}

const wp_row *wp_share_rows(const wp_batch *batch, const wp_batch_share *share,
                            wp_renderer *renderer)
{
    const wp_rows *rows = &batch->workers[share->worker].encoder->rows;
    *renderer = (wp_renderer){NULL, &rows->tokens, wp_tokenizer_padding(batch->tokenizer),
                              batch->options.padding_side};
    return &rows->items[share->rows.start];
}

typedef struct filling_call {
    wp_batch *batch;
    wp_tensors tensors;
    const int64_t *row_starts;
    size_t taken;
} filling_call;

static bool take_share(void *context, size_t index, bool *done, wp_error *error)
{
    (void)error;
    filling_call *call = context;
    *done = call->taken == call->batch->share_count;
    call->batch->workers[index].share = call->taken++;
    return true;
}

static bool render_share(void *context, size_t index, wp_error *error)
{
    const filling_call *call = context;
    const wp_batch *self = call->batch;
    if (!may_go_on(self, index, error)) {
        return false;
    }
    const wp_batch_share *share = &self->shares[self->workers[index].share];
    const int64_t *starts = call->row_starts;
    wp_renderer renderer;
    const wp_row *rows = wp_share_rows(self, share, &renderer);
    renderer.tensors = &call->tensors;
    for (size_t i = 0; i < share->rows.length; i++) {
        size_t row = share->first_row + i;
        wp_window cells = {row * call->tensors.columns, call->tensors.columns};
        if (starts != NULL) {
            cells = (wp_window){(size_t)starts[row], (size_t)(starts[row + 1] - starts[row])};
        }
        wp_render_cells(&renderer, &rows[i], row, cells);
    }
    return true;
}

bool wp_batch_fill_rows(wp_batch *batch, const wp_tensors *tensors, const int64_t *row_starts,
                        wp_error *error)
{
    if (batch->lacks_result) {
        return wp_fail(error, WP_ERROR_ARGUMENT,
                       "there is no result to write: encoding failed, or the batch was trimmed");
    }
    filling_call call = {.batch = batch, .row_starts = row_starts};
    if (!wp_tensors_read(tensors, batch->rows, batch->columns, &call.tensors, error)) {
        return false;
    }
    if ((call.tensors.offsets != NULL || call.tensors.word_ids != NULL) && batch->rows > 0 &&
        batch->options.offsets == WP_NO_OFFSETS) {
        return wp_fail(error, WP_ERROR_ARGUMENT,
                       "offsets and word ids need the option `offsets` when the batch is encoded");
    }
    wp_pipeline pipeline = {&call, take_share, {{render_share, false}}};
    size_t cells =
        row_starts != NULL ? (size_t)row_starts[batch->rows] : batch->rows * call.tensors.columns;
    size_t threads = wp_min(wp_batch_threads(batch, cells), batch->share_count);
    return wp_pipeline_run(&pipeline, threads, error);
}

wp_status wp_batch_fill(wp_batch *batch, const wp_tensors *tensors, wp_error *error)
{
    wp_error failure;
    return wp_conclude(wp_batch_fill_rows(batch, tensors, NULL, &failure), &failure, error);
}

wp_status wp_batch_fill_arrays(wp_batch *batch, wp_integer_type type, size_t rows, size_t columns,
                               void *ids, void *type_ids, void *attention_mask, wp_error *error)
{
    wp_tensors tensors = {
        .size = sizeof tensors,
        .type = type,
        .rows = rows,
        .columns = columns,
        .ids = ids,
        .type_ids = type_ids,
        .attention_mask = attention_mask,
    };
    return wp_batch_fill(batch, &tensors, error);
}
