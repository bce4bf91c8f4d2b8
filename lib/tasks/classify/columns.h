// Which of a table's columns hold the texts and the labels.
#ifndef WP_TASKS_CLASSIFY_COLUMNS_H
#define WP_TASKS_CLASSIFY_COLUMNS_H

#include "input/table.h"

// Each is a name or a number from 1, or NULL for the obvious column. `label` and `keep` are lists.
typedef struct wp_column_flags {
    const char *text;
    const char *text_pair;
    const char *label;
    const char *keep;
} wp_column_flags;

// The order of a selection. The second text is WP_NO_COLUMN unless the rows are pairs. The kept
// columns follow the labels.
enum {
    WP_TEXT_CELL,
    WP_TEXT_PAIR_CELL,
    WP_FIRST_LABEL_CELL,
};

size_t wp_label_column_count(const wp_column_flags *flags);

// A wp_header_recognizer, whose context is the flags.
size_t wp_columns_recognize(const void *flags, const wp_name_index *columns);

// Tells a table's reader which columns to look for. The options borrow the flags.
void wp_columns_adjust_options(const wp_column_flags *flags, wp_table_options *options);

// The name of the column that is the label unless one is named, or NULL.
const char *wp_usual_label(const wp_name_index *columns);

// The caller frees `selection->columns`. Unless `needs_label`, labels may be absent. A file
// without columns gets WP_NO_COLUMN for all. A doubt is an error that names its flag.
bool wp_columns_select(const wp_column_flags *flags, wp_table *table, bool needs_label,
                       wp_selection *selection, wp_error *error);

// Fails if a table's texts or labels seem to be other columns than those of an earlier table.
bool wp_columns_compare(const wp_column_flags *flags, const wp_table *earlier,
                        const wp_selection *earlier_selection, const wp_table *table,
                        const wp_selection *selection, wp_error *error);

#endif
