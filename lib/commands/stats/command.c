// `stats`: a look at the data before converting it.
#include "base/text.h"
#include "commands/stats/report.h"
#include "convert/texts.h"
#include "tasks/classify/columns.h"
#include "tasks/squad/features.h"

#include <stdlib.h>
#include <strings.h>

enum {
    BERT_POSITIONS = 512,
    CONLL_SAMPLE_LINES = 200,
};

typedef struct settings {
    wp_filter_settings filter;
    wp_column_flags columns;
    bool json;
} settings;

static const wp_flag FLAGS[] = {
    {"text", WP_FLAG_COLUMN, offsetof(settings, columns.text), .is_common = true,
     .help = "A table's text, by name or by number from 1. The default is the obvious column."},
    {"text_pair", WP_FLAG_COLUMN, offsetof(settings, columns.text_pair),
     .help = "The column of a second text."},
    {"label", WP_FLAG_COLUMN, offsetof(settings, columns.label), .is_common = true,
     .help = "The column whose values are counted."},
    {"json", WP_FLAG_BOOL, offsetof(settings, json),
     .help = "Print one JSON object, as an --output named .json does."},
    {0},
};

typedef struct worker {
    wp_tokenized_texts texts;
    wp_squad_batch questions;
    wp_encoder *encoder; // For those.
} worker;

typedef struct counting {
    const settings *settings;
    wp_filter_driver filter;
    worker *workers;
    wp_counts counts;
    uint64_t open_length; // Of a line that comes in parts, so far.
    wp_squad_reader *reader;
    bool reader_ended;
    wp_buffer last_context; // Of the batch before.
    bool has_named_columns;
    bool is_csv_by_shape;
    bool is_squad_table; // So the first table was declined, and is to be read as SQuAD.
} counting;

static size_t special_count(const counting *self, bool is_pair)
{
    return wp_template_length(wp_tokenizer_template(self->filter.tokenizer, is_pair));
}

static bool names_column(const wp_column_flags *flags)
{
    return flags->text != NULL || flags->text_pair != NULL || flags->label != NULL;
}

// ---- Lines and tables

static size_t recognize(const void *context, const wp_name_index *names)
{
    return wp_columns_recognize(&((const counting *)context)->settings->columns, names);
}

// They may have been guessed, and the figures do not show that.
static bool name_columns(counting *self, const wp_table *table, const wp_selection *selection,
                         wp_error *error)
{
    static const char *const leads[] = {"text in column ", " with ", ", label in "};
    wp_buffer line = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < WP_COUNT_OF(leads); i++) {
        ok = selection->columns[i] == WP_NO_COLUMN ||
             (wp_buffer_printf(&line, error, "%s", leads[i]) &&
              wp_column_describe(table, selection->columns[i], &line, error));
    }
    if (ok) {
        wp_job_summarize(self->filter.job, "%s", line.data);
    }
    wp_buffer_free(&line);
    self->has_named_columns = true;
    return ok;
}

static bool declines_squad(void *context, const wp_table *table)
{
    counting *self = context;
    self->is_squad_table = self->settings->filter.table.format != WP_INPUT_TABLE &&
                           !names_column(&self->settings->columns) && !self->has_named_columns &&
                           wp_name_index_has(&table->index, "question") &&
                           wp_name_index_has(&table->index, "context");
    return self->is_squad_table;
}

static bool is_natural_questions(const wp_name_index *names)
{
    return wp_name_index_has(names, "question_text") &&
           (wp_name_index_has(names, "document_text") ||
            wp_name_index_has(names, "document_tokens"));
}

static bool select_columns(void *context, wp_table *table, wp_selection *selection, wp_error *error)
{
    counting *self = context;
    const wp_column_flags *flags = &self->settings->columns;
    if (wp_label_column_count(flags) > 1) {
        return wp_fail(error, WP_ERROR_ARGUMENT, "stats takes one column as --label");
    }
    if (flags->text == NULL && is_natural_questions(&table->index)) {
        return wp_fail(error, WP_ERROR_DATA,
                       "%s looks like Natural Questions, whose documents `stats` does not measure; "
                       "use `inspect` on the records of `nq`, or name a column with --text",
                       table->name);
    }
    bool ok = wp_columns_select(flags, table, flags->label != NULL, selection, error) &&
              (self->has_named_columns || name_columns(self, table, selection, error));
    selection->allows_nested = true; // A list of labels counts as one value.
    return ok;
}

