// A tokenizer that any number of Python threads may call at once.
#ifndef WP_PYTHON_MODEL_H
#define WP_PYTHON_MODEL_H

#include "binding.h"

#include <wordpiece/qa.h>

typedef enum wp_py_role {
    WP_ROLE_ENCODER,
    WP_ROLE_BATCH,
    WP_ROLE_QA,
} wp_py_role;

// What one call needs to itself. Only the handle of its role is set.
typedef struct wp_py_worker {
    wp_py_role role;
    size_t threads; // Of a batch.
    wp_encoder *encoder;
    wp_batch *batch;
    wp_qa *qa;
    struct wp_py_worker *next;
} wp_py_worker;

// Only the GIL guards `idle`. A lock could be held at a fork() and then never be released; this
// way the child just lacks the workers that were busy.
typedef struct wp_py_model {
    wp_tokenizer *tokenizer;
    wp_py_worker *idle;
} wp_py_model;

// For "O&": a capsule to its wp_py_model *.
int wp_py_to_model(PyObject *object, void *model);

// An idle worker, whose cache is warm, or else a new one.
wp_py_worker *wp_py_borrow(wp_py_model *model, wp_py_role role, size_t threads);
void wp_py_give_back(wp_py_model *model, wp_py_worker *worker);

#endif
