#include "input/conll_layout.h"

#include "base/text.h"

#include <stdio.h>

static const char *const WORD_NAMES[] = {"tokens", "words", "token", "word", "text", "sentence"};
static const char *const TAG_NAMES[] = {"tags", "ner_tags", "labels", "tag", "ner_tag", "label"};
static const char *const CONLLU_NAMES[] = {"id",    "tokens", "lemma",  "upos", "xpos",
                                           "feats", "head",   "deprel", "deps", "misc"};

// ---- Lines

static bool is_blank(char byte)
{
    return byte == ' ' || byte == '\t' || byte == '\r';
}

static wp_text trim_end(wp_text text)
{
    while (text.length > 0 && is_blank(text.data[text.length - 1])) {
        text.length--;
    }
    return text;
}

static bool has_byte(wp_text text, char byte)
{
    return text.length > 0 && memchr(text.data, byte, text.length) != NULL;
}

static bool starts_with(wp_text text, const char *prefix)
{
    return wp_text_starts_with(text, wp_text_of(prefix));
}

// Files that were joined may have a BOM on any line.
wp_text wp_conll_take_line(wp_text *rest)
{
    return trim_end(wp_text_without_bom(wp_take_line(rest)));
}

bool wp_conll_ends_sentence(wp_text line)
{
    return line.length == 0 || starts_with(line, "-DOCSTART-");
}

size_t wp_conll_split(wp_text line, bool has_tabs, wp_text fields[WP_CONLL_MOST_FIELDS])
{
    char separator = has_tabs ? '\t' : ' ';
    size_t count = 0;
    for (size_t at = 0; at < line.length; at++) {
        size_t start = at;
        while (at < line.length && line.data[at] != '\t' && line.data[at] != separator) {
            at++;
        }
        if (has_tabs || at > start) {
            fields[wp_min(count++, WP_CONLL_MOST_FIELDS - 1)] =
                (wp_text){line.data + start, at - start};
        }
    }
    return count;
}

// Whether it has nothing but digits and these marks.
static bool is_numeric(wp_text field, const char *marks)
{
    size_t at = 0;
    while (at < field.length && ((field.data[at] >= '0' && field.data[at] <= '9') ||
                                 has_byte(wp_text_of(marks), field.data[at]))) {
        at++;
    }
    return at > 0 && at == field.length;
}

// Such as 7, 1-2 for a contraction, or 8.1 for an empty node.
static bool is_line_number(wp_text field)
{
    return is_numeric(field, "-.") && field.data[0] >= '0';
}

bool wp_conll_numbers_no_word(wp_text first_field)
{
    return !is_numeric(first_field, "") && is_line_number(first_field);
}

// Elsewhere # is a word like any other, as in a tweet.
bool wp_conll_is_comment(const wp_conll_layout *layout, wp_text line, bool starts_sentence)
{
    if (line.data[0] != '#' || layout->is_numbered) {
        return line.data[0] == '#';
    }
    return starts_sentence && starts_with(line, "# ") &&
           (starts_with(line, "# id ") || has_byte(line, '=') ||
            (layout->has_tabs && !has_byte(line, '\t')));
}

static bool is_among(wp_text field, const char *const *names, size_t count)
{
    bool is_found = false;
    for (size_t i = 0; i < count; i++) {
        is_found |= wp_names_are_alike(field, wp_text_of(names[i]));
    }
    return is_found;
}

// ---- The layout, from the start of the file

static bool names_words(wp_text line)
{
    for (size_t at = 0, start = 0; at <= line.length; at++) {
        if (at == line.length || has_byte(wp_text_of(",;|\t\""), line.data[at])) {
            if (is_among(wp_text_slice(line, start, at), WORD_NAMES, WP_COUNT_OF(WORD_NAMES))) {
                return true;
            }
            start = at + 1;
        }
    }
    return false;
}

// A table of sentences has a header that names them, above a row with a list or with spaces.
bool wp_conll_probe(wp_text start)
{
    enum { MOST_TITLE_ROWS = 8 };
    for (size_t i = 0; i < MOST_TITLE_ROWS && start.length > 0; i++) {
        wp_text header = wp_conll_take_line(&start);
        if (starts_with(header, "#") || !names_words(header)) {
            continue;
        }
        wp_text rest = start;
        wp_text row = wp_conll_take_line(&rest);
        bool has_list = row.length > 2 && has_byte(wp_text_slice(row, 1, row.length), ']');
        if (has_byte(header, ',') || has_byte(header, ';') || has_list ||
            (i == 0 && has_byte(row, ' '))) {
            return false;
        }
    }
    return true;
}

static bool take_word_line(wp_text *rest, wp_text *line)
{
    while (rest->length > 0) {
        *line = wp_conll_take_line(rest);
        if (!wp_conll_ends_sentence(*line) && line->data[0] != '#') {
            return true;
        }
    }
    return false;
}

// Most lines decide, so that a faulty one gets the error even if it is the first. A tie goes to
// more fields.
static void find_layout(wp_conll_layout *self, wp_text sample)
{
    size_t lines = 0;
    size_t tabbed = 0;
    wp_text line;
    for (wp_text rest = sample; take_word_line(&rest, &line); lines++) {
        tabbed += has_byte(line, '\t');
    }
    self->has_tabs = tabbed > 0 && 2 * tabbed >= lines;

    size_t votes[WP_CONLL_MOST_FIELDS + 1] = {0};
    size_t numbered = 0;
    wp_text fields[WP_CONLL_MOST_FIELDS];
    for (wp_text rest = sample; take_word_line(&rest, &line);) {
        size_t count = wp_conll_split(line, self->has_tabs, fields);
        votes[wp_min(count, WP_CONLL_MOST_FIELDS)]++;
        numbered += count > 0 && is_line_number(fields[0]);
    }
    self->field_count = sample.length > 0 ? 2 : 0;
    for (size_t count = 1; count <= WP_CONLL_MOST_FIELDS; count++) {
        if (votes[count] > 0 && votes[count] >= votes[self->field_count]) {
            self->field_count = count;
        }
    }
    self->is_numbered = self->field_count >= 3 && 10 * numbered >= 9 * lines;

    size_t count = wp_conll_split(wp_conll_take_line(&sample), self->has_tabs, fields);
    self->title_line = count >= 2 && count < WP_CONLL_MOST_FIELDS &&
                       is_among(fields[self->is_numbered], WORD_NAMES, WP_COUNT_OF(WORD_NAMES)) &&
                       is_among(fields[count - 1], TAG_NAMES, WP_COUNT_OF(TAG_NAMES));
}

