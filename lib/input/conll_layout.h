// How the fields of a file with a word on each line are laid out. Only its reader needs this.
#ifndef WP_INPUT_CONLL_LAYOUT_H
#define WP_INPUT_CONLL_LAYOUT_H

#include "input/conll.h"
#include "input/conll_lines.h"

enum { WP_CONLL_MOST_GROUPINGS = 4 };

typedef struct wp_conll_layout {
    wp_conll_dialect dialect;
    size_t field_count; // Of most lines.
    size_t header_line; // 0 if there is none.
    bool is_numbered;   // Each line starts with its word's number.
    bool has_entity_tags;
    wp_conll_roles roles;
    // Columns such as a document's and a sentence's number. If there are any, a sentence ends where
    // one of them has a new value, and not at a blank line.
    size_t groupings[WP_CONLL_MOST_GROUPINGS];
    size_t grouping_count;
} wp_conll_layout;

// As a table format's `probe`.
bool wp_conll_probe(wp_text start, const wp_table_options *options);

// Finds the layout from the start of the file, and adds the table's columns.
bool wp_conll_find_layout(wp_table *table, wp_text start, wp_conll_layout *layout, wp_error *error);

#endif
