// The basic tokenizer: normalizes text, and splits it into words.
#ifndef WP_BASIC_SPLITTER_H
#define WP_BASIC_SPLITTER_H

#include "base/buffer.h"
#include "basic/normalize.h"

#include <wordpiece/encoder.h>

// A normalized word. Of one that is too long, only the first and last origin are known.
typedef struct wp_word {
    uint32_t *letters;
    wp_span *origins; // Of each letter: the character of the text that it came from.
    size_t count;
    bool skips_origins; // The reader's choice. They need room even so, and are then garbage.
    bool is_too_long;
    bool has_marks;             // Letters with a combining class.
    bool depends_on_neighbours; // So the same bytes elsewhere may be another word.
} wp_word;

// Belongs to one thread.
typedef struct wp_splitter {
    wp_char_cache chars;
    size_t max_word_length;
    wp_word word; // For wp_next_word. It starts from zero.
    size_t word_capacity;
} wp_splitter;

// It may be used again afterwards.
void wp_splitter_free(wp_splitter *splitter);

// A range of a text that starts and ends between words. The rest of the text is its context.
typedef struct wp_text_range {
    wp_text text;
    size_t start;
    size_t end;
} wp_text_range;

// Moves the range's start past its next word, and leaves that in `splitter->word`, which is empty
// if there is none.
bool wp_next_word(wp_splitter *splitter, wp_text_range *range, wp_error *error);

// The same into a word with room for a letter a byte, and WP_LONGEST_DECOMPOSITION more.
void wp_read_word(wp_splitter *splitter, wp_text_range *range, wp_word *word);

// The first index in the range at which a space or an isolated character starts, or its end.
size_t wp_first_separator(wp_splitter *splitter, const wp_text_range *range);

// The last index after its start, and up to its end, at which one starts; or else its start. The
// end is any index before the text's own.
size_t wp_last_separator(wp_splitter *splitter, wp_text_range range);

// A whole text, normalized. Only added tokens that match after normalizing need one.
// Start from zero.
typedef struct wp_normalized_text {
    wp_buffer bytes;
    bool with_origins; // Set by the caller.
    wp_span *origins;  // Of each byte.
    size_t origin_capacity;
} wp_normalized_text;

// As `tokenizers` writes it: each space is U+0020, and each ideograph stands between two of them.
// Splitting the result gives the same words as splitting the text.
bool wp_normalize_text(wp_splitter *splitter, wp_text text, wp_normalized_text *result,
                       wp_error *error);
void wp_normalized_text_free(wp_normalized_text *text);

#endif
