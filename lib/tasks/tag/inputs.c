#include "base/text.h"
#include "convert/kept.h"
#include "convert/model_checks.h"
#include "input/conll.h"
#include "tasks/tag/tagger.h"

const wp_flag wp_tag_column_flags[] = {
    {"tokens", WP_FLAG_COLUMN, offsetof(wp_tag_columns, tokens),
     .help =
         "The column of the words, by name or by number from 1. The default is the obvious one."},
    {"tags", WP_FLAG_COLUMN, offsetof(wp_tag_columns, tags), .is_common = true,
     .help = "The column of their tags."},
    {"text", WP_FLAG_COLUMN, offsetof(wp_tag_columns, text), .is_common = true,
     .help = "The column of a text that is not split into words."},
    {"spans", WP_FLAG_COLUMN, offsetof(wp_tag_columns, spans),
     .help = "The column of that text's labelled ranges of characters."},
    {0},
};

const wp_flag wp_span_unit_flags[] = {
    {"offsets", WP_FLAG_CHOICE, 0, .initial = "auto",
     .choices = "auto|chars|utf16|bytes|crlf|utf16_crlf",
     .help = "What the spans count. With auto, their own texts or the edges of words decide."},
    {0},
};

static const char *const WORDS[] = {"tokens", "words", NULL};
static const char *const TAGS[] = {"ner_tags", "tags",        "ner",  "labels",   "label", "tag",
                                   "ner_tag",  "word_labels", "upos", "pos_tags", NULL};
static const char *const TEXTS[] = {"text", "sentence", "text_a", NULL};
// spaCy has "spans" beside its entities, for groups that may overlap.
static const char *const SPANS[] = {"ents",   "spans", "entities", "annotations",
                                    "labels", "label", "ner",      NULL};

// Where Label Studio's export has them.
#define STUDIO_DATA "data"
#define STUDIO_TEXT STUDIO_DATA ".text"
#define STUDIO_SPANS "annotations"
#define STUDIO_PREDICTIONS "predictions"

static const char *choose(const char *given, const char *const *obvious, const wp_name_index *names)
{
    while (given == NULL && *obvious != NULL && !wp_name_index_has(names, *obvious)) {
        obvious++;
    }
    return given != NULL ? given : *obvious;
}

// The names of a sentence's two columns, either of which may be NULL.
typedef struct roles {
    wp_sentence_layout layout;
    const char *words;
    const char *tags;
} roles;

// Either may be under such a name.
static bool may_name_tags_or_spans(const char *name)
{
    return name != NULL &&
           (strncmp(name, "label", strlen("label")) == 0 || strcmp(name, "ner") == 0);
}

