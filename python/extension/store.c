#include "store.h"

enum {
    SMALLEST_TABLE = 1 << 20,
    LARGEST_STEP = 32 << 20,
};

// The header of one allocation in a chain of ever larger ones.
struct wp_py_store {
    wp_py_store *previous;
    size_t size; // With this header,
    size_t used; // as is this. Both are multiples of a pointer's size.
};

static size_t round_up(size_t size, size_t unit)
{
    return (size + unit - 1) / unit * unit;
}

static wp_py_store *extend(wp_py_store *previous, size_t room)
{
    size_t step = previous == NULL ? 0 : wp_min(2 * previous->size, LARGEST_STEP);
    size_t size = round_up(wp_max(sizeof *previous + room, step), sizeof(void *));
    bool is_table = size >= SMALLEST_TABLE;
    size = is_table ? round_up(size, WP_HUGE_PAGE) : size;
    wp_py_store *next = is_table ? wp_table_new(size) : malloc(size);
    if (next != NULL) {
        *next = (wp_py_store){previous, size, sizeof *next};
    }
    return next;
}

void *wp_py_store_room(wp_py_store **store, size_t size)
{
    if (*store == NULL || (*store)->size - (*store)->used < size) {
        wp_py_store *next = size <= SIZE_MAX / 2 ? extend(*store, size) : NULL;
        if (next == NULL) {
            return PyErr_NoMemory();
        }
        *store = next;
    }
    return (char *)*store + (*store)->used;
}

void wp_py_store_keep(wp_py_store *store, size_t size)
{
    store->used += round_up(size, sizeof(void *));
}

void wp_py_store_free(wp_py_store *store)
{
    for (wp_py_store *previous = NULL; store != NULL; store = previous) {
        previous = store->previous;
        if (store->size < SMALLEST_TABLE) {
            free(store);
        } else {
            wp_table_free(store, store->size);
        }
    }
}
