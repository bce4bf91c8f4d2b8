// Memory that never moves, and is freed all at once. Megabytes of it come as huge pages, whose
// faults cost far less than those of malloc's.
#ifndef WP_PYTHON_STORE_H
#define WP_PYTHON_STORE_H

#include "binding.h"

// NULL is an empty store.
typedef struct wp_py_store wp_py_store;

// Room for `size` bytes, aligned for pointers. The next call gives it out again, apart from the
// bytes that wp_py_store_keep has kept.
void *wp_py_store_room(wp_py_store **store, size_t size);
void wp_py_store_keep(wp_py_store *store, size_t size);

void wp_py_store_free(wp_py_store *store);

#endif
