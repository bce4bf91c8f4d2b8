// Small operations on borrowed text.
#ifndef WP_BASE_TEXT_H
#define WP_BASE_TEXT_H

#include "base/utf8.h"

#include <string.h>

// The most bytes without a place to cut them that `chunk` and `stats` hold in memory.
enum { WP_MAX_WORD_SIZE = 16 << 20 };
#define WP_WORD_IS_TOO_LONG "a word is over the limit of 16 MiB"

static inline wp_text wp_text_of(const char *terminated)
{
    return (wp_text){terminated, strlen(terminated)};
}

static inline wp_text wp_text_slice(wp_text text, size_t start, size_t end)
{
    return (wp_text){start == 0 ? text.data : text.data + start, end - start};
}

static inline bool wp_text_starts_with(wp_text text, wp_text prefix)
{
    return text.length >= prefix.length &&
           (prefix.length == 0 || memcmp(text.data, prefix.data, prefix.length) == 0);
}

static inline bool wp_text_equal(wp_text left, wp_text right)
{
    return left.length == right.length && wp_text_starts_with(left, right);
}

// As memcmp, and a text comes after its own beginnings. Neither `data` may be NULL.
static inline int wp_text_compare(wp_text left, wp_text right)
{
    int order =
        memcmp(left.data, right.data, left.length < right.length ? left.length : right.length);
    return order != 0 ? order : (left.length > right.length) - (left.length < right.length);
}

static inline bool wp_text_is(wp_text text, const char *terminated)
{
    return wp_text_equal(text, wp_text_of(terminated));
}

// The character that starts at an index, and the one that ends there. It must exist.
static inline wp_char wp_text_char_at(wp_text text, size_t index)
{
    return wp_utf8_decode(text.data + index, text.data + text.length);
}

static inline wp_char wp_text_char_before(wp_text text, size_t index)
{
    return wp_utf8_decode_before(text.data, text.data + index);
}

static inline wp_text wp_text_without_bom(wp_text text)
{
    wp_text bom = wp_text_of("\xEF\xBB\xBF");
    return wp_text_starts_with(text, bom) ? wp_text_slice(text, bom.length, text.length) : text;
}

// Takes the first line off `rest`, and gives it without its LF.
static inline wp_text wp_take_line(wp_text *rest)
{
    const char *end = rest->length > 0 ? memchr(rest->data, '\n', rest->length) : NULL;
    wp_text line = {rest->data, end != NULL ? (size_t)(end - rest->data) : rest->length};
    *rest = wp_text_slice(*rest, line.length + (end != NULL), rest->length);
    return line;
}

// The ending of a noun that follows this count in a message.
static inline const char *wp_plural(uint64_t count)
{
    return count == 1 ? "" : "s";
}

static inline bool wp_is_visible_ascii(char byte)
{
    return byte > ' ' && byte <= '~';
}

// As Python's str.strip().
static inline wp_text wp_text_strip(wp_text text)
{
    size_t start = 0;
    size_t end = text.length;
    if (end > 0 && wp_is_visible_ascii(text.data[0]) && wp_is_visible_ascii(text.data[end - 1])) {
        return text;
    }
    while (start < end && wp_is_python_space(wp_text_char_at(text, start).code)) {
        start += wp_text_char_at(text, start).size;
    }
    while (end > start && wp_is_python_space(wp_text_char_before(text, end).code)) {
        end -= wp_text_char_before(text, end).size;
    }
    return wp_text_slice(text, start, end);
}

#endif