static bool is_conllu(const wp_conll_layout *self)
{
    return self->is_numbered && self->field_count == WP_COUNT_OF(CONLLU_NAMES);
}

static size_t tag_column(const wp_conll_layout *self)
{
    bool is_universal_ner = self->is_numbered && self->field_count == 5;
    return is_universal_ner ? 2 : is_conllu(self) ? 3 : self->field_count - 1;
}

// A file that a spreadsheet has saved or rearranged would otherwise give wrong tags in silence.
static bool check_tags(wp_table *table, wp_conll_layout *self, wp_text sample, wp_error *error)
{
    size_t tags = self->field_count > 0 ? tag_column(self) : 0;
    wp_text fields[WP_CONLL_MOST_FIELDS];
    size_t counts[WP_CONLL_MOST_FIELDS] = {0};
    for (wp_text line; take_word_line(&sample, &line);) {
        if (wp_conll_split(line, self->has_tabs, fields) != self->field_count || tags == 0) {
            continue;
        }
        wp_text tag = fields[tags];
        if (tag.length > 2 && tag.data[0] == '"' && tag.data[tag.length - 1] == '"') {
            return wp_fail(error, WP_ERROR_DATA,
                           "%s: the tag %.*s is in quotes, which CoNLL takes as they stand; save "
                           "the file without quoting",
                           table->name, wp_quoted_length(tag), tag.data);
        }
        for (size_t i = 0; i < self->field_count; i++) {
            counts[i] += starts_with(fields[i], "B-") || starts_with(fields[i], "I-");
        }
    }
    // GermEval numbers its words, and ends in the few nested entities. CoNLL-2003 does not, and has
    // more chunks than entities.
    size_t best = tags;
    for (size_t i = 0; i < self->field_count && (self->is_numbered || counts[tags] == 0); i++) {
        best = counts[i] > counts[best] ? i : best;
    }
    self->likelier_tags = best != tags && !is_conllu(self) ? best : WP_NO_COLUMN;
    return true;
}

// Such as O, NN, B-geo, 7 or _, and unlike most words and punctuation.
static bool looks_like_tag(wp_text field)
{
    bool starts_in_capitals = field.length > 0 && field.data[0] >= 'A' && field.data[0] <= 'Z' &&
                              (field.length == 1 || field.data[1] < 'a' || field.data[1] > 'z');
    return starts_in_capitals || is_numeric(field, "_");
}

// Plain text and tables of words can have even columns too, but blank lines do not group them.
static bool check_sentences(wp_table *table, const wp_conll_layout *self, wp_text sample,
                            wp_error *error)
{
    size_t lines = 0;
    size_t sentences = 0;
    size_t tagged = 0;
    bool repeats_number = false;
    wp_text fields[WP_CONLL_MOST_FIELDS] = {0};
    for (wp_text previous = {0}; sample.length > 0;) {
        wp_text line = wp_conll_take_line(&sample);
        if (wp_conll_ends_sentence(line)) {
            previous = (wp_text){0};
        } else if (wp_conll_split(line, self->has_tabs, fields) == self->field_count) {
            lines++;
            sentences += previous.data == NULL;
            tagged += looks_like_tag(fields[tag_column(self)]);
            repeats_number |= self->is_numbered && wp_text_equal(fields[0], previous);
            previous = fields[0];
        }
    }
    if (sentences == 1 && repeats_number) {
        return wp_table_warn(table, error,
                             "column 1: this seems to number sentences, but only a blank line ends "
                             "one, so the rows are joined; put a blank line after each sentence");
    }
    bool is_prose = !self->has_tabs && self->field_count > 1 && 2 * tagged < lines &&
                    (sentences == 1 || sentences == lines);
    return !is_prose ||
           wp_table_warn(table, error,
                         "column %d: the lines look like plain text, but are read as CoNLL, which "
                         "takes one word from each; put sentences in a table under \"text\"",
                         self->is_numbered + 1);
}

// The other columns are called by their numbers.
static bool add_columns(wp_table *table, const wp_conll_layout *self, wp_error *error)
{
    size_t words = self->is_numbered;
    size_t tags = tag_column(self);
    bool ok = true;
    for (size_t i = 0; ok && i < self->field_count; i++) {
        char number[24];
        (void)snprintf(number, sizeof number, "%zu", i + 1);
        const char *name = i == tags ? "tags" : number;
        name = i == words ? "tokens" : name;
        ok =
            wp_table_add_column(table, wp_text_of(is_conllu(self) ? CONLLU_NAMES[i] : name), error);
    }
    return ok && (!self->is_numbered || wp_table_add_column(table, wp_text_of("sent_id"), error));
}

bool wp_conll_find_layout(wp_table *table, wp_text sample, wp_conll_layout *layout, wp_error *error)
{
    find_layout(layout, sample);
    return check_tags(table, layout, sample, error) &&
           check_sentences(table, layout, sample, error) && add_columns(table, layout, error);
}
