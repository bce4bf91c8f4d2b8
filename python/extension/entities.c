// A text and its logits to entities. The text is tokenized again, which is cheap beside the model.
#include "inputs.h"
#include "model.h"

#include <wordpiece/entities.h>

typedef struct tagging {
    const wp_py_inputs *inputs;
    wp_encode_options options;
    wp_tag_logits logits; // Of the next text.
    wp_encoder *encoder;
    wp_entity_finder *finder;
} tagging;

static PyObject *entities_of(tagging *self, wp_text text)
{
    wp_error error;
    const wp_encoding *window = NULL;
    PyThreadState *state = wp_py_release_gil(text.length);
    wp_status status = wp_encode(self->encoder, text, &self->options, &window, &error);
    wp_py_restore_gil(state);
    if (!wp_py_check(status, &error)) {
        return NULL;
    }
    if (window->length != self->logits.length) {
        return PyErr_Format(PyExc_ValueError, "the logits are too short for the special tokens");
    }
    self->logits.word_ids = window->word_ids;
    self->logits.offsets = window->offsets;
    const wp_entity *found = NULL;
    size_t count = 0;
    if (!wp_py_check(wp_find_entities(self->finder, &self->logits, &found, &count, &error),
                     &error)) {
        return NULL;
    }
    PyObject *list = PyList_New(0);
    bool ok = list != NULL;
    for (size_t i = 0; ok && i < count; i++) {
        ok =
            wp_py_append(list, Py_BuildValue("NIId", wp_py_str(found[i].label), found[i].span.start,
                                             found[i].span.end, found[i].score));
    }
    return wp_py_finish(list, ok);
}

static PyObject *list_rows(tagging *self, wp_py_model *model)
{
    wp_py_worker *worker = wp_py_borrow(model, WP_ROLE_ENCODER, 1);
    if (worker == NULL) {
        return NULL;
    }
    self->encoder = worker->encoder;
    const wp_py_texts *texts = &self->inputs->texts;
    PyObject *rows = PyList_New(0);
    bool ok = rows != NULL;
    for (size_t row = 0; ok && row < texts->count; row++) {
        ok = wp_py_append(rows, entities_of(self, texts->items[row])) && PyErr_CheckSignals() == 0;
        self->logits.values += self->logits.length * self->logits.tag_count;
    }
    wp_py_trim(worker, texts->bytes);
    wp_py_give_back(model, worker);
    return wp_py_finish(rows, ok);
}

static PyObject *entities(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    tagging self = {.logits.size = sizeof self.logits};
    wp_py_model *model = NULL;
    const wp_py_inputs *tags = NULL;
    Py_buffer values; // Floats, whose shape the caller has checked: [texts, length, tag_count].
    int cuts_left = 0;
    int pads_left = 0;
    if (!PyArg_ParseTuple(arguments, "O&O&O&y*O&O&pp", wp_py_to_model, &model, wp_py_to_inputs,
                          &self.inputs, wp_py_to_inputs, &tags, &values, wp_py_to_size,
                          &self.logits.length, wp_py_to_size, &self.logits.tag_count, &cuts_left,
                          &pads_left)) {
        return NULL;
    }
    self.logits.values = values.buf;
    self.options = (wp_encode_options){
        .size = sizeof self.options,
        .truncation = WP_TRUNCATE_LONGEST_FIRST,
        .truncation_side = cuts_left ? WP_LEFT : WP_RIGHT,
        .padding_side = pads_left ? WP_LEFT : WP_RIGHT,
        .offsets = WP_CODE_POINTS,
        .max_length = self.logits.length,
        .pad_to_length = self.logits.length,
    };
    wp_error error;
    wp_status status = wp_entity_finder_new(model->tokenizer, tags->texts.items, tags->texts.count,
                                            &self.finder, &error);
    PyObject *rows = wp_py_check(status, &error) ? list_rows(&self, model) : NULL;
    wp_entity_finder_free(self.finder);
    PyBuffer_Release(&values);
    return rows;
}

PyMethodDef wp_py_entity_functions[] = {
    {"entities", entities, METH_VARARGS, NULL},
    {0},
};
