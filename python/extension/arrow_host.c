#include "arrow_host.h"

#include "base/text.h"

// Turns Python's exception into the job's error. It is false.
static bool fail_as_raised(wp_error *error)
{
    wp_status status = PyErr_ExceptionMatches(PyExc_MemoryError)   ? WP_ERROR_MEMORY
                       : PyErr_ExceptionMatches(PyExc_ImportError) ? WP_ERROR_UNSUPPORTED
                                                                   : WP_ERROR_DATA;
    PyObject *type = NULL;
    PyObject *exception = NULL;
    PyObject *traceback = NULL;
    PyErr_Fetch(&type, &exception, &traceback);
    PyErr_NormalizeException(&type, &exception, &traceback);
    PyObject *message = PyObject_Str(exception);
    const char *text = message == NULL ? NULL : PyUnicode_AsUTF8AndSize(message, NULL);
    wp_text reason = wp_text_strip(wp_text_of(text != NULL ? text : ""));
    reason = reason.length > 0 ? reason : wp_text_of("Python gives no reason");
    wp_error_set(error, status, 0, "%.*s", (int)wp_min(reason.length, sizeof error->message),
                 reason.data);
    PyErr_Clear();
    Py_XDECREF(message);
    Py_XDECREF(type);
    Py_XDECREF(exception);
    Py_XDECREF(traceback);
    return false;
}

// ---- Reading

static PyObject *list_wanted(const wp_arrow_request *request)
{
    if (request->wanted == NULL) {
        Py_RETURN_NONE;
    }
    PyObject *list = PyList_New(0);
    bool ok = list != NULL;
    for (size_t i = 0; ok && i < request->column_count; i++) {
        ok = !request->wanted[i] || wp_py_append(list, PyLong_FromSize_t(i));
    }
    return wp_py_finish(list, ok);
}

static PyObject *open_rows(const wp_py_arrow_host *self, const wp_arrow_request *request)
{
    bool is_file = request->path != NULL;
    PyObject *module = PyImport_ImportModule(is_file ? "wordpiece._parquet" : "wordpiece._tables");
    PyObject *wanted = module == NULL ? NULL : list_wanted(request);
    PyObject *rows = NULL;
    if (wanted != NULL && is_file) {
        rows = PyObject_CallMethod(module, "read_file", "yO", request->path, wanted);
    } else if (wanted != NULL) {
        rows = PyObject_CallMethod(module, "read_table", "OO",
                                   PyDict_GetItemString(self->tables, request->name), wanted);
    }
    Py_XDECREF(wanted);
    Py_XDECREF(module);
    return rows;
}

static bool take_rows(PyObject *given, wp_arrow_rows *rows, wp_error *error)
{
    PyObject *capsule = NULL;
    unsigned long long row_count = 0;
    unsigned long long size = 0;
    const char *class_names = NULL;
    struct ArrowArrayStream *stream = NULL;
    if (given == NULL ||
        !PyArg_ParseTuple(given, "OKKs", &capsule, &row_count, &size, &class_names) ||
        (stream = PyCapsule_GetPointer(capsule, "arrow_array_stream")) == NULL) {
        return fail_as_raised(error);
    }
    *rows = (wp_arrow_rows){*stream, row_count, size, {0}};
    stream->release = NULL;
    return wp_buffer_append(&rows->class_names, class_names, strlen(class_names), error);
}

static bool read_rows(const wp_arrow_host *host, const wp_arrow_request *request,
                      wp_arrow_rows *rows, wp_error *error)
{
    PyGILState_STATE state = PyGILState_Ensure();
    PyObject *given = open_rows((const wp_py_arrow_host *)host, request);
    bool ok = take_rows(given, rows, error);
    Py_XDECREF(given);
    PyGILState_Release(state);
    return ok;
}

// ---- Writing

static PyObject *new_encoder(const char *codec)
{
    PyObject *module = PyImport_ImportModule("wordpiece._parquet");
    PyObject *encoder = module == NULL ? NULL : PyObject_CallMethod(module, "Encoder", "s", codec);
    Py_XDECREF(module);
    return encoder;
}

// Copies, since a traceback may keep them after the buffers are gone.
static PyObject *list_columns(const wp_row_group *group)
{
    PyObject *list = PyList_New(0);
    bool ok = list != NULL;
    for (size_t i = 0; ok && i < group->column_count; i++) {
        const wp_parquet_column *column = &group->columns[i];
        const wp_buffer *values = &column->values;
        ok = wp_py_append(
            list, Py_BuildValue("ssiy#y#", column->name, column->type, (int)column->is_list,
                                values->length > 0 ? values->data : "", (Py_ssize_t)values->length,
                                column->offsets.data, (Py_ssize_t)column->offsets.length));
    }
    return wp_py_finish(list, ok);
}

static bool encode(void **encoder, const wp_row_group *group, wp_buffer *out, wp_error *error)
{
    PyGILState_STATE state = PyGILState_Ensure();
    *encoder = *encoder != NULL ? *encoder : new_encoder(group->codec);
    PyObject *columns = *encoder == NULL ? NULL : list_columns(group);
    PyObject *bytes = columns == NULL
                          ? NULL
                          : PyObject_CallMethod(*encoder, "encode", "Oni", columns,
                                                (Py_ssize_t)group->row_count, (int)group->is_last);
    char *data = NULL;
    Py_ssize_t size = 0;
    bool ok = bytes != NULL && PyBytes_AsStringAndSize(bytes, &data, &size) == 0
                  ? wp_buffer_append(out, data, (size_t)size, error)
                  : fail_as_raised(error);
    Py_XDECREF(bytes);
    Py_XDECREF(columns);
    PyGILState_Release(state);
    return ok;
}

static void free_encoder(void *encoder)
{
    PyGILState_STATE state = PyGILState_Ensure();
    Py_DECREF((PyObject *)encoder);
    PyGILState_Release(state);
}

// ---- The host

bool wp_py_arrow_host_init(wp_py_arrow_host *self, PyObject *tables)
{
    *self = (wp_py_arrow_host){
        {.read = read_rows, .encode = encode, .free_encoder = free_encoder},
        tables,
    };
    PyObject *key = NULL;
    for (Py_ssize_t at = 0; tables != NULL && PyDict_Next(tables, &at, &key, NULL);) {
        wp_error error;
        const char *name = PyUnicode_AsUTF8AndSize(key, NULL);
        if (name == NULL ||
            !wp_py_require(wp_strings_add(&self->host.tables, wp_text_of(name), &error), &error)) {
            return false;
        }
    }
    return true;
}

void wp_py_arrow_host_free(wp_py_arrow_host *self)
{
    wp_strings_free(&self->host.tables);
}
