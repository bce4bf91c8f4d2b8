// Finds columns by name. Letter case, spaces, _ and - do not matter, unless they tell two apart.
#ifndef WP_INPUT_NAMES_H
#define WP_INPUT_NAMES_H

#include "base/map.h"

#define WP_NO_COLUMN SIZE_MAX

// Start from zero.
typedef struct wp_name_index {
    size_t count;
    wp_map spellings; // The start of each name, without what does not matter.
    size_t *latest;   // For each spelling, its last column.
    size_t latest_capacity;
    struct wp_indexed_name *columns;
    size_t column_capacity;
} wp_name_index;

// Borrows the name of the next column.
bool wp_name_index_add(wp_name_index *index, wp_text name, wp_error *error);
void wp_name_index_free(wp_name_index *index);

// How many columns match best. `*column` receives the first of them, or WP_NO_COLUMN.
size_t wp_name_index_find(const wp_name_index *index, wp_text name, size_t *column);

// False for NULL.
bool wp_name_index_has(const wp_name_index *index, const char *name);

bool wp_names_are_alike(wp_text left, wp_text right);

// Takes the next item off a list with commas, and strips it. Start with `*rest` as the whole list,
// which may be NULL.
bool wp_list_next(const char **rest, wp_text *item);
size_t wp_list_count(const char *list);

#endif
