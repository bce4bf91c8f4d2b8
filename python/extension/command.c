// The command line, for the `wordpiece` that pip installs. It is a second module in the file of
// wordpiece._core, which can be loaded without the package and without NumPy.
#include "../../cli/command_line.h"
#include "arrow_host.h"
#include "credentials.h"
#include "hub.h"
#include "storage/storage.h"

#include <signal.h>

PyMODINIT_FUNC PyInit__command(void);

static int run_with_host(int count, char **arguments)
{
    (void)signal(SIGPIPE, SIG_DFL); // Python ignores it, unlike a C program.
    wp_py_arrow_host arrow;
    wp_py_arrow_host_init(&arrow, NULL);
    PyThreadState *state = PyEval_SaveThread();
    int status = wp_command_line_run(count, arguments, &arrow.host);
    PyEval_RestoreThread(state);
    wp_py_arrow_host_free(&arrow);
    return status;
}

// Takes argv as bytes, and returns the exit status.
static PyObject *run(PyObject *Py_UNUSED(module), PyObject *given)
{
    Py_ssize_t count = PyTuple_Size(given);
    char **arguments = (char **)calloc((size_t)count + 1, sizeof *arguments);
    if (arguments == NULL) {
        return PyErr_NoMemory();
    }
    bool ok = true;
    for (Py_ssize_t i = 0; ok && i < count; i++) {
        arguments[i] = PyBytes_AsString(PyTuple_GetItem(given, i));
        ok = arguments[i] != NULL;
    }
    PyObject *status = ok ? PyLong_FromLong(run_with_host((int)count, arguments)) : NULL;
    free((void *)arguments);
    return status;
}

PyMODINIT_FUNC PyInit__command(void)
{
    static PyMethodDef functions[] = {{"run", run, METH_VARARGS, NULL}, {0}};
    static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "_command",
                                     .m_methods = functions};
    wp_py_credentials_init();
    wp_storage_set_model_downloader(wp_py_download_model);
    PyObject *module = PyModule_Create(&definition);
    bool ok = module != NULL;
#ifdef Py_GIL_DISABLED
    ok = ok && PyUnstable_Module_SetGIL(module, Py_MOD_GIL_NOT_USED) == 0;
#endif
    return wp_py_finish(module, ok);
}
