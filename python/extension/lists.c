// Results as lists, whose rows may differ in length. Python's objects cost more than tokenizing,
// so:
// - Each id has one int object, which all lists share.
// - A row that is mostly one value, such as a mask, starts as a repetition of that value.
// - Every row's list is made before any is filled. Making them sets off the garbage collector,
//   which then has no items to visit. It tracks the lists like any others.
#include "request.h"

// ---- Values

static bool prepare_numbers(wp_py_numbers *numbers, const wp_tokenizer *tokenizer)
{
    if (numbers->items == NULL) {
        size_t count = wp_tokenizer_size(tokenizer);
        numbers->items = (PyObject **)calloc(count + 1, sizeof(void *));
        if (numbers->items == NULL) {
            PyErr_NoMemory();
            return false;
        }
        numbers->count = count;
    }
    return true;
}

static __attribute__((noinline)) PyObject *new_number(const wp_py_numbers *numbers, int32_t value)
{
    PyObject *number = value < 0 ? Py_NewRef(Py_None) : PyLong_FromLong(value);
    if ((size_t)value < numbers->count) {
        numbers->items[value] = Py_XNewRef(number);
    }
    return number;
}

// None for a negative value.
static inline PyObject *number_of(const wp_py_numbers *numbers, int32_t value)
{
    PyObject *known = (size_t)value < numbers->count ? numbers->items[value] : NULL;
    return known != NULL ? Py_NewRef(known) : new_number(numbers, value);
}

static PyObject *span_of(const wp_py_numbers *numbers, const int32_t ends[2])
{
    PyObject *start = number_of(numbers, ends[0]);
    PyObject *end = number_of(numbers, ends[1]);
    PyObject *tuple = start != NULL && end != NULL ? PyTuple_Pack(2, start, end) : NULL;
    Py_XDECREF(start);
    Py_XDECREF(end);
    return tuple;
}

// Takes over the reference to `item`, which may be NULL after a failed call.
static inline bool set_item(PyObject *list, size_t index, PyObject *item)
{
    return item != NULL && PyList_SetItem(list, (Py_ssize_t)index, item) == 0;
}

static inline bool set_numbers(PyObject *list, size_t start, const wp_py_numbers *numbers,
                               const int32_t *values, size_t count)
{
    bool filled = true;
    for (size_t i = 0; filled && i < count; i++) {
        filled = set_item(list, start + i, number_of(numbers, values[i]));
    }
    return filled;
}

// ---- One row of one field

typedef struct row_runs {
    wp_py_field field;
    size_t width;
    wp_run runs[WP_PART_COUNT];
    const wp_run *commonest; // A repeated value that fills much of the row, or NULL.
} row_runs;

static inline __attribute__((always_inline)) void
find_runs(const wp_renderer *renderer, const wp_row *row, wp_field field, row_runs *found)
{
    wp_layout layout = wp_row_layout(renderer, row, found->width);
    size_t longest = found->width / 3;
    found->commonest = NULL;
#pragma GCC unroll 7
    for (wp_part part = 0; part < WP_PART_COUNT; part++) {
        wp_run run = wp_row_run(renderer->tokens, row, &layout, field, part);
        found->runs[part] = run;
        if (run.kind == WP_RUN_REPEAT && run.length > longest) {
            longest = run.length;
            found->commonest = &found->runs[part];
        }
    }
}

static void read_row(const wp_renderer *renderer, const wp_row *row, row_runs *found)
{
    switch (found->field) {
    case WP_PY_IDS:
        find_runs(renderer, row, WP_FIELD_IDS, found);
        break;
    case WP_PY_TYPE_IDS:
        find_runs(renderer, row, WP_FIELD_TYPE_IDS, found);
        break;
    case WP_PY_ATTENTION_MASK:
        find_runs(renderer, row, WP_FIELD_MASK, found);
        break;
    case WP_PY_OFFSETS:
        find_runs(renderer, row, WP_FIELD_OFFSETS, found);
        break;
    case WP_PY_WORD_IDS:
        find_runs(renderer, row, WP_FIELD_WORD_IDS, found);
        break;
    default:
        find_runs(renderer, row, WP_FIELD_SEQUENCE_IDS, found);
    }
}

static PyObject *repeated_value(const wp_py_numbers *numbers, wp_py_field field, int32_t value)
{
    if (field == WP_PY_OFFSETS) {
        return span_of(numbers, (int32_t[]){value, value});
    }
    return number_of(numbers, field == WP_PY_SPECIAL_TOKENS_MASK ? value < 0 : value);
}

static bool fill_with_commonest(PyObject *list, const wp_py_numbers *numbers, const row_runs *row)
{
    bool started = wp_py_append(list, repeated_value(numbers, row->field, row->commonest->value));
    PyObject *same_list = started ? PySequence_InPlaceRepeat(list, (Py_ssize_t)row->width) : NULL;
    Py_XDECREF(same_list);
    return same_list != NULL;
}

static bool set_run(PyObject *list, size_t start, const wp_py_numbers *numbers, wp_py_field field,
                    const wp_run *run)
{
    bool filled = true;
    if (run->kind == WP_RUN_REPEAT) {
        PyObject *value = repeated_value(numbers, field, run->value);
        for (size_t i = 0; filled && i < run->length; i++) {
            filled = set_item(list, start + i, Py_XNewRef(value));
        }
        Py_XDECREF(value);
    } else if (field == WP_PY_OFFSETS) {
        for (size_t i = 0; filled && i < run->length; i++) {
            filled = set_item(list, start + i, span_of(numbers, &run->values[2 * i]));
        }
    } else {
        filled = set_numbers(list, start, numbers, run->values, run->length);
    }
    return filled;
}

