#include "tasks/labels/labels.h"

#include "base/number.h"
#include "base/text.h"
#include "input/names.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

void wp_labels_init(wp_labels *labels)
{
    *labels = (wp_labels){.least = INT64_MAX, .greatest = INT64_MIN, .shortest_set = SIZE_MAX};
    wp_map_init(&labels->names);
}

bool wp_labels_learn_name(wp_labels *labels, wp_text label, wp_error *error)
{
    size_t number = 0;
    labels->kind = WP_LABELS_NAMED;
    return wp_map_add(&labels->names, label, &number, error);
}

bool wp_labels_set_list(wp_labels *labels, const char *list, wp_error *error)
{
    wp_text label;
    for (const char *rest = list; wp_list_next(&rest, &label);) {
        if (label.length == 0) {
            return wp_fail(error, WP_ERROR_ARGUMENT, "--labels=%s has an empty label", list);
        }
        if (wp_map_find(&labels->names, label) != WP_NOT_IN_MAP) {
            return wp_fail(error, WP_ERROR_ARGUMENT, "--labels has \"%.*s\" twice",
                           wp_quoted_length(label), label.data);
        }
        if (!wp_labels_learn_name(labels, label, error)) {
            return false;
        }
    }
    return true;
}

// Takes a comma for the point too, as spreadsheets write it in much of the world.
static bool parse_decimal(wp_text label, double *value)
{
    char copy[64];
    const char *comma = memchr(label.data, ',', label.length);
    if (comma != NULL && comma != label.data + label.length - 1 && label.length <= sizeof copy) {
        memcpy(copy, label.data, label.length);
        copy[comma - label.data] = '.';
        label.data = copy;
    }
    return wp_parse_double(label, value) && fabs(*value) <= FLT_MAX;
}

static bool is_all_digits(wp_text label)
{
    size_t at = 0;
    while (at < label.length && label.data[at] >= '0' && label.data[at] <= '9') {
        at++;
    }
    return at == label.length;
}

// Digits too many for an integer are a code, which a float would spoil.
wp_label_kind wp_label_kind_of(wp_text label, wp_value *value)
{
    if (wp_parse_integer(label, &value->integer)) {
        return WP_LABELS_INTEGER;
    }
    return !is_all_digits(label) && parse_decimal(label, &value->real) ? WP_LABELS_DECIMAL
                                                                       : WP_LABELS_NAMED;
}

// As in 1,500, but not 0,500 or 1,50.
static bool may_be_thousands(wp_text decimal, double value)
{
    const size_t group = strlen(",000");
    return decimal.length > group && decimal.data[decimal.length - group] == ',' &&
           fabs(value) >= 1 && fabs(value) < 1000;
}

// Section 3.10 is not section 3.1, but their floats are equal.
static void note_ending(wp_labels *labels, wp_text decimal, double value)
{
    uint64_t bit = value >= 0 && value < 64 ? (uint64_t)1 << (unsigned)value : 0;
    if (decimal.length > 2 && memcmp(decimal.data + decimal.length - 2, ".1", 2) == 0) {
        labels->ending_in_1 |= bit;
    } else if (decimal.length > 3 && memcmp(decimal.data + decimal.length - 3, ".10", 3) == 0) {
        labels->ending_in_10 |= bit;
    }
}

bool wp_labels_learn_number(wp_labels *labels, wp_text label, char separator)
{
    wp_value value;
    wp_label_kind kind = wp_label_kind_of(label, &value);
    if (kind == WP_LABELS_NAMED ||
        (kind == WP_LABELS_DECIMAL && (labels->type == WP_LABEL_TYPE_CLASS || labels->are_sets))) {
        return false;
    }
    if (kind == WP_LABELS_INTEGER) {
        labels->least = value.integer < labels->least ? value.integer : labels->least;
        labels->greatest = value.integer > labels->greatest ? value.integer : labels->greatest;
    } else {
        bool has_comma = memchr(label.data, ',', label.length) != NULL;
        labels->has_comma |= has_comma;
        labels->has_doubtful_comma |= has_comma && separator != ';';
        note_ending(labels, label, value.real);
        labels->has_fraction |= value.real != floor(value.real);
        labels->has_clear_decimal |= !may_be_thousands(label, value.real);
    }
    labels->kind = kind > labels->kind ? kind : labels->kind;
    return true;
}

// The order of bytes is that of code points, which Python's sorted() follows.
static int compare_names(const void *left_name, const void *right_name)
{
    return wp_text_compare(*(const wp_text *)left_name, *(const wp_text *)right_name);
}

