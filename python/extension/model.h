// A tokenizer that any number of Python threads may call at once.
#ifndef WP_PYTHON_MODEL_H
#define WP_PYTHON_MODEL_H

#include "binding.h"

#include "encode/tokens.h"

#include <stdatomic.h>
#include <wordpiece/qa.h>

typedef enum wp_py_role {
    WP_ROLE_ENCODER,
    WP_ROLE_BATCH,
    WP_ROLE_QA,
} wp_py_role;

// An int object for each id met so far, since making and freeing them would cost more than
// tokenizing. Offsets and word ids below `count` use them too.
typedef struct wp_py_numbers {
    PyObject **items;
    size_t count;
} wp_py_numbers;

// What one call needs to itself. Only the handle of its role is set.
typedef struct wp_py_worker {
    wp_py_role role;
    size_t threads; // Of a batch.
    wp_encoder *encoder;
    wp_batch *batch;
    wp_qa *qa;
    wp_tokens tokens; // Room for the encoder's result.
    wp_py_numbers numbers;
    struct wp_py_worker *next;
} wp_py_worker;

// A call takes a worker out of `idle`, and holds no lock while it works. A lock could be held at a
// fork() and then never be released; this way the child just lacks the workers that were busy.
typedef struct wp_py_model {
    wp_tokenizer *tokenizer;
    wp_py_worker *idle;
    atomic_bool is_locked; // Guards `idle` where there is no GIL.
} wp_py_model;

// For "O&": a capsule to its wp_py_model *.
int wp_py_to_model(PyObject *object, void *model);

// For "O&": the result of find_files to a wp_model_files, which only borrows the bytes.
int wp_py_to_files(PyObject *object, void *address);

// An idle worker, whose cache is warm, or else a new one.
wp_py_worker *wp_py_borrow(wp_py_model *model, wp_py_role role, size_t threads);
void wp_py_give_back(wp_py_model *model, wp_py_worker *worker);

// Call it after a request of so many bytes. A huge one's memory is freed, and any other's is kept.
void wp_py_trim(wp_py_worker *worker, size_t bytes);

#endif
