// `score`: SQuAD's exact match and F1, with the keys and values of evaluate-v2.0.py. Predictions
// for Natural Questions go to nq.c, and those for classes and tags to rows.c.
#include "base/map.h"
#include "base/text.h"
#include "commands/score/metric.h"
#include "commands/score/nq.h"
#include "commands/score/nq_predictions.h"
#include "commands/score/rows.h"
#include "json/writer.h"
#include "tasks/squad/reader.h"
#include "tasks/tag/tagger.h"

#include <math.h>
#include <stdlib.h>

enum { BATCH_SIZE = 256 << 10 };

typedef struct settings {
    const char *na_prob_file;
    double na_prob_thresh;
    wp_score_unit unit;
    wp_nq_score_settings nq;
    wp_row_score_settings rows;
    wp_table_choice table;
} settings;

static const wp_flag flags[] = {
    {"na_prob_file", WP_FLAG_TEXT, offsetof(settings, na_prob_file), .value = "FILE",
     .help = "A no-answer score for each id, such as null_odds.json. It adds the best threshold "
             "for each metric."},
    {"na_prob_thresh", WP_FLAG_NUMBER, offsetof(settings, na_prob_thresh),
     .help = "Above this no-answer score, a prediction counts as empty. By default none does."},
    {"score_by", WP_FLAG_CHOICE, offsetof(settings, unit), .choices = "word|character",
     .help = "The default is by character if most answers are in scripts without spaces."},
    {0},
};

typedef enum metric {
    EXACT,
    F1,
    METRIC_COUNT,
} metric;

typedef struct question {
    bool has_answer;
    bool has_prediction;
    wp_text prediction;
    size_t odds_place; // In its file, from 1. It is 0 if that lacks the question.
    double odds;
    double scores[WP_SCORE_UNIT_COUNT][METRIC_COUNT]; // Before any threshold.
    bool is_asked; // The data has it, and not only the predictions.
} question;

typedef struct scoring {
    wp_job *job;
    const settings *settings;
    wp_map ids;
    question *questions; // By the number of the id.
    size_t capacity;
    size_t *asked; // Those numbers, in the order of the data.
    size_t asked_count;
    size_t asked_capacity;
    size_t odds_count;
    size_t answered_count; // Questions that have a true answer,
    size_t unspaced_count; // and those whose first is in a script without spaces.
    wp_score_unit unit;    // Chosen once all are read.
    double threshold;
    wp_plain_answer truth;
    wp_plain_answer prediction;
} scoring;

// A JSON file in memory. Its strings live as long as it does.
typedef struct document {
    wp_buffer text;
    wp_json json;
} document;

static bool open_text(const scoring *self, const char *path, wp_text_file **file, wp_error *error)
{
    const char *encoding = self->settings->table.encoding;
    return wp_text_file_open(wp_job_storage(self->job), path, encoding, file, error);
}

static bool read_document(wp_text_file *file, document *into, wp_error *error)
{
    wp_source *source = wp_text_file_source(file);
    bool ok = wp_source_read_rest(source, &into->text, error);
    if (ok) {
        wp_json_start(&into->json, wp_buffer_text(&into->text), wp_place_start(source->name),
                      error);
    }
    return ok;
}

static bool load_document(const scoring *self, const char *path, document *into, wp_error *error)
{
    wp_text_file *file = NULL;
    if (!open_text(self, path, &file, error)) {
        return false;
    }
    bool ok = read_document(file, into, error);
    wp_text_file_close(file);
    return ok;
}

static void free_document(document *self)
{
    wp_json_free(&self->json);
    wp_buffer_free(&self->text);
}

// NULL after a failure.
static question *question_of(scoring *self, wp_text id, wp_error *error)
{
    size_t count = self->ids.count;
    size_t number = 0;
    if (!WP_RESERVE(self->questions, self->capacity, count + 1, error) ||
        !wp_map_add(&self->ids, id, &number, error)) {
        return NULL;
    }
    if (number == count) {
        self->questions[number] = (question){0};
    }
    return &self->questions[number];
}

