// encode_flat. Only the calling thread can read strs, so the texts go in blocks: while the other
// threads tokenize one block, it reads the next, and then joins them. A block's strs and their
// UTF-8 are then still in the cache when they are tokenized, and signals are heard between blocks.
#include "model.h"
#include "ndarray.h"
#include "texts.h"

#include "base/cpu.h"
#include "encode/batch.h"
#include "model/files.h"

// In bytes of text. Threads start anew for each block, so several threads need larger ones.
enum { SMALLEST_BLOCK = 1 << 17, BLOCK_PER_THREAD = 1 << 21, LARGEST_BLOCK = 1 << 26 };

// A block ends after this many bytes' worth of texts too, however short they are.
enum { BYTES_PER_TEXT = 32 };

enum { IDS, ROW_STARTS, OFFSETS, ARRAY_COUNT };

typedef struct flat_call {
    wp_batch *batch;
    wp_py_source source;
    wp_py_texts blocks[2];
    wp_py_texts *next_block;
    size_t block_size;
    size_t bytes_read;
    PyThreadState *state;
    bool has_failed; // To read the next block.

    PyObject *arrays[ARRAY_COUNT];
    wp_flat_tokens tokens; // Its row_starts point to the first text that is not yet tokenized.
} flat_call;

static bool read_block(flat_call *call)
{
    wp_py_texts *block = call->next_block;
    size_t most_texts = call->block_size / BYTES_PER_TEXT;
    wp_py_texts_clear(block);
    if (!wp_py_texts_take(block, &call->source, most_texts, call->block_size, NULL)) {
        return wp_py_fail_at(call->source.taken);
    }
    call->bytes_read += block->bytes;
    return PyErr_CheckSignals() == 0;
}

// A busy Python thread gives up the GIL only after milliseconds. Larger blocks make that rare.
static void read_block_meanwhile(void *context)
{
    const double long_wait = 0.001;
    flat_call *call = context;
    size_t threads = call->batch->worker_count;
    size_t usual = threads == 1 ? SMALLEST_BLOCK : threads * BLOCK_PER_THREAD;
    double asked = wp_clock_seconds();
    PyEval_RestoreThread(call->state);
    size_t size = wp_clock_seconds() - asked > long_wait ? 16 * call->block_size
                                                         : wp_min(4 * call->block_size, usual);
    call->block_size = wp_min(size, LARGEST_BLOCK);
    call->has_failed = !read_block(call);
    call->state = PyEval_SaveThread();
}

// Replaces the array of ids or of offsets by one of the call's capacity, and returns its memory.
static void *lengthen(flat_call *call, size_t which, const void *old, size_t used)
{
    size_t width = which == OFFSETS ? 2 : 1;
    void *memory = NULL;
    PyObject *longer = wp_py_array((size_t[]){call->tokens.capacity, 2}, width, WP_INT32, &memory);
    if (longer != NULL && used > 0) {
        memcpy(memory, old, used * width * sizeof(int32_t));
    }
    Py_XDECREF(call->arrays[which]);
    call->arrays[which] = longer;
    return memory;
}

// Most models give at most a token for each byte. The arrays get room for that many if the other
// texts are like those so far, within reason. Pages that stay unwritten cost nothing, and are
// given back at the end.
static bool make_room(flat_call *call, size_t bytes)
{
    const size_t boldest_guess = (size_t)1 << 27;
    wp_flat_tokens *tokens = &call->tokens;
    size_t used = (size_t)tokens->row_starts[0];
    size_t needed = used + bytes * wp_tokenizer_tokens_per_byte(call->batch->tokenizer);
    if (call->arrays[IDS] != NULL && needed <= tokens->capacity) {
        return true;
    }
    size_t texts_left = call->source.count - call->source.taken;
    size_t average = call->bytes_read / wp_max(call->source.taken, 1) + 1;
    size_t guess = average * wp_min(texts_left, boldest_guess / average);
    tokens->capacity = needed + (texts_left == 0 ? 0 : wp_max(guess, used));
    tokens->ids = lengthen(call, IDS, tokens->ids, used);
    if (tokens->ids == NULL || tokens->unit == WP_NO_OFFSETS) {
        return tokens->ids != NULL;
    }
    tokens->offsets = lengthen(call, OFFSETS, tokens->offsets, used);
    return tokens->offsets != NULL;
}

