// An example's pieces to BERT-joint's records: one sample for each window that is kept.
#ifndef WP_TASKS_NQ_FEATURES_H
#define WP_TASKS_NQ_FEATURES_H

#include "convert/fingerprint.h"
#include "job/flags.h"
#include "output/samples.h"
#include "tasks/nq/pieces.h"

typedef struct wp_nq_windows {
    size_t max_seq_length;
    size_t max_query_length; // With 0, no question is cut.
    size_t doc_stride;
    double include_unknowns; // The chance that training keeps a window without the answer.
    uint64_t seed;
} wp_nq_windows;

typedef struct wp_nq_recipe {
    wp_nq_windows windows;
    wp_nq_rules rules;
    size_t max_examples; // 0 takes all.
} wp_nq_recipe;

// Their struct is wp_nq_recipe.
extern const wp_flag wp_nq_flags[];

// The table that wp_nq_add_samples reports from.
extern const wp_reason wp_nq_reasons[];

enum { WP_NQ_LONE_SURROGATE_REASON };

// Fails if the longest query leaves no room. Errors name the flags.
bool wp_nq_schema(const wp_nq_windows *windows, const wp_nq_rules *rules, wp_schema *schema,
                  wp_error *error);

typedef struct wp_nq_converted {
    const wp_nq_example *example;
    const wp_nq_pieces *pieces;
    bool is_training;
} wp_nq_converted;

bool wp_nq_add_samples(const wp_nq_windows *windows, const wp_nq_converted *converted,
                       wp_samples *samples, wp_error *error);

void wp_nq_fingerprint_add(wp_fingerprint *print, const wp_nq_pieces *pieces);

// The most tokens that a record takes of a question, as by wp_question_limit.
size_t wp_nq_query_limit(const wp_nq_windows *windows, const wp_tokenizer *tokenizer);

#endif
