// For wordpiece.beam: the warnings that the command gives about a model and a whole run.
#include "model.h"

#include "base/text.h"
#include "tasks/squad/serialize.h"
#include "convert/model_checks.h"
#include "job/shared_flags.h"

static void append_warning(void *list, const char *line)
{
    if (!PyErr_Occurred()) {
        wp_py_append(list, wp_py_str(wp_text_of(line)));
    }
}

// The checks speak through a job, which is never run. Their advice depends on whether the user
// named a model.
static bool start_checks(PyObject *warnings, bool is_named, wp_job **job)
{
    static const wp_command checks = {
        .name = "beam",
        .settings_size = sizeof(wp_tokenizer_choice),
        .groups = {{NULL, wp_tokenizer_flags, 0}},
    };
    const wp_host host = {.context = warnings, .warn = append_warning};
    wp_error error;
    return warnings != NULL &&
           wp_py_require(wp_job_new(&checks, &host, job, &error) &&
                             (!is_named || wp_job_set(*job, "vocab_file", "named", &error)),
                         &error);
}

static PyObject *check_model(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    wp_py_model *model = NULL;
    size_t length = 0;
    if (!PyArg_ParseTuple(arguments, "O&O&", wp_py_to_model, &model, wp_py_to_size, &length)) {
        return NULL;
    }
    PyObject *warnings = PyList_New(0);
    wp_job *job = NULL;
    if (start_checks(warnings, false, &job)) {
        wp_check_model(job, model->tokenizer, length);
    }
    wp_job_free(job);
    return wp_py_finish(warnings, !PyErr_Occurred());
}

static PyObject *check_totals(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    wp_py_model *model = NULL;
    int is_named = 0;
    unsigned long long unknown = 0;
    unsigned long long tokens = 0;
    unsigned long long correctable = 0;
    unsigned long long answerable = 0;
    if (!PyArg_ParseTuple(arguments, "O&p(KK)(KK)", wp_py_to_model, &model, &is_named, &unknown,
                          &tokens, &correctable, &answerable)) {
        return NULL;
    }
    PyObject *warnings = PyList_New(0);
    wp_job *job = NULL;
    if (start_checks(warnings, is_named, &job)) {
        wp_check_unknown_tokens(job, model->tokenizer, "the input", unknown, tokens);
        wp_squad_check_alignment(job, correctable, answerable);
    }
    wp_job_free(job);
    return wp_py_finish(warnings, !PyErr_Occurred());
}

PyMethodDef wp_py_check_functions[] = {
    {"check_model", check_model, METH_VARARGS, NULL},
    {"check_totals", check_totals, METH_VARARGS, NULL},
    {0},
};
