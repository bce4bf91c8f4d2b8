// Tokenizers built from parts: a tokenizer.json with other normalizers or pre-tokenizers than
// BERT's. They take this plain path, which does step by step what `tokenizers` does:
//
//   read.c       makes a wp_parts of the JSON
//   normalize.c  runs the normalizers over a text's letters
//   tokenize.c   cuts out normalized added tokens, splits the rest into words, and matches each
#ifndef WP_MODEL_PARTS_PARTS_H
#define WP_MODEL_PARTS_PARTS_H

#include "base/buffer.h"

#include <wordpiece/encoder.h>

typedef enum wp_normalizer {
    WP_NFC,
    WP_NFD,
    WP_NFKC,
    WP_NFKD,
    WP_LOWERCASE,
    WP_STRIP_MARKS, // StripAccents, which takes every kind of mark.
    // A BertNormalizer is these three, with NFD and lower-casing.
    WP_CLEAN,
    WP_PAD_IDEOGRAPHS,
    WP_STRIP_NONSPACING_MARKS,
} wp_normalizer;

// The sets of characters that pre-tokenizers look for.
enum {
    WP_SET_SPACE = 1 << 0,
    WP_SET_PUNCTUATION = 1 << 1,
    WP_SET_DIGIT = 1 << 2,
    WP_SET_WORD = 1 << 3, // \w.
};

// Where words end, as unions of those sets. A pre-tokenizer only adds breaks, and decides each by
// the two characters beside it. So a sequence of them, in any order, is the union of their breaks.
typedef struct wp_word_breaks {
    unsigned removed;
    unsigned before;
    unsigned after;
    unsigned around_runs;
} wp_word_breaks;

static inline unsigned wp_sets_of_visible_ascii(uint32_t code)
{
    bool is_digit = code - '0' <= 9;
    bool is_punctuation = !is_digit & ((code | ('a' - 'A')) - 'a' > 'z' - 'a');
    bool is_in_words = !is_punctuation | (code == '_');
    return is_digit * WP_SET_DIGIT + is_punctuation * WP_SET_PUNCTUATION +
           is_in_words * WP_SET_WORD;
}

// Whether a word ends between two characters that are in these sets.
static inline bool wp_breaks_between(wp_word_breaks breaks, unsigned left, unsigned right)
{
    return ((left & (breaks.removed | breaks.after)) | (right & (breaks.removed | breaks.before)) |
            ((left ^ right) & breaks.around_runs)) != 0;
}

// A file may ask for 16. The caller's options can add four.
enum { WP_MOST_NORMALIZERS = 16, WP_NORMALIZER_ROOM = WP_MOST_NORMALIZERS + 4 };

typedef struct wp_parts {
    wp_normalizer normalizers[WP_NORMALIZER_ROOM];
    size_t normalizer_count;
    wp_word_breaks breaks;
} wp_parts;

// Adds or removes normalizers for the switches that are set, and sets the others to what is done.
void wp_parts_apply_settings(wp_parts *parts, wp_tokenizer_options *settings);

// A normalized text.
typedef struct wp_letters {
    uint32_t *codes;
    wp_span *origins; // Of each letter: the bytes of the character that it came from.
    size_t count;
    size_t capacity;
    size_t origin_capacity;
} wp_letters;

typedef struct wp_parts_token {
    int32_t id;
    int32_t word;
    wp_span span; // In bytes.
} wp_parts_token;

// Belongs to one thread. Start from zero.
typedef struct wp_parts_work {
    wp_letters letters;
    wp_letters spare;
    struct wp_decomposed *decomposed;
    size_t decomposed_capacity;
    wp_buffer bytes;
    int32_t *ids; // Of one word.
    size_t id_capacity;
    wp_parts_token *tokens;
    size_t token_count;
    size_t token_capacity;
} wp_parts_work;

void wp_parts_work_free(wp_parts_work *work);

// Replaces `work->letters`. Bytes that are not UTF-8 are dropped.
bool wp_parts_normalize(const wp_parts *parts, wp_text text, wp_parts_work *work, wp_error *error);

// Replaces `work->bytes` by `work->letters` in UTF-8.
bool wp_parts_spell(wp_parts_work *work, wp_error *error);

// Replaces `work->tokens`, for a text whose raw added tokens are cut out already. A normal form can
// make more tokens than the text has bytes.
bool wp_parts_tokenize(const wp_tokenizer *tokenizer, wp_text text, wp_parts_work *work,
                       wp_error *error);

#endif
