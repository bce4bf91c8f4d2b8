// Tables of separated values: CSV, TSV and the like.
#include "base/bytes.h"
#include "base/text.h"
#include "input/blocks.h"
#include "input/csv_header.h"

typedef struct csv_table {
    wp_csv_header header;
    wp_csv_dialect dialect;
    wp_quote_check quotes; // It has a fault if that is why quotes are read as text.
    size_t fewest_fields;
    wp_block_reader blocks; // It has no source until the first read.
} csv_table;

typedef struct csv_batch {
    wp_block block;
    wp_csv parser;
    size_t full_blank_rows; // So far: those with a field for each column.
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

// Where all quotes conform, a line ends a row if an even number of them come before it.
static size_t cut_by_counting_quotes(const void *context, wp_text text)
{
    (void)context;
    size_t quotes = wp_count_bytes(text.data, text.length, 0xFF, '"');
    for (size_t cut = 0; (cut = wp_cut_after_line(NULL, text)) > 0; quotes--) {
        quotes -= wp_count_bytes(text.data + cut, text.length - cut, 0xFF, '"');
        if (quotes % 2 == 0) {
            return cut;
        }
        // Every line back to the last quote is inside the same field.
        text.length = (size_t)((const char *)memrchr(text.data, '"', cut) - text.data);
    }
    return 0;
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
        bool conforms = self->dialect.quoted && table->options.quoting == WP_QUOTING_AUTO;
        self->blocks = (wp_block_reader){
            .source = &table->text,
            .cut = conforms ? cut_by_counting_quotes : wp_cut_after_row,
            .context = &self->dialect,
            .limited = true,
            .place = {table->name, self->header.lines + 1, 1},
        };
    }
    self->blocks.size = size;
    batch->title_rows = is_first ? self->header.title_rows : 0;
    bool ok = (!is_first || skip_lines(&table->text, self->header.lines, error)) &&
              wp_block_read(&self->blocks, &rows->block, error);
    *ended = self->blocks.ended;
    return ok;
}

// Leaves the header, or else the first row, in the batch's parser.
static bool find_header(wp_table *table, wp_table_batch *batch, wp_error *error)
{
    csv_table *self = table->state;
    bool ended = false;
    self->header = (wp_csv_header){0};
    self->dialect = (wp_csv_dialect){0};
    wp_table_rewind(table);
    if (!wp_table_read(table, WP_TABLE_SAMPLE_SIZE, batch, &ended, error)) {
        return false;
    }
    csv_batch *rows = batch->state;
    bool ok = wp_csv_find_header(wp_buffer_text(&rows->block.text), &table->options, &rows->parser,
                                 &self->header, error);
    self->dialect = wp_csv_dialect_of(&table->options, self->header.separator);
    self->dialect.quoted = false; // Until the quotes are checked.
    wp_table_rewind(table);
    return ok;
}

static bool add_columns(wp_table *table, const wp_csv *row, wp_error *error)
{
    csv_table *self = table->state;
    bool ok = true;
    for (size_t i = 0; ok && table->options.has_header && i < row->count; i++) {
        ok = wp_table_add_column(table, row->fields[i], error);
    }
    table->column_count = table->options.has_header ? table->column_count : row->count;
    table->header_line = wp_max(self->header.lines, 1);
    self->fewest_fields = wp_csv_filled_count(row);
    table->separator = self->header.separator;
    table->title_rows = self->header.title_rows;
    table->has_wide_title =
        table->title_rows > 0 && self->header.title_width >= self->fewest_fields;
    return ok;
}

// Between tabs, a quote that breaks CSV's rules is common text. Between commas it may be damage.
static bool expects_quoting(char separator)
{
    return separator == ',' || separator == ';';
}

static bool check_quotes(wp_table *table, wp_error *error)
{
    csv_table *self = table->state;
    wp_quote_check *quotes = &self->quotes;
    *quotes = (wp_quote_check){.separator = self->dialect.separator};
    wp_table_batch batch = {0};
    bool ok = true;
    wp_table_rewind(table);
    for (bool ended = false; ok && !ended;) {
        ok = wp_table_read(table, WP_TABLE_SAMPLE_SIZE, &batch, &ended, error);
        const csv_batch *rows = batch.state;
        ended |=
            ok && !wp_quote_check_add(quotes, wp_buffer_text(&rows->block.text), rows->block.place);
    }
    wp_table_batch_free(&batch);
    return ok;
}

static const char *escape_hint(const wp_quote_check *quotes)
{
    return quotes->follows_backslash ? WP_ESCAPE_HINT : "";
}

static bool report_quotes(wp_table *table, wp_error *error)
{
    const wp_quote_check *quotes = &((const csv_table *)table->state)->quotes;
    bool is_expected = expects_quoting(quotes->separator);
    if (quotes->fault == WP_QUOTES_CONFORM || (!is_expected && !quotes->follows_backslash)) {
        return true;
    }
    if (quotes->fault == WP_QUOTE_UNCLOSED && is_expected) {
        return wp_fail_in(error, quotes->place, WP_ERROR_DATA,
                          "this quote is not closed; if quotes are plain text in this file, give "
                          "--quoting=none%s",
                          escape_hint(quotes));
    }
    return wp_table_warn(table, error,
                         "line %zu, column %zu: this quote does not follow CSV's rules, so "
                         "all are read as text; --quoting overrides that%s",
                         quotes->place.line, quotes->place.column, escape_hint(quotes));
}

