#include "tasks/pretrain/source.h"

#include "base/text.h"
#include "chunk/sentences.h"

#include <inttypes.h>

// In bytes. A pair keeps one record's worth of a sentence, and the script draws once for each token
// that it drops, whenever the sentence is chosen.
enum {
    LONGEST_LINE = 100000,
    LONGEST_SENTENCE = 4096, // Among those that are found. A longer one is cut.
};

static bool is_as_the_script(const wp_corpus_source *self)
{
    return self->is_for_pairs && !self->splits;
}

// A line that will be refused need not be read to its end.
static size_t cut_block(const void *source, wp_text text)
{
    size_t cut = wp_cut_after_line(NULL, text);
    return cut == 0 && is_as_the_script(source) && text.length > LONGEST_LINE ? text.length : cut;
}

bool wp_corpus_source_open(wp_corpus_source *source, wp_job *job,
                           const wp_filter_settings *settings, const wp_strings *inputs,
                           wp_error *error)
{
    source->files = (wp_filter_driver){
        .job = job,
        .settings = settings,
        .cutting = {.size = WP_FILTER_BLOCK_SIZE, .cut = cut_block, .context = source},
        .table_advice = "name its documents with --text=COLUMN",
    };
    bool ok = settings->text != NULL || wp_refuse_table_flags(&source->files, error);
    for (size_t i = 0; ok && i < inputs->count; i++) {
        ok = wp_strings_add(&source->files.inputs, wp_text_of(inputs->items[i]), error);
    }
    return ok;
}

void wp_corpus_source_close(wp_corpus_source *source)
{
    wp_table_batch_free(&source->rows);
    wp_table_input_close(&source->table.input);
    wp_filter_close(&source->files);
    wp_buffer_free(&source->block.text);
    wp_buffer_free(&source->unfinished);
    wp_buffer_free(&source->lines);
}

// ---- Lines

static bool is_blank(wp_text text)
{
    return wp_text_strip(text).length == 0;
}

static void count_line(wp_corpus_shape *shape, wp_text line)
{
    if (!is_blank(line)) {
        shape->sentences++;
        shape->open_sentences++;
        return;
    }
    shape->documents += shape->open_sentences > 0;
    shape->lone_sentences += shape->open_sentences == 1;
    shape->open_sentences = 0;
}

static bool add_line(wp_corpus_source *self, wp_text text, wp_error *error)
{
    if (!wp_buffer_reserve(&self->lines, text.length + 1, error)) {
        return false;
    }
    char *start = self->lines.data + self->lines.length;
    char *end = start + text.length;
    memcpy(start, text.data, text.length);
    for (char *at = start; (at = memchr(at, '\n', (size_t)(end - at))) != NULL;) {
        *at = ' ';
    }
    *end = '\n';
    self->lines.length += text.length + 1;
    count_line(&self->shape, text);
    return true;
}

static bool end_document(wp_corpus_source *self, wp_error *error)
{
    return self->shape.open_sentences == 0 || add_line(self, wp_text_of(""), error);
}

// ---- Sentences

static bool add_sentence(wp_corpus_source *self, wp_text sentence, wp_error *error)
{
    return is_blank(sentence) || add_line(self, sentence, error);
}

// After the last line break that fits, or else the last space, or else the last character.
static size_t find_cut(wp_text sentence)
{
    for (const char *gap = "\n "; *gap != '\0'; gap++) {
        for (size_t at = LONGEST_SENTENCE; at > 0; at--) {
            if (sentence.data[at - 1] == *gap) {
                return at;
            }
        }
    }
    size_t at = LONGEST_SENTENCE;
    while (at > 1 && wp_utf8_is_continuation(sentence.data[at])) {
        at--;
    }
    return at;
}

// Adds parts from the front of a sentence, until what is left is short enough.
static bool shorten(wp_corpus_source *self, wp_text *sentence, wp_error *error)
{
    bool ok = true;
    while (ok && sentence->length > LONGEST_SENTENCE) {
        size_t cut = find_cut(*sentence);
        ok = add_sentence(self, wp_text_slice(*sentence, 0, cut), error);
        *sentence = wp_text_slice(*sentence, cut, sentence->length);
    }
    return ok;
}

// Adds all but the last, and leaves `text` at the start of that.
static bool add_finished_sentences(wp_corpus_source *self, wp_text *text, wp_error *error)
{
    for (wp_text rest = *text; rest.length > 0;) {
        wp_text sentence = self->splits ? wp_take_sentence(&rest) : wp_take_line(&rest);
        if (!shorten(self, &sentence, error) ||
            (rest.length > 0 && !add_sentence(self, sentence, error))) {
            return false;
        }
        *text = wp_text_slice(*text, (size_t)(sentence.data - text->data), text->length);
    }
    return true;
}

static bool add_document(wp_corpus_source *self, wp_text text, wp_error *error)
{
    return add_finished_sentences(self, &text, error) &&
           add_sentence(self, wp_text_strip(text), error) && end_document(self, error);
}

// ---- Plain text

static bool check_line(const wp_corpus_source *self, wp_text line, size_t number, wp_error *error)
{
    const char *file = self->block.place.name;
    if (wp_text_starts_with(line, wp_text_of("<doc id=\"")) &&
        self->files.settings->table.format != WP_INPUT_LINES) {
        return wp_fail(error, WP_ERROR_DATA,
                       "%s, line %zu: <doc> is WikiExtractor's markup; run that with --json and "
                       "give --text=text, or give --input_format=lines to take it for text",
                       file, number);
    }
    if (line.length > LONGEST_LINE && is_as_the_script(self)) {
        return wp_fail(error, WP_ERROR_DATA,
                       "%s, line %zu: a sentence is over the limit of %d bytes; give "
                       "--split_sentences if lines hold several",
                       file, number, LONGEST_LINE);
    }
    return true;
}

