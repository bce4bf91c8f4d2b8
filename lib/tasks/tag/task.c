#include "base/text.h"
#include "tasks/tag/tagger.h"
#include "input/conll.h"
#include "job/table_flags.h"

#include <stdio.h>

typedef struct worker {
    wp_table_batch batch;
    int64_t first_number;
    size_t word_rows; // Of the batch.
    wp_sentence_reader reader;
    wp_tag_converter converter;
} worker;

static void release(void *own)
{
    worker *self = own;
    wp_table_batch_free(&self->batch);
    wp_sentence_reader_free(&self->reader);
    wp_tag_converter_free(&self->converter);
}

// The driver opens the files in the order of the inputs.
static bool open_table(void *context, const char *path, wp_error *error)
{
    (void)path;
    (void)error;
    wp_tagger *tagger = context;
    tagger->input = tagger->input == NULL ? tagger->inputs : tagger->input + 1;
    return true;
}

static void warn_of_word_rows(wp_job *job, const wp_tag_input *input)
{
    if (input->word_rows > 1 && 10 * input->word_rows >= 9 * input->rows) {
        wp_job_warn(job,
                    "%s has one word in each row, so each word became a sentence; save it as "
                    "CoNLL, with a blank line after each sentence",
                    input->table.name);
    }
}

static void close_table(void *context)
{
    wp_tagger *tagger = context;
    if (!tagger->input->has_warned) {
        wp_job_relay_table(tagger->job, &tagger->input->table);
        warn_of_word_rows(tagger->job, tagger->input);
    }
    tagger->input->has_warned = true;
    wp_table_rewind(&tagger->input->table);
}

// The rows must then be parsed in order.
static bool needs_numbers(const wp_tagger *tagger)
{
    return tagger->shape.recipe == WP_RECIPE_MODEL_GARDEN ||
           wp_holdout_shares_files(tagger->holdout, tagger->split);
}

static bool parse(const wp_tag_input *input, worker *self, wp_error *error)
{
    return wp_table_parse(&input->table, &input->selection, &self->batch, error);
}

static bool read_rows(void *context, void *own, wp_reading *reading, wp_error *error)
{
    wp_tagger *tagger = context;
    worker *self = own;
    wp_table *table = &tagger->input->table;
    if (!wp_table_read(table, reading->goal, &self->batch, &reading->ended, error) ||
        (needs_numbers(tagger) && !parse(tagger->input, self, error))) {
        return false;
    }
    reading->done = wp_table_status(table).bytes_read;
    reading->total = wp_table_status(table).size;
    self->first_number = tagger->rows_read;
    tagger->rows_read += needs_numbers(tagger) ? (int64_t)self->batch.row_count : 0;
    return true;
}

static bool report(wp_samples *samples, size_t line, uint32_t reasons, wp_error *error)
{
    bool ok = true;
    for (; ok && reasons != 0; reasons &= reasons - 1) {
        char id[32];
        (void)snprintf(id, sizeof id, "line %zu", line);
        ok = wp_samples_report(samples, wp_text_of(id), (size_t)__builtin_ctz(reasons), error);
    }
    return ok;
}

static bool convert_row(const wp_tag_input *input, worker *self, size_t row, wp_encoder *encoder,
                        wp_samples *samples, wp_error *error)
{
    const wp_cell *cells = self->batch.cells + row * input->selection.count;
    size_t line = self->batch.lines[row];
    if (cells[WP_WORDS_CELL].kind == WP_CELL_RAGGED) {
        return report(samples, line, 1U << WP_TAG_RAGGED_ROW, error);
    }
    wp_text kept[WP_MAX_COLUMNS];
    for (size_t i = WP_FIRST_KEPT_CELL; i < input->selection.count; i++) {
        kept[i - WP_FIRST_KEPT_CELL] = cells[i].text;
    }
    wp_sentence sentence;
    if (!wp_tag_input_sentence(input, &self->batch, row, &self->reader, &sentence, error)) {
        return false;
    }
    self->word_rows += sentence.word_count == 1 && !sentence.is_text && sentence.lines == NULL &&
                       wp_text_equal(sentence.words[0], wp_text_strip(cells[WP_WORDS_CELL].text));
    samples->tally.reasons[WP_TAG_SPANS_ABSENT] += sentence.is_text &&
                                                   !self->converter.is_predicting &&
                                                   cells[WP_TAGS_CELL].kind == WP_CELL_ABSENT;
    if (!wp_tag_convert(&self->converter, &sentence, self->first_number + (int64_t)row, kept,
                        encoder, samples, error)) {
        line = sentence.lines != NULL ? sentence.lines[self->converter.fault_word] : line;
        return wp_fail_at(error, "%s, line %zu", input->table.name, line);
    }
    return report(samples, line, self->converter.reasons, error);
}

