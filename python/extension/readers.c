// The command's readers over bytes that Python fetches, for wordpiece.beam.
#include "binding.h"

#include "base/text.h"
#include "input/blocks.h"
#include "job/table_flags.h"
#include "tasks/classify/columns.h"
#include "tasks/labels/label_list.h"
#include "tasks/labels/labels.h"
#include "tasks/squad/reader.h"

enum { BATCH_SIZE = 256 << 10 };

// It holds one of the three readers, which opens at the first read.
typedef struct reader {
    wp_source source; // The pass that is under way.
    wp_byte_stream stream;
    PyObject *arguments;  // Keeps alive all that was borrowed from them.
    PyObject *start_pass; // Returns an iterator over the file's bytes, in chunks.
    PyObject *chunks;
    PyObject *chunk;
    wp_text unread; // In that chunk.
    bool ended;

    wp_text_file *file;
    wp_block_reader blocks;
    wp_block lines;

    wp_squad_reader *squad;
    wp_squad_batch paragraphs;

    wp_table table;
    wp_table_choice choice;
    bool is_later_part;
    wp_column_flags columns;
    wp_selection selection;
    wp_table_batch rows;
} reader;

// Python's exception stays set while the library unwinds, and is raised in place of its error.
static bool check_python(wp_error *error)
{
    return !PyErr_Occurred() || wp_fail(error, WP_ERROR_IO, "Python raised an exception");
}

static bool read_pass(wp_source *source, void *data, size_t capacity, size_t *count,
                      wp_error *error)
{
    reader *self = (reader *)source;
    *count = 0;
    while (self->unread.length == 0) {
        Py_CLEAR(self->chunk);
        self->chunk = PyErr_Occurred() ? NULL : PyIter_Next(self->chunks);
        if (self->chunk == NULL || PyBytes_Size(self->chunk) < 0) {
            return check_python(error);
        }
        self->unread = (wp_text){PyBytes_AsString(self->chunk), (size_t)PyBytes_Size(self->chunk)};
    }
    *count = wp_min(capacity, self->unread.length);
    memcpy(data, self->unread.data, *count);
    self->unread = wp_text_slice(self->unread, *count, self->unread.length);
    return true;
}

static void close_pass(wp_source *source)
{
    reader *self = (reader *)source;
    Py_CLEAR(self->chunks);
    Py_CLEAR(self->chunk);
    self->unread = (wp_text){0};
}

static bool open_pass(void *context, wp_source **source, wp_error *error)
{
    reader *self = context;
    self->source = (wp_source){read_pass, close_pass, self->stream.name, -1};
    self->chunks = PyErr_Occurred() ? NULL : PyObject_CallNoArgs(self->start_pass);
    *source = &self->source;
    return check_python(error);
}

static const char reader_name[] = "wordpiece.Reader";

static void free_reader(PyObject *capsule)
{
    reader *self = PyCapsule_GetPointer(capsule, reader_name);
    wp_block_reader_free(&self->blocks);
    wp_buffer_free(&self->lines.text);
    wp_text_file_close(self->file);
    wp_squad_batch_free(&self->paragraphs);
    wp_squad_close(self->squad);
    wp_table_batch_free(&self->rows);
    wp_table_close(&self->table);
    free(self->selection.columns);
    Py_DECREF(self->arguments);
    free(self);
}

static const wp_flag READER_FLAGS[] = {
    {"text", WP_FLAG_TEXT, .offset = offsetof(reader, columns.text)},
    {"text_pair", WP_FLAG_TEXT, .offset = offsetof(reader, columns.text_pair)},
    {"label", WP_FLAG_TEXT, .offset = offsetof(reader, columns.label)},
    {"is_later_part", WP_FLAG_BOOL, .offset = offsetof(reader, is_later_part)},
    {0},
};

// Takes "name=value", and borrows the value.
static bool set_flag(reader *self, PyObject *setting)
{
    const wp_flag_group groups[] = {{NULL, READER_FLAGS, 0},
                                    {NULL, wp_table_flags, offsetof(reader, choice)}};
    const char *text = PyUnicode_AsUTF8AndSize(setting, NULL);
    if (text == NULL) {
        return false;
    }
    wp_text name = {text, strcspn(text, "=")};
    wp_error error;
    for (size_t i = 0; text[name.length] == '=' && i < WP_COUNT_OF(groups); i++) {
        for (const wp_flag *flag = groups[i].flags; flag->name != NULL; flag++) {
            if (wp_flag_is_named(flag, name)) {
                char *field = (char *)self + groups[i].offset + flag->offset;
                return wp_py_require(wp_flag_store(flag, text + name.length + 1, field, &error),
                                     &error);
            }
        }
    }
    return wp_py_require(wp_fail(&error, WP_ERROR_ARGUMENT, "a reader has no flag %s", text),
                         &error);
}

