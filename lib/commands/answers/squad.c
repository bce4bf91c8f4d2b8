// Cuts each context as `squad` did, and ranks its spans as run_squad.py does.
#include "base/text.h"
#include "commands/answers/predictions.h"
#include "commands/answers/questions.h"
#include "qa/qa.h"
#include "tasks/squad/features.h"
#include "tasks/squad/repeats.h"

#include <inttypes.h>

enum { BATCH_SIZE = 256 << 10 };

typedef struct answerer {
    wp_answering *run;
    wp_question_settings *settings;
    wp_qa *qa;
    const char *path; // Of the file being read.
    wp_squad_batch batch;
    wp_repeats repeats;
    uint64_t context_print;
    wp_buffer long_id;
    wp_predictions predictions;
} answerer;

// ---- Reading

typedef bool batch_visitor(answerer *self, wp_error *error);

static bool visit_file(answerer *self, batch_visitor *visit, wp_error *error)
{
    wp_job *job = self->run->job;
    wp_squad_reader *reader = NULL;
    bool ok = wp_squad_open(job, self->path, &self->run->settings->table, &reader, error);
    for (bool ended = false; ok && !ended;) {
        wp_text_file_status status = wp_squad_status(reader);
        ok = wp_job_progress(job, "answers", status.bytes_read, status.size, error) &&
             wp_squad_read(reader, BATCH_SIZE, &self->batch, &ended, error) && visit(self, error);
    }
    wp_squad_close(reader);
    return ok;
}

static bool visit_batches(answerer *self, batch_visitor *visit, wp_error *error)
{
    bool ok = true;
    for (size_t i = 0; ok && i < self->run->inputs.count; i++) {
        self->path = self->run->inputs.items[i];
        ok = visit_file(self, visit, error);
    }
    return ok;
}

// ---- Settings

// Any default would cut other windows than the model saw, and its logits would point at other text.
static bool fail_for_unstated(const char *flags, wp_error *error)
{
    return wp_fail(error, WP_ERROR_ARGUMENT,
                   "there is no eval.manifest.json beside the logits or in --output_dir: give "
                   "--manifest, or else the %s that made the windows",
                   flags);
}

static bool require_vocabulary_and_length(const wp_answering *run, wp_error *error)
{
    bool are_stated = wp_job_given(run->job, "vocab_file") != NULL &&
                      wp_job_given(run->job, "max_seq_length") != NULL;
    return run->manifest_path != NULL || are_stated ||
           fail_for_unstated("--vocab_file, --max_seq_length and --doc_stride", error);
}

// The other flags are needed only for a question whose windows depend on them.
static bool require_windows(const answerer *self, wp_error *error)
{
    const wp_job *job = self->run->job;
    const wp_qa *qa = self->qa;
    if (self->run->manifest_path != NULL) {
        return true;
    }
    if (qa->options.max_question_length == 0 &&
        qa->plan.question_length > WP_USUAL_QUESTION_LENGTH) {
        return fail_for_unstated("--max_query_length", error);
    }
    return qa->shape.rows == 1 || wp_job_given(job, "doc_stride") != NULL ||
           wp_job_given(job, "doc_overlap") != NULL || fail_for_unstated("--doc_stride", error);
}

// Questions to predict often come without answers, so only training shows what the model can give.
static bool learn_from_training(const wp_answering *run, wp_error *error)
{
    wp_manifest training;
    bool ok = wp_answering_read_training(run, &training, error);
    const char *length = wp_manifest_setting(&training, "max_answer_length");
    const char *version_2 = wp_manifest_setting(&training, "version_2_with_negative");
    if (ok && length != NULL && wp_job_given(run->job, "max_answer_length") == NULL) {
        ok = wp_job_set(run->job, "max_answer_length", length, error) ||
             wp_fail_at(error, "train.manifest.json");
    }
    if (ok && version_2 != NULL && strcmp(version_2, "true") == 0 &&
        wp_job_given(run->job, "version_2_with_negative") == NULL) {
        ok = wp_job_set(run->job, "version_2_with_negative", version_2, error);
    }
    wp_manifest_free(&training);
    return ok;
}

static bool look_for_version_2(answerer *self, wp_error *error)
{
    (void)error;
    if (wp_squad_has_impossible(&self->batch)) {
        self->settings->version_2 = WP_ON;
    }
    return true;
}

static bool detect_version(answerer *self, wp_error *error)
{
    const wp_strings *inputs = &self->run->inputs;
    if (self->settings->version_2 != WP_DEFAULT) {
        return true;
    }
    for (size_t i = 0; i < inputs->count; i++) {
        if (!wp_can_be_read_twice(inputs->items[i])) {
            return wp_fail(error, WP_ERROR_ARGUMENT,
                           "%s can be read only once, so give --manifest or "
                           "--version_2_with_negative=true|false",
                           inputs->items[i]);
        }
    }
    return visit_batches(self, look_for_version_2, error);
}

