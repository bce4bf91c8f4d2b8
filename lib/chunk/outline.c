#include "chunk/outline.h"

#include "base/bytes.h"
#include "base/text.h"

#include <stdlib.h>

// A line is judged by so many bytes from its start, which may reach into the next line.
enum { LOOKAHEAD = 256 };

// As in CommonMark.
enum { SHORTEST_FENCE = 3, DEEPEST_HEADING = 6, MOST_INDENT = 3 };

static size_t count_leading(wp_text text, char byte)
{
    size_t count = 0;
    while (count < text.length && text.data[count] == byte) {
        count++;
    }
    return count;
}

static bool has_space_at(wp_text line, size_t index)
{
    return index < line.length && (line.data[index] == ' ' || line.data[index] == '\t');
}

static bool is_digit(char byte)
{
    return byte >= '0' && byte <= '9';
}

// The lines below are stripped, and not empty.

static bool opens_fence(wp_text line)
{
    size_t length = count_leading(line, line.data[0]);
    if (length < SHORTEST_FENCE) {
        return false;
    }
    return line.data[0] == '~' ||
           (line.data[0] == '`' && memchr(line.data + length, '`', line.length - length) == NULL);
}

static bool is_heading(wp_text line)
{
    size_t depth = count_leading(line, '#');
    return depth >= 1 && depth <= DEEPEST_HEADING && has_space_at(line, depth);
}

// Such as "- one", "• one" or "12. one". A longer number is a year that ends a wrapped sentence.
static bool is_item(wp_text line)
{
    enum { MOST_DIGITS = 3 };
    size_t digits = 0;
    while (digits < wp_min(line.length - 1, MOST_DIGITS) && is_digit(line.data[digits])) {
        digits++;
    }
    wp_char marker = wp_text_char_at(line, digits);
    uint32_t code = marker.code;
    bool is_marker = digits > 0 ? code == '.' || code == ')'
                                : code == '-' || code == '*' || code == '+' || code == U'•';
    return is_marker && has_space_at(line, digits + marker.size);
}

// The comma or semicolon at this index is not the line's last byte.
static bool separates_fields(wp_text line, size_t index)
{
    bool is_in_number =
        index > 0 && is_digit(line.data[index - 1]) && is_digit(line.data[index + 1]);
    return line.data[index + 1] != ' ' && !is_in_number;
}

// Fields make a row. A line that is short, or full of figures and signs as in a log, is no prose.
static wp_line_kind kind_by_content(wp_text line)
{
    enum { SHORTEST_PROSE = 32, SAMPLE = 96, BYTES_PER_SIGN = 6, SEPARATORS_OF_A_ROW = 2 };
    size_t length = wp_min(line.length, SAMPLE);
    char sample[SAMPLE]; // Spaces take the place of the last byte, and of what is missing.
    memset(sample, ' ', sizeof sample);
    memcpy(sample, line.data, length - 1);
    wp_bytes signs_by_lane = {0};
    size_t separators = 0;
    for (size_t at = 0; at < SAMPLE; at += WP_LANES) {
        wp_bytes bytes = wp_bytes_at(sample + at);
        if (wp_lane_bits(bytes == '\t') != 0) {
            return WP_LINE_ROW;
        }
        wp_lanes are_words = (bytes == ' ') | (bytes >= 0x80) | ((bytes | 0x20) - 'a' <= 'z' - 'a');
        signs_by_lane -= (wp_bytes)~are_words;
        for (uint32_t bits = wp_lane_bits((bytes == ',') | (bytes == ';')); bits != 0;
             bits &= bits - 1) {
            separators += separates_fields(line, at + (size_t)__builtin_ctz(bits));
        }
    }
    if (separators >= SEPARATORS_OF_A_ROW) {
        return WP_LINE_ROW;
    }
    size_t signs = wp_sum_of_lanes(signs_by_lane);
    return length >= SHORTEST_PROSE && signs * BYTES_PER_SIGN < length ? WP_LINE_PROSE
                                                                       : WP_LINE_OTHER;
}

static bool starts_with_underline(wp_text text)
{
    enum { SHORTEST_UNDERLINE = 3 };
    if (text.length == 0 || (text.data[0] != '=' && text.data[0] != '-')) {
        return false;
    }
    wp_text line = wp_text_strip(wp_take_line(&text));
    return line.length >= SHORTEST_UNDERLINE && count_leading(line, line.data[0]) == line.length;
}

