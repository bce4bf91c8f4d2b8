// For wordpiece.beam: a worker's share of a job, whose records go to Python.
#ifndef WP_PYTHON_SHARE_H
#define WP_PYTHON_SHARE_H

#include "binding.h"

#include "job/job.h"
#include "model/files.h"
#include "output/serializer.h"

typedef struct wp_py_share {
    wp_share share;
    wp_model_files model;
    wp_numbering numbering;
    PyObject *deliver; // Gets lists of serialized examples, and lines of the report as a str.
} wp_py_share;

// For "O&": a _Share of _core.pyi to a zeroed wp_py_share, which borrows from it and must not move.
int wp_py_to_share(PyObject *object, void *address);

#endif
