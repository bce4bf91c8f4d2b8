#include "input/csv.h"

#include "base/bytes.h"
#include "base/text.h"
#include "input/blocks.h"

#include <stdlib.h>

void wp_csv_start(wp_csv *csv, wp_csv_dialect dialect, wp_text text, wp_place origin)
{
    csv->dialect = dialect;
    csv->text = text;
    csv->origin = origin;
    csv->at = 0;
    csv->line = origin.line;
    csv->count = 0;
    csv->unquoted.length = 0;
}

void wp_csv_free(wp_csv *csv)
{
    free(csv->fields);
    wp_buffer_free(&csv->unquoted);
    *csv = (wp_csv){0};
}

// The first of either byte from `at` on, or else the text's length.
static inline size_t find_either(wp_text text, size_t at, char one, char other)
{
    for (; text.length - at >= WP_LANES; at += WP_LANES) {
        wp_bytes bytes = wp_bytes_at(text.data + at);
        uint32_t found = wp_lane_bits((bytes == (uint8_t)one) | (bytes == (uint8_t)other));
        if (found != 0) {
            return at + (size_t)__builtin_ctz(found);
        }
    }
    while (at < text.length && text.data[at] != one && text.data[at] != other) {
        at++;
    }
    return at;
}

static inline bool has_byte(wp_text text, size_t at, char byte)
{
    return at < text.length && text.data[at] == byte;
}

static bool is_escape(wp_csv_dialect dialect, wp_text text, size_t at)
{
    if (dialect.escape == 0 || text.data[at] != dialect.escape || at + 1 == text.length) {
        return false;
    }
    char next = text.data[at + 1];
    return next == dialect.quote || next == dialect.escape || next == dialect.separator ||
           next == '\n';
}

static inline size_t find_unescaped(wp_csv_dialect dialect, wp_text text, size_t at, char one,
                                    char other)
{
    if (dialect.escape == 0) {
        return find_either(text, at, one, other);
    }
    while (at < text.length && text.data[at] != one && text.data[at] != other) {
        at += is_escape(dialect, text, at) ? 2 : 1;
    }
    return at;
}

// The first quote that is neither doubled nor escaped, or else the text's length.
static inline size_t find_closing_quote(wp_csv_dialect dialect, wp_text text, size_t at)
{
    at = find_unescaped(dialect, text, at, dialect.quote, dialect.quote);
    while (has_byte(text, at + 1, dialect.quote)) {
        at = find_unescaped(dialect, text, at + 2, dialect.quote, dialect.quote);
    }
    return at;
}

static inline size_t first_field_of(wp_text text, size_t row)
{
    return text.length - wp_text_without_bom(wp_text_slice(text, row, text.length)).length;
}

// Whether an odd number of escapes comes before the byte.
static bool is_escaped(wp_csv_dialect dialect, wp_text text, size_t at)
{
    size_t start = at;
    while (dialect.escape != 0 && start > 0 && text.data[start - 1] == dialect.escape) {
        start--;
    }
    return (at - start) % 2 == 1;
}

// For a byte that is outside quotes.
static inline bool starts_field(wp_csv_dialect dialect, wp_text text, size_t at)
{
    if (at == 0) {
        return true;
    }
    if (text.data[at - 1] == dialect.separator || text.data[at - 1] == '\n') {
        return !is_escaped(dialect, text, at - 1);
    }
    size_t row = at - wp_min(at, strlen("\xEF\xBB\xBF"));
    if (first_field_of(text, row) != at) {
        return false;
    }
    return row == 0 || (text.data[row - 1] == '\n' && !is_escaped(dialect, text, row - 1));
}

static inline bool is_padding(wp_csv_dialect dialect, char byte)
{
    return byte == ' ' && dialect.separator != ' ';
}

static inline size_t skip_padding(wp_csv_dialect dialect, wp_text text, size_t at)
{
    while (at < text.length && is_padding(dialect, text.data[at])) {
        at++;
    }
    return at;
}

// On Windows, Python's csv module ends rows in CR CR LF unless the file was opened with newline="".
static inline size_t skip_crs(wp_text text, size_t at)
{
    while (has_byte(text, at, '\r')) {
        at++;
    }
    return at;
}

