// Three calls of numpy.empty cost more than tokenizing a query, so this uses NumPy's C interface.
// That is a table whose entries keep their places in every release, and no array's struct is read,
// so the build needs no headers of NumPy and works with both NumPy 1 and 2.
#include "ndarray.h"

enum { ARRAY_TYPE = 2, RESIZE = 80, NEW_FROM_DESCR = 94, GET_PTR = 160 };
enum { MOST_DIMENSIONS = 3 };

static PyObject *array_type;
static PyObject *item_types[2];
static PyObject *(*new_from_descr)(PyObject *subtype, PyObject *item_type, int dimensions,
                                   const Py_ssize_t *shape, const Py_ssize_t *strides, void *data,
                                   int flags, PyObject *prototype);
typedef struct array_shape {
    const Py_ssize_t *lengths;
    int dimensions;
} array_shape;
static PyObject *(*resize)(PyObject *array, array_shape *shape, int check_references, int order);
static void *(*get_ptr)(PyObject *array, const Py_ssize_t *indexes);

// NumPy 2 moved the module that exports the table.
static void *const *find_table(void)
{
    PyObject *module = PyImport_ImportModule("numpy._core._multiarray_umath");
    if (module == NULL && PyErr_ExceptionMatches(PyExc_ImportError)) {
        PyErr_Clear();
        module = PyImport_ImportModule("numpy.core._multiarray_umath");
    }
    PyObject *capsule = module == NULL ? NULL : PyObject_GetAttrString(module, "_ARRAY_API");
    void *const *table =
        capsule == NULL ? NULL : (void *const *)PyCapsule_GetPointer(capsule, NULL);
    Py_XDECREF(capsule);
    Py_XDECREF(module);
    return table;
}

bool wp_py_arrays_init(void)
{
    PyObject *numpy = PyImport_ImportModule("numpy");
    void *const *table = numpy == NULL ? NULL : find_table();
    if (table != NULL) {
        array_type = table[ARRAY_TYPE];
        memcpy((void *)&new_from_descr, (const void *)&table[NEW_FROM_DESCR],
               sizeof new_from_descr);
        memcpy((void *)&resize, (const void *)&table[RESIZE], sizeof resize);
        memcpy((void *)&get_ptr, (const void *)&table[GET_PTR], sizeof get_ptr);
        item_types[WP_INT32] = PyObject_CallMethod(numpy, "dtype", "s", "int32");
    }
    if (item_types[WP_INT32] != NULL) {
        item_types[WP_INT64] = PyObject_CallMethod(numpy, "dtype", "s", "int64");
    }
    Py_XDECREF(numpy);
    return item_types[WP_INT64] != NULL;
}

PyObject *wp_py_array(const size_t *shape, size_t dimensions, wp_integer_type type, void **memory)
{
    static const Py_ssize_t origin[MOST_DIMENSIONS] = {0};
    PyObject *array = new_from_descr(array_type, Py_NewRef(item_types[type]), (int)dimensions,
                                     (const Py_ssize_t *)shape, NULL, NULL, 0, NULL);
    *memory = array == NULL ? NULL : get_ptr(array, origin);
    return array;
}

bool wp_py_array_shrink(PyObject *array, const size_t *shape, size_t dimensions)
{
    array_shape smaller = {.lengths = (const Py_ssize_t *)shape, .dimensions = (int)dimensions};
    PyObject *none = resize(array, &smaller, 0, 0);
    Py_XDECREF(none);
    return none != NULL;
}
