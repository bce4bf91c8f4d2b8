// The labels in one cell: a JSON array, a list as Python or NumPy prints it, or `3,7`.
#ifndef WP_TASKS_LABELS_LABEL_LIST_H
#define WP_TASKS_LABELS_LABEL_LIST_H

#include "input/python_literal.h"
#include "input/table.h"
#include "json/parser.h"

// Start from zero. One list can take many cells in turn.
typedef struct wp_label_list {
    wp_text *items; // Stripped, and not empty. They are valid until the next read.
    size_t count;
    size_t capacity;
    wp_buffer translated;
    wp_json json;
} wp_label_list;

void wp_label_list_free(wp_label_list *list);

// Errors have no place.
bool wp_label_list_read(wp_label_list *list, wp_text cell, wp_error *error);

// The one label of a cell, which may be empty. An array of several is an error.
bool wp_label_list_read_one(wp_label_list *list, wp_cell cell, wp_text *label, wp_error *error);

#endif
