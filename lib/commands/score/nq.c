#include "commands/score/nq.h"

#include "base/text.h"
#include "commands/score/nq_predictions.h"
#include "tasks/nq/reader.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

const wp_flag wp_nq_vote_flags[] = {
    {"long_non_null_threshold", WP_FLAG_SIZE, offsetof(wp_nq_score_settings, long_votes),
     .initial = "2", .least = 1,
     .help = "For nq_eval, a question has a long answer if so many annotators gave one."},
    {"short_non_null_threshold", WP_FLAG_SIZE, offsetof(wp_nq_score_settings, short_votes),
     .initial = "2", .least = 1, .help = "Likewise for a short answer, or a yes or no."},
    {0},
};

// How a long or a short prediction stands with the annotators.
typedef struct verdict {
    size_t votes; // Annotators who gave an answer.
    bool is_answered;
    bool matches;     // For nq_eval: all that one annotator gave.
    bool matches_any; // For Kaggle, which takes one span: any that an annotator gave.
    double score;
} verdict;

typedef struct scoring {
    const wp_strings *files;
    wp_nq_predictions predictions;
    verdict *longs; // These three go by the number of the id.
    verdict *shorts;
    bool *is_asked;
    size_t most_annotators;
    wp_nq_spans gold_spans;
} scoring;

// ---- Comparing

// Whether each of the first spans is among the second.
static bool are_among(const wp_nq_span *spans, size_t count, const wp_nq_span *others,
                      size_t other_count)
{
    bool is_found = true;
    for (size_t i = 0; is_found && i < count; i++) {
        is_found = false;
        for (size_t j = 0; j < other_count; j++) {
            is_found |= wp_nq_spans_match(spans[i], others[j]);
        }
    }
    return is_found;
}

static void hear_annotator(scoring *self, size_t number, const wp_nq_label *gold)
{
    const wp_nq_label *guess = &self->predictions.labels[number];
    verdict *longer = &self->longs[number];
    longer->votes += !wp_nq_span_is_null(gold->long_answer);
    longer->matches |= wp_nq_spans_match(gold->long_answer, guess->long_answer);
    longer->matches_any = longer->matches;

    verdict *shorter = &self->shorts[number];
    shorter->votes += gold->short_count > 0 || gold->yes_no != WP_NQ_UNKNOWN;
    if (guess->yes_no != WP_NQ_UNKNOWN) {
        shorter->matches |= guess->yes_no == gold->yes_no;
        shorter->matches_any = shorter->matches;
    } else if (guess->short_count > 0 && gold->short_count > 0) {
        const wp_nq_span *guessed = self->predictions.spans.items + guess->first_short;
        const wp_nq_span *given = self->gold_spans.items + gold->first_short;
        shorter->matches |= are_among(guessed, guess->short_count, given, gold->short_count) &&
                            are_among(given, gold->short_count, guessed, guess->short_count);
        shorter->matches_any |= are_among(guessed, 1, given, gold->short_count);
    }
}

static bool hear_annotators(scoring *self, size_t number, wp_json *json)
{
    const wp_nq_label *guess = &self->predictions.labels[number];
    self->is_asked[number] = true;
    self->longs[number] = (verdict){
        .is_answered = !wp_nq_span_is_null(guess->long_answer),
        .score = guess->long_score,
    };
    self->shorts[number] = (verdict){
        .is_answered = guess->short_count > 0 || guess->yes_no != WP_NQ_UNKNOWN,
        .score = guess->short_score,
    };
    wp_json_enter(json, WP_JSON_ARRAY);
    wp_nq_label gold;
    for (size_t count = 1;
         wp_json_element(json) && wp_nq_label_read(json, &self->gold_spans, &gold); count++) {
        hear_annotator(self, number, &gold);
        self->gold_spans.count = 0;
        self->most_annotators = wp_max(self->most_annotators, count);
    }
    return !json->failed;
}