static bool ends_field(wp_text text, size_t at, char separator)
{
    size_t end = skip_crs(text, at);
    return has_byte(text, at, separator) || end == text.length || text.data[end] == '\n';
}

static wp_place place_of(wp_place origin, wp_text text, size_t at)
{
    return wp_place_after(origin, wp_text_slice(text, 0, at));
}

static bool has_escaped_quote(wp_text text, size_t open, size_t close)
{
    return memmem(text.data + open, wp_min(close + 1, text.length) - open, "\\\"", 2) != NULL;
}

bool wp_fail_open_quote(wp_place place, bool has_escaped_quote, wp_error *error)
{
    return wp_fail_in(error, place, WP_ERROR_DATA,
                      "this quote is not closed at the end of a field%s; if quotes are plain text "
                      "in this file, give --quoting=none",
                      has_escaped_quote ? WP_ESCAPE_HINT : "");
}

// Room for the whole text is made at once, so that earlier fields never move.
static bool undouble_quotes(wp_csv *csv, wp_text *field, wp_error *error)
{
    wp_buffer *out = &csv->unquoted;
    if (!WP_RESERVE(out->data, out->capacity, csv->text.length, error)) {
        return false;
    }
    size_t start = out->length;
    for (size_t at = 0; at < field->length;) {
        size_t end = wp_min(find_either(*field, at, csv->dialect.quote, csv->dialect.quote) + 1,
                            field->length);
        memcpy(out->data + out->length, field->data + at, end - at);
        out->length += end - at;
        at = end + 1;
    }
    *field = wp_text_slice(wp_buffer_text(out), start, out->length);
    return true;
}

// The same, a byte at a time. It also counts the field's line breaks.
static bool unescape(wp_csv *csv, bool is_quoted, wp_text *field, wp_error *error)
{
    wp_buffer *out = &csv->unquoted;
    if (!WP_RESERVE(out->data, out->capacity, csv->text.length, error)) {
        return false;
    }
    size_t start = out->length;
    for (size_t at = 0; at < field->length; at++) {
        at += is_escape(csv->dialect, *field, at) ||
              (is_quoted && field->data[at] == csv->dialect.quote);
        csv->line += field->data[at] == '\n';
        out->data[out->length++] = field->data[at];
    }
    *field = wp_text_slice(wp_buffer_text(out), start, out->length);
    return true;
}

// Both kinds of field leave `at` on the separator or LF after them, or at the end.
static bool read_quoted_field(wp_csv *csv, wp_text *field, wp_error *error)
{
    wp_text text = csv->text;
    size_t breaks = 0;
    bool has_doubled = false;
    size_t close = csv->at;
    char quote = csv->dialect.quote;
    while ((close = find_unescaped(csv->dialect, text, close + 1, quote, '\n')) < text.length) {
        if (text.data[close] == '\n') {
            breaks++;
        } else if (has_byte(text, close + 1, quote)) {
            has_doubled = true;
            close++;
        } else {
            break;
        }
    }
    size_t end = skip_padding(csv->dialect, text, close + 1);
    if (close == text.length || !ends_field(text, end, csv->dialect.separator)) {
        bool lacks_escape = csv->dialect.escape == 0 && has_escaped_quote(text, csv->at, close);
        return wp_fail_open_quote(place_of(csv->origin, text, csv->at), lacks_escape, error);
    }
    *field = wp_text_slice(text, csv->at + 1, close);
    csv->has_quoted_field = true;
    csv->at = skip_crs(text, end);
    if (csv->dialect.escape != 0) {
        return unescape(csv, true, field, error);
    }
    csv->line += breaks;
    return !has_doubled || undouble_quotes(csv, field, error);
}

static bool read_plain_field(wp_csv *csv, wp_text *field, wp_error *error)
{
    wp_text text = csv->text;
    size_t end = find_unescaped(csv->dialect, text, csv->at, csv->dialect.separator, '\n');
    *field = (wp_text){text.data + csv->at, end - csv->at};
    while (field->length > 0 && field->data[field->length - 1] == '\r') {
        field->length--;
    }
    csv->at = end;
    return csv->dialect.escape == 0 || unescape(csv, false, field, error);
}

