#include "model.h"

#include "model/files.h"
#include "model/template.h"
#include "storage/storage.h"

#include <sched.h>

static const char capsule_name[] = "wordpiece.Model";

int wp_py_to_model(PyObject *object, void *model)
{
    wp_py_model *found = PyCapsule_GetPointer(object, capsule_name);
    *(wp_py_model **)model = found;
    return found != NULL;
}

static wp_status equip(wp_py_worker *worker, const wp_tokenizer *tokenizer, wp_error *error)
{
    switch (worker->role) {
    case WP_ROLE_BATCH:
        return wp_batch_new(tokenizer, worker->threads, &worker->batch, error);
    case WP_ROLE_QA:
        return wp_qa_new(tokenizer, &worker->qa, error);
    default:
        return wp_encoder_new(tokenizer, &worker->encoder, error);
    }
}

// Python forks only once every other thread is at a safe point, and none lies within this lock.
static void lock_idle(wp_py_model *model)
{
#ifdef Py_GIL_DISABLED
    while (atomic_exchange_explicit(&model->is_locked, true, memory_order_acquire)) {
        sched_yield();
    }
#else
    (void)model;
#endif
}

static void unlock_idle(wp_py_model *model)
{
    atomic_store_explicit(&model->is_locked, false, memory_order_release);
}

static wp_py_worker *take_idle(wp_py_model *model, wp_py_role role, size_t threads)
{
    lock_idle(model);
    wp_py_worker **link = &model->idle;
    while (*link != NULL && ((*link)->role != role || (*link)->threads != threads)) {
        link = &(*link)->next;
    }
    wp_py_worker *worker = *link;
    if (worker != NULL) {
        *link = worker->next;
    }
    unlock_idle(model);
    return worker;
}

wp_py_worker *wp_py_borrow(wp_py_model *model, wp_py_role role, size_t threads)
{
    wp_py_worker *worker = take_idle(model, role, threads);
    if (worker != NULL) {
        return worker;
    }
    worker = malloc(sizeof *worker);
    if (worker == NULL) {
        PyErr_NoMemory();
        return NULL;
    }
    *worker = (wp_py_worker){.role = role, .threads = threads};
    wp_error error;
    if (!wp_py_check(equip(worker, model->tokenizer, &error), &error)) {
        free(worker);
        return NULL;
    }
    return worker;
}

void wp_py_give_back(wp_py_model *model, wp_py_worker *worker)
{
    lock_idle(model);
    worker->next = model->idle;
    model->idle = worker;
    unlock_idle(model);
}

void wp_py_trim(wp_py_worker *worker, size_t bytes)
{
    const size_t huge = (size_t)16 << 20;
    if (bytes >= huge && worker->role == WP_ROLE_BATCH) {
        wp_batch_trim(worker->batch);
    } else if (bytes >= huge) {
        wp_encoder_trim(worker->encoder);
        wp_tokens_free(&worker->tokens);
    }
}

static void free_worker(wp_py_worker *worker)
{
    wp_encoder_free(worker->encoder);
    wp_batch_free(worker->batch);
    wp_qa_free(worker->qa);
    wp_tokens_free(&worker->tokens);
    for (size_t i = 0; i < worker->numbers.count; i++) {
        Py_XDECREF(worker->numbers.items[i]);
    }
    free((void *)worker->numbers.items);
    free(worker);
}

static void free_model(PyObject *capsule)
{
    wp_py_model *model = PyCapsule_GetPointer(capsule, capsule_name);
    while (model->idle != NULL) {
        wp_py_worker *worker = model->idle;
        model->idle = worker->next;
        free_worker(worker);
    }
    wp_tokenizer_free(model->tokenizer);
    free(model);
}

static PyObject *files_to_python(const wp_model_files *files)
{
    PyObject *contents = PyDict_New();
    bool filled = contents != NULL;
    for (size_t i = 0; filled && i < WP_MODEL_FILE_COUNT; i++) {
        const wp_buffer *file = &files->contents[i];
        if (file->data != NULL) {
            PyObject *bytes = PyBytes_FromStringAndSize(file->data, (Py_ssize_t)file->length);
            filled =
                bytes != NULL && PyDict_SetItemString(contents, wp_model_file_names[i], bytes) == 0;
            Py_XDECREF(bytes);
        }
    }
    return Py_BuildValue("yNN", files->name.data, PyBool_FromLong(files->is_folder),
                         wp_py_finish(contents, filled));
}

