// The arguments of a call that encodes inputs, whether to lists or to arrays.
#ifndef WP_PYTHON_REQUEST_H
#define WP_PYTHON_REQUEST_H

#include "inputs.h"
#include "model.h"

typedef enum wp_py_field {
    WP_FIELD_IDS,
    WP_FIELD_TYPE_IDS,
    WP_FIELD_ATTENTION_MASK,
    WP_FIELD_SPECIAL_TOKENS_MASK,
    WP_FIELD_OFFSETS,
    WP_FIELD_WORD_IDS,
    WP_FIELD_SEQUENCE_IDS,
    WP_FIELD_LENGTH, // This and the next have one value a row, and the others one a token.
    WP_FIELD_INPUT_INDEX,
    WP_FIELD_COUNT,
} wp_py_field;

typedef struct wp_py_request {
    wp_py_model *model;
    const wp_py_inputs *inputs;
    wp_encode_options options;
    bool pad_to_longest;
    size_t threads;
    PyObject *names[WP_FIELD_COUNT]; // Borrowed keys for the result. NULL for what is not wanted.
} wp_py_request;

// Reads (model, inputs, options, names). The options are an _arguments.Options.
bool wp_py_read_request(PyObject *arguments, wp_py_request *request);

#endif
