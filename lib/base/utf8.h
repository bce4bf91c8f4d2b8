// Strict UTF-8, one character at a time.
#ifndef WP_BASE_UTF8_H
#define WP_BASE_UTF8_H

#include <wordpiece/base.h>

enum {
    WP_CODE_POINT_COUNT = 0x110000,
    WP_INVALID_CHAR = WP_CODE_POINT_COUNT, // Stands for one byte that is not part of a character.
    WP_UTF8_MAX_SIZE = 4,
};

typedef struct wp_char {
    uint32_t code;
    uint32_t size; // In bytes.
} wp_char;

static inline bool wp_utf8_is_continuation(char byte)
{
    return ((uint8_t)byte & 0xC0) == 0x80;
}

// Reads the character at `at`, which is before `end`. Overlong forms and surrogates are invalid.
static inline wp_char wp_utf8_decode(const char *at, const char *end)
{
    uint32_t lead = (uint8_t)at[0];
    if (lead < 0x80) {
        return (wp_char){lead, 1};
    }
    if (lead < 0xE0) {
        if (lead >= 0xC2 && end - at >= 2 && wp_utf8_is_continuation(at[1])) {
            return (wp_char){(lead & 0x1F) << 6 | (at[1] & 0x3F), 2};
        }
    } else if (end - at >= 3 && wp_utf8_is_continuation(at[1]) && wp_utf8_is_continuation(at[2])) {
        uint32_t code = (lead & 0x0F) << 12 | (at[1] & 0x3F) << 6 | (at[2] & 0x3F);
        if (lead < 0xF0) {
            if (code >= 0x800 && (code < 0xD800 || code > 0xDFFF)) {
                return (wp_char){code, 3};
            }
        } else if (end - at >= 4 && wp_utf8_is_continuation(at[3])) {
            code = code << 6 | (at[3] & 0x3F);
            if (code >= 0x10000 && code < WP_CODE_POINT_COUNT) {
                return (wp_char){code, 4};
            }
        }
    }
    return (wp_char){WP_INVALID_CHAR, 1};
}

// Reads the character that ends at `at`, which is after `start`.
static inline wp_char wp_utf8_decode_before(const char *start, const char *at)
{
    const char *lead = at - 1;
    while (lead > start && at - lead < WP_UTF8_MAX_SIZE && wp_utf8_is_continuation(*lead)) {
        lead--;
    }
    wp_char found = wp_utf8_decode(lead, at);
    return lead + found.size == at ? found : (wp_char){WP_INVALID_CHAR, 1};
}

// Writes up to WP_UTF8_MAX_SIZE bytes, and returns their number.
static inline size_t wp_utf8_encode(uint32_t code, char *bytes)
{
    static const uint8_t lead_bits[] = {0, 0, 0xC0, 0xE0, 0xF0};
    size_t size = 1 + (size_t)(code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
    for (size_t i = size - 1; i > 0; i--) {
        bytes[i] = (char)(0x80 | (code & 0x3F));
        code >>= 6;
    }
    bytes[0] = (char)(lead_bits[size] | code);
    return size;
}

// What a terminal obeys in place of showing it: the C0 and C1 controls, DEL, and the embeddings,
// overrides and isolates that reorder the text after them.
static inline bool wp_is_control(uint32_t code)
{
    bool sets_direction = (code >= 0x202A && code <= 0x202E) || (code >= 0x2066 && code <= 0x2069);
    return code < 0x20 || (code >= 0x7F && code < 0xA0) || sets_direction;
}

// What Python's str.strip() and str.split() take for whitespace.
static inline bool wp_is_python_space(uint32_t code)
{
    if (code < 0x80) {
        return (code >= '\t' && code <= '\r') || (code >= 0x1C && code <= ' ');
    }
    return code == 0x85 || code == 0xA0 || code == 0x1680 || (code >= 0x2000 && code <= 0x200A) ||
           code == 0x2028 || code == 0x2029 || code == 0x202F || code == 0x205F || code == 0x3000;
}

// What separates the words of a context in run_squad.py and BERT-joint: less than in an answer.
static inline bool wp_is_squad_space(uint32_t code)
{
    return code == ' ' || code == '\t' || code == '\r' || code == '\n' || code == 0x202F;
}

#endif
