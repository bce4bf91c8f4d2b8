#include "model/added_tokens.h"

#include "base/bytes.h"

#include <stdlib.h>

bool wp_patterns_add(wp_patterns *patterns, wp_added_token token, wp_error *error)
{
    if (!WP_RESERVE(patterns->tokens, patterns->capacity, patterns->count + 1, error)) {
        return false;
    }
    patterns->tokens[patterns->count++] = token;
    patterns->single_words |= token.single_word;
    patterns->strips_left |= token.strip_left;
    patterns->strips_right |= token.strip_right;
    for (size_t i = 0; i < token.text.length; i++) {
        patterns->has_byte[(uint8_t)token.text.data[i]] = true;
    }
    uint8_t first = (uint8_t)token.text.data[0];
    if (!patterns->starts_with[first]) {
        patterns->starts_with[first] = true;
        patterns->first_bytes[patterns->first_byte_count++] = first;
    }
    return true;
}

// Of tokens that normalize alike, the first special one wins, or else the first.
static int compare_tokens(const void *left_item, const void *right_item)
{
    const wp_added_token *left = left_item;
    const wp_added_token *right = right_item;
    int order = wp_text_compare(left->text, right->text);
    if (order == 0) {
        order = right->special - left->special;
    }
    return order != 0 ? order : left->id - right->id;
}

bool wp_patterns_finish(wp_patterns *patterns, wp_error *error)
{
    if (patterns->count == 0) {
        return true;
    }
    const wp_added_token *tokens = patterns->tokens;
    qsort(patterns->tokens, patterns->count, sizeof *tokens, compare_tokens);
    wp_token_list list = {.words_hold_punctuation = true};
    wp_sieve_init(&patterns->sieve);
    bool succeeded = true;
    for (size_t i = 0; i < patterns->count && succeeded; i++) {
        wp_sieve_add(&patterns->sieve, tokens[i].text);
        bool is_repeat = i > 0 && wp_text_equal(tokens[i].text, tokens[i - 1].text);
        succeeded = wp_token_list_add(&list, is_repeat ? (wp_text){0} : tokens[i].text, error);
    }
    wp_text no_prefix = wp_text_of("\xFF"); // No token starts with what is not UTF-8.
    succeeded = succeeded &&
                wp_trie_build(&list, no_prefix, wp_siphash_key_random(), &patterns->built, error);
    wp_token_list_free(&list);
    return succeeded;
}

void wp_patterns_free(wp_patterns *patterns)
{
    free(patterns->tokens);
    wp_built_trie_free(&patterns->built);
}

static bool is_plain_letters(wp_text text, const wp_rules *rules)
{
    for (size_t index = 0; index < text.length;) {
        wp_char next = wp_text_char_at(text, index);
        wp_normalized normalized = wp_normalize_char(rules, next.code);
        if (normalized.role != WP_ROLE_LETTERS || normalized.has_mark) {
            return false;
        }
        index += next.size;
    }
    return true;
}

void wp_patterns_check_words(wp_patterns *patterns, const wp_rules *rules)
{
    bool are_within = patterns->count > 0 && !patterns->single_words && !patterns->strips_left &&
                      !patterns->strips_right;
    for (size_t i = 0; i < patterns->count && are_within; i++) {
        const wp_added_token *token = &patterns->tokens[i];
        are_within =
            !(token->special && patterns->ignore_special) && is_plain_letters(token->text, rules);
    }
    patterns->are_within_words = are_within;
}

// The token that ends at a node, or else `shorter`. Only such a node links straight to the root.
static const wp_added_token *token_at(const wp_patterns *patterns, uint32_t node,
                                      const wp_added_token *shorter)
{
    const wp_node *found = &patterns->built.nodes[node];
    return found->link == WP_CONTINUATION_ROOT ? &patterns->tokens[found->pieces] : shorter;
}

static const wp_added_token *longest_at(const wp_patterns *patterns, wp_text text, size_t start)
{
    const wp_added_token *longest = NULL;
    for (uint32_t node = WP_WORD_ROOT; start < text.length && node != WP_NO_NODE;) {
        wp_char next = wp_text_char_at(text, start);
        node = wp_trie_child(&patterns->built.trie, node, next.code);
        longest = token_at(patterns, node, longest);
        start += next.size;
    }
    return longest;
}

static bool is_whole_word(wp_text text, size_t start, size_t end)
{
    return (start == 0 || !wp_is_word_char(wp_text_char_before(text, start).code)) &&
           (end == text.length || !wp_is_word_char(wp_text_char_at(text, end).code));
}

// Widens a match over whitespace, but not back into the match before, which ended at `earliest`.
static void take_spaces(const wp_added_token *token, wp_text text, size_t earliest,
                        wp_added_match *match)
{
    match->start = wp_max(match->start, earliest);
    match->end = wp_max(match->end, earliest);
    while (token->strip_left && match->start > earliest &&
           wp_is_unicode_space(wp_text_char_before(text, match->start).code)) {
        match->start -= wp_text_char_before(text, match->start).size;
    }
    while (token->strip_right && match->end < text.length &&
           wp_is_unicode_space(wp_text_char_at(text, match->end).code)) {
        match->end += wp_text_char_at(text, match->end).size;
    }
}

// The first index from `start` on that holds the first byte of a token, or the text's length.
static size_t next_candidate(const wp_patterns *patterns, wp_text text, size_t start)
{
    if (patterns->first_byte_count == 1 && start < text.length) {
        const char *found =
            memchr(text.data + start, patterns->first_bytes[0], text.length - start);
        return found == NULL ? text.length : (size_t)(found - text.data);
    }
    while (start < text.length && !patterns->starts_with[(uint8_t)text.data[start]]) {
        start++;
    }
    return start;
}

bool wp_patterns_next(const wp_patterns *patterns, wp_text text, wp_added_match *match)
{
    for (size_t start = match->resume;
         (start = next_candidate(patterns, text, start)) < text.length; start++) {
        const wp_added_token *token = longest_at(patterns, text, start);
        if (token == NULL) {
            continue;
        }
        size_t end = start + token->text.length;
        if ((token->special && patterns->ignore_special) ||
            (token->single_word && !is_whole_word(text, start, end))) {
            start = end - 1; // A token that is passed over still hides those inside it.
            continue;
        }
        size_t earliest = match->end;
        *match = (wp_added_match){token->id, start, end, end};
        take_spaces(token, text, earliest, match);
        return true;
    }
    return false;
}

bool wp_patterns_next_in_word(const wp_patterns *patterns, const uint32_t *letters, size_t count,
                              wp_added_match *match)
{
    for (size_t start = match->end; start < count; start++) {
        const wp_added_token *longest = NULL;
        uint32_t node = WP_WORD_ROOT;
        for (size_t i = start; i < count && node != WP_NO_NODE; i++) {
            node = wp_trie_child(&patterns->built.trie, node, letters[i]);
            longest = token_at(patterns, node, longest);
        }
        if (longest != NULL) {
            size_t end = start + wp_count_characters(longest->text);
            *match = (wp_added_match){longest->id, start, end, end};
            return true;
        }
    }
    return false;
}