static PyObject *find_files(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    const char *name = NULL;
    if (!PyArg_ParseTuple(arguments, "y", &name)) {
        return NULL;
    }
    wp_error error;
    wp_storage *storage = NULL;
    wp_model_files files = {0};
    PyThreadState *state = PyEval_SaveThread();
    bool found =
        wp_storage_new(&storage, &error) && wp_storage_find_model(storage, name, &files, &error);
    wp_storage_free(storage);
    PyEval_RestoreThread(state);
    PyObject *result = found ? files_to_python(&files) : wp_py_raise(&error);
    wp_model_files_free(&files);
    return result;
}

int wp_py_to_files(PyObject *object, void *address)
{
    wp_model_files *files = address;
    int is_folder = 0;
    PyObject *contents = NULL;
    if (!PyArg_ParseTuple(object, "ypO!", &files->name.data, &is_folder, &PyDict_Type, &contents)) {
        return 0;
    }
    files->name.length = strlen(files->name.data);
    files->is_folder = is_folder;
    for (size_t i = 0; i < WP_MODEL_FILE_COUNT; i++) {
        PyObject *bytes = PyDict_GetItemString(contents, wp_model_file_names[i]);
        Py_ssize_t length = 0;
        if (bytes != NULL && PyBytes_AsStringAndSize(bytes, &files->contents[i].data, &length)) {
            return 0;
        }
        files->contents[i].length = (size_t)length;
    }
    return 1;
}

static int to_switch(PyObject *object, void *value)
{
    int truth = PyObject_IsTrue(object);
    wp_switch given = truth ? WP_ON : WP_OFF;
    *(wp_switch *)value = object == Py_None ? WP_DEFAULT : given;
    return truth >= 0;
}

static PyObject *wrap_tokenizer(wp_tokenizer *tokenizer)
{
    wp_py_model *model = calloc(1, sizeof *model);
    PyObject *capsule = model ? PyCapsule_New(model, capsule_name, free_model) : PyErr_NoMemory();
    if (model == NULL || capsule == NULL) {
        free(model);
        wp_tokenizer_free(tokenizer);
        return NULL;
    }
    model->tokenizer = tokenizer;
    return capsule;
}

static PyObject *build_model(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    wp_model_files files = {0};
    wp_tokenizer_options options = {.size = sizeof options};
    int dialect = 0;
    size_t max_word_length = 0;
    if (!PyArg_ParseTuple(arguments, "O&iO&O&O&O&O&", wp_py_to_files, &files, &dialect, to_switch,
                          &options.lower_case, to_switch, &options.strip_accents, to_switch,
                          &options.split_cjk, to_switch, &options.split_special_tokens,
                          wp_py_to_size, &max_word_length)) {
        return NULL;
    }
    options.dialect = (wp_dialect)dialect;
    options.max_word_length = (uint32_t)wp_min(max_word_length, UINT32_MAX);
    wp_error error;
    wp_tokenizer *tokenizer = NULL;
    PyThreadState *state = PyEval_SaveThread();
    bool built = wp_tokenizer_build(&files, &options, &tokenizer, &error);
    PyEval_RestoreThread(state);
    return built ? wrap_tokenizer(tokenizer) : wp_py_raise(&error);
}

static PyObject *is_on(wp_switch value)
{
    return value == WP_ON ? Py_True : Py_False;
}

static PyObject *describe(PyObject *Py_UNUSED(module), PyObject *capsule)
{
    wp_py_model *model = NULL;
    if (!wp_py_to_model(capsule, &model)) {
        return NULL;
    }
    const wp_tokenizer *tokenizer = model->tokenizer;
    const wp_tokenizer_options *settings = wp_tokenizer_settings(tokenizer);
    int special_ids[WP_SPECIAL_MASK + 1];
    for (size_t i = 0; i < WP_COUNT_OF(special_ids); i++) {
        special_ids[i] = wp_tokenizer_special_id(tokenizer, (wp_special)i);
    }
    return Py_BuildValue(
        "n(iiiii)(nn)OOOOz", (Py_ssize_t)wp_tokenizer_size(tokenizer), special_ids[0],
        special_ids[1], special_ids[2], special_ids[3], special_ids[4],
        (Py_ssize_t)wp_template_length(wp_tokenizer_template(tokenizer, false)),
        (Py_ssize_t)wp_template_length(wp_tokenizer_template(tokenizer, true)),
        is_on(settings->lower_case), is_on(settings->strip_accents), is_on(settings->split_cjk),
        is_on(settings->split_special_tokens), wp_tokenizer_warning(tokenizer));
}

