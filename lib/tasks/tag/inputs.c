#include "base/number.h"
#include "base/text.h"
#include "tasks/tag/tagger.h"
#include "convert/kept.h"
#include "input/conll.h"

#include <stdlib.h>

static const char *const WORDS[] = {"tokens", "words", NULL};
static const char *const TAGS[] = {"ner_tags", "tags", "ner",      "labels",
                                   "label",    "upos", "pos_tags", NULL};
static const char *const TEXTS[] = {"text", "sentence", NULL};
static const char *const SPANS[] = {"spans", "entities", "ents", "labels", "label", NULL};

static const char *choose(const char *given, const char *const *obvious, const wp_name_index *names)
{
    while (given == NULL && *obvious != NULL && !wp_name_index_has(names, *obvious)) {
        obvious++;
    }
    return given != NULL ? given : *obvious;
}

// The names of a sentence's two columns, either of which may be NULL.
typedef struct roles {
    bool is_text;
    const char *words;
    const char *tags;
} roles;

// Prodigy's rows have `tokens` too, beside their text and spans, but no tags.
static roles find_roles(const wp_tag_columns *flags, const wp_name_index *names)
{
    roles words = {false, choose(flags->tokens, WORDS, names), choose(flags->tags, TAGS, names)};
    roles text = {true, choose(flags->text, TEXTS, names), choose(flags->spans, SPANS, names)};
    if (flags->text != NULL || flags->spans != NULL) {
        return text;
    }
    bool has_spans = text.words != NULL && text.tags != NULL;
    if (flags->tokens != NULL || flags->tags != NULL ||
        (words.words != NULL ? words.tags != NULL || !has_spans
                             : words.tags != NULL && text.tags == NULL)) {
        words.words = words.words != NULL ? words.words : text.words;
        return words;
    }
    return text;
}

static size_t recognize(const void *flags, const wp_name_index *names)
{
    roles found = find_roles(flags, names);
    return wp_name_index_has(names, found.words) ? 1 + (size_t)wp_name_index_has(names, found.tags)
                                                 : 0;
}

static bool select_columns(const wp_tag_columns *flags, wp_tag_input *input, wp_error *error)
{
    wp_table *table = &input->table;
    if (!wp_selection_init(&input->selection, WP_FIRST_KEPT_CELL + wp_list_count(flags->keep),
                           error)) {
        return false;
    }
    input->selection.allows_nested = true;
    if (table->column_count == 0) {
        return true;
    }
    roles found = find_roles(flags, &table->index);
    input->is_text = found.is_text;
    bool needs_tags = input->split != WP_SPLIT_PREDICT;
    if (table->format == &wp_conll_format && table->column_count == 1 && needs_tags) {
        return wp_fail(error, WP_ERROR_DATA,
                       "%s has no tags: CoNLL needs a tab or a space between a word and its tag",
                       table->name);
    }
    if (found.words == NULL || (found.tags == NULL && needs_tags)) {
        wp_error_set(error, WP_ERROR_DATA, 0,
                     "no column is obviously the %s, so give --tokens and --tags, or --text and "
                     "--spans",
                     found.words == NULL ? "words" : "tags");
        return wp_table_fail_listing(table, error);
    }
    size_t *columns = input->selection.columns;
    if (!wp_table_select(table, wp_text_of(found.words), true, &columns[WP_WORDS_CELL], error) ||
        (found.tags != NULL && !wp_table_select(table, wp_text_of(found.tags), needs_tags,
                                                &columns[WP_TAGS_CELL], error))) {
        return false;
    }
    if (columns[WP_WORDS_CELL] == columns[WP_TAGS_CELL]) {
        wp_error_set(error, WP_ERROR_DATA, 0, "column %zu would be both the words and the tags",
                     columns[WP_TAGS_CELL] + 1);
        return wp_table_fail_listing(table, error);
    }
    size_t likelier = table->format == &wp_conll_format && flags->tags == NULL
                          ? wp_conll_likelier_tags(table)
                          : WP_NO_COLUMN;
    return (likelier == WP_NO_COLUMN ||
            wp_table_warn(table, error,
                          "column %zu: this looks more like the tags than column %zu, which is "
                          "used; choose with --tokens and --tags",
                          likelier + 1, columns[WP_TAGS_CELL] + 1)) &&
           wp_kept_select(flags->keep, table, columns + WP_FIRST_KEPT_CELL, error);
}

