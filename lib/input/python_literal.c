#include "input/python_literal.h"

#include "base/text.h"
#include "json/parser.h"
#include "json/writer.h"

#include <stdlib.h>

// No step makes more than this many bytes of one: a control character, its quotes and a comma.
enum { MOST_GROWTH = 9 };

// `out` has room for all.
typedef struct translation {
    wp_text rest;
    char *out;
} translation;

static void put(translation *self, wp_text text)
{
    memcpy(self->out, text.data, text.length);
    self->out += text.length;
}

static wp_text take(translation *self, size_t length)
{
    wp_text taken = wp_text_slice(self->rest, 0, wp_min(length, self->rest.length));
    self->rest = wp_text_slice(self->rest, taken.length, self->rest.length);
    return taken;
}

static bool take_prefix(translation *self, const char *prefix)
{
    bool is_there = wp_text_starts_with(self->rest, wp_text_of(prefix));
    take(self, is_there ? strlen(prefix) : 0);
    return is_there;
}

static bool is_one_of(char byte, const char *set)
{
    return byte != '\0' && strchr(set, byte) != NULL;
}

// At least one byte, if any is left.
static wp_text take_until(translation *self, const char *stops)
{
    size_t length = 1;
    while (length < self->rest.length && !is_one_of(self->rest.data[length], stops)) {
        length++;
    }
    return take(self, length);
}

// The eight digits of \U0001F600.
static void translate_long_escape(translation *self)
{
    enum { DIGITS = 8, FIRST = 0x10000, LAST = 0x10FFFF };
    char digits[DIGITS + 1] = "";
    wp_text given = take(self, DIGITS);
    memcpy(digits, given.data, given.length);
    unsigned long code = strtoul(digits, NULL, 16);
    if (code >= FIRST && code <= LAST) {
        self->out += wp_utf8_encode((uint32_t)code, self->out);
    } else {
        put(self, wp_text_of("\\U")); // Which JSON refuses.
    }
}

// One byte of a JSON string.
static void put_escaped(translation *self, char byte)
{
    if ((uint8_t)byte < ' ') {
        put(self, wp_text_of("\\u00"));
        *self->out++ = (char)('0' + (byte >> 4));
        *self->out++ = "0123456789abcdef"[byte & 0xF];
        return;
    }
    if (byte == '"' || byte == '\\') {
        *self->out++ = '\\';
    }
    *self->out++ = byte;
}

// What follows a backslash. As in Python, one that starts no escape is text.
static void translate_escape(translation *self)
{
    if (take_prefix(self, "'")) {
        *self->out++ = '\'';
    } else if (take_prefix(self, "x")) {
        put(self, wp_text_of("\\u00"));
    } else if (take_prefix(self, "U")) {
        translate_long_escape(self);
    } else if (self->rest.length > 0 && is_one_of(self->rest.data[0], "\"\\/bfnrtu")) {
        *self->out++ = '\\';
        put(self, take(self, 1));
    } else {
        put_escaped(self, '\\');
    }
}

static void translate_string(translation *self)
{
    char quote = take(self, 1).data[0];
    *self->out++ = '"';
    while (self->rest.length > 0) {
        char byte = take(self, 1).data[0];
        if (byte == quote) {
            *self->out++ = '"';
            return;
        }
        if (byte == '\\') {
            translate_escape(self);
        } else {
            put_escaped(self, byte);
        }
    }
}

// The start of np.int32(13), which is how NumPy 2 prints a scalar.
static bool take_scalar_type(translation *self)
{
    translation after = *self;
    if (!take_prefix(&after, "np.")) {
        return false;
    }
    take_until(&after, "(,");
    if (!take_prefix(&after, "(")) {
        return false;
    }
    *self = after;
    return true;
}

