// Tables of separated values: CSV, TSV and the like.
#include "base/text.h"
#include "input/blocks.h"
#include "input/csv_header.h"

typedef struct csv_table {
    wp_csv_header header;
    wp_csv_dialect dialect;
    wp_quote_check quotes;  // It has a fault if that is why quotes are read as text.
    size_t fewest_fields;   // That a row may have: the header's, up to its last name.
    wp_block_reader blocks; // It has no source until the first read.
} csv_table;

typedef struct csv_batch {
    wp_block block;
    wp_csv parser;
} csv_batch;

static void rewind_table(void *state)
{
    csv_table *self = state;
    wp_block_reader_free(&self->blocks);
    self->blocks = (wp_block_reader){0};
}

static void free_batch(void *state)
{
    csv_batch *rows = state;
    wp_buffer_free(&rows->block.text);
    wp_csv_free(&rows->parser);
}

static bool skip_lines(wp_source *text, size_t lines, wp_error *error)
{
    char byte = 0;
    for (size_t count = 1; lines > 0 && count > 0; lines -= byte == '\n') {
        if (!text->read(text, &byte, 1, &count, error)) {
            return false;
        }
    }
    return true;
}

static bool read_batch(wp_table *table, size_t size, wp_table_batch *batch, bool *ended,
                       wp_error *error)
{
    csv_table *self = table->state;
    csv_batch *rows = batch->state;
    bool is_first = self->blocks.source == NULL;
    if (is_first) {
        self->blocks = (wp_block_reader){
            .source = table->text,
            .cut = wp_cut_after_row,
            .context = &self->dialect,
            .limited = true,
            .place = {table->name, self->header.lines + 1, 1},
        };
    }
    self->blocks.size = size;
    batch->title_rows = is_first ? self->header.title_rows : 0;
    bool ok = (!is_first || skip_lines(table->text, self->header.lines, error)) &&
              wp_block_read(&self->blocks, &rows->block, error);
    *ended = self->blocks.ended;
    return ok;
}

// Such a CR ends the header, so all the rows up to the first LF would be lost among the names.
static bool has_lone_cr(wp_text name)
{
    name = wp_text_strip(name);
    for (size_t i = 0; i + 1 < name.length; i++) {
        if (name.data[i] == '\r' && name.data[i + 1] != '\r' && name.data[i + 1] != '\n') {
            return true;
        }
    }
    return false;
}

static bool add_columns(wp_table *table, const wp_csv *first_row, wp_error *error)
{
    csv_table *self = table->state;
    const wp_table_options *options = &table->options;
    self->fewest_fields = wp_csv_filled_count(first_row);
    table->header_line = wp_max(self->header.lines, 1);
    table->separator = self->header.separator;
    table->title_rows = self->header.title_rows;
    if (!options->has_header) {
        table->column_count = first_row->count;
        return true;
    }
    table->may_lack_header = !options->is_header_certain && !self->header.is_evident;
    for (size_t i = 0; i < first_row->count; i++) {
        if (has_lone_cr(first_row->fields[i])) {
            return wp_fail(error, WP_ERROR_DATA,
                           "%s: the header ends in CR, but the file has LF too; save it with LF "
                           "alone, as `tr '\\r' '\\n'` does",
                           table->name);
        }
        if (!wp_table_add_column(table, first_row->fields[i], error)) {
            return false;
        }
    }
    return true;
}

static bool find_columns(wp_table *table, wp_table_batch *batch, wp_error *error)
{
    csv_table *self = table->state;
    bool ended = false;
    if (!wp_table_read(table, WP_TABLE_SAMPLE_SIZE, batch, &ended, error)) {
        return false;
    }
    csv_batch *rows = batch->state;
    wp_text lines = wp_buffer_text(&rows->block.text);
    return wp_csv_find_header(lines, &table->options, &rows->parser, &self->header, error) &&
           add_columns(table, &rows->parser, error);
}

// Between tabs, pandas quotes fields while GLUE's files have quotes as plain text. So does a list
// of lines. Such a file counts as quoted only if a CSV writer could have written each of its
// quotes.
static bool check_quotes(wp_table *table, wp_table_batch *batch, wp_error *error)
{
    csv_table *self = table->state;
    wp_quote_check *quotes = &self->quotes;
    quotes->separator = self->header.separator;
    wp_table_rewind(table);
    for (bool ended = false; !ended;) {
        if (!wp_table_read(table, WP_TABLE_SAMPLE_SIZE, batch, &ended, error)) {
            return false;
        }
        const wp_block *block = &((const csv_batch *)batch->state)->block;
        if (!wp_quote_check_add(quotes, wp_buffer_text(&block->text), block->place)) {
            break;
        }
    }
    if (quotes->has_fault && quotes->has_escaped_quote) {
        return wp_fail_open_quote(quotes->place, true, error);
    }
    return true;
}

// Until the dialect is set, a batch is whole lines.
static bool open_table(wp_table *table, wp_error *error)
{
    csv_table *self = table->state;
    wp_quoting quoting = table->options.quoting;
    wp_table_batch batch = {0};
    bool ok = find_columns(table, &batch, error);
    char separator = self->header.separator;
    if (ok && quoting == WP_QUOTING_AUTO && (separator == '\t' || separator == WP_NO_SEPARATOR)) {
        ok = check_quotes(table, &batch, error);
    }
    wp_table_batch_free(&batch);
    self->dialect = wp_csv_dialect_of(&table->options, separator);
    self->dialect.quoted = quoting != WP_QUOTING_NONE && !self->quotes.has_fault;
    return ok;
}

