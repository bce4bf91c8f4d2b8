// What one label says, however it was typed. Labels are stripped and not empty.
#ifndef WP_TASKS_LABELS_SPELLING_H
#define WP_TASKS_LABELS_SPELLING_H

#include "output/samples.h"

// Each kind takes in all before it.
typedef enum wp_label_kind {
    WP_LABELS_NONE,
    WP_LABELS_INTEGER,
    WP_LABELS_DECIMAL,
    WP_LABELS_NAMED,
} wp_label_kind;

// A whole number is an integer, even as 1.0. A comma is taken for the decimal point, and makes a
// decimal unless `allows_comma` is false, when it makes a name.
wp_label_kind wp_label_kind_of(wp_text label, bool allows_comma, wp_value *value);

// Any number, as a float.
bool wp_label_real(wp_text label, double *value);

// Whether it is what spreadsheets, databases, R or pandas write for no value.
bool wp_label_is_missing_mark(wp_text label);

// Room for a plain form. A label of more characters is only ever equal to itself.
typedef struct wp_form_buffer {
    int32_t code_points[256];
} wp_form_buffer;

// What all spellings of a class have in common: the label without its letter case, Unicode form,
// width, repeated spaces and final full stop, or the digits of a whole number. It borrows from
// either argument.
wp_text wp_label_plain_form(wp_text label, wp_form_buffer *buffer);

#endif
