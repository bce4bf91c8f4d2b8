#include "tasks/train/task.h"

#include "base/cpu.h"
#include "base/number.h"
#include "base/text.h"
#include "encode/tokens.h"
#include "json/writer.h"
#include "matcher/builtin.h"
#include "model/tokenizer.h"
#include "output/receipt.h"
#include "record/crc32c.h"
#include "tasks/train/model_files.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum { BLOCK_SIZE = 1 << 20, WORDS_BETWEEN_CHECKS = 1 << 14 };

static const char BERT_SPECIAL_TOKENS[] = "[PAD],[UNK],[CLS],[SEP],[MASK]";
static const wp_model_file WRITTEN_FILES[] = {WP_FILE_VOCAB, WP_FILE_TOKENIZER_CONFIG,
                                              WP_FILE_TOKENIZER};

typedef struct trainer {
    const wp_train_settings *settings;
    wp_filter_driver filter; // Its tokenizer is the base.
    wp_word_counter *counters;
    wp_corpus corpus;
    uint64_t
        too_long_count; // Of words that the corpus leaves out, since any model makes them [UNK].
    wp_folder folder;
    bool is_folder_missing;
    wp_receipt_file written[WP_COUNT_OF(WRITTEN_FILES)];
    wp_receipt receipt;
    wp_token_list entries;
    wp_model_files old_files; // Of the model that is extended.
    wp_model_files files;
} trainer;

// ---- The base

static bool list_has(const char *list, wp_text wanted)
{
    wp_text item;
    while (wp_list_next(&list, &item)) {
        if (wp_text_equal(item, wanted)) {
            return true;
        }
    }
    return false;
}

static bool add_line(wp_buffer *vocab, wp_text token, wp_error *error)
{
    return wp_buffer_append(vocab, token.data, token.length, error) &&
           wp_buffer_append(vocab, "\n", 1, error);
}

// A model that has only the special and reserved tokens.
static bool describe_base(const wp_train_settings *chosen, wp_model_files *files, wp_error *error)
{
    wp_buffer *vocab = &files->contents[WP_FILE_VOCAB];
    wp_json_writer config = {.out = &files->contents[WP_FILE_TOKENIZER_CONFIG], .error = error};
    bool ok = wp_buffer_printf(&files->name, error, "--special_tokens");
    wp_text token;
    for (const char *rest = BERT_SPECIAL_TOKENS; ok && wp_list_next(&rest, &token);) {
        ok = list_has(chosen->special_tokens, token) || add_line(vocab, token, error);
    }
    wp_json_begin_object(&config);
    wp_json_begin_array(wp_json_key(&config, "additional_special_tokens"));
    for (const char *rest = chosen->special_tokens; ok && wp_list_next(&rest, &token);) {
        if (token.length == 0 || list_has(rest, token) || memchr(token.data, '\n', token.length)) {
            return wp_fail(error, WP_ERROR_ARGUMENT,
                           "--special_tokens: \"%.*s\" is empty, listed twice or not one line",
                           wp_quoted_length(token), token.data);
        }
        wp_json_put_text(&config, token);
        ok = add_line(vocab, token, error);
    }
    wp_json_end_array(&config);
    wp_json_end_object(&config);
    for (size_t i = 0; ok && i < chosen->reserved_tokens; i++) {
        char name[32];
        (void)snprintf(name, sizeof name, "[unused%zu]", i);
        ok = list_has(chosen->special_tokens, wp_text_of(name)) ||
             add_line(vocab, wp_text_of(name), error);
    }
    return ok && wp_json_end_document(&config);
}

static bool make_base(trainer *self, wp_error *error)
{
    const wp_tokenizer_choice *choice = &self->settings->filter.tokenizer;
    wp_tokenizer_options options = {
        .size = sizeof options,
        .dialect = WP_DIALECT_HUGGINGFACE,
        .lower_case = choice->do_lower_case == WP_OFF ? WP_OFF : WP_ON,
        // In Hindi or Thai, marks are the vowels.
        .strip_accents = choice->strip_accents == WP_ON ? WP_ON : WP_OFF,
        .split_cjk = choice->split_cjk,
    };
    wp_model_files files = {.is_folder = true};
    bool ok = describe_base(self->settings, &files, error) &&
              wp_tokenizer_build(&files, &options, &self->filter.tokenizer, error);
    wp_model_files_free(&files);
    return ok;
}

