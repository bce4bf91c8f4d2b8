// The two tasks of `answers` that find spans: those for the windows of `squad` and of `nq`.
#ifndef WP_COMMANDS_ANSWERS_QUESTIONS_H
#define WP_COMMANDS_ANSWERS_QUESTIONS_H

#include "commands/answers/answering.h"
#include "tasks/nq/thresholds.h"

#include <wordpiece/qa.h>

typedef struct wp_question_settings {
    wp_qa_options options;
    wp_switch version_2;
    double null_score_diff_threshold;
    wp_nq_thresholds thresholds;
} wp_question_settings;

// The struct of both is wp_question_settings. The second is for `squad` alone.
extern const wp_flag wp_span_flags[];
extern const wp_flag wp_no_answer_flags[];

// Takes the windows from the manifest, loads the tokenizer, and opens the logits.
bool wp_questions_prepare(wp_answering *run, wp_qa_options *options, wp_tokenizer_loader *load,
                          wp_error *error);

bool wp_answer_squad(wp_answering *run, wp_question_settings *settings, wp_error *error);
bool wp_answer_nq(wp_answering *run, wp_question_settings *settings, wp_error *error);

// Whatever goes wrong first when Natural Questions is taken for SQuAD, that is the cause to name.
// This puts it in place of the error if the input is such.
void wp_blame_missing_nq_manifest(const wp_answering *run, wp_error *error);

#endif
