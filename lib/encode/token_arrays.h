// Where tokens are kept, and the cursor that writes them.
#ifndef WP_ENCODE_TOKEN_ARRAYS_H
#define WP_ENCODE_TOKEN_ARRAYS_H

#include "base/buffer.h"

#include <stdlib.h>
#include <wordpiece/encoder.h>

// The tokens of any number of texts, end to end. Start from zero. To use it again, set `count` to
// 0; only then may `unit` change.
typedef struct wp_tokens {
    wp_unit unit; // Unless it is WP_NO_OFFSETS, `spans` and `words` are filled too.
    int32_t *ids;
    wp_span *spans; // From the start of the token's own text.
    int32_t *words; // Counted from 0 in each text.
    size_t count;
    size_t capacity;
    size_t span_capacity;
    size_t word_capacity;
} wp_tokens;

static inline bool wp_tokens_reserve(wp_tokens *tokens, size_t needed, wp_error *error)
{
    return WP_RESERVE(tokens->ids, tokens->capacity, needed, error) &&
           (tokens->unit == WP_NO_OFFSETS ||
            (WP_RESERVE(tokens->spans, tokens->span_capacity, needed, error) &&
             WP_RESERVE(tokens->words, tokens->word_capacity, needed, error)));
}

static inline void wp_tokens_free(wp_tokens *tokens)
{
    free(tokens->ids);
    free(tokens->spans);
    free(tokens->words);
    *tokens = (wp_tokens){0};
}

// Where tokens go. `spans` and `words` are NULL if only ids are wanted.
typedef struct wp_token_cursor {
    int32_t *ids;
    wp_span *spans;
    int32_t *words;
    size_t count;
    int32_t word; // The index of the latest word.
} wp_token_cursor;

// The tokens after the last that a copy may read or overwrite.
enum { WP_TOKEN_OVERSHOOT = 8 };

// Points the cursor at the tokens' arrays, with room for `count` more than it has written.
static inline bool wp_cursor_reserve(wp_token_cursor *out, wp_tokens *tokens, size_t count,
                                     wp_error *error)
{
    if (!wp_tokens_reserve(tokens, out->count + count + WP_TOKEN_OVERSHOOT, error)) {
        return false;
    }
    bool with_spans = tokens->unit != WP_NO_OFFSETS;
    out->ids = tokens->ids;
    out->spans = with_spans ? tokens->spans : NULL;
    out->words = with_spans ? tokens->words : NULL;
    return true;
}

// Appends a token that is a word of its own, to a cursor that has spans.
static inline void wp_put_spanned_word(wp_token_cursor *out, int32_t id, wp_span span)
{
    out->spans[out->count] = span;
    out->words[out->count] = ++out->word;
    out->ids[out->count++] = id;
}

// The same to any cursor.
static inline void wp_put_word(wp_token_cursor *out, int32_t id, wp_span span)
{
    if (out->spans != NULL) {
        wp_put_spanned_word(out, id, span);
    } else {
        out->ids[out->count++] = id;
    }
}

#endif
