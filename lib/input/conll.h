// Columns of words as a table: CoNLL, CoNLL-U, and separated values with a word in each row. A row
// of the table is a sentence, which ends at a blank line or where a column gives a new number.
//
// A selection starts with the words and the tags. Where lines are numbered, the column "sent_id"
// has the comment of that name. A cell holds the field of the sentence's first word, and
// wp_conll_fields_of gives those of all.
#ifndef WP_INPUT_CONLL_H
#define WP_INPUT_CONLL_H

#include "input/table.h"

// For `text_format` in the options. It takes all text that does not start as a table of sentences.
extern const wp_table_format wp_conll_format;

// What the header or the values say of the columns.
typedef struct wp_conll_roles {
    size_t words;
    size_t tags;       // WP_NO_COLUMN if none looks like them.
    size_t rival_tags; // Another that looks as much like them, or WP_NO_COLUMN.
    bool is_prose;     // The lines are plain text.
} wp_conll_roles;

wp_conll_roles wp_conll_roles_of(const wp_table *table);

// Adds to the error how many sentences of a batch have such a fault or, if they are few, that they
// can be skipped. It is false.
bool wp_fail_counting_faults(size_t faults, size_t sentences, wp_error *error);

typedef struct wp_conll_fields {
    const wp_text *items;
    const size_t *lines;
    size_t count;
    size_t first; // Among those of the batch.
} wp_conll_fields;

// `cell` is a place in the selection, and has a column. They are valid as long as the cells.
wp_conll_fields wp_conll_fields_of(const wp_table_batch *batch, size_t row, size_t cell);
wp_conll_fields wp_conll_fields_of_batch(const wp_table_batch *batch, size_t cell);

// Skims a batch that is read, in a fraction of the time of parsing it. True only if each field of
// the column is O or is known. Faulty lines may pass, and good ones may not.
bool wp_conll_has_only_known(const wp_table *table, const wp_table_batch *batch, size_t column,
                             bool (*is_known)(void *context, wp_text field), void *context);

#endif