// The script deletes them all, even one between two words. Only its own layout follows it there.
static void delete_returns(wp_buffer *text, bool deletes_all)
{
    char *end = text->length > 0 ? memchr(text->data, '\r', text->length) : NULL;
    if (end == NULL) {
        return;
    }
    const char *last = text->data + text->length - 1;
    for (const char *at = end; at <= last; at++) {
        bool is_deleted = *at == '\r' && (deletes_all || at == last || at[1] == '\n');
        *end = *at;
        end += !is_deleted;
    }
    text->length = (size_t)(end - text->data);
}

static bool copy_block(wp_corpus_source *self, wp_error *error)
{
    wp_text rest = wp_buffer_text(&self->block.text);
    bool ok = true;
    for (size_t number = self->block.place.line; ok && rest.length > 0; number++) {
        wp_text line = wp_take_line(&rest);
        ok = check_line(self, line, number, error) && add_line(self, line, error);
    }
    return ok && (!self->block.is_last || end_document(self, error));
}

static bool split_block(wp_corpus_source *self, wp_error *error)
{
    wp_buffer *text = &self->unfinished;
    size_t at = text->length;
    if (!wp_buffer_append(text, self->block.text.data, self->block.text.length, error)) {
        return false;
    }
    wp_text all = wp_buffer_text(text);
    wp_text rest = wp_text_slice(all, at, all.length);
    size_t start = 0; // Of the document.
    bool ok = true;
    for (size_t number = self->block.place.line; ok && rest.length > 0; number++) {
        wp_text line = wp_take_line(&rest);
        ok = check_line(self, line, number, error);
        if (ok && is_blank(line)) {
            size_t end = all.length - rest.length;
            ok = add_document(self, wp_text_slice(all, start, end), error);
            start = end;
        }
    }
    wp_text open = wp_text_slice(all, start, all.length);
    if (!ok || self->block.is_last) {
        text->length = 0;
        return ok && add_document(self, open, error);
    }
    ok = add_finished_sentences(self, &open, error);
    memmove(text->data, open.data, open.length);
    text->length = open.length;
    return ok;
}

static bool read_block(wp_corpus_source *self, bool *ended, wp_error *error)
{
    bool ok = wp_filter_take(&self->files, &self->block, ended, error);
    if (!ok || *ended) {
        return ok;
    }
    delete_returns(&self->block.text, is_as_the_script(self));
    return self->splits ? split_block(self, error) : copy_block(self, error);
}

// ---- Tables

static bool read_rows(wp_corpus_source *self, wp_error *error)
{
    wp_table_input *input = &self->table.input;
    bool ended = false;
    if (!wp_table_read(&input->table, WP_FILTER_BLOCK_SIZE, &self->rows, &ended, error) ||
        !wp_table_parse(&input->table, &input->selection, &self->rows, error)) {
        return false;
    }
    wp_text_table_count(&self->table, &self->rows);
    for (size_t i = 0; i < self->rows.row_count; i++) {
        if (!add_document(self, self->rows.cells[i].text, error)) {
            return false;
        }
    }
    wp_text_file_status status = wp_table_status(&input->table);
    if (ended) {
        wp_text_table_warn(&self->table, self->files.job);
        self->is_in_table = false;
    }
    return wp_job_progress(self->files.job, "reading", status.bytes_read, status.size, error);
}

static bool read_tables(wp_corpus_source *self, bool *ended, wp_error *error)
{
    if (self->is_in_table) {
        return read_rows(self, error);
    }
    wp_table_input_close(&self->table.input);
    *ended = self->files.inputs_opened == self->files.inputs.count;
    bool ok = *ended || wp_text_table_open(&self->table, &self->files, &(wp_text_task){0}, error);
    self->is_in_table = self->table.input.table.column_count > 0;
    return ok;
}

// ---- Both

// A document of one sentence always gets a random second text. A few long ones can outweigh them.
static bool check_shape(const wp_corpus_source *self, wp_error *error)
{
    const wp_corpus_shape *shape = &self->shape;
    if (shape->documents < 2 || 10 * shape->lone_sentences < 9 * shape->documents ||
        10 * shape->lone_sentences <= shape->sentences) {
        return true;
    }
    return wp_fail(error, WP_ERROR_DATA,
                   "%" PRIu64 " of %" PRIu64 " documents are one %s, which no sentence follows: "
                   "give %s--pack for rows without next sentences",
                   shape->lone_sentences, shape->documents, self->splits ? "sentence" : "line",
                   self->splits ? "" : "--split_sentences if lines are paragraphs, or ");
}

bool wp_corpus_source_read(wp_corpus_source *source, wp_text *lines, wp_error *error)
{
    bool ok = true;
    bool ended = false;
    source->lines.length = 0;
    while (ok && !ended && source->lines.length == 0) {
        ok = source->files.settings->text != NULL ? read_tables(source, &ended, error)
                                                  : read_block(source, &ended, error);
    }
    *lines = wp_buffer_text(&source->lines);
    return ok && (!ended || !source->is_for_pairs || check_shape(source, error));
}
