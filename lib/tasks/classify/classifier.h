// One run of `classify`: inputs.c selects the columns, label_pass.c learns the labels, and task.c
// converts rows.
#ifndef WP_TASKS_CLASSIFY_CLASSIFIER_H
#define WP_TASKS_CLASSIFY_CLASSIFIER_H

#include "convert/table_conversion.h"
#include "tasks/classify/columns.h"
#include "tasks/classify/features.h"
#include "tasks/labels/labels.h"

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
    wp_classify_shape shape;
    size_t label_columns;
} wp_classifier;

// Opens the tables and selects their columns. Free it whatever the outcome.
bool wp_classifier_open(wp_classifier *classifier, wp_job *job, wp_classify_settings *settings,
                        wp_error *error);

// From the flags, a ClassLabel or the rows. Names come from the first split alone, so that a later
// one cannot shift their numbers.
bool wp_classifier_choose_labels(wp_classifier *classifier, wp_error *error);

bool wp_classifier_convert(wp_classifier *classifier, wp_error *error);
void wp_classifier_free(wp_classifier *classifier);

#endif
