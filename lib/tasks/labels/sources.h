// Where labels get their numbers, other than from --labels and the rows: the training manifest
// beside the output, a ClassLabel, and the model's id2label.
#ifndef WP_TASKS_LABELS_SOURCES_H
#define WP_TASKS_LABELS_SOURCES_H

#include "convert/table_conversion.h"
#include "tasks/labels/labels.h"

typedef enum wp_label_source {
    WP_LABELS_FROM_ROWS,
    WP_LABELS_FROM_FLAG,
    WP_LABELS_FROM_CLASS_LABEL,
    WP_LABELS_FROM_MANIFEST,
    WP_LABELS_FROM_MODEL,
} wp_label_source;

// For labels in so many cells. They stay as they are if the manifest does not say.
bool wp_labels_from_manifest(wp_labels *labels, const wp_manifest *manifest, size_t cell_count,
                             wp_error *error);

// Takes the labels of an earlier training run, or else the names of a ClassLabel in these cells of
// the first table. If there are neither, `*source` is WP_LABELS_FROM_ROWS: they are still to learn.
bool wp_labels_inherit(wp_labels *labels, const wp_table_conversion *tables, size_t first_cell,
                       size_t cell_count, wp_label_source *source, wp_error *error);

// Replaces the labels with the model's, if those cover them, and changes `*source`. Otherwise a run
// with training data keeps its own numbers, and one without fails, since they would be a guess.
bool wp_labels_follow_model(wp_labels *labels, const wp_table_conversion *tables,
                            wp_label_source *source, wp_error *error);

// For the manifest's settings: marks names that the user or the model has put in order, since only
// those can stand for the integers of another split.
void wp_labels_put_source(const wp_labels *labels, wp_label_source source, wp_json_writer *writer);

// For the summary: such as ", as the model numbers them", or "".
const char *wp_label_source_remark(wp_label_source source);

#endif
