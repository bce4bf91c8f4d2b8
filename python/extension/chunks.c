// A document to the places of its chunks, and the length that a model reads.
#include "inputs.h"
#include "model.h"

#include "chunk/stream.h"

// Python objects are made afterwards, since the stream runs without the GIL.
static bool keep_chunk(void *kept, const wp_streamed_chunk *found, wp_error *error)
{
    return wp_buffer_append(kept, &found->chunk, sizeof found->chunk, error);
}

static bool move_to_list(wp_buffer *kept, PyObject *list)
{
    const wp_document_chunk *chunks = (const wp_document_chunk *)kept->data;
    bool ok = true;
    for (size_t i = 0; ok && i < kept->length / sizeof *chunks; i++) {
        ok = wp_py_append(list, Py_BuildValue("nnn", (Py_ssize_t)chunks[i].start,
                                              (Py_ssize_t)chunks[i].end,
                                              (Py_ssize_t)chunks[i].token_count));
    }
    kept->length = 0;
    return ok;
}

// It comes back for the GIL after a few parts of the document, so that Ctrl-C ends a long call.
static bool list_chunks(wp_chunk_stream *stream, wp_text rest, PyObject *list)
{
    enum { PARTS_PER_TURN = 16 };
    bool ok = true;
    while (ok && rest.length > 0) {
        wp_error error;
        PyThreadState *state = wp_py_release_gil(rest.length);
        for (size_t part = 0; ok && rest.length > 0 && part < PARTS_PER_TURN; part++) {
            ok = wp_chunk_stream_add_some(stream, &rest, true, &error);
        }
        wp_py_restore_gil(state);
        ok = wp_py_require(ok, &error) && move_to_list(stream->context, list) &&
             PyErr_CheckSignals() == 0;
    }
    return ok;
}

static PyObject *chunk(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    wp_py_model *model = NULL;
    const wp_py_inputs *inputs = NULL; // The document, and its prefix.
    wp_chunk_options options = {.size = sizeof options, .offsets = WP_CODE_POINTS};
    if (!PyArg_ParseTuple(arguments, "O&O&O&O&", wp_py_to_model, &model, wp_py_to_inputs, &inputs,
                          wp_py_to_size, &options.max_tokens, wp_py_to_size, &options.overlap)) {
        return NULL;
    }
    options.prefix = inputs->texts.items[1];
    wp_py_worker *worker = wp_py_borrow(model, WP_ROLE_ENCODER, 1);
    if (worker == NULL) {
        return NULL;
    }
    wp_buffer kept = {0};
    wp_chunk_stream stream = {
        .tokenizer = model->tokenizer,
        .encoder = worker->encoder,
        .emit = keep_chunk,
        .context = &kept,
    };
    wp_error error;
    PyObject *list = PyList_New(0);
    bool ok = list != NULL &&
              wp_py_require(wp_chunk_stream_configure(&stream, &options, &error), &error) &&
              list_chunks(&stream, inputs->texts.items[0], list);
    wp_py_give_back(model, worker);
    wp_chunk_stream_free(&stream);
    wp_buffer_free(&kept);
    return wp_py_finish(list, ok);
}

static PyObject *max_length(PyObject *Py_UNUSED(module), PyObject *handle)
{
    wp_py_model *model = NULL;
    return wp_py_to_model(handle, &model)
               ? PyLong_FromSize_t(wp_tokenizer_max_length(model->tokenizer))
               : NULL;
}

PyMethodDef wp_py_chunk_functions[] = {
    {"max_length", max_length, METH_O, NULL},
    {"chunk", chunk, METH_VARARGS, NULL},
    {0},
};