// A row has two texts here, even if the second is empty.
static bool tokenize_rows(void *context, size_t index, const wp_text_batch *batch, wp_error *error)
{
    const counting *self = context;
    wp_tokenized_texts *texts = &self->workers[index].texts;
    texts->count = 0;
    bool ok = true;
    for (size_t row = 0; ok && batch->cells == NULL && row < batch->count; row++) {
        ok = wp_tokenized_texts_add(texts, batch->texts[row], error);
    }
    for (size_t i = 0; ok && batch->cells != NULL && i < 2 * batch->count; i++) {
        const wp_cell *cell = &batch->cells[i / 2 * batch->width + i % 2];
        ok = cell->kind != WP_CELL_NESTED
                 ? wp_tokenized_texts_add(texts, cell->text, error)
                 : wp_fail(error, WP_ERROR_DATA, "%s, line %zu: the text is a list or an object",
                           batch->file, batch->lines[i / 2]);
    }
    return ok && wp_tokenized_texts_finish(texts, self->filter.tokenizer, batch->encoder, error);
}

// Whether a field after the first is O, or starts as B-PER and I-PER do.
static bool has_tag(wp_text line)
{
    for (size_t at = 1; at < line.length; at++) {
        const char *field = line.data + at;
        bool is_alone = at + 1 == line.length || field[1] == '\t';
        if ((field[-1] == ' ' || field[-1] == '\t') &&
            (is_alone ? field[0] == 'O'
                      : (field[0] == 'B' || field[0] == 'I') && field[1] == '-')) {
            return true;
        }
    }
    return false;
}

// By a file's first lines too, since CoNLL is often named train.txt.
static bool refuse_conll(const char *name, wp_text start, wp_error *error)
{
    size_t count = 0;
    size_t tagged = 0;
    for (; start.length > 0 && count < CONLL_SAMPLE_LINES; count++) {
        tagged += has_tag(wp_text_strip(wp_take_line(&start)));
    }
    bool is_conll = (tagged > 1 && tagged > count / 2) || wp_path_has_ending(name, ".conll") ||
                    wp_path_has_ending(name, ".conllu");
    return !is_conll ||
           wp_fail(error, WP_ERROR_DATA,
                   "%s looks like CoNLL, whose sentences `stats` does not measure; use "
                   "`inspect` on the records of `tag`, or give --input_format=lines",
                   name);
}

static bool count_lines(void *context, size_t index, const wp_text_batch *batch, wp_error *error)
{
    counting *self = context;
    const wp_tokenized_texts *texts = &self->workers[index].texts;
    const wp_place *place = &batch->block.place;
    bool is_guessed = self->settings->filter.table.format != WP_INPUT_LINES;
    if (is_guessed && place->line == 1 && place->column == 1 &&
        !refuse_conll(batch->file, wp_buffer_text(&batch->block.text), error)) {
        return false;
    }
    size_t specials = special_count(self, false);
    for (size_t i = 0; i < batch->count; i++) {
        self->open_length += wp_tokenized_length(texts, i);
        if (!batch->ends_in_text) {
            wp_counts_add_example(&self->counts, self->open_length + specials);
            self->open_length = 0;
        }
    }
    return wp_counts_add_words(&self->counts, texts, false, error);
}

static bool count_rows(void *context, size_t index, const wp_text_batch *batch, wp_error *error)
{
    counting *self = context;
    const wp_tokenized_texts *texts = &self->workers[index].texts;
    for (size_t row = 0; row < batch->count; row++) {
        size_t second = wp_tokenized_length(texts, 2 * row + 1);
        wp_counts_add_example(&self->counts, wp_tokenized_length(texts, 2 * row) + second +
                                                 special_count(self, second > 0));
        const wp_cell *label = &batch->cells[row * batch->width + WP_FIRST_LABEL_CELL];
        if (label->kind != WP_CELL_ABSENT &&
            !wp_frequent_add(&self->counts.labels, wp_text_strip(label->text), 0, error)) {
            return false;
        }
    }
    return wp_counts_add_words(&self->counts, texts, false, error);
}

// ---- SQuAD

static bool take_questions(void *context, size_t index, bool *done, wp_error *error)
{
    counting *self = context;
    *done = self->reader_ended;
    if (*done) {
        return true;
    }
    if (!wp_squad_cut(self->reader, WP_FILTER_BLOCK_SIZE, &self->workers[index].questions,
                      &self->reader_ended, error)) {
        return false;
    }
    wp_text_file_status status = wp_squad_status(self->reader);
    return wp_job_progress(self->filter.job, "reading", status.bytes_read, status.size, error);
}