static bool read_prediction(scoring *self, wp_json *json, question *into)
{
    (void)self;
    into->has_prediction = true;
    if (wp_json_peek(json) != WP_JSON_STRING) {
        return wp_json_fail_expecting(
            json, "an answer's text, as in predictions.json, which goes after the SQuAD file");
    }
    return wp_json_string(json, &into->prediction);
}

static bool read_odds(scoring *self, wp_json *json, question *into)
{
    if (into->odds_place == 0) {
        into->odds_place = ++self->odds_count;
    }
    return wp_json_double(json, &into->odds) &&
           (!isnan(into->odds) || wp_json_fail(json, "a no-answer score is NaN"));
}

// Reads an object that has a value for each id.
static bool read_values(scoring *self, wp_json *json,
                        bool (*read_value)(scoring *, wp_json *, question *), wp_error *error)
{
    wp_json_enter(json, WP_JSON_OBJECT);
    for (wp_text id; wp_json_member(json, &id);) {
        question *found = question_of(self, id, error);
        if (found == NULL || !read_value(self, json, found)) {
            return false;
        }
    }
    return wp_json_finish(json);
}

static bool compare(scoring *self, const wp_squad_answer *truths, size_t count, question *scored,
                    wp_score_unit unit, wp_error *error)
{
    if (!wp_plain_answer_set(&self->prediction, scored->prediction, unit, error)) {
        return false;
    }
    double *scores = scored->scores[unit];
    bool has_truth = false;
    for (size_t i = 0; i < count; i++) {
        if (!wp_plain_answer_set(&self->truth, truths[i].text, unit, error)) {
            return false;
        }
        if (self->truth.count > 0) {
            has_truth = true;
            scores[EXACT] = fmax(scores[EXACT], wp_exact_match(&self->truth, &self->prediction));
            scores[F1] = fmax(scores[F1], wp_f1(&self->truth, &self->prediction));
        }
    }
    if (!has_truth) {
        scores[EXACT] = scores[F1] = self->prediction.count == 0;
    }
    return true;
}

static bool score_question(scoring *self, const wp_squad_batch *batch,
                           const wp_squad_question *given, wp_error *error)
{
    if (given->is_ragged) {
        wp_job_warn(self->job, "%s, line %zu: skipped a row with too many or too few fields",
                    given->place.name, given->place.line);
        return true;
    }
    question *scored = question_of(self, given->id, error);
    if (scored == NULL || !wp_squad_check_answers(given, error) ||
        !WP_RESERVE(self->asked, self->asked_capacity, self->asked_count + 1, error)) {
        return false;
    }
    if (!given->has_answers && given->is_impossible != WP_ON) {
        return wp_fail(error, WP_ERROR_DATA, "%s: question \"%.*s\" has no list of answers",
                       wp_job_operands(self->job)->items[0], wp_quoted_length(given->id),
                       given->id.data);
    }
    if (given->is_impossible != WP_ON && given->answer_count == 1 &&
        batch->answers[given->first_answer].text.data == NULL) {
        return wp_fail_in(error, given->place, WP_ERROR_DATA,
                          "the answer to question \"%.*s\" has no text",
                          wp_quoted_length(given->id), given->id.data);
    }
    if (scored->has_prediction && self->settings->na_prob_file != NULL && scored->odds_place == 0) {
        return wp_fail(error, WP_ERROR_DATA, "%s lacks question \"%.*s\"",
                       self->settings->na_prob_file, wp_quoted_length(given->id), given->id.data);
    }
    if (scored->is_asked) {
        return wp_fail_in(
            error, given->place, WP_ERROR_DATA,
            "the id \"%.*s\" is repeated, so its prediction may be for either question",
            wp_quoted_length(given->id), given->id.data);
    }
    self->asked[self->asked_count++] = (size_t)(scored - self->questions);
    scored->is_asked = true;
    scored->has_answer = given->answer_count > 0;
    const wp_squad_answer *truths =
        scored->has_answer ? batch->answers + given->first_answer : NULL;
    self->answered_count += scored->has_answer;
    self->unspaced_count += scored->has_answer && wp_has_unspaced_script(truths[0].text);
    return !scored->has_prediction ||
           (compare(self, truths, given->answer_count, scored, WP_BY_WORD, error) &&
            compare(self, truths, given->answer_count, scored, WP_BY_CHARACTER, error));
}

