#include "input/conll_layout.h"

#include "base/text.h"
#include "input/conll_sample.h"

#include <stdio.h>
#include <stdlib.h>

// Where a header has several of a list, the earliest in the list counts.
static const char *const WORD_NAMES[] = {"tokens", "words", "token", "word", "form", NULL};
static const char *const TEXT_NAMES[] = {"text", "sentence", NULL};
static const char *const TAG_NAMES[] = {"ner_tags", "ner_tag", "ner",  "tags", "tag",
                                        "labels",   "label",   "upos", NULL};
// These show that a line is a header, but another column may have the entities.
static const char *const OTHER_TAG_NAMES[] = {"pos",    "pos_tag", "pos_tags",
                                              "entity", "class",   NULL};
static const char *const SENTENCE_NAMES[] = {
    "sentence_id", "sentence #", "sentence", "sentence_idx", "sentence_number", "sent_id", NULL};
static const char *const CONLLU_NAMES[] = {"id",    "tokens", "lemma",  "upos", "xpos",
                                           "feats", "head",   "deprel", "deps", "misc"};

enum {
    CONLLU_TAGS = 3,
    MOST_TITLE_ROWS = 8,
    MANY_LINES = 50, // Fewer say little by what they repeat or lack.
};

// The column of the first of the names that the line has, or WP_NO_COLUMN.
static size_t find_name(const wp_conll_cursor *line, const char *const *names)
{
    for (; *names != NULL; names++) {
        for (size_t i = 0; i < line->count; i++) {
            if (wp_names_are_alike(line->fields[i], wp_text_of(*names))) {
                return i;
            }
        }
    }
    return WP_NO_COLUMN;
}

static bool has_name(const wp_conll_cursor *line, const char *const *names)
{
    return find_name(line, names) != WP_NO_COLUMN;
}

static bool has_entity_tag(const wp_conll_cursor *line)
{
    bool is_found = false;
    for (size_t i = 0; i < line->count; i++) {
        is_found |= wp_conll_is_entity_tag(line->fields[i]);
    }
    return is_found;
}

static wp_conll_cursor first_lines(const wp_conll_sample *sample)
{
    return (wp_conll_cursor){.dialect = sample->dialect, .rest = sample->text};
}

// ---- Words or sentences

// A list, three words or more, or two tags. PaddleNLP puts U+0002 between them.
static bool holds_sentence(wp_text field)
{
    size_t items = 0;
    size_t tags = 0;
    for (size_t at = 0, start = 0; at <= field.length; at++) {
        if (at == field.length || field.data[at] == ' ' || field.data[at] == '\2') {
            items += at > start;
            tags += wp_conll_looks_like_tag(wp_text_slice(field, start, at));
            start = at + 1;
        }
    }
    bool is_list =
        field.length > 1 && field.data[0] == '[' && strchr("'\"[{(]", field.data[1]) != NULL;
    return is_list || items >= 3 || tags >= 2;
}

// Where a text has line breaks or no spaces, or is the only column, only the header shows it.
static bool has_header_of_sentences(const wp_conll_sample *sample, bool has_blank_lines)
{
    char found = sample->dialect.separator;
    bool is_regular =
        found == '\t' || (found != ' ' && 10 * sample->usual_lines >= 9 * sample->lines);
    for (const char *separator = "\t,;|"; *separator != '\0'; separator++) {
        wp_conll_cursor line = {.dialect = {*separator, WP_CONLL_ALWAYS_QUOTED},
                                .rest = sample->text};
        if (!wp_conll_next(&line) || has_entity_tag(&line) ||
            (*separator == '\t' && found != '\t')) {
            continue;
        }
        bool names_words = has_name(&line, WORD_NAMES);
        bool names_text = !names_words && has_name(&line, TEXT_NAMES);
        size_t number = find_name(&line, SENTENCE_NAMES);
        bool is_numbered = number != WP_NO_COLUMN && number != find_name(&line, TEXT_NAMES);
        if ((names_text && !has_blank_lines && !is_numbered) ||
            ((names_text || names_words) && !is_regular && sample->field_count > 1)) {
            return true;
        }
    }
    return false;
}

