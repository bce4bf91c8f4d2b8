#include "tasks/labels/spelling.h"

#include "base/number.h"
#include "base/text.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <strings.h>
#include <utf8proc.h>

enum { DOT_ABOVE = 0x0307, CURLY_APOSTROPHE = 0x2019, IDEOGRAPHIC_FULL_STOP = 0x3002 };

// Evens out what keyboards differ in and the eye passes over: a run of spaces, the form of an
// apostrophe, and the dot that folding leaves of Turkish İ. Returns the new length.
static utf8proc_ssize_t even_out(int32_t *code_points, utf8proc_ssize_t length)
{
    utf8proc_ssize_t kept = 0;
    for (utf8proc_ssize_t i = 0; i < length; i++) {
        int32_t code = code_points[i];
        int32_t before = kept > 0 ? code_points[kept - 1] : 0;
        if (!(code == ' ' && before == ' ') && !(code == DOT_ABOVE && before == 'i')) {
            code_points[kept++] = code == CURLY_APOSTROPHE ? '\'' : code;
        }
    }
    return kept;
}

// NFKC, with case folding and without invisible characters.
static wp_text fold(wp_text label, wp_form_buffer *buffer)
{
    const utf8proc_option_t options =
        UTF8PROC_STABLE | UTF8PROC_COMPOSE | UTF8PROC_COMPAT | UTF8PROC_CASEFOLD | UTF8PROC_IGNORE;
    const utf8proc_ssize_t room = WP_COUNT_OF(buffer->code_points) - 1; // Less a terminator.
    if (label.length > sizeof buffer->code_points) {
        return label;
    }
    utf8proc_ssize_t length =
        utf8proc_decompose((const utf8proc_uint8_t *)label.data, (utf8proc_ssize_t)label.length,
                           buffer->code_points, room, options);
    if (length <= 0 || length > room) {
        return label;
    }
    length = utf8proc_reencode(buffer->code_points, even_out(buffer->code_points, length), options);
    return length <= 0 ? label : (wp_text){(const char *)buffer->code_points, (size_t)length};
}

// Digits and signs may be of full width.
static wp_text narrow(wp_text label, wp_form_buffer *buffer)
{
    for (size_t i = 0; i < label.length; i++) {
        if ((uint8_t)label.data[i] >= 0x80) {
            return fold(label, buffer);
        }
    }
    return label;
}

// Takes a comma for the point too, as spreadsheets write it in much of the world.
static bool parse_decimal(wp_text label, double *value)
{
    char copy[64];
    const char *comma = memchr(label.data, ',', label.length);
    if (comma != NULL && comma != label.data + label.length - 1 && label.length <= sizeof copy) {
        memcpy(copy, label.data, label.length);
        copy[comma - label.data] = '.';
        label.data = copy;
    }
    return wp_parse_double(label, value) && fabs(*value) <= FLT_MAX;
}

static bool is_all_digits(wp_text label)
{
    size_t at = 0;
    while (at < label.length && label.data[at] >= '0' && label.data[at] <= '9') {
        at++;
    }
    return at == label.length;
}

wp_label_kind wp_label_kind_of(wp_text label, bool allows_comma, wp_value *value)
{
    if (wp_parse_integer(label, &value->integer)) {
        return WP_LABELS_INTEGER;
    }
    wp_form_buffer buffer;
    wp_text text = narrow(label, &buffer);
    if (!allows_comma && memchr(text.data, ',', text.length) != NULL) {
        return WP_LABELS_NAMED;
    }
    double real = 0;
    if (!parse_decimal(text, &real)) {
        return WP_LABELS_NAMED;
    }
    if (real == floor(real) && fabs(real) < 0x1p53) {
        value->integer = (int64_t)real;
        return WP_LABELS_INTEGER;
    }
    value->real = real;
    // Digits too many for an integer are a code, which a float would spoil.
    return is_all_digits(text) ? WP_LABELS_NAMED : WP_LABELS_DECIMAL;
}

bool wp_label_real(wp_text label, double *value)
{
    wp_form_buffer buffer;
    return parse_decimal(label, value) || parse_decimal(narrow(label, &buffer), value);
}

bool wp_label_is_missing_mark(wp_text label)
{
    static const char *const marks[] = {
        "-",         "--",      "---",     "–",       "—",        "?",        ".",
        "NA",        "N/A",     "N.A.",    "#N/A",    "#NA",      "#N/A N/A", "<NA>",
        "NaN",       "-NaN",    "NaT",     "null",    "(null)",   "nil",      "\\N",
        "undefined", "#VALUE!", "#REF!",   "#DIV/0!", "#NAME?",   "#NUM!",    "#NULL!",
        "#NV",       "1.#IND",  "-1.#IND", "1.#QNAN", "-1.#QNAN",
    };
    for (size_t i = 0; i < WP_COUNT_OF(marks); i++) {
        if (label.length == strlen(marks[i]) &&
            strncasecmp(label.data, marks[i], label.length) == 0) {
            return true;
        }
    }
    return wp_text_is(label, "None"); // Python's. "none" is a common class.
}

wp_text wp_label_plain_form(wp_text label, wp_form_buffer *buffer)
{
    wp_value value;
    if (wp_label_kind_of(label, false, &value) == WP_LABELS_INTEGER) {
        char *digits = (char *)buffer->code_points;
        (void)snprintf(digits, sizeof buffer->code_points, "%" PRId64, value.integer);
        return wp_text_of(digits);
    }
    wp_text form = fold(label, buffer);
    wp_char last = wp_text_char_before(form, form.length);
    if (last.code != '.' && last.code != IDEOGRAPHIC_FULL_STOP) {
        return form;
    }
    // Punctuation can be a tag, and "..." is not "..".
    wp_text rest = wp_text_slice(form, 0, form.length - last.size);
    return rest.length > 0 && rest.data[rest.length - 1] != '.' ? rest : form;
}