// NumPy prints no commas, so they are all dropped, and put back between values.
static void translate_value(translation *self)
{
    static const char *const words[][2] = {{"True", "true"}, {"False", "false"}, {"None", "null"}};
    uint64_t tuples = 0; // A bit for each open parenthesis, which is set unless it is a call's.
    for (bool follows_value = false; self->rest.length > 0;) {
        char next = self->rest.data[0];
        if (take_prefix(self, "array(") || take_scalar_type(self)) {
            tuples <<= 1;
            continue;
        }
        if (take_prefix(self, "dtype=")) {
            take_until(self, ")");
            continue;
        }
        if (wp_json_is_space(next) || next == ',') {
            take(self, 1);
            continue;
        }
        if (take_prefix(self, ")")) {
            put(self, wp_text_of(tuples & 1 ? "]" : ""));
            follows_value |= tuples & 1;
            tuples >>= 1;
            continue;
        }
        if (follows_value && !is_one_of(next, "]}:")) {
            *self->out++ = ',';
        }
        follows_value = !is_one_of(next, "([{:");
        if (take_prefix(self, "(")) {
            *self->out++ = '[';
            tuples = tuples << 1 | 1;
            continue;
        }
        if (is_one_of(next, "'\"")) {
            translate_string(self);
            continue;
        }
        wp_text word = is_one_of(next, "[]{}:") ? take(self, 1) : take_until(self, " \n,]})");
        for (size_t i = 0; i < WP_COUNT_OF(words); i++) {
            word = wp_text_is(word, words[i][0]) ? wp_text_of(words[i][1]) : word;
        }
        put(self, word);
    }
}

// NumPy puts no commas between numbers. Spark puts no quotes around a name of several words.
static bool is_split_by_spaces(wp_text items)
{
    size_t at = 0;
    while (at < items.length && is_one_of(items.data[at], "0123456789.- \n")) {
        at++;
    }
    return at == items.length;
}

static void translate_text(translation *self, const char *ends)
{
    if (self->rest.length > 0 && is_one_of(self->rest.data[0], "'\"")) {
        translate_string(self);
        return;
    }
    wp_text word = take_until(self, ends);
    *self->out++ = '"';
    for (size_t i = 0; i < word.length; i++) {
        put_escaped(self, word.data[i]);
    }
    *self->out++ = '"';
}

// What is between the brackets. At a nested list it stops, and leaves the array open.
static void translate_texts(translation *self)
{
    const char *ends = is_split_by_spaces(self->rest) ? " \n" : ",";
    *self->out++ = '[';
    for (bool is_first = true; self->rest.length > 0;) {
        char next = self->rest.data[0];
        if (next == '[' || next == '{') {
            return;
        }
        if (wp_json_is_space(next) || next == ',') {
            take(self, 1);
            continue;
        }
        if (!is_first) {
            *self->out++ = ',';
        }
        is_first = false;
        if (take_scalar_type(self)) {
            translate_text(self, ")");
            take_prefix(self, ")");
        } else {
            translate_text(self, ends);
        }
    }
    *self->out++ = ']';
}

static bool is_json(wp_text text)
{
    wp_error ignored;
    wp_json json = {0};
    wp_json_start(&json, text, wp_place_start(""), &ignored);
    bool ok = wp_json_skip(&json) && wp_json_finish(&json);
    wp_json_free(&json);
    return ok;
}

bool wp_literal_append_json(wp_buffer *out, wp_text cell, wp_error *error)
{
    if (cell.length == 0 || (cell.data[0] != '[' && cell.data[0] != '{')) {
        return wp_json_append_string(out, cell, error);
    }
    if (!wp_buffer_reserve(out, MOST_GROWTH * cell.length, error)) {
        return false;
    }
    char *start = out->data + out->length;
    translation self = {.rest = cell, .out = start};
    translate_value(&self);
    wp_text json = {start, (size_t)(self.out - start)};
    if (!is_json(json)) {
        return wp_json_append_string(out, cell, error);
    }
    out->length += json.length;
    return true;
}

bool wp_is_bracketed(wp_text text)
{
    if (text.length < 2) {
        return false;
    }
    char first = text.data[0];
    char last = text.data[text.length - 1];
    return (first == '[' && last == ']') || (first == '(' && last == ')') ||
           (first == '{' && last == '}');
}

bool wp_literal_append_texts(wp_buffer *out, wp_text cell, wp_error *error)
{
    if (!wp_buffer_reserve(out, MOST_GROWTH * cell.length, error)) {
        return false;
    }
    translation self = {
        .rest = wp_text_slice(cell, 1, cell.length - 1),
        .out = out->data + out->length,
    };
    translate_texts(&self);
    out->length = (size_t)(self.out - out->data);
    return true;
}