bool wp_conll_probe(wp_text start, const wp_table_options *options)
{
    wp_conll_sample sample = wp_conll_sample_of(start, options);
    size_t sentences = 0;
    bool has_blank_lines = false;
    for (wp_conll_cursor line = first_lines(&sample); wp_conll_next(&line);) {
        bool is_sentence = false;
        for (size_t i = 0; sample.dialect.separator != ' ' && i < line.count; i++) {
            is_sentence |= holds_sentence(line.fields[i]);
        }
        sentences += is_sentence;
        has_blank_lines |= line.follows_blank;
    }
    return (sentences == 0 || 4 * sentences < sample.lines) &&
           !has_header_of_sentences(&sample, has_blank_lines);
}

// ---- The header

typedef struct survey {
    wp_conll_sample sample;
    wp_conll_cursor header; // It has no fields if nothing names the columns.
    wp_conll_column columns[WP_CONLL_MOST_FIELDS];
    size_t blank_breaks;
} survey;

static void count_columns(survey *self, size_t after)
{
    memset(self->columns, 0, wp_max(self->sample.field_count, 1) * sizeof *self->columns);
    self->blank_breaks = wp_conll_count_columns(&self->sample, after, self->columns);
}

static bool has_known_names(const wp_conll_cursor *line)
{
    bool names_words = has_name(line, WORD_NAMES);
    if (has_entity_tag(line) || !(names_words || has_name(line, TEXT_NAMES))) {
        return false;
    }
    return has_name(line, TAG_NAMES) || has_name(line, OTHER_TAG_NAMES) ||
           (names_words && (line->count == 1 || has_name(line, SENTENCE_NAMES)));
}

// Whether the line has something else than a tag or a number above a column of nothing but those.
static bool stands_out(survey *self, const wp_conll_cursor *line)
{
    if (has_entity_tag(line)) {
        return false;
    }
    count_columns(self, line->number);
    for (size_t i = 0; i < line->count; i++) {
        const wp_conll_column *below = &self->columns[i];
        wp_text field = line->fields[i];
        bool is_misspelled_o = wp_text_is(field, "0") || wp_text_is(field, "o");
        if (below->entity_tags == below->values) {
            if (below->positioned > 0 && !is_misspelled_o) {
                return true;
            }
        } else if (below->tag_shaped == below->values && below->values >= MANY_LINES &&
                   field.length > 1 && !wp_conll_looks_like_tag(field) &&
                   !wp_conll_numbers_no_word(field)) {
            return true;
        }
    }
    return false;
}

// Lines of another width above it are titles.
static bool find_header(survey *self, const wp_table_options *options)
{
    wp_conll_cursor *line = &self->header;
    *line = first_lines(&self->sample);
    for (size_t i = 0; options->has_header && i <= MOST_TITLE_ROWS && wp_conll_next(line); i++) {
        if (has_known_names(line)) {
            return true;
        }
        if (line->count == self->sample.field_count) {
            return options->is_header_certain || stands_out(self, line);
        }
    }
    return false;
}

// As in "# global.columns = ID FORM NER", the first line of CoNLL-U Plus.
static void find_global_columns(survey *self)
{
    wp_text prefix = wp_text_of("# global.columns =");
    wp_conll_dialect blanks = {.separator = ' '};
    self->header.count = 0;
    for (wp_text rest = self->sample.text; wp_text_starts_with(rest, wp_text_of("#"));) {
        wp_text line = wp_conll_take_line(blanks, &rest);
        if (wp_text_starts_with(line, prefix)) {
            wp_text names = wp_text_slice(line, prefix.length, line.length);
            size_t count = wp_conll_split(blanks, names, self->header.fields);
            self->header.count = wp_min(count, WP_CONLL_MOST_FIELDS);
        }
    }
}

// ---- The columns

// Of CoNLL-2003's parts of speech, chunks and entities, people mean the last.
typedef enum tag_likeness { NO_TAGS, PLAIN_TAGS, CHUNK_TAGS, ENTITY_TAGS } tag_likeness;

static tag_likeness likeness_of(const wp_conll_column *column)
{
    if (column->entity_tags > 0 && 2 * column->entity_tags >= column->values) {
        return column->has_noun_phrases ? CHUNK_TAGS : ENTITY_TAGS;
    }
    bool has_few_names = column->values >= MANY_LINES && 5 * column->distinct <= column->values &&
                         2 * column->words > column->values;
    return has_few_names || 2 * column->tag_shaped > column->values ? PLAIN_TAGS : NO_TAGS;
}

