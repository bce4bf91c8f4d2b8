#include "tasks/labels/labels.h"

#include "base/text.h"
#include "input/names.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

void wp_labels_init(wp_labels *labels)
{
    *labels = (wp_labels){.least = INT64_MAX, .greatest = INT64_MIN, .shortest_set = SIZE_MAX};
    wp_map_init(&labels->names);
    wp_map_init(&labels->forms);
}

void wp_labels_free(wp_labels *labels)
{
    wp_map_free(&labels->names);
    wp_map_free(&labels->forms);
    free(labels->name_details);
    free(labels->form_details);
}

// Hands over all that `labels` holds, and leaves only what the flags have set.
static wp_labels take_content(wp_labels *labels)
{
    wp_labels taken = *labels;
    wp_labels_init(labels);
    labels->type = taken.type;
    labels->are_sets = taken.are_sets;
    labels->are_tags = taken.are_tags;
    return taken;
}

void wp_labels_clear(wp_labels *labels)
{
    wp_labels forgotten = take_content(labels);
    wp_labels_free(&forgotten);
}

// ---- Names

static bool add_name(wp_labels *labels, wp_text label, wp_label_place place, wp_error *error)
{
    wp_form_buffer buffer;
    size_t known_forms = labels->forms.count;
    size_t name = labels->names.count;
    size_t form = 0;
    if (!WP_RESERVE(labels->name_details, labels->name_capacity, name + 1, error) ||
        !WP_RESERVE(labels->form_details, labels->form_capacity, known_forms + 1, error) ||
        !wp_map_add(&labels->forms, wp_label_plain_form(label, &buffer), &form, error) ||
        !wp_map_add(&labels->names, label, &name, error)) {
        return false;
    }
    labels->name_details[name] = (wp_label_name){.first_place = place, .uses = 1, .form = form};
    if (form == known_forms) {
        labels->form_details[form] = (wp_label_form){.name = name};
    } else {
        labels->form_details[form].is_shared = true;
    }
    wp_value value;
    labels->kind = WP_LABELS_NAMED;
    labels->has_words |= wp_label_kind_of(label, true, &value) == WP_LABELS_NAMED &&
                         !wp_label_is_missing_mark(label);
    return true;
}

bool wp_labels_learn_name(wp_labels *labels, wp_text label, wp_label_place place, wp_error *error)
{
    labels->uses++;
    size_t name = wp_map_find(&labels->names, label);
    if (name == WP_NOT_IN_MAP) {
        return add_name(labels, label, place, error);
    }
    labels->name_details[name].uses++;
    return true;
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
        if (!wp_labels_learn_name(labels, label, (wp_label_place){0}, error)) {
            return false;
        }
    }
    return true;
}

typedef struct spelling {
    wp_text text;
    const wp_label_name *details;
} spelling;

// The order of bytes is that of code points, which Python's sorted() follows.
static int compare_spellings(const void *left, const void *right)
{
    return wp_text_compare(((const spelling *)left)->text, ((const spelling *)right)->text);
}

bool wp_labels_sort(wp_labels *labels, wp_error *error)
{
    size_t count = labels->forms.count;
    spelling *commonest = calloc(wp_max(count, 1), sizeof *commonest);
    if (commonest == NULL) {
        return wp_fail_memory(error);
    }
    for (size_t i = 0; i < labels->names.count; i++) {
        const wp_label_name *name = &labels->name_details[i];
        spelling *best = &commonest[name->form];
        if (best->details == NULL || name->uses > best->details->uses) {
            *best = (spelling){wp_map_key(&labels->names, i), name};
        }
    }
    qsort(commonest, count, sizeof *commonest, compare_spellings);
    wp_labels unsorted = take_content(labels);
    labels->uses = unsorted.uses;
    labels->shortest_set = unsorted.shortest_set;
    labels->longest_set = unsorted.longest_set;
    bool ok = true;
    for (const spelling *each = commonest; ok && each < commonest + count; each++) {
        ok = each->details == NULL || wp_labels_take_as_missing(&unsorted, each->text) ||
             add_name(labels, each->text, each->details->first_place, error);
    }
    free(commonest);
    wp_labels_free(&unsorted);
    return ok;
}

