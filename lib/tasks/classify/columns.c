#include "tasks/classify/columns.h"

#include "base/number.h"
#include "base/text.h"
#include "convert/kept.h"

// The names in GLUE, SuperGLUE and the popular Kaggle sets, the surest first.
static const char *const USUAL_PAIRS[][2] = {
    {"text", "text_pair"},      {"text_a", "text_b"},         {"text1", "text2"},
    {"sentence1", "sentence2"}, {"sentence_a", "sentence_b"}, {"premise", "hypothesis"},
    {"question1", "question2"}, {"#1 String", "#2 String"},   {"question", "sentence"},
    {"question", "passage"},
};
static const char *const USUAL_TEXTS[] = {
    "text",    "sentence", "review",  "comment_text", "question_text", "tweet", "phrase",
    "content", "comment",  "message", NULL,
};
// Beside the names of the pairs, these suggest a second text.
static const char *const SECOND_TEXTS[] = {
    "context", "query", "answer", "claim", "evidence", "sentence_pair", NULL,
};
static const char *const SURE_LABELS[] = {"label", "labels", "gold_label", NULL};
// These count only in a table that has none of the sure ones.
static const char *const LIKELY_LABELS[] = {
    "target", "class", "sentiment", "is_duplicate", "Quality", "category", "score", NULL,
};

size_t wp_label_column_count(const wp_column_flags *flags)
{
    return wp_max(wp_list_count(flags->label), 1);
}

// The first of the names that is a column's, or else the NULL that ends them.
static const char *const *find_name(const char *const *names, const wp_name_index *columns)
{
    while (*names != NULL && !wp_name_index_has(columns, *names)) {
        names++;
    }
    return names;
}

static const char *const *find_label(const wp_name_index *columns)
{
    const char *const *sure = find_name(SURE_LABELS, columns);
    return *sure != NULL ? sure : find_name(LIKELY_LABELS, columns);
}

const char *wp_usual_label(const wp_name_index *columns)
{
    return *find_label(columns);
}

