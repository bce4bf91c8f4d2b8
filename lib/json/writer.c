#include "json/writer.h"

#include "base/text.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

// Inline, so that a comma or a bracket is one store.
static inline bool append_word(wp_buffer *out, const char *word, wp_error *error)
{
    size_t length = strlen(word);
    if (!wp_buffer_reserve(out, length, error)) {
        return false;
    }
    memcpy(out->data + out->length, word, length); // NOLINT(bugprone-not-null-terminated-result)
    out->length += length;
    return true;
}

static bool append_escape(wp_buffer *out, uint32_t code, wp_error *error)
{
    static const char letters[] = {
        ['"'] = '"', ['\\'] = '\\', ['\n'] = 'n', ['\r'] = 'r', ['\t'] = 't'};
    if (code < sizeof letters && letters[code] != 0) {
        return wp_buffer_append(out, (char[]){'\\', letters[code]}, 2, error);
    }
    return wp_buffer_printf(out, error, "\\u%04x", code == WP_INVALID_CHAR ? 0xFFFDU : code);
}

// The two separators are escaped for readers that split lines as Python's splitlines() does.
static bool needs_escape(uint32_t code)
{
    if (code >= ' ' && code <= '~') {
        return code == '"' || code == '\\';
    }
    return wp_is_control(code) || code == 0x2028 || code == 0x2029 || code == WP_INVALID_CHAR;
}

static bool is_plain_ascii(char byte)
{
    return byte >= ' ' && byte <= '~' && byte != '"' && byte != '\\';
}

bool wp_json_append_string(wp_buffer *out, wp_text text, wp_error *error)
{
    if (!wp_buffer_reserve(out, text.length + 2, error)) {
        return false;
    }
    // Most texts are plain ASCII, and short.
    char *copy = out->data + out->length;
    size_t written = 0;
    *copy++ = '"';
    for (; written < text.length && is_plain_ascii(text.data[written]); written++) {
        copy[written] = text.data[written];
    }
    out->length += 1 + written;
    if (written == text.length) {
        out->data[out->length++] = '"';
        return true;
    }
    for (size_t at = written; at < text.length;) {
        wp_char next = wp_text_char_at(text, at);
        if (needs_escape(next.code)) {
            if (!wp_buffer_append(out, text.data + written, at - written, error) ||
                !append_escape(out, next.code, error)) {
                return false;
            }
            written = at + next.size;
        }
        at += next.size;
    }
    wp_text plain = wp_text_slice(text, written, text.length);
    return wp_buffer_append(out, plain.data, plain.length, error) && append_word(out, "\"", error);
}

enum { LONGEST_INTEGER = sizeof "-9223372036854775808" };

// Returns the end of the number. It may overwrite all of LONGEST_INTEGER bytes.
static inline char *format_integer(char *at, int64_t value)
{
    if (value >= 0 && value <= 9) { // As most in a record are: masks and padding.
        *at = (char)('0' + value);
        return at + 1;
    }
    char text[2 * LONGEST_INTEGER] = ""; // Twice the size, so that every copy can have the same.
    char *end = text + LONGEST_INTEGER;
    char *start = wp_json_digits_before(end, value < 0 ? 0 - (uint64_t)value : (uint64_t)value);
    if (value < 0) {
        *--start = '-';
    }
    memcpy(at, start, LONGEST_INTEGER);
    return at + (end - start);
}

bool wp_json_append_integer(wp_buffer *out, int64_t value, wp_error *error)
{
    char text[LONGEST_INTEGER];
    return wp_buffer_append(out, text, (size_t)(format_integer(text, value) - text), error);
}

static bool reads_back(const char *digits, int count, int power, double magnitude, bool is_float)
{
    char text[64] = "";
    (void)snprintf(text, sizeof text, "%.*se%d", count, digits, power - (count - 1));
    double value = strtod(text, NULL);
    return (is_float ? (float)value : value) == magnitude;
}

