// Warnings of labels that may not mean what they are taken for.
#include "base/text.h"
#include "tasks/labels/label_list.h"
#include "tasks/labels/labels.h"

#include <ctype.h>
#include <stdlib.h>
#include <strings.h>
#include <utf8proc.h>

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
        are_values = wp_label_kind_of(name, &value) != WP_LABELS_NAMED ||
                     strcasecmp(name.data, "true") == 0 || strcasecmp(name.data, "false") == 0;
    }
    return are_values;
}

static const char *doubt_of_numbers(const wp_labels *labels)
{
    if (labels->kind == WP_LABELS_INTEGER && labels->least < 0) {
        return "some labels are negative, and keep their value; --labels numbers classes from 0";
    }
    if (look_like_vectors(labels)) {
        return "--multi_label reads a list as the classes of a row, but these look like vectors "
               "with a value for each class; give each class a column, and list those in --label";
    }
    if (labels->kind != WP_LABELS_DECIMAL) {
        return NULL;
    }
    bool is_settled = labels->type == WP_LABEL_TYPE_FLOAT;
    if (labels->has_comma && !labels->has_clear_decimal) {
        return "a comma in a label is read as the decimal point; if it marks thousands, remove it, "
               "and if it separates classes, give --multi_label";
    }
    if (labels->has_doubtful_comma && !is_settled) {
        return "a comma in a label is read as the decimal point; give --label_type=float if it is "
               "one, or --multi_label if it separates classes";
    }
    if ((labels->ending_in_1 & labels->ending_in_10) != 0 && !is_settled) {
        return "labels such as 1.1 and 1.10 become the same float; give --label_type=class if "
               "they are codes, or else --label_type=float";
    }
    // One missing label is enough for pandas to write all classes as 0.0 and 1.0.
    return labels->has_fraction || is_settled
               ? NULL
               : "the labels are written as decimals, so they become floats, but all are whole; "
                 "if they are classes, give --label_type=class or list them with --labels";
}

// What spreadsheets, databases, R and pandas write for no value. "none" is a common class.
static bool is_missing_mark(wp_text name)
{
    static const char *const marks[] = {
        "-",         "--",      "---",     "–",       "—",        "?",        ".",
        "NA",        "N/A",     "N.A.",    "#N/A",    "#NA",      "#N/A N/A", "<NA>",
        "NaN",       "-NaN",    "NaT",     "null",    "(null)",   "nil",      "\\N",
        "undefined", "#VALUE!", "#REF!",   "#DIV/0!", "#NAME?",   "#NUM!",    "#NULL!",
        "#NV",       "1.#IND",  "-1.#IND", "1.#QNAN", "-1.#QNAN",
    };
    for (size_t i = 0; i < WP_COUNT_OF(marks); i++) {
        if (name.length == strlen(marks[i]) && strncasecmp(name.data, marks[i], name.length) == 0) {
            return true;
        }
    }
    return wp_text_is(name, "None");
}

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

// Numbers the name without its case, normal form, width and final full stop.
static bool number_plain_form(wp_map *forms, wp_text name, size_t *number, wp_error *error)
{
    utf8proc_uint8_t *bytes = NULL;
    utf8proc_ssize_t length = utf8proc_map(
        (const utf8proc_uint8_t *)name.data, (utf8proc_ssize_t)name.length, &bytes,
        UTF8PROC_STABLE | UTF8PROC_COMPOSE | UTF8PROC_COMPAT | UTF8PROC_CASEFOLD | UTF8PROC_IGNORE);
    if (length == UTF8PROC_ERROR_NOMEM) {
        return wp_fail_memory(error);
    }
    wp_text form = length < 0 ? name : (wp_text){(const char *)bytes, (size_t)length};
    wp_char last = form.length > 0 ? wp_text_char_before(form, form.length) : (wp_char){0};
    if (last.code == '.' || last.code == 0x3002) { // The ideographic full stop.
        form.length -= last.size;
    }
    bool ok = wp_map_add(forms, form, number, error);
    free(bytes);
    return ok;
}

enum { MOST_WARNINGS = 5 }; // Of each kind.

static bool warn_of_spellings(const wp_map *names, wp_job *job, wp_error *error)
{
    wp_map forms;
    wp_map_init(&forms);
    size_t *firsts = calloc(wp_max(names->count, 1), sizeof *firsts); // The name of each form.
    bool ok = firsts != NULL || wp_fail_memory(error);
    for (size_t i = 0, form = 0; ok && i < names->count && i - forms.count < MOST_WARNINGS; i++) {
        size_t known = forms.count;
        wp_text name = wp_map_key(names, i);
        ok = number_plain_form(&forms, name, &form, error);
        if (ok && form == known) {
            firsts[form] = i;
        } else if (ok) {
            wp_text first = wp_map_key(names, firsts[form]);
            wp_job_warn(
                job,
                "the labels \"%.*s\" and \"%.*s\" are two classes, but differ only in case, "
                "Unicode form or a full stop; spell them alike, or list both with --labels",
                wp_quoted_length(first), first.data, wp_quoted_length(name), name.data);
        }
    }
    free(firsts);
    wp_map_free(&forms);
    return ok;
}

bool wp_labels_warn(const wp_labels *labels, wp_job *job, wp_error *error)
{
    wp_job_relay(job, doubt_of_numbers(labels));
    bool may_be_lists = labels->type != WP_LABEL_TYPE_CLASS;
    for (size_t i = 0, marks = 0; i < labels->names.count; i++) {
        wp_text name = wp_map_key(&labels->names, i);
        if (is_missing_mark(name) && marks++ < MOST_WARNINGS) {
            wp_job_warn(job,
                        "the label \"%.*s\" is a class, but may mark a missing one; list the "
                        "classes with --labels, and give --bad_rows=skip to leave out the rest",
                        wp_quoted_length(name), name.data);
        } else if (may_be_lists && looks_like_list(labels, name)) {
            may_be_lists = false;
            wp_job_warn(job,
                        "the label \"%.*s\" is one class, but looks like a list; --multi_label "
                        "splits labels at commas, and --label_type=class confirms the class",
                        wp_quoted_length(name), name.data);
        }
    }
    return warn_of_spellings(&labels->names, job, error);
}