// The texts are the contexts, and then the questions.
static bool tokenize_questions(void *context, size_t index, wp_error *error)
{
    const counting *self = context;
    worker *mine = &self->workers[index];
    const wp_squad_batch *batch = &mine->questions;
    const wp_tokenizer *tokenizer = self->filter.tokenizer;
    mine->texts.count = 0;
    bool ok = wp_squad_parse(&mine->questions, error) &&
              (mine->encoder != NULL || wp_encoder_new(tokenizer, &mine->encoder, error) == WP_OK);
    for (size_t i = 0; ok && i < batch->paragraph_count; i++) {
        ok = wp_tokenized_texts_add(&mine->texts, batch->paragraphs[i].context, error);
    }
    for (size_t i = 0; ok && i < batch->question_count; i++) {
        ok = wp_tokenized_texts_add(&mine->texts, batch->questions[i].text, error);
    }
    return ok && wp_tokenized_texts_finish(&mine->texts, tokenizer, mine->encoder, error);
}

// The flat rows of one context may lie in two batches, and it must still count once.
static bool count_squad_words(counting *self, const worker *mine, wp_error *error)
{
    const wp_squad_batch *batch = &mine->questions;
    if (batch->paragraph_count == 0) {
        return true;
    }
    bool is_counted =
        wp_text_equal(batch->paragraphs[0].context, wp_buffer_text(&self->last_context));
    wp_text last = batch->paragraphs[batch->paragraph_count - 1].context;
    self->last_context.length = 0;
    return wp_buffer_append(&self->last_context, last.data, last.length, error) &&
           wp_counts_add_words(&self->counts, &mine->texts, is_counted, error);
}

static bool count_questions(void *context, size_t index, wp_error *error)
{
    counting *self = context;
    const worker *mine = &self->workers[index];
    const wp_squad_batch *batch = &mine->questions;
    for (size_t i = 0; i < batch->paragraph_count; i++) {
        const wp_squad_paragraph *paragraph = &batch->paragraphs[i];
        size_t shared = wp_tokenized_length(&mine->texts, i) + special_count(self, true);
        for (size_t at = paragraph->first_question;
             at < paragraph->first_question + paragraph->question_count; at++) {
            const wp_squad_question *question = &batch->questions[at];
            size_t length = wp_tokenized_length(&mine->texts, batch->paragraph_count + at);
            wp_counts_add_example(&self->counts, shared + length);
            bool is_impossible = wp_squad_is_impossible(question);
            if ((is_impossible || question->answer_count > 0) &&
                !wp_frequent_add(&self->counts.labels,
                                 wp_text_of(is_impossible ? "impossible" : "answerable"), 0,
                                 error)) {
                return false;
            }
        }
    }
    return count_squad_words(self, mine, error);
}

static bool count_squad(counting *self, wp_error *error)
{
    wp_job *job = self->filter.job;
    wp_pipeline pipeline = {
        self, take_questions, {{tokenize_questions, false}, {count_questions, true}}};
    bool ok = true;
    while (ok && self->filter.inputs_opened < self->filter.inputs.count) {
        self->reader = NULL;
        self->reader_ended = false;
        wp_input_file input;
        ok = wp_filter_next_input(&self->filter, &input, error) &&
             wp_squad_take(input, &self->settings->filter.table, &self->reader, error) &&
             wp_pipeline_run(&pipeline, wp_job_threads(job), error);
        wp_squad_close(self->reader);
    }
    return ok;
}

// ---- The command

// In any letter case. Some writers, such as Jackson, put a space before the colon.
static bool has_key(wp_text json, const char *quoted_key)
{
    size_t length = strlen(quoted_key);
    for (size_t at = 0; at + length < json.length; at++) {
        if (json.data[at] == '"' && strncasecmp(json.data + at, quoted_key, length) == 0 &&
            wp_text_starts_with(wp_text_strip(wp_text_slice(json, at + length, json.length)),
                                wp_text_of(":"))) {
            return true;
        }
    }
    return false;
}

// The first file decides for all. It stays open, since it may be a pipe.
static bool choose_input(counting *self, wp_input_format *input, wp_error *error)
{
    wp_input_format given = self->settings->filter.table.format;
    bool has_columns = names_column(&self->settings->columns);
    if (given == WP_INPUT_LINES || given == WP_INPUT_SQUAD) {
        *input = given;
        return !has_columns ||
               wp_fail(error, WP_ERROR_ARGUMENT, "only --input_format=table has columns to name");
    }
    *input = WP_INPUT_TABLE;
    if (has_columns || given == WP_INPUT_TABLE) {
        return true;
    }
    wp_input_file first;
    if (!wp_filter_next_input(&self->filter, &first, error)) {
        return false;
    }
    wp_filter_put_back(&self->filter, first);
    wp_text start = {0};
    bool needs_sample = first.format == WP_INPUT_JSON || first.is_csv_by_shape;
    if (needs_sample && !wp_text_file_peek(first.text, true, &start, error)) {
        return false;
    }
    self->is_csv_by_shape = first.is_csv_by_shape;
    if (first.is_csv_by_shape) {
        return refuse_conll(first.name, start, error);
    }
    if (first.format == WP_INPUT_LINES) {
        *input = WP_INPUT_LINES;
    } else if (has_key(start, "\"paragraphs\"") || has_key(start, "\"qas\"") ||
               (has_key(start, "\"context\"") && has_key(start, "\"question\""))) {
        *input = WP_INPUT_SQUAD;
    }
    return true;
}