// R's write.table numbers the rows from "1", in a column that the header leaves out.
static bool starts_with_row_name(const wp_table *table, const wp_csv *csv, size_t line)
{
    bool is_below_header = table->names != NULL && line == table->header_line + 1;
    bool has_one_more = csv->count == table->column_count + 1;
    return is_below_header && has_one_more && csv->has_quoted_field &&
           wp_text_is(csv->fields[0], "1");
}

static const char *ragged_hint(const wp_table *table, const wp_csv *csv, size_t line)
{
    if (starts_with_row_name(table, csv, line)) {
        return "; if R wrote the rows' names first, save the table with row.names=FALSE";
    }
    for (size_t i = 0; i < csv->count; i++) {
        wp_text field = csv->fields[i];
        if (csv->dialect.quote == '"' && wp_text_starts_with(field, wp_text_of("'"))) {
            return "; if ' encloses fields here, give --quote_char=\"'\"";
        }
        if (csv->dialect.escape == 0 && memchr(field.data, '\\', field.length) != NULL) {
            return WP_ESCAPE_HINT;
        }
    }
    return "";
}

static bool fail_ragged(const wp_table *table, const wp_csv *csv, size_t line, wp_error *error)
{
    const csv_table *self = table->state;
    wp_error cause = {0};
    if (self->quotes.has_fault) {
        wp_error_set(&cause, WP_OK, 0,
                     "; quotes count as text because of the stray quote at line %zu, column %zu, "
                     "which --quoting=csv overrides",
                     self->quotes.place.line, self->quotes.place.column);
    }
    wp_place place = {.name = table->name, .line = line, .column = 1};
    return wp_fail_in(
        error, place, WP_ERROR_DATA,
        "this row has %zu field%s, but the %s has %zu%s%s; --bad_rows=skip leaves such rows out",
        csv->count, wp_plural(csv->count), table->names != NULL ? "header" : "first row",
        table->column_count, cause.message, ragged_hint(table, csv, line));
}

static bool add_ragged_row(const wp_selection *selection, size_t line, wp_table_batch *batch,
                           wp_error *error)
{
    wp_cell *cells = wp_table_add_row(batch, selection->count, line, error);
    for (size_t i = 0; cells != NULL && i < selection->count; i++) {
        cells[i].kind = WP_CELL_RAGGED;
    }
    return cells != NULL;
}

// In a table of one column, a value may well equal the column's name, but has no BOM before it.
static bool repeats_header(const wp_table *table, const wp_csv *csv)
{
    const csv_table *self = table->state;
    if (table->names == NULL || (self->fewest_fields < 2 && !csv->follows_bom)) {
        return false;
    }
    for (size_t i = 0; i < self->fewest_fields; i++) {
        if (!wp_names_are_alike(csv->fields[i], table->names[i])) {
            return false;
        }
    }
    return true;
}

static bool add_row(const wp_csv *csv, const wp_selection *selection, size_t line,
                    wp_table_batch *batch, wp_error *error)
{
    wp_cell *cells = wp_table_add_row(batch, selection->count, line, error);
    for (size_t i = 0; cells != NULL && i < selection->count; i++) {
        size_t column = selection->columns[i];
        if (column < csv->count) {
            cells[i] = (wp_cell){WP_CELL_TEXT, csv->fields[column]};
        } else if (column != WP_NO_COLUMN) {
            cells[i].kind = WP_CELL_NULL;
        }
    }
    return cells != NULL;
}

static bool take_row(const wp_table *table, const wp_selection *selection, size_t line,
                     wp_table_batch *batch, wp_error *error)
{
    const csv_table *self = table->state;
    const wp_csv *csv = &((const csv_batch *)batch->state)->parser;
    size_t filled = wp_csv_filled_count(csv);
    if (filled == 0) {
        // An empty line is no row of a table that has several columns.
        bool is_row = csv->count >= self->fewest_fields || csv->has_quoted_field;
        if (is_row && selection->keeps_blank_rows) {
            return add_row(csv, selection, line, batch, error);
        }
        batch->blank_rows++;
        return true;
    }
    // Spreadsheets pad rows with empty fields, so those may come and go at the end.
    if (csv->count < self->fewest_fields || filled > table->column_count) {
        return table->options.bad_rows == WP_BAD_ROWS_SKIP
                   ? add_ragged_row(selection, line, batch, error)
                   : fail_ragged(table, csv, line, error);
    }
    if (repeats_header(table, csv)) {
        batch->repeated_headers++;
        return true;
    }
    return add_row(csv, selection, line, batch, error);
}

static bool parse_batch(const wp_table *table, const wp_selection *selection, wp_table_batch *batch,
                        wp_error *error)
{
    const csv_table *self = table->state;
    csv_batch *rows = batch->state;
    wp_csv *csv = &rows->parser;
    wp_csv_start(csv, self->dialect, wp_buffer_text(&rows->block.text), rows->block.place);
    size_t rows_with_content = 0; // Up to the last that has a value, or at least "".
    while (wp_csv_has_row(csv)) {
        size_t line = csv->line;
        if (!wp_csv_row(csv, error) || !take_row(table, selection, line, batch, error)) {
            return false;
        }
        if (!selection->keeps_blank_rows || csv->has_quoted_field || wp_csv_filled_count(csv) > 0) {
            rows_with_content = batch->row_count;
        }
    }
    // Blank rows at the end of the file hold no place for any other.
    if (rows->block.is_last) {
        batch->blank_rows += batch->row_count - rows_with_content;
        batch->row_count = rows_with_content;
    }
    return true;
}

const wp_table_format wp_csv_format = {
    .state_size = sizeof(csv_table),
    .batch_size = sizeof(csv_batch),
    .open = open_table,
    .read = read_batch,
    .parse = parse_batch,
    .rewind = rewind_table,
    .free_batch = free_batch,
};
