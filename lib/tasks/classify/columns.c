#include "tasks/classify/columns.h"

#include "base/number.h"
#include "base/text.h"
#include "convert/kept.h"

// The names in GLUE, SuperGLUE and the popular Kaggle sets, the surest first.
static const char *const OBVIOUS_TEXTS[][2] = {
    {"text", "text_pair"},
    {"text_a", "text_b"},
    {"text1", "text2"},
    {"sentence1", "sentence2"},
    {"sentence_a", "sentence_b"},
    {"premise", "hypothesis"},
    {"question1", "question2"},
    {"#1 String", "#2 String"},
    {"question", "sentence"},
    {"question", "passage"},
    {"text", NULL},
    {"sentence", NULL},
    {"review", NULL},
    {"comment_text", NULL},
    {"question_text", NULL},
    {"tweet", NULL},
    {"phrase", NULL},
    {"content", NULL},
    {"comment", NULL},
    {"message", NULL},
};

// Beside the names of those pairs, these are likely to be a second text.
static const char *const OTHER_TEXTS[] = {"context", "query",    "answer",
                                          "claim",   "evidence", "sentence_pair"};

static const char *const OBVIOUS_LABELS[] = {
    "label",     "labels",       "gold_label", "target",   "class",
    "sentiment", "is_duplicate", "Quality",    "category", "score",
};

size_t wp_label_column_count(const wp_column_flags *flags)
{
    return wp_max(wp_list_count(flags->label), 1);
}

// Fills in what the flags leave open. A pair is guessed only together with its first text.
static wp_column_flags complete(wp_column_flags flags, const wp_name_index *columns)
{
    for (size_t i = 0; flags.text == NULL && i < WP_COUNT_OF(OBVIOUS_TEXTS); i++) {
        const char *pair = OBVIOUS_TEXTS[i][1];
        if (wp_name_index_has(columns, OBVIOUS_TEXTS[i][0]) &&
            (pair == NULL || wp_name_index_has(columns, pair))) {
            flags.text = OBVIOUS_TEXTS[i][0];
            flags.text_pair = flags.text_pair != NULL ? flags.text_pair : pair;
        }
    }
    for (size_t i = 0;
         flags.label == NULL && !flags.has_no_label && i < WP_COUNT_OF(OBVIOUS_LABELS); i++) {
        if (wp_name_index_has(columns, OBVIOUS_LABELS[i])) {
            flags.label = OBVIOUS_LABELS[i];
        }
    }
    return flags;
}

// A number says nothing about which row is the header: any row could hold it.
static size_t count_known(const wp_name_index *columns, wp_text name)
{
    int64_t number = 0;
    size_t column = 0;
    return !wp_parse_integer(name, &number) && wp_name_index_find(columns, name, &column) > 0;
}

size_t wp_columns_recognize(const void *flags, const wp_name_index *columns)
{
    wp_column_flags wanted = complete(*(const wp_column_flags *)flags, columns);
    if (wanted.text == NULL || count_known(columns, wp_text_of(wanted.text)) == 0) {
        return 0;
    }
    size_t known = 1 + (size_t)wp_name_index_has(columns, wanted.text_pair);
    wp_text name;
    for (const char *rest = wanted.label; wp_list_next(&rest, &name);) {
        known += count_known(columns, name);
    }
    return known;
}

static bool fail_unnamed(const wp_table *table, const char *what, wp_error *error)
{
    wp_error_set(error, WP_ERROR_DATA, 0, "no column is obviously the %s, so give --%s%s", what,
                 what,
                 table->names != NULL && table->header_line > 0
                     ? " (and --header=false if there is no header)"
                     : "");
    return wp_table_fail_listing(table, error);
}

bool wp_columns_are_obvious(const wp_name_index *columns)
{
    wp_column_flags found = complete((wp_column_flags){0}, columns);
    return found.text != NULL || found.label != NULL;
}