static bool tokenize_block(flat_call *call, const wp_py_texts *block, bool is_last)
{
    wp_error error;
    wp_chore chore = {read_block_meanwhile, call};
    call->state = is_last ? wp_py_release_gil(block->bytes) : PyEval_SaveThread();
    bool tokenized = wp_batch_append_tokens(call->batch, block->items, block->count, &call->tokens,
                                            is_last ? NULL : &chore, &error);
    wp_py_restore_gil(call->state);
    call->tokens.row_starts += block->count;
    return !call->has_failed && wp_py_require(tokenized, &error);
}

static bool tokenize_all(flat_call *call)
{
    void *row_starts = NULL;
    call->arrays[ROW_STARTS] =
        wp_py_array((size_t[]){call->source.count + 1}, 1, WP_INT64, &row_starts);
    call->next_block = &call->blocks[0];
    call->block_size = wp_min(call->batch->worker_count, 4) * SMALLEST_BLOCK;
    if (call->arrays[ROW_STARTS] == NULL || !read_block(call)) {
        return false;
    }
    call->tokens.row_starts = row_starts;
    call->tokens.row_starts[0] = 0;
    for (size_t turn = 1;; turn++) {
        const wp_py_texts *block = call->next_block;
        bool is_last = call->source.taken == call->source.count;
        call->next_block = &call->blocks[turn % 2];
        bool tokenized = make_room(call, block->bytes) && tokenize_block(call, block, is_last);
        if (!tokenized || is_last) {
            return tokenized;
        }
    }
}

static PyObject *pack_arrays(const flat_call *call)
{
    PyObject *const *arrays = call->arrays;
    size_t shape[] = {(size_t)call->tokens.row_starts[0], 2};
    if (!wp_py_array_shrink(arrays[IDS], shape, 1)) {
        return NULL;
    }
    if (arrays[OFFSETS] == NULL) {
        return PyTuple_Pack(2, arrays[IDS], arrays[ROW_STARTS]);
    }
    return wp_py_array_shrink(arrays[OFFSETS], shape, 2)
               ? PyTuple_Pack(3, arrays[IDS], arrays[ROW_STARTS], arrays[OFFSETS])
               : NULL;
}

// Takes (model, texts, threads, with_offsets).
static PyObject *encode_flat(PyObject *Py_UNUSED(module), PyObject *const *arguments,
                             Py_ssize_t given)
{
    wp_py_model *model = NULL;
    size_t threads = 0;
    flat_call call = {.tokens.size = sizeof call.tokens};
    int with_offsets = wp_py_has_arguments(given, 4) ? PyObject_IsTrue(arguments[3]) : -1;
    if (with_offsets < 0 || !wp_py_to_model(arguments[0], (void *)&model) ||
        !wp_py_source_open(arguments[1], &call.source) || !wp_py_to_size(arguments[2], &threads)) {
        return NULL;
    }
    wp_py_worker *worker = wp_py_borrow(model, WP_ROLE_BATCH, threads);
    if (worker == NULL) {
        return NULL;
    }
    call.batch = worker->batch;
    call.tokens.unit = with_offsets ? WP_CODE_POINTS : WP_NO_OFFSETS;
    PyObject *result = tokenize_all(&call) ? pack_arrays(&call) : NULL;
    wp_py_give_back(model, worker);
    wp_py_texts_free(&call.blocks[0]);
    wp_py_texts_free(&call.blocks[1]);
    for (size_t i = 0; i < ARRAY_COUNT; i++) {
        Py_XDECREF(call.arrays[i]);
    }
    return result;
}

PyMethodDef wp_py_flat_functions[] = {
    WP_PY_FAST_FUNCTION(encode_flat),
    {0},
};