static bool load_base(trainer *self, wp_error *error)
{
    const wp_train_settings *chosen = self->settings;
    wp_job *job = self->filter.job;
    if (chosen->special_tokens || chosen->reserved_tokens || chosen->training.limit_alphabet) {
        return wp_fail(error, WP_ERROR_ARGUMENT,
                       "--extend does not go with --special_tokens, --reserved_tokens or "
                       "--limit_alphabet");
    }
    // The result has a tokenizer.json, and so will be read in that dialect.
    wp_tokenizer_choice choice = chosen->filter.tokenizer;
    choice.dialect = WP_DIALECT_HUGGINGFACE;
    if (!wp_storage_find_model(wp_job_storage(job), choice.vocab_file, &self->old_files, error) ||
        !wp_job_build_tokenizer(job, &choice, &self->old_files, &self->filter.tokenizer, error)) {
        return false;
    }
    size_t old_size = wp_tokenizer_size(self->filter.tokenizer);
    if (chosen->training.size > old_size) {
        wp_job_warn(job,
                    "with --extend, --vocab_size counts only the new entries, so there will "
                    "be up to %zu in all",
                    old_size + chosen->training.size);
    }
    return self->filter.tokenizer->parts == NULL ||
           wp_fail(
               error, WP_ERROR_UNSUPPORTED,
               "--extend needs a model with BertNormalizer and BertPreTokenizer, which %s lacks",
               choice.vocab_file);
}

// ---- Counting

static bool add_word_count(wp_word_counter *counter, const wp_text_batch *batch, size_t index,
                           wp_error *error)
{
    wp_text line = batch->texts[index];
    const char *tab = line.length > 0 ? memchr(line.data, '\t', line.length) : NULL;
    size_t length = tab != NULL ? (size_t)(tab - line.data) : 0;
    int64_t count = 0;
    if (tab != NULL && !wp_text_batch_starts_with_part(batch) &&
        wp_parse_integer(wp_text_strip(wp_text_slice(line, length, line.length)), &count) &&
        count > 0 && count <= (int64_t)1 << 40) {
        return wp_word_counter_add(counter, wp_text_slice(line, 0, length), (uint64_t)count, error);
    }
    return wp_text_strip(line).length == 0 ||
           wp_fail(error, WP_ERROR_DATA,
                   "%s, line %zu: --word_counts needs a word, a tab and a count from 1 to 2^40",
                   batch->file, batch->block.place.line + index);
}

static bool count_batch(void *context, size_t worker, const wp_text_batch *batch, wp_error *error)
{
    const trainer *self = context;
    wp_word_counter *counter = &self->counters[worker];
    bool ok = true;
    for (size_t i = 0; ok && i < batch->count; i++) {
        ok = self->settings->word_counts ? add_word_count(counter, batch, i, error)
                                         : wp_word_counter_add(counter, batch->texts[i], 1, error);
    }
    return ok && wp_word_counter_finish(counter, self->filter.tokenizer, error);
}

static bool add_batch(void *context, size_t worker, const wp_text_batch *batch, wp_error *error)
{
    (void)batch;
    trainer *self = context;
    return wp_corpus_add(&self->corpus, &self->counters[worker].words, error);
}

static bool count_words(trainer *self, wp_error *error)
{
    const wp_training *training = &self->settings->training;
    self->filter.most_threads = training->memory / WP_MIB_FOR_A_THREAD;
    size_t threads = wp_filter_threads(&self->filter);
    self->counters = calloc(threads, sizeof *self->counters);
    if (self->counters == NULL) {
        return wp_fail_memory(error);
    }
    self->corpus.most_bytes = wp_training_corpus_bytes(training);
    wp_text_task task = {self,
                         count_batch,
                         add_batch,
                         BLOCK_SIZE,
                         .wants_full_blocks = true,
                         .takes_any_lines = self->settings->word_counts};
    bool ok = wp_texts_run(&self->filter, &task, error) && wp_corpus_finish(&self->corpus, error);
    for (size_t i = 0; i < threads; i++) {
        self->too_long_count += self->counters[i].too_long_count;
        wp_word_counter_free(&self->counters[i]);
    }
    free(self->counters);
    return ok;
}

