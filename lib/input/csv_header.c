#include "input/csv_header.h"

#include "base/number.h"
#include "base/text.h"
#include "basic/unicode.h"

enum {
    MOST_TITLES = 20,
    SAMPLED_ROWS = 100,
    SAMPLED_COLUMNS = 64, // One for each bit of a mask.
};

// Of two that fit equally well, the earlier is less likely to be part of the values.
static const char SEPARATORS[] = "\t;,|";

typedef struct sample {
    wp_text lines;
    const wp_table_options *options;
    wp_csv *csv;
    bool out_of_memory;
    bool has_open_quote; // Some row had to be read without quoting.
} sample;

wp_csv_dialect wp_csv_dialect_of(const wp_table_options *options, char separator)
{
    wp_csv_dialect dialect = {
        .separator = separator,
        .quoted = true,
        .quote = options->quote,
        .escape = options->escape,
    };
    if (dialect.quote == 0) {
        dialect.quote = '"';
    }
    if (dialect.escape == dialect.quote) { // That is how Spark asks for doubled quotes.
        dialect.escape = 0;
    }
    return dialect;
}

static void restart(sample *self, char separator)
{
    wp_csv_start(self->csv, wp_csv_dialect_of(self->options, separator), self->lines,
                 wp_place_start(""));
}

// Whether the file is quoted is not known yet, so a row that fails with quoting is read without.
static bool read_row_either_way(sample *self)
{
    wp_csv *csv = self->csv;
    wp_error error;
    if (wp_csv_row(csv, &error)) {
        return true;
    }
    self->has_open_quote = true;
    csv->dialect.quoted = false;
    self->out_of_memory |= error.status == WP_ERROR_MEMORY || !wp_csv_row(csv, &error);
    csv->dialect.quoted = true;
    return !self->out_of_memory;
}

// Passes over blank rows. False at the end.
static bool next_row(sample *self)
{
    while (wp_csv_has_row(self->csv) && read_row_either_way(self)) {
        if (wp_csv_filled_count(self->csv) > 0) {
            return true;
        }
    }
    self->csv->count = 0;
    return false;
}

static size_t count_known_names(sample *self)
{
    wp_name_index names = {0};
    wp_error error;
    for (size_t i = 0; !self->out_of_memory && i < self->csv->count; i++) {
        self->out_of_memory = !wp_name_index_add(&names, self->csv->fields[i], &error);
    }
    size_t known = self->options->recognize(self->options->context, &names);
    wp_name_index_free(&names);
    return known;
}

static void go_to_header(sample *self, const wp_csv_header *header)
{
    restart(self, header->separator);
    for (size_t row = 0; row <= header->title_rows; row++) {
        next_row(self);
    }
}

// A title may itself be a column's name, such as "Review", in a row that a spreadsheet has padded.
static void pass_named_title(sample *self, wp_csv_header *header)
{
    if (wp_csv_filled_count(self->csv) == 1) {
        header->title_rows +=
            next_row(self) && wp_csv_filled_count(self->csv) > 1 && count_known_names(self) > 0;
        go_to_header(self, header);
    }
}

// One name could as well be a value, so the rows above it must then be too narrow for a header.
static bool find_known_header(sample *self, wp_csv_header *header)
{
    restart(self, header->separator);
    size_t title_width = 0;
    for (header->title_rows = 0; header->title_rows <= MOST_TITLES && next_row(self);
         header->title_rows++) {
        size_t width = wp_csv_filled_count(self->csv);
        bool is_split = self->csv->count > 1 || header->separator == WP_NO_SEPARATOR;
        size_t known = is_split ? count_known_names(self) : 0;
        if (known > 1 || (known == 1 && title_width < wp_max(width, 2))) {
            pass_named_title(self, header);
            return true;
        }
        title_width = wp_max(title_width, width);
    }
    return false;
}

static bool find_by_names(sample *self, wp_csv_header *header)
{
    if (!self->options->has_header || self->options->recognize == NULL) {
        return false;
    }
    if (self->options->separator != 0) {
        header->separator = self->options->separator;
        return find_known_header(self, header);
    }
    for (const char *separator = SEPARATORS; *separator != '\0'; separator++) {
        header->separator = *separator;
        if (find_known_header(self, header)) {
            return true;
        }
    }
    header->separator = WP_NO_SEPARATOR;
    return find_known_header(self, header);
}

// The share of rows that have the most common number of fields above one.
static double regularity(sample *self, char separator)
{
    size_t widths[SAMPLED_ROWS];
    size_t rows = 0;
    size_t most = 0;
    for (restart(self, separator); rows < SAMPLED_ROWS && next_row(self);) {
        widths[rows++] = self->csv->count;
        size_t alike = 0;
        for (size_t i = 0; i < rows; i++) {
            alike += widths[i] > 1 && widths[i] == self->csv->count;
        }
        most = wp_max(most, alike);
    }
    return rows == 0 ? 0 : (double)most / (double)rows;
}

static char likeliest_separator(sample *self)
{
    char best = WP_NO_SEPARATOR;
    double best_share = 0.49; // At least half the rows must agree.
    for (const char *separator = SEPARATORS; *separator != '\0'; separator++) {
        double share = regularity(self, *separator);
        if (share > best_share) {
            best = *separator;
            best_share = share;
        }
    }
    return best;
}

