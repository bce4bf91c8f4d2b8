#include "output/agreement.h"

#include "base/number.h"
#include "base/text.h"

#include <inttypes.h>

static const char *split_of(const wp_manifest *manifest)
{
    const char *split = wp_manifest_setting(manifest, "split");
    return split != NULL ? split : "another split";
}

static bool differ(const char *first, const char *second)
{
    return first != NULL && second != NULL && strcmp(first, second) != 0;
}

static bool compare_settings(const wp_manifest *first, const wp_manifest *second, wp_error *error)
{
    static const char *const flags[] = {"do_lower_case",  "strip_accents", "split_cjk",
                                        "max_seq_length", "names",         "recipe"};
    for (size_t i = 0; i < WP_COUNT_OF(flags); i++) {
        const char *ones = wp_manifest_setting(first, flags[i]);
        const char *others = wp_manifest_setting(second, flags[i]);
        if (differ(ones, others)) {
            return wp_fail(error, WP_ERROR_DATA, "%s has --%s=%.40s, but %s has --%s=%.40s",
                           split_of(first), flags[i], ones, split_of(second), flags[i], others);
        }
    }
    return true;
}

// A split may lack the last labels of another, since the rest keep their numbers. But a model
// cannot give a class that its training split does not have.
static bool compare_labels(const wp_manifest *first, const wp_manifest *second, wp_error *error)
{
    size_t shared = wp_min(first->labels.count, second->labels.count);
    for (size_t i = 0; i < shared; i++) {
        if (differ(first->labels.items[i], second->labels.items[i])) {
            return wp_fail(error, WP_ERROR_DATA,
                           "label %zu is \"%.100s\" in %s, but \"%.100s\" in %s (--labels sets "
                           "their order)",
                           i, first->labels.items[i], split_of(first), second->labels.items[i],
                           split_of(second));
        }
    }
    const wp_manifest *fewer = first->labels.count == shared ? first : second;
    const wp_manifest *more = fewer == first ? second : first;
    if (shared > 0 && more->labels.count > shared && strcmp(split_of(fewer), "train") == 0) {
        return wp_fail(error, WP_ERROR_DATA, "%s has the label \"%.100s\", which train lacks",
                       split_of(more), more->labels.items[shared]);
    }
    return true;
}

// 0 for scores, and for a split without labels.
static int64_t class_count(const wp_manifest *manifest)
{
    const char *text = wp_manifest_setting(manifest, "num_labels");
    int64_t count = 0;
    return text != NULL && wp_parse_integer(wp_text_of(text), &count) ? count : 0;
}

// For labels that are numbers, which no list of names describes. Names in a given order may stand
// for the numbers of training, but sorted names and numbers cannot stand for each other.
static bool compare_numbers(const wp_manifest *one, const wp_manifest *other, wp_error *error)
{
    const char *task = wp_manifest_setting(one, "task_type");
    if (class_count(other) <= 0) {
        return true;
    }
    if (task != NULL && strcmp(task, "bert_regression") == 0) {
        return wp_fail(error, WP_ERROR_DATA, "%s has scores, but %s has classes (--label_type)",
                       split_of(one), split_of(other));
    }
    if (strcmp(split_of(one), "train") != 0 || class_count(one) <= 0) {
        return true;
    }
    if (one->labels.count > 0 && other->labels.count == 0) {
        return wp_fail(error, WP_ERROR_DATA, "train's labels are names, but %s's are numbers",
                       split_of(other));
    }
    if (one->labels.count == 0 && other->labels.count > 0 &&
        wp_manifest_setting(other, "label_order_given") == NULL) {
        return wp_fail(error, WP_ERROR_DATA,
                       "train's labels are numbers, but %s's are names (--labels sets their order)",
                       split_of(other));
    }
    return class_count(other) <= class_count(one) ||
           wp_fail(error, WP_ERROR_DATA,
                   "%s has %" PRId64 " classes, but train has %" PRId64 " (--labels lists all)",
                   split_of(other), class_count(other), class_count(one));
}

// The same draw must have kept the evaluation examples out of the training split.
static bool compare_holdout(const wp_manifest *train, const wp_manifest *eval, wp_error *error)
{
    static const char *const draw[] = {"eval_fraction", "eval_seed"};
    bool is_written = train->file_count > 0; // The sketch of a manifest has no such settings.
    if (!is_written || strcmp(split_of(train), "train") != 0 ||
        strcmp(split_of(eval), "eval") != 0) {
        return true;
    }
    for (size_t i = 0; i < WP_COUNT_OF(draw); i++) {
        const char *taken = wp_manifest_setting(eval, draw[i]);
        const char *left = wp_manifest_setting(train, draw[i]);
        if (taken != NULL && (left == NULL || differ(taken, left))) {
            return wp_fail(error, WP_ERROR_DATA,
                           "eval was held out by an --eval_fraction and a --seed that train does "
                           "not share, so train may hold its examples");
        }
    }
    return true;
}

bool wp_splits_agree(const wp_manifest *first, const wp_manifest *second, wp_error *error)
{
    if (differ(wp_manifest_command(first), wp_manifest_command(second))) {
        return wp_fail(error, WP_ERROR_DATA, "%s is from `%.40s`, but %s is from `%.40s`",
                       split_of(first), wp_manifest_command(first), split_of(second),
                       wp_manifest_command(second));
    }
    if (first->vocab_crc32c != second->vocab_crc32c) {
        return wp_fail(error, WP_ERROR_DATA, "%s and %s have different vocabularies (--vocab_file)",
                       split_of(first), split_of(second));
    }
    return compare_settings(first, second, error) && compare_labels(first, second, error) &&
           compare_numbers(first, second, error) && compare_numbers(second, first, error) &&
           compare_holdout(first, second, error) && compare_holdout(second, first, error);
}