// The arguments are the name, the function that starts a pass, and the flags of a table.
static PyObject *new_reader(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    reader *self = calloc(1, sizeof *self);
    PyObject *capsule = self ? PyCapsule_New(self, reader_name, free_reader) : NULL;
    if (capsule == NULL) {
        free(self);
        return PyErr_NoMemory();
    }
    self->arguments = Py_NewRef(arguments);
    self->stream = (wp_byte_stream){.open = open_pass, .context = self};
    PyObject *first_two = PyTuple_GetSlice(arguments, 0, 2);
    bool ok = first_two != NULL &&
              PyArg_ParseTuple(first_two, "yO", &self->stream.name, &self->start_pass);
    Py_XDECREF(first_two);
    for (Py_ssize_t i = 2; ok && i < PyTuple_Size(arguments); i++) {
        ok = set_flag(self, PyTuple_GetItem(arguments, i));
    }
    wp_column_flags *flags = &self->columns;
    flags->has_no_label = true;
    flags->is_text_default = flags->text == NULL;
    flags->text = flags->is_text_default ? "text" : flags->text;
    return wp_py_finish(capsule, ok);
}

static size_t cut_after_lf_or_cr(const void *Py_UNUSED(context), wp_text text)
{
    size_t cut = text.length;
    while (cut > 0 && text.data[cut - 1] != '\n' && text.data[cut - 1] != '\r') {
        cut--;
    }
    return cut;
}

// The one item is a str of whole lines.
static bool read_lines(reader *self, PyObject *items, wp_error *error)
{
    if (self->file == NULL) {
        if (!wp_text_file_open_stream(&self->stream, NULL, &self->file, error)) {
            return false;
        }
        self->blocks = (wp_block_reader){wp_text_file_source(self->file), BATCH_SIZE,
                                         .cut = cut_after_lf_or_cr};
    }
    bool ok = wp_block_read(&self->blocks, &self->lines, error);
    self->ended = self->blocks.ended;
    wp_text lines = wp_buffer_text(&self->lines.text);
    return ok && (lines.length == 0 || wp_py_append(items, wp_py_str(lines)));
}

// An item is (line, the JSON of a paragraph or a flat row). It is parsed here only so that an error
// can name its place in the file.
static bool read_paragraphs(reader *self, PyObject *items, wp_error *error)
{
    wp_input_file input;
    bool ok = (self->squad != NULL ||
               (wp_input_open_stream(&self->stream, (wp_input_options){0}, &input, error) &&
                wp_squad_take(NULL, input, &self->choice, &self->squad, error))) &&
              wp_squad_read(self->squad, BATCH_SIZE, &self->paragraphs, &self->ended, error);
    const wp_json_batch *batch = &self->paragraphs.source;
    for (size_t i = 0; ok && i < batch->count; i++) {
        wp_json_value value = batch->values[i];
        const char *json = batch->text.data + value.offset;
        ok = wp_py_append(items, Py_BuildValue("ny#", (Py_ssize_t)value.place.line, json,
                                               (Py_ssize_t)value.length));
    }
    return ok;
}

static bool open_table(reader *self, wp_error *error)
{
    wp_table_options options;
    if (!wp_table_choose(&self->choice, &options, error)) {
        return false;
    }
    options.is_later_part = self->is_later_part;
    options.recognize = wp_columns_recognize;
    options.context = &self->columns;
    bool ok = wp_table_open_stream(&self->table, &self->stream, &options, error);
    self->ended = self->table.column_count == 0;
    return ok &&
           (self->ended || wp_columns_select(&self->columns, &self->table,
                                             self->columns.label != NULL, &self->selection, error));
}

static PyObject *labels_to_list(wp_text cell)
{
    wp_label_list labels = {0};
    wp_error error;
    PyObject *list = PyList_New(0);
    bool ok = list != NULL && wp_py_require(wp_label_list_read(&labels, cell, &error), &error);
    for (size_t i = 0; ok && i < labels.count; i++) {
        ok = wp_py_append(list, wp_py_str(labels.items[i]));
    }
    wp_label_list_free(&labels);
    return wp_py_finish(list, ok);
}

