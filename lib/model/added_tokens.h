// Added tokens, such as "[SEP]" or "covid": Hugging Face cuts them out of a text before it splits
// words, even from the middle of one.
#ifndef WP_MODEL_ADDED_TOKENS_H
#define WP_MODEL_ADDED_TOKENS_H

#include "basic/sieve.h"
#include "matcher/trie_builder.h"

#include <string.h>

// A search may try this many bytes at each position, so the limit keeps its time linear.
enum { WP_LONGEST_ADDED_TOKEN = 1024 };

typedef struct wp_added_token {
    wp_text text;
    int32_t id;
    bool special;
    bool normalized;  // It matches the normalized text, and only after the others are cut out.
    bool single_word; // It matches only between characters that are not \w.
    bool strip_left;  // Its span takes in the whitespace on that side.
    bool strip_right;
} wp_added_token;

// The tokens that are looked for in one form of the text, with `text` in that form. Start from
// zero.
typedef struct wp_patterns {
    wp_added_token *tokens;
    size_t count;
    size_t capacity;
    wp_built_trie built; // Its ids are indexes of `tokens`.
    wp_sieve sieve;
    bool ignore_special;
    // Each token lies inside a word, and does not look beside itself. So they can be cut out word
    // by word, and the result cached.
    bool are_within_words;
    bool single_words; // Whether any token has this flag, or one of the next two.
    bool strips_left;
    bool strips_right;
    bool has_byte[256];
    bool starts_with[256];
    uint8_t first_bytes[256];
    size_t first_byte_count;
} wp_patterns;

// The token's text is borrowed, and not empty.
bool wp_patterns_add(wp_patterns *patterns, wp_added_token token, wp_error *error);
bool wp_patterns_finish(wp_patterns *patterns, wp_error *error);
void wp_patterns_free(wp_patterns *patterns);

// Sets `are_within_words`, for tokens that these rules have normalized.
void wp_patterns_check_words(wp_patterns *patterns, const wp_rules *rules);

// False if no token can be in the text. Much faster than a search.
static inline bool wp_patterns_may_match(const wp_patterns *patterns, wp_text text)
{
    for (size_t i = 0; i < patterns->first_byte_count && text.length > 0; i++) {
        if (memchr(text.data, patterns->first_bytes[i], text.length) != NULL) {
            return true;
        }
    }
    return false;
}

// Start from zero for each text.
typedef struct wp_added_match {
    int32_t id;
    size_t start;
    size_t end;
    size_t resume;
} wp_added_match;

// Moves `match` to the next token, the leftmost and then the longest. False if there is none.
bool wp_patterns_next(const wp_patterns *patterns, wp_text text, wp_added_match *match);

// The same among the letters of a word, for patterns that are within words.
bool wp_patterns_next_in_word(const wp_patterns *patterns, const uint32_t *letters, size_t count,
                              wp_added_match *match);

#endif