// The name, if the table has such a column and the selection does not. Otherwise NULL.
static const char *if_unused(const wp_table *table, const wp_selection *selection, const char *name)
{
    size_t column = WP_NO_COLUMN;
    bool is_unused =
        name != NULL && wp_name_index_find(&table->index, wp_text_of(name), &column) > 0;
    for (size_t i = 0; is_unused && i < selection->count; i++) {
        is_unused = selection->columns[i] != column;
    }
    return is_unused ? name : NULL;
}

static const char *find_second_text(const wp_table *table, const wp_selection *selection)
{
    const char *found = NULL;
    for (size_t i = 0; found == NULL && OBVIOUS_TEXTS[i][1] != NULL; i++) {
        found = if_unused(table, selection, OBVIOUS_TEXTS[i][1]);
        found = found != NULL ? found : if_unused(table, selection, OBVIOUS_TEXTS[i][0]);
    }
    for (size_t i = 0; found == NULL && i < WP_COUNT_OF(OTHER_TEXTS); i++) {
        found = if_unused(table, selection, OTHER_TEXTS[i]);
    }
    return found;
}

// `text` is the name that was guessed.
static bool check_guess(wp_table *table, const wp_selection *selection, const char *text,
                        wp_error *error)
{
    bool is_pair = selection->columns[WP_TEXT_PAIR_CELL] != WP_NO_COLUMN;
    const char *second = is_pair ? NULL : find_second_text(table, selection);
    if (second != NULL &&
        !wp_table_warn(table, error,
                       "column \"%s\": this may be a second text, but is not used; give "
                       "--text_pair to use it, or --text=%s to confirm one text",
                       second, text)) {
        return false;
    }
    bool has_one_name = !is_pair && selection->columns[WP_FIRST_LABEL_CELL] == WP_NO_COLUMN;
    return table->title_rows == 0 || !(table->has_wide_title || has_one_name) ||
           wp_table_warn(table, error,
                         "line %zu: this row is taken for the header since it holds \"%s\", which "
                         "leaves out the %zu above it; name the column with --text",
                         table->header_line, text, table->title_rows);
}

static bool lists_a_name(const char *list)
{
    int64_t number = 0;
    wp_text item;
    while (wp_list_next(&list, &item)) {
        if (!wp_parse_integer(item, &number)) {
            return true;
        }
    }
    return false;
}

// A name that the user gave, and the first row has, shows that row to be the header.
static bool is_header_named(const wp_column_flags *flags, const wp_selection *selection)
{
    return lists_a_name(flags->text_pair) || lists_a_name(flags->keep) ||
           (lists_a_name(flags->label) && selection->columns[WP_FIRST_LABEL_CELL] != WP_NO_COLUMN);
}

// Under the header `text,1`, --text=1 --label=2 can only mean the first and the second column.
static void prefer_position(const wp_table *table, int64_t text_number, size_t *columns)
{
    if (columns[WP_TEXT_CELL] == columns[WP_FIRST_LABEL_CELL] && text_number >= 1 &&
        (uint64_t)text_number <= table->column_count && table->header_line > 0 &&
        (table->options.is_header_certain || wp_columns_are_obvious(&table->index))) {
        columns[WP_TEXT_CELL] = (size_t)text_number - 1;
    }
}

// Rows to predict need no label, so they do without such a one.
static bool separate_labels(const wp_table *table, wp_selection *selection, size_t label_count,
                            bool needs_label, wp_error *error)
{
    size_t *columns = selection->columns;
    for (size_t *label = columns + WP_FIRST_LABEL_CELL; label_count-- > 0; label++) {
        if (*label == WP_NO_COLUMN ||
            (*label != columns[WP_TEXT_CELL] && *label != columns[WP_TEXT_PAIR_CELL])) {
            continue;
        }
        if (needs_label) {
            wp_error_set(
                error, WP_ERROR_DATA, 0,
                "column %zu would be both a text and the label; check --text and --label%s",
                *label + 1,
                table->names != NULL && table->header_line > 0
                    ? ", and give --header=false if there is no header"
                    : "");
            return wp_table_fail_listing(table, error);
        }
        *label = WP_NO_COLUMN;
    }
    return true;
}