size_t wp_labels_find(const wp_labels *labels, wp_text label)
{
    size_t name = wp_map_find(&labels->names, label);
    if (name != WP_NOT_IN_MAP) {
        return name;
    }
    wp_form_buffer buffer;
    size_t form = wp_map_find(&labels->forms, wp_label_plain_form(label, &buffer));
    if (form == WP_NOT_IN_MAP || labels->form_details[form].is_shared) {
        return WP_NOT_IN_MAP;
    }
    return labels->form_details[form].name;
}

// ---- Numbers

static void sight(wp_label_sighting *sighting, wp_text label, wp_label_place place)
{
    if (sighting->place.file == NULL) {
        sighting->place = place;
        (void)snprintf(sighting->text, sizeof sighting->text, "%.*s", wp_quoted_length(label),
                       label.data);
    }
}

// As in 1,500, but not 0,500 or 1,50.
static bool may_be_thousands(wp_text number, double value)
{
    const size_t group = strlen(",000");
    return number.length > group && number.data[number.length - group] == ',' && fabs(value) >= 1 &&
           fabs(value) < 1000;
}

// Section 3.10 is not section 3.1, but their floats are equal.
static void note_ending(wp_labels *labels, wp_text decimal, double value, wp_label_place place)
{
    uint64_t bit = value >= 0 && value < 64 ? (uint64_t)1 << (unsigned)value : 0;
    if (decimal.length > 2 && memcmp(decimal.data + decimal.length - 2, ".1", 2) == 0) {
        labels->ending_in_1 |= bit;
    } else if (decimal.length > 3 && memcmp(decimal.data + decimal.length - 3, ".10", 3) == 0) {
        labels->ending_in_10 |= bit;
    }
    if ((labels->ending_in_1 & labels->ending_in_10) != 0) {
        sight(&labels->twin, decimal, place);
    }
}

static void widen_range(wp_labels *labels, wp_text label, int64_t integer, wp_label_place place)
{
    labels->uses++;
    labels->least = integer < labels->least ? integer : labels->least;
    labels->greatest = integer > labels->greatest ? integer : labels->greatest;
    if (integer < 0) {
        sight(&labels->negative, label, place);
    }
}

bool wp_labels_learn_number(wp_labels *labels, wp_text label, wp_label_kind kind, wp_value value,
                            wp_label_place place)
{
    bool wants_classes =
        labels->type == WP_LABEL_TYPE_CLASS || labels->are_sets || labels->are_tags;
    bool has_doubtful_comma =
        place.separator != ';' && memchr(label.data, ',', label.length) != NULL;
    if (kind == WP_LABELS_NAMED ||
        (wants_classes && (kind == WP_LABELS_DECIMAL || has_doubtful_comma))) {
        return wp_label_is_missing_mark(label);
    }
    double real = kind == WP_LABELS_INTEGER ? (double)value.integer : value.real;
    if (has_doubtful_comma) {
        sight(&labels->comma, label, place);
        labels->has_decimal_comma |= !may_be_thousands(label, real);
    }
    if (kind == WP_LABELS_DECIMAL) {
        note_ending(labels, label, real, place);
    } else if (!labels->is_range_closed) {
        widen_range(labels, label, value.integer, place);
    }
    labels->kind = kind > labels->kind ? kind : labels->kind;
    return true;
}

// ---- Both

bool wp_labels_value(const wp_labels *labels, wp_text label, wp_value *value)
{
    switch (labels->kind) {
    case WP_LABELS_NAMED: {
        size_t number = wp_labels_find(labels, label);
        value->integer = (int64_t)number;
        return number != WP_NOT_IN_MAP;
    }
    case WP_LABELS_DECIMAL:
        return wp_label_real(label, &value->real);
    case WP_LABELS_INTEGER:
        return wp_label_kind_of(label, true, value) == WP_LABELS_INTEGER &&
               value->integer >= labels->least && value->integer <= labels->greatest;
    default:
        return false;
    }
}

bool wp_labels_take_as_missing(const wp_labels *labels, wp_text label)
{
    return !labels->has_words && wp_label_is_missing_mark(label);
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
    bool is_wide = labels->greatest > INT32_MAX;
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