static wp_line_kind read_line(wp_outline *self, wp_text ahead)
{
    wp_text whole = wp_text_without_bom(wp_take_line(&ahead));
    wp_text line = wp_text_strip(whole);
    if (self->fence != 0) {
        if (line.length < self->fence_length || count_leading(line, self->fence) < line.length) {
            return WP_LINE_CODE;
        }
        self->fence = 0;
        return WP_LINE_CLOSING_FENCE;
    }
    if (line.length == 0) {
        return WP_LINE_BLANK;
    }
    if (opens_fence(line)) {
        self->fence = line.data[0];
        self->fence_length = count_leading(line, self->fence);
        return WP_LINE_OPENING_FENCE;
    }
    size_t indent = count_leading(whole, ' ');
    bool may_be_heading = indent <= MOST_INDENT && whole.data[indent] != '\t';
    if (self->line == WP_LINE_UNDERLINED_HEADING || (may_be_heading && is_heading(line))) {
        return WP_LINE_HEADING;
    }
    if (line.data[0] == '|') {
        return WP_LINE_ROW;
    }
    if (is_item(line)) {
        return WP_LINE_ITEM;
    }
    if (may_be_heading && self->line == WP_LINE_BLANK && starts_with_underline(ahead)) {
        return WP_LINE_UNDERLINED_HEADING;
    }
    return kind_by_content(line);
}

static bool is_of_heading(wp_line_kind line)
{
    return line == WP_LINE_HEADING || line == WP_LINE_UNDERLINED_HEADING;
}

static wp_outline_role role_between(wp_line_kind before, wp_line_kind after)
{
    if (is_of_heading(before)) {
        return WP_AFTER_HEADING;
    }
    if (is_of_heading(after)) {
        return WP_STARTS_SECTION;
    }
    if (after == WP_LINE_OPENING_FENCE || before == WP_LINE_CLOSING_FENCE) {
        return WP_BESIDE_CODE;
    }
    if (before == WP_LINE_OPENING_FENCE || after == WP_LINE_CLOSING_FENCE) {
        return WP_IN_CODE; // A fence stays with its code.
    }
    if (after == WP_LINE_CODE) {
        return WP_STARTS_CODE_LINE;
    }
    if (after == WP_LINE_ITEM || after == WP_LINE_ROW || before == WP_LINE_ROW) {
        return WP_STARTS_ROW;
    }
    return before == WP_LINE_OTHER ? WP_STARTS_LINE : WP_IN_TEXT;
}

static wp_outline_role role_within(wp_line_kind line)
{
    if (line == WP_LINE_OPENING_FENCE || line == WP_LINE_CODE || line == WP_LINE_CLOSING_FENCE) {
        return WP_IN_CODE;
    }
    return is_of_heading(line) ? WP_AFTER_HEADING : WP_IN_TEXT;
}

// The tokens up to `end` are in the latest line.
static void give_roles(wp_outline *self, size_t end)
{
    if (end == self->count) {
        return;
    }
    memset(self->roles + self->count, (int)role_within(self->line), end - self->count);
    if (!self->line_has_token) {
        self->roles[self->count] = (uint8_t)role_between(self->line_of_last_token, self->line);
    }
    self->line_has_token = true;
    self->line_of_last_token = self->line;
    self->count = end;
}

bool wp_outline_read(wp_outline *outline, wp_text text, const wp_tokens *tokens, bool is_complete,
                     wp_error *error)
{
    if (!WP_RESERVE(outline->roles, outline->capacity, tokens->count, error)) {
        return false;
    }
    while (outline->read < text.length) {
        wp_text rest = wp_text_slice(text, outline->read, text.length);
        if (!outline->is_in_line) {
            if (!is_complete && rest.length < LOOKAHEAD) {
                break;
            }
            wp_text ahead = wp_text_slice(rest, 0, wp_min(rest.length, LOOKAHEAD));
            outline->line = read_line(outline, ahead);
            outline->line_has_token = false;
        }
        wp_take_line(&rest);
        outline->read = text.length - rest.length;
        outline->is_in_line = text.data[outline->read - 1] != '\n';
        size_t end = rest.length == 0 ? tokens->count : outline->count;
        while (end < tokens->count && tokens->spans[end].start < outline->read) {
            end++;
        }
        give_roles(outline, end);
    }
    return true;
}

void wp_outline_drop(wp_outline *outline, size_t bytes, size_t tokens)
{
    outline->read -= bytes;
    outline->count -= tokens;
    memmove(outline->roles, outline->roles + tokens, outline->count);
}

void wp_outline_restart(wp_outline *outline)
{
    *outline = (wp_outline){.roles = outline->roles, .capacity = outline->capacity};
}

void wp_outline_free(wp_outline *outline)
{
    free(outline->roles);
}