bool wp_columns_select(const wp_column_flags *flags, wp_table *table, bool needs_label,
                       wp_selection *selection, wp_error *error)
{
    size_t label_count = wp_label_column_count(flags);
    if (!wp_selection_init(selection,
                           WP_FIRST_LABEL_CELL + label_count + wp_list_count(flags->keep), error)) {
        return false;
    }
    selection->first_list = WP_FIRST_LABEL_CELL;
    selection->keeps_quoted_blanks = !needs_label;
    if (table->column_count == 0) {
        return true;
    }
    wp_column_flags wanted = complete(*flags, &table->index);
    if (wanted.text == NULL && table->names == NULL && table->column_count == 1) {
        wanted.text = "1";
    }
    if (wanted.text == NULL || (wanted.label == NULL && needs_label)) {
        return fail_unnamed(table, wanted.text == NULL ? "text" : "label", error);
    }
    size_t *columns = selection->columns;
    bool ok =
        wp_table_select(table, wp_text_of(wanted.text), true, &columns[WP_TEXT_CELL], error) &&
        (wanted.text_pair == NULL || wp_table_select(table, wp_text_of(wanted.text_pair), true,
                                                     &columns[WP_TEXT_PAIR_CELL], error));
    size_t *label = &columns[WP_FIRST_LABEL_CELL];
    wp_text name;
    for (const char *rest = wanted.label; ok && wp_list_next(&rest, &name);) {
        ok = wp_table_select(table, name, needs_label, label++, error);
    }
    int64_t number = 0;
    bool is_numbered = wp_parse_integer(wp_text_of(wanted.text), &number);
    if (ok && is_numbered) {
        prefer_position(table, number, columns);
    }
    bool is_guessed = flags->text == NULL || flags->is_text_default;
    return ok && wp_table_require_texts(table, columns[WP_TEXT_CELL], error) &&
           wp_table_require_texts(table, columns[WP_TEXT_PAIR_CELL], error) &&
           separate_labels(table, selection, label_count, needs_label, error) &&
           wp_kept_select(flags->keep, table, columns + WP_FIRST_LABEL_CELL + label_count, error) &&
           (!is_numbered || is_header_named(flags, selection) ||
            wp_columns_check_first_row(table, selection, error)) &&
           (!is_guessed || check_guess(table, selection, wanted.text, error));
}

bool wp_columns_compare(const wp_column_flags *flags, const wp_table *earlier,
                        const wp_selection *earlier_selection, wp_table *table,
                        const wp_selection *selection, wp_error *error)
{
    static const char *const roles[] = {"text", "text_pair", "label"};
    size_t count = earlier->names != NULL && table->names != NULL
                       ? WP_FIRST_LABEL_CELL + wp_label_column_count(flags)
                       : 0;
    for (size_t i = 0, warnings = 0; i < count && warnings < WP_COUNT_OF(roles); i++) {
        if (earlier_selection->columns[i] == WP_NO_COLUMN ||
            selection->columns[i] == WP_NO_COLUMN) {
            continue;
        }
        wp_text there = earlier->names[earlier_selection->columns[i]];
        wp_text here = table->names[selection->columns[i]];
        const char *role = roles[wp_min(i, WP_FIRST_LABEL_CELL)];
        if (wp_names_are_alike(here, there)) {
            continue;
        }
        warnings++;
        if (!wp_table_warn(table, error,
                           "column \"%.*s\": this is taken for the %s, which in %s is \"%.*s\"; "
                           "name one column for all files with --%s",
                           wp_quoted_length(here), here.data, role, earlier->name,
                           wp_quoted_length(there), there.data, role)) {
            return false;
        }
    }
    return true;
}
