// Models of the Hugging Face hub. C reads its cache, and wordpiece._hub fills that.
#include "binding.h"

#include "hub.h"
#include "model/hub_cache.h"
#include "storage/storage.h"

static PyObject *cached_folder(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    wp_hub_model model = {0};
    if (!PyArg_ParseTuple(arguments, "szzz", &model.id, &model.cache, &model.revision,
                          &model.subfolder)) {
        return NULL;
    }
    wp_error error;
    wp_model_files files = {0};
    bool found = wp_hub_cache_try(&model, &files, &error) &&
                 (wp_model_files_have_vocabulary(&files) ||
                  wp_fail(&error, WP_ERROR_NOT_FOUND,
                          "%s: no such vocabulary. It is no file, no folder, and the Hugging Face "
                          "cache has no tokenizer.json or vocab.txt for it",
                          model.id));
    PyObject *folder = found ? PyUnicode_DecodeFSDefault(files.name.data) : wp_py_raise(&error);
    wp_model_files_free(&files);
    return folder;
}

PyMethodDef wp_py_hub_functions[] = {
    {"cached_folder", cached_folder, METH_VARARGS, NULL},
    {0},
};

bool wp_py_download_model(const char *id, wp_error *error)
{
    PyGILState_STATE state = PyGILState_Ensure();
    PyObject *module = PyImport_ImportModule("wordpiece._hub");
    PyObject *excuse = module == NULL ? NULL : PyObject_CallMethod(module, "try_download", "s", id);
    bool ok = excuse == Py_None;
    const char *text = excuse == NULL || ok ? NULL : PyUnicode_AsUTF8AndSize(excuse, NULL);
    PyErr_Clear();
    if (text != NULL) {
        wp_error not_found = *error;
        wp_error_set(error, not_found.status, 0, "%s. %s", not_found.message, text);
    }
    Py_XDECREF(excuse);
    Py_XDECREF(module);
    PyGILState_Release(state);
    return ok;
}
