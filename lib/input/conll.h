// CoNLL and CoNLL-U as a table. A line is a word, and a row is the sentence up to a blank line.
//
// The words are in the column "tokens", and the likely tags in "tags", or "upos" in CoNLL-U. Where
// lines are numbered, "sent_id" has the comment of that name. A cell holds the field of the
// sentence's first word, and wp_conll_fields_of gives those of all.
#ifndef WP_INPUT_CONLL_H
#define WP_INPUT_CONLL_H

#include "input/table.h"

// For `text_format` in the options. It takes all text that does not start as a table of sentences.
extern const wp_table_format wp_conll_format;

// A column whose values, such as B-PER, look more like tags than those of "tags", or WP_NO_COLUMN.
size_t wp_conll_likelier_tags(const wp_table *table);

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
