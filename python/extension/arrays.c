// Results as NumPy arrays, which the library writes to directly.
#include "request.h"

static PyObject *shape_of(wp_py_field field, const wp_tensors *tensors)
{
    Py_ssize_t rows = (Py_ssize_t)tensors->rows;
    Py_ssize_t columns = (Py_ssize_t)tensors->columns;
    if (field >= WP_FIELD_LENGTH) {
        return Py_BuildValue("(n)", rows);
    }
    return field == WP_FIELD_OFFSETS ? Py_BuildValue("nni", rows, columns, 2)
                                     : Py_BuildValue("nn", rows, columns);
}

static PyObject *allocate_tensors(const wp_py_request *request, wp_tensors *tensors)
{
    void **const places[WP_FIELD_COUNT] = {
        [WP_FIELD_IDS] = &tensors->ids,
        [WP_FIELD_TYPE_IDS] = &tensors->type_ids,
        [WP_FIELD_ATTENTION_MASK] = &tensors->attention_mask,
        [WP_FIELD_SPECIAL_TOKENS_MASK] = &tensors->sequence_ids,
        [WP_FIELD_OFFSETS] = &tensors->offsets,
        [WP_FIELD_LENGTH] = &tensors->lengths,
        [WP_FIELD_INPUT_INDEX] = &tensors->input_indexes,
    };
    PyObject *arrays = PyDict_New();
    bool added = arrays != NULL;
    for (wp_py_field field = 0; added && field < WP_FIELD_COUNT; field++) {
        if (request->names[field] != NULL && places[field] != NULL) {
            PyObject *array = wp_py_array(shape_of(field, tensors), "int64", places[field]);
            added = wp_py_put(arrays, request->names[field], array);
        }
    }
    return wp_py_finish(arrays, added);
}

// In transformers, a length counts the padding, and the mask marks what is in neither text.
static void adapt_to_transformers(const wp_tensors *tensors)
{
    int64_t *lengths = tensors->lengths;
    for (size_t i = 0; lengths != NULL && i < tensors->rows; i++) {
        lengths[i] = (int64_t)tensors->columns;
    }
    int64_t *mask = tensors->sequence_ids;
    for (size_t i = 0; mask != NULL && i < tensors->rows * tensors->columns; i++) {
        mask[i] = mask[i] < 0;
    }
}

// Whether the padding that was asked for gives all rows one length.
static bool check_shape(const wp_py_request *request, wp_batch *batch, wp_tensors shape,
                        bool *rectangular, wp_error *error)
{
    *rectangular = true;
    if (request->pad_to_longest || shape.rows <= 1) {
        return true;
    }
    int64_t *lengths = calloc(shape.rows, sizeof *lengths);
    if (lengths == NULL) {
        return wp_fail_memory(error);
    }
    shape.lengths = lengths;
    bool filled = wp_batch_fill(batch, &shape, error) == WP_OK;
    for (size_t row = 0; row < shape.rows; row++) {
        size_t length = wp_max((size_t)lengths[row], request->options.pad_to_length);
        *rectangular = *rectangular && length == shape.columns;
    }
    free(lengths);
    return filled;
}

static PyObject *encode_on(const wp_py_request *request, wp_batch *batch)
{
    wp_error error;
    const wp_py_inputs *inputs = request->inputs;
    wp_tensors tensors = {.size = sizeof tensors, .type = WP_INT64};
    bool rectangular = false;
    PyThreadState *state = wp_py_release_gil(inputs->texts.bytes);
    bool encoded = wp_batch_encode(batch, inputs->items, inputs->count, &request->options,
                                   &tensors.rows, &tensors.columns, &error) == WP_OK &&
                   check_shape(request, batch, tensors, &rectangular, &error);
    wp_py_restore_gil(state);
    if (!encoded || !rectangular) {
        return encoded ? Py_NewRef(Py_None) : wp_py_raise(&error);
    }
    PyObject *arrays = allocate_tensors(request, &tensors);
    if (arrays == NULL) {
        return NULL;
    }
    state = wp_py_release_gil(tensors.rows * tensors.columns);
    wp_status status = wp_batch_fill(batch, &tensors, &error);
    if (status == WP_OK) {
        adapt_to_transformers(&tensors);
    }
    wp_py_restore_gil(state);
    return wp_py_finish(arrays, wp_py_check(status, &error));
}

