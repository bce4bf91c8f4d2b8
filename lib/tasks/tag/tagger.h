// One run of `tag`: inputs.c selects the columns, tag_pass.c learns the tags, and task.c converts
// sentences.
#ifndef WP_TASKS_TAG_TAGGER_H
#define WP_TASKS_TAG_TAGGER_H

#include "convert/table_conversion.h"
#include "tasks/tag/features.h"

#include <stdatomic.h>

// Each is a name or a number from 1, or NULL for the obvious column. `keep` is a list.
typedef struct wp_tag_columns {
    const char *tokens;
    const char *tags;
    const char *text;
    const char *spans;
    const char *keep;
} wp_tag_columns;

extern const wp_flag wp_tag_column_flags[]; // For a wp_tag_columns,
extern const wp_flag wp_span_unit_flags[];  // and for a wp_span_unit.

// Adds what a table of sentences needs to the options from the flags. The columns are borrowed.
void wp_tag_table_options(const wp_tag_columns *columns, wp_table_options *options);

// A wp_column_selector, whose context is the wp_tag_columns.
bool wp_tag_select_columns(void *context, wp_table_input *input, wp_error *error);

typedef struct wp_tag_settings {
    wp_table_settings tables;
    wp_tag_columns columns;
    const char *labels;
    wp_tag_shape shape;
} wp_tag_settings;

// Its steps are below, in order. It must not move between them.
typedef struct wp_tagger {
    const wp_tag_settings *settings;
    wp_table_conversion tables;
    wp_tag_set tags;
    wp_tag_shape shape;
    atomic_size_t rows;         // Those of this table that are converted,
    atomic_size_t word_rows;    // and those of them that have a lone word in place of a list.
    const char *table_of_words; // The first table in which nearly all do.

    atomic_size_t spans;          // Likewise, the spans of this table,
    atomic_size_t spans_in_words; // those of them that have an edge inside a word,
    const char *miscounted_table; // and the first table in which most do.
} wp_tagger;

// Opens the tables and selects their columns. Free it whatever the outcome.
bool wp_tagger_open(wp_tagger *tagger, wp_job *job, wp_tag_settings *settings, wp_error *error);

// From --labels, a ClassLabel or the rows of the first split alone, so that a later one cannot
// shift their numbers.
bool wp_tagger_choose_tags(wp_tagger *tagger, wp_error *error);

bool wp_tagger_convert(wp_tagger *tagger, wp_error *error);
void wp_tagger_free(wp_tagger *tagger);

// Call it before converting a batch's rows. Where it can, it tokenizes them all at once.
bool wp_tag_tokenize_rows(wp_tag_converter *converter, const wp_rows *rows, wp_encoder *encoder,
                          wp_error *error);

// Of a row that is not ragged. Errors name the file and the line.
bool wp_row_sentence(const wp_rows *rows, const wp_table_row *row, wp_sentence_reader *reader,
                     wp_sentence *sentence, wp_error *error);

#endif
