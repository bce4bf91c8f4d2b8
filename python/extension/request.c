#include "request.h"

#include "base/cpu.h"

// Interned, as the names in Python's source are, so that they mostly match by their address.
static PyObject *field_names[WP_PY_FIELD_COUNT];

bool wp_py_fields_init(void)
{
    static const char *const names[WP_PY_FIELD_COUNT] = {
        [WP_PY_IDS] = "input_ids",
        [WP_PY_TYPE_IDS] = "token_type_ids",
        [WP_PY_ATTENTION_MASK] = "attention_mask",
        [WP_PY_SPECIAL_TOKENS_MASK] = "special_tokens_mask",
        [WP_PY_OFFSETS] = "offset_mapping",
        [WP_PY_WORD_IDS] = "word_ids",
        [WP_PY_SEQUENCE_IDS] = "sequence_ids",
        [WP_PY_LENGTH] = "length",
        [WP_PY_INPUT_INDEX] = "overflow_to_sample_mapping",
    };
    for (size_t field = 0; field < WP_PY_FIELD_COUNT; field++) {
        field_names[field] = PyUnicode_InternFromString(names[field]);
        if (field_names[field] == NULL) {
            return false;
        }
    }
    return true;
}

static bool want_field(wp_py_result *result, PyObject *name)
{
    for (int by_value = 0; by_value <= PyUnicode_CheckExact(name); by_value++) {
        for (size_t field = 0; field < WP_PY_FIELD_COUNT; field++) {
            PyObject *known = field_names[field];
            if (by_value ? PyUnicode_Compare(name, known) == 0 : name == known) {
                result->names[field] = known;
                return true;
            }
        }
    }
    PyErr_SetObject(PyExc_KeyError, name);
    return false;
}

static bool want_fields(wp_py_result *result, PyObject *names)
{
    Py_ssize_t count = PyTuple_Size(names);
    bool known = count >= 0;
    for (Py_ssize_t i = 0; known && i < count; i++) {
        known = want_field(result, PyTuple_GetItem(names, i));
    }
    return known;
}

// The fields of _arguments.Options.
enum {
    ADD_SPECIAL_TOKENS,
    OVERFLOWS,
    TRUNCATION,
    TRUNCATION_SIDE,
    MAX_LENGTH,
    OVERLAP,
    PAD_TO_LONGEST,
    PADDING_SIDE,
    PAD_TO_LENGTH,
    PAD_TO_MULTIPLE,
    THREADS,
    LONGEST_ROW,
    OPTION_COUNT,
};

// PyArg_ParseTuple would take as long as tokenizing a short text.
static bool read_options(PyObject *tuple, size_t values[OPTION_COUNT])
{
    for (Py_ssize_t i = 0; i < OPTION_COUNT; i++) {
        PyObject *item = PyTuple_GetItem(tuple, i);
        if (item == NULL) {
            return false;
        }
        if (i == ADD_SPECIAL_TOKENS || i == OVERFLOWS || i == PAD_TO_LONGEST) {
            int truth = PyObject_IsTrue(item);
            if (truth < 0) {
                return false;
            }
            values[i] = (size_t)truth;
        } else if (!wp_py_to_size(item, &values[i])) {
            return false;
        }
    }
    return true;
}

static bool check_lengths(const wp_batch *batch, size_t longest, wp_error *error)
{
    for (size_t i = 0; i < batch->share_count; i++) {
        const wp_batch_share *share = &batch->shares[i];
        wp_renderer renderer;
        const wp_row *rows = wp_share_rows(batch, share, &renderer);
        for (const wp_row *row = rows; row < rows + share->rows.length; row++) {
            if (wp_row_length(row) > longest) {
                return wp_fail(error, WP_ERROR_ARGUMENT,
                               "input %zu has %zu tokens, more than the max_length of %zu: pass "
                               "truncation=True, or a larger max_length",
                               (size_t)row->input, wp_row_length(row), longest);
            }
        }
    }
    return true;
}