static bool require_words(const trainer *self, wp_error *error)
{
    const wp_strings *inputs = &self->filter.inputs;
    return self->corpus.word_count > 0 ||
           wp_fail(error, WP_ERROR_DATA, "%s%s: there is no word to train on", inputs->items[0],
                   inputs->count > 1 ? " and the other files" : "");
}

// Counts add up, so a share is given files of its own. It ends with the lines of --word_counts.
static bool write_counts(const trainer *self, wp_error *error)
{
    const wp_word_table *words = &self->corpus.words;
    wp_buffer lines = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < words->count; i++) {
        wp_text word = wp_word_table_text(words, i);
        ok = wp_buffer_append(&lines, word.data, word.length, error) &&
             wp_buffer_printf(&lines, error, "\t%" PRIu64 "\n", (uint64_t)words->words[i].count);
    }
    ok = ok && wp_job_write(self->filter.job, lines.data, lines.length, error);
    wp_buffer_free(&lines);
    return ok;
}

// ---- The result

typedef struct token_counts {
    uint64_t words;
    uint64_t tokens;
    uint64_t unknown;
} token_counts;

// With the real tokenizer.
static bool measure(const trainer *self, const wp_tokenizer *tokenizer, token_counts *result,
                    wp_error *error)
{
    const wp_word_table *words = &self->corpus.words;
    int32_t unknown = wp_tokenizer_special_id(tokenizer, WP_SPECIAL_UNK);
    wp_encoder *encoder = NULL;
    wp_tokens tokens = {0};
    *result = (token_counts){self->too_long_count, self->too_long_count, self->too_long_count};
    bool ok = wp_encoder_new(tokenizer, &encoder, error) == WP_OK;
    for (size_t i = 0; ok && i < words->count; i++) {
        wp_text word = wp_word_table_text(words, i);
        uint64_t count = words->words[i].count;
        tokens.count = 0;
        ok = wp_tokenize(encoder, &word, 1, &tokens, NULL, error) &&
             (i % WORDS_BETWEEN_CHECKS != 0 || wp_job_continue(self->filter.job, error));
        result->words += count;
        result->tokens += tokens.count * count;
        for (size_t at = 0; ok && at < tokens.count; at++) {
            result->unknown += tokens.ids[at] == unknown ? count : 0;
        }
    }
    wp_tokens_free(&tokens);
    wp_encoder_free(encoder);
    return ok;
}

typedef struct comparison {
    const char *old_name; // NULL if there is nothing to compare with.
    token_counts before;
    token_counts after;
} comparison;

// A new vocabulary is compared with BERT's of the same casing. Loading the result also checks it.
static bool compare(trainer *self, const wp_training *training, comparison *result, wp_error *error)
{
    wp_tokenizer *built_in = NULL;
    wp_tokenizer *trained = NULL;
    bool is_cased = wp_tokenizer_settings(training->base)->lower_case == WP_OFF;
    result->old_name = self->settings->filter.tokenizer.vocab_file;
    bool ok = true;
    if (!training->is_extension) {
        const char *name = is_cased ? "bert-base-cased" : "bert-base-uncased";
        result->old_name = wp_builtin_named(name) != NULL ? name : NULL;
        ok = result->old_name == NULL || wp_tokenizer_load(name, NULL, &built_in, error) == WP_OK;
    }
    ok =
        ok && (result->old_name == NULL ||
               measure(self, built_in != NULL ? built_in : training->base, &result->before, error));
    ok = ok && wp_tokenizer_build(&self->files, NULL, &trained, error) &&
         measure(self, trained, &result->after, error);
    wp_tokenizer_free(built_in);
    wp_tokenizer_free(trained);
    return ok;
}

// In hundredths. They are printed as integers, since "%f" follows the host's locale.
static uint64_t ratio(double part, uint64_t whole)
{
    return whole == 0 ? 0 : (uint64_t)(100 * part / (double)whole + 0.5);
}

