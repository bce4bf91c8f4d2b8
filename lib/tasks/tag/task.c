#include "base/text.h"
#include "input/conll.h"
#include "tasks/tag/tagger.h"

typedef struct worker {
    size_t word_rows; // Of the batch, as are the next two.
    size_t spans;
    size_t spans_in_words;
    wp_sentence_reader reader;
    wp_tag_converter converter;
} worker;

static void release(void *own)
{
    worker *self = own;
    wp_sentence_reader_free(&self->reader);
    wp_tag_converter_free(&self->converter);
}

// Some misreadings show in no single row.
static void judge_table(void *context, const wp_table_input *input)
{
    enum { TOO_MANY_FOR_SLIPS = 5 };
    wp_tagger *tagger = context;
    size_t rows = atomic_exchange(&tagger->rows, 0);
    size_t word_rows = atomic_exchange(&tagger->word_rows, 0);
    if (word_rows > 1 && 10 * word_rows >= 9 * rows && tagger->table_of_words == NULL) {
        tagger->table_of_words = input->table.name;
    }
    size_t spans = atomic_exchange(&tagger->spans, 0);
    size_t in_words = atomic_exchange(&tagger->spans_in_words, 0);
    if (in_words >= TOO_MANY_FOR_SLIPS && 2 * in_words > spans &&
        tagger->miscounted_table == NULL) {
        tagger->miscounted_table = input->table.name;
    }
}

static bool check_tables(const wp_tagger *tagger, wp_error *error)
{
    if (tagger->miscounted_table != NULL) {
        return wp_fail(error, WP_ERROR_DATA,
                       "%s: most spans start or end inside a word, so they may count words or "
                       "include their end; make them count characters up to the one after the "
                       "span, or if they do, give --offsets=chars",
                       tagger->miscounted_table);
    }
    return tagger->table_of_words == NULL ||
           wp_fail(error, WP_ERROR_DATA,
                   "%s has one word in each row, which would each become a sentence; save it as "
                   "CSV with a column sentence_id, or give --input_format=conll if it is one",
                   tagger->table_of_words);
}

static bool report(wp_samples *samples, size_t line, uint32_t reasons, wp_error *error)
{
    bool ok = true;
    for (; ok && reasons != 0; reasons &= reasons - 1) {
        ok = wp_samples_report_line(samples, line, (size_t)__builtin_ctz(reasons), error);
    }
    return ok;
}

// Skipping is good advice only if it would lose little, so this tries the rest of the batch.
static bool fail_counting_faults(worker *self, const wp_rows *rows, wp_table_row row,
                                 wp_encoder *encoder, wp_error *error)
{
    size_t faults = 1;
    while (wp_rows_next(rows, &row)) {
        wp_error later;
        wp_sentence sentence;
        faults += !wp_row_sentence(rows, &row, &self->reader, &sentence, &later) ||
                  !wp_tag_label(&self->converter, &sentence, encoder, &later);
    }
    return wp_fail_counting_faults(faults, rows->batch.row_count, error);
}

static void count_spans(worker *self, const wp_sentence *sentence)
{
    bool are_placed = (self->converter.reasons & 1U << WP_TAG_SPAN_OUT_OF_RANGE) == 0;
    if (sentence->span_count > 0 && are_placed &&
        self->converter.shape->offsets == WP_SPANS_IN_ANY_UNIT) {
        self->spans += sentence->span_count;
        self->spans_in_words +=
            wp_count_spans_in_words(sentence->words[0], sentence->spans, sentence->span_count);
    }
}

static bool convert_row(worker *self, const wp_rows *rows, const wp_table_row *row,
                        wp_encoder *encoder, wp_samples *samples, wp_error *error)
{
    const wp_cell *cells = row->cells;
    if (cells[WP_WORDS_CELL].kind == WP_CELL_RAGGED) {
        return wp_samples_report_line(samples, row->line, WP_TAG_RAGGED_ROW, error);
    }
    wp_text kept[WP_MAX_COLUMNS];
    for (size_t i = WP_FIRST_KEPT_CELL; i < rows->input->selection.count; i++) {
        kept[i - WP_FIRST_KEPT_CELL] = cells[i].text;
    }
    wp_sentence sentence;
    if (!wp_row_sentence(rows, row, &self->reader, &sentence, error)) {
        return false;
    }
    self->word_rows += sentence.word_count == 1 && !sentence.is_text && sentence.lines == NULL &&
                       wp_text_equal(sentence.words[0], wp_text_strip(cells[WP_WORDS_CELL].text));
    samples->tally.reasons[WP_TAG_SPANS_ABSENT] += sentence.is_text && !sentence.is_rejected &&
                                                   !self->converter.is_predicting &&
                                                   cells[WP_TAGS_CELL].kind == WP_CELL_ABSENT;
    if (!wp_tag_convert(&self->converter, &sentence, (int64_t)row->number, kept, encoder, samples,
                        error)) {
        size_t line =
            sentence.lines != NULL ? sentence.lines[self->converter.fault_word] : row->line;
        wp_rows_fail_at(rows, line, error);
        return self->converter.could_skip && fail_counting_faults(self, rows, *row, encoder, error);
    }
    count_spans(self, &sentence);
    return report(samples, row->line, self->converter.reasons, error);
}

// A holdout takes only some of the rows, and other formats give a row's words only as it is read.
bool wp_tag_tokenize_rows(wp_tag_converter *converter, const wp_rows *rows, wp_encoder *encoder,
                          wp_error *error)
{
    wp_tag_drop_batch(converter);
    if (rows->input->table.format != &wp_conll_format || rows->batch.row_count == 0 ||
        rows->holdout != NULL) {
        return true;
    }
    wp_conll_fields words = wp_conll_fields_of_batch(&rows->batch, WP_WORDS_CELL);
    return wp_tag_tokenize_batch(converter, words.items, words.count, encoder, error);
}

