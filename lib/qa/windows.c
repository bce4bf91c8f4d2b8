#include "qa/windows.h"

#include "encode/layout.h"

size_t wp_question_limit(const wp_qa_options *options, const wp_template *layout)
{
    if (options->max_question_length != 0) {
        return options->max_question_length;
    }
    size_t reserved = wp_template_length(layout) + options->overlap + 1;
    size_t most = options->max_length > reserved ? options->max_length - reserved : 1;
    size_t half = wp_max(wp_min(options->max_length / 2, most), 1);
    return most >= WP_USUAL_QUESTION_LENGTH ? wp_max(half, WP_USUAL_QUESTION_LENGTH) : half;
}

bool wp_plan_windows(const wp_qa_options *options, const wp_template *layout,
                     size_t question_length, size_t context_length, wp_window_plan *plan,
                     wp_error *error)
{
    plan->question_length = wp_min(question_length, wp_question_limit(options, layout));
    size_t taken = wp_template_length(layout) + plan->question_length;
    if (options->max_length <= taken + options->overlap) {
        return wp_fail(error, WP_ERROR_ARGUMENT,
                       "a max_length of %zu leaves no room for the context: the question and the "
                       "special tokens take %zu, and the overlap %zu",
                       options->max_length, taken, options->overlap);
    }
    if (plan->question_length < question_length && options->max_question_length == 0) {
        return wp_fail(
            error, WP_ERROR_LIMIT,
            "the question has %zu tokens, and a window of %zu takes %zu: make the window "
            "longer, or give the length to cut questions to",
            question_length, options->max_length, plan->question_length);
    }
    size_t room = options->max_length - taken;
    size_t step = options->step != 0 ? options->step : room - options->overlap;
    plan->context_column = wp_text_column(layout, 1, plan->question_length);
    plan->columns = taken + wp_min(room, context_length);
    plan->cutter = wp_cutter_of(context_length, room, step);
    return true;
}

// In floating point, and not fused, because rounding decides some of run_squad.py's ties.
static double context_score(wp_window window, size_t token)
{
    size_t before = token - window.start;
    double bonus = 0.01 * (double)window.length;
    return (double)wp_min(before, window.length - 1 - before) + bonus;
}

bool wp_is_max_context(wp_cutter cutter, size_t window, size_t token)
{
    size_t first = token < cutter.room ? 0 : (token - cutter.room) / cutter.step + 1;
    size_t last = wp_min(token / cutter.step, wp_cutter_count(cutter) - 1);
    double own = context_score(wp_cutter_window(cutter, window), token);
    for (size_t other = first; other <= last; other++) {
        double score = context_score(wp_cutter_window(cutter, other), token);
        if (score > own || (score == own && other < window)) {
            return false;
        }
    }
    return true;
}
