// The inside of a wp_qa: a question and its context as tokens, their window plan, and the best
// answers so far. The `answers` command takes these steps itself, so that it tokenizes a context
// once for all its questions, and holds the logits of only one window at a time.
#ifndef WP_QA_QA_H
#define WP_QA_QA_H

#include "encode/tokens.h"
#include "qa/windows.h"

typedef struct wp_top_logit {
    size_t column;
    double logit;
} wp_top_logit;

// The highest `count` logits in order, the earlier first among equals. Minus infinity becomes the
// lowest float.
void wp_find_top_logits(const double *logits, size_t columns, wp_top_logit *tops, size_t count);

struct wp_qa {
    const wp_tokenizer *tokenizer;
    wp_encoder *encoder;
    wp_qa_options options;
    wp_text context_text;
    size_t context_length;
    wp_tokens tokens;        // The context's and then the question's, in the unit of the options.
    wp_tokens context_bytes; // The context's again, in bytes, unless that is the unit.
    wp_window_plan plan;
    wp_qa_shape shape; // It has no rows after a wp_qa_encode that failed.

    double *logits; // One window's, widened from floats.
    size_t logit_capacity;
    wp_top_logit *tops; // One window's highest start logits, and then its highest end logits.
    size_t top_capacity;
    wp_answer *answers; // The best first.
    size_t count;
    size_t capacity;
    wp_answer no_answer; // From the window that is surest that there is an answer.
    wp_answers result;
};

// Set the options first. Any number of questions may follow a context, which is borrowed.
bool wp_qa_set_context(wp_qa *qa, wp_text context, wp_error *error);
bool wp_qa_set_question(wp_qa *qa, wp_text question, wp_error *error);

bool wp_ranking_begin(wp_qa *qa, wp_error *error);

// Takes each window in order. `logits` has `columns` start logits, then as many end logits, and
// there must be a column for each token of the window. Minus infinity is allowed, as masks use it.
bool wp_ranking_add(wp_qa *qa, size_t window, const double *logits, size_t columns,
                    wp_error *error);

// The result is valid until the next ranking begins.
const wp_answers *wp_ranking_end(wp_qa *qa);

#endif