// Finds the fewest digits that read back the same, and returns the first one's power of ten. A
// decimal of up to DBL_DIG digits survives the trip through a normal double, so the search starts
// there. The decimal point is the locale's, and is left out.
static int shortest_digits(double magnitude, bool is_float, char digits[DBL_DECIMAL_DIG])
{
    int normal_count = is_float ? FLT_DIG : DBL_DIG;
    for (int count = magnitude < (is_float ? FLT_MIN : DBL_MIN) ? 1 : normal_count;; count++) {
        char text[64] = "";
        (void)snprintf(text, sizeof text, "%.*e", count - 1, magnitude);
        const char *exponent = strrchr(text, 'e');
        int power = (int)strtol(exponent + 1, NULL, 10);
        memcpy(digits, exponent - count, (size_t)count);
        digits[0] = text[0];
        if (count == DBL_DECIMAL_DIG || reads_back(digits, count, power, magnitude, is_float)) {
            return power;
        }
        // Below a power of two the gap is half as wide, so the decimal above may read back where
        // the nearest does not. Beyond 2^50 and 2^-50, stored files have the longer spelling.
        int twos = 0;
        if (frexp(magnitude, &twos) == 0.5 && abs(twos) < 50 && digits[count - 1]++ != '9' &&
            reads_back(digits, count, power, magnitude, is_float)) {
            return power;
        }
    }
}

// Python writes 1e-05, 0.0001, 1000000000000000.0 and 1e+16.
static bool append_real(wp_buffer *out, double value, bool is_float, wp_error *error)
{
    if (!isfinite(value)) {
        return append_word(out, "null", error);
    }
    char digits[] = "00000000000000000";
    int power = shortest_digits(fabs(value), is_float, digits);
    int decimals = DBL_DECIMAL_DIG - 1; // The digits after the first, without trailing zeros.
    while (decimals > 0 && digits[decimals] == '0') {
        decimals--;
    }
    const char *sign = signbit(value) ? "-" : "";
    if (power < -4 || power >= 16) {
        return wp_buffer_printf(out, error, "%s%c%s%.*se%+03d", sign, digits[0],
                                decimals > 0 ? "." : "", decimals, digits + 1, power);
    }
    if (power < 0) {
        return wp_buffer_printf(out, error, "%s%.*s%.*s", sign, 1 - power, "0.000", decimals + 1,
                                digits);
    }
    return wp_buffer_printf(out, error, "%s%.*s.%.*s", sign, power + 1, digits,
                            decimals > power ? decimals - power : 1, digits + power + 1);
}

bool wp_json_append_float(wp_buffer *out, float value, wp_error *error)
{
    return append_real(out, value, true, error);
}

// ---- Documents

static inline void put_word(wp_json_writer *writer, const char *word)
{
    writer->failed = writer->failed || !append_word(writer->out, word, writer->error);
}

static void break_line(wp_json_writer *writer)
{
    wp_buffer *out = writer->out;
    size_t spaces = (size_t)writer->depth * writer->indent;
    writer->failed = writer->failed || !wp_buffer_reserve(out, 1 + spaces, writer->error);
    if (!writer->failed) {
        out->data[out->length] = '\n';
        memset(out->data + out->length + 1, ' ', spaces);
        out->length += 1 + spaces;
    }
}

// Writes what goes before a key or a value, and returns whether all is well.
static bool begin_item(wp_json_writer *writer)
{
    if (!writer->after_key && writer->depth > 0) {
        if (writer->has_items) {
            put_word(writer, ",");
        }
        if (writer->has_items && writer->indent == 0 && !writer->is_compact) {
            put_word(writer, " ");
        }
        if (writer->indent != 0) {
            break_line(writer);
        }
    }
    writer->after_key = false;
    writer->has_items = true;
    return !writer->failed;
}

static void begin_container(wp_json_writer *writer, const char *opener)
{
    begin_item(writer);
    put_word(writer, opener);
    writer->depth++;
    writer->has_items = false;
}

