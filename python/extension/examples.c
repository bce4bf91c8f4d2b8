// For wordpiece.beam: table rows and SQuAD's paragraphs to serialized tf.train.Example messages.
#include "inputs.h"
#include "model.h"
#include "shards.h"

#include "base/text.h"
#include "tasks/classify/features.h"
#include "tasks/squad/serialize.h"
#include "output/serializer.h"

static PyObject *examples_to_list(const wp_text *examples, size_t count)
{
    PyObject *list = PyList_New(0);
    bool filled = list != NULL;
    for (size_t i = 0; filled && i < count; i++) {
        wp_text example = examples[i];
        filled =
            wp_py_append(list, PyBytes_FromStringAndSize(example.data, (Py_ssize_t)example.length));
    }
    return wp_py_finish(list, filled);
}

static bool append_count(PyObject *counts, const char *name, uint64_t count)
{
    return wp_py_append(counts, Py_BuildValue("sK", name, (unsigned long long)count));
}

// `reasons` may be NULL.
static PyObject *tally_to_list(const wp_tally *tally, const wp_reason *reasons)
{
    PyObject *counts = PyList_New(0);
    bool filled = counts != NULL && append_count(counts, "examples", tally->examples) &&
                  append_count(counts, "truncated", tally->truncated) &&
                  append_count(counts, "tokens", tally->tokens) &&
                  append_count(counts, "unknown_tokens", tally->unknown_tokens);
    for (size_t i = 0; filled && reasons != NULL && reasons[i].code != NULL; i++) {
        filled = append_count(counts, reasons[i].code, tally->reasons[i]);
    }
    return wp_py_finish(counts, filled);
}

// ---- Table rows.

typedef struct table {
    wp_classify_shape shape;
    wp_schema schema;
    wp_py_texts texts;
    wp_classify_rows rows;
    wp_samples samples;
    wp_serializer output;
} table;

static bool start_table(table *self, const wp_tokenizer *tokenizer, PyObject *settings)
{
    wp_classify_shape *shape = &self->shape;
    int is_pair = 0;
    int has_floats = 0;
    int names = 0;
    if (!PyArg_ParseTuple(settings, "O&O&pO&pi", wp_py_to_size, &shape->max_seq_length,
                          wp_py_to_size, &shape->doc_stride, &is_pair, wp_py_to_size,
                          &shape->label_count, &has_floats, &names)) {
        return false;
    }
    shape->is_pair = is_pair;
    shape->label_type = has_floats ? WP_TYPE_FLOAT32 : WP_TYPE_INT64;
    self->rows.shape = shape;
    self->samples.schema = &self->schema;

    wp_error error;
    bool started = wp_classify_schema(shape, tokenizer, &self->schema, &error);
    if (started) {
        wp_schema_use_names(&self->schema, (wp_output_names)names);
    }
    return wp_py_require(started && wp_serializer_init(&self->output, &self->schema, &error),
                         &error);
}

static bool read_labels(const table *self, PyObject *labels, wp_value *values)
{
    for (size_t i = 0; i < self->shape.label_count && !PyErr_Occurred(); i++) {
        PyObject *label = PyTuple_GetItem(labels, (Py_ssize_t)i);
        if (label != NULL && self->shape.label_type == WP_TYPE_FLOAT32) {
            values[i].real = PyFloat_AsDouble(label);
        } else if (label != NULL) {
            values[i].integer = PyLong_AsLongLong(label);
        }
    }
    return !PyErr_Occurred();
}

// A row is (text, second text, labels, number). The second text is empty unless rows are pairs.
static bool add_row(table *self, PyObject *row)
{
    PyObject *first = NULL;
    PyObject *second = NULL;
    PyObject *labels = NULL;
    long long number = 0;
    if (!PyArg_ParseTuple(row, "OOO!L", &first, &second, &PyTuple_Type, &labels, &number) ||
        !wp_py_texts_add(&self->texts, first) || !wp_py_texts_add(&self->texts, second)) {
        return false;
    }
    wp_error error;
    const wp_text *texts = &self->texts.items[self->texts.count - 2];
    wp_value *values = wp_classify_rows_add(&self->rows, texts, number, &error);
    return wp_py_require(values != NULL, &error) && read_labels(self, labels, values);
}

static PyObject *convert_table(table *self, wp_py_model *model)
{
    wp_py_worker *worker = wp_py_borrow(model, WP_ROLE_ENCODER, 1);
    if (worker == NULL) {
        return NULL;
    }
    wp_error error;
    PyThreadState *state = wp_py_release_gil(self->texts.bytes);
    bool converted =
        wp_classify_rows_convert(&self->rows, worker->encoder, &self->samples, &error) &&
        wp_serialize(&self->output, &self->samples, 0, &error);
    wp_py_restore_gil(state);
    wp_py_give_back(model, worker);
    if (!converted) {
        return wp_py_raise(&error);
    }
    return Py_BuildValue("NN", examples_to_list(self->output.examples, self->output.count),
                         tally_to_list(&self->samples.tally, NULL));
}

