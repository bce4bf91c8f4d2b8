// Sentences to the serialized records of `tag`, for wordpiece.beam.
#include "model.h"

#include "base/text.h"
#include "tasks/tag/features.h"
#include "output/serializer.h"

typedef struct tagging {
    wp_tag_shape shape;
    bool is_text;
    wp_tag_set tags;
    wp_schema schema;
    wp_sentence_reader reader;
    wp_tag_converter converter;
    wp_samples samples;
    wp_serializer output;
} tagging;

static bool learn_tags(wp_tag_set *tags, PyObject *names)
{
    wp_error error;
    bool ok = true;
    for (Py_ssize_t i = 0; ok && i < PyTuple_Size(names); i++) {
        const char *name = PyBytes_AsString(PyTuple_GetItem(names, i));
        ok = name != NULL &&
             wp_py_require(wp_labels_learn_name(&tags->labels, wp_text_of(name), &error), &error);
    }
    return ok && wp_py_require(wp_tag_set_finish(tags, &error), &error);
}

static bool start(tagging *self, const wp_tokenizer *tokenizer, PyObject *settings)
{
    size_t length = 0;
    int recipe = 0;
    int names = 0;
    int labels_all = 0;
    int skips = 0;
    int is_text = 0;
    int is_predicting = 0;
    PyObject *tags = NULL;
    if (!PyArg_ParseTuple(settings, "O&iippppO!", wp_py_to_size, &length, &recipe, &names,
                          &labels_all, &skips, &is_text, &is_predicting, &PyTuple_Type, &tags) ||
        !learn_tags(&self->tags, tags)) {
        return false;
    }
    self->shape = (wp_tag_shape){length, (wp_recipe)recipe, labels_all, (wp_output_names)names,
                                 skips ? WP_BAD_ROWS_SKIP : WP_BAD_ROWS_FAIL};
    self->is_text = is_text;
    self->converter = (wp_tag_converter){&self->shape, &self->tags, .is_predicting = is_predicting};
    self->samples.schema = &self->schema;
    wp_error error;
    if (!wp_tag_schema(&self->shape, tokenizer, &self->schema, &error)) {
        return wp_py_require(false, &error);
    }
    wp_schema_use_names(&self->schema, self->shape.names);
    return wp_py_require(wp_serializer_init(&self->output, &self->schema, &error), &error);
}

// A row is (words or text, tags or spans, number, place). Lists are spelled as in a table's cell.
static bool add_row(tagging *self, PyObject *row, wp_encoder *encoder)
{
    wp_cell cells[] = {{.kind = WP_CELL_TEXT}, {.kind = WP_CELL_TEXT}};
    Py_ssize_t lengths[WP_COUNT_OF(cells)];
    long long number = 0;
    const char *place = NULL;
    if (!PyArg_ParseTuple(row, "y#y#Ls", &cells[0].text.data, &lengths[0], &cells[1].text.data,
                          &lengths[1], &number, &place)) {
        return false;
    }
    cells[0].text.length = (size_t)lengths[0];
    cells[1].text.length = (size_t)lengths[1];
    wp_error error;
    wp_sentence sentence;
    if (!wp_sentence_read(&self->reader, cells, self->is_text, &sentence, &error) ||
        !wp_tag_convert(&self->converter, &sentence, number, NULL, encoder, &self->samples,
                        &error)) {
        return wp_py_require(wp_fail_at(&error, "%s", place), &error);
    }
    for (size_t reason = 0; reason < WP_TAG_REASON_COUNT; reason++) {
        self->samples.tally.reasons[reason] += self->converter.reasons >> reason & 1;
    }
    return true;
}

static PyObject *make_result(const tagging *self)
{
    PyObject *records = PyList_New(0);
    PyObject *counts = PyList_New(0);
    bool filled = records != NULL && counts != NULL;
    for (size_t i = 0; filled && i < self->output.count; i++) {
        wp_text record = self->output.examples[i];
        filled = wp_py_append(records,
                              PyBytes_FromStringAndSize(record.data, (Py_ssize_t)record.length));
    }
    for (size_t i = 0; filled && i < WP_TAG_REASON_COUNT; i++) {
        unsigned long long count = self->samples.tally.reasons[i];
        filled = wp_py_append(counts, Py_BuildValue("sK", wp_tag_reasons[i].code, count));
    }
    return Py_BuildValue("NN", wp_py_finish(records, filled), wp_py_finish(counts, filled));
}

static PyObject *serialize_sentences(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    wp_py_model *model = NULL;
    PyObject *settings = NULL;
    PyObject *rows = NULL;
    if (!PyArg_ParseTuple(arguments, "O&OO!", wp_py_to_model, &model, &settings, &PyTuple_Type,
                          &rows)) {
        return NULL;
    }
    wp_py_worker *worker = wp_py_borrow(model, WP_ROLE_ENCODER, 1);
    if (worker == NULL) {
        return NULL;
    }
    tagging self = {0};
    wp_labels_init(&self.tags.labels);
    bool ok = start(&self, model->tokenizer, settings);
    for (Py_ssize_t i = 0; ok && i < PyTuple_Size(rows); i++) {
        ok = add_row(&self, PyTuple_GetItem(rows, i), worker->encoder);
    }
    wp_py_give_back(model, worker);
    wp_error error;
    ok = ok && wp_py_require(wp_serialize(&self.output, &self.samples, 0, &error), &error);
    PyObject *result = ok ? make_result(&self) : NULL;
    wp_tag_set_free(&self.tags);
    wp_sentence_reader_free(&self.reader);
    wp_tag_converter_free(&self.converter);
    wp_samples_free(&self.samples);
    wp_serializer_free(&self.output);
    return result;
}

PyMethodDef wp_py_tag_functions[] = {
    {"serialize_sentences", serialize_sentences, METH_VARARGS, NULL},
    {0},
};
