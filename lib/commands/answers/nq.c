// Answers Natural Questions as BERT-joint does: the best span over all windows is the short answer,
// and the candidate around it is the long one.
#include "commands/answers/predictions.h"
#include "commands/answers/questions.h"
#include "qa/qa.h"
#include "tasks/nq/features.h"
#include "tasks/nq/reader.h"
#include "tasks/nq/vocabulary.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

enum { BEST_SIZE = 10 }; // As in BERT-joint.

typedef struct answerer {
    wp_answering *run;
    const wp_qa_options *options;
    wp_nq_thresholds thresholds;
    wp_nq_recipe recipe;
    wp_encoder *encoder;
    wp_predictions predictions;
    wp_nq_example example;
    wp_nq_pieces pieces;
    wp_top_logit *tops; // One window's highest start logits, and then its highest end logits.
    size_t top_capacity;
} answerer;

// Position 0 is subtracted from every score, so it cannot be masked.
static bool check_logits(const wp_logits_file *logits, wp_error *error)
{
    size_t columns = logits->form.positions;
    for (size_t i = 0; i < 2 * columns; i++) {
        double logit = logits->row[i];
        if (!(logit <= FLT_MAX) || (i % columns == 0 && logit < -FLT_MAX)) {
            return wp_fail(error, WP_ERROR_DATA, "the %s logit at position %zu is %g",
                           i < columns ? "start" : "end", i % columns, logit);
        }
    }
    return true;
}

// The document's token at a position of the window, or -1.
static int64_t token_at(const wp_nq_pieces *pieces, const wp_window_plan *plan, wp_window window,
                        size_t column)
{
    if (column < plan->context_column || column - plan->context_column >= window.length) {
        return -1;
    }
    return pieces->token_map[pieces->query_length + window.start + column - plan->context_column];
}

static void rank_window(answerer *self, const wp_window_plan *plan, wp_window window,
                        wp_nq_prediction *best)
{
    size_t columns = self->run->logits.form.positions;
    const double *start_logits = self->run->logits.row;
    const double *end_logits = start_logits + columns;
    size_t count = wp_min(self->options->max_answers, columns - 1);
    wp_top_logit *starts = self->tops;
    wp_top_logit *ends = starts + count;
    // Position 0 is left out, so these columns are one too low.
    wp_find_top_logits(start_logits + 1, columns - 1, starts, count);
    wp_find_top_logits(end_logits + 1, columns - 1, ends, count);
    for (size_t i = 0; i < count; i++) {
        size_t start = starts[i].column + 1;
        int64_t first = token_at(&self->pieces, plan, window, start);
        for (size_t j = 0; first >= 0 && j < count; j++) {
            size_t end = ends[j].column + 1;
            int64_t last = token_at(&self->pieces, plan, window, end);
            double score = (starts[i].logit + ends[j].logit) - (start_logits[0] + end_logits[0]);
            if (last >= 0 && end >= start && end - start < self->options->max_answer_length &&
                (best->short_answer.start < 0 || score > best->score)) {
                best->short_answer = (wp_nq_range){first, last + 1};
                best->score = score;
            }
        }
    }
}

static bool rank_windows(answerer *self, wp_nq_prediction *best, wp_error *error)
{
    const wp_nq_pieces *pieces = &self->pieces;
    wp_logits_file *logits = &self->run->logits;
    wp_window_plan plan;
    if (!wp_plan_windows(self->options, wp_tokenizer_template(self->run->tokenizer, true),
                         pieces->query_length, pieces->count - pieces->query_length, &plan,
                         error)) {
        return false;
    }
    size_t count = wp_cutter_count(plan.cutter);
    self->run->records += count;
    for (size_t i = 0; i < count && wp_logits_remain(logits); i++) {
        int64_t id = (int64_t)((uint64_t)self->example.id + i);
        if (!wp_logits_read(logits, id, wp_window_columns(&plan, i), error)) {
            return false;
        }
        if (!check_logits(logits, error)) {
            return wp_fail_at(error, "%s, unique_id %" PRId64, logits->name, id);
        }
        rank_window(self, &plan, wp_cutter_window(plan.cutter, i), best);
    }
    return true;
}

