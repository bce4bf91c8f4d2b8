// One run of `classify`: inputs.c selects the columns, label_pass.c learns the labels, task.c
// converts rows, and length_pass.c measures them if they prove too long.
#ifndef WP_TASKS_CLASSIFY_CLASSIFIER_H
#define WP_TASKS_CLASSIFY_CLASSIFIER_H

#include "convert/table_conversion.h"
#include "tasks/classify/columns.h"
#include "tasks/classify/features.h"
#include "tasks/labels/sources.h"

#include <stdatomic.h>

typedef struct wp_classify_settings {
    wp_table_settings tables;
    wp_column_flags columns;
    const char *labels;
    wp_label_type label_type;
    bool multi_label;
    wp_classify_shape shape;
} wp_classify_settings;

// Its steps are below, in order. It must not move between them.
typedef struct wp_classifier {
    const wp_classify_settings *settings;
    wp_table_conversion tables;
    wp_labels labels;
    wp_label_source label_source;
    wp_classify_shape shape;
    size_t label_columns;
    bool may_cut;             // The user has asked for the length.
    atomic_bool met_long_row; // Otherwise this ends the conversion.
} wp_classifier;

// Opens the tables and selects their columns. Free it whatever the outcome.
bool wp_classifier_open(wp_classifier *classifier, wp_job *job, wp_classify_settings *settings,
                        wp_error *error);

// From the flags, one of labels/sources.h or the rows. Classes come from the first split alone, so
// that a later one cannot shift their numbers.
bool wp_classifier_choose_labels(wp_classifier *classifier, wp_error *error);

bool wp_classifier_convert(wp_classifier *classifier, wp_error *error);
void wp_classifier_free(wp_classifier *classifier);

extern const wp_reason wp_classify_reasons[];

// Adds a row to `rows`, or reports why not. The classifier need not have open tables.
bool wp_classifier_add_row(const wp_classifier *classifier, const wp_rows *batch,
                           const wp_table_row *given, wp_classify_rows *rows, wp_samples *samples,
                           wp_error *error);

// For wp_classifier_convert: sets the least usual length that cuts no row, or fails.
bool wp_classifier_choose_length(wp_classifier *classifier, wp_error *error);

#endif
