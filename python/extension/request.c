#include "request.h"

static const char *const field_names[WP_FIELD_COUNT] = {
    [WP_FIELD_IDS] = "input_ids",
    [WP_FIELD_TYPE_IDS] = "token_type_ids",
    [WP_FIELD_ATTENTION_MASK] = "attention_mask",
    [WP_FIELD_SPECIAL_TOKENS_MASK] = "special_tokens_mask",
    [WP_FIELD_OFFSETS] = "offset_mapping",
    [WP_FIELD_WORD_IDS] = "word_ids",
    [WP_FIELD_SEQUENCE_IDS] = "sequence_ids",
    [WP_FIELD_LENGTH] = "length",
    [WP_FIELD_INPUT_INDEX] = "overflow_to_sample_mapping",
};

static bool want_field(wp_py_request *request, PyObject *name)
{
    const char *text = PyUnicode_AsUTF8AndSize(name, NULL);
    if (text == NULL) {
        return false;
    }
    for (size_t field = 0; field < WP_FIELD_COUNT; field++) {
        if (strcmp(text, field_names[field]) == 0) {
            request->names[field] = name;
            return true;
        }
    }
    PyErr_SetObject(PyExc_KeyError, name);
    return false;
}

static int read_options(PyObject *tuple, void *address)
{
    wp_py_request *request = address;
    wp_encode_options *options = &request->options;
    int add_special_tokens = 0;
    int overflow = 0;
    int pad_to_longest = 0;
    int truncation = 0;
    int truncation_side = 0;
    int padding_side = 0;
    if (!PyArg_ParseTuple(tuple, "ppiiO&O&piO&O&O&", &add_special_tokens, &overflow, &truncation,
                          &truncation_side, wp_py_to_size, &options->max_length, wp_py_to_size,
                          &options->overlap, &pad_to_longest, &padding_side, wp_py_to_size,
                          &options->pad_to_length, wp_py_to_size, &options->pad_to_multiple,
                          wp_py_to_size, &request->threads)) {
        return 0;
    }
    options->omit_special_tokens = !add_special_tokens;
    options->overflow = overflow;
    options->truncation = (wp_truncation)truncation;
    options->truncation_side = (wp_side)truncation_side;
    options->padding_side = (wp_side)padding_side;
    request->pad_to_longest = pad_to_longest;
    return 1;
}

bool wp_py_read_request(PyObject *arguments, wp_py_request *request)
{
    *request = (wp_py_request){.options.size = sizeof request->options};
    PyObject *names = NULL;
    if (!PyArg_ParseTuple(arguments, "O&O&O&O!", wp_py_to_model, &request->model, wp_py_to_inputs,
                          &request->inputs, read_options, request, &PyTuple_Type, &names)) {
        return false;
    }
    for (Py_ssize_t i = 0; i < PyTuple_Size(names); i++) {
        if (!want_field(request, PyTuple_GetItem(names, i))) {
            return false;
        }
    }
    request->options.split_into_words = request->inputs->split_into_words;
    if (request->names[WP_FIELD_OFFSETS] != NULL || request->names[WP_FIELD_WORD_IDS] != NULL) {
        request->options.offsets = WP_CODE_POINTS;
    }
    return true;
}
