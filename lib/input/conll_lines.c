#include "input/conll_lines.h"

#include "base/buffer.h"
#include "base/text.h"

static bool is_blank(char byte)
{
    return byte == ' ' || byte == '\t' || byte == '\r';
}

static bool ends_in_empty_quotes(wp_conll_dialect dialect, wp_text line)
{
    const char *end = line.data + line.length;
    return dialect.quoting == WP_CONLL_ALWAYS_QUOTED && line.length >= 2 && end[-1] == '"' &&
           end[-2] == '"' && (line.length == 2 || end[-3] == dialect.separator);
}

// Files that were joined may have a BOM on any line.
wp_text wp_conll_take_line(wp_conll_dialect dialect, wp_text *rest)
{
    wp_text line = wp_text_without_bom(wp_take_line(rest));
    while (line.length > 0) {
        char last = line.data[line.length - 1];
        if (is_blank(last) || last == dialect.separator) {
            line.length--;
        } else if (ends_in_empty_quotes(dialect, line)) {
            line.length -= 2;
        } else {
            break;
        }
    }
    return line;
}

bool wp_conll_ends_sentence(wp_text line)
{
    return line.length == 0 ||
           wp_text_starts_with(wp_text_slice(line, line.data[0] == '"', line.length),
                               wp_text_of("-DOCSTART-"));
}

// The place after the quote that closes the one at `open`, or else `open`.
static size_t skip_quoted(wp_text text, size_t open)
{
    if (open == text.length || text.data[open] != '"') {
        return open;
    }
    for (size_t at = open + 1; at < text.length; at++) {
        if (text.data[at] == '"' && (++at == text.length || text.data[at] != '"')) {
            return at;
        }
    }
    return open;
}

size_t wp_conll_split(wp_conll_dialect dialect, wp_text line, wp_text fields[WP_CONLL_MOST_FIELDS])
{
    char separator = dialect.separator;
    if (separator == '\t' && (line.length == 0 || memchr(line.data, '\t', line.length) == NULL)) {
        separator = ' ';
    }
    char other = separator == ' ' ? (char)'\t' : separator;
    size_t count = 0;
    for (size_t at = 0; at < line.length; at++) {
        size_t start = at;
        if (dialect.quoting == WP_CONLL_ALWAYS_QUOTED) {
            size_t end = skip_quoted(line, at);
            at = end == line.length || line.data[end] == separator ? end : at;
        }
        while (at < line.length && line.data[at] != separator && line.data[at] != other) {
            at++;
        }
        if (separator != ' ' || at > start) {
            fields[wp_min(count++, WP_CONLL_MOST_FIELDS - 1)] = wp_text_slice(line, start, at);
        }
    }
    return count;
}

wp_text wp_conll_unquote(wp_conll_dialect dialect, wp_text field)
{
    if (field.length < 2 || dialect.quoting == WP_CONLL_NEVER_QUOTED ||
        skip_quoted(field, 0) != field.length) {
        return field;
    }
    wp_text content = wp_text_slice(field, 1, field.length - 1);
    bool is_quoted = dialect.quoting == WP_CONLL_ALWAYS_QUOTED;
    for (const char *mark = "\",;"; *mark != '\0'; mark++) {
        is_quoted |= memchr(content.data, *mark, content.length) != NULL;
    }
    return is_quoted ? content : field;
}

bool wp_conll_has_position(wp_text field)
{
    static const char positions[] = "BIESLUMbieslum";
    return field.length > 2 && (field.data[1] == '-' || field.data[1] == '_') &&
           memchr(positions, field.data[0], sizeof positions - 1) != NULL;
}

bool wp_conll_is_entity_tag(wp_text field)
{
    return wp_text_is(field, "O") || wp_conll_has_position(field);
}

static size_t leading_digits(wp_text field)
{
    size_t count = 0;
    while (count < field.length && field.data[count] >= '0' && field.data[count] <= '9') {
        count++;
    }
    return count;
}

bool wp_conll_is_digits(wp_text field)
{
    return field.length > 0 && leading_digits(field) == field.length;
}

bool wp_conll_numbers_no_word(wp_text first_field)
{
    size_t at = leading_digits(first_field);
    return at > 0 && at < first_field.length &&
           (first_field.data[at] == '-' || first_field.data[at] == '.') &&
           wp_conll_is_digits(wp_text_slice(first_field, at + 1, first_field.length));
}
