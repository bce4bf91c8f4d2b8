// `answers`: cuts each context as `squad` or `nq` did, and ranks the spans by a model's logits.
#include "base/cpu.h"
#include "base/text.h"
#include "commands/answers/nq.h"
#include "job/shared_flags.h"
#include "output/manifest.h"
#include "qa/qa.h"
#include "record/crc32c.h"
#include "tasks/nq/reader.h"
#include "tasks/nq/vocabulary.h"
#include "tasks/squad/features.h"
#include "tasks/squad/repeats.h"

#include <inttypes.h>

enum {
    BATCH_SIZE = 256 << 10,
    NQ_BEST_SIZE = 10, // As in BERT-joint.
};

typedef struct settings {
    wp_paths predict_file;
    const char *logits;
    const char *manifest;
    const char *output_dir;
    wp_table_choice table;
    double null_score_diff_threshold;
    wp_switch version_2;
    wp_nq_thresholds thresholds;
    size_t pad_to_batch;
    wp_qa_options options;
    wp_tokenizer_choice tokenizer;
} settings;

static const wp_flag file_flags[] = {
    {"predict_file", WP_FLAG_PATHS, offsetof(settings, predict_file), .is_common = true,
     .help = "The questions that the windows were made from."},
    {"logits", WP_FLAG_TEXT, offsetof(settings, logits), .value = "FILE", .is_common = true,
     .help = "JSON Lines with unique_id, start_logits and end_logits, or a .npy array of shape "
             "[records, 2, length]."},
    {"manifest", WP_FLAG_TEXT, offsetof(settings, manifest), .value = "FILE", .is_common = true,
     .help = "The windows' eval.manifest.json, which supplies the flags that made them. Natural "
             "Questions needs it."},
    {"output_dir", WP_FLAG_TEXT, offsetof(settings, output_dir), .value = "FOLDER", .initial = ".",
     .is_common = true, .help = "Where to write the predictions."},
    {0},
};

static const wp_flag answer_flags[] = {
    {"n_best_size", WP_FLAG_SIZE, offsetof(settings, options.max_answers), .initial = "20",
     .least = 1, .most = WP_MAX_ANSWERS,
     .help = "How many starts and ends to try, and answers to list. For nq, the default is 10."},
    {"max_answer_length", WP_FLAG_SIZE, offsetof(settings, options.max_answer_length),
     .initial = "30", .least = 1, .help = "In tokens."},
    {0},
};

static const wp_flag squad_flags[] = {
    {"version_2_with_negative", WP_FLAG_SWITCH, offsetof(settings, version_2), .is_common = true,
     .help = "Allow the empty answer. The default comes from the manifest, or else the file."},
    {"null_score_diff_threshold", WP_FLAG_NUMBER, offsetof(settings, null_score_diff_threshold),
     .initial = "0",
     .help = "Give the empty answer if its score beats the best span's by more than this."},
    {0},
};

static const wp_flag padding_flags[] = {
    {"pad_to_batch", WP_FLAG_SIZE, offsetof(settings, pad_to_batch), .least = 1,
     .help = "As given to squad, so that a .npy array may have rows for the padding."},
    {0},
};

typedef struct answering {
    wp_job *job;
    settings *settings;
    wp_manifest manifest;
    bool is_nq;       // The manifest says so.
    wp_folder folder; // Its inputs are the files of questions, and then the logits.
    size_t question_files;
    wp_tokenizer *tokenizer;
    wp_qa *qa;
    wp_squad_batch batch;
    wp_logits_file logits;
    wp_predictions predictions;
    wp_repeats repeats;
    wp_answer_tally tally;
    uint64_t context_print;
} answering;

// ---- Settings

// Two spellings, such as "True" and "true", are compared by what they store.
static bool agree(const wp_flag *flag, const char *left, const char *right)
{
    size_t values[2] = {0, 0};
    wp_error ignored;
    return flag->type == WP_FLAG_TEXT ||
           (wp_flag_store(flag, left, &values[0], &ignored) &&
            wp_flag_store(flag, right, &values[1], &ignored) && values[0] == values[1]);
}

