// Selects a table's columns by name or by number.
#include "base/number.h"
#include "base/text.h"
#include "input/table.h"

#include <stdlib.h>

bool wp_selection_init(wp_selection *selection, size_t count, wp_error *error)
{
    *selection =
        (wp_selection){calloc(wp_max(count, 1), sizeof *selection->columns), .count = count};
    if (selection->columns == NULL) {
        return wp_fail_memory(error);
    }
    for (size_t i = 0; i < count; i++) {
        selection->columns[i] = WP_NO_COLUMN;
    }
    return true;
}

bool wp_column_describe(const wp_table *table, size_t column, wp_buffer *out, wp_error *error)
{
    if (table->names == NULL) {
        return wp_buffer_printf(out, error, "%zu", column + 1);
    }
    wp_text name = wp_text_strip(table->names[column]);
    return wp_buffer_printf(out, error, "\"%.*s\"", wp_quoted_length(name), name.data);
}

bool wp_table_fail_listing(const wp_table *table, wp_error *error)
{
    wp_error cause = *error;
    wp_buffer list = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < table->column_count && list.length < sizeof cause.message; i++) {
        ok = wp_buffer_printf(&list, error, "%s", i == 0 ? "" : ", ") &&
             wp_column_describe(table, i, &list, error);
    }
    if (ok && list.length == 0) {
        wp_error_set(error, cause.status, 0, "%s is empty", table->name);
    } else if (ok && table->file == NULL) {
        wp_error_set(error, cause.status, 0, "%s: %s; the columns are %s", table->name,
                     cause.message, list.data);
    } else if (ok) {
        bool has_apostrophe = wp_text_starts_with(wp_buffer_text(&list), wp_text_of("\"'"));
        wp_error_set(error, cause.status, 0, "%s, line %zu: %s; the columns are %s%s", table->name,
                     wp_max(table->header_line, 1), cause.message, list.data,
                     has_apostrophe ? "; if ' encloses fields, give --quote_char=\"'\"" : "");
    }
    wp_buffer_free(&list);
    return false;
}

// A name goes before a number, as pandas calls columns 0, 1 and so on. The keys of loose rows have
// no order to count in.
static bool find_column(wp_table *table, wp_text name, bool is_needed, size_t *column,
                        wp_error *error)
{
    int64_t number = 0;
    size_t matches = wp_name_index_find(&table->index, name, column);
    if (matches == 0 && !table->options.has_loose_rows && wp_parse_integer(name, &number) &&
        number >= 1 && (uint64_t)number <= table->column_count) {
        *column = (size_t)number - 1;
        return true;
    }
    if (matches == 0 && table->format->find_column != NULL) {
        if (!table->format->find_column(table, name, is_needed, error)) {
            return false;
        }
        matches = wp_name_index_find(&table->index, name, column);
    }
    if (matches > 1) {
        wp_error_set(error, WP_ERROR_DATA, 0, "%zu columns are named \"%.*s\", so give a number",
                     matches, wp_quoted_length(name), name.data);
        return wp_table_fail_listing(table, error);
    }
    if (matches == 0 && is_needed) {
        wp_error_set(error, WP_ERROR_DATA, 0, "there is no column \"%.*s\"", wp_quoted_length(name),
                     name.data);
        return wp_table_fail_listing(table, error);
    }
    return true;
}

bool wp_table_select(wp_table *table, wp_text name, bool is_needed, size_t *column, wp_error *error)
{
    return find_column(table, name, is_needed, column, error) &&
           (*column == WP_NO_COLUMN || table->format->use_column == NULL ||
            table->format->use_column(table, *column, error));
}

static wp_column_type type_of(const wp_table *table, size_t column)
{
    return column != WP_NO_COLUMN && table->format->type_of_column != NULL
               ? table->format->type_of_column(table, column)
               : (wp_column_type){WP_CELL_ABSENT, NULL};
}

const wp_strings *wp_table_class_names(const wp_table *table, size_t column)
{
    return type_of(table, column).class_names;
}

// Lists and structs are refused as they are parsed, in every format.
bool wp_table_require_texts(const wp_table *table, size_t column, wp_error *error)
{
    wp_cell_kind kind = type_of(table, column).kind;
    if (kind != WP_CELL_NUMBER && kind != WP_CELL_BOOLEAN) {
        return true;
    }
    wp_text name = table->names[column];
    wp_error_set(error, WP_ERROR_DATA, 0, "the column \"%.*s\" holds %s, where texts are needed",
                 wp_quoted_length(name), name.data,
                 kind == WP_CELL_NUMBER ? "numbers" : "booleans");
    return wp_table_fail_listing(table, error);
}

bool wp_table_fail_header(const wp_table *table, wp_error *error)
{
    return wp_fail(error, WP_ERROR_DATA,
                   "%s, line %zu: this row may be the header or data; give --header=true if it "
                   "holds the columns' names, or else --header=false",
                   table->name, table->header_line);
}

bool wp_table_select_texts(wp_table *table, wp_text name, size_t *column, wp_error *error)
{
    if (!wp_table_select(table, name, true, column, error) ||
        !wp_table_require_texts(table, *column, error)) {
        return false;
    }
    int64_t number = 0;
    if (table->may_lack_header && wp_parse_integer(name, &number) &&
        !wp_names_are_alike(table->names[*column], wp_text_of("text"))) {
        return wp_table_fail_header(table, error);
    }
    return true;
}