static PyObject *encode_to_arrays(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    wp_py_request request;
    if (!wp_py_read_request(arguments, &request)) {
        return NULL;
    }
    wp_py_worker *worker = wp_py_borrow(request.model, WP_ROLE_BATCH, request.threads);
    if (worker == NULL) {
        return NULL;
    }
    PyObject *arrays = encode_on(&request, worker->batch);
    wp_py_give_back(request.model, worker);
    return arrays;
}

// The arrays have room for the most tokens there could be. Pages that stay unwritten cost nothing,
// and Python then gives them back.
static PyObject *allocate_flat(const wp_py_texts *texts, wp_flat_tokens *tokens)
{
    Py_ssize_t capacity = (Py_ssize_t)texts->bytes;
    void *ids = NULL;
    void *row_starts = NULL;
    void *offsets = NULL;
    PyObject *arrays = PyList_New(0);
    bool added = arrays != NULL &&
                 wp_py_append(arrays, wp_py_array(PyLong_FromSsize_t(capacity), "int32", &ids)) &&
                 wp_py_append(arrays, wp_py_array(PyLong_FromSize_t(texts->count + 1), "int64",
                                                  &row_starts));
    if (added && tokens->unit != WP_NO_OFFSETS) {
        PyObject *shape = Py_BuildValue("ni", capacity, 2);
        added = wp_py_append(arrays, wp_py_array(shape, "int32", &offsets));
    }
    tokens->capacity = texts->bytes;
    tokens->ids = ids;
    tokens->row_starts = row_starts;
    tokens->offsets = offsets;
    return wp_py_finish(arrays, added);
}

static PyObject *tokenize_on(wp_batch *batch, const wp_py_texts *texts, wp_unit unit)
{
    wp_flat_tokens tokens = {.size = sizeof tokens, .unit = unit};
    PyObject *arrays = allocate_flat(texts, &tokens);
    if (arrays == NULL) {
        return NULL;
    }
    wp_error error;
    PyThreadState *state = wp_py_release_gil(texts->bytes);
    wp_status status = wp_batch_tokenize(batch, texts->items, texts->count, &tokens, &error);
    wp_py_restore_gil(state);
    return wp_py_finish(arrays, wp_py_check(status, &error));
}

static PyObject *encode_flat(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    wp_py_model *model = NULL;
    PyObject *sequence = NULL;
    size_t threads = 0;
    int with_offsets = 0;
    if (!PyArg_ParseTuple(arguments, "O&OO&p", wp_py_to_model, &model, &sequence, wp_py_to_size,
                          &threads, &with_offsets)) {
        return NULL;
    }
    wp_py_worker *worker = wp_py_borrow(model, WP_ROLE_BATCH, threads);
    if (worker == NULL) {
        return NULL;
    }
    wp_py_texts texts = {0};
    wp_unit unit = with_offsets ? WP_CODE_POINTS : WP_NO_OFFSETS;
    PyObject *arrays =
        wp_py_texts_add_all(&texts, sequence) ? tokenize_on(worker->batch, &texts, unit) : NULL;
    wp_py_give_back(model, worker);
    wp_py_texts_free(&texts);
    return arrays;
}

PyMethodDef wp_py_array_functions[] = {
    {"encode_to_arrays", encode_to_arrays, METH_VARARGS, NULL},
    {"encode_flat", encode_flat, METH_VARARGS, NULL},
    {0},
};
