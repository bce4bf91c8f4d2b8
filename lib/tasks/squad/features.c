#include "tasks/squad/features.h"

#include "base/text.h"

#include <stdlib.h>

const wp_flag wp_squad_label_flags[] = {
    {"align", WP_FLAG_CHOICE, offsetof(wp_squad_recipe, align), .choices = "reference|offsets",
     .initial = "offsets",
     .help =
         "Label answers by their characters, repairing wrong offsets, or as run_squad.py does."},
    {"version_2_with_negative", WP_FLAG_SWITCH, offsetof(wp_squad_recipe, version_2),
     .is_common = true,
     .help = "Whether a question may have no answer. The default is to go by the file."},
    {0},
};

_Static_assert((int)WP_SQUAD_SOUND <= (int)WP_MAX_REASONS, "a tally counts every reason");

const wp_reason wp_squad_reasons[] = {
    [WP_SQUAD_RAGGED_ROW] = {"ragged_row", WP_SKIPPED, "the row has too many or too few fields"},
    [WP_SQUAD_NO_QUESTION] = {"no_question", WP_SKIPPED, "the question's text is missing"},
    [WP_SQUAD_NO_CONTEXT] = {"no_context", WP_SKIPPED, "the context is missing or has no tokens"},
    [WP_SQUAD_NO_ANSWER] = {"no_answer", WP_SKIPPED, "the question has no answer to train on"},
    [WP_SQUAD_BAD_START] = {"bad_answer_start", WP_SKIPPED,
                            "answer_start is missing, or puts the answer outside the context"},
    [WP_SQUAD_NOT_AT_START] = {"answer_not_at_start", WP_SKIPPED,
                               "the answer's text is not at answer_start"},
    [WP_SQUAD_NOT_FOUND] = {"answer_not_found", WP_SKIPPED,
                            "the answer's text is not in the context, as whole words"},
    [WP_SQUAD_AMBIGUOUS] =
        {"answer_ambiguous", WP_SKIPPED,
         "the answer's text is not at answer_start, but in several other places"},
    [WP_SQUAD_FITS_NO_WINDOW] =
        {"answer_fits_no_window", WP_SKIPPED,
         "no window holds the whole answer; raise --max_seq_length, or lower --doc_stride"},
    [WP_SQUAD_EMPTY_ANSWER] = {"answer_empty", WP_SKIPPED, "the answer has no tokens"},
    [WP_SQUAD_TRIMMED] = {"answer_trimmed", WP_REPAIRED, "the answer had spaces around it"},
    [WP_SQUAD_OTHER_CASE] = {"answer_case", WP_REPAIRED, "the answer was in another letter case"},
    [WP_SQUAD_UTF16_START] = {"start_in_utf16", WP_REPAIRED, "answer_start counted UTF-16 units"},
    [WP_SQUAD_BYTE_START] = {"start_in_bytes", WP_REPAIRED, "answer_start counted bytes"},
    [WP_SQUAD_CRLF_START] = {"start_without_cr", WP_REPAIRED, "answer_start counted CRLF as one"},
    [WP_SQUAD_NEARBY] = {"start_nearby", WP_REPAIRED, "answer_start was a few characters off"},
    [WP_SQUAD_ONLY_PLACE] = {"start_by_search", WP_REPAIRED,
                             "answer_start was wrong, but the text occurs only once"},
    [WP_SQUAD_EMPTY_LABEL] = {"label_for_empty_answer", WP_KEPT,
                              "the answer has no tokens, so its label means nothing"},
    [WP_SQUAD_LABEL_IN_NO_WINDOW] = {"answer_fits_no_window", WP_KEPT,
                                     "no window holds the whole answer, so all point at [CLS]"},
    [WP_SQUAD_LONE_SURROGATE] = {"lone_surrogate", WP_COUNTED, "lone surrogate escapes dropped"},
    [WP_SQUAD_SOUND] = {0},
};

bool wp_squad_has_impossible(const wp_squad_batch *batch)
{
    for (size_t i = 0; i < batch->question_count; i++) {
        if (wp_squad_is_impossible(&batch->questions[i])) {
            return true;
        }
    }
    return false;
}

