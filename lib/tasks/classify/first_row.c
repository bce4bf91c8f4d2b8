// Where columns are given by number, no name shows that the first row is a header.
#include "base/number.h"
#include "base/text.h"
#include "tasks/classify/columns.h"
#include "tasks/labels/labels.h"

typedef enum verdict {
    HEADER,
    DOUBTFUL,
    DATA,
} verdict;

// What the rows at the start of the file show.
typedef struct evidence {
    size_t rows;
    size_t numeric_labels;
    bool label_recurs; // The header's label is that of another row.
} evidence;

static bool is_number(wp_text text)
{
    wp_value value;
    return text.length > 0 && wp_label_kind_of(text, &value) != WP_LABELS_NAMED;
}

// Text without spaces, such as Chinese, counts as a word for each two characters beyond ASCII.
static size_t count_words(wp_text text)
{
    size_t spaces = 0;
    size_t ideographs = 0;
    for (size_t at = 0; at < text.length; at++) {
        spaces += text.data[at] == ' ';
        ideographs += (uint8_t)text.data[at] >= 0xE0;
    }
    return wp_max(spaces + 1, ideographs / 2);
}

static bool looks_like_sentence(wp_text text)
{
    return count_words(text) > 2 ||
           (text.length > 0 && strchr(".!?", text.data[text.length - 1]) != NULL);
}

// A survey names its columns with questions.
static bool looks_like_statement(wp_text text)
{
    return looks_like_sentence(text) && text.data[text.length - 1] != '?';
}

// pandas calls columns 0, 1 and so on, perhaps after an index that has no name.
static bool has_numbered_columns(const wp_table *table)
{
    size_t first = table->names[0].length == 0;
    int64_t number = 0;
    for (size_t i = first; i < table->column_count; i++) {
        if (!wp_parse_integer(table->names[i], &number) || number != (int64_t)(i - first)) {
            return false;
        }
    }
    return true;
}

// A fault in these rows is left for the pass that converts them.
static bool gather_evidence(wp_table *table, const wp_selection *selection, wp_text label,
                            evidence *found, wp_error *error)
{
    wp_table_batch batch = {0};
    bool ended = false;
    bool ok = wp_table_read(table, WP_TABLE_SAMPLE_SIZE, &batch, &ended, error) &&
              (wp_table_parse(table, selection, &batch, error) || error->status == WP_ERROR_DATA);
    for (; ok && found->rows < batch.row_count; found->rows++) {
        const wp_cell *cells = batch.cells + found->rows * selection->count;
        wp_text value = wp_text_strip(cells[WP_FIRST_LABEL_CELL].text);
        found->numeric_labels += is_number(value);
        found->label_recurs |= value.length > 0 && wp_text_equal(value, label);
    }
    wp_table_batch_free(&batch);
    wp_table_rewind(table);
    return ok;
}

static bool has_common_name(const wp_table *table)
{
    return wp_has_common_name(&table->index) || wp_columns_are_obvious(&table->index);
}

static bool any_cell(const wp_table *table, bool (*test)(wp_text))
{
    for (size_t i = 0; i < table->column_count; i++) {
        if (test(wp_text_strip(table->names[i]))) {
            return true;
        }
    }
    return false;
}

// A header may well be `text,1` above the labels 0 and 1, or `What did it say?,spam` above spam and
// ham. Only a statement beside a label that is a number and recurs shows the row to be data.
static verdict judge(const wp_table *table, wp_text text, wp_text label, evidence found)
{
    if (found.label_recurs || is_number(label)) {
        bool is_data = found.label_recurs && is_number(label) &&
                       any_cell(table, looks_like_statement) && !has_common_name(table);
        return is_data ? DATA : DOUBTFUL;
    }
    if ((label.length > 0 && 2 * found.numeric_labels > found.rows) ||
        wp_columns_are_obvious(&table->index)) {
        return HEADER;
    }
    // Only the words themselves tell `body,mood` from a short text with a rare label.
    return has_common_name(table) && !looks_like_sentence(text) && !any_cell(table, is_number)
               ? HEADER
               : DOUBTFUL;
}

bool wp_columns_check_first_row(wp_table *table, const wp_selection *selection, wp_error *error)
{
    if (!wp_table_assumes_header(table) || has_numbered_columns(table)) {
        return true;
    }
    size_t label_column = selection->columns[WP_FIRST_LABEL_CELL];
    wp_text text = wp_text_strip(table->names[selection->columns[WP_TEXT_CELL]]);
    wp_text label =
        label_column == WP_NO_COLUMN ? wp_text_of("") : wp_text_strip(table->names[label_column]);
    evidence found = {0};
    if (!gather_evidence(table, selection, label, &found, error)) {
        return false;
    }
    verdict first_row = judge(table, text, label, found);
    if (first_row == DATA) {
        return wp_fail(error, WP_ERROR_DATA,
                       "%s, line %zu: this row is data, and would be lost as the header; give "
                       "--header=false, or --header=true if it does hold the names",
                       table->name, table->header_line);
    }
    return first_row == HEADER || wp_table_doubt_header(table, error);
}
