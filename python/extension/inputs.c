#include "inputs.h"

static const char capsule_name[] = "wordpiece.Inputs";

// `parts` only marks a sequence as present until place_parts, since the array may still move.
static const wp_text present = {0};

static bool is_list_or_tuple(PyObject *object)
{
    return !PyUnicode_CheckExact(object) && (PyList_Check(object) || PyTuple_Check(object));
}

static bool add_sequence(wp_py_inputs *inputs, PyObject *object, wp_sequence *sequence)
{
    if (!inputs->split_into_words) {
        *sequence = (wp_sequence){&present, 1};
        return wp_py_texts_add(&inputs->texts, object);
    }
    if (!is_list_or_tuple(object)) {
        return wp_py_fail_type("a list of words", object);
    }
    wp_py_source words;
    bool added = wp_py_source_open(object, &words) &&
                 wp_py_texts_take(&inputs->texts, &words, SIZE_MAX, SIZE_MAX, NULL);
    *sequence = (wp_sequence){&present, words.count};
    return added;
}

static void place_parts(wp_py_inputs *inputs)
{
    size_t placed = 0;
    for (size_t i = 0; i < inputs->count; i++) {
        wp_sequence *sequences[] = {&inputs->items[i].first, &inputs->items[i].second};
        for (size_t j = 0; j < WP_COUNT_OF(sequences); j++) {
            if (sequences[j]->count > 0) {
                sequences[j]->parts = &inputs->texts.items[placed];
                placed += sequences[j]->count;
            }
        }
    }
}

// Where no second source is given, an item is a sequence, or a list or tuple of two.
static bool add_sequence_or_pair(wp_py_inputs *inputs, PyObject *object, wp_input *input)
{
    if (!is_list_or_tuple(object) || PySequence_Size(object) != 2) {
        return add_sequence(inputs, object, &input->first);
    }
    PyObject *first = PySequence_GetItem(object, 0);
    PyObject *second = first == NULL ? NULL : PySequence_GetItem(object, 1);
    bool added = second != NULL;
    if (added && inputs->split_into_words && !is_list_or_tuple(first)) {
        added = add_sequence(inputs, object, &input->first); // Two words.
    } else if (added) {
        added = add_sequence(inputs, first, &input->first) &&
                add_sequence(inputs, second, &input->second);
    }
    Py_XDECREF(first);
    Py_XDECREF(second);
    return added;
}

typedef struct gathering {
    wp_py_inputs *inputs;
    wp_py_source sources[2];
    size_t source_count;
    PyObject *nulls; // A list for the indexes of the inputs with a null, or NULL to refuse them.
} gathering;

static bool take_sequence(gathering *self, size_t side, wp_input *input, bool *met_null)
{
    wp_py_source *source = &self->sources[side];
    wp_sequence *sequence = side == 0 ? &input->first : &input->second;
    if (source->column != NULL) {
        *sequence = (wp_sequence){&present, 1};
        return wp_py_texts_take(&self->inputs->texts, source, 1, SIZE_MAX,
                                self->nulls != NULL ? met_null : NULL);
    }
    PyObject *item = wp_py_source_item(source);
    bool added =
        item != NULL && (self->source_count == 1 ? add_sequence_or_pair(self->inputs, item, input)
                                                 : add_sequence(self->inputs, item, sequence));
    Py_XDECREF(item);
    source->taken++;
    return added;
}

static bool take_input(gathering *self, size_t index)
{
    wp_py_texts *texts = &self->inputs->texts;
    wp_input *input = &self->inputs->items[index];
    size_t first_text = texts->count;
    bool met_null = false;
    *input = (wp_input){0};
    for (size_t side = 0; side < self->source_count; side++) {
        if (!take_sequence(self, side, input, &met_null)) {
            return wp_py_fail_at(index);
        }
    }
    // The other text of its pair goes too, so that the input makes one row and no error.
    for (size_t i = first_text; met_null && i < texts->count; i++) {
        texts->items[i] = (wp_text){0};
    }
    return !met_null || wp_py_append(self->nulls, PyLong_FromSize_t(index));
}

