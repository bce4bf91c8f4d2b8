// --keep: columns of a table that go into the records as they are, as text.
#ifndef WP_CONVERT_KEPT_H
#define WP_CONVERT_KEPT_H

#include "input/table.h"
#include "job/job.h"
#include "output/schema.h"

// Its struct is one `const char *`: the list, or NULL.
extern const wp_flag wp_keep_flags[];

// Fills in one column of a selection for each item of the list. The table must have them all.
bool wp_kept_select(const char *list, wp_table *table, size_t *columns, wp_error *error);

// Adds a string feature for each, named as in the list. The schema borrows `names`, which start
// empty, and which the caller frees.
bool wp_kept_add_features(const char *list, wp_strings *names, wp_schema *schema, wp_error *error);

#endif