static bool adopt_setting(answering *self, const wp_flag *flag, bool must_agree, wp_error *error)
{
    const char *recorded = wp_manifest_setting(&self->manifest, flag->name);
    const char *given = wp_job_given(self->job, flag->name);
    if (recorded != NULL && given == NULL && !wp_job_set(self->job, flag->name, recorded, error)) {
        error->status = error->status == WP_ERROR_ARGUMENT ? WP_ERROR_DATA : error->status;
        return wp_fail_at(error, "%s", self->settings->manifest);
    }
    if (recorded != NULL && given != NULL && must_agree && !agree(flag, given, recorded)) {
        return wp_fail(error, WP_ERROR_ARGUMENT, "--%s=%s, but %s says that the windows had %s",
                       flag->name, given, self->settings->manifest, recorded);
    }
    return true;
}

static bool adopt_settings(answering *self, const wp_flag *flags, bool must_agree, wp_error *error)
{
    bool ok = true;
    for (const wp_flag *flag = flags; ok && flag->name != NULL; flag++) {
        ok = adopt_setting(self, flag, must_agree, error);
    }
    return ok;
}

static bool records(const wp_manifest *manifest, const char *name, const char *value)
{
    const char *recorded = wp_manifest_setting(manifest, name);
    return recorded != NULL && strcmp(recorded, value) == 0;
}

static bool apply_manifest(answering *self, wp_error *error)
{
    const char *path = self->settings->manifest;
    if (path == NULL) {
        return true;
    }
    if (!wp_manifest_read(wp_job_storage(self->job), path, &self->manifest, error)) {
        return false;
    }
    self->is_nq = records(&self->manifest, "command", "nq");
    if (!(self->is_nq || records(&self->manifest, "command", "squad")) ||
        !records(&self->manifest, "split", "eval")) {
        return wp_fail(error, WP_ERROR_DATA,
                       "%s is not the eval.manifest.json of `squad --predict_file` or of `nq`",
                       path);
    }
    return (wp_job_given(self->job, "vocab_file") != NULL ||
            wp_manifest_check_vocab_file(&self->manifest, path, error)) &&
           adopt_settings(self, wp_squad_window_flags, true, error) &&
           adopt_settings(self, padding_flags, true, error) &&
           adopt_settings(self, wp_tokenizer_flags, true, error) &&
           adopt_settings(self, squad_flags, false, error);
}

static bool load_tokenizer(answering *self, wp_error *error)
{
    const char *manifest = self->settings->manifest;
    const wp_tokenizer_choice *choice = &self->settings->tokenizer;
    if (self->is_nq ? !wp_nq_load_tokenizer(self->job, choice, &self->tokenizer, error)
                    : !wp_job_load_tokenizer(self->job, choice, &self->tokenizer, error)) {
        return manifest != NULL && wp_fail_at(error,
                                              "the vocabulary of %s, which --vocab_file can "
                                              "point to",
                                              manifest);
    }
    if (manifest == NULL) {
        return true;
    }
    wp_crc32c crc;
    wp_crc32c_init(&crc, wp_cpu_features());
    wp_text text = wp_tokenizer_vocab_text(self->tokenizer);
    return wp_crc32c_extend(&crc, 0, text.data, text.length) == self->manifest.vocab_crc32c ||
           wp_fail(error, WP_ERROR_DATA, "%s was made with another vocabulary", manifest);
}

static bool find_inputs(answering *self, wp_error *error)
{
    const settings *given = self->settings;
    if (given->predict_file.count == 0 || given->logits == NULL) {
        return wp_fail(error, WP_ERROR_ARGUMENT, "answers needs --predict_file and --logits");
    }
    if (!wp_job_expand(self->job, &given->predict_file, &self->folder.inputs, error)) {
        return false;
    }
    self->question_files = self->folder.inputs.count;
    return wp_paths_add(&self->folder.inputs, wp_text_of(given->logits), error) &&
           wp_folder_check(&self->folder, error);
}

// ---- Reading

typedef bool batch_visitor(answering *self, wp_error *error);

