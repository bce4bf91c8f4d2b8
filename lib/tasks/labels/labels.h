// What the labels of a conversion are, and the number that each stands for.
#ifndef WP_TASKS_LABELS_LABELS_H
#define WP_TASKS_LABELS_LABELS_H

#include "base/map.h"
#include "job/job.h"
#include "json/writer.h"
#include "output/samples.h"

// Each kind takes in all before it.
typedef enum wp_label_kind {
    WP_LABELS_NONE,
    WP_LABELS_INTEGER,
    WP_LABELS_DECIMAL,
    WP_LABELS_NAMED,
} wp_label_kind;

// The values of --label_type.
typedef enum wp_label_type {
    WP_LABEL_TYPE_AUTO,
    WP_LABEL_TYPE_CLASS,
    WP_LABEL_TYPE_FLOAT,
} wp_label_type;

// A set is a vector with a place for each class, in every record.
enum { WP_MAX_SET_CLASSES = 1 << 20 };

typedef struct wp_labels {
    wp_label_type type;
    bool are_sets; // --multi_label.
    wp_label_kind kind;
    int64_t least; // Of the integers.
    int64_t greatest;
    wp_map names; // The only part that needs freeing.

    // For the warnings.
    bool has_fraction;
    bool has_comma;
    bool has_doubtful_comma; // One in a table whose separator is not the semicolon.
    bool has_clear_decimal;  // One that cannot be an integer with a comma between its thousands.
    size_t shortest_set;     // In items as they are listed, repeats too.
    size_t longest_set;
    uint64_t ending_in_1;  // A bit for the whole part of each label such as 3.1,
    uint64_t ending_in_10; // and such as 3.10.
} wp_labels;

void wp_labels_init(wp_labels *labels);

// From --labels, which numbers them by position.
bool wp_labels_set_list(wp_labels *labels, const char *list, wp_error *error);

// Labels are stripped and not empty, here and below.
wp_label_kind wp_label_kind_of(wp_text label, wp_value *value);

// Widens the kind to take in a number. It returns false for a label that is not one, and for a
// decimal where classes are wanted. `separator` is that of the label's table.
bool wp_labels_learn_number(wp_labels *labels, wp_text label, char separator);

// Names get their numbers from wp_labels_sort, once all are known.
bool wp_labels_learn_name(wp_labels *labels, wp_text label, wp_error *error);
bool wp_labels_sort(wp_labels *labels, wp_error *error);

// Warns of learned labels that may not mean what they are taken for.
bool wp_labels_warn(const wp_labels *labels, wp_job *job, wp_error *error);

// False for a label that has no number.
bool wp_labels_value(const wp_labels *labels, wp_text label, wp_value *value);

// 0 unless the labels are classes that are numbered from 0.
uint64_t wp_labels_class_count(const wp_labels *labels);

wp_number_type wp_labels_type(const wp_labels *labels);

// For messages: "no" (0), "yes" (1), or what kind of number they are.
bool wp_labels_describe(const wp_labels *labels, wp_buffer *out, wp_error *error);

// For the manifest: the names in the order of their numbers, or null.
void wp_labels_put_names(const wp_labels *labels, wp_json_writer *writer);

// For the manifest: the members of Model Garden's meta_data that depend on the labels.
void wp_labels_put_meta_data(const wp_labels *labels, size_t label_count, wp_json_writer *writer);

#endif