static bool score_file(scoring *self, const char *path, wp_error *error)
{
    wp_squad_reader *reader = NULL;
    wp_squad_batch batch = {0};
    bool ok = wp_squad_open(self->job, path, &self->settings->table, &reader, error);
    for (bool ended = false; ok && !ended;) {
        ok = wp_job_continue(self->job, error) &&
             wp_squad_read(reader, BATCH_SIZE, &batch, &ended, error);
        for (size_t i = 0; ok && i < batch.question_count; i++) {
            ok = score_question(self, &batch, &batch.questions[i], error);
        }
    }
    wp_squad_batch_free(&batch);
    wp_squad_close(reader);
    return ok &&
           (self->asked_count > 0 || wp_fail(error, WP_ERROR_DATA, "%s has no question", path));
}

// Predictions may cover a part of the data, or more than it, but not both at once.
static bool check_same_data(const scoring *self, wp_error *error)
{
    size_t missing = 0;
    size_t strays = 0;
    for (const question *each = self->questions; each < self->questions + self->ids.count; each++) {
        missing += each->is_asked && !each->has_prediction;
        strays += !each->is_asked && each->has_prediction;
    }
    const wp_strings *files = wp_job_operands(self->job);
    return missing == 0 || (strays == 0 && missing < self->asked_count) ||
           wp_fail(error, WP_ERROR_DATA,
                   "%s is for another data set than %s: it lacks %zu of the %zu questions, and "
                   "answers %zu others",
                   files->items[1], files->items[0], missing, self->asked_count, strays);
}

static void choose_unit(scoring *self)
{
    self->unit = self->settings->unit;
    if (wp_job_given(self->job, "score_by") == NULL &&
        2 * self->unspaced_count > self->answered_count) {
        self->unit = WP_BY_CHARACTER;
        wp_job_disclose(self->job, "scored by character, since most answers are in scripts without "
                                   "spaces; --score_by=word gives the figures of evaluate-v2.0.py");
    }
}

// ---- The report

typedef struct subset {
    const char *keys[METRIC_COUNT + 1]; // For the metrics and the count.
    bool with_answer;
    bool without_answer;
} subset;

static void put_means(const scoring *self, const subset *chosen, wp_json_writer *json)
{
    double sums[METRIC_COUNT] = {0};
    size_t count = 0;
    for (size_t i = 0; i < self->asked_count; i++) {
        const question *each = &self->questions[self->asked[i]];
        if (each->has_answer ? chosen->with_answer : chosen->without_answer) {
            bool abstains = each->has_prediction && each->odds > self->threshold;
            sums[EXACT] += abstains ? !each->has_answer : each->scores[self->unit][EXACT];
            sums[F1] += abstains ? !each->has_answer : each->scores[self->unit][F1];
            count++;
        }
    }
    if (count > 0) {
        for (metric which = EXACT; which < METRIC_COUNT; which++) {
            wp_json_put_double(wp_json_key(json, chosen->keys[which]),
                               100.0 * sums[which] / (double)count);
        }
        wp_json_put_count(json, chosen->keys[METRIC_COUNT], count);
    }
}

static int compare_odds(const void *left, const void *right)
{
    const question *first = left;
    const question *second = right;
    if (first->odds != second->odds) {
        return first->odds < second->odds ? -1 : 1;
    }
    return (first->odds_place > second->odds_place) - (first->odds_place < second->odds_place);
}

