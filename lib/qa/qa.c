#include "qa/qa.h"

#include "base/options.h"
#include "encode/rows.h"

#include <stdlib.h>

wp_status wp_qa_new(const wp_tokenizer *tokenizer, wp_qa **qa, wp_error *error)
{
    *qa = calloc(1, sizeof **qa);
    if (*qa == NULL) {
        return wp_conclude_without_memory(error);
    }
    (*qa)->tokenizer = tokenizer;
    wp_status status = wp_encoder_new(tokenizer, &(*qa)->encoder, error);
    if (status != WP_OK) {
        free(*qa);
        *qa = NULL;
    }
    return status;
}

void wp_qa_free(wp_qa *qa)
{
    if (qa != NULL) {
        wp_encoder_free(qa->encoder);
        wp_tokens_free(&qa->tokens);
        wp_tokens_free(&qa->context_bytes);
        free(qa->logits);
        free(qa->tops);
        free(qa->answers);
        free(qa);
    }
}

static size_t or_default(size_t value, size_t usual)
{
    return value != 0 ? value : usual;
}

static bool is_within(const char *name, size_t value, size_t most, wp_error *error)
{
    return value <= most ||
           wp_fail(error, WP_ERROR_ARGUMENT, "%s can be at most %zu, not %zu", name, most, value);
}

static bool read_options(const wp_qa_options *options, wp_qa_options *own, wp_error *error)
{
    if (!wp_options_copy(own, sizeof *own, options, error)) {
        return false;
    }
    if (own->step != 0 && own->overlap != 0) {
        return wp_fail(error, WP_ERROR_ARGUMENT, "set step or overlap, not both");
    }
    own->max_length = or_default(own->max_length, 384);
    own->step = own->overlap != 0 ? 0 : or_default(own->step, 128);
    own->max_answers = or_default(own->max_answers, 20);
    own->max_answer_length = or_default(own->max_answer_length, WP_USUAL_ANSWER_LENGTH);
    own->offsets = own->offsets != WP_NO_OFFSETS ? own->offsets : WP_BYTES;
    return is_within("max_length", own->max_length, WP_MAX_SEQUENCE_LENGTH, error) &&
           is_within("overlap", own->overlap, WP_MAX_SEQUENCE_LENGTH, error) &&
           is_within("max_answers", own->max_answers, WP_MAX_ANSWERS, error) &&
           is_within("offsets", (size_t)own->offsets, WP_UTF16_UNITS, error);
}

static bool tokenize(wp_qa *self, wp_text text, wp_unit unit, wp_tokens *tokens, wp_error *error)
{
    tokens->unit = unit;
    tokens->count = 0;
    return wp_tokenize(self->encoder, &text, 1, tokens, NULL, error);
}

bool wp_qa_set_context(wp_qa *qa, wp_text context, wp_error *error)
{
    wp_unit unit = qa->options.offsets;
    qa->context_text = context;
    if (!tokenize(qa, context, unit, &qa->tokens, error)) {
        return false;
    }
    qa->context_length = qa->tokens.count;
    return unit == WP_BYTES || tokenize(qa, context, WP_BYTES, &qa->context_bytes, error);
}

bool wp_qa_set_question(wp_qa *qa, wp_text question, wp_error *error)
{
    wp_tokens *tokens = &qa->tokens;
    tokens->count = qa->context_length;
    if (!wp_tokenize(qa->encoder, &question, 1, tokens, NULL, error) ||
        !wp_plan_windows(&qa->options, wp_tokenizer_template(qa->tokenizer, true),
                         tokens->count - qa->context_length, qa->context_length, &qa->plan,
                         error)) {
        return false;
    }
    size_t windows = wp_cutter_count(qa->plan.cutter);
    if (qa->options.max_windows != 0 && windows > qa->options.max_windows) {
        return wp_fail(error, WP_ERROR_LIMIT,
                       "the context needs %zu windows, but max_windows is %zu", windows,
                       qa->options.max_windows);
    }
    qa->shape = (wp_qa_shape){windows, qa->plan.columns};
    return true;
}

wp_status wp_qa_encode(wp_qa *qa, wp_text question, wp_text context, const wp_qa_options *options,
                       wp_qa_shape *shape, wp_error *error)
{
    wp_error failure;
    qa->shape = (wp_qa_shape){0};
    bool ok = read_options(options, &qa->options, &failure) &&
              wp_qa_set_context(qa, context, &failure) &&
              wp_qa_set_question(qa, question, &failure);
    *shape = qa->shape;
    return wp_conclude(ok, &failure, error);
}

static bool has_windows(const wp_qa *self, wp_error *error)
{
    return self->shape.rows > 0 ||
           wp_fail(error, WP_ERROR_ARGUMENT, "there are no windows: call wp_qa_encode first");
}

static bool fill(const wp_qa *self, const wp_tensors *given, wp_error *error)
{
    wp_qa_shape shape = self->shape;
    wp_tensors tensors;
    if (!has_windows(self, error) ||
        !wp_tensors_read(given, shape.rows, shape.columns, &tensors, error)) {
        return false;
    }
    const wp_template *layout = wp_tokenizer_template(self->tokenizer, true);
    wp_renderer renderer = {&tensors, &self->tokens, wp_tokenizer_padding(self->tokenizer),
                            WP_RIGHT};
    for (size_t i = 0; i < shape.rows; i++) {
        wp_row row = {
            .layout = layout,
            .texts = {{self->context_length, self->plan.question_length},
                      wp_cutter_window(self->plan.cutter, i)},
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
    wp_qa_shape shape = self->shape;
    if (!has_windows(self, error) || !wp_options_copy(logits, sizeof *logits, given, error)) {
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
        !wp_ranking_begin(self, error)) {
        return false;
    }
    size_t columns = logits.columns;
    for (size_t row = 0; row < logits.rows; row++) {
        for (size_t i = 0; i < columns; i++) {
            self->logits[i] = logits.start[row * columns + i];
            self->logits[columns + i] = logits.end[row * columns + i];
        }
        if (!wp_ranking_add(self, row, self->logits, columns, error)) {
            return wp_fail_at(error, "window %zu", row);
        }
    }
    *answers = wp_ranking_end(self);
    return true;
}

wp_status wp_qa_answer(wp_qa *qa, const wp_logits *logits, const wp_answers **answers,
                       wp_error *error)
{
    wp_error failure;
    return wp_conclude(answer(qa, logits, answers, &failure), &failure, error);
}
