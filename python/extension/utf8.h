// The UTF-8 of Python's strs. Python's own conversion takes twice as long, and leaves a copy on
// each str for as long as that lives.
#ifndef WP_PYTHON_UTF8_H
#define WP_PYTHON_UTF8_H

#include "store.h"

// Call it once, before wp_py_utf8.
bool wp_py_utf8_init(void);

// An ASCII str is its own UTF-8, so the text lasts only as long as both the str and the store.
bool wp_py_utf8(PyObject *str, wp_py_store **store, wp_text *text);

#endif
