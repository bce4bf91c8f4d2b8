// Refuses learned labels that can be read in two ways.
#include "base/text.h"
#include "tasks/labels/label_list.h"
#include "tasks/labels/labels.h"

#include <ctype.h>
#include <inttypes.h>
#include <strings.h>

static bool refuse(const wp_labels *labels, wp_label_place place, wp_text label, const char *doubt,
                   wp_error *error)
{
    wp_error_set(error, WP_ERROR_DATA, 0, "the %s \"%.*s\" %s", labels->are_tags ? "tag" : "label",
                 wp_quoted_length(label), label.data, doubt);
    return place.file != NULL ? wp_fail_at(error, "%s, line %zu", place.file, place.line)
                              : wp_failed();
}

// ---- Numbers

static bool refuse_sighted(const wp_labels *labels, const wp_label_sighting *sighting,
                           const char *doubt, wp_error *error)
{
    return sighting->place.file == NULL ||
           refuse(labels, sighting->place, wp_text_of(sighting->text), doubt, error);
}

static bool check_comma(const wp_labels *labels, wp_error *error)
{
    if (!labels->has_decimal_comma) {
        return refuse_sighted(labels, &labels->comma,
                              "may be thousands, a decimal or a list; write numbers as 1500 or "
                              "1.5, or give --multi_label for lists of classes",
                              error);
    }
    return labels->type == WP_LABEL_TYPE_FLOAT ||
           refuse_sighted(labels, &labels->comma,
                          "may be a decimal or a list; give --label_type=float or --multi_label",
                          error);
}

static bool check_numbers(const wp_labels *labels, wp_error *error)
{
    if (!check_comma(labels, error)) {
        return false;
    }
    if (labels->kind == WP_LABELS_INTEGER) {
        return refuse_sighted(labels, &labels->negative,
                              "is negative, and classes count from 0; list them with "
                              "--labels, and give --bad_rows=skip to leave out the rest, or "
                              "give --label_type=float for scores",
                              error);
    }
    return labels->type == WP_LABEL_TYPE_FLOAT ||
           refuse_sighted(labels, &labels->twin,
                          "is the same float as another, as 1.1 and 1.10 are; give "
                          "--label_type=class for codes, or --label_type=float for scores",
                          error);
}

// ---- Names

// A list that --multi_label does not read: R's, or one without commas.
static bool is_unread_list(const wp_labels *labels, wp_text name)
{
    static const char *const starts[] = {"c(", "character(0)"};
    for (size_t i = 0; i < WP_COUNT_OF(starts); i++) {
        if (wp_text_starts_with(name, wp_text_of(starts[i]))) {
            return true;
        }
    }
    return labels->longest_set == 1 && strpbrk(name.data, ";| ") != NULL;
}

// Such as ['a', 'b'], or a,b where a is also a label by itself.
static bool looks_like_list(const wp_labels *labels, wp_text name)
{
    if (labels->are_sets && is_unread_list(labels, name)) {
        return true;
    }
    size_t first = strcspn(name.data, ",;|");
    if (first < name.length &&
        wp_map_find(&labels->names, wp_text_strip(wp_text_slice(name, 0, first))) !=
            WP_NOT_IN_MAP) {
        return true;
    }
    return name.data[0] == '[' && wp_is_bracketed(name) &&
           (strpbrk(name.data, ",'\"") != NULL || isdigit((unsigned char)name.data[1]));
}

// Parts of speech include marks such as "." and "NA", but the tags of entities do not.
static bool may_have_missing_marks(const wp_labels *labels)
{
    for (size_t i = 0; labels->are_tags && i < labels->names.count; i++) {
        wp_text name = wp_map_key(&labels->names, i);
        if (wp_text_starts_with(name, wp_text_of("B-")) || wp_text_is(name, "O")) {
            return true;
        }
    }
    return !labels->are_tags;
}

static const char *doubt_of_name(const wp_labels *labels, wp_text name, bool checks_marks)
{
    if (checks_marks && wp_label_is_missing_mark(name)) {
        return labels->are_tags
                   ? "may mark a missing one; list the tags with --labels, and give "
                     "--bad_rows=skip to leave out sentences with others"
                   : "may mark a missing one; list the classes with --labels, and give "
                     "--bad_rows=skip to leave out the rest, or give --label_type=class to keep it";
    }
    if (!labels->are_tags && looks_like_list(labels, name)) {
        return "looks like a list; --multi_label splits labels at commas, and --label_type=class "
               "keeps it as one class";
    }
    return NULL;
}