static bool open_table(wp_table *table, wp_error *error)
{
    csv_table *self = table->state;
    wp_quoting quoting = table->options.quoting;
    wp_table_batch batch = {0};
    // Quotes are ASCII, so the pass that shows the encoding can check them too.
    bool ok = find_header(table, &batch, error) &&
              (quoting != WP_QUOTING_AUTO || check_quotes(table, error)) &&
              wp_text_file_choose_encoding(table->file, error);
    wp_csv_header checked = self->header;
    ok = ok && (!wp_text_file_has_changed(table->file) || find_header(table, &batch, error)) &&
         add_columns(table, &((const csv_batch *)batch.state)->parser, error);
    bool is_checked = self->quotes.fault == WP_QUOTES_CONFORM &&
                      checked.separator == self->header.separator &&
                      checked.lines == self->header.lines;
    if (quoting == WP_QUOTING_AUTO
            ? !is_checked
            : self->dialect.lenient && !expects_quoting(self->dialect.separator)) {
        ok = ok && check_quotes(table, error) && report_quotes(table, error);
    }
    self->dialect.quoted = quoting != WP_QUOTING_NONE && self->quotes.fault == WP_QUOTES_CONFORM;
    wp_table_batch_free(&batch);
    return ok;
}

static const char *ragged_hint(const wp_table *table, const wp_csv *csv, size_t line)
{
    const csv_table *self = table->state;
    if (table->names != NULL && line == table->header_line + 1 &&
        csv->count == table->column_count + 1 && csv->has_quoted_field &&
        wp_text_is(csv->fields[0], "1")) {
        return "; if R wrote the rows' names first, save the table with row.names=FALSE";
    }
    for (size_t i = 0; self->dialect.quote == '"' && i < csv->count; i++) {
        if (wp_text_starts_with(csv->fields[i], wp_text_of("'"))) {
            return "; if ' encloses fields here, give --quote_char=\"'\"";
        }
    }
    for (size_t i = 0; self->dialect.escape == 0 && i < csv->count; i++) {
        if (memchr(csv->fields[i].data, '\\', csv->fields[i].length) != NULL) {
            return WP_ESCAPE_HINT;
        }
    }
    return escape_hint(&self->quotes);
}

static bool fail_ragged(const wp_table *table, const wp_csv *csv, size_t line, wp_error *error)
{
    const csv_table *self = table->state;
    wp_error cause = {0};
    if (self->quotes.fault != WP_QUOTES_CONFORM) {
        wp_error_set(&cause, WP_OK, 0,
                     "; quotes count as text because of the %s quote at line %zu, column %zu, "
                     "which --quoting=csv overrides",
                     self->quotes.fault == WP_QUOTE_STRAY ? "stray" : "unclosed",
                     self->quotes.place.line, self->quotes.place.column);
    }
    wp_place place = {table->name, line, 1};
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
        if (!wp_text_equal(csv->fields[i], table->names[i])) {
            return false;
        }
    }
    return true;
}

// Spreadsheets pad rows with empty fields, so those may come and go at the end.
static bool take_row(const wp_table *table, const wp_selection *selection, size_t line,
                     wp_table_batch *batch, wp_error *error)
{
    const csv_table *self = table->state;
    csv_batch *rows = batch->state;
    const wp_csv *csv = &rows->parser;
    size_t filled = wp_csv_filled_count(csv);
    if (filled == 0 && !(selection->keeps_quoted_blanks && csv->has_quoted_field)) {
        batch->blank_rows++;
        rows->full_blank_rows += csv->count == table->column_count;
        return true;
    }
    batch->gaps = rows->full_blank_rows;
    if (filled > 0 && (csv->count < self->fewest_fields || filled > table->column_count)) {
        return table->options.bad_rows == WP_BAD_ROWS_SKIP
                   ? add_ragged_row(selection, line, batch, error)
                   : fail_ragged(table, csv, line, error);
    }
    if (filled > 0 && repeats_header(table, csv)) {
        batch->repeated_headers++;
        return true;
    }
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

static bool parse_batch(const wp_table *table, const wp_selection *selection, wp_table_batch *batch,
                        wp_error *error)
{
    const csv_table *self = table->state;
    csv_batch *rows = batch->state;
    wp_csv *csv = &rows->parser;
    wp_csv_start(csv, self->dialect, wp_buffer_text(&rows->block.text), rows->block.place);
    rows->full_blank_rows = 0;
    while (wp_csv_has_row(csv)) {
        size_t line = csv->line;
        if (!wp_csv_row(csv, error) || !take_row(table, selection, line, batch, error)) {
            return false;
        }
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
