#include "base/options.h"
#include "encode/render.h"
#include "squad/ranking.h"

#include <stdlib.h>

struct wp_qa {
    wp_qa_windows windows;
    bool has_windows;
    wp_ranking ranking;
    double *logits; // Of one window.
    size_t logit_capacity;
};

static bool create(const wp_tokenizer *tokenizer, wp_qa **qa, wp_error *error)
{
    *qa = NULL;
    wp_qa *self = calloc(1, sizeof *self);
    if (self == NULL) {
        return wp_fail_memory(error);
    }
    if (!wp_qa_windows_init(&self->windows, tokenizer, error)) {
        wp_qa_free(self);
        return false;
    }
    *qa = self;
    return true;
}

wp_status wp_qa_new(const wp_tokenizer *tokenizer, wp_qa **qa, wp_error *error)
{
    wp_error failure;
    return wp_conclude(create(tokenizer, qa, &failure), &failure, error);
}

void wp_qa_free(wp_qa *qa)
{
    if (qa != NULL) {
        wp_qa_windows_free(&qa->windows);
        wp_ranking_free(&qa->ranking);
        free(qa->logits);
        free(qa);
    }
}

wp_status wp_qa_encode(wp_qa *qa, wp_text question, wp_text context, const wp_qa_options *options,
                       wp_qa_shape *shape, wp_error *error)
{
    wp_error failure;
    qa->has_windows = wp_qa_windows_set_options(&qa->windows, options, &failure) &&
                      wp_qa_windows_set_context(&qa->windows, context, &failure) &&
                      wp_qa_windows_set_question(&qa->windows, question, &failure);
    *shape = qa->has_windows ? wp_qa_windows_shape(&qa->windows) : (wp_qa_shape){0};
    return wp_conclude(qa->has_windows, &failure, error);
}

static bool find_shape(const wp_qa *self, wp_qa_shape *shape, wp_error *error)
{
    if (!self->has_windows) {
        return wp_fail(error, WP_ERROR_ARGUMENT, "there are no windows: call wp_qa_encode first");
    }
    *shape = wp_qa_windows_shape(&self->windows);
    return true;
}

static bool fill(const wp_qa *self, const wp_tensors *given, wp_error *error)
{
    wp_qa_shape shape;
    wp_tensors tensors;
    if (!find_shape(self, &shape, error) ||
        !wp_tensors_read(given, shape.rows, shape.columns, &tensors, error)) {
        return false;
    }
    const wp_qa_windows *windows = &self->windows;
    const wp_template *layout = wp_tokenizer_template(windows->tokenizer, true);
    wp_renderer renderer = {&tensors, &windows->tokens, wp_tokenizer_padding(windows->tokenizer),
                            WP_RIGHT};
    for (size_t i = 0; i < shape.rows; i++) {
        wp_row row = {
            .layout = layout,
            .texts = {{windows->context_length, windows->question_length},
                      wp_cutter_window(windows->cutter, i)},
            .type_ids = {layout->text_type_ids[0], layout->text_type_ids[1]},
        };
        wp_render_row(&renderer, &row, i);
    }
    return true;
}

wp_status wp_qa_fill(wp_qa *qa, const wp_tensors *tensors, wp_error *error)
{
    wp_error failure;
    return wp_conclude(fill(qa, tensors, &failure), &failure, error);
}

static bool read_logits(const wp_qa *self, const wp_logits *given, wp_logits *logits,
                        wp_error *error)
{
    wp_qa_shape shape;
    if (!find_shape(self, &shape, error) ||
        !wp_options_copy(logits, sizeof *logits, given, error)) {
        return false;
    }
    if (logits->start == NULL || logits->end == NULL) {
        return wp_fail(error, WP_ERROR_ARGUMENT, "both start and end logits are needed");
    }
    if (logits->rows != shape.rows || logits->columns < shape.columns ||
        logits->columns > WP_MAX_SEQUENCE_LENGTH) {
        return wp_fail(error, WP_ERROR_ARGUMENT,
                       "the logits are %zu by %zu, but there are %zu windows of up to %zu tokens",
                       logits->rows, logits->columns, shape.rows, shape.columns);
    }
    return true;
}

static bool answer(wp_qa *self, const wp_logits *given, const wp_answers **answers, wp_error *error)
{
    wp_logits logits;
    *answers = NULL;
    if (!read_logits(self, given, &logits, error) ||
        !WP_RESERVE(self->logits, self->logit_capacity, 2 * logits.columns, error) ||
        !wp_ranking_begin(&self->ranking, &self->windows, error)) {
        return false;
    }
    size_t columns = logits.columns;
    for (size_t row = 0; row < logits.rows; row++) {
        for (size_t i = 0; i < columns; i++) {
            self->logits[i] = logits.start[row * columns + i];
            self->logits[columns + i] = logits.end[row * columns + i];
        }
        if (!wp_ranking_add(&self->ranking, row, self->logits, columns, error)) {
            return wp_fail_at(error, "window %zu", row);
        }
    }
    *answers = wp_ranking_end(&self->ranking);
    return true;
}

wp_status wp_qa_answer(wp_qa *qa, const wp_logits *logits, const wp_answers **answers,
                       wp_error *error)
{
    wp_error failure;
    return wp_conclude(answer(qa, logits, answers, &failure), &failure, error);
}
