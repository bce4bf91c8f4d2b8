// The lines of a CoNLL file, and how their fields are laid out. Only its reader needs this.
#ifndef WP_INPUT_CONLL_LAYOUT_H
#define WP_INPUT_CONLL_LAYOUT_H

#include "input/table.h"

enum { WP_CONLL_MOST_FIELDS = 256 };

typedef struct wp_conll_layout {
    size_t field_count;
    bool has_tabs;        // A space is then part of a field.
    bool is_numbered;     // Each line starts with its word's number, so # can only start a comment.
    size_t title_line;    // Of the column names, which these files seldom have. Otherwise 0.
    size_t likelier_tags; // As wp_conll_likelier_tags.
} wp_conll_layout;

// Takes the first line off `rest`, and gives it without a BOM or blanks at its end.
wp_text wp_conll_take_line(wp_text *rest);

bool wp_conll_ends_sentence(wp_text line);

// Returns how many fields there are, which may be more than are stored.
size_t wp_conll_split(wp_text line, bool has_tabs, wp_text fields[WP_CONLL_MOST_FIELDS]);

// For a line that is not empty.
bool wp_conll_is_comment(const wp_conll_layout *layout, wp_text line, bool starts_sentence);

// Whether a numbered line is a contraction, such as 1-2, or an empty node, such as 8.1.
bool wp_conll_numbers_no_word(wp_text first_field);

// As a table format's `probe`.
bool wp_conll_probe(wp_text start);

// Finds the layout from the start of the file, checks it, and adds the table's columns.
bool wp_conll_find_layout(wp_table *table, wp_text sample, wp_conll_layout *layout,
                          wp_error *error);

#endif
