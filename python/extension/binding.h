// What the files of wordpiece._core share. The module is private: wordpiece/_core.pyi lists its
// functions, and the Python files beside it make the interface that users see.
//
// Functions here fail as Python's own do, with an exception set. Handles are capsules.
#ifndef WP_PYTHON_BINDING_H
#define WP_PYTHON_BINDING_H

#include <pyconfig.h>

// Free-threaded Python has no stable ABI.
#if !defined(Py_LIMITED_API) && !defined(Py_GIL_DISABLED)
#define Py_LIMITED_API 0x030B0000 // The first stable ABI with the buffer protocol.
#endif
#define PY_SSIZE_T_CLEAN
#include <Python.h>

#include "base/buffer.h"

#include <stdlib.h>
#include <string.h>

// Each file's functions, up to an empty entry.
extern PyMethodDef wp_py_model_functions[];
extern PyMethodDef wp_py_hub_functions[];
extern PyMethodDef wp_py_column_functions[];
extern PyMethodDef wp_py_input_functions[];
extern PyMethodDef wp_py_list_functions[];
extern PyMethodDef wp_py_array_functions[];
extern PyMethodDef wp_py_flat_functions[];
extern PyMethodDef wp_py_chunk_functions[];
extern PyMethodDef wp_py_entity_functions[];
extern PyMethodDef wp_py_qa_functions[];
extern PyMethodDef wp_py_job_functions[];
extern PyMethodDef wp_py_shard_functions[];

// The entry of a function that takes its arguments as an array, which saves a tuple and its
// parsing.
#define WP_PY_FAST_FUNCTION(name)                                                                  \
    {                                                                                              \
#name, (PyCFunction)(void (*)(void))(name), METH_FASTCALL, NULL                            \
    }

bool wp_py_has_arguments(Py_ssize_t given, Py_ssize_t least);

// Sets the exception that fits the error's status, and returns NULL.
PyObject *wp_py_raise(const wp_error *error);

// Passes on the outcome of a library call, and raises its error if it failed.
static inline bool wp_py_require(bool succeeded, const wp_error *error)
{
    if (!succeeded) {
        wp_py_raise(error);
    }
    return succeeded;
}

static inline bool wp_py_check(wp_status status, const wp_error *error)
{
    return wp_py_require(status == WP_OK, error);
}

// Invalid UTF-8 becomes U+FFFD.
PyObject *wp_py_str(wp_text text);

// These take over the reference to `item`, which may be NULL after a failed call.
bool wp_py_append(PyObject *list, PyObject *item);
bool wp_py_put(PyObject *dict, PyObject *key, PyObject *item);

// Returns `object` after success. Otherwise it drops the object, and returns NULL.
PyObject *wp_py_finish(PyObject *object, bool succeeded);

// For the "O&" of PyArg_ParseTuple: any integer but a negative one, to size_t.
int wp_py_to_size(PyObject *object, void *size);

// Lets other Python threads run during the work on so many bytes of text.
PyThreadState *wp_py_release_gil(size_t bytes);
void wp_py_restore_gil(PyThreadState *state);

#endif
