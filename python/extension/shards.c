// For wordpiece.beam: serialized examples to the bytes of shards.
#include "binding.h"

#include "base/cpu.h"
#include "base/text.h"
#include "convert/model_checks.h"
#include "output/agreement.h"
#include "record/tfrecord.h"
#include "storage/compression.h"

static const wp_crc32c *thread_crc(void)
{
    static _Thread_local wp_crc32c crc;
    if (crc.kernel == NULL) {
        wp_crc32c_init(&crc, wp_cpu_features());
    }
    return &crc;
}

// A list of payloads to one block of TFRecord records.
static PyObject *frame_records(PyObject *Py_UNUSED(module), PyObject *payloads)
{
    const wp_crc32c *crc = thread_crc();
    Py_ssize_t count = PyList_Size(payloads);
    Py_ssize_t size = 0;
    for (Py_ssize_t i = 0; i < count; i++) {
        size += PyBytes_Size(PyList_GetItem(payloads, i)) + WP_TFRECORD_OVERHEAD;
    }
    PyObject *block = PyErr_Occurred() ? NULL : PyBytes_FromStringAndSize(NULL, size);
    if (block == NULL) {
        return NULL;
    }
    char *record = PyBytes_AsString(block);
    for (Py_ssize_t i = 0; i < count; i++) {
        PyObject *payload = PyList_GetItem(payloads, i);
        size_t length = (size_t)PyBytes_Size(payload);
        memcpy(record + WP_TFRECORD_HEADER_SIZE, PyBytes_AsString(payload), length);
        record = wp_tfrecord_frame(crc, record, length);
    }
    return block;
}

static bool deflate_next(wp_compression compression, wp_text piece, bool is_last,
                         wp_deflate_sum *total, wp_buffer *output, wp_error *error)
{
    wp_deflater *deflater = NULL;
    wp_deflate_sum sum;
    bool ok = (total->size > 0 || wp_deflate_begin(compression, output, error)) &&
              wp_deflater_new(compression, &deflater, error) &&
              wp_deflate_piece(deflater, piece, output, &sum, error);
    wp_deflater_free(deflater);
    if (ok) {
        wp_deflate_join(compression, total, sum);
    }
    return ok && (!is_last || wp_deflate_end(compression, *total, output, error));
}

// Returns the bytes to store for a shard's next piece, and the new (checksum, size) of all before
// compression, which starts as (0, 0). Only the last piece may be empty.
static PyObject *deflate_piece(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    int compression = 0;
    const char *data = NULL;
    Py_ssize_t length = 0;
    int is_last = 0;
    unsigned checksum = 0;
    unsigned long long size = 0;
    if (!PyArg_ParseTuple(arguments, "iy#p(IK)", &compression, &data, &length, &is_last, &checksum,
                          &size)) {
        return NULL;
    }
    wp_text piece = {data, (size_t)length};
    wp_deflate_sum total = {checksum, size};
    wp_buffer output = {0};
    wp_error error;
    PyThreadState *state = wp_py_release_gil(piece.length);
    bool ok = deflate_next((wp_compression)compression, piece, is_last, &total, &output, &error);
    wp_py_restore_gil(state);
    PyObject *result = ok ? Py_BuildValue("y#(IK)", output.data, (Py_ssize_t)output.length,
                                          total.checksum, (unsigned long long)total.size)
                          : wp_py_raise(&error);
    wp_buffer_free(&output);
    return result;
}

static PyObject *extend_crc32c(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    unsigned crc = 0;
    const char *data = NULL;
    Py_ssize_t length = 0;
    if (!PyArg_ParseTuple(arguments, "Iy#", &crc, &data, &length)) {
        return NULL;
    }
    return PyLong_FromUnsignedLong(wp_crc32c_extend(thread_crc(), crc, data, (size_t)length));
}

// Takes the JSON of two manifests, and says why their splits disagree, or else gives None.
static PyObject *find_disagreement(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    const char *texts[2] = {0};
    if (!PyArg_ParseTuple(arguments, "ss", &texts[0], &texts[1])) {
        return NULL;
    }
    wp_manifest manifests[2] = {0};
    wp_error error;
    bool agree = wp_manifest_parse(wp_text_of(texts[0]), "a manifest", &manifests[0], &error) &&
                 wp_manifest_parse(wp_text_of(texts[1]), "a manifest", &manifests[1], &error) &&
                 wp_splits_agree(&manifests[0], &manifests[1], &error);
    wp_manifest_free(&manifests[0]);
    wp_manifest_free(&manifests[1]);
    return agree ? Py_NewRef(Py_None) : PyUnicode_FromString(error.message);
}

static PyObject *check_default_fit(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    unsigned long long tokens = 0;
    unsigned long long unknown = 0;
    unsigned long long continuations = 0;
    if (!PyArg_ParseTuple(arguments, "KKK", &tokens, &unknown, &continuations)) {
        return NULL;
    }
    const wp_tally tally = {
        .tokens = tokens, .unknown_tokens = unknown, .continuations = continuations};
    wp_error error;
    return wp_check_default_fit(&tally, &error) ? Py_NewRef(Py_None) : wp_py_raise(&error);
}

PyMethodDef wp_py_shard_functions[] = {
    {"frame_records", frame_records, METH_O, NULL},
    {"deflate_piece", deflate_piece, METH_VARARGS, NULL},
    {"extend_crc32c", extend_crc32c, METH_VARARGS, NULL},
    {"find_disagreement", find_disagreement, METH_VARARGS, NULL},
    {"check_default_fit", check_default_fit, METH_VARARGS, NULL},
    {0},
};
