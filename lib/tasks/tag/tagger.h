// One run of `tag`: inputs.c opens its tables, tag_pass.c learns the tags, and task.c converts
// sentences.
#ifndef WP_TASKS_TAG_TAGGER_H
#define WP_TASKS_TAG_TAGGER_H

#include "tasks/tag/features.h"
#include "convert/conversion.h"
#include "convert/holdout.h"

#include <stdatomic.h>

// Each is a name or a number from 1, or NULL for the obvious column. `keep` is a list.
typedef struct wp_tag_columns {
    const char *tokens;
    const char *tags;
    const char *text;
    const char *spans;
    const char *keep;
} wp_tag_columns;

typedef struct wp_tag_input {
    wp_split split;
    wp_table table;
    wp_selection selection;
    bool is_text; // With spans. Otherwise it has words and tags.
    bool has_warned;
    atomic_size_t rows;      // Those converted so far,
    atomic_size_t word_rows; // and those of them that have a lone word in place of a list.
} wp_tag_input;

// One for all splits, which must run in order. Set the first four fields, and leave the rest zero.
typedef struct wp_tagger {
    wp_job *job;
    const wp_tag_columns *columns;
    const wp_holdout *holdout;
    wp_tag_shape shape;

    wp_tag_set tags;
    wp_tag_input *inputs; // In the order of conversion. A holdout shares the first split's.
    size_t input_count;
    const wp_tag_input *model; // The first that is not empty.
    wp_paths kept_names;
    wp_split split;      // The one that is being converted,
    wp_tag_input *input; // and its file.
    int64_t rows_read;   // In this split, if sentences need their numbers.
} wp_tagger;

// Opens the tables and selects their columns.
bool wp_tagger_open(wp_tagger *tagger, const wp_conversion *conversion, wp_table_options options,
                    wp_error *error);
void wp_tagger_free(wp_tagger *tagger);

// A row of a parsed batch, which is not ragged. Errors name the file and the line.
bool wp_tag_input_sentence(const wp_tag_input *input, const wp_table_batch *batch, size_t row,
                           wp_sentence_reader *reader, wp_sentence *sentence, wp_error *error);

// From the first split alone, so that a later one cannot shift their numbers.
bool wp_tagger_learn_tags(wp_tagger *tagger, wp_error *error);

// Call it just before the split is converted.
wp_task wp_tag_task(wp_tagger *tagger, wp_split split, const wp_schema *schema);

#endif