static PyObject *serialize_rows(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    wp_py_model *model = NULL;
    PyObject *settings = NULL;
    PyObject *rows = NULL;
    if (!PyArg_ParseTuple(arguments, "O&OO!", wp_py_to_model, &model, &settings, &PyList_Type,
                          &rows)) {
        return NULL;
    }
    table self = {0};
    bool filled = start_table(&self, model->tokenizer, settings);
    for (Py_ssize_t i = 0; filled && i < PyList_Size(rows); i++) {
        filled = add_row(&self, PyList_GetItem(rows, i));
    }
    PyObject *result = filled ? convert_table(&self, model) : NULL;
    wp_py_texts_free(&self.texts);
    wp_classify_rows_free(&self.rows);
    wp_samples_free(&self.samples);
    wp_serializer_free(&self.output);
    return result;
}

// ---- SQuAD.

// The capsule's context is that of its model, which it keeps alive.
static const char serializer_name[] = "wordpiece.SquadSerializer";

static void free_serializer(PyObject *capsule)
{
    wp_squad_serializer_free(PyCapsule_GetPointer(capsule, serializer_name));
    Py_DecRef(PyCapsule_GetContext(capsule));
}

static PyObject *new_squad_serializer(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    wp_py_model *model = NULL;
    wp_qa_options options = {0};
    int is_training = 0;
    int by_offsets = 0;
    int version_2 = 0;
    int names = 0;
    if (!PyArg_ParseTuple(arguments, "O&(O&O&O&pppi)", wp_py_to_model, &model, wp_py_to_size,
                          &options.max_length, wp_py_to_size, &options.max_question_length,
                          wp_py_to_size, &options.step, &is_training, &by_offsets, &version_2,
                          &names)) {
        return NULL;
    }
    wp_squad_recipe recipe = {
        .options = options,
        .is_training = is_training,
        .align = by_offsets ? WP_ALIGN_OFFSETS : WP_ALIGN_REFERENCE,
        .version_2 = version_2 ? WP_DEFAULT : WP_OFF,
    };
    wp_error error;
    wp_squad_serializer *serializer = NULL;
    if (!wp_squad_serializer_new(model->tokenizer, &recipe, (wp_output_names)names, &serializer,
                                 &error)) {
        return wp_py_raise(&error);
    }
    PyObject *capsule = PyCapsule_New(serializer, serializer_name, free_serializer);
    if (capsule == NULL) {
        wp_squad_serializer_free(serializer);
        return NULL;
    }
    PyCapsule_SetContext(capsule, Py_NewRef(PyTuple_GetItem(arguments, 0)));
    return capsule;
}

// Only one thread may use a serializer at a time, which Beam sees to.
static PyObject *serialize_squad(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    PyObject *capsule = NULL;
    const char *json = NULL;
    Py_ssize_t length = 0;
    long long first_id = 0;
    if (!PyArg_ParseTuple(arguments, "Oy#L", &capsule, &json, &length, &first_id)) {
        return NULL;
    }
    wp_squad_serializer *serializer = PyCapsule_GetPointer(capsule, serializer_name);
    if (serializer == NULL) {
        return NULL;
    }
    wp_error error;
    wp_serialized result;
    wp_text text = {json, (size_t)length};
    PyThreadState *state = wp_py_release_gil(text.length);
    bool converted = wp_squad_serialize(serializer, text, first_id, &result, &error);
    wp_py_restore_gil(state);
    if (!converted) {
        return wp_py_raise(&error);
    }
    return Py_BuildValue("NNNn", examples_to_list(result.examples, result.count),
                         wp_py_str(result.report), tally_to_list(result.tally, wp_squad_reasons),
                         (Py_ssize_t)result.answerable);
}

// ---- What a manifest says of the examples.

static PyObject *describe_rows(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    wp_py_model *model = NULL;
    PyObject *settings = NULL;
    if (!PyArg_ParseTuple(arguments, "O&O", wp_py_to_model, &model, &settings)) {
        return NULL;
    }
    table self = {0};
    PyObject *result =
        start_table(&self, model->tokenizer, settings) ? wp_py_describe_schema(&self.schema) : NULL;
    wp_serializer_free(&self.output);
    return result;
}

static PyObject *describe_squad(PyObject *Py_UNUSED(module), PyObject *capsule)
{
    const wp_squad_serializer *serializer = PyCapsule_GetPointer(capsule, serializer_name);
    return serializer != NULL ? wp_py_describe_schema(wp_squad_serializer_schema(serializer))
                              : NULL;
}

PyMethodDef wp_py_example_functions[] = {
    {"serialize_rows", serialize_rows, METH_VARARGS, NULL},
    {"new_squad_serializer", new_squad_serializer, METH_VARARGS, NULL},
    {"serialize_squad", serialize_squad, METH_VARARGS, NULL},
    {"describe_rows", describe_rows, METH_VARARGS, NULL},
    {"describe_squad", describe_squad, METH_O, NULL},
    {0},
};