static bool read_fields(wp_csv *csv, wp_error *error)
{
    csv->count = 0;
    csv->has_quoted_field = false;
    size_t row = csv->at;
    csv->at = first_field_of(csv->text, row);
    csv->follows_bom = csv->at != row;
    do {
        if (!WP_RESERVE(csv->fields, csv->capacity, csv->count + 1, error)) {
            return false;
        }
        wp_text *field = &csv->fields[csv->count++];
        size_t quote = skip_padding(csv->dialect, csv->text, csv->at);
        bool is_quoted = csv->dialect.quoted && has_byte(csv->text, quote, csv->dialect.quote);
        csv->at = is_quoted ? quote : csv->at;
        if (is_quoted ? !read_quoted_field(csv, field, error)
                      : !read_plain_field(csv, field, error)) {
            return false;
        }
    } while (csv->at < csv->text.length && csv->text.data[csv->at++] != '\n');
    csv->line++;
    return true;
}

// If a failed row kept its share of `unquoted`, reading its text again could overflow that.
bool wp_csv_row(wp_csv *csv, wp_error *error)
{
    size_t start = csv->at;
    size_t line = csv->line;
    size_t unquoted_length = csv->unquoted.length;
    if (read_fields(csv, error)) {
        return true;
    }
    csv->at = start;
    csv->line = line;
    csv->unquoted.length = unquoted_length;
    return false;
}

size_t wp_csv_filled_count(const wp_csv *csv)
{
    size_t count = csv->count;
    while (count > 0 && wp_text_strip(csv->fields[count - 1]).length == 0) {
        count--;
    }
    return count;
}

// It goes from quote to quote and from line to line, which is faster than from field to field.
static size_t end_of_last_row(wp_csv_dialect dialect, wp_text text)
{
    if (!dialect.quoted && dialect.escape == 0) {
        return wp_cut_after_line(NULL, text);
    }
    size_t end = 0;
    for (size_t at = 0; at < text.length; at++) {
        at = find_unescaped(dialect, text, at, dialect.quote, '\n');
        if (has_byte(text, at, '\n')) {
            end = at + 1;
        } else if (dialect.quoted && at < text.length) {
            size_t field = at;
            while (field > 0 && is_padding(dialect, text.data[field - 1])) {
                field--;
            }
            if (starts_field(dialect, text, field)) {
                at = find_closing_quote(dialect, text, at + 1);
            }
        }
    }
    return end;
}

size_t wp_cut_after_row(const void *dialect, wp_text text)
{
    const wp_csv_dialect *rules = dialect;
    const char blanks[] = {rules->separator, ' ', '\t', '\r', '\n'};
    size_t at = end_of_last_row(*rules, text);
    while (at > 0 && memchr(blanks, text.data[at - 1], sizeof blanks) != NULL) {
        at--;
    }
    if (at == 0) {
        return 0;
    }
    at -= is_escaped(*rules, text, at);
    return find_unescaped(*rules, text, at, '\n', '\n') + 1;
}

bool wp_quote_check_add(wp_quote_check *check, wp_text lines, wp_place origin)
{
    const wp_csv_dialect dialect = {.separator = check->separator, .quote = '"'};
    for (size_t at = 0;; at++) {
        size_t open = at;
        if (!check->is_inside) {
            open = find_either(lines, at, '"', '"');
            if (open == lines.length) {
                return true;
            }
            if (!starts_field(dialect, lines, open)) {
                *check =
                    (wp_quote_check){.has_fault = true, .place = place_of(origin, lines, open)};
                return false;
            }
        }
        at = find_closing_quote(dialect, lines, open + !check->is_inside);
        check->has_fault = at == lines.length || !ends_field(lines, at + 1, dialect.separator);
        if (check->has_fault) {
            check->place = check->is_inside ? check->place : place_of(origin, lines, open);
            check->has_escaped_quote = has_escaped_quote(lines, open, at);
            check->is_inside = at == lines.length;
            return check->is_inside;
        }
        check->is_inside = false;
    }
}
