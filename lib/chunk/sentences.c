#include "chunk/sentences.h"

#include "base/text.h"
#include "basic/unicode.h"

#include <utf8proc.h>

enum { LINE_SEPARATOR = 0x2028, PARAGRAPH_SEPARATOR = 0x2029, MOST_CLOSERS = 3 };

typedef enum mark_kind { NO_MARK, MARK_BEFORE_SPACE, MARK_WITHOUT_SPACE } mark_kind;

static mark_kind kind_of_mark(uint32_t code)
{
    // clang-format off
    switch (code) {
    // Latin and its kin, Armenian, Arabic, Devanagari, Myanmar, Ethiopic and Khmer.
    case U'.': case U'!': case U'?': case U'…': case U'։': case U'؟': case U'۔':
    case U'।': case U'॥': case U'။': case U'።': case U'፧': case U'។':
        return MARK_BEFORE_SPACE;
    case U'。': case U'！': case U'？': case U'｡':
        return MARK_WITHOUT_SPACE;
    default:
        return NO_MARK;
    }
    // clang-format on
}

static bool is_in_category(uint32_t code, utf8proc_category_t category)
{
    return utf8proc_category((utf8proc_int32_t)code) == category;
}

// A quote or a bracket, which may follow the mark that ends a sentence.
static bool is_closer(uint32_t code)
{
    if (code < 0x80) {
        return code == '"' || code == '\'' || code == ')' || code == ']';
    }
    return is_in_category(code, UTF8PROC_CATEGORY_PE) || is_in_category(code, UTF8PROC_CATEGORY_PF);
}

// Before a space, a quote that opens in English closes, as in German: „Gut.“
static bool may_follow_mark(uint32_t code, bool has_space)
{
    return is_closer(code) ||
           (has_space && code >= 0x80 && is_in_category(code, UTF8PROC_CATEGORY_PI));
}

// Georgian has only small letters, so there they say nothing.
static bool is_small_letter(uint32_t code)
{
    return is_in_category(code, UTF8PROC_CATEGORY_LL) && !(code >= U'ა' && code <= U'ჿ');
}

typedef enum ending { NO_END, STOP_BEFORE_SMALL_LETTER, END } ending;

static ending ending_at(wp_text text, wp_gap gap)
{
    size_t end = gap.start;
    wp_char mark = wp_text_char_before(text, end);
    for (int i = 0;
         i < MOST_CLOSERS && end > mark.size && may_follow_mark(mark.code, gap.has_space); i++) {
        end -= mark.size;
        mark = wp_text_char_before(text, end);
    }
    mark_kind kind = kind_of_mark(mark.code);
    if (kind == NO_MARK) {
        return NO_END;
    }
    uint32_t following = wp_text_char_at(text, gap.end).code;
    if (gap.has_space) {
        return mark.code == '.' && is_small_letter(following) ? STOP_BEFORE_SMALL_LETTER : END;
    }
    bool goes_on = is_closer(following) || kind_of_mark(following) == MARK_WITHOUT_SPACE;
    return kind == MARK_WITHOUT_SPACE && !goes_on ? END : NO_END;
}

bool wp_ends_sentence(wp_text text, wp_gap gap)
{
    return ending_at(text, gap) == END;
}

static size_t line_breaks_at(wp_text text, size_t at, uint32_t code)
{
    if (code == '\r') {
        return at + 1 == text.length || text.data[at + 1] != '\n';
    }
    return code == PARAGRAPH_SEPARATOR ? 2 : code == '\n' || code == LINE_SEPARATOR;
}

wp_gap wp_gap_between(wp_text text, size_t start, size_t end)
{
    wp_gap gap = {.start = start, .end = end};
    for (size_t at = start; at < end;) {
        wp_char between = wp_text_char_at(text, at);
        gap.has_space |= wp_is_unicode_space(between.code);
        gap.line_breaks += line_breaks_at(text, at, between.code);
        at += between.size;
    }
    return gap;
}

static size_t skip_spaces(wp_text text, size_t at)
{
    while (at < text.length && wp_is_unicode_space(wp_text_char_at(text, at).code)) {
        at += wp_text_char_at(text, at).size;
    }
    return at;
}

// Past characters that cannot be marks or line breaks, by their first byte. ASCII letters, Latin,
// Greek, Cyrillic, Han and Hangul are such, so this takes sixteen bytes at once.
static size_t skip_plain_text(wp_text text, size_t at)
{
    typedef uint8_t bytes __attribute__((vector_size(16)));
    for (; text.length - at >= sizeof(bytes); at += sizeof(bytes)) {
        bytes next;
        uint64_t halves[2];
        memcpy(&next, text.data + at, sizeof next);
        bytes stops = (bytes)((next < ' ') | (next == '.') | (next == '!') | (next == '?') |
                              ((next >= 0xD6) & (next <= 0xE3)) | (next == 0xEF));
        memcpy(halves, &stops, sizeof halves);
        if ((halves[0] | halves[1]) != 0) {
            size_t half = halves[0] == 0;
            return at + half * sizeof *halves + (size_t)__builtin_ctzll(halves[half]) / 8;
        }
    }
    while (at < text.length && wp_utf8_is_continuation(text.data[at])) {
        at++;
    }
    return at;
}

// The next place that may end a sentence: after a mark, or before a line break.
static size_t next_candidate(wp_text text, size_t at)
{
    while (at < text.length) {
        wp_char next = wp_text_char_at(text, at);
        if (kind_of_mark(next.code) != NO_MARK) {
            return at + next.size;
        }
        if (line_breaks_at(text, at, next.code) > 0) {
            return at;
        }
        at += next.size;
        bool is_among_stops = next.code >= 0x580 && next.code < 0x3000; // As in Arabic or Hindi.
        at = is_among_stops ? at : skip_plain_text(text, at);
    }
    return at;
}

static bool has_capital(wp_text text)
{
    for (size_t at = 0; at < text.length;) {
        wp_char next = wp_text_char_at(text, at);
        if (is_in_category(next.code, UTF8PROC_CATEGORY_LU)) {
            return true;
        }
        at += next.size;
    }
    return false;
}

wp_text wp_take_sentence(wp_text *rest)
{
    wp_text text = wp_text_slice(*rest, skip_spaces(*rest, 0), rest->length);
    size_t at = next_candidate(text, 0);
    size_t next = skip_spaces(text, at);
    bool is_cased = false;
    while (next < text.length) {
        wp_gap gap = wp_gap_between(text, at, next);
        ending end = gap.line_breaks >= 2 ? END : ending_at(text, gap);
        if (end == STOP_BEFORE_SMALL_LETTER && !is_cased) {
            is_cased = has_capital(wp_text_slice(text, 0, at));
            end = is_cased ? NO_END : END;
        }
        if (end == END) {
            break;
        }
        wp_char following = wp_text_char_at(text, next);
        bool may_end_after_it = next == at && may_follow_mark(following.code, true);
        at = may_end_after_it ? next + following.size : next_candidate(text, next);
        next = skip_spaces(text, at);
    }
    *rest = wp_text_slice(text, next, text.length);
    while (at > 0 && wp_is_unicode_space(wp_text_char_before(text, at).code)) {
        at -= wp_text_char_before(text, at).size;
    }
    return wp_text_slice(text, 0, at);
}
