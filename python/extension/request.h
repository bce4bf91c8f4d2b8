// What the calls that encode inputs share, whether they give lists or arrays.
#ifndef WP_PYTHON_REQUEST_H
#define WP_PYTHON_REQUEST_H

#include "inputs.h"
#include "model.h"

#include "encode/batch.h"

typedef enum wp_py_field {
    WP_PY_IDS,
    WP_PY_TYPE_IDS,
    WP_PY_ATTENTION_MASK,
    WP_PY_SPECIAL_TOKENS_MASK,
    WP_PY_OFFSETS,
    WP_PY_WORD_IDS,
    WP_PY_SEQUENCE_IDS,
    WP_PY_LENGTH, // This and the next have one value a row, and the others one a token.
    WP_PY_INPUT_INDEX,
    WP_PY_FIELD_COUNT,
} wp_py_field;

// Call it once, before wp_py_serve.
bool wp_py_fields_init(void);

// Encoded inputs, which are yet to be written out.
typedef struct wp_py_result {
    wp_py_worker *worker;       // Its batch has the rows.
    PyObject *const *arguments; // Of the call.
    bool pad_to_longest;
    PyObject *names[WP_PY_FIELD_COUNT]; // Borrowed keys for the dict. NULL for what is not wanted.
} wp_py_result;

// A row's length with its padding.
static inline size_t wp_py_row_width(const wp_py_result *result, const wp_row *row)
{
    const wp_batch *batch = result->worker->batch;
    return result->pad_to_longest ? batch->columns
                                  : wp_padded_length(&batch->options, wp_row_length(row));
}

// The batch's work without the GIL, which is taken back now and then to run signal handlers.
typedef struct wp_py_absence {
    wp_batch *batch;
    PyThreadState *state;
    double last_seen;
    bool has_raised;
} wp_py_absence;

void wp_py_leave(wp_py_absence *absence, wp_batch *batch, size_t bytes);

// False if a handler has raised an exception.
bool wp_py_come_back(wp_py_absence *absence);

// Takes (model, inputs, options, names), encodes the inputs, and returns what `write` makes of the
// result. The options are an _arguments.Options.
PyObject *wp_py_serve(PyObject *const *arguments, Py_ssize_t given,
                      PyObject *(*write)(const wp_py_result *result));

#endif
