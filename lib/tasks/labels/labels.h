// What the labels of a conversion are, and the number that each stands for. Labels are stripped
// and not empty.
#ifndef WP_TASKS_LABELS_LABELS_H
#define WP_TASKS_LABELS_LABELS_H

#include "base/map.h"
#include "json/writer.h"
#include "tasks/labels/spelling.h"

// The values of --label_type.
typedef enum wp_label_type {
    WP_LABEL_TYPE_AUTO,
    WP_LABEL_TYPE_CLASS,
    WP_LABEL_TYPE_FLOAT,
} wp_label_type;

// A set is a vector with a place for each class, in every record.
enum { WP_MAX_SET_CLASSES = 1 << 20 };

// Where a label stands. `file` is NULL for one that came from no row.
typedef struct wp_label_place {
    const char *file;
    size_t line;
    char separator; // The table's.
} wp_label_place;

// The first number of some sort, for an error to quote. Without a file, there was none.
typedef struct wp_label_sighting {
    wp_label_place place;
    char text[32];
} wp_label_sighting;

typedef struct wp_label_name {
    wp_label_place first_place;
    uint64_t uses;
    size_t form; // Its number in `forms`.
} wp_label_name;

// The name that a plain form stands for.
typedef struct wp_label_form {
    size_t name;
    bool is_shared; // Several names have it, so it stands for none.
} wp_label_form;

typedef struct wp_labels {
    wp_label_type type;
    bool are_sets; // --multi_label.
    bool are_tags;
    wp_label_kind kind;

    int64_t least; // Of the integers.
    int64_t greatest;
    bool is_range_closed; // Further integers do not widen it.

    wp_map names;
    wp_label_name *name_details;
    size_t name_capacity;
    wp_map forms;
    wp_label_form *form_details;
    size_t form_capacity;
    bool has_words; // A name that is neither a number nor a mark for "missing".

    // What wp_labels_check goes by.
    uint64_t uses;
    wp_label_sighting negative;
    wp_label_sighting comma; // In a table whose separator is not the semicolon.
    bool has_decimal_comma;  // One that cannot stand between thousands.
    wp_label_sighting twin;  // Such as 3.10 beside 3.1.
    uint64_t ending_in_1;    // A bit for the whole part of each label such as 3.1,
    uint64_t ending_in_10;   // and such as 3.10.
    size_t shortest_set;     // In items as they are listed, repeats too.
    size_t longest_set;
} wp_labels;

void wp_labels_init(wp_labels *labels);
void wp_labels_free(wp_labels *labels);

// Forgets all labels. `type`, `are_sets` and `are_tags` stay.
void wp_labels_clear(wp_labels *labels);

// From --labels, which numbers them by position.
bool wp_labels_set_list(wp_labels *labels, const char *list, wp_error *error);

// Widens the kind to take in a number, and passes over a mark for "missing". It returns false for
// any other label, and for a decimal where classes are wanted. `kind` and `value` are the label's.
bool wp_labels_learn_number(wp_labels *labels, wp_text label, wp_label_kind kind, wp_value value,
                            wp_label_place place);

// A new name gets the next number.
bool wp_labels_learn_name(wp_labels *labels, wp_text label, wp_label_place place, wp_error *error);

// Numbers learned names by their code points. The spellings of one class merge into the commonest,
// and on a tie the first.
bool wp_labels_sort(wp_labels *labels, wp_error *error);

// Fails for learned labels that can be read in two ways, and names the flag that settles it.
bool wp_labels_check(const wp_labels *labels, wp_error *error);

// Fails if the training rows, which were read from `file`, are several and have a single class.
bool wp_labels_check_variety(const wp_labels *labels, const char *file, wp_error *error);

// The number of a name in any spelling, or WP_NOT_IN_MAP.
size_t wp_labels_find(const wp_labels *labels, wp_text label);

// False for a label that has no number.
bool wp_labels_value(const wp_labels *labels, wp_text label, wp_value *value);

// Among numbers, a mark such as NA is as good as an empty cell.
bool wp_labels_take_as_missing(const wp_labels *labels, wp_text label);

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
