// The command's jobs, such as `squad`.
#include "arrow_host.h"
#include "share.h"

#include "base/text.h"
#include "commands/commands.h"

typedef struct job_host {
    PyObject *events; // A list of (kind, split, data), which Python deals with afterwards.
    Py_buffer stop;   // One byte, which another thread sets.
    wp_py_arrow_host arrow;
    wp_py_share share;
    bool lost_event;
} job_host;

static bool record(job_host *host, const char *kind, const char *split, wp_text data)
{
    PyGILState_STATE state = PyGILState_Ensure();
    const char *bytes = data.length == 0 ? "" : data.data;
    PyObject *event = Py_BuildValue("ssy#", kind, split, bytes, (Py_ssize_t)data.length);
    if (!wp_py_append(host->events, event)) {
        PyErr_Clear();
        host->lost_event = true;
    }
    PyGILState_Release(state);
    return !host->lost_event;
}

static void on_warning(void *host, const char *line)
{
    record(host, "warning", "", wp_text_of(line));
}

static void on_summary(void *host, const char *line)
{
    record(host, "summary", "", wp_text_of(line));
}

static bool on_output(void *host, const void *data, size_t size, wp_error *error)
{
    return record(host, "output", "", (wp_text){data, size}) || wp_fail_memory(error);
}

static bool on_manifest(void *host, const char *split, wp_text json, wp_error *error)
{
    return record(host, "manifest", split, json) || wp_fail_memory(error);
}

static bool is_cancelled(void *context)
{
    const job_host *host = context;
    return __atomic_load_n((const char *)host->stop.buf, __ATOMIC_RELAXED) != 0;
}

static int to_command(PyObject *name, void *command)
{
    const char *text = PyUnicode_AsUTF8AndSize(name, NULL);
    const wp_command *found = text == NULL ? NULL : wp_command_find(text);
    if (text != NULL && found == NULL) {
        PyErr_SetObject(PyExc_KeyError, name);
    }
    *(const wp_command **)command = found;
    return found != NULL;
}

// Each item is (name, value). An operand has None for its name.
static bool set_flags(wp_job *job, PyObject *flags)
{
    for (Py_ssize_t i = 0; i < PyList_Size(flags); i++) {
        const char *name = NULL;
        const char *value = NULL;
        if (!PyArg_ParseTuple(PyList_GetItem(flags, i), "zy", &name, &value)) {
            return false;
        }
        wp_error error;
        bool set =
            name ? wp_job_set(job, name, value, &error) : wp_job_add_operand(job, value, &error);
        if (!wp_py_require(set, &error)) {
            return false;
        }
    }
    return true;
}

static bool run_on(job_host *host, const wp_command *command, PyObject *flags)
{
    wp_host callbacks = {
        .context = host,
        .warn = on_warning,
        .summarize = on_summary,
        .cancelled = is_cancelled,
        .write = on_output,
        .manifest = on_manifest,
        .arrow = &host->arrow.host,
        .share = host->share.deliver != NULL ? &host->share.share : NULL,
    };
    wp_error error;
    wp_job *job = NULL;
    bool done = wp_py_require(wp_job_new(command, &callbacks, &job, &error), &error) &&
                set_flags(job, flags);
    if (done) {
        PyThreadState *state = PyEval_SaveThread();
        done = wp_job_run(job, &error) && (!host->lost_event || wp_fail_memory(&error));
        PyEval_RestoreThread(state);
        wp_py_require(done, &error);
    }
    wp_job_free(job);
    return done;
}

static PyObject *run_job(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    const wp_command *command = NULL;
    PyObject *flags = NULL;
    PyObject *tables = NULL;
    job_host host = {0};
    if (!PyArg_ParseTuple(arguments, "O&O!O!O!w*|O&", to_command, &command, &PyList_Type, &flags,
                          &PyDict_Type, &tables, &PyList_Type, &host.events, &host.stop,
                          wp_py_to_share, &host.share)) {
        return NULL;
    }
    bool done = wp_py_arrow_host_init(&host.arrow, tables) && run_on(&host, command, flags);
    wp_py_arrow_host_free(&host.arrow);
    PyBuffer_Release(&host.stop);
    return done ? Py_NewRef(Py_None) : NULL;
}

// "paths", "boolean" or "value", or None if the command has no such flag.
static PyObject *flag_kind(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    const wp_command *command = NULL;
    const char *name = NULL;
    if (!PyArg_ParseTuple(arguments, "O&s", to_command, &command, &name)) {
        return NULL;
    }
    const wp_flag *flag = wp_command_flag(command, wp_text_of(name));
    if (flag == NULL) {
        return Py_NewRef(Py_None);
    }
    if (flag->type == WP_FLAG_PATHS) {
        return PyUnicode_FromString("paths");
    }
    return PyUnicode_FromString(wp_flag_is_boolean(flag) ? "boolean" : "value");
}

// Raises what a job would of a flag's name or value, and runs nothing.
static PyObject *check_flags(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    const wp_command *command = NULL;
    PyObject *flags = NULL;
    if (!PyArg_ParseTuple(arguments, "O&O!", to_command, &command, &PyList_Type, &flags)) {
        return NULL;
    }
    wp_error error;
    wp_job *job = NULL;
    bool ok = wp_py_require(wp_job_new(command, &(wp_host){0}, &job, &error), &error) &&
              set_flags(job, flags);
    wp_job_free(job);
    return ok ? Py_NewRef(Py_None) : NULL;
}

// The files that a path, a folder or a glob stands for in a job.
static PyObject *expand_path(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    const char *pattern = NULL;
    if (!PyArg_ParseTuple(arguments, "y", &pattern)) {
        return NULL;
    }
    wp_error error;
    wp_storage *storage = NULL;
    wp_strings paths = {0};
    PyThreadState *state = PyEval_SaveThread();
    bool ok =
        wp_storage_new(&storage, &error) && wp_storage_expand(storage, pattern, &paths, &error);
    wp_storage_free(storage);
    PyEval_RestoreThread(state);
    PyObject *list = ok ? PyList_New(0) : wp_py_raise(&error);
    ok = list != NULL;
    for (size_t i = 0; ok && i < paths.count; i++) {
        ok = wp_py_append(list, PyUnicode_DecodeFSDefault(paths.items[i]));
    }
    wp_strings_free(&paths);
    return wp_py_finish(list, ok);
}

PyMethodDef wp_py_job_functions[] = {
    {"run_job", run_job, METH_VARARGS, NULL},
    {"flag_kind", flag_kind, METH_VARARGS, NULL},
    {"check_flags", check_flags, METH_VARARGS, NULL},
    {"expand_path", expand_path, METH_VARARGS, NULL},
    {0},
};