// A holdout takes only some of the rows, and other formats give a row's words only as it is read.
static bool tokenize_at_once(const wp_tagger *tagger, worker *self, wp_encoder *encoder,
                             wp_error *error)
{
    wp_tag_drop_batch(&self->converter);
    if (tagger->input->table.format != &wp_conll_format || self->batch.row_count == 0 ||
        wp_holdout_shares_files(tagger->holdout, tagger->split)) {
        return true;
    }
    wp_conll_fields words = wp_conll_fields_of_batch(&self->batch, WP_WORDS_CELL);
    return wp_tag_tokenize_batch(&self->converter, words.items, words.count, encoder, error);
}

static bool convert_rows(void *context, void *own, wp_encoder *encoder, wp_samples *samples,
                         wp_error *error)
{
    const wp_tagger *tagger = context;
    worker *self = own;
    self->converter.shape = &tagger->shape;
    self->converter.tags = &tagger->tags;
    self->converter.is_predicting = tagger->split == WP_SPLIT_PREDICT;
    self->word_rows = 0;
    size_t rows = 0;
    bool ok = (needs_numbers(tagger) || parse(tagger->input, self, error)) &&
              tokenize_at_once(tagger, self, encoder, error);
    for (size_t row = 0; ok && row < self->batch.row_count; row++) {
        if (wp_holdout_admits(tagger->holdout, tagger->split, (uint64_t)self->first_number + row)) {
            rows++;
            ok = convert_row(tagger->input, self, row, encoder, samples, error);
        }
    }
    tagger->input->rows += rows;
    tagger->input->word_rows += self->word_rows;
    samples->tally.examples += rows;
    samples->tally.reasons[WP_TAG_TITLE_ROW] += self->batch.title_rows;
    samples->tally.reasons[WP_TAG_REPEATED_HEADER] += self->batch.repeated_headers;
    samples->tally.reasons[WP_TAG_LONE_SURROGATE] += self->batch.lone_surrogates;
    return ok;
}

static void describe(void *context, wp_manifest_part part, wp_json_writer *writer)
{
    const wp_tagger *tagger = context;
    if (part == WP_MANIFEST_TOP) {
        wp_labels_put_names(&tagger->tags.labels, wp_json_key(writer, "labels"));
    } else if (part == WP_MANIFEST_META_DATA) {
        wp_json_put_string(wp_json_key(writer, "processor_type"), "wordpiece");
        wp_json_put_string(wp_json_key(writer, "task_type"), "tagging");
        wp_json_put_count(writer, "num_labels", wp_labels_class_count(&tagger->tags.labels));
        wp_labels_put_names(&tagger->tags.labels, wp_json_key(writer, "label_list"));
    } else {
        bool is_run_ner = tagger->shape.recipe == WP_RECIPE_RUN_NER;
        wp_json_put_string(wp_json_key(writer, "recipe"), is_run_ner ? "run_ner" : "model_garden");
        wp_json_put_boolean(wp_json_key(writer, "label_all_tokens"),
                            tagger->shape.label_all_tokens);
        wp_json_put_string(wp_json_key(writer, "tokens"), tagger->columns->tokens);
        wp_json_put_string(wp_json_key(writer, "tags"), tagger->columns->tags);
        wp_json_put_string(wp_json_key(writer, "text"), tagger->columns->text);
        wp_json_put_string(wp_json_key(writer, "spans"), tagger->columns->spans);
        wp_json_put_string(wp_json_key(writer, "keep"), tagger->columns->keep);
        wp_holdout_describe(tagger->holdout, writer);
    }
}

wp_task wp_tag_task(wp_tagger *tagger, wp_split split, const wp_schema *schema)
{
    tagger->split = split;
    tagger->rows_read = 0;
    if (wp_holdout_shares_files(tagger->holdout, split)) {
        tagger->input = NULL;
    }
    return (wp_task){
        .split = split,
        .schema = *schema,
        .noun = "sentence",
        .is_share = wp_holdout_shares_files(tagger->holdout, split),
        .reasons = wp_tag_reasons,
        .context = tagger,
        .worker_size = sizeof(worker),
        .open = open_table,
        .read = read_rows,
        .convert = convert_rows,
        .close = close_table,
        .release = release,
        .describe = describe,
    };
}
