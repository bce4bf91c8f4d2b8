// Logits to the best answers, chosen as write_predictions of run_squad.py chooses them.
#include "base/text.h"
#include "basic/offsets.h"
#include "qa/qa.h"

#include <float.h>
#include <math.h>

bool wp_ranking_begin(wp_qa *qa, wp_error *error)
{
    size_t most = qa->options.max_answers;
    qa->count = 0;
    qa->no_answer = (wp_answer){.text = {"", 0}};
    return WP_RESERVE(qa->answers, qa->capacity, most + 1, error) &&
           WP_RESERVE(qa->tops, qa->top_capacity, 2 * most, error);
}

static double score_of(const wp_answer *answer)
{
    return answer->start_logit + answer->end_logit;
}

// Keeps sums and differences finite.
static double bounded(double logit)
{
    return logit < -FLT_MAX ? -FLT_MAX : logit;
}

void wp_find_top_logits(const double *logits, size_t columns, wp_top_logit *tops, size_t count)
{
    for (size_t column = 0; column < columns; column++) {
        double logit = bounded(logits[column]);
        if (column >= count && logit <= tops[count - 1].logit) {
            continue;
        }
        size_t place = wp_min(column, count - 1);
        for (; place > 0 && tops[place - 1].logit < logit; place--) {
            tops[place] = tops[place - 1];
        }
        tops[place] = (wp_top_logit){column, logit};
    }
}

static bool has_a_chance(const wp_qa *self, double score)
{
    return self->count < self->options.max_answers ||
           score > score_of(&self->answers[self->count - 1]);
}

// Moves the answer up from `place`, whose present holder is dropped.
static void insert(wp_qa *self, size_t place, const wp_answer *answer)
{
    for (; place > 0 && score_of(&self->answers[place - 1]) < score_of(answer); place--) {
        self->answers[place] = self->answers[place - 1];
    }
    self->answers[place] = *answer;
}

// This gives what sorting all candidates and then dropping repeated texts would, in fixed memory.
static void offer(wp_qa *self, const wp_answer *answer)
{
    for (size_t i = 0; i < self->count; i++) {
        if (wp_text_equal(self->answers[i].text, answer->text)) {
            if (score_of(answer) > score_of(&self->answers[i])) {
                insert(self, i, answer);
            }
            return;
        }
    }
    self->count = wp_min(self->count + 1, self->options.max_answers);
    insert(self, self->count - 1, answer);
}

// The huggingface dialect leaves a stripped accent out of its letter's span. An answer must not.
static size_t after_accents(wp_text text, size_t at, size_t limit)
{
    while (at < limit) {
        wp_char next = wp_text_char_at(text, at);
        if (!(wp_char_classes(WP_DIALECT_HUGGINGFACE, next.code) & WP_CHAR_ACCENT)) {
            break;
        }
        at += next.size;
    }
    return at;
}

// The text of the context's tokens from `first` to `last`, both included, and its span.
static wp_text slice_context(const wp_qa *qa, size_t first, size_t last, wp_span *span)
{
    wp_text text = qa->context_text;
    wp_unit unit = qa->options.offsets;
    const wp_tokens *bytes = unit == WP_BYTES ? &qa->tokens : &qa->context_bytes;
    size_t token_end = bytes->spans[last].end;
    size_t end =
        after_accents(text, token_end,
                      last + 1 < qa->context_length ? bytes->spans[last + 1].start : text.length);
    size_t accents = wp_length_in(unit, wp_text_slice(text, token_end, end));
    span->start = qa->tokens.spans[first].start;
    span->end = qa->tokens.spans[last].end + (uint32_t)accents;
    return wp_text_slice(text, bytes->spans[first].start, end);
}

static void offer_spans(wp_qa *self, size_t index, const wp_top_logit *starts,
                        const wp_top_logit *ends, size_t count)
{
    wp_window window = wp_cutter_window(self->plan.cutter, index);
    size_t first_column = self->plan.context_column;
    size_t end_column = first_column + window.length;
    for (const wp_top_logit *start = starts; start < starts + count; start++) {
        size_t first = window.start + start->column - first_column;
        if (start->column < first_column || start->column >= end_column ||
            !wp_is_max_context(self->plan.cutter, index, first)) {
            continue;
        }
        for (const wp_top_logit *end = ends;
             end < ends + count && has_a_chance(self, start->logit + end->logit); end++) {
            size_t further = end->column - start->column;
            if (end->column >= start->column && end->column < end_column &&
                further < self->options.max_answer_length) {
                wp_answer answer = {.start_logit = start->logit, .end_logit = end->logit};
                answer.text = slice_context(self, first, first + further, &answer.span);
                offer(self, &answer);
            }
        }
    }
}

static bool check_logits(const double *logits, size_t columns, wp_error *error)
{
    for (size_t i = 0; i < 2 * columns; i++) {
        if (!(logits[i] <= FLT_MAX)) {
            return wp_fail(error, WP_ERROR_DATA, "%s logit %zu is %s",
                           i < columns ? "start" : "end", i % columns,
                           isnan(logits[i]) ? "NaN" : "infinite");
        }
    }
    return true;
}

bool wp_ranking_add(wp_qa *qa, size_t window, const double *logits, size_t columns, wp_error *error)
{
    if (!check_logits(logits, columns, error)) {
        return false;
    }
    // The model points at the first token to say that there is no answer.
    double start_logit = bounded(logits[0]);
    double end_logit = bounded(logits[columns]);
    if (window == 0 || start_logit + end_logit < score_of(&qa->no_answer)) {
        qa->no_answer.start_logit = start_logit;
        qa->no_answer.end_logit = end_logit;
    }
    size_t count = wp_min(qa->options.max_answers, columns);
    wp_find_top_logits(logits, columns, qa->tops, count);
    wp_find_top_logits(logits + columns, columns, qa->tops + count, count);
    offer_spans(qa, window, qa->tops, qa->tops + count, count);
    return true;
}

// The empty answer pushes the last span off a full list if it is better, but never the only one.
static void list_no_answer(wp_qa *self)
{
    bool is_full = self->count == self->options.max_answers;
    if (!is_full || self->count == 1 || !has_a_chance(self, score_of(&self->no_answer))) {
        self->count++;
    }
    insert(self, self->count - 1, &self->no_answer);
}

static void set_probabilities(wp_answer *answers, size_t count)
{
    double total = 0;
    for (size_t i = 0; i < count; i++) {
        answers[i].probability = exp(score_of(&answers[i]) - score_of(&answers[0]));
        total += answers[i].probability;
    }
    for (size_t i = 0; i < count; i++) {
        answers[i].probability /= total;
    }
}

const wp_answers *wp_ranking_end(wp_qa *qa)
{
    if (qa->options.allow_no_answer || qa->count == 0) {
        list_no_answer(qa);
    }
    set_probabilities(qa->answers, qa->count);
    wp_answers *result = &qa->result;
    *result = (wp_answers){.no_answer_score = INFINITY};
    for (size_t i = qa->count; i-- > 0;) {
        wp_answer *answer = &qa->answers[i];
        answer->next = result->best;
        result->best = answer;
        if (answer->text.length > 0) {
            result->best_span = answer;
            result->no_answer_score =
                score_of(&qa->no_answer) - answer->start_logit - answer->end_logit;
        }
    }
    return result;
}