static bool fill_row(PyObject *list, const wp_py_numbers *numbers, const row_runs *row)
{
    bool filled = row->commonest == NULL || fill_with_commonest(list, numbers, row);
    size_t start = 0;
    for (const wp_run *run = row->runs; filled && run < row->runs + WP_PART_COUNT; run++) {
        bool is_there = run->length == 0 || (row->commonest != NULL && run->kind == WP_RUN_REPEAT &&
                                             run->value == row->commonest->value);
        filled = is_there || set_run(list, start, numbers, row->field, run);
        start += run->length;
    }
    return filled;
}

// ---- All rows

typedef enum list_pass { MAKING, FILLING } list_pass;

static bool write_row(const wp_py_result *result, const wp_renderer *renderer, const wp_row *row,
                      wp_py_field field, list_pass pass, PyObject *rows, size_t index)
{
    row_runs found;
    found.field = field;
    found.width = wp_py_row_width(result, row);
    if (field >= WP_PY_LENGTH) {
        size_t value = field == WP_PY_LENGTH ? found.width : row->input;
        return pass == MAKING || set_item(rows, index, PyLong_FromSize_t(value));
    }
    read_row(renderer, row, &found);
    if (pass == MAKING) {
        return set_item(rows, index, PyList_New(found.commonest ? 0 : (Py_ssize_t)found.width));
    }
    return fill_row(PyList_GetItem(rows, (Py_ssize_t)index), &result->worker->numbers, &found);
}

static bool write_rows(const wp_py_result *result, wp_py_field field, list_pass pass,
                       PyObject *rows)
{
    const wp_batch *batch = result->worker->batch;
    bool written = rows != NULL;
    for (size_t i = 0; written && i < batch->share_count; i++) {
        const wp_batch_share *share = &batch->shares[i];
        written = i == 0 || PyErr_CheckSignals() == 0;
        wp_renderer renderer;
        const wp_row *first = wp_share_rows(batch, share, &renderer);
        for (size_t row = 0; written && row < share->rows.length; row++) {
            written = write_row(result, &renderer, first + row, field, pass, rows,
                                share->first_row + row);
        }
    }
    return written;
}

static PyObject *write_lists(const wp_py_result *result)
{
    const wp_batch *batch = result->worker->batch;
    PyObject *dict = PyDict_New();
    PyObject *rows[WP_PY_FIELD_COUNT] = {0};
    bool written = dict != NULL && prepare_numbers(&result->worker->numbers, batch->tokenizer);
    for (wp_py_field field = 0; written && field < WP_PY_FIELD_COUNT; field++) {
        if (result->names[field] != NULL) {
            rows[field] = PyList_New((Py_ssize_t)batch->rows);
            written = wp_py_put(dict, result->names[field], rows[field]) &&
                      write_rows(result, field, MAKING, rows[field]);
        }
    }
    for (wp_py_field field = 0; written && field < WP_PY_FIELD_COUNT; field++) {
        written = rows[field] == NULL || write_rows(result, field, FILLING, rows[field]);
    }
    return wp_py_finish(dict, written);
}

static PyObject *encode_to_lists(PyObject *Py_UNUSED(module), PyObject *const *arguments,
                                 Py_ssize_t given)
{
    return wp_py_serve(arguments, given, write_lists);
}

// ---- One text to its ids

static PyObject *list_ids(const wp_py_worker *worker, const wp_specials around[2])
{
    const wp_tokens *tokens = &worker->tokens;
    size_t end = around[0].count + tokens->count;
    PyObject *list = PyList_New((Py_ssize_t)(end + around[1].count));
    bool filled =
        list != NULL && set_numbers(list, 0, &worker->numbers, around[0].ids, around[0].count) &&
        set_numbers(list, around[0].count, &worker->numbers, tokens->ids, tokens->count) &&
        set_numbers(list, end, &worker->numbers, around[1].ids, around[1].count);
    return wp_py_finish(list, filled);
}

static bool tokenize(wp_py_worker *worker, PyObject *object)
{
    wp_text text;
    wp_py_arena *arena = NULL;
    bool tokenized = wp_py_text_of(object, &arena, &text);
    if (tokenized) {
        wp_error error;
        worker->tokens.count = 0;
        PyThreadState *state = wp_py_release_gil(text.length);
        tokenized = wp_tokenize(worker->encoder, &text, 1, &worker->tokens, NULL, &error);
        wp_py_restore_gil(state);
        wp_py_require(tokenized, &error);
    }
    wp_py_arena_free(arena);
    return tokenized;
}

// Takes (model, text, add_special_tokens).
static PyObject *encode(PyObject *Py_UNUSED(module), PyObject *const *arguments, Py_ssize_t given)
{
    static const wp_template bare = {0};
    wp_py_model *model = NULL;
    if (!wp_py_has_arguments(given, 3) || !wp_py_to_model(arguments[0], &model)) {
        return NULL;
    }
    int adds_specials = PyObject_IsTrue(arguments[2]);
    wp_py_worker *worker = adds_specials < 0 ? NULL : wp_py_borrow(model, WP_ROLE_ENCODER, 1);
    if (worker == NULL) {
        return NULL;
    }
    const wp_template *layout =
        adds_specials ? wp_tokenizer_template(model->tokenizer, false) : &bare;
    bool tokenized =
        prepare_numbers(&worker->numbers, model->tokenizer) && tokenize(worker, arguments[1]);
    PyObject *ids = tokenized ? list_ids(worker, layout->specials) : NULL;
    wp_py_trim(worker, worker->tokens.count * sizeof(int32_t));
    wp_py_give_back(model, worker);
    return ids;
}

PyMethodDef wp_py_list_functions[] = {
    WP_PY_FAST_FUNCTION(encode_to_lists),
    WP_PY_FAST_FUNCTION(encode),
    {0},
};
