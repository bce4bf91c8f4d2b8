#include "tasks/squad/literal.h"

#include "base/text.h"
#include "json/parser.h"
#include "json/writer.h"

#include <stdlib.h>

// No step makes more than this many bytes of one.
enum { MOST_GROWTH = 3 };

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

// At least one byte, if any is left.
static wp_text take_until(translation *self, const char *stops)
{
    size_t length = 1;
    while (length < self->rest.length && strchr(stops, self->rest.data[length]) == NULL) {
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

static void translate_string(translation *self, const char *quote)
{
    *self->out++ = '"';
    while (self->rest.length > 0) {
        if (take_prefix(self, quote)) {
            *self->out++ = '"';
            return;
        }
        if (take_prefix(self, "\\'")) {
            *self->out++ = '\'';
        } else if (take_prefix(self, "\"")) {
            put(self, wp_text_of("\\\""));
        } else if (take_prefix(self, "\\x")) {
            put(self, wp_text_of("\\u00"));
        } else if (take_prefix(self, "\\U")) {
            translate_long_escape(self);
        } else {
            put(self, take(self, self->rest.data[0] == '\\' ? 2 : 1));
        }
    }
}

// NumPy prints no commas, so they are all dropped, and put back between values.
static void translate(translation *self)
{
    static const char *const words[][2] = {{"True", "true"}, {"False", "false"}, {"None", "null"}};
    for (bool follows_value = false; self->rest.length > 0;) {
        char next = self->rest.data[0];
        if (take_prefix(self, "array(")) {
            continue;
        }
        if (take_prefix(self, "np.")) { // NumPy 2 prints a scalar as np.int32(13).
            take_until(self, "(");
            take(self, 1);
            continue;
        }
        if (take_prefix(self, "dtype=")) {
            take_until(self, ")");
            continue;
        }
        if (wp_json_is_space(next) || next == ',' || next == ')') {
            take(self, 1);
            continue;
        }
        if (follows_value && strchr("]}:", next) == NULL) {
            *self->out++ = ',';
        }
        follows_value = strchr("[{:", next) == NULL;
        if (take_prefix(self, "'") || take_prefix(self, "\"")) {
            translate_string(self, next == '"' ? "\"" : "'");
            continue;
        }
        wp_text word = strchr("[]{}:", next) != NULL ? take(self, 1) : take_until(self, " \n,]})");
        for (size_t i = 0; i < WP_COUNT_OF(words); i++) {
            word = wp_text_is(word, words[i][0]) ? wp_text_of(words[i][1]) : word;
        }
        put(self, word);
    }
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
    translation self = {cell, start};
    translate(&self);
    wp_text json = {start, (size_t)(self.out - start)};
    if (!is_json(json)) {
        return wp_json_append_string(out, cell, error);
    }
    out->length += json.length;
    return true;
}
