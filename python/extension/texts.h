// Python's strings, and the cells of Arrow columns, as the library's texts.
#ifndef WP_PYTHON_TEXTS_H
#define WP_PYTHON_TEXTS_H

#include "column.h"
#include "str_utf8.h"

// The text of a str or a bytes object. It lasts as long as both the object and the arena.
bool wp_py_text_of(PyObject *object, wp_py_arena **arena, wp_text *text);

// It holds a reference to whatever its texts lie in, so they stay whatever other threads do to the
// list that they came from. All zero is empty.
typedef struct wp_py_texts {
    wp_text *items;
    size_t count;
    size_t capacity; // Of the owners too.
    size_t bytes;
    PyObject **owners;
    size_t owner_count;
    wp_py_arena *arena;
} wp_py_texts;

bool wp_py_texts_reserve(wp_py_texts *texts, size_t extra);

// Appends a str or a bytes object.
bool wp_py_texts_add(wp_py_texts *texts, PyObject *text);

// Drops the texts, but keeps memory for as many more.
void wp_py_texts_clear(wp_py_texts *texts);
void wp_py_texts_free(wp_py_texts *texts);

// A list, a tuple or an Arrow column, which it borrows and reads once from start to end.
typedef struct wp_py_source {
    PyObject *object;
    const wp_py_column *column; // NULL for a list or a tuple.
    wp_py_column_place place;
    bool is_list;
    size_t count;
    size_t taken; // After a failure, the index of the item at fault.
} wp_py_source;

bool wp_py_source_open(PyObject *object, wp_py_source *source);

// A new reference to the next item of a list or a tuple. The caller then counts it as taken.
PyObject *wp_py_source_item(const wp_py_source *source);

// Appends up to `count` texts, and stops early once all the texts have `enough` bytes. A column's
// null is an error, unless `met_null` is given: then it is an empty text, and the last one taken.
bool wp_py_texts_take(wp_py_texts *texts, wp_py_source *source, size_t count, size_t enough,
                      bool *met_null);

// These return false. The second puts an input's index before the message of a fault in it.
bool wp_py_fail_type(const char *expected, PyObject *object);
bool wp_py_fail_at(size_t input);

#endif
