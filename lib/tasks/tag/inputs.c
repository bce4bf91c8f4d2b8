#include "base/number.h"
#include "base/text.h"
#include "convert/kept.h"
#include "input/conll.h"
#include "tasks/tag/tagger.h"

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

static bool select_columns(void *context, wp_table_input *input, wp_error *error)
{
    const wp_tag_columns *flags = context;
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
    input->layout = found.is_text ? WP_TEXT_AND_SPANS : WP_WORDS_AND_TAGS;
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

// Each of these flags describes a file of CSV or TSV.
static bool may_be_conll(const wp_tag_columns *flags, const wp_table_options *options)
{
    int64_t number = 0;
    return flags->text == NULL && flags->spans == NULL && !options->is_header_certain &&
           options->separator == 0 && options->quoting == WP_QUOTING_AUTO &&
           (flags->tokens == NULL || wp_parse_integer(wp_text_of(flags->tokens), &number));
}

// Each recipe has its own tokenizer, unless flags say otherwise.
static void follow_recipe(wp_recipe recipe, wp_tokenizer_choice *choice)
{
    if (recipe == WP_RECIPE_RUN_NER && choice->dialect == WP_DIALECT_DEFAULT) {
        choice->dialect = WP_DIALECT_HUGGINGFACE;
    }
    if (recipe == WP_RECIPE_MODEL_GARDEN && choice->max_word_length == 0) {
        choice->max_word_length = WP_MODEL_GARDEN_WORD_LENGTH;
    }
}

bool wp_tagger_open(wp_tagger *tagger, wp_job *job, wp_tag_settings *settings, wp_error *error)
{
    *tagger = (wp_tagger){.settings = settings, .shape = settings->shape};
    tagger->shape.names = wp_output_names_of(&settings->tables.output);
    tagger->shape.bad_rows = settings->tables.table.bad_rows;
    wp_labels_init(&tagger->tags.labels);
    follow_recipe(settings->shape.recipe, &settings->tables.tokenizer);
    wp_table_conversion *tables = &tagger->tables;
    if (!wp_table_conversion_start(tables, job, "tag", &settings->tables, error)) {
        return false;
    }
    if (tables->trained_length != 0) {
        tagger->shape.max_seq_length = tables->trained_length;
    }
    wp_table_options *options = &tables->options;
    options->recognize = recognize;
    const wp_tag_columns *named = &settings->columns;
    options->context = named;
    options->needs_all_columns = (named->tokens != NULL && named->tags != NULL) ||
                                 (named->text != NULL && named->spans != NULL);
    options->text_format = may_be_conll(named, options) ? &wp_conll_format : NULL;
    return wp_table_conversion_open(tables, select_columns, &settings->columns, error);
}

void wp_tagger_free(wp_tagger *tagger)
{
    wp_table_conversion_free(&tagger->tables);
    wp_tag_set_free(&tagger->tags);
}

bool wp_row_sentence(const wp_rows *rows, const wp_table_row *row, wp_sentence_reader *reader,
                     wp_sentence *sentence, wp_error *error)
{
    const wp_table_input *input = rows->input;
    if (input->table.format != &wp_conll_format) {
        bool is_text = input->layout == WP_TEXT_AND_SPANS;
        return wp_sentence_read(reader, row->cells, is_text, sentence, error) ||
               wp_rows_fail_at(rows, row->line, error);
    }
    wp_conll_fields words = wp_conll_fields_of(&rows->batch, row->index, WP_WORDS_CELL);
    *sentence =
        (wp_sentence){.words = words.items, .word_count = words.count, words.lines, words.first};
    if (input->selection.columns[WP_TAGS_CELL] != WP_NO_COLUMN) {
        sentence->tags = wp_conll_fields_of(&rows->batch, row->index, WP_TAGS_CELL).items;
        sentence->tag_count = words.count;
    }
    return true;
}
