// Results as NumPy arrays, which the library writes to directly.
#include "ndarray.h"
#include "request.h"

// Where the rows of a result go: a matrix, or one run of cells with the rows end to end.
typedef struct destination {
    wp_tensors tensors;
    const int64_t *row_starts; // NULL for a matrix.
    size_t cells;
} destination;

static PyObject *allocate_field(wp_py_field field, const destination *to, void **memory)
{
    const wp_tensors *tensors = &to->tensors;
    if (field >= WP_PY_LENGTH) {
        return wp_py_array(&tensors->rows, 1, tensors->type, memory);
    }
    size_t pair = field == WP_PY_OFFSETS;
    if (to->row_starts != NULL) {
        return wp_py_array((size_t[]){to->cells, 2}, 1 + pair, tensors->type, memory);
    }
    size_t shape[] = {tensors->rows, tensors->columns, 2};
    return wp_py_array(shape, 2 + pair, tensors->type, memory);
}

static PyObject *allocate_tensors(const wp_py_result *result, destination *to)
{
    wp_tensors *tensors = &to->tensors;
    void **const places[WP_PY_FIELD_COUNT] = {
        [WP_PY_IDS] = &tensors->ids,
        [WP_PY_TYPE_IDS] = &tensors->type_ids,
        [WP_PY_ATTENTION_MASK] = &tensors->attention_mask,
        [WP_PY_SPECIAL_TOKENS_MASK] = &tensors->sequence_ids,
        [WP_PY_OFFSETS] = &tensors->offsets,
        [WP_PY_LENGTH] = &tensors->lengths,
        [WP_PY_INPUT_INDEX] = &tensors->input_indexes,
    };
    PyObject *arrays = PyDict_New();
    bool added = arrays != NULL;
    for (wp_py_field field = 0; added && field < WP_PY_FIELD_COUNT; field++) {
        if (result->names[field] != NULL && places[field] != NULL) {
            PyObject *array = allocate_field(field, to, places[field]);
            added = wp_py_put(arrays, result->names[field], array);
        }
    }
    return wp_py_finish(arrays, added);
}

// In transformers, a length counts the padding, and the mask marks what is in neither text.
static void adapt_to_transformers(const destination *to)
{
    void *lengths = to->tensors.lengths;
    void *mask = to->tensors.sequence_ids;
    bool is_wide = to->row_starts == NULL;
    for (size_t i = 0; lengths != NULL && i < to->tensors.rows; i++) {
        if (is_wide) {
            ((int64_t *)lengths)[i] = (int64_t)to->tensors.columns;
        } else {
            ((int32_t *)lengths)[i] = (int32_t)(to->row_starts[i + 1] - to->row_starts[i]);
        }
    }
    for (size_t i = 0; mask != NULL && i < to->cells; i++) {
        if (is_wide) {
            ((int64_t *)mask)[i] = ((int64_t *)mask)[i] < 0;
        } else {
            ((int32_t *)mask)[i] = ((int32_t *)mask)[i] < 0;
        }
    }
}

// A matrix has int64, as models want, and rows end to end have int32, as data sets store them.
static PyObject *write_arrays(const wp_py_result *result, const int64_t *row_starts, size_t cells)
{
    wp_batch *batch = result->worker->batch;
    wp_integer_type type = row_starts == NULL ? WP_INT64 : WP_INT32;
    destination to = {{sizeof to.tensors, type, .rows = batch->rows, .columns = batch->columns},
                      row_starts,
                      cells};
    PyObject *arrays = allocate_tensors(result, &to);
    if (arrays == NULL) {
        return NULL;
    }
    wp_error error;
    wp_py_absence absence;
    wp_py_leave(&absence, batch, cells);
    bool filled = wp_batch_fill_rows(batch, &to.tensors, row_starts, &error);
    if (filled) {
        adapt_to_transformers(&to);
    }
    return wp_py_finish(arrays, wp_py_come_back(&absence) && wp_py_require(filled, &error));
}