// Fills in what the flags leave open. A second text is chosen only together with its first.
static wp_column_flags complete(wp_column_flags flags, const wp_name_index *columns)
{
    for (size_t i = 0; flags.text == NULL && i < WP_COUNT_OF(USUAL_PAIRS); i++) {
        const char *const *pair = USUAL_PAIRS[i];
        if (wp_name_index_has(columns, pair[0]) && wp_name_index_has(columns, pair[1])) {
            flags.text = pair[0];
            flags.text_pair = flags.text_pair != NULL ? flags.text_pair : pair[1];
        }
    }
    if (flags.text == NULL) {
        flags.text = *find_name(USUAL_TEXTS, columns);
    }
    if (flags.label == NULL) {
        flags.label = wp_usual_label(columns);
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

static bool fail_unnamed(const wp_table *table, const char *role, wp_error *error)
{
    wp_error_set(error, WP_ERROR_DATA, 0, "no column is obviously the %s, so give --%s%s", role,
                 role, table->may_lack_header ? " (and --header=false if there is no header)" : "");
    return wp_table_fail_listing(table, error);
}

// WP_NO_COLUMN for NULL too.
static size_t column_named(const wp_table *table, const char *name)
{
    size_t column = WP_NO_COLUMN;
    if (name != NULL) {
        wp_name_index_find(&table->index, wp_text_of(name), &column);
    }
    return column;
}

static bool is_unused(const wp_table *table, const wp_selection *selection, const char *name)
{
    size_t column = column_named(table, name);
    for (size_t i = 0; i < selection->count; i++) {
        if (selection->columns[i] == column) {
            return false;
        }
    }
    return column != WP_NO_COLUMN;
}

// The first of the names whose column is not selected, or NULL.
static const char *find_unused(const wp_table *table, const wp_selection *selection,
                               const char *const *names)
{
    while (*names != NULL && !is_unused(table, selection, *names)) {
        names++;
    }
    return *names;
}

static const char *find_second_text(const wp_table *table, const wp_selection *selection,
                                    const char *text)
{
    for (size_t i = 0; i < WP_COUNT_OF(USUAL_PAIRS); i++) {
        const char *const pair[] = {USUAL_PAIRS[i][1], USUAL_PAIRS[i][0], NULL};
        const char *second = find_unused(table, selection, pair);
        if (second != NULL) {
            return second;
        }
    }
    const char *second = find_unused(table, selection, SECOND_TEXTS);
    if (second == NULL && strcmp(text, "text") != 0) {
        second = find_unused(table, selection, USUAL_TEXTS);
    }
    return second;
}

// For a single text whose column the user did not name.
static bool check_usual_text(const wp_table *table, const wp_selection *selection, const char *text,
                             wp_error *error)
{
    const char *second = find_second_text(table, selection, text);
    if (second != NULL) {
        wp_error_set(error, WP_ERROR_DATA, 0,
                     "\"%s\" may be a second text; give --text_pair='%s' to use it, or --text=%s "
                     "for one text",
                     second, second, text);
        return wp_table_fail_listing(table, error);
    }
    // In a single column, a title and a header look just like two texts.
    if (table->title_rows > 0 && table->column_count == 1) {
        return wp_fail(error, WP_ERROR_DATA,
                       "%s, line %zu: \"%s\" may be the header or a text; give --text=%s to leave "
                       "out the rows above it, or else --text=1 and --header=true or false",
                       table->name, table->header_line, text, text);
    }
    return true;
}

static bool check_usual_label(const wp_table *table, const wp_selection *selection, wp_error *error)
{
    const char *const *label = find_label(&table->index);
    const char *rival = *label != NULL ? find_unused(table, selection, label + 1) : NULL;
    if (rival == NULL) {
        return true;
    }
    wp_error_set(error, WP_ERROR_DATA, 0, "\"%s\" or \"%s\" may be the label, so give --label",
                 *label, rival);
    return wp_table_fail_listing(table, error);
}

static bool lists_a_name(const wp_table *table, const char *list)
{
    wp_text name;
    while (wp_list_next(&list, &name)) {
        if (count_known(&table->index, name) > 0) {
            return true;
        }
    }
    return false;
}

// Whether a name shows that the first row is the header: one from a flag, or the usual one for a
// column that was given by its number.
static bool is_header_named(const wp_column_flags *wanted, const wp_table *table,
                            const size_t *columns)
{
    const char *const lists[] = {wanted->text_pair, wanted->label, wanted->keep};
    for (size_t i = 0; i < WP_COUNT_OF(lists); i++) {
        if (lists_a_name(table, lists[i])) {
            return true;
        }
    }
    wp_column_flags usual = complete((wp_column_flags){0}, &table->index);
    if (usual.label != NULL && column_named(table, usual.label) == columns[WP_FIRST_LABEL_CELL]) {
        return true;
    }
    return count_known(&table->index, wp_text_of(wanted->text)) > 0 ||
           column_named(table, usual.text) == columns[WP_TEXT_CELL];
}

static bool select_text(wp_table *table, const char *name, size_t *column, wp_error *error)
{
    return name == NULL || (wp_table_select(table, wp_text_of(name), true, column, error) &&
                            wp_table_require_texts(table, *column, error));
}

// A text cannot be its own label. That is an error, unless the rows need no label.
static bool select_labels(wp_table *table, const char *list, bool needs_label, size_t *columns,
                          wp_error *error)
{
    wp_text name;
    for (size_t *label = columns + WP_FIRST_LABEL_CELL; wp_list_next(&list, &name); label++) {
        if (!wp_table_select(table, name, needs_label, label, error)) {
            return false;
        }
        if (*label != columns[WP_TEXT_CELL] && *label != columns[WP_TEXT_PAIR_CELL]) {
            continue;
        }
        if (needs_label) {
            wp_error_set(
                error, WP_ERROR_DATA, 0,
                "column %zu would be both a text and the label; check --text and --label%s",
                *label + 1,
                table->may_lack_header ? ", and give --header=false if there is no header" : "");
            return wp_table_fail_listing(table, error);
        }
        *label = WP_NO_COLUMN;
    }
    return true;
}

bool wp_columns_select(const wp_column_flags *flags, wp_table *table, bool needs_label,
                       wp_selection *selection, wp_error *error)
{
    size_t first_kept = WP_FIRST_LABEL_CELL + wp_label_column_count(flags);
    if (!wp_selection_init(selection, first_kept + wp_list_count(flags->keep), error)) {
        return false;
    }
    selection->first_list = WP_FIRST_LABEL_CELL;
    selection->keeps_blank_rows = !needs_label;
    if (table->column_count == 0) {
        return true;
    }
    wp_column_flags wanted =
        table->options.has_loose_rows ? *flags : complete(*flags, &table->index);
    if (wanted.text == NULL && table->names == NULL && table->column_count == 1) {
        wanted.text = "1";
    }
    if (wanted.text == NULL) {
        return fail_unnamed(table, "text", error);
    }
    if (wanted.label == NULL && needs_label) {
        return fail_unnamed(table, "label", error);
    }

    size_t *columns = selection->columns;
    if (!select_text(table, wanted.text, &columns[WP_TEXT_CELL], error) ||
        !select_text(table, wanted.text_pair, &columns[WP_TEXT_PAIR_CELL], error) ||
        !select_labels(table, wanted.label, needs_label, columns, error) ||
        !wp_kept_select(flags->keep, table, columns + first_kept, error)) {
        return false;
    }

    if (table->may_lack_header && !is_header_named(&wanted, table, columns)) {
        return wp_table_fail_header(table, error);
    }
    if (flags->label == NULL && wanted.label != NULL &&
        !check_usual_label(table, selection, error)) {
        return false;
    }
    if (flags->text == NULL && wanted.text_pair == NULL) {
        return check_usual_text(table, selection, wanted.text, error);
    }
    return true;
}

bool wp_columns_compare(const wp_column_flags *flags, const wp_table *earlier,
                        const wp_selection *earlier_selection, const wp_table *table,
                        const wp_selection *selection, wp_error *error)
{
    if (earlier->names == NULL || table->names == NULL) {
        return true;
    }
    const char *const roles[] = {"text", "text_pair", "label"};
    const char *const given[] = {flags->text, flags->text_pair, flags->label};
    for (size_t i = 0; i < WP_FIRST_LABEL_CELL + wp_label_column_count(flags); i++) {
        if (earlier_selection->columns[i] == WP_NO_COLUMN ||
            selection->columns[i] == WP_NO_COLUMN) {
            continue;
        }
        wp_text there = earlier->names[earlier_selection->columns[i]];
        wp_text here = table->names[selection->columns[i]];
        size_t role = wp_min(i, WP_FIRST_LABEL_CELL);
        // A column that is given by its number may have another name, but must not have moved.
        bool is_renamed = given[role] != NULL && count_known(&table->index, there) == 0;
        if (!wp_names_are_alike(here, there) && !is_renamed) {
            return wp_fail(error, WP_ERROR_DATA,
                           "%s: the %s would be \"%.*s\", but in %s it is \"%.*s\"; give --%s with "
                           "a name or a number that suits all files",
                           table->name, roles[role], wp_quoted_length(here), here.data,
                           earlier->name, wp_quoted_length(there), there.data, roles[role]);
        }
    }
    return true;
}

void wp_columns_adjust_options(const wp_column_flags *flags, wp_table_options *options)
{
    options->recognize = wp_columns_recognize;
    options->context = flags;
    options->needs_all_columns = flags->text != NULL && flags->label != NULL;
}