static bool prepare(answerer *self, wp_error *error)
{
    wp_answering *run = self->run;
    wp_qa_options *options = &self->settings->options;
    if (!require_vocabulary_and_length(run, error) || !learn_from_training(run, error) ||
        !wp_answering_adopt(run, wp_no_answer_flags, false, error) ||
        !wp_questions_prepare(run, options, wp_job_load_tokenizer, error) ||
        !detect_version(self, error) || wp_qa_new(run->tokenizer, &self->qa, error) != WP_OK) {
        return false;
    }
    options->offsets = WP_CODE_POINTS;
    options->allow_no_answer = self->settings->version_2 == WP_ON;
    self->qa->options = *options;
    return true;
}

// ---- Answering

static bool rank_windows(answerer *self, wp_text question, wp_error *error)
{
    wp_answering *run = self->run;
    wp_logits_file *logits = &run->logits;
    wp_qa *qa = self->qa;
    if (!wp_qa_set_question(qa, question, error) || !require_windows(self, error)) {
        return false;
    }
    wp_fingerprint_add(&run->fingerprint, self->context_print);
    wp_fingerprint_add(&run->fingerprint, wp_fingerprint_of_ids(qa->tokens.ids, qa->context_length,
                                                                qa->plan.question_length));
    for (size_t window = 0; window < qa->shape.rows && wp_logits_remain(logits); window++) {
        int64_t id = (int64_t)(WP_FIRST_UNIQUE_ID + run->records + window);
        if (!wp_logits_read(logits, id, wp_window_columns(&qa->plan, window), error)) {
            return false;
        }
        if (!wp_ranking_add(qa, window, logits->row, logits->form.positions, error)) {
            return wp_fail_at(error, "%s, unique_id %" PRId64, logits->name, id);
        }
    }
    run->records += qa->shape.rows;
    return true;
}

// An id that was made from a place would repeat in the next file.
static bool name_question(answerer *self, const wp_squad_question *question, wp_text *id,
                          wp_error *error)
{
    *id = question->id;
    if (wp_squad_has_own_id(question) || self->run->inputs.count == 1) {
        return true;
    }
    self->long_id.length = 0;
    bool ok = wp_buffer_printf(&self->long_id, error, "%s:%s", self->path, question->made_id);
    *id = wp_buffer_text(&self->long_id);
    return ok;
}

static bool answer_question(answerer *self, const wp_squad_question *question, wp_error *error)
{
    bool has_windows = self->qa->context_length > 0 && question->text.data != NULL;
    wp_text id;
    if (!name_question(self, question, &id, error) || !wp_ranking_begin(self->qa, error) ||
        (has_windows && !rank_windows(self, question->text, error))) {
        return false;
    }
    const wp_answers *answers = wp_ranking_end(self->qa);
    bool abstains = answers->best_span == NULL ||
                    (self->settings->version_2 == WP_ON &&
                     answers->no_answer_score > self->settings->null_score_diff_threshold);
    self->run->examples++;
    return wp_predictions_add(&self->predictions, id,
                              abstains ? wp_text_of("") : answers->best_span->text, answers, error);
}

static bool answer_batch(answerer *self, wp_error *error)
{
    const wp_squad_batch *batch = &self->batch;
    bool ok = wp_repeats_add(&self->repeats, batch, error) &&
              wp_repeats_refuse(&self->repeats, self->path, error);
    for (size_t i = 0; ok && i < batch->paragraph_count; i++) {
        const wp_squad_paragraph *paragraph = &batch->paragraphs[i];
        ok = wp_qa_set_context(self->qa, paragraph->context, error);
        self->context_print =
            ok ? wp_fingerprint_of_ids(self->qa->tokens.ids, 0, self->qa->context_length) : 0;
        for (size_t j = 0; ok && j < paragraph->question_count; j++) {
            ok = answer_question(self, &batch->questions[paragraph->first_question + j], error);
        }
    }
    return ok;
}

bool wp_answer_squad(wp_answering *run, wp_question_settings *settings, wp_error *error)
{
    answerer self = {.run = run, .settings = settings, .predictions.run = run};
    wp_repeats_init(&self.repeats);
    bool ok = prepare(&self, error) && wp_predictions_create(&self.predictions, error) &&
              visit_batches(&self, answer_batch, error) &&
              wp_predictions_publish(&self.predictions, error);
    if (ok) {
        wp_job_warn_of_given(run->job, wp_nq_threshold_flags, "the windows are those of `squad`");
    } else {
        wp_blame_missing_nq_manifest(run, error);
    }
    wp_predictions_close(&self.predictions);
    wp_buffer_free(&self.long_id);
    wp_repeats_free(&self.repeats);
    wp_squad_batch_free(&self.batch);
    wp_qa_free(self.qa);
    return ok;
}
