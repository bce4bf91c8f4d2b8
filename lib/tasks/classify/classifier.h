// One run of `classify`: inputs.c opens its tables, label_pass.c learns the labels, and task.c
// converts rows.
#ifndef WP_TASKS_CLASSIFY_CLASSIFIER_H
#define WP_TASKS_CLASSIFY_CLASSIFIER_H

#include "tasks/classify/columns.h"
#include "tasks/classify/features.h"
#include "tasks/labels/labels.h"
#include "convert/conversion.h"
#include "convert/holdout.h"

#include <stdatomic.h>

typedef struct wp_classify_input {
    wp_split split;
    wp_table table;
    wp_selection selection;
    atomic_size_t gaps; // Blank rows among rows to predict, which may be empty texts.
    bool has_warned;
} wp_classify_input;

// One for all splits, which must run in order. Set the first five fields, and leave the rest zero.
typedef struct wp_classifier {
    wp_job *job;
    const wp_column_flags *column_flags;
    const wp_holdout *holdout;
    wp_labels labels;
    wp_classify_shape shape;

    wp_classify_input *inputs; // In the order of conversion. A holdout shares the first split's.
    size_t input_count;
    const wp_classify_input *model; // The first that is not empty.
    size_t label_columns;
    wp_paths kept_names;
    wp_split split;           // The one that is being converted,
    wp_classify_input *input; // and its file.
    int64_t rows_read;        // In this split. Counted only for windows and a holdout.
} wp_classifier;

// Opens the tables and selects their columns, which tells the shape whether rows are pairs.
bool wp_classifier_open(wp_classifier *classifier, const wp_conversion *conversion,
                        const wp_table_options *options, wp_error *error);
void wp_classifier_free(wp_classifier *classifier);

// Names come from the first split alone, so that a later one cannot shift their numbers.
bool wp_classifier_learn_labels(wp_classifier *classifier, wp_error *error);

// Call it just before the split is converted.
wp_task wp_classify_task(wp_classifier *classifier, wp_split split, const wp_schema *schema);

#endif