static bool judge_example(void *context, wp_json *json)
{
    scoring *self = context;
    int64_t id = 0;
    bool has_id = false;
    wp_json_cursor annotations = {0};
    wp_json_enter(json, WP_JSON_OBJECT);
    for (wp_text key; wp_json_member(json, &key);) {
        if (wp_text_is(key, "example_id")) {
            has_id = wp_nq_read_id(json, &id);
        } else {
            annotations = wp_text_is(key, "annotations") ? json->cursor : annotations;
            wp_json_skip(json);
        }
    }
    if (json->failed) {
        return false;
    }
    if (!has_id || annotations.at == NULL) {
        return wp_fail_in(json->error, json->origin, WP_ERROR_DATA,
                          "the predictions are for Natural Questions, but this example has no "
                          "\"%s\"",
                          has_id ? "annotations" : "example_id");
    }
    size_t number = wp_nq_predictions_find(&self->predictions, id);
    if (number == WP_NOT_IN_MAP) {
        return wp_fail_in(json->error, json->origin, WP_ERROR_DATA,
                          "%s has no prediction for example %" PRId64, self->files->items[1], id);
    }
    json->cursor = annotations;
    return hear_annotators(self, number, json);
}

static bool judge_all(scoring *self, wp_nq_reader *reader, wp_error *error)
{
    size_t count = self->predictions.ids.count;
    if (count == 0) {
        return wp_fail(error, WP_ERROR_DATA, "%s has no prediction", self->files->items[1]);
    }
    self->longs = calloc(count, sizeof *self->longs);
    self->shorts = calloc(count, sizeof *self->shorts);
    self->is_asked = calloc(count, sizeof *self->is_asked);
    if (self->longs == NULL || self->shorts == NULL || self->is_asked == NULL) {
        return wp_fail_memory(error);
    }
    wp_strings paths = {0};
    bool ok = wp_storage_expand(wp_job_storage(reader->job), self->files->items[0], &paths, error);
    for (size_t i = 0; ok && i < paths.count; i++) {
        ok = wp_nq_visit(reader, paths.items[i], "score", judge_example, self, error);
    }
    wp_strings_free(&paths);
    for (size_t i = 0; ok && i < count; i++) {
        ok = self->is_asked[i] ||
             wp_fail(error, WP_ERROR_DATA,
                     "%s has a prediction for example %" PRId64 ", which is not in %s",
                     self->files->items[1], self->predictions.labels[i].id, self->files->items[0]);
    }
    return ok;
}

// ---- The figures

static double ratio(double part, double whole)
{
    return whole == 0 ? 0 : part / whole;
}

// What comes of keeping the answers that reach a threshold.
typedef struct point {
    double threshold;
    double precision;
    double recall;
} point;

static double f1_of(point at)
{
    return ratio(2 * at.precision * at.recall, at.precision + at.recall);
}

static const struct {
    double precision;
    const char *keys[2];
} TARGETS[] = {
    {0.5, {"recall-at-precision>=0.5", "precision-at-precision>=0.5"}},
    {0.75, {"recall-at-precision>=0.75", "precision-at-precision>=0.75"}},
    {0.9, {"recall-at-precision>=0.9", "precision-at-precision>=0.9"}},
};

typedef struct curve {
    point best;
    point at_target[WP_COUNT_OF(TARGETS)];
} curve;

static void add_point(curve *self, point next)
{
    self->best = f1_of(next) > f1_of(self->best) ? next : self->best;
    for (size_t i = 0; i < WP_COUNT_OF(TARGETS); i++) {
        if (next.precision >= TARGETS[i].precision && next.recall > self->at_target[i].recall) {
            self->at_target[i] = next;
        }
    }
}

static int compare_scores(const void *left, const void *right)
{
    double first = ((const verdict *)left)->score;
    double second = ((const verdict *)right)->score;
    return (first < second) - (first > second);
}

// It sorts the verdicts.
static curve trace_curve(verdict *verdicts, size_t count, size_t votes)
{
    qsort(verdicts, count, sizeof *verdicts, compare_scores);
    double answerable = 0;
    for (size_t i = 0; i < count; i++) {
        answerable += verdicts[i].votes >= votes;
    }
    curve result = {0};
    double answered = 0;
    double correct = 0;
    for (size_t i = 0; i < count; i++) {
        verdict each = verdicts[i];
        answered += each.is_answered;
        correct += each.matches && each.votes >= votes;
        if (i + 1 == count || verdicts[i + 1].score != each.score) {
            add_point(&result,
                      (point){each.score, ratio(correct, answered), ratio(correct, answerable)});
        }
    }
    return result;
}

