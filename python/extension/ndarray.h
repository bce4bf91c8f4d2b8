// New NumPy arrays.
#ifndef WP_PYTHON_NDARRAY_H
#define WP_PYTHON_NDARRAY_H

#include "binding.h"

#include <wordpiece/batch.h>

// Call it once, before wp_py_array.
bool wp_py_arrays_init(void);

// An array whose items are not yet written, and their memory.
PyObject *wp_py_array(const size_t *shape, size_t dimensions, wp_integer_type type, void **memory);

// Gives back the end of an array, in place. Nothing else may refer to its memory.
bool wp_py_array_shrink(PyObject *array, const size_t *shape, size_t dimensions);

#endif