// Starts by abstaining from all questions, and then answers them one by one, the surest first.
static void put_best_threshold(const scoring *self, metric which, wp_json_writer *json)
{
    const question *end = self->questions + self->ids.count;
    double score = 0;
    for (const question *each = self->questions; each < end; each++) {
        score += each->is_asked && each->has_prediction && !each->has_answer;
    }
    double best = score;
    double threshold = 0;
    for (const question *each = self->questions; each < end; each++) {
        if (each->is_asked && each->has_prediction) {
            score +=
                each->has_answer ? each->scores[self->unit][which] : -(each->prediction.length > 0);
        }
        if (score > best) {
            best = score;
            threshold = each->odds;
        }
    }
    wp_json_put_double(wp_json_key(json, which == EXACT ? "best_exact" : "best_f1"),
                       100.0 * best / (double)self->asked_count);
    wp_json_put_double(wp_json_key(json, which == EXACT ? "best_exact_thresh" : "best_f1_thresh"),
                       threshold);
}

static void put_missing(const scoring *self, wp_json_writer *json)
{
    size_t missing = 0;
    wp_text first = {0};
    for (size_t i = self->asked_count; i-- > 0;) {
        if (!self->questions[self->asked[i]].has_prediction) {
            missing++;
            first = wp_map_key(&self->ids, self->asked[i]);
        }
    }
    if (missing > 0) {
        wp_json_put_count(json, "missing", missing);
        wp_job_warn(self->job,
                    "%zu of %zu questions have no prediction, and score 0; the first is \"%.*s\"",
                    missing, self->asked_count, wp_quoted_length(first), first.data);
    }
}

static void report(scoring *self, wp_json_writer *json)
{
    static const subset subsets[] = {
        {{"exact", "f1", "total"}, true, true},
        {{"HasAns_exact", "HasAns_f1", "HasAns_total"}, true, false},
        {{"NoAns_exact", "NoAns_f1", "NoAns_total"}, false, true},
    };
    for (size_t i = 0; i < WP_COUNT_OF(subsets); i++) {
        put_means(self, &subsets[i], json);
    }
    put_missing(self, json);
    if (self->settings->na_prob_file != NULL) {
        // From here on, the questions are no longer in the order of their numbers.
        qsort(self->questions, self->ids.count, sizeof *self->questions, compare_odds);
        put_best_threshold(self, EXACT, json);
        put_best_threshold(self, F1, json);
    }
}

static bool score_squad(scoring *self, document *predictions, wp_json_writer *json)
{
    wp_error *error = json->error;
    const char *odds_path = self->settings->na_prob_file;
    bool has_threshold = wp_job_given(self->job, "na_prob_thresh") != NULL;
    if (has_threshold && odds_path == NULL) {
        return wp_fail(error, WP_ERROR_ARGUMENT, "--na_prob_thresh needs --na_prob_file");
    }
    self->threshold = has_threshold ? self->settings->na_prob_thresh : INFINITY;
    document odds = {0};
    wp_map_init(&self->ids);
    bool ok = read_values(self, &predictions->json, read_prediction, error) &&
              (odds_path == NULL || (load_document(self, odds_path, &odds, error) &&
                                     read_values(self, &odds.json, read_odds, error))) &&
              score_file(self, wp_job_operands(self->job)->items[0], error) &&
              check_same_data(self, error);
    if (ok) {
        choose_unit(self);
        report(self, json);
    }
    wp_plain_answer_free(&self->truth);
    wp_plain_answer_free(&self->prediction);
    free(self->asked);
    free(self->questions);
    wp_map_free(&self->ids);
    free_document(&odds);
    return ok;
}

static bool score_either(scoring *self, document *predictions, wp_json_writer *json)
{
    wp_text text = wp_buffer_text(&predictions->text);
    if (wp_nq_predictions_probe(text)) {
        wp_job_warn_of_given(self->job, flags, "the predictions are for Natural Questions");
        return wp_nq_score(self->job, &self->settings->nq, &self->settings->table, text, json);
    }
    static const char reason[] = "the predictions are for SQuAD";
    wp_job_warn_of_given(self->job, wp_nq_vote_flags, reason);
    wp_job_warn_of_given(self->job, wp_nq_threshold_flags, reason);
    return score_squad(self, predictions, json);
}