static void summarize_tokens(wp_job *job, const char *when, token_counts counts, const char *model)
{
    uint64_t per_word = ratio((double)counts.tokens, counts.words);
    uint64_t percent = ratio(100 * (double)counts.unknown, counts.tokens);
    char unknown[64] = "";
    if (counts.unknown > 0) {
        (void)snprintf(unknown, sizeof unknown, ", and %" PRIu64 ".%02" PRIu64 "%% [UNK]",
                       percent / 100, percent % 100);
    }
    wp_job_summarize(job, "tokens per word %s: %" PRIu64 ".%02" PRIu64 "%s, with %s", when,
                     per_word / 100, per_word % 100, unknown, model);
}

static void summarize(const trainer *self, const wp_training *training, comparison tokens)
{
    wp_job *job = self->filter.job;
    size_t old_size = training->is_extension ? wp_tokenizer_size(training->base) : 0;
    if (self->entries.count - old_size < training->size) {
        wp_job_warn(job, "the corpus has use for only %zu of the %zu entries of --vocab_size",
                    self->entries.count - old_size, training->size);
    }
    uint64_t unspelled = tokens.after.unknown - self->too_long_count;
    if (training->limit_alphabet != 0 && unspelled > tokens.after.words / 100) {
        wp_job_warn(job, "--limit_alphabet=%zu makes %" PRIu64 " of %" PRIu64 " words [UNK]",
                    training->limit_alphabet, unspelled, tokens.after.words);
    }
    wp_job_summarize(job, "%" PRIu64 " words, %zu of them distinct",
                     self->corpus.word_count + self->too_long_count, self->corpus.words.count);
    if (self->corpus.forgotten_count > 0) {
        wp_job_summarize(job, "%" PRIu64 " rare words were forgotten to stay within --memory=%zu",
                         self->corpus.forgotten_count, training->memory);
    }
    if (tokens.old_name != NULL) {
        summarize_tokens(job, "before", tokens.before, tokens.old_name);
    }
    char entries[32];
    (void)snprintf(entries, sizeof entries, "%zu entries", self->entries.count);
    summarize_tokens(job, "after", tokens.after, entries);
    wp_job_summarize(job, "written to %s in %.0f ms", self->folder.path,
                     wp_job_seconds(job) * 1000);
}

static bool refuse_file(const wp_folder *folder, const char *name, const char *reason,
                        wp_error *error)
{
    wp_buffer path = {0};
    bool is_there = false;
    bool ok = wp_folder_path(folder, name, &path, error) &&
              wp_folder_has(folder, name, &is_there, error) &&
              (!is_there || wp_fail(error, WP_ERROR_ARGUMENT, "%s %s", path.data, reason));
    wp_buffer_free(&path);
    return ok;
}

// A model's weights fit only the ids that it was trained with, even if `train` chose those.
static bool refuse_model(const wp_folder *folder, wp_error *error)
{
    static const wp_model_file configs[] = {WP_FILE_MODEL_CONFIG, WP_FILE_BERT_CONFIG};
    static const wp_model_file leftovers[] = {WP_FILE_ADDED_TOKENS, WP_FILE_SPECIAL_TOKENS_MAP};
    bool ok = true;
    for (size_t i = 0; ok && !folder->overwrites && i < WP_COUNT_OF(configs); i++) {
        ok = refuse_file(folder, wp_model_file_names[configs[i]],
                         "shows that the folder holds a model, which a new vocabulary would not "
                         "fit: choose another --output_dir, or give --overwrite",
                         error);
    }
    for (size_t i = 0; ok && i < WP_COUNT_OF(leftovers); i++) {
        ok = refuse_file(
            folder, wp_model_file_names[leftovers[i]],
            "would be loaded with the new vocabulary: remove it, or choose another --output_dir",
            error);
    }
    return ok;
}

// The model that is extended is a file, or a folder of them.
static bool add_model_to_inputs(wp_folder *folder, const char *model, wp_error *error)
{
    const wp_folder model_folder = {.path = model};
    wp_buffer path = {0};
    bool ok = wp_strings_add(&folder->inputs, wp_text_of(model), error);
    for (size_t i = 0; ok && i < WP_COUNT_OF(WRITTEN_FILES); i++) {
        ok = wp_folder_path(&model_folder, wp_model_file_names[WRITTEN_FILES[i]], &path, error) &&
             wp_strings_add(&folder->inputs, wp_buffer_text(&path), error);
    }
    wp_buffer_free(&path);
    return ok;
}