wp_schema wp_squad_schema(const wp_tokenizer *tokenizer, const wp_squad_recipe *recipe)
{
    enum { COLUMNS_WITHOUT_LABELS = 4 };
    wp_schema schema = {
        .tokenizer = tokenizer,
        .max_seq_length = recipe->options.max_length,
        .first_number = WP_FIRST_UNIQUE_ID,
        .columns =
            {
                {.name = "unique_ids", .origin = WP_FROM_NUMBER, .filler = -1},
                WP_TOKEN_COLUMNS,
                {.name = "start_positions", .origin = WP_FROM_ANSWER_START},
                {.name = "end_positions", .origin = WP_FROM_ANSWER_END},
                {.name = "is_impossible", .origin = WP_FROM_VALUES},
            },
    };
    if (!recipe->is_training) {
        schema.columns[COLUMNS_WITHOUT_LABELS].name = NULL;
    }
    return schema;
}

void wp_squad_worker_free(void *own)
{
    wp_squad_worker *worker = own;
    wp_squad_batch_free(&worker->batch);
    wp_tokens_free(&worker->context.tokens);
    wp_reference_labeller_free(&worker->labeller);
    wp_tokens_free(&worker->question_tokens);
    free(worker->question_texts);
    free(worker->question_ends);
    *worker = (wp_squad_worker){0};
}

typedef struct conversion {
    wp_squad_worker *worker;
    const wp_squad_recipe *recipe;
    wp_encoder *encoder;
    wp_samples *samples;
    const wp_template *layout;
    wp_passage context; // Of the paragraph at hand.
    uint64_t context_print;
} conversion;

static bool report(conversion *self, const wp_squad_question *question, wp_squad_reason reason,
                   wp_error *error)
{
    return reason == WP_SQUAD_SOUND ||
           wp_samples_report(self->samples, question->id, reason, error);
}

static bool label_answer(conversion *self, const wp_squad_question *question, wp_label *label,
                         wp_error *error)
{
    wp_squad_worker *worker = self->worker;
    const wp_squad_answer *answer =
        question->answer_count > 0 ? &worker->batch.answers[question->first_answer] : NULL;
    if (question->detected.text.data != NULL) {
        answer = &question->detected;
    }
    if (answer == NULL || answer->text.data == NULL) {
        label->reason = WP_SQUAD_NO_ANSWER;
        return wp_squad_check_answers(question, error);
    }
    int64_t start = answer->has_start ? answer->start : WP_NO_ANSWER_START;
    if (self->recipe->align == WP_ALIGN_REFERENCE) {
        return wp_label_as_reference(&worker->labeller, &worker->context, answer->text, start,
                                     label, error);
    }
    *label = wp_label_by_offsets(&worker->context, answer->text, start);
    return true;
}

// Of the windows that start in time for the answer, the last reaches furthest.
static bool fits_a_window(wp_cutter cutter, wp_label label)
{
    size_t index = wp_min((size_t)label.start / cutter.step, wp_cutter_count(cutter) - 1);
    return wp_holds_answer(wp_cutter_window(cutter, index), label.start, label.end);
}

static bool add_sample(conversion *self, size_t index, bool is_impossible, wp_label label,
                       wp_error *error)
{
    wp_squad_worker *worker = self->worker;
    size_t first = index > 0 ? worker->question_ends[index - 1] : 0;
    size_t length = worker->question_ends[index] - first;
    const wp_squad_question *question = &worker->batch.questions[index];
    const wp_qa_options *options = &self->recipe->options;
    wp_window_plan plan;
    if (!wp_squad_check_question(options, self->layout, question->id, length, error) ||
        !wp_plan_windows(options, self->layout, length, self->context.length, &plan, error)) {
        return wp_fail_at(error, "%s, line %zu", question->place.name, question->place.line);
    }
    bool has_answer = self->recipe->is_training && !is_impossible;
    bool fits = !has_answer || fits_a_window(plan.cutter, label);
    if (!fits && self->recipe->align == WP_ALIGN_OFFSETS) {
        return report(self, question, WP_SQUAD_FITS_NO_WINDOW, error);
    }
    if (has_answer && fits) {
        wp_answer_lengths_add(worker->answer_lengths, (size_t)(label.end - label.start) + 1);
        worker->answer_count++;
    }
    self->samples->tally.truncated += plan.question_length < length;
    if (worker->fingerprint != NULL) {
        wp_fingerprint_add(worker->fingerprint, self->context_print);
        wp_fingerprint_add(worker->fingerprint, wp_fingerprint_of_ids(worker->question_tokens.ids,
                                                                      first, plan.question_length));
    }
    wp_sample sample = {
        .second = self->context,
        .is_pair = true,
        .step = plan.cutter.step,
        .has_answer = has_answer,
        .answer_start = label.start,
        .answer_end = label.end,
        .values = &(wp_value){.integer = is_impossible},
    };
    const int32_t *ids = length > 0 ? worker->question_tokens.ids + first : NULL;
    return wp_samples_store(self->samples, ids, plan.question_length, &sample.first, error) &&
           wp_samples_add(self->samples, &sample, error) &&
           report(self, question, label.reason, error) &&
           (fits || report(self, question, WP_SQUAD_LABEL_IN_NO_WINDOW, error));
}

