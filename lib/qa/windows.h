// The window plan: how a context is cut to fit beside its question, and where an answer falls.
// The `squad` and `answers` commands and wp_qa all cut by it, so their windows agree.
//
// Options here are a wp_qa_options whose defaults are filled in. A step of 0 means that the
// overlap decides. A max_question_length of 0 means that no question is to be cut.
#ifndef WP_QA_WINDOWS_H
#define WP_QA_WINDOWS_H

#include "encode/window.h"
#include "model/template.h"

#include <wordpiece/qa.h>

// run_squad.py numbers windows from here, in the order of its records.
enum { WP_FIRST_UNIQUE_ID = 1000000000 };

// run_squad.py's limits, in tokens.
enum {
    WP_USUAL_QUESTION_LENGTH = 64,
    WP_USUAL_ANSWER_LENGTH = 30,
};

// The most tokens that a window takes of a question. Without a max_question_length that is half of
// the window or the usual length, whichever is more, as far as that leaves room to advance.
size_t wp_question_limit(const wp_qa_options *options, const wp_template *layout);

// Lengths are in tokens.
typedef struct wp_window_plan {
    size_t question_length; // At most wp_question_limit.
    size_t context_column;  // Where the context starts in each window.
    size_t columns;         // The length of the longest window, special tokens included.
    wp_cutter cutter;
} wp_window_plan;

// Fails if the question would be cut unasked, or leaves no room to advance through the context.
bool wp_plan_windows(const wp_qa_options *options, const wp_template *layout,
                     size_t question_length, size_t context_length, wp_window_plan *plan,
                     wp_error *error);

// The length of one window, with the question and the special tokens.
static inline size_t wp_window_columns(const wp_window_plan *plan, size_t window)
{
    return plan->columns - wp_cutter_window(plan->cutter, 0).length +
           wp_cutter_window(plan->cutter, window).length;
}

// BERT's "max context": whether a token has more context around it in this window than in any
// other.
bool wp_is_max_context(wp_cutter cutter, size_t window, size_t token);

// An answer is the context's tokens from `start` to `end`, both included.
static inline bool wp_holds_answer(wp_window window, int64_t start, int64_t end)
{
    return start >= (int64_t)window.start && end < (int64_t)(window.start + window.length);
}

typedef struct wp_answer_columns {
    int64_t start;
    int64_t end;
} wp_answer_columns;

// A window that does not hold the whole answer points at column 0, which is [CLS].
static inline wp_answer_columns wp_place_answer(wp_window window, size_t context_column,
                                                int64_t start, int64_t end)
{
    int64_t shift = (int64_t)context_column - (int64_t)window.start;
    return wp_holds_answer(window, start, end) ? (wp_answer_columns){start + shift, end + shift}
                                               : (wp_answer_columns){0};
}

#endif