static bool score_predictions(scoring *self, wp_text_file *file, wp_json_writer *json)
{
    const settings *chosen = self->settings;
    wp_text start;
    if (!wp_text_file_peek(file, true, &start, json->error)) {
        return false;
    }
    if (wp_prediction_lines_probe(start)) {
        static const char reason[] = "the predictions are for classes or tags";
        wp_job_warn_of_given(self->job, flags, reason);
        wp_job_warn_of_given(self->job, wp_nq_vote_flags, reason);
        wp_job_warn_of_given(self->job, wp_nq_threshold_flags, reason);
        return wp_score_rows(self->job, &chosen->rows, &chosen->table, wp_text_file_source(file),
                             json);
    }
    wp_job_warn_of_given(self->job, wp_row_score_flags, "the predictions are for questions");
    document predictions = {0};
    bool ok =
        read_document(file, &predictions, json->error) && score_either(self, &predictions, json);
    free_document(&predictions);
    return ok;
}

// --encoding is that of the data, and may be that of a file of answers too. But what `answers`
// writes is UTF-8.
static bool open_predictions(const scoring *self, wp_text_file **file, wp_error *error)
{
    const char *path = wp_job_operands(self->job)->items[1];
    return wp_path_has_ending(path, ".jsonl")
               ? wp_text_file_open(wp_job_storage(self->job), path, NULL, file, error)
               : open_text(self, path, file, error);
}

static bool run(wp_job *job, void *given, wp_error *error)
{
    const wp_strings *operands = wp_job_operands(job);
    if (operands->count != 2) {
        return wp_fail(error, WP_ERROR_ARGUMENT, "score needs two files: DATA and PREDICTIONS%s",
                       operands->count > 2 ? "; for Natural Questions, quote a glob" : "");
    }
    scoring self = {.job = job, .settings = given};
    wp_text_file *predictions = NULL;
    if (!open_predictions(&self, &predictions, error)) {
        return false;
    }
    wp_buffer text = {0};
    wp_json_writer json = {.out = &text, .error = error, .indent = 2};
    wp_json_begin_object(&json);
    bool ok = !json.failed && score_predictions(&self, predictions, &json);
    if (ok) {
        wp_json_end_object(&json);
        ok = wp_json_end_document(&json) && wp_job_write(job, text.data, text.length, error);
    }
    wp_buffer_free(&text);
    wp_text_file_close(predictions);
    return ok;
}

const wp_command wp_score_command = {
    .name = "score",
    .summary = "Score answers, classes or entities",
    .operands = "DATA PREDICTIONS",
    .description = "Scores a JSON object of answers by id against a SQuAD file, and prints what "
                   "SQuAD's evaluate-v2.0.py would. A question without a prediction scores 0, and "
                   "is counted under \"missing\". For Natural Questions, DATA may be a glob, and "
                   "PREDICTIONS is predictions.json or submission.csv. It then prints the figures "
                   "of nq_eval, and Kaggle's micro-F1. For the predictions.jsonl of classes, "
                   "floats or tags, it prints the figures of scikit-learn, SciPy or seqeval.",
    .example = "wordpiece score dev-v2.0.json out/predictions.json \\\n"
               "  --na_prob_file=out/null_odds.json",
    .settings_size = sizeof(settings),
    .groups =
        {
            {"For SQuAD", flags, 0},
            {"For Natural Questions", wp_nq_vote_flags, offsetof(settings, nq)},
            {NULL, wp_nq_threshold_flags, offsetof(settings, nq.thresholds)},
            {"For classes and tags", wp_row_score_flags, offsetof(settings, rows)},
            {NULL, wp_span_unit_flags, offsetof(settings, rows.offsets)},
            {"Input", wp_table_flags, offsetof(settings, table)},
        },
    .run = run,
};