static bool open_sources(gathering *self, PyObject *first, PyObject *second)
{
    self->source_count = second == Py_None ? 1 : 2;
    if (!wp_py_source_open(first, &self->sources[0]) ||
        (second != Py_None && !wp_py_source_open(second, &self->sources[1]))) {
        return false;
    }
    if (second != Py_None && self->sources[0].count != self->sources[1].count) {
        PyErr_Format(PyExc_ValueError, "text has %zu items, but text_pair has %zu",
                     self->sources[0].count, self->sources[1].count);
        return false;
    }
    return true;
}

static void free_inputs(PyObject *capsule)
{
    wp_py_inputs *inputs = PyCapsule_GetPointer(capsule, capsule_name);
    wp_py_texts_free(&inputs->texts);
    free(inputs);
}

// Takes (items, split_into_words, second_items=None, nulls=None).
static PyObject *gather(PyObject *Py_UNUSED(module), PyObject *const *arguments, Py_ssize_t given)
{
    gathering self = {.nulls = given > 3 && arguments[3] != Py_None ? arguments[3] : NULL};
    int split_into_words = wp_py_has_arguments(given, 2) ? PyObject_IsTrue(arguments[1]) : -1;
    if (split_into_words < 0 ||
        !open_sources(&self, arguments[0], given > 2 ? arguments[2] : Py_None)) {
        return NULL;
    }
    size_t count = self.sources[0].count;
    bool fits = count < SIZE_MAX / 4 / sizeof(wp_input); // A column of nulls takes no memory.
    wp_py_inputs *inputs = fits ? malloc(sizeof *inputs + count * sizeof(wp_input)) : NULL;
    if (inputs == NULL) {
        return PyErr_NoMemory();
    }
    *inputs = (wp_py_inputs){.split_into_words = split_into_words, .count = count};
    PyObject *capsule = PyCapsule_New(inputs, capsule_name, free_inputs);
    if (capsule == NULL) {
        free(inputs);
        return NULL;
    }
    self.inputs = inputs;
    bool taken = wp_py_texts_reserve(&inputs->texts, count * self.source_count);
    enum { INPUTS_BETWEEN_SIGNALS = 64 };
    for (size_t i = 0; taken && i < count; i++) {
        taken = take_input(&self, i) &&
                ((i + 1) % INPUTS_BETWEEN_SIGNALS != 0 || PyErr_CheckSignals() == 0);
    }
    if (taken) {
        place_parts(inputs);
    }
    return wp_py_finish(capsule, taken);
}

int wp_py_to_inputs(PyObject *object, void *inputs)
{
    const wp_py_inputs *found = PyCapsule_GetPointer(object, capsule_name);
    *(const wp_py_inputs **)inputs = found;
    return found != NULL;
}

// Takes (inputs, index), and gives 2 for a pair and otherwise 1.
static PyObject *count_sequences(PyObject *Py_UNUSED(module), PyObject *const *arguments,
                                 Py_ssize_t given)
{
    const wp_py_inputs *inputs = NULL;
    size_t index = 0;
    if (!wp_py_has_arguments(given, 2) || !wp_py_to_inputs(arguments[0], (void *)&inputs) ||
        !wp_py_to_size(arguments[1], &index)) {
        return NULL;
    }
    if (index >= inputs->count) {
        return PyErr_Format(PyExc_IndexError, "there is no input %zu", index);
    }
    return PyLong_FromLong(inputs->items[index].second.parts == NULL ? 1 : 2);
}

PyMethodDef wp_py_input_functions[] = {
    WP_PY_FAST_FUNCTION(gather),
    WP_PY_FAST_FUNCTION(count_sequences),
    {0},
};