static bool convert_question(conversion *self, size_t index, wp_error *error)
{
    const wp_squad_recipe *recipe = self->recipe;
    const wp_squad_question *question = &self->worker->batch.questions[index];
    if (question->text.data == NULL) {
        return report(self, question,
                      question->is_ragged ? WP_SQUAD_RAGGED_ROW : WP_SQUAD_NO_QUESTION, error);
    }
    bool is_impossible = recipe->version_2 != WP_OFF && wp_squad_is_impossible(question);
    wp_label label = {.reason = WP_SQUAD_SOUND};
    if (recipe->is_training && !is_impossible && !label_answer(self, question, &label, error)) {
        return false;
    }
    if (self->context.length == 0) {
        // The reference shuffles such a question along with the rest, and then finds no window.
        wp_sample placeholder = {.is_placeholder = true};
        return report(self, question, WP_SQUAD_NO_CONTEXT, error) &&
               (!wp_label_is_usable(label) || wp_samples_add(self->samples, &placeholder, error));
    }
    return wp_label_is_usable(label) ? add_sample(self, index, is_impossible, label, error)
                                     : report(self, question, label.reason, error);
}

static bool convert_paragraph(conversion *self, const wp_squad_paragraph *paragraph,
                              wp_error *error)
{
    wp_squad_context *context = &self->worker->context;
    wp_tokens *tokens = &context->tokens;
    context->text = paragraph->context;
    if (self->recipe->is_training) {
        context->characters = wp_count_characters(context->text);
        tokens->unit = WP_BYTES;
    }
    tokens->count = 0;
    bool ok = wp_tokenize(self->encoder, &context->text, 1, tokens, NULL, error) &&
              wp_samples_store(self->samples, tokens->ids, tokens->count, &self->context, error);
    if (ok && self->worker->fingerprint != NULL) {
        self->context_print = wp_fingerprint_of_ids(tokens->ids, 0, tokens->count);
    }
    for (size_t i = 0; ok && i < paragraph->question_count; i++) {
        ok = convert_question(self, paragraph->first_question + i, error);
    }
    return ok;
}

static bool tokenize_questions(wp_squad_worker *worker, wp_encoder *encoder, wp_error *error)
{
    size_t count = worker->batch.question_count;
    if (!WP_RESERVE(worker->question_texts, worker->text_capacity, count, error) ||
        !WP_RESERVE(worker->question_ends, worker->end_capacity, count, error)) {
        return false;
    }
    for (size_t i = 0; i < count; i++) {
        worker->question_texts[i] = worker->batch.questions[i].text;
    }
    worker->question_tokens.count = 0;
    return count == 0 || wp_tokenize(encoder, worker->question_texts, count,
                                     &worker->question_tokens, worker->question_ends, error);
}

bool wp_squad_convert(wp_squad_worker *worker, const wp_squad_recipe *recipe, wp_encoder *encoder,
                      wp_samples *samples, wp_error *error)
{
    const wp_squad_batch *batch = &worker->batch;
    conversion self = {
        .worker = worker,
        .recipe = recipe,
        .encoder = encoder,
        .samples = samples,
        .layout = wp_tokenizer_template(samples->schema->tokenizer, true),
    };
    worker->labeller.encoder = encoder;
    worker->answer_count = 0;
    samples->tally.examples += batch->question_count;
    samples->tally.reasons[WP_SQUAD_LONE_SURROGATE] += batch->json.lone_surrogates;
    bool ok = tokenize_questions(worker, encoder, error);
    for (size_t i = 0; ok && i < batch->paragraph_count; i++) {
        const wp_squad_paragraph *paragraph = &batch->paragraphs[i];
        ok = paragraph->question_count == 0 || convert_paragraph(&self, paragraph, error);
    }
    return ok;
}