// The first column that does not number documents, sentences or words.
static size_t skip_serials(const survey *self)
{
    size_t count = self->sample.field_count;
    size_t first = 0;
    for (; first + 1 < count; first++) {
        const wp_conll_column *column = &self->columns[first];
        bool leaves_only_tags = first + 2 == count && likeness_of(column + 1) != NO_TAGS;
        if (leaves_only_tags || column->values == 0 || 10 * column->serials < 9 * column->values) {
            break;
        }
    }
    return first;
}

// Without a name for the words, they are in the column `first`, unless that is plainly the tags.
static void find_tags_by_values(const survey *self, size_t first, wp_conll_roles *roles)
{
    size_t count = self->sample.field_count;
    size_t words = roles->words != WP_NO_COLUMN ? roles->words : first;
    tag_likeness best = NO_TAGS;
    for (size_t i = first; i < count; i++) {
        tag_likeness likeness = i == words ? NO_TAGS : likeness_of(&self->columns[i]);
        if (likeness > best) {
            best = likeness;
            roles->tags = i;
            roles->rival_tags = WP_NO_COLUMN;
        } else if (likeness == best && best != NO_TAGS) {
            roles->rival_tags = i;
        }
    }
    bool is_pair = first + 2 == count;
    tag_likeness leading = roles->words == WP_NO_COLUMN && first + 1 < count
                               ? likeness_of(&self->columns[first])
                               : NO_TAGS;
    if (leading > best &&
        (leading > PLAIN_TAGS || (is_pair && self->columns[first].distinct > 1))) {
        roles->tags = first;
        roles->rival_tags = WP_NO_COLUMN;
        return;
    }
    // A short list of pairs can hardly be anything else, unless it could be prose.
    bool may_be_prose = self->sample.dialect.separator == ' ' && self->blank_breaks == 0;
    if (best == NO_TAGS && is_pair && words == first &&
        (self->sample.lines == 0 || (self->sample.lines < MANY_LINES && !may_be_prose))) {
        roles->tags = first + 1;
    }
}

static bool is_conllu(const wp_conll_layout *layout)
{
    return layout->is_numbered && layout->field_count >= WP_COUNT_OF(CONLLU_NAMES);
}

static void find_roles(const survey *self, wp_conll_layout *layout)
{
    const wp_conll_sample *sample = &self->sample;
    size_t first = skip_serials(self);
    layout->is_numbered = first > 0 && 2 * self->columns[0].digits > self->columns[0].values;
    wp_conll_roles *roles = &layout->roles;
    *roles = (wp_conll_roles){
        .words = find_name(&self->header, WORD_NAMES),
        .tags = find_name(&self->header, TAG_NAMES),
        .rival_tags = WP_NO_COLUMN,
    };
    if (roles->words == WP_NO_COLUMN) {
        roles->words = find_name(&self->header, TEXT_NAMES);
    }
    if (roles->tags == WP_NO_COLUMN && self->header.count == 0 && is_conllu(layout) &&
        likeness_of(&self->columns[CONLLU_TAGS]) != NO_TAGS) {
        roles->tags = CONLLU_TAGS;
    }
    if (roles->tags == WP_NO_COLUMN) {
        find_tags_by_values(self, first, roles);
    }
    if (roles->words == WP_NO_COLUMN) {
        roles->words = first + (roles->tags == first && first + 1 < layout->field_count);
    }
    layout->has_entity_tags =
        roles->tags != WP_NO_COLUMN && likeness_of(&self->columns[roles->tags]) > PLAIN_TAGS;
    bool is_uneven = 2 * sample->usual_lines < sample->lines && !layout->has_entity_tags;
    roles->is_prose = sample->dialect.separator != '\t' && self->header.count == 0 &&
                      (is_uneven || (sample->dialect.separator == ' ' && first == 0 &&
                                     roles->tags == WP_NO_COLUMN && layout->field_count > 1));
}

static bool repeats_serial(const wp_conll_column *column)
{
    return column->serials == column->values && column->values > 1 &&
           3 * (column->changes + 1) <= 2 * column->values;
}

// Unlike a feature or a score, a sentence's number never falls.
static bool counts_up(const wp_conll_column *column)
{
    return column->digits == column->values && column->changes > 1 &&
           column->rises == column->changes;
}