// With no name to go by, a title is a row that has only its first field filled.
static void find_by_shape(sample *self, wp_csv_header *header)
{
    header->separator = self->options->separator;
    if (header->separator == 0) {
        header->separator = likeliest_separator(self);
    }
    restart(self, header->separator);
    if (self->options->has_header) {
        for (header->title_rows = 0; header->title_rows <= MOST_TITLES && next_row(self);
             header->title_rows++) {
            if (wp_csv_filled_count(self->csv) > 1) {
                return;
            }
        }
        restart(self, header->separator);
    }
    header->title_rows = 0;
    next_row(self);
}

static bool is_number(wp_text field)
{
    bool has_digit = false;
    for (size_t i = 0; i < field.length; i++) {
        if (field.data[i] >= '0' && field.data[i] <= '9') {
            has_digit = true;
        } else if (strchr("+-.,eE", field.data[i]) == NULL) {
            return false;
        }
    }
    return has_digit;
}

// Sets a column's bit in one of the masks, unless its field is blank.
static void sort_fields(const wp_csv *row, uint64_t *numbers, uint64_t *words)
{
    for (size_t i = 0; i < wp_min(row->count, SAMPLED_COLUMNS); i++) {
        wp_text field = wp_text_strip(row->fields[i]);
        *(is_number(field) ? numbers : words) |= (uint64_t)(field.length > 0) << i;
    }
}

// pandas calls columns 0, 1 and so on, perhaps after an index that has no name.
static bool counts_from_zero(const wp_csv *row)
{
    size_t first = row->count > 0 && row->fields[0].length == 0;
    int64_t number = 0;
    for (size_t i = first; i < row->count; i++) {
        if (!wp_parse_integer(row->fields[i], &number) || number != (int64_t)(i - first)) {
            return false;
        }
    }
    return true;
}

// Whether the latest row has no number, and has a word above a column of numbers. It reads on.
static bool has_word_above_numbers(sample *self)
{
    uint64_t numbers = 0;
    uint64_t words = 0;
    uint64_t numbers_below = 0;
    uint64_t words_below = 0;
    sort_fields(self->csv, &numbers, &words);
    for (size_t rows = 0; rows < SAMPLED_ROWS && next_row(self); rows++) {
        sort_fields(self->csv, &numbers_below, &words_below);
    }
    return numbers == 0 && (words & numbers_below & ~words_below) != 0;
}

bool wp_csv_find_header(wp_text lines, const wp_table_options *options, wp_csv *csv,
                        wp_csv_header *header, wp_error *error)
{
    sample self = {.lines = lines, .options = options, .csv = csv};
    if (!find_by_names(&self, header)) {
        find_by_shape(&self, header);
    }
    header->lines = options->has_header ? csv->line - 1 : 0;
    header->is_evident = counts_from_zero(csv) || has_word_above_numbers(&self);
    go_to_header(&self, header);
    return !self.out_of_memory || wp_fail_memory(error);
}

// Whether a space comes first, perhaps after a quote that closes, as in: "Yes," he said.
static bool starts_with_gap(wp_text rest)
{
    wp_char next = wp_text_char_at(rest, 0);
    bool is_quote = next.code == '"' || next.code == '\'' || next.code == U'”' || next.code == U'’';
    size_t at = is_quote ? next.size : 0;
    return at == rest.length || wp_is_unicode_space(wp_text_char_at(rest, at).code);
}

// In prose, a comma comes before a space or inside a number, and a tab only before a line.
static bool has_bare_separator(wp_text row, char separator)
{
    row = wp_text_strip(row);
    for (size_t i = 0; i + 1 < row.length; i++) {
        if (row.data[i] != separator || starts_with_gap(wp_text_slice(row, i + 1, row.length))) {
            continue;
        }
        if (i == 0 || !is_number(wp_text_slice(row, i - 1, i)) ||
            !is_number(wp_text_slice(row, i, i + 2))) {
            return true;
        }
    }
    return false;
}

static bool splits_evenly(sample *self, char separator)
{
    enum { FEWEST_ROWS = 3 };
    size_t width = 0; // Of the first row that is no title.
    size_t alike = 0;
    size_t rows = 0;
    restart(self, separator);
    self->has_open_quote = false;
    for (size_t start = 0; rows < SAMPLED_ROWS && next_row(self); start = self->csv->at, rows++) {
        if (self->has_open_quote && rows >= FEWEST_ROWS) {
            break; // The sample may end inside a field of many lines.
        }
        if (width == 0 && wp_csv_filled_count(self->csv) > 1) {
            if (!has_bare_separator(wp_text_slice(self->lines, start, self->csv->at), separator)) {
                return false;
            }
            width = self->csv->count;
        }
        alike += self->csv->count == width;
    }
    return alike >= FEWEST_ROWS && 4 * alike >= 3 * rows;
}

bool wp_csv_probe(wp_text start, bool *is_table, wp_error *error)
{
    wp_buffer lines = {0};
    wp_csv csv = {0};
    const wp_table_options options = {0};
    bool ok = wp_buffer_append(&lines, start.data, start.length, error);
    bool ends_lines_in_cr = lines.length > 0 && memchr(lines.data, '\n', lines.length) == NULL;
    for (size_t i = 0; ends_lines_in_cr && i < lines.length; i++) {
        if (lines.data[i] == '\r') {
            lines.data[i] = '\n';
        }
    }
    sample self = {.lines = wp_buffer_text(&lines), .options = &options, .csv = &csv};
    *is_table = false;
    for (const char *separator = SEPARATORS; ok && *separator != '\0' && !*is_table; separator++) {
        *is_table = splits_evenly(&self, *separator);
    }
    wp_csv_free(&csv);
    wp_buffer_free(&lines);
    return ok && (!self.out_of_memory || wp_fail_memory(error));
}
