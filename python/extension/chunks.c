// A document to the places of its chunks.
#include "inputs.h"
#include "model.h"

#include "chunk/chunker.h"

// Python objects are made afterwards, since the chunker runs without the GIL.
static bool keep_chunk(void *found, const wp_document_chunk *chunk, wp_error *error)
{
    return wp_buffer_append(found, chunk, sizeof *chunk, error);
}

static PyObject *list_chunks(const wp_buffer *found)
{
    const wp_document_chunk *chunks = (const wp_document_chunk *)found->data;
    PyObject *list = PyList_New(0);
    bool filled = list != NULL;
    for (size_t i = 0; filled && i < found->length / sizeof *chunks; i++) {
        filled = wp_py_append(list, Py_BuildValue("nnn", (Py_ssize_t)chunks[i].start,
                                                  (Py_ssize_t)chunks[i].end,
                                                  (Py_ssize_t)chunks[i].token_count));
    }
    return wp_py_finish(list, filled);
}

static PyObject *chunk(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    wp_py_model *model = NULL;
    const wp_py_inputs *inputs = NULL; // One text.
    wp_buffer found = {0};
    wp_chunker chunker = {.options.unit = WP_CODE_POINTS, .emit = keep_chunk, .context = &found};
    wp_error error;
    if (!PyArg_ParseTuple(arguments, "O&O&O&O&", wp_py_to_model, &model, wp_py_to_inputs, &inputs,
                          wp_py_to_size, &chunker.options.max_tokens, wp_py_to_size,
                          &chunker.options.overlap) ||
        !wp_py_require(wp_chunk_options_check(&chunker.options, model->tokenizer, &error),
                       &error)) {
        return NULL;
    }
    wp_py_worker *worker = wp_py_borrow(model, WP_ROLE_ENCODER, 1);
    if (worker == NULL) {
        return NULL;
    }
    chunker.tokenizer = model->tokenizer;
    chunker.encoder = worker->encoder;
    PyThreadState *state = wp_py_release_gil(inputs->texts.bytes);
    bool ok = wp_chunker_add(&chunker, inputs->texts.items[0], true, &error);
    wp_py_restore_gil(state);
    wp_py_give_back(model, worker);
    wp_chunker_free(&chunker);
    PyObject *list = wp_py_require(ok, &error) ? list_chunks(&found) : NULL;
    wp_buffer_free(&found);
    return list;
}

PyMethodDef wp_py_chunk_functions[] = {
    {"chunk", chunk, METH_VARARGS, NULL},
    {0},
};