static void put_figure(wp_json_writer *json, const char *kind, const char *name, double value)
{
    char key[64];
    (void)snprintf(key, sizeof key, "%s-%s", kind, name);
    wp_json_put_double(wp_json_key(json, key), value);
}

static void put_curve(wp_json_writer *json, const char *kind, curve figures)
{
    put_figure(json, kind, "best-threshold-f1", f1_of(figures.best));
    put_figure(json, kind, "best-threshold-precision", figures.best.precision);
    put_figure(json, kind, "best-threshold-recall", figures.best.recall);
    put_figure(json, kind, "best-threshold", figures.best.threshold);
    for (size_t i = 0; i < WP_COUNT_OF(TARGETS); i++) {
        put_figure(json, kind, TARGETS[i].keys[0], figures.at_target[i].recall);
        put_figure(json, kind, TARGETS[i].keys[1], figures.at_target[i].precision);
    }
}

static double micro_f1(const scoring *self, wp_nq_thresholds thresholds)
{
    double right = 0;
    double wrong = 0; // A false answer, or a blank where there is a true one.
    for (size_t i = 0; i < 2 * self->predictions.ids.count; i++) {
        verdict each = i % 2 == 0 ? self->longs[i / 2] : self->shorts[i / 2];
        double threshold = i % 2 == 0 ? thresholds.long_answer : thresholds.short_answer;
        // A submission's scores are NaN, which is below no threshold.
        bool is_given = each.is_answered && !(each.score < threshold);
        right += is_given && each.matches_any;
        wrong += is_given ? !each.matches_any : each.votes > 0;
    }
    return ratio(2 * right, 2 * right + wrong);
}

// nq_eval's two votes suit the five annotators of the dev set. With training data's one, it would
// find no true answer.
static size_t votes_needed(const scoring *self, wp_job *job, const char *flag, size_t votes)
{
    if (self->most_annotators != 1 || wp_job_given(job, flag) != NULL) {
        return votes;
    }
    wp_job_summarize(job, "the data has one annotator, so --%s is 1", flag);
    return 1;
}

static void report(scoring *self, wp_job *job, const wp_nq_score_settings *settings,
                   wp_json_writer *json)
{
    size_t count = self->predictions.ids.count;
    double kaggle = micro_f1(self, wp_nq_thresholds_choose(job, settings->thresholds));
    if (self->predictions.has_scores) {
        size_t long_votes =
            votes_needed(self, job, "long_non_null_threshold", settings->long_votes);
        size_t short_votes =
            votes_needed(self, job, "short_non_null_threshold", settings->short_votes);
        put_curve(json, "long", trace_curve(self->longs, count, long_votes));
        put_curve(json, "short", trace_curve(self->shorts, count, short_votes));
        if (self->most_annotators < wp_max(long_votes, short_votes)) {
            wp_job_warn(job,
                        "no example has more than %zu annotation%s, so nq_eval finds no true "
                        "answers; lower --long_non_null_threshold and --short_non_null_threshold",
                        self->most_annotators, wp_plural(self->most_annotators));
        }
    } else {
        wp_job_warn_of_given(job, wp_nq_threshold_flags, "a submission has no scores");
    }
    put_figure(json, "kaggle", "micro-f1", kaggle);
}

bool wp_nq_score(wp_job *job, const wp_nq_score_settings *settings, const wp_table_choice *table,
                 wp_text predictions, wp_json_writer *json)
{
    scoring self = {.files = wp_job_operands(job)};
    wp_nq_reader reader = {.job = job, .choice = table};
    bool ok =
        wp_nq_predictions_read(&self.predictions, predictions, self.files->items[1], json->error) &&
        judge_all(&self, &reader, json->error);
    if (ok) {
        report(&self, job, settings, json);
    }
    wp_nq_predictions_free(&self.predictions);
    free(self.longs);
    free(self.shorts);
    free(self.is_asked);
    free(self.gold_spans.items);
    return ok;
}