static wp_nq_range candidate_around(const wp_nq_example *example, wp_nq_range span)
{
    for (size_t i = 0; span.start >= 0 && i < example->candidate_count; i++) {
        wp_nq_candidate candidate = example->candidates[i];
        if (candidate.is_top_level && candidate.tokens.start <= span.start &&
            candidate.tokens.end >= span.end) {
            return candidate.tokens;
        }
    }
    return WP_NQ_NO_RANGE;
}

static bool answer_example(void *context, wp_json *json)
{
    answerer *self = context;
    wp_error *error = json->error;
    wp_nq_prediction best = {&self->example, .short_answer = WP_NQ_NO_RANGE};
    if (!wp_nq_example_read(&self->example, json) ||
        !wp_nq_pieces_make(&self->pieces, &self->recipe.rules, &self->example, self->encoder,
                           error) ||
        !WP_RESERVE(self->tops, self->top_capacity, 2 * self->options->max_answers, error) ||
        !rank_windows(self, &best, error)) {
        return false;
    }
    best.long_answer = candidate_around(&self->example, best.short_answer);
    wp_nq_fingerprint_add(&self->run->fingerprint, &self->pieces);
    self->run->examples++;
    return wp_predictions_add_nq(&self->predictions, &best, self->thresholds, error);
}

static bool read_recipe(const wp_answering *run, wp_nq_recipe *recipe, wp_error *error)
{
    *recipe = (wp_nq_recipe){.rules.tokenizer = run->tokenizer};
    for (const wp_flag *flag = wp_nq_flags; flag->name != NULL; flag++) {
        const char *recorded = wp_manifest_setting(&run->manifest, flag->name);
        const char *value = recorded != NULL ? recorded : flag->initial;
        if (value != NULL && !wp_flag_store(flag, value, (char *)recipe + flag->offset, error)) {
            error->status = error->status == WP_ERROR_ARGUMENT ? WP_ERROR_DATA : error->status;
            return wp_fail_at(error, "%s", run->manifest_path);
        }
    }
    return true;
}

bool wp_answer_nq(wp_answering *run, wp_question_settings *settings, wp_error *error)
{
    wp_job_warn_of_given(run->job, wp_no_answer_flags, "the manifest is that of `nq`");
    if (wp_job_given(run->job, "n_best_size") == NULL) {
        settings->options.max_answers = BEST_SIZE;
    }
    answerer self = {
        .run = run,
        .options = &settings->options,
        .thresholds = wp_nq_thresholds_choose(run->job, settings->thresholds),
        .predictions = {.run = run, .is_nq = true},
    };
    bool ok = wp_questions_prepare(run, &settings->options, wp_nq_load_tokenizer, error) &&
              read_recipe(run, &self.recipe, error) &&
              wp_encoder_new(run->tokenizer, &self.encoder, error) == WP_OK &&
              wp_predictions_create(&self.predictions, error);
    wp_nq_reader reader = {
        .job = run->job, .choice = &run->settings->table, .max_examples = self.recipe.max_examples};
    for (size_t i = 0; ok && i < run->inputs.count; i++) {
        ok = wp_nq_visit(&reader, run->inputs.items[i], "answers", answer_example, &self, error);
    }
    ok = ok && wp_predictions_publish(&self.predictions, error);
    wp_predictions_close(&self.predictions);
    wp_encoder_free(self.encoder);
    wp_nq_example_free(&self.example);
    wp_nq_pieces_free(&self.pieces);
    free(self.tops);
    return ok;
}

static bool read_example(void *example, wp_json *json)
{
    return wp_nq_example_read(example, json);
}

void wp_blame_missing_nq_manifest(const wp_answering *run, wp_error *error)
{
    const char *path = run->inputs.items[0];
    bool is_mistake = error->status == WP_ERROR_DATA || error->status == WP_ERROR_ARGUMENT;
    if (!is_mistake || !wp_can_be_read_twice(path)) {
        return;
    }
    wp_nq_reader reader = {.job = run->job, .choice = &run->settings->table, .max_examples = 1};
    wp_nq_example example = {0};
    wp_error ignored;
    if (wp_nq_visit(&reader, path, "answers", read_example, &example, &ignored) &&
        reader.examples > 0) {
        wp_error_set(error, WP_ERROR_ARGUMENT, 0,
                     "%s holds Natural Questions, so --manifest must be the eval.manifest.json "
                     "that `nq --predict_file` wrote for it",
                     path);
    }
    wp_nq_example_free(&example);
}
