#include "job/flags.h"

#include "base/text.h"
#include "storage/storage.h"

#include <wordpiece/tokenizer.h>

#include <locale.h>
#include <math.h>
#include <stdlib.h>

bool wp_flag_is_boolean(const wp_flag *flag)
{
    return flag->type == WP_FLAG_BOOL || flag->type == WP_FLAG_SWITCH ||
           flag->type == WP_FLAG_UNUSED_BOOL;
}

bool wp_flag_is_unused(const wp_flag *flag)
{
    return flag->type == WP_FLAG_UNUSED || flag->type == WP_FLAG_UNUSED_BOOL;
}

const char *wp_flag_value_name(const wp_flag *flag)
{
    if (flag->value != NULL) {
        return flag->value;
    }
    switch (flag->type) {
    case WP_FLAG_CHOICE:
        return flag->choices;
    case WP_FLAG_PATHS:
        return "FILE";
    case WP_FLAG_COLUMN:
        return "COLUMN";
    case WP_FLAG_SIZE:
    case WP_FLAG_SEED:
        return "N";
    case WP_FLAG_NUMBER:
        return "X";
    default:
        return "TEXT";
    }
}

static char fold_dash(char letter)
{
    return letter == '-' ? '_' : letter;
}

static char fold(char letter)
{
    return letter >= 'A' && letter <= 'Z' ? (char)(letter - 'A' + 'a') : fold_dash(letter);
}

static bool alike(wp_text left, wp_text right, char (*plain)(char))
{
    size_t same = 0;
    while (same < wp_min(left.length, right.length) &&
           plain(left.data[same]) == plain(right.data[same])) {
        same++;
    }
    return same == left.length && same == right.length;
}

bool wp_flag_is_named(const wp_flag *flag, wp_text name)
{
    for (const char *const *alias = flag->aliases; *alias != NULL; alias++) {
        if (alike(name, wp_text_of(*alias), fold_dash)) {
            return true;
        }
    }
    return alike(name, wp_text_of(flag->name), fold_dash);
}

// The place of `value` in a list such as "a|b|c", or -1.
static int place_among(const char *choices, const char *value)
{
    for (int place = 0;; place++) {
        wp_text choice = {choices, strcspn(choices, "|")};
        if (alike(choice, wp_text_of(value), fold)) {
            return place;
        }
        if (choices[choice.length] == '\0') {
            return -1;
        }
        choices += choice.length + 1;
    }
}

static bool refuse(const wp_flag *flag, const char *wanted, const char *value, wp_error *error)
{
    return wp_fail(error, WP_ERROR_ARGUMENT, "--%s takes %s, not \"%.*s\"", flag->name, wanted,
                   wp_quoted_length(wp_text_of(value)), value);
}

static bool store_boolean(const wp_flag *flag, const char *value, void *field, wp_error *error)
{
    bool on = place_among("true|t|yes|y|on|1", value) >= 0;
    if (!on && place_among("false|f|no|n|off|0", value) < 0) {
        return refuse(flag, "true or false", value, error);
    }
    if (flag->type == WP_FLAG_BOOL) {
        *(bool *)field = on;
    } else if (flag->type == WP_FLAG_SWITCH) {
        *(wp_switch *)field = on ? WP_ON : WP_OFF;
    }
    return true;
}

static bool store_size(const wp_flag *flag, const char *value, size_t *field, wp_error *error)
{
    size_t digits = strspn(value, "0123456789");
    if (digits == 0 || value[digits] != '\0') {
        return refuse(flag, "a whole number that is not negative", value, error);
    }
    size_t most = flag->most != 0 ? flag->most : SIZE_MAX;
    size_t number = 0;
    for (size_t i = 0; i < digits; i++) {
        if (__builtin_mul_overflow(number, 10, &number) ||
            __builtin_add_overflow(number, value[i] - '0', &number) || number > most) {
            return wp_fail(error, WP_ERROR_ARGUMENT, "--%s can be at most %zu, not %.40s",
                           flag->name, most, value);
        }
    }
    if (number < flag->least) {
        return wp_fail(error, WP_ERROR_ARGUMENT, "--%s must be at least %zu, not %zu", flag->name,
                       flag->least, number);
    }
    *field = number;
    return true;
}

static bool store_number(const wp_flag *flag, const char *value, double *field, wp_error *error)
{
    locale_t locale = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (locale == (locale_t)0) {
        return wp_fail_memory(error);
    }
    char *end = NULL;
    double number = strtod_l(value, &end, locale);
    freelocale(locale);
    if (end == value || *end != '\0' || !isfinite(number)) {
        return refuse(flag, "a number such as 0.5", value, error);
    }
    *field = number;
    return true;
}

static bool store_choice(const wp_flag *flag, const char *value, void *field, wp_error *error)
{
    int place = place_among(flag->choices, value);
    if (place < 0) {
        return refuse(flag, flag->choices, value, error);
    }
    place += (int)flag->least;
    memcpy(field, &place, sizeof place);
    return true;
}

// As in BERT's scripts, an empty value means no file, whatever a flag file said before.
static bool store_path(const char *value, wp_strings *field, wp_error *error)
{
    if (value[0] == '\0') {
        wp_strings_free(field);
        return true;
    }
    return wp_strings_add(field, wp_text_of(value), error);
}

bool wp_flag_store(const wp_flag *flag, const char *value, void *field, wp_error *error)
{
    switch (flag->type) {
    case WP_FLAG_TEXT:
    case WP_FLAG_COLUMN:
        *(const char **)field = value;
        return true;
    case WP_FLAG_PATHS:
        return store_path(value, field, error);
    case WP_FLAG_BOOL:
    case WP_FLAG_SWITCH:
    case WP_FLAG_UNUSED_BOOL:
        return store_boolean(flag, value, field, error);
    case WP_FLAG_SIZE:
        return store_size(flag, value, field, error);
    case WP_FLAG_SEED:
        return store_size(flag, value + (value[0] == '-'), field, error);
    case WP_FLAG_NUMBER:
        return store_number(flag, value, field, error);
    case WP_FLAG_CHOICE:
        return store_choice(flag, value, field, error);
    case WP_FLAG_UNUSED:
        break;
    }
    return true;
}

enum { LONGEST_NAME = 63 };

// Levenshtein's distance, one row of the table at a time.
static size_t edit_distance(wp_text left, wp_text right)
{
    size_t row[LONGEST_NAME + 1];
    for (size_t j = 0; j <= right.length; j++) {
        row[j] = j;
    }
    for (size_t i = 0; i < left.length; i++) {
        size_t diagonal = row[0]++;
        for (size_t j = 0; j < right.length; j++) {
            size_t replaced = diagonal + (fold(left.data[i]) != fold(right.data[j]));
            diagonal = row[j + 1];
            row[j + 1] = wp_min(replaced, wp_min(row[j], diagonal) + 1);
        }
    }
    return row[right.length];
}

void wp_suggestion_consider(wp_suggestion *suggestion, const char *candidate)
{
    wp_text typed = suggestion->typed;
    wp_text name = wp_text_of(candidate);
    if (typed.length < 2 || typed.length > LONGEST_NAME || name.length > LONGEST_NAME) {
        return;
    }
    size_t distance = edit_distance(typed, name);
    bool is_part = typed.length > 3 && memmem(name.data, name.length, typed.data, typed.length);
    bool is_near = distance <= (wp_max(typed.length, name.length) + 2) / 3;
    if ((is_near || is_part) && (suggestion->best == NULL || distance < suggestion->distance)) {
        suggestion->best = candidate;
        suggestion->distance = distance;
    }
}