static PyObject *cell_to_object(wp_cell cell)
{
    switch (cell.kind) {
    case WP_CELL_BOOLEAN:
        return PyBool_FromLong(wp_text_is(cell.text, "true"));
    case WP_CELL_NESTED:
        return labels_to_list(cell.text);
    case WP_CELL_RAGGED:
        return Py_NewRef(Py_None);
    default:
        return wp_py_str(cell.text);
    }
}

// An item is [line, text, second text, labels...]. The cells of a ragged row are None.
static bool read_rows(reader *self, PyObject *list, wp_error *error)
{
    wp_table_batch *rows = &self->rows;
    bool ok = (self->table.name != NULL || open_table(self, error)) &&
              (self->ended || (wp_table_read(&self->table, BATCH_SIZE, rows, &self->ended, error) &&
                               wp_table_parse(&self->table, &self->selection, rows, error)));
    const wp_cell *cell = rows->cells;
    for (size_t i = 0; ok && i < rows->row_count; i++) {
        PyObject *row = Py_BuildValue("[n]", (Py_ssize_t)rows->lines[i]);
        ok = wp_py_append(list, row);
        for (size_t column = 0; ok && column < self->selection.count; column++) {
            ok = wp_py_append(row, cell_to_object(*cell++));
        }
    }
    if (ok) {
        wp_table_check_total(&self->table, &self->selection, rows);
    }
    return ok;
}

// Appends the next items and any warnings to the two lists, and says whether the file has ended.
static PyObject *read_batch(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    PyObject *capsule = NULL;
    const char *kind = NULL;
    PyObject *items = NULL;
    PyObject *warnings = NULL;
    if (!PyArg_ParseTuple(arguments, "OsOO", &capsule, &kind, &items, &warnings) ||
        PyCapsule_GetPointer(capsule, reader_name) == NULL) {
        return NULL;
    }
    reader *self = PyCapsule_GetPointer(capsule, reader_name);
    wp_error error;
    bool ok = strcmp(kind, "lines") == 0  ? read_lines(self, items, &error)
              : strcmp(kind, "rows") == 0 ? read_rows(self, items, &error)
                                          : read_paragraphs(self, items, &error);
    const char *lines[WP_MAX_TABLE_WARNINGS];
    size_t count =
        ok && self->ended && self->table.name ? wp_table_warnings(&self->table, lines) : 0;
    for (size_t i = 0; ok && i < count; i++) {
        ok = wp_py_append(warnings, wp_py_str(wp_text_of(lines[i])));
    }
    return !PyErr_Occurred() && wp_py_require(ok, &error) ? PyBool_FromLong(self->ended) : NULL;
}

// None for a text that is no such number, or that only other rows could explain, such as 1,500.
static PyObject *parse_label(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    const char *data = NULL;
    Py_ssize_t length = 0;
    int is_float = 0;
    if (!PyArg_ParseTuple(arguments, "s#p", &data, &length, &is_float)) {
        return NULL;
    }
    wp_text label = {data, (size_t)length};
    wp_labels labels = {0};
    wp_labels_learn_number(&labels, label, 0);
    bool is_ambiguous = labels.kind == WP_LABELS_DECIMAL && !labels.has_clear_decimal;
    labels.kind = is_float ? WP_LABELS_DECIMAL : WP_LABELS_INTEGER;
    wp_value value;
    if (is_ambiguous || !wp_labels_value(&labels, label, &value)) {
        return Py_NewRef(Py_None);
    }
    return is_float ? PyFloat_FromDouble(value.real) : PyLong_FromLongLong(value.integer);
}

static PyObject *parse_label_list(PyObject *Py_UNUSED(module), PyObject *cell)
{
    Py_ssize_t length = 0;
    const char *data = PyUnicode_AsUTF8AndSize(cell, &length);
    return data != NULL ? labels_to_list((wp_text){data, (size_t)length}) : NULL;
}

PyMethodDef wp_py_reader_functions[] = {
    {"new_reader", new_reader, METH_VARARGS, NULL},
    {"read_batch", read_batch, METH_VARARGS, NULL},
    {"parse_label", parse_label, METH_VARARGS, NULL},
    {"parse_label_list", parse_label_list, METH_O, NULL},
    {0},
};