bool wp_labels_sort(wp_labels *labels, wp_error *error)
{
    wp_text *names = calloc(wp_max(labels->names.count, 1), sizeof *names);
    if (names == NULL) {
        return wp_fail_memory(error);
    }
    wp_map unsorted = labels->names;
    for (size_t i = 0; i < unsorted.count; i++) {
        names[i] = wp_map_key(&unsorted, i);
    }
    qsort(names, unsorted.count, sizeof *names, compare_names);
    wp_map_init(&labels->names);
    bool ok = true;
    for (size_t i = 0; ok && i < unsorted.count; i++) {
        ok = wp_labels_learn_name(labels, names[i], error);
    }
    free(names);
    wp_map_free(&unsorted);
    return ok;
}

bool wp_labels_value(const wp_labels *labels, wp_text label, wp_value *value)
{
    switch (labels->kind) {
    case WP_LABELS_NAMED: {
        size_t number = wp_map_find(&labels->names, label);
        value->integer = (int64_t)number;
        return number != WP_NOT_IN_MAP;
    }
    case WP_LABELS_DECIMAL:
        return parse_decimal(label, &value->real);
    case WP_LABELS_INTEGER:
        return wp_parse_integer(label, &value->integer) &&
               (value->integer == (int32_t)value->integer ||
                wp_labels_type(labels) == WP_TYPE_INT64);
    default:
        return false;
    }
}

uint64_t wp_labels_class_count(const wp_labels *labels)
{
    if (labels->kind == WP_LABELS_INTEGER && labels->greatest >= 0 &&
        labels->greatest < INT64_MAX) {
        return (uint64_t)labels->greatest + 1;
    }
    return labels->kind == WP_LABELS_NAMED ? labels->names.count : 0;
}

wp_number_type wp_labels_type(const wp_labels *labels)
{
    if (labels->kind == WP_LABELS_DECIMAL || labels->are_sets) {
        return WP_TYPE_FLOAT32;
    }
    bool is_wide = labels->least < INT32_MIN || labels->greatest > INT32_MAX;
    return labels->kind == WP_LABELS_INTEGER && is_wide ? WP_TYPE_INT64 : WP_TYPE_INT32;
}

bool wp_labels_describe(const wp_labels *labels, wp_buffer *out, wp_error *error)
{
    enum { MOST_SHOWN = 12 };
    if (labels->kind == WP_LABELS_INTEGER) {
        return wp_buffer_printf(out, error, "integers from %" PRId64 " to %" PRId64, labels->least,
                                labels->greatest);
    }
    if (labels->kind != WP_LABELS_NAMED) {
        return wp_buffer_printf(out, error, "%s",
                                labels->kind == WP_LABELS_DECIMAL ? "decimals" : "empty");
    }
    size_t count = labels->names.count;
    bool ok = true;
    for (size_t i = 0; ok && i < wp_min(count, MOST_SHOWN); i++) {
        wp_text name = wp_map_key(&labels->names, i);
        ok = wp_buffer_printf(out, error, "%s\"%.*s\" (%zu)", i == 0 ? "" : ", ",
                              wp_quoted_length(name), name.data, i);
    }
    return ok && (count <= MOST_SHOWN ||
                  wp_buffer_printf(out, error, " and %zu more", count - MOST_SHOWN));
}

void wp_labels_put_names(const wp_labels *labels, wp_json_writer *writer)
{
    if (labels->kind != WP_LABELS_NAMED) {
        wp_json_put_null(writer);
        return;
    }
    wp_json_begin_array(writer);
    for (size_t i = 0; i < labels->names.count; i++) {
        wp_json_put_text(writer, wp_map_key(&labels->names, i));
    }
    wp_json_end_array(writer);
}

void wp_labels_put_meta_data(const wp_labels *labels, size_t label_count, wp_json_writer *writer)
{
    bool is_regression = labels->kind == WP_LABELS_DECIMAL;
    wp_json_put_string(wp_json_key(writer, "task_type"),
                       is_regression ? "bert_regression" : "bert_classification");
    if (is_regression) {
        wp_json_put_string(wp_json_key(writer, "label_type"), "float");
    } else if (label_count > 1) {
        wp_json_put_count(writer, "num_labels", label_count);
    } else if (wp_labels_class_count(labels) > 0) {
        wp_json_put_count(writer, "num_labels", wp_labels_class_count(labels));
    }
}