static roles find_roles(const wp_tag_columns *flags, const wp_name_index *names)
{
    roles words = {WP_WORDS_AND_TAGS, choose(flags->tokens, WORDS, names),
                   choose(flags->tags, TAGS, names)};
    roles text = {WP_TEXT_AND_SPANS, choose(flags->text, TEXTS, names),
                  choose(flags->spans, SPANS, names)};
    if (wp_name_index_has(names, STUDIO_DATA) && wp_name_index_has(names, STUDIO_SPANS)) {
        text.layout = WP_TEXT_AND_ANNOTATIONS;
        text.words = text.words != NULL ? text.words : STUDIO_TEXT;
    } else if (text.words == NULL && words.words == NULL && wp_name_index_has(names, "data")) {
        text.words = "data"; // As in doccano's older exports.
    }
    if (flags->text != NULL || flags->spans != NULL) {
        return text;
    }
    // Prodigy's rows have `tokens` too, beside their text and spans, but no tags.
    bool has_spans = text.words != NULL && text.tags != NULL;
    // A "label" beside them is that of the whole text.
    if (has_spans && flags->tokens == NULL && flags->tags == NULL && words.tags != NULL &&
        strcmp(words.tags, "label") == 0 && !may_name_tags_or_spans(text.tags)) {
        return text;
    }
    bool prefers_words = words.words != NULL ? words.tags != NULL || !has_spans
                                             : words.tags != NULL && text.tags == NULL;
    if (flags->tokens != NULL || flags->tags != NULL || prefers_words) {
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

// ---- A sentence in each row

// The first row with any labels shows the layout. If there is none, the columns' names stand.
static bool learn_layout(wp_table_input *input, bool may_be_tags, wp_layout_search *search,
                         wp_error *error)
{
    wp_table_batch batch = {0};
    wp_sentence_reader reader = {0};
    bool ok = true;
    for (bool ended = false; ok && !ended && !search->is_found;) {
        ok = wp_table_read(&input->table, WP_TABLE_SAMPLE_SIZE, &batch, &ended, error) &&
             wp_table_parse(&input->table, &input->selection, &batch, error);
        for (size_t row = 0; ok && !search->is_found && row < batch.row_count; row++) {
            wp_cell cell = batch.cells[row * input->selection.count + WP_TAGS_CELL];
            ok = wp_search_layout(&reader, cell, may_be_tags, search, error);
        }
    }
    input->layout = search->is_found ? search->layout : input->layout;
    wp_sentence_reader_free(&reader);
    wp_table_batch_free(&batch);
    wp_table_rewind(&input->table);
    return ok;
}

static bool refuse_without_text(const wp_table *table, wp_error *error)
{
    wp_error_set(error, WP_ERROR_DATA, 0, "no column is obviously the text, so give --text");
    return wp_table_fail_listing(table, error);
}

// A project of Label Studio names the keys of its data freely. Without "text", the only one will
// do. Tasks that are yet to be imported have no annotations, so `name` may be "data" itself.
static bool find_studio_text(wp_table *table, wp_text *name, bool *is_only_key, wp_error *error)
{
    size_t column = WP_NO_COLUMN;
    if (!wp_table_select(table, wp_text_of(STUDIO_TEXT), false, &column, error)) {
        return false;
    }
    if (column != WP_NO_COLUMN) {
        *name = wp_text_of(STUDIO_TEXT);
        return true;
    }
    if (wp_text_is(*name, STUDIO_DATA)) {
        return true;
    }
    size_t keys = 0;
    for (size_t i = 0; i < table->column_count; i++) {
        if (wp_text_starts_with(table->names[i], wp_text_of(STUDIO_DATA "."))) {
            *name = table->names[i];
            keys++;
        }
    }
    *is_only_key = keys == 1;
    return *is_only_key || refuse_without_text(table, error);
}

static bool select_from_rows(const wp_tag_columns *flags, wp_table_input *input, wp_error *error)
{
    wp_table *table = &input->table;
    size_t *columns = input->selection.columns;
    bool needs_tags = input->split != WP_SPLIT_PREDICT;
    roles found = find_roles(flags, &table->index);
    if (table->options.has_loose_rows && !needs_tags) {
        found.tags = NULL;
    }
    input->layout = found.layout;
    if (found.words == NULL || (found.tags == NULL && needs_tags)) {
        wp_error_set(error, WP_ERROR_DATA, 0,
                     "no column is obviously the %s, so give --tokens and --tags, or --text and "
                     "--spans",
                     found.words == NULL ? "words" : "tags");
        return wp_table_fail_listing(table, error);
    }
    wp_text words = wp_text_of(found.words);
    bool may_be_studio = flags->text == NULL && flags->tokens == NULL &&
                         wp_text_starts_with(words, wp_text_of(STUDIO_DATA));
    bool is_only_key = false;
    if (may_be_studio && !find_studio_text(table, &words, &is_only_key, error)) {
        return false;
    }
    if (!wp_table_select_texts(table, words, &columns[WP_WORDS_CELL], error) ||
        (found.tags != NULL && !wp_table_select(table, wp_text_of(found.tags), needs_tags,
                                                &columns[WP_TAGS_CELL], error))) {
        return false;
    }
    if (found.layout == WP_WORDS_AND_TAGS) {
        return true;
    }
    bool has_verdicts = needs_tags && wp_name_index_has(&table->index, "answer");
    if (has_verdicts &&
        !wp_table_select(table, wp_text_of("answer"), true, &columns[WP_VERDICT_CELL], error)) {
        return false;
    }
    wp_layout_search search = {0};
    bool may_be_tags = flags->spans == NULL && may_name_tags_or_spans(found.tags);
    if (columns[WP_TAGS_CELL] != WP_NO_COLUMN &&
        !learn_layout(input, may_be_tags, &search, error)) {
        return false;
    }
    // In another tool's file, the only key of "data" may be anything.
    bool is_studio = search.is_found ? search.layout == WP_TEXT_AND_ANNOTATIONS
                                     : wp_name_index_has(&table->index, STUDIO_PREDICTIONS);
    return !is_only_key || is_studio || refuse_without_text(table, error);
}

// ---- A word in each row

static bool refuse_without_tags(const wp_table *table, wp_conll_roles found, wp_error *error)
{
    if (table->column_count == 1) {
        return wp_fail(error, WP_ERROR_DATA,
                       "%s has no tags: each line needs a word and its tag, with a tab, a space, a "
                       "comma or a semicolon between them",
                       table->name);
    }
    if (found.rival_tags != WP_NO_COLUMN) {
        return wp_fail(error, WP_ERROR_DATA,
                       "%s: columns %zu and %zu both look like the tags; choose with --tags",
                       table->name, found.tags + 1, found.rival_tags + 1);
    }
    return wp_fail(error, WP_ERROR_DATA,
                   "%s: no column looks like tags; give its name or number with --tags",
                   table->name);
}

static bool select_from_words(const wp_tag_columns *flags, wp_table_input *input, wp_error *error)
{
    wp_table *table = &input->table;
    wp_conll_roles found = wp_conll_roles_of(table);
    if (found.is_prose && flags->tokens == NULL && flags->tags == NULL) {
        return wp_fail(error, WP_ERROR_DATA,
                       "%s looks like plain text; put its sentences in a table under \"text\", or "
                       "if each line is a word with its tag, give --tokens and --tags",
                       table->name);
    }
    size_t *words = &input->selection.columns[WP_WORDS_CELL];
    size_t *tags = &input->selection.columns[WP_TAGS_CELL];
    bool needs_tags = input->split != WP_SPLIT_PREDICT;
    *words = found.words;
    *tags = found.rival_tags == WP_NO_COLUMN ? found.tags : WP_NO_COLUMN;
    if ((flags->tokens != NULL &&
         !wp_table_select(table, wp_text_of(flags->tokens), true, words, error)) ||
        (flags->tags != NULL &&
         !wp_table_select(table, wp_text_of(flags->tags), needs_tags, tags, error))) {
        return false;
    }
    return *tags != WP_NO_COLUMN || !needs_tags || refuse_without_tags(table, found, error);
}

// ---- Opening

bool wp_tag_select_columns(void *context, wp_table_input *input, wp_error *error)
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
    if (!(table->format == &wp_conll_format ? select_from_words : select_from_rows)(flags, input,
                                                                                    error)) {
        return false;
    }
    size_t *columns = input->selection.columns;
    if (columns[WP_WORDS_CELL] == columns[WP_TAGS_CELL]) {
        wp_error_set(error, WP_ERROR_DATA, 0,
                     "column %zu would be both the words and the tags, so give --tokens and --tags",
                     columns[WP_TAGS_CELL] + 1);
        return wp_table_fail_listing(table, error);
    }
    return wp_kept_select(flags->keep, table, columns + WP_FIRST_KEPT_CELL, error);
}

// Only the reader of separated values knows other quotes and escapes.
static bool may_be_conll(const wp_tag_columns *flags, const wp_table_options *options)
{
    return flags->text == NULL && flags->spans == NULL && options->quote == '"' &&
           options->escape == 0 && options->separator != WP_NO_SEPARATOR;
}

void wp_tag_table_options(const wp_tag_columns *columns, wp_table_options *options)
{
    options->recognize = recognize;
    options->context = columns;
    // Spans may come with a verdict, whose column no flag names.
    options->needs_all_columns = columns->tokens != NULL && columns->tags != NULL;
    options->text_format = may_be_conll(columns, options) ? &wp_conll_format : NULL;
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
    wp_fit_default_length(job, tables->tokenizer, &tagger->shape.max_seq_length);
    wp_tag_table_options(&settings->columns, &tables->options);
    return wp_table_conversion_open(tables, wp_tag_select_columns, &settings->columns, error);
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
        if (row->cells[WP_WORDS_CELL].kind == WP_CELL_ABSENT &&
            row->cells[WP_TAGS_CELL].text.length > 0 &&
            input->table.options.bad_rows != WP_BAD_ROWS_SKIP) {
            wp_text key = input->table.names[input->selection.columns[WP_WORDS_CELL]];
            wp_error_set(error, WP_ERROR_DATA, 0, "this row has no key \"%.*s\"",
                         wp_quoted_length(key), key.data);
            return wp_rows_fail_at(rows, row->line, error);
        }
        return wp_sentence_read(reader, row->cells, (wp_sentence_layout)input->layout, sentence,
                                error) ||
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