static bool create_files(trainer *self, wp_error *error)
{
    const wp_folder *folder = &self->folder;
    bool ok = wp_storage_make_folder(folder->storage, folder->path, error);
    for (size_t i = 0; ok && i < WP_COUNT_OF(WRITTEN_FILES); i++) {
        wp_receipt_file *file = &self->written[i];
        file->name = wp_model_file_names[WRITTEN_FILES[i]];
        ok = wp_folder_create(folder, file->name, false, &file->sink, error);
    }
    return ok;
}

// Before the work, so that a folder that cannot be written is heard of at once. A missing one is
// made only at the end, since a failed run cannot remove what another may have begun to use.
static bool prepare_folder(trainer *self, wp_error *error)
{
    const char *model = self->settings->filter.tokenizer.vocab_file;
    wp_folder *folder = &self->folder;
    bool ok = model == NULL || add_model_to_inputs(folder, model, error);
    for (size_t i = 0; ok && i < self->filter.inputs.count; i++) {
        ok = wp_strings_add(&folder->inputs, wp_text_of(self->filter.inputs.items[i]), error);
    }
    return ok && wp_folder_check(folder, error) &&
           wp_storage_find_folder(folder->path, &self->is_folder_missing, error) &&
           (self->is_folder_missing || (create_files(self, error) && refuse_model(folder, error) &&
                                        wp_receipt_check(&self->receipt, error)));
}

static bool publish(trainer *self, wp_error *error)
{
    wp_crc32c crc;
    wp_crc32c_init(&crc, wp_cpu_features());
    bool ok = !self->is_folder_missing || create_files(self, error);
    for (size_t i = 0; ok && i < WP_COUNT_OF(WRITTEN_FILES); i++) {
        const wp_buffer *content = &self->files.contents[WRITTEN_FILES[i]];
        self->written[i].size = content->length;
        self->written[i].crc32c = wp_crc32c_extend(&crc, 0, content->data, content->length);
        wp_sink *sink = self->written[i].sink;
        ok = sink->write(sink, content->data, content->length, error) && sink->finish(sink, error);
    }
    return ok && wp_job_continue(self->filter.job, error) &&
           wp_receipt_publish(&self->receipt, error);
}

static bool train(trainer *self, wp_error *error)
{
    const wp_train_settings *chosen = self->settings;
    wp_training training = chosen->training;
    training.is_extension = chosen->filter.tokenizer.vocab_file != NULL;
    if (!wp_filter_find_inputs(&self->filter, error) ||
        !(training.is_extension ? load_base(self, error) : make_base(self, error))) {
        return false;
    }
    if (wp_job_share(self->filter.job) != NULL) {
        return count_words(self, error) && write_counts(self, error);
    }
    training.base = self->filter.tokenizer;
    comparison tokens = {0};
    bool ok = prepare_folder(self, error) && count_words(self, error) &&
              require_words(self, error) &&
              wp_train(self->filter.job, &training, &self->corpus, &self->entries, error) &&
              wp_buffer_printf(&self->files.name, error, "%s", self->folder.path) &&
              wp_model_files_write(training.base, &self->old_files, &self->entries, &self->files,
                                   error) &&
              compare(self, &training, &tokens, error) && publish(self, error);
    if (ok) {
        summarize(self, &training, tokens);
    }
    return ok;
}

bool wp_train_run(wp_job *job, const wp_train_settings *chosen, wp_error *error)
{
    trainer self = {
        .settings = chosen,
        .filter = {.job = job, .settings = &chosen->filter},
        .folder = {.storage = wp_job_storage(job),
                   .path = chosen->output_dir,
                   .overwrites = chosen->overwrite},
        .files.is_folder = true,
    };
    self.receipt = (wp_receipt){.folder = &self.folder,
                                .command = "train",
                                .files = self.written,
                                .count = WP_COUNT_OF(self.written)};
    bool ok = train(&self, error);
    for (size_t i = 0; i < WP_COUNT_OF(self.written); i++) {
        wp_sink_close(self.written[i].sink);
    }
    wp_model_files_free(&self.old_files);
    wp_model_files_free(&self.files);
    wp_token_list_free(&self.entries);
    wp_strings_free(&self.folder.inputs);
    wp_corpus_free(&self.corpus);
    wp_filter_close(&self.filter);
    return ok;
}