// A preview gives no warnings, because the file will be read again.
static bool visit_file(answering *self, const char *path, batch_visitor *visit, bool is_preview,
                       wp_error *error)
{
    wp_squad_reader *reader = NULL;
    bool ok = wp_squad_open(self->job, path, &self->settings->table, &reader, error);
    if (ok && is_preview) {
        wp_squad_silence(reader);
    }
    for (bool ended = false; ok && !ended;) {
        wp_text_file_status status = wp_squad_status(reader);
        ok = wp_job_progress(self->job, "answers", status.bytes_read, status.size, error) &&
             wp_squad_read(reader, BATCH_SIZE, &self->batch, &ended, error) && visit(self, error);
    }
    wp_squad_close(reader);
    return ok;
}

static bool visit_batches(answering *self, batch_visitor *visit, bool is_preview, wp_error *error)
{
    bool ok = true;
    for (size_t i = 0; ok && i < self->question_files; i++) {
        ok = visit_file(self, self->folder.inputs.items[i], visit, is_preview, error);
    }
    return ok;
}

static bool look_for_version_2(answering *self, wp_error *error)
{
    (void)error;
    for (size_t i = 0; i < self->batch.question_count; i++) {
        if (wp_squad_is_impossible(&self->batch.questions[i])) {
            self->settings->version_2 = WP_ON;
        }
    }
    return true;
}

static bool detect_version(answering *self, wp_error *error)
{
    if (self->settings->version_2 != WP_DEFAULT) {
        return true;
    }
    for (size_t i = 0; i < self->question_files; i++) {
        if (!wp_can_be_read_twice(self->folder.inputs.items[i])) {
            return wp_fail(error, WP_ERROR_ARGUMENT,
                           "%s can be read only once, so give --manifest or "
                           "--version_2_with_negative=true|false",
                           self->folder.inputs.items[i]);
        }
    }
    return visit_batches(self, look_for_version_2, true, error);
}

// ---- Answering

static bool prepare_windows(answering *self, wp_error *error)
{
    wp_qa_options *options = &self->settings->options;
    if (!wp_squad_windows_choose(self->job, options, error) ||
        !wp_squad_windows_check(options, self->tokenizer, error) ||
        (!self->is_nq && !detect_version(self, error)) ||
        wp_qa_new(self->tokenizer, &self->qa, error) != WP_OK) {
        return false;
    }
    if (self->is_nq && wp_job_given(self->job, "n_best_size") == NULL) {
        options->max_answers = NQ_BEST_SIZE;
    }
    options->offsets = WP_CODE_POINTS;
    options->allow_no_answer = self->settings->version_2 == WP_ON;
    self->qa->options = *options;
    return true;
}

// When the logits run out, this goes on counting, so that the error can say how many are needed.
static bool rank_windows(answering *self, wp_text question, wp_error *error)
{
    wp_logits_file *logits = &self->logits;
    if (!wp_qa_set_question(self->qa, question, error)) {
        return false;
    }
    const wp_qa *qa = self->qa;
    wp_fingerprint_add(&self->tally.fingerprint, self->context_print);
    wp_fingerprint_add(
        &self->tally.fingerprint,
        wp_fingerprint_of_ids(qa->tokens.ids, qa->context_length, qa->plan.question_length));
    size_t count = qa->shape.rows;
    self->tally.windows += count;
    for (size_t window = 0; window < count && logits->rows_read < logits->rows; window++) {
        if (!wp_logits_next(logits, error)) {
            return false;
        }
        if (!wp_ranking_add(self->qa, window, logits->row, logits->columns, error)) {
            return wp_fail_at(error, "%s, unique_id %" PRIu64, logits->path,
                              WP_FIRST_UNIQUE_ID + logits->rows_read - 1);
        }
    }
    return true;
}

static bool answer_question(answering *self, const wp_squad_question *question, wp_error *error)
{
    bool has_windows = self->qa->context_length > 0 && question->text.data != NULL;
    if (!wp_ranking_begin(self->qa, error) ||
        (has_windows && !rank_windows(self, question->text, error))) {
        return false;
    }
    const wp_answers *answers = wp_ranking_end(self->qa);
    bool abstains = answers->best_span == NULL ||
                    (self->settings->version_2 == WP_ON &&
                     answers->no_answer_score > self->settings->null_score_diff_threshold);
    self->tally.questions++;
    self->tally.empty_answers += abstains;
    return wp_predictions_add(&self->predictions, question->id,
                              abstains ? wp_text_of("") : answers->best_span->text, answers, error);
}