// Spark and Beam leave empty parts, so only a split that has nothing else is an error.
static bool open_split(wp_tagger *tagger, wp_split split, const wp_paths *paths,
                       const wp_table_options *options, wp_error *error)
{
    const char *empty = NULL;
    bool has_rows = false;
    for (size_t i = 0; i < paths->count; i++) {
        wp_tag_input *input = &tagger->inputs[tagger->input_count++];
        input->split = split;
        if (!wp_job_continue(tagger->job, error) ||
            !wp_table_open(&input->table, wp_job_storage(tagger->job), paths->items[i], options,
                           error) ||
            !select_columns(tagger->columns, input, error)) {
            return false;
        }
        if (input->table.column_count == 0) {
            empty = input->table.name;
        } else {
            has_rows = true;
            tagger->model = tagger->model != NULL ? tagger->model : input;
        }
    }
    return has_rows || empty == NULL || wp_fail(error, WP_ERROR_DATA, "%s is empty", empty);
}

// Each of these flags describes a file of CSV or TSV.
static bool may_be_conll(const wp_tag_columns *flags, const wp_table_options *options)
{
    int64_t number = 0;
    return flags->text == NULL && flags->spans == NULL && !options->is_header_certain &&
           options->separator == 0 && options->quoting == WP_QUOTING_AUTO &&
           (flags->tokens == NULL || wp_parse_integer(wp_text_of(flags->tokens), &number));
}

bool wp_tagger_open(wp_tagger *tagger, const wp_conversion *conversion, wp_table_options options,
                    wp_error *error)
{
    options.recognize = recognize;
    options.context = tagger->columns;
    options.text_format = may_be_conll(tagger->columns, &options) ? &wp_conll_format : NULL;
    size_t count = 0;
    for (wp_split split = 0; split < WP_SPLIT_COUNT; split++) {
        count += wp_conversion_inputs(conversion, split)->count;
    }
    tagger->inputs = calloc(wp_max(count, 1), sizeof *tagger->inputs);
    bool ok = tagger->inputs != NULL || wp_fail_memory(error);
    for (wp_split split = 0; ok && split < WP_SPLIT_COUNT; split++) {
        // A pipe can be opened only once.
        bool is_open = tagger->input_count > 0 && wp_holdout_shares_files(tagger->holdout, split);
        ok = is_open ||
             open_split(tagger, split, wp_conversion_inputs(conversion, split), &options, error);
    }
    return ok;
}

void wp_tagger_free(wp_tagger *tagger)
{
    for (size_t i = 0; i < tagger->input_count; i++) {
        wp_table_close(&tagger->inputs[i].table);
        free(tagger->inputs[i].selection.columns);
    }
    free(tagger->inputs);
    wp_paths_free(&tagger->kept_names);
    wp_tag_set_free(&tagger->tags);
}

bool wp_tag_input_sentence(const wp_tag_input *input, const wp_table_batch *batch, size_t row,
                           wp_sentence_reader *reader, wp_sentence *sentence, wp_error *error)
{
    if (input->table.format != &wp_conll_format) {
        const wp_cell *cells = batch->cells + row * input->selection.count;
        return wp_sentence_read(reader, cells, input->is_text, sentence, error) ||
               wp_fail_at(error, "%s, line %zu", input->table.name, batch->lines[row]);
    }
    wp_conll_fields words = wp_conll_fields_of(batch, row, WP_WORDS_CELL);
    *sentence =
        (wp_sentence){.words = words.items, .word_count = words.count, words.lines, words.first};
    if (input->selection.columns[WP_TAGS_CELL] != WP_NO_COLUMN) {
        sentence->tags = wp_conll_fields_of(batch, row, WP_TAGS_CELL).items;
        sentence->tag_count = words.count;
    }
    return true;
}
