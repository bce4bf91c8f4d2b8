// The work of `train` and `pretrain` that wordpiece.beam spreads over machines: counting words, and
// making the records of a group of documents.
#include "model.h"

#include "tasks/pretrain/groups.h"
#include "tasks/pretrain/plan.h"
#include "tasks/train/counting.h"
#include "output/serializer.h"

static PyObject *words_to_list(const wp_word_table *table)
{
    PyObject *list = PyList_New(0);
    bool filled = list != NULL;
    for (size_t i = 0; filled && i < table->count; i++) {
        filled = wp_py_append(list, Py_BuildValue("NK", wp_py_str(wp_word_table_text(table, i)),
                                                  (unsigned long long)table->words[i].count));
    }
    return wp_py_finish(list, filled);
}

// The model has BERT's pipeline.
static PyObject *count_words(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    wp_py_model *model = NULL;
    const char *text = NULL;
    Py_ssize_t length = 0;
    if (!PyArg_ParseTuple(arguments, "O&s#", wp_py_to_model, &model, &text, &length)) {
        return NULL;
    }
    wp_error error;
    wp_word_counter counter = {0};
    PyThreadState *state = wp_py_release_gil((size_t)length);
    bool counted = wp_word_counter_add(&counter, (wp_text){text, (size_t)length}, 1, &error) &&
                   wp_word_counter_finish(&counter, model->tokenizer, &error);
    wp_py_restore_gil(state);
    PyObject *result = counted ? words_to_list(&counter.words) : wp_py_raise(&error);
    wp_word_counter_free(&counter);
    return result;
}

static PyObject *group_size_in_bytes(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    double megabytes = 0;
    uint64_t size = 0;
    wp_error error;
    bool ok = PyArg_ParseTuple(arguments, "d", &megabytes) &&
              wp_py_require(wp_group_size_in_bytes(megabytes, &size, &error), &error);
    return ok ? PyLong_FromUnsignedLongLong(size) : NULL;
}

static PyObject *find_blank_line(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    const char *lines = NULL;
    Py_ssize_t length = 0;
    size_t from = 0;
    if (!PyArg_ParseTuple(arguments, "y#O&", &lines, &length, wp_py_to_size, &from)) {
        return NULL;
    }
    return PyLong_FromSize_t(wp_find_blank_line((wp_text){lines, (size_t)length}, from));
}

typedef struct planned_group {
    PyObject *model; // The rest borrows from it.
    wp_masking masking;
    wp_schema schema;
    wp_documents corpus;
    wp_pretraining_plan plan;
} planned_group;

static const char plan_name[] = "wordpiece.PretrainingPlan";

static void free_group(PyObject *capsule)
{
    planned_group *self = PyCapsule_GetPointer(capsule, plan_name);
    wp_pretraining_plan_free(&self->plan);
    wp_documents_free(&self->corpus);
    wp_masking_free(&self->masking);
    Py_DecRef(self->model);
    free(self);
}

static bool read_masking(planned_group *self, const wp_tokenizer *tokenizer, PyObject *settings)
{
    wp_masking *masking = &self->masking;
    int whole_words = 0;
    int names = 0;
    if (!PyArg_ParseTuple(settings, "O&O&O&ddpi", wp_py_to_size, &masking->max_seq_length,
                          wp_py_to_size, &masking->max_predictions_per_seq, wp_py_to_size,
                          &masking->dupe_factor, &masking->masked_lm_prob, &masking->short_seq_prob,
                          &whole_words, &names)) {
        return false;
    }
    masking->do_whole_word_mask = whole_words;
    self->schema = wp_masking_schema(masking, tokenizer);
    wp_schema_use_names(&self->schema, (wp_output_names)names);
    wp_error error;
    return wp_py_require(wp_masking_prepare(masking, tokenizer, &error), &error);
}

static bool draw(planned_group *self, wp_py_model *model, wp_text text, uint64_t seed)
{
    wp_py_worker *worker = wp_py_borrow(model, WP_ROLE_ENCODER, 1);
    if (worker == NULL) {
        return false;
    }
    self->plan = (wp_pretraining_plan){&self->masking, &self->corpus, .shuffle = true};
    wp_error error;
    PyThreadState *state = wp_py_release_gil(text.length);
    bool drawn = wp_documents_tokenize(&self->corpus, text, worker->encoder, NULL, &error) &&
                 wp_pretraining_plan_draw(&self->plan, seed, &error);
    wp_py_restore_gil(state);
    wp_py_give_back(model, worker);
    return wp_py_require(drawn, &error);
}

// Returns the plan, and the numbers of its documents and records.
static PyObject *plan_group(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    wp_py_model *model = NULL;
    PyObject *settings = NULL;
    unsigned long long seed = 0;
    const char *text = NULL;
    Py_ssize_t length = 0;
    if (!PyArg_ParseTuple(arguments, "O&OKy#", wp_py_to_model, &model, &settings, &seed, &text,
                          &length)) {
        return NULL;
    }
    planned_group *self = calloc(1, sizeof *self);
    if (self == NULL) {
        return PyErr_NoMemory();
    }
    PyObject *capsule = PyCapsule_New(self, plan_name, free_group);
    if (capsule == NULL) {
        free(self);
        return NULL;
    }
    self->model = Py_NewRef(PyTuple_GetItem(arguments, 0));
    if (!read_masking(self, model->tokenizer, settings) ||
        !draw(self, model, (wp_text){text, (size_t)length}, seed)) {
        return wp_py_finish(capsule, false);
    }
    return Py_BuildValue("Nnn", capsule, (Py_ssize_t)self->corpus.documents.count,
                         (Py_ssize_t)self->plan.count);
}

static PyObject *serialize_planned(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    PyObject *capsule = NULL;
    size_t first = 0;
    size_t most = 0;
    if (!PyArg_ParseTuple(arguments, "OO&O&", &capsule, wp_py_to_size, &first, wp_py_to_size,
                          &most)) {
        return NULL;
    }
    const planned_group *self = PyCapsule_GetPointer(capsule, plan_name);
    if (self == NULL) {
        return NULL;
    }
    size_t count = wp_min(most, self->plan.count - wp_min(first, self->plan.count));
    wp_planned_samples planned = wp_pretraining_samples(&self->plan);
    wp_samples samples = {.schema = &self->schema};
    wp_serializer output;
    wp_error error;
    bool made = wp_serializer_init(&output, &self->schema, &error) &&
                planned.make(planned.plan, first, count, &samples, &error) &&
                wp_serialize(&output, &samples, 0, &error);
    PyObject *list = made ? PyList_New(0) : wp_py_raise(&error);
    bool filled = list != NULL;
    for (size_t i = 0; filled && i < output.count; i++) {
        wp_text example = output.examples[i];
        filled = wp_py_append(list, Py_BuildValue("y#", example.data, (Py_ssize_t)example.length));
    }
    wp_serializer_free(&output);
    wp_samples_free(&samples);
    return wp_py_finish(list, filled);
}

PyMethodDef wp_py_corpus_functions[] = {
    {"count_words", count_words, METH_VARARGS, NULL},
    {"group_size_in_bytes", group_size_in_bytes, METH_VARARGS, NULL},
    {"find_blank_line", find_blank_line, METH_VARARGS, NULL},
    {"plan_group", plan_group, METH_VARARGS, NULL},
    {"serialize_planned", serialize_planned, METH_VARARGS, NULL},
    {0},
};
