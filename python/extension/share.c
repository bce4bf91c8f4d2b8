#include "share.h"

#include "model.h"

enum { TOKENS_AT_ONCE = 1 << 17 };

static PyObject *examples_to_list(const wp_serializer *serializer)
{
    PyObject *list = PyList_New(0);
    bool filled = list != NULL;
    for (size_t i = 0; filled && i < serializer->count; i++) {
        wp_text example = serializer->examples[i];
        filled =
            wp_py_append(list, PyBytes_FromStringAndSize(example.data, (Py_ssize_t)example.length));
    }
    return wp_py_finish(list, filled);
}

// Gives Python the serializer's examples, or without one the report.
static bool deliver(const wp_py_share *self, const wp_serializer *serializer, wp_text report,
                    wp_error *error)
{
    PyGILState_STATE state = PyGILState_Ensure();
    PyObject *item = serializer != NULL ? examples_to_list(serializer) : wp_py_str(report);
    PyObject *result =
        item != NULL ? PyObject_CallFunctionObjArgs(self->deliver, item, NULL) : NULL;
    bool is_delivered = result != NULL;
    PyErr_Clear();
    Py_XDECREF(item);
    Py_XDECREF(result);
    PyGILState_Release(state);
    return is_delivered || wp_fail_memory(error);
}

static bool deliver_examples(wp_py_share *self, wp_serializer *serializer,
                             const wp_samples *samples, wp_error *error)
{
    return wp_serialize(serializer, samples, &self->numbering, error) &&
           (serializer->count == 0 || deliver(self, serializer, (wp_text){0}, error));
}

static bool take(void *context, const wp_samples *samples, wp_error *error)
{
    wp_py_share *self = context;
    wp_text report = wp_buffer_text(&samples->report);
    wp_serializer serializer;
    bool ok = wp_serializer_init(&serializer, samples->schema, error) &&
              (report.length == 0 || deliver(self, NULL, report, error)) &&
              deliver_examples(self, &serializer, samples, error);

    const wp_planned_samples *planned = &samples->planned;
    size_t most = 1 + TOKENS_AT_ONCE / samples->schema->max_seq_length;
    wp_samples made = {.schema = samples->schema};
    for (uint64_t first = 0; ok && first < planned->count; first += most) {
        size_t count = wp_min(most, (size_t)(planned->count - first));
        wp_samples_clear(&made);
        ok = planned->make(planned->plan, first, count, &made, error) &&
             deliver_examples(self, &serializer, &made, error);
    }
    wp_samples_free(&made);
    wp_serializer_free(&serializer);
    return ok;
}

int wp_py_to_share(PyObject *object, void *address)
{
    wp_py_share *self = address;
    long long first_number = 0;
    long long step = 0;
    const char *row_ids = NULL;
    Py_ssize_t size = 0;
    PyObject *model = NULL;
    if (!PyArg_ParseTuple(object, "O&O&LLz#OO", wp_py_to_size, &self->share.index, wp_py_to_size,
                          &self->share.count, &first_number, &step, &row_ids, &size, &model,
                          &self->deliver)) {
        return 0;
    }
    self->share.model = model != Py_None ? &self->model : NULL;
    self->share.has_loose_rows = row_ids != NULL;
    self->share.context = self;
    self->share.take = take;
    self->numbering = (wp_numbering){
        .next = first_number,
        .step = step,
        .row_ids = (const int64_t *)(const void *)row_ids,
        .row_count = (size_t)size / sizeof(int64_t),
    };
    return model == Py_None || wp_py_to_files(model, &self->model);
}