static bool refuse_name(const wp_labels *labels, size_t name, const char *doubt, wp_error *error)
{
    return refuse(labels, labels->name_details[name].first_place, wp_map_key(&labels->names, name),
                  doubt, error);
}

// One "yes" among 0 and 1, or one "unsure" among scores, must not make names of them all. The error
// quotes the sort that has fewer names.
static bool check_mixture(const wp_labels *labels, wp_error *error)
{
    enum { WORD, NUMBER };
    size_t counts[2] = {0};
    size_t firsts[2] = {0};
    for (size_t i = 0; i < labels->names.count; i++) {
        wp_value value;
        wp_label_kind kind = wp_label_kind_of(wp_map_key(&labels->names, i), true, &value);
        size_t sort = kind == WP_LABELS_NAMED ? WORD : NUMBER;
        firsts[sort] = counts[sort]++ == 0 ? i : firsts[sort];
    }
    if (counts[WORD] == 0 || counts[NUMBER] == 0) {
        return true;
    }
    if (counts[NUMBER] < counts[WORD]) {
        return refuse_name(
            labels, firsts[NUMBER],
            labels->are_tags ? "is a number among names; correct it, or list the tags with --labels"
                             : "is a number among names; correct it, or list the classes with "
                               "--labels, or give --label_type=class to keep them all",
            error);
    }
    return refuse_name(
        labels, firsts[WORD],
        labels->are_tags
            ? "is not a number, as others are; correct it, or list the tags with --labels"
            : "is not a number, as others are; to leave such rows out, give "
              "--bad_rows=skip with --labels or --label_type=float; if all are "
              "classes, give --label_type=class; if they are lists, give --multi_label",
        error);
}

static bool check_names(const wp_labels *labels, wp_error *error)
{
    bool checks_marks = may_have_missing_marks(labels);
    for (size_t i = 0; i < labels->names.count; i++) {
        const char *doubt = doubt_of_name(labels, wp_map_key(&labels->names, i), checks_marks);
        if (doubt != NULL) {
            return refuse_name(labels, i, doubt, error);
        }
    }
    return check_mixture(labels, error);
}

// ---- Both

// Lists of one length, which hold only 0 and 1, or decimals, or true and false.
static bool look_like_vectors(const wp_labels *labels)
{
    if (labels->longest_set < 2 || labels->shortest_set != labels->longest_set) {
        return false;
    }
    if (labels->kind == WP_LABELS_INTEGER) {
        return labels->greatest <= 1;
    }
    bool are_values = labels->type != WP_LABEL_TYPE_CLASS;
    for (size_t i = 0; are_values && i < labels->names.count; i++) {
        wp_text name = wp_map_key(&labels->names, i);
        wp_value value;
        are_values = wp_label_kind_of(name, true, &value) != WP_LABELS_NAMED ||
                     strcasecmp(name.data, "true") == 0 || strcasecmp(name.data, "false") == 0;
    }
    return are_values;
}

bool wp_labels_check(const wp_labels *labels, wp_error *error)
{
    if (look_like_vectors(labels)) {
        return wp_fail(error, WP_ERROR_DATA,
                       "--multi_label reads a list as the classes of a row, but these look like "
                       "vectors with a value for each class; give each class a column, and list "
                       "those in --label, or list the classes with --labels if they are sets");
    }
    if (labels->kind != WP_LABELS_NAMED) {
        return check_numbers(labels, error);
    }
    return labels->type == WP_LABEL_TYPE_CLASS || check_names(labels, error);
}

bool wp_labels_check_variety(const wp_labels *labels, const char *file, wp_error *error)
{
    bool is_single = labels->kind == WP_LABELS_INTEGER ? labels->least == labels->greatest
                                                       : labels->names.count == 1;
    if (!is_single || labels->uses < 2 || labels->are_sets || labels->type == WP_LABEL_TYPE_CLASS) {
        return true;
    }
    wp_buffer only = {0};
    bool ok = labels->kind == WP_LABELS_INTEGER
                  ? wp_buffer_printf(&only, error, "%" PRId64, labels->least)
                  : wp_buffer_printf(&only, error, "%s", wp_map_key(&labels->names, 0).data);
    if (ok) {
        wp_error_set(
            error, WP_ERROR_DATA, 0,
            "%s: all the training labels are \"%.*s\"; check the column with --label, or list "
            "all the classes with --labels",
            file, wp_quoted_length(wp_buffer_text(&only)), only.data);
    }
    wp_buffer_free(&only);
    return false;
}
