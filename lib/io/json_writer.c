#include "io/json_writer.h"

#include "base/text.h"
#include "io/number.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static bool append_word(wp_buffer *out, const char *word, wp_error *error)
{
    return wp_buffer_append(out, word, strlen(word), error);
}

static bool append_escape(wp_buffer *out, uint32_t code, wp_error *error)
{
    switch (code) {
    case '"':
        return append_word(out, "\\\"", error);
    case '\\':
        return append_word(out, "\\\\", error);
    case '\n':
        return append_word(out, "\\n", error);
    case '\r':
        return append_word(out, "\\r", error);
    case '\t':
        return append_word(out, "\\t", error);
    default:
        return wp_buffer_printf(out, error, "\\u%04x", code == WP_INVALID_CHAR ? 0xFFFDU : code);
    }
}

// The two separators are escaped for readers that split lines as Python's splitlines() does.
static bool needs_escape(uint32_t code)
{
    return code == '"' || code == '\\' || wp_is_control(code) || code == 0x2028 || code == 0x2029 ||
           code == WP_INVALID_CHAR;
}

bool wp_json_append_string(wp_buffer *out, wp_text text, wp_error *error)
{
    if (!append_word(out, "\"", error)) {
        return false;
    }
    size_t written = 0;
    for (size_t at = 0; at < text.length;) {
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

bool wp_json_append_integer(wp_buffer *out, int64_t value, wp_error *error)
{
    char text[sizeof "-9223372036854775808"];
    size_t start = sizeof text;
    uint64_t magnitude = value < 0 ? 0 - (uint64_t)value : (uint64_t)value;
    do {
        text[--start] = (char)('0' + magnitude % 10);
        magnitude /= 10;
    } while (magnitude != 0);
    if (value < 0) {
        text[--start] = '-';
    }
    return wp_buffer_append(out, text + start, sizeof text - start, error);
}

// The first digit is worth ten to the power of `exponent`. There is no trailing zero.
typedef struct rounded {
    char digits[DBL_DECIMAL_DIG + 1];
    int count;
    int exponent;
} rounded;

// Takes only the digits from printf(), since its decimal point is the locale's.
static rounded round_to(double magnitude, int digits)
{
    char text[64] = "";
    (void)snprintf(text, sizeof text, "%.*e", digits - 1, magnitude);
    rounded number = {0};
    const char *at = text;
    for (; *at != 'e' && *at != '\0'; at++) {
        if (*at >= '0' && *at <= '9' && number.count < digits) {
            number.digits[number.count++] = *at;
        }
    }
    number.exponent = (int)strtol(at + 1, NULL, 10);
    while (number.count > 1 && number.digits[number.count - 1] == '0') {
        number.digits[--number.count] = '\0';
    }
    return number;
}

static double value_of(const rounded *number)
{
    char text[64] = "";
    (void)snprintf(text, sizeof text, ".%se%d", number->digits, number->exponent + 1);
    double value = 0;
    return wp_parse_double(wp_text_of(text), &value) ? value : NAN;
}

// Any decimal of up to DBL_DIG digits survives the trip through a normal double. So if one so short
// stands for this number, rounding to DBL_DIG digits gives it, followed by zeros.
static rounded shortest(double magnitude, bool is_float)
{
    int digits = is_float ? FLT_DIG : DBL_DIG;
    if (magnitude < (is_float ? FLT_MIN : DBL_MIN)) {
        digits = 1;
    }
    for (;; digits++) {
        rounded number = round_to(magnitude, digits);
        double value = value_of(&number);
        if ((is_float ? (float)value : value) == magnitude || digits == DBL_DECIMAL_DIG) {
            return number;
        }
    }
}

static bool append_real(wp_buffer *out, double value, bool is_float, wp_error *error)
{
    static const char zeros[] = "0000000000000000";
    if (!isfinite(value)) {
        return append_word(out, "null", error);
    }
    const char *sign = signbit(value) ? "-" : "";
    rounded number = shortest(fabs(value), is_float);
    const char *digits = number.digits;
    int whole = number.exponent + 1; // The digits before the point.
    if (number.exponent < -4 || number.exponent >= 16) {
        return wp_buffer_printf(out, error, "%s%c%s%se%+03d", sign, digits[0],
                                number.count > 1 ? "." : "", digits + 1, number.exponent);
    }
    if (whole <= 0) {
        return wp_buffer_printf(out, error, "%s0.%.*s%s", sign, -whole, zeros, digits);
    }
    if (whole >= number.count) {
        return wp_buffer_printf(out, error, "%s%s%.*s.0", sign, digits, whole - number.count,
                                zeros);
    }
    return wp_buffer_printf(out, error, "%s%.*s.%s", sign, whole, digits, digits + whole);
}

bool wp_json_append_double(wp_buffer *out, double value, wp_error *error)
{
    return append_real(out, value, false, error);
}

bool wp_json_append_float(wp_buffer *out, float value, wp_error *error)
{
    return append_real(out, value, true, error);
}

static void put_word(wp_json_writer *writer, const char *word)
{
    writer->failed = writer->failed || !append_word(writer->out, word, writer->error);
}

static void break_line(wp_json_writer *writer)
{
    writer->failed = writer->failed || !wp_buffer_printf(writer->out, writer->error, "\n%*s",
                                                         (int)(writer->depth * writer->indent), "");
}

// Writes what goes before a key or a value, and returns whether all is well.
static bool begin_item(wp_json_writer *writer)
{
    if (!writer->after_key && writer->depth > 0) {
        if (writer->has_items) {
            put_word(writer, writer->indent == 0 ? ", " : ",");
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
    put_word(writer, ": ");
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

void wp_json_put_double(wp_json_writer *writer, double value)
{
    writer->failed =
        !begin_item(writer) || !wp_json_append_double(writer->out, value, writer->error);
}

void wp_json_put_float(wp_json_writer *writer, float value)
{
    writer->failed =
        !begin_item(writer) || !wp_json_append_float(writer->out, value, writer->error);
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

bool wp_json_end_document(wp_json_writer *writer)
{
    put_word(writer, "\n");
    return !writer->failed;
}
