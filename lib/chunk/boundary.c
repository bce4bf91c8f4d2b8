#include "chunk/boundary.h"

#include "base/text.h"
#include "basic/unicode.h"

#include <utf8proc.h>

enum { LINE_SEPARATOR = 0x2028, PARAGRAPH_SEPARATOR = 0x2029, MOST_CLOSERS = 3 };

static bool is_among(uint32_t code, const uint32_t *codes)
{
    while (*codes != 0 && *codes != code) {
        codes++;
    }
    return *codes != 0;
}

// A quote or a bracket, which may follow the mark that ends a sentence.
static bool is_closer(uint32_t code)
{
    if (code < 0x80) {
        return code == '"' || code == '\'' || code == ')' || code == ']';
    }
    utf8proc_category_t category = utf8proc_category((utf8proc_int32_t)code);
    return category == UTF8PROC_CATEGORY_PE || category == UTF8PROC_CATEGORY_PF;
}

static bool is_in_category(uint32_t code, utf8proc_category_t category)
{
    return utf8proc_category((utf8proc_int32_t)code) == category;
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

static bool ends_sentence(wp_text text, size_t end, size_t next, bool has_space)
{
    // Latin and its kin, Armenian, Arabic, Devanagari, Myanmar, Ethiopic and Khmer.
    static const uint32_t before_space[] = U".!?…։؟۔।॥။።፧។";
    static const uint32_t without_space[] = U"。！？｡";

    wp_char mark = wp_text_char_before(text, end);
    for (int i = 0; i < MOST_CLOSERS && end > mark.size && may_follow_mark(mark.code, has_space);
         i++) {
        end -= mark.size;
        mark = wp_text_char_before(text, end);
    }
    if (mark.code >= 'A' && mark.code < 0x80) {
        return false; // Quickly, after most words.
    }
    uint32_t following = wp_text_char_at(text, next).code;
    if (is_among(mark.code, without_space)) {
        return has_space || !(is_closer(following) || is_among(following, without_space));
    }
    bool follows_abbreviation = mark.code == '.' && is_small_letter(following);
    return has_space && is_among(mark.code, before_space) && !follows_abbreviation;
}

static size_t line_breaks_at(wp_text text, size_t at, uint32_t code)
{
    if (code == '\r') {
        return at + 1 == text.length || text.data[at + 1] != '\n';
    }
    return code == PARAGRAPH_SEPARATOR ? 2 : code == '\n' || code == LINE_SEPARATOR;
}

wp_boundary wp_boundary_before(wp_text text, const wp_tokens *tokens, size_t index)
{
    size_t end = tokens->spans[index - 1].end;
    size_t next = tokens->spans[index].start;
    if (next < end || end == 0 || next == text.length) {
        return WP_NO_BOUNDARY;
    }
    if (tokens->words[index] == tokens->words[index - 1]) {
        return WP_BOUNDARY_PIECE;
    }
    bool has_space = false;
    size_t line_breaks = 0;
    for (size_t at = end; at < next;) {
        wp_char between = wp_text_char_at(text, at);
        has_space |= wp_is_unicode_space(between.code);
        line_breaks += line_breaks_at(text, at, between.code);
        at += between.size;
    }
    if (line_breaks >= 2) {
        return WP_BOUNDARY_PARAGRAPH;
    }
    if (ends_sentence(text, end, next, has_space)) {
        return line_breaks > 0 ? WP_BOUNDARY_LAST_SENTENCE : WP_BOUNDARY_SENTENCE;
    }
    return has_space ? WP_BOUNDARY_SPACE : WP_BOUNDARY_WORD;
}