static bool answer_batch(answering *self, wp_error *error)
{
    const wp_squad_batch *batch = &self->batch;
    bool ok = wp_repeats_add(&self->repeats, batch, error) &&
              wp_repeats_refuse(&self->repeats, "--predict_file", error);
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

static bool answer_squad(answering *self, wp_error *error)
{
    wp_job_warn_of_given(self->job, wp_nq_threshold_flags, "no --manifest of `nq` is given");
    return visit_batches(self, answer_batch, false, error);
}

static bool read_nq_recipe(const answering *self, wp_nq_recipe *recipe, wp_error *error)
{
    *recipe = (wp_nq_recipe){.rules.tokenizer = self->tokenizer};
    for (const wp_flag *flag = wp_nq_flags; flag->name != NULL; flag++) {
        const char *recorded = wp_manifest_setting(&self->manifest, flag->name);
        if (!wp_flag_store(flag, recorded != NULL ? recorded : flag->initial,
                           (char *)recipe + flag->offset, error)) {
            error->status = error->status == WP_ERROR_ARGUMENT ? WP_ERROR_DATA : error->status;
            return wp_fail_at(error, "%s", self->settings->manifest);
        }
    }
    return true;
}

static bool answer_nq(answering *self, wp_error *error)
{
    const settings *given = self->settings;
    wp_job_warn_of_given(self->job, squad_flags, "the manifest is that of `nq`");
    wp_nq_recipe recipe;
    wp_nq_answerer answerer = {
        .recipe = &recipe,
        .options = &given->options,
        .thresholds = wp_nq_thresholds_choose(self->job, given->thresholds),
        .encoder = self->qa->encoder,
        .logits = &self->logits,
        .predictions = &self->predictions,
        .tally = &self->tally,
    };
    bool ok = read_nq_recipe(self, &recipe, error);
    wp_nq_reader reader = {
        .job = self->job, .choice = &given->table, .max_examples = recipe.max_examples};
    for (size_t i = 0; ok && i < self->question_files; i++) {
        ok = wp_nq_visit(&reader, self->folder.inputs.items[i], "answers", wp_nq_answer_example,
                         &answerer, error);
    }
    wp_nq_answerer_free(&answerer);
    return ok;
}

static bool check_counts(const answering *self, wp_error *error)
{
    const settings *given = self->settings;
    uint64_t windows = self->tally.windows;
    uint64_t recorded = self->manifest.records - self->manifest.padding_records;
    if (self->tally.questions == 0) {
        return wp_fail(error, WP_ERROR_DATA, "%s has no question", self->folder.inputs.items[0]);
    }
    if (given->manifest != NULL && windows != recorded) {
        return wp_fail(error, WP_ERROR_DATA,
                       "--predict_file makes %" PRIu64 " windows, but %s has %" PRIu64
                       ": it is not the file that they were made from",
                       windows, given->manifest, recorded);
    }
    const char *fingerprint = wp_manifest_setting(&self->manifest, "fingerprint");
    if (fingerprint != NULL &&
        strcmp(fingerprint, wp_fingerprint_spell(self->tally.fingerprint).text) != 0) {
        return wp_fail(error, WP_ERROR_DATA,
                       "--predict_file is not the file that %s was made from: its questions or "
                       "their contexts differ, or are in another order",
                       given->manifest);
    }
    uint64_t batch = self->logits.array != NULL ? wp_max(given->pad_to_batch, 1) : 1;
    uint64_t padding = (batch - windows % batch) % batch;
    if (self->logits.rows != windows && self->logits.rows != windows + padding) {
        return wp_fail(error, WP_ERROR_DATA,
                       "%s has logits for %" PRIu64 " windows, but there are %" PRIu64 "%s",
                       given->logits, self->logits.rows, windows,
                       given->manifest != NULL ? "" : ": give --manifest, or the flags of squad");
    }
    return true;
}

static bool answer_all(answering *self, wp_error *error)
{
    const settings *given = self->settings;
    self->logits = (wp_logits_file){.job = self->job,
                                    .path = given->logits,
                                    .columns = given->options.max_length,
                                    .has_own_ids = self->is_nq};
    self->predictions = (wp_predictions){.folder = &self->folder, .is_nq = self->is_nq};
    if (!wp_logits_open(&self->logits, error) ||
        !wp_predictions_create(&self->predictions, error) ||
        !(self->is_nq ? answer_nq(self, error) : answer_squad(self, error)) ||
        !check_counts(self, error) || !wp_job_continue(self->job, error) ||
        !wp_predictions_publish(&self->predictions, error)) {
        return false;
    }
    wp_job_summarize(
        self->job,
        "%s: %" PRIu64 " answers (%" PRIu64 " empty) from %" PRIu64 " windows, in %.0f ms",
        self->predictions.files[0].sink->name, self->tally.questions, self->tally.empty_answers,
        self->tally.windows, wp_job_seconds(self->job) * 1000);
    return true;
}

static bool read_nq_example(void *example, wp_json *json)
{
    return wp_nq_example_read(example, json);
}

// Whatever goes wrong first when Natural Questions is taken for SQuAD, that is the cause to name.
static void blame_missing_nq_manifest(const answering *self, wp_error *error)
{
    const char *path = self->folder.inputs.items[0];
    if (self->is_nq || error->status != WP_ERROR_DATA || !wp_can_be_read_twice(path)) {
        return;
    }
    wp_nq_reader reader = {.job = self->job, .choice = &self->settings->table, .max_examples = 1};
    wp_nq_example example = {0};
    wp_error ignored;
    if (wp_nq_visit(&reader, path, "answers", read_nq_example, &example, &ignored) &&
        reader.examples > 0) {
        wp_error_set(error, WP_ERROR_ARGUMENT, 0,
                     "%s holds Natural Questions, so --manifest must be the eval.manifest.json "
                     "that `nq --predict_file` wrote for it",
                     path);
    }
    wp_nq_example_free(&example);
}

static bool run(wp_job *job, void *given, wp_error *error)
{
    answering self = {.job = job, .settings = given};
    self.folder = (wp_folder){wp_job_storage(job), .path = self.settings->output_dir};
    wp_repeats_init(&self.repeats);
    bool ok =
        find_inputs(&self, error) && apply_manifest(&self, error) && load_tokenizer(&self, error);
    if (ok && !(prepare_windows(&self, error) && answer_all(&self, error))) {
        blame_missing_nq_manifest(&self, error);
        ok = false;
    }
    wp_predictions_close(&self.predictions);
    wp_logits_close(&self.logits);
    wp_squad_batch_free(&self.batch);
    wp_qa_free(self.qa);
    wp_tokenizer_free(self.tokenizer);
    wp_paths_free(&self.folder.inputs);
    wp_repeats_free(&self.repeats);
    wp_manifest_free(&self.manifest);
    return ok;
}

const wp_command wp_answers_command = {
    .name = "answers",
    .summary = "A model's logits to answer texts",
    .description =
        "Turns the logits for the windows of `squad --predict_file` into "
        "predictions.json, nbest_predictions.json and null_odds.json. Spans are chosen "
        "as by run_squad.py, and each answer is an exact slice of its context. With the manifest "
        "of `nq`, it writes BERT-joint's predictions.json and Kaggle's submission.csv.",
    .example = "wordpiece answers --predict_file=dev-v2.0.json --logits=logits.npy \\\n"
               "  --manifest=out/eval.manifest.json --output_dir=out",
    .settings_size = sizeof(settings),
    .groups =
        {
            {"Files", file_flags, 0},
            {NULL, wp_table_flags, offsetof(settings, table)},
            {"Answers", answer_flags, 0},
            {"For SQuAD", squad_flags, 0},
            {"For Natural Questions", wp_nq_threshold_flags, offsetof(settings, thresholds)},
            {"Windows, without --manifest", wp_squad_window_flags, offsetof(settings, options)},
            {NULL, padding_flags, 0},
            {"Tokenizer, without --manifest", wp_tokenizer_flags, offsetof(settings, tokenizer)},
        },
    .run = run,
};