static void end_container(wp_json_writer *writer, const char *closer)
{
    writer->depth--;
    if (writer->has_items && writer->indent != 0) {
        break_line(writer);
    }
    put_word(writer, closer);
    writer->has_items = true;
}

void wp_json_begin_object(wp_json_writer *writer)
{
    begin_container(writer, "{");
}

void wp_json_end_object(wp_json_writer *writer)
{
    end_container(writer, "}");
}

void wp_json_begin_array(wp_json_writer *writer)
{
    begin_container(writer, "[");
}

void wp_json_end_array(wp_json_writer *writer)
{
    end_container(writer, "]");
}

wp_json_writer *wp_json_text_key(wp_json_writer *writer, wp_text key)
{
    wp_json_put_text(writer, key);
    put_word(writer, writer->is_compact ? ":" : ": ");
    writer->after_key = true;
    return writer;
}

wp_json_writer *wp_json_key(wp_json_writer *writer, const char *key)
{
    return wp_json_text_key(writer, wp_text_of(key));
}

void wp_json_put_text(wp_json_writer *writer, wp_text text)
{
    writer->failed =
        !begin_item(writer) || !wp_json_append_string(writer->out, text, writer->error);
}

void wp_json_put_string(wp_json_writer *writer, const char *terminated)
{
    if (terminated == NULL) {
        wp_json_put_null(writer);
    } else {
        wp_json_put_text(writer, wp_text_of(terminated));
    }
}

void wp_json_put_integer(wp_json_writer *writer, int64_t value)
{
    writer->failed =
        !begin_item(writer) || !wp_json_append_integer(writer->out, value, writer->error);
}

void wp_json_put_integers(wp_json_writer *writer, const int64_t *values, size_t count)
{
    wp_buffer *out = writer->out;
    wp_json_begin_array(writer);
    writer->failed =
        writer->failed || !wp_buffer_reserve(out, count * (LONGEST_INTEGER + 1), writer->error);
    if (!writer->failed && count > 0) {
        char *at = format_integer(out->data + out->length, values[0]);
        for (size_t i = 1; i < count; i++) {
            *at = ',';
            at = format_integer(at + 1, values[i]);
        }
        out->length = (size_t)(at - out->data);
    }
    wp_json_end_array(writer);
}

void wp_json_put_count(wp_json_writer *writer, const char *key, uint64_t count)
{
    wp_json_put_integer(wp_json_key(writer, key), (int64_t)count);
}

void wp_json_put_double(wp_json_writer *writer, double value)
{
    writer->failed = !begin_item(writer) || !append_real(writer->out, value, false, writer->error);
}

void wp_json_put_float(wp_json_writer *writer, float value)
{
    writer->failed =
        !begin_item(writer) || !wp_json_append_float(writer->out, value, writer->error);
}

void wp_json_put_probability(wp_json_writer *writer, double value)
{
    // The leading 1 keeps the zeros after the point, and the point then takes its place.
    enum { MILLION = 1000000 };
    uint64_t millionths = (uint64_t)(value * MILLION + 0.5);
    char text[] = "0.000000";
    wp_json_digits_before(text + strlen(text), MILLION + millionths % MILLION);
    text[0] = millionths < MILLION ? '0' : '1';
    text[1] = '.';
    begin_item(writer);
    put_word(writer, text);
}

void wp_json_put_boolean(wp_json_writer *writer, bool value)
{
    begin_item(writer);
    put_word(writer, value ? "true" : "false");
}

void wp_json_put_null(wp_json_writer *writer)
{
    begin_item(writer);
    put_word(writer, "null");
}

void wp_json_put_raw(wp_json_writer *writer, wp_text json)
{
    begin_item(writer);
    writer->failed =
        writer->failed || !wp_buffer_append(writer->out, json.data, json.length, writer->error);
}

bool wp_json_end_document(wp_json_writer *writer)
{
    put_word(writer, "\n");
    return !writer->failed;
}