static bool convert_rows(void *context, void *own, const wp_rows *rows, wp_encoder *encoder,
                         wp_samples *samples, wp_error *error)
{
    wp_tagger *tagger = context;
    worker *self = own;
    self->converter.shape = &tagger->shape;
    self->converter.tags = &tagger->tags;
    self->converter.is_predicting = rows->split == WP_SPLIT_PREDICT;
    self->word_rows = self->spans = self->spans_in_words = 0;
    size_t count = 0;
    bool ok = wp_tag_tokenize_rows(&self->converter, rows, encoder, error);
    for (wp_table_row row = {0}; ok && wp_rows_next(rows, &row); count++) {
        ok = convert_row(self, rows, &row, encoder, samples, error);
    }
    if (rows->split == rows->input->split) { // And not a holdout's second reading.
        tagger->rows += count;
        tagger->word_rows += self->word_rows;
        tagger->spans += self->spans;
        tagger->spans_in_words += self->spans_in_words;
    }
    samples->tally.examples += count;
    samples->tally.reasons[WP_TAG_TITLE_ROW] += rows->batch.title_rows;
    samples->tally.reasons[WP_TAG_REPEATED_HEADER] += rows->batch.repeated_headers;
    samples->tally.reasons[WP_TAG_LONE_SURROGATE] += rows->batch.lone_surrogates;
    return ok;
}

static void describe(void *context, wp_manifest_part part, wp_json_writer *writer)
{
    const wp_tagger *tagger = context;
    if (part == WP_MANIFEST_TOP) {
        wp_labels_put_names(&tagger->tags.labels, wp_json_key(writer, "labels"));
    } else if (part == WP_MANIFEST_META_DATA) {
        wp_json_put_string(wp_json_key(writer, "task_type"), "tagging");
        wp_json_put_count(writer, "num_labels", wp_labels_class_count(&tagger->tags.labels));
        wp_labels_put_names(&tagger->tags.labels, wp_json_key(writer, "label_list"));
        const int64_t length = (int64_t)tagger->shape.max_seq_length;
        wp_json_put_string(wp_json_key(writer, "label_type"), "int");
        wp_json_put_integers(wp_json_key(writer, "label_shape"), &length, 1);
    } else {
        const wp_tag_columns *columns = &tagger->settings->columns;
        bool is_run_ner = tagger->shape.recipe == WP_RECIPE_RUN_NER;
        wp_json_put_string(wp_json_key(writer, "recipe"), is_run_ner ? "run_ner" : "model_garden");
        wp_json_put_boolean(wp_json_key(writer, "label_all_tokens"),
                            tagger->shape.label_all_tokens);
        wp_json_put_string(wp_json_key(writer, "tokens"), columns->tokens);
        wp_json_put_string(wp_json_key(writer, "tags"), columns->tags);
        wp_json_put_string(wp_json_key(writer, "text"), columns->text);
        wp_json_put_string(wp_json_key(writer, "spans"), columns->spans);
        wp_json_put_string(wp_json_key(writer, "offsets"),
                           wp_span_unit_name(tagger->shape.offsets));
        wp_json_put_string(wp_json_key(writer, "keep"), columns->keep);
        wp_labels_put_source(&tagger->tags.labels, tagger->tags.source, writer);
    }
}

// A CoNLL file's columns have only the names that its reader made up.
static bool describe_column(const wp_table_input *input, const char *role, size_t cell,
                            wp_buffer *line, wp_error *error)
{
    size_t column = input->selection.columns[cell];
    return wp_buffer_printf(line, error, "%s in column ", role) &&
           (input->table.format == &wp_conll_format
                ? wp_buffer_printf(line, error, "%zu", column + 1)
                : wp_column_describe(&input->table, column, line, error));
}

// The user may not have named the columns and tags, and should see what they came to.
static bool summarize_choices(const wp_tagger *tagger, wp_error *error)
{
    const wp_table_input *input = tagger->tables.first_input;
    bool is_text = input->layout != WP_WORDS_AND_TAGS;
    wp_buffer line = {0};
    bool ok = describe_column(input, is_text ? "text" : "words", WP_WORDS_CELL, &line, error);
    if (ok && input->selection.columns[WP_TAGS_CELL] != WP_NO_COLUMN) {
        ok = describe_column(input, is_text ? ", spans" : ", tags", WP_TAGS_CELL, &line, error) &&
             wp_buffer_printf(&line, error, "; the tags are ") &&
             wp_labels_describe(&tagger->tags.labels, &line, error) &&
             wp_buffer_printf(&line, error, "%s", wp_label_source_remark(tagger->tags.source));
    }
    if (ok) {
        wp_job_summarize(tagger->tables.job, "%s", line.data);
    }
    wp_buffer_free(&line);
    return ok;
}

bool wp_tagger_convert(wp_tagger *tagger, wp_error *error)
{
    wp_table_task task = {
        .keep = tagger->settings->columns.keep,
        .noun = "sentence",
        .reasons = wp_tag_reasons,
        .context = tagger,
        .worker_size = sizeof(worker),
        .needs_numbers = tagger->shape.recipe == WP_RECIPE_MODEL_GARDEN,
        .convert = convert_rows,
        .finish_table = judge_table,
        .release = release,
        .describe = describe,
    };
    return wp_tag_schema(&tagger->shape, tagger->tables.tokenizer, &task.schema, error) &&
           wp_table_conversion_run(&tagger->tables, &task, error) && check_tables(tagger, error) &&
           summarize_choices(tagger, error);
}