static bool count(counting *self, wp_input_format *input, wp_error *error)
{
    wp_text_task lines = {self, tokenize_rows, count_lines, .limits_words = true};
    wp_text_task rows = {self,      tokenize_rows, count_rows, .select = select_columns,
                         recognize, declines_squad};
    bool ok = *input == WP_INPUT_SQUAD ||
              wp_texts_run(&self->filter, *input == WP_INPUT_TABLE ? &rows : &lines, error);
    if (!ok && self->is_csv_by_shape && error->status == WP_ERROR_DATA) {
        return wp_fail_at(
            error, "taken for a table by its shape (if it is not, give --input_format=lines)");
    }
    *input = self->is_squad_table ? WP_INPUT_SQUAD : *input;
    ok = ok && (*input != WP_INPUT_SQUAD || count_squad(self, error));
    return ok && (self->counts.examples > 0 ||
                  wp_fail(error, WP_ERROR_DATA, "%s has no text", self->filter.inputs.items[0]));
}

static bool report(counting *self, wp_input_format input, wp_error *error)
{
    wp_frequent_sort(&self->counts.labels);
    wp_frequent_sort(&self->counts.unknown_words);
    wp_frequent_sort(&self->counts.split_words);
    size_t longest = wp_tokenizer_max_length(self->filter.tokenizer);
    wp_stats_report described = {&self->counts, input, longest != 0 ? longest : BERT_POSITIONS};
    wp_buffer out = {0};
    bool ok = (self->settings->json ? wp_stats_print_json(&described, &out, error)
                                    : wp_stats_print(&described, &out, error)) &&
              wp_filter_write(&self->filter, wp_buffer_text(&out), error) &&
              wp_filter_publish(&self->filter, error);
    wp_buffer_free(&out);
    return ok;
}

static bool run(wp_job *job, void *given, wp_error *error)
{
    settings *chosen = given;
    chosen->json |= wp_path_has_ending(chosen->filter.output, ".json");
    size_t threads = wp_job_threads(job);
    counting self = {
        .settings = chosen,
        .filter = {.job = job,
                   .settings = &chosen->filter,
                   .format = chosen->json ? "json" : "text"},
        .workers = calloc(threads, sizeof(worker)),
    };
    if (self.workers == NULL) {
        return wp_fail_memory(error);
    }
    wp_input_format input = WP_INPUT_AUTO;
    bool ok = wp_counts_init(&self.counts, error) && wp_filter_open(&self.filter, error) &&
              choose_input(&self, &input, error) && count(&self, &input, error) &&
              report(&self, input, error);
    for (size_t i = 0; i < threads; i++) {
        wp_tokenized_texts_free(&self.workers[i].texts);
        wp_squad_batch_free(&self.workers[i].questions);
        wp_encoder_free(self.workers[i].encoder);
    }
    free(self.workers);
    wp_buffer_free(&self.last_context);
    wp_counts_free(&self.counts);
    wp_filter_close(&self.filter);
    return ok;
}

const wp_command wp_stats_command = {
    .name = "stats",
    .summary = "Describe lines, a table or SQuAD, and suggest a length",
    .operands = "[FILE...]",
    .description = "Counts tokens before any truncation. It shows what each usual max_seq_length "
                   "would cut and pad, the balance of the labels, and the words that the "
                   "vocabulary handles worst.",
    .example = "wordpiece stats reviews.csv --text=review --label=sentiment\n"
               "wordpiece stats train-v2.0.json --json",
    .settings_size = sizeof(settings),
    .groups =
        {
            {"Input and output", FLAGS, 0},
            {NULL, wp_filter_flags, offsetof(settings, filter)},
            {NULL, wp_table_flags, offsetof(settings, filter.table)},
            {"Tokenizer", wp_tokenizer_flags, offsetof(settings, filter.tokenizer)},
        },
    .run = run,
};