// A column groups words if its name says so, or if it is a serial before them that mostly repeats.
// After them, such a serial counts only where nothing else parts the sentences.
// Blank lines go first if they part the words more often, as in a file that numbers its documents.
static void find_groupings(const survey *self, wp_conll_layout *layout)
{
    size_t named = find_name(&self->header, SENTENCE_NAMES);
    size_t most_changes = 0;
    for (size_t i = 0; i < self->sample.field_count; i++) {
        const wp_conll_column *column = &self->columns[i];
        bool is_last_resort = self->blank_breaks == 0 && most_changes == 0 &&
                              named == WP_NO_COLUMN && counts_up(column);
        bool is_serial = repeats_serial(column) && (i < layout->roles.words || is_last_resort);
        if ((i == named || is_serial) && i != layout->roles.words && i != layout->roles.tags &&
            layout->grouping_count < WP_CONLL_MOST_GROUPINGS) {
            layout->groupings[layout->grouping_count++] = i;
            most_changes = wp_max(most_changes, column->changes);
        }
    }
    bool is_tie = self->blank_breaks == most_changes && most_changes > 0;
    if (self->blank_breaks > most_changes || (is_tie && named == WP_NO_COLUMN)) {
        layout->grouping_count = 0;
    }
    layout->is_numbered &= layout->grouping_count == 0;
}

// Columns without a name are called by their numbers.
static bool add_columns(wp_table *table, const survey *self, const wp_conll_layout *layout,
                        wp_error *error)
{
    bool ok = true;
    for (size_t i = 0; ok && i < layout->field_count; i++) {
        char number[24];
        (void)snprintf(number, sizeof number, "%zu", i + 1);
        const char *name = number;
        if (is_conllu(layout) && i < WP_COUNT_OF(CONLLU_NAMES)) {
            name = CONLLU_NAMES[i];
        } else if (i == layout->roles.words || i == layout->roles.tags) {
            name = i == layout->roles.words ? "tokens" : "tags";
        }
        ok = wp_table_add_column(
            table, i < self->header.count ? self->header.fields[i] : wp_text_of(name), error);
    }
    return ok && (!layout->is_numbered || wp_name_index_has(&table->index, "sent_id") ||
                  wp_table_add_column(table, wp_text_of("sent_id"), error));
}

// Any spreadsheet may have a column of numbers or of capitals. They are tags only in sentences.
static bool is_other_spreadsheet(const survey *self, const wp_conll_layout *layout)
{
    char separator = layout->dialect.separator;
    return separator != '\t' && separator != ' ' && self->blank_breaks == 0 &&
           layout->grouping_count == 0 && !layout->has_entity_tags &&
           !has_known_names(&self->header);
}

static void find_layout(survey *self, wp_text start, const wp_table_options *options,
                        wp_conll_layout *layout)
{
    self->sample = wp_conll_sample_of(start, options);
    *layout = (wp_conll_layout){.dialect = self->sample.dialect};
    if (find_header(self, options)) {
        layout->header_line = self->header.number;
    } else {
        find_global_columns(self);
    }
    // Last columns that are mostly empty do not show in the lines.
    self->sample.field_count = wp_max(self->sample.field_count, self->header.count);
    layout->field_count = self->sample.field_count;
    count_columns(self, layout->header_line);
    find_roles(self, layout);
    find_groupings(self, layout);
    if (is_other_spreadsheet(self, layout)) {
        layout->roles.tags = layout->roles.rival_tags = WP_NO_COLUMN;
    }
}

bool wp_conll_find_layout(wp_table *table, wp_text start, wp_conll_layout *layout, wp_error *error)
{
    survey *self = calloc(1, sizeof *self);
    if (self == NULL) {
        return wp_fail_memory(error);
    }
    wp_table_options options = table->options;
    find_layout(self, start, &options, layout);
    // If nearly every word has a space inside, then spaces part columns as the tabs do.
    const wp_conll_column *words = &self->columns[layout->roles.words];
    if (options.separator == 0 && layout->dialect.separator == '\t' && words->values > 1 &&
        10 * words->spaced > 9 * words->values) {
        options.separator = ' ';
        find_layout(self, start, &options, layout);
    }
    table->header_line = wp_max(layout->header_line, 1);
    bool ok = add_columns(table, self, layout, error);
    free(self);
    return ok;
}
