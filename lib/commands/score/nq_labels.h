// What an annotator or a model says of one Natural Question, as nq_eval reads it.
#ifndef WP_COMMANDS_SCORE_NQ_LABELS_H
#define WP_COMMANDS_SCORE_NQ_LABELS_H

#include "tasks/nq/example.h"

// A range that is not given starts below 0.
typedef struct wp_nq_span {
    wp_nq_range tokens;
    wp_nq_range bytes;
} wp_nq_span;

bool wp_nq_span_is_null(wp_nq_span span);

// By their bytes or by their tokens. A null span matches none.
bool wp_nq_spans_match(wp_nq_span left, wp_nq_span right);

enum { WP_NQ_MAX_SHORT_ANSWERS = 1000 }; // Two sets of them are compared pair by pair.

typedef struct wp_nq_label {
    wp_nq_span long_answer;
    size_t first_short; // In a wp_nq_spans. None is null.
    size_t short_count;
    wp_nq_answer_type yes_no; // WP_NQ_YES, WP_NQ_NO or WP_NQ_UNKNOWN.
    // Only in a prediction. A score that is missing is NaN.
    bool has_id;
    int64_t id;
    double long_score;
    double short_score;
} wp_nq_label;

// Start from zero, and free the items.
typedef struct wp_nq_spans {
    wp_nq_span *items;
    size_t count;
    size_t capacity;
} wp_nq_spans;

// It says nothing, and its short answers will be the next of `spans`.
wp_nq_label wp_nq_label_empty(const wp_nq_spans *spans);

bool wp_nq_label_add_short(wp_nq_label *label, wp_nq_spans *spans, wp_nq_span span,
                           wp_error *error);

// An annotation, or an item of predictions.json.
bool wp_nq_label_read(wp_json *json, wp_nq_spans *spans, wp_nq_label *label);

// "YES", "NO" or "NONE", in any case. It is false for another word.
bool wp_nq_parse_yes_no(wp_text word, wp_nq_answer_type *type);

#endif
