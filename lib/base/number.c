#include "base/number.h"

#include <float.h>
#include <locale.h>
#include <stdlib.h>
#include <string.h>

static bool is_digit(char byte)
{
    return byte >= '0' && byte <= '9';
}

static size_t sign_length(wp_text text)
{
    return text.length > 0 && (text.data[0] == '-' || text.data[0] == '+');
}

// Digits with an optional sign. Their value stops at UINT64_MAX. This is less code than the checked
// and terminated copy that strtoll() would need, and with that `decode` takes 1.6 times as long.
static bool parse_magnitude(wp_text text, uint64_t *magnitude)
{
    uint64_t sum = 0;
    size_t at = sign_length(text);
    for (; at < text.length && is_digit(text.data[at]); at++) {
        sum = sum < UINT64_MAX / 10 ? sum * 10 + (uint64_t)(text.data[at] - '0') : UINT64_MAX;
    }
    *magnitude = sum;
    return at == text.length && at > sign_length(text);
}

bool wp_parse_integer(wp_text text, int64_t *value)
{
    uint64_t magnitude = 0;
    if (!parse_magnitude(text, &magnitude) ||
        magnitude > (uint64_t)INT64_MAX + (text.data[0] == '-')) {
        return false;
    }
    *value = (int64_t)(text.data[0] == '-' ? 0 - magnitude : magnitude);
    return true;
}

// Made once, and never freed. Where making it can fail, as on macOS, NULL means the same.
static locale_t c_locale(void)
{
    static _Atomic(locale_t) made;
    if (made == (locale_t)0) {
        made = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    }
    return made;
}

// Such as 3.75, where one division of two exact numbers rounds correctly. With strtod_l() for its
// labels, `classify` would take a tenth longer on STS-B.
static bool parse_short_decimal(wp_text text, double *value)
{
    if (text.length > DBL_DIG || !is_digit(text.data[0])) {
        return false;
    }
    double digits = 0;
    double divisor = 1;
    bool has_point = false;
    for (size_t at = 0; at < text.length; at++) {
        if (is_digit(text.data[at])) {
            digits = digits * 10 + (text.data[at] - '0');
            divisor *= has_point ? 10 : 1;
        } else if (text.data[at] == '.' && !has_point) {
            has_point = true;
        } else {
            return false;
        }
    }
    *value = digits / divisor;
    return true;
}

bool wp_parse_double(wp_text text, double *value)
{
    if (text.length == 0 || text.length > WP_LONGEST_DECIMAL) {
        return false;
    }
    if (parse_short_decimal(text, value)) {
        return true;
    }
    char copy[WP_LONGEST_DECIMAL + 1];
    memcpy(copy, text.data, text.length);
    copy[text.length] = '\0';
    // strtod_l() would also take spaces, hexadecimal and "nan".
    if (strspn(copy, "0123456789+-.eE") < text.length) {
        return false;
    }
    char *end = NULL;
    *value = strtod_l(copy, &end, c_locale());
    return end == copy + text.length;
}