static PyObject *vocab_text(PyObject *Py_UNUSED(module), PyObject *capsule)
{
    wp_py_model *model = NULL;
    if (!wp_py_to_model(capsule, &model)) {
        return NULL;
    }
    wp_text text = wp_tokenizer_vocab_text(model->tokenizer);
    return PyBytes_FromStringAndSize(text.data, (Py_ssize_t)text.length);
}

static PyObject *all_tokens(PyObject *Py_UNUSED(module), PyObject *capsule)
{
    wp_py_model *model = NULL;
    PyObject *tokens = wp_py_to_model(capsule, &model) ? PyList_New(0) : NULL;
    bool filled = tokens != NULL;
    for (size_t id = 0; filled && id < wp_tokenizer_size(model->tokenizer); id++) {
        filled = wp_py_append(tokens, wp_py_str(wp_tokenizer_token(model->tokenizer, (int32_t)id)));
    }
    return wp_py_finish(tokens, filled);
}

static PyObject *all_labels(PyObject *Py_UNUSED(module), PyObject *capsule)
{
    wp_py_model *model = NULL;
    PyObject *labels = wp_py_to_model(capsule, &model) ? PyList_New(0) : NULL;
    bool filled = labels != NULL;
    for (size_t id = 0; filled && id < wp_tokenizer_label_count(model->tokenizer); id++) {
        filled = wp_py_append(labels, wp_py_str(wp_tokenizer_label(model->tokenizer, id)));
    }
    return wp_py_finish(labels, filled);
}

static PyObject *token_of_id(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    wp_py_model *model = NULL;
    int id = 0;
    if (!PyArg_ParseTuple(arguments, "O&i", wp_py_to_model, &model, &id)) {
        return NULL;
    }
    wp_text token = wp_tokenizer_token(model->tokenizer, id);
    return token.data == NULL ? Py_NewRef(Py_None) : wp_py_str(token);
}

static PyObject *id_of_token(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    wp_py_model *model = NULL;
    const char *token = NULL;
    Py_ssize_t length = 0;
    if (!PyArg_ParseTuple(arguments, "O&s#", wp_py_to_model, &model, &token, &length)) {
        return NULL;
    }
    return PyLong_FromLong(wp_tokenizer_id(model->tokenizer, (wp_text){token, (size_t)length}));
}

static PyObject *decode(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    wp_py_model *model = NULL;
    Py_buffer ids;
    int skip_special_tokens = 0;
    if (!PyArg_ParseTuple(arguments, "O&y*p", wp_py_to_model, &model, &ids, &skip_special_tokens)) {
        return NULL;
    }
    wp_decode_options options = {.size = sizeof options,
                                 .skip_special_tokens = skip_special_tokens};
    wp_error error;
    wp_buffer text = {0};
    size_t count = (size_t)ids.len / sizeof(int32_t);
    bool decoded = wp_decode_into(model->tokenizer, ids.buf, count, &options, &text, &error);
    PyObject *result = decoded ? wp_py_str(wp_buffer_text(&text)) : wp_py_raise(&error);
    wp_buffer_free(&text);
    PyBuffer_Release(&ids);
    return result;
}

PyMethodDef wp_py_model_functions[] = {
    {"find_files", find_files, METH_VARARGS, NULL},
    {"build_model", build_model, METH_VARARGS, NULL},
    {"describe", describe, METH_O, NULL},
    {"vocab_text", vocab_text, METH_O, NULL},
    {"all_tokens", all_tokens, METH_O, NULL},
    {"all_labels", all_labels, METH_O, NULL},
    {"token_of_id", token_of_id, METH_VARARGS, NULL},
    {"id_of_token", id_of_token, METH_VARARGS, NULL},
    {"decode", decode, METH_VARARGS, NULL},
    {0},
};
