// Answers Natural Questions as BERT-joint does: the best span over all windows is the short answer,
// and the candidate around it is the long one.
#ifndef WP_COMMANDS_ANSWERS_NQ_H
#define WP_COMMANDS_ANSWERS_NQ_H

#include "commands/answers/logits.h"
#include "commands/answers/predictions.h"
#include "qa/qa.h"
#include "tasks/nq/features.h"

// What either kind of answering has done so far.
typedef struct wp_answer_tally {
    uint64_t questions;
    uint64_t empty_answers;
    uint64_t windows;
    wp_fingerprint fingerprint;
} wp_answer_tally;

// Set the fields down to the tally, and leave the rest zero.
typedef struct wp_nq_answerer {
    const wp_nq_recipe *recipe;
    const wp_qa_options *options;
    wp_nq_thresholds thresholds;
    wp_encoder *encoder;
    wp_logits_file *logits;
    wp_predictions *predictions;
    wp_answer_tally *tally;

    wp_nq_example example;
    wp_nq_pieces pieces;
    wp_top_logit *tops; // One window's highest start logits, and then its highest end logits.
    size_t top_capacity;
} wp_nq_answerer;

// Adds the example to the predictions. It is a wp_nq_visitor of a wp_nq_answerer.
bool wp_nq_answer_example(void *answerer, wp_json *json);

void wp_nq_answerer_free(wp_nq_answerer *answerer);

#endif