// Seldom, since a busy Python thread gives up the GIL only after milliseconds.
static bool run_signal_handlers(void *context)
{
    const double interval = 0.1;
    wp_py_absence *absence = context;
    if (wp_clock_seconds() - absence->last_seen >= interval) {
        PyEval_RestoreThread(absence->state);
        absence->has_raised = PyErr_CheckSignals() != 0;
        absence->state = PyEval_SaveThread();
        absence->last_seen = wp_clock_seconds();
    }
    return absence->has_raised;
}

void wp_py_leave(wp_py_absence *absence, wp_batch *batch, size_t bytes)
{
    const size_t worth_hearing = 1 << 20;
    *absence = (wp_py_absence){.batch = batch, .state = wp_py_release_gil(bytes)};
    if (absence->state != NULL && bytes >= worth_hearing) {
        absence->last_seen = wp_clock_seconds();
        batch->interruption = (wp_interruption){run_signal_handlers, absence};
    }
}

bool wp_py_come_back(wp_py_absence *absence)
{
    absence->batch->interruption = (wp_interruption){0};
    wp_py_restore_gil(absence->state);
    return !absence->has_raised;
}

static bool encode(const wp_py_result *result, const wp_py_inputs *inputs,
                   const size_t values[OPTION_COUNT])
{
    bool with_offsets = result->names[WP_PY_OFFSETS] || result->names[WP_PY_WORD_IDS];
    wp_encode_options options = {
        .size = sizeof options,
        .omit_special_tokens = !values[ADD_SPECIAL_TOKENS],
        .split_into_words = inputs->split_into_words,
        .overflow = values[OVERFLOWS],
        .truncation = (wp_truncation)values[TRUNCATION],
        .truncation_side = (wp_side)values[TRUNCATION_SIDE],
        .padding_side = (wp_side)values[PADDING_SIDE],
        .offsets = with_offsets ? WP_CODE_POINTS : WP_NO_OFFSETS,
        .max_length = values[MAX_LENGTH],
        .overlap = values[OVERLAP],
        .pad_to_length = values[PAD_TO_LENGTH],
        .pad_to_multiple = values[PAD_TO_MULTIPLE],
    };
    wp_error error;
    size_t rows = 0;
    size_t columns = 0;
    wp_py_absence absence;
    wp_py_leave(&absence, result->worker->batch, inputs->texts.bytes);
    wp_status status = wp_batch_encode(result->worker->batch, inputs->items, inputs->count,
                                       &options, &rows, &columns, &error);
    if (!wp_py_come_back(&absence)) {
        return false;
    }
    size_t longest = values[LONGEST_ROW];
    bool fits =
        status == WP_OK && (longest == 0 || check_lengths(result->worker->batch, longest, &error));
    return wp_py_require(fits, &error);
}

PyObject *wp_py_serve(PyObject *const *arguments, Py_ssize_t given,
                      PyObject *(*write)(const wp_py_result *result))
{
    wp_py_model *model = NULL;
    const wp_py_inputs *inputs = NULL;
    size_t options[OPTION_COUNT];
    wp_py_result result = {.arguments = arguments};
    if (!wp_py_has_arguments(given, 4) || !wp_py_to_model(arguments[0], &model) ||
        !wp_py_to_inputs(arguments[1], &inputs) || !read_options(arguments[2], options) ||
        !want_fields(&result, arguments[3])) {
        return NULL;
    }
    result.pad_to_longest = options[PAD_TO_LONGEST];
    result.worker = wp_py_borrow(model, WP_ROLE_BATCH, options[THREADS]);
    if (result.worker == NULL) {
        return NULL;
    }
    PyObject *written = encode(&result, inputs, options) ? write(&result) : NULL;
    wp_py_trim(result.worker, inputs->texts.bytes + inputs->count * sizeof(wp_row));
    wp_py_give_back(model, result.worker);
    return written;
}