// Adds up the rows' widths. Unless `row_ends` is NULL, it receives the sum after each row.
static size_t count_cells(const wp_py_result *result, int64_t *row_ends)
{
    const wp_batch *batch = result->worker->batch;
    size_t cells = 0;
    for (size_t i = 0; i < batch->share_count; i++) {
        const wp_batch_share *share = &batch->shares[i];
        wp_renderer renderer;
        const wp_row *rows = wp_share_rows(batch, share, &renderer);
        for (size_t row = 0; row < share->rows.length; row++) {
            cells += wp_py_row_width(result, &rows[row]);
            if (row_ends != NULL) {
                row_ends[share->first_row + row] = (int64_t)cells;
            }
        }
    }
    return cells;
}

// None if the padding that was asked for leaves rows of different lengths.
static PyObject *write_matrices(const wp_py_result *result)
{
    const wp_batch *batch = result->worker->batch;
    size_t cells = batch->rows * batch->columns;
    if (!result->pad_to_longest && count_cells(result, NULL) != cells) {
        Py_RETURN_NONE;
    }
    return write_arrays(result, NULL, cells);
}

static PyObject *write_columns(const wp_py_result *result)
{
    void *memory = NULL;
    size_t rows = result->worker->batch->rows;
    PyObject *array = wp_py_array((size_t[]){rows + 1}, 1, WP_INT64, &memory);
    if (array == NULL) {
        return NULL;
    }
    int64_t *row_starts = memory;
    row_starts[0] = 0;
    size_t cells = count_cells(result, row_starts + 1);
    return Py_BuildValue("NN", write_arrays(result, row_starts, cells), array);
}

static PyObject *write_minibatch(const wp_py_result *result, size_t index)
{
    wp_batch *batch = result->worker->batch;
    wp_minibatch shape = batch->minibatches.shapes[index];
    destination to = {
        .tensors = {sizeof to.tensors, WP_INT64, .rows = shape.rows, .columns = shape.columns}};
    PyObject *arrays = allocate_tensors(result, &to);
    wp_error error;
    return wp_py_finish(
        arrays,
        arrays != NULL &&
            wp_py_check(wp_batch_fill_minibatch(batch, index, &to.tensors, &error), &error));
}

// The call's last argument is the budget: (max_tokens, max_rows).
static PyObject *write_minibatches(const wp_py_result *result)
{
    wp_batch *batch = result->worker->batch;
    wp_minibatch_budget budget = {.size = sizeof budget};
    wp_error error;
    if (!PyArg_ParseTuple(result->arguments[4], "O&O&", wp_py_to_size, &budget.max_tokens,
                          wp_py_to_size, &budget.max_rows) ||
        !wp_py_require(wp_batch_make_minibatches(batch, &budget, &error), &error)) {
        return NULL;
    }
    PyObject *list = PyList_New(0);
    bool ok = list != NULL;
    for (size_t i = 0; ok && i < batch->minibatches.count; i++) {
        ok = wp_py_append(list, write_minibatch(result, i)) && PyErr_CheckSignals() == 0;
    }
    return wp_py_finish(list, ok);
}

static PyObject *encode_to_minibatches(PyObject *Py_UNUSED(module), PyObject *const *arguments,
                                       Py_ssize_t given)
{
    return wp_py_has_arguments(given, 5) ? wp_py_serve(arguments, given, write_minibatches) : NULL;
}

static PyObject *encode_to_arrays(PyObject *Py_UNUSED(module), PyObject *const *arguments,
                                  Py_ssize_t given)
{
    return wp_py_serve(arguments, given, write_matrices);
}

static PyObject *encode_to_columns(PyObject *Py_UNUSED(module), PyObject *const *arguments,
                                   Py_ssize_t given)
{
    return wp_py_serve(arguments, given, write_columns);
}

PyMethodDef wp_py_array_functions[] = {
    WP_PY_FAST_FUNCTION(encode_to_arrays),
    WP_PY_FAST_FUNCTION(encode_to_columns),
    WP_PY_FAST_FUNCTION(encode_to_minibatches),
    {0},
};
