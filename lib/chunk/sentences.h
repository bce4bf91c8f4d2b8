// Where sentences end. The rules look only at the text, and need no tokenizer.
#ifndef WP_CHUNK_SENTENCES_H
#define WP_CHUNK_SENTENCES_H

#include <wordpiece/base.h>

// What lies between two words.
typedef struct wp_gap {
    size_t start; // In bytes. The text goes on before it and after it.
    size_t end;
    bool has_space;
    size_t line_breaks; // Two make a blank line.
} wp_gap;

wp_gap wp_gap_between(wp_text text, size_t start, size_t end);

// Whether a mark such as "." or "。" ends a sentence at the gap.
bool wp_ends_sentence(wp_text text, wp_gap gap);

// Takes the first sentence off `rest`, and gives it without the spaces around it. It is empty only
// if nothing else was left. A blank line ends a sentence too, but one line break does not. In a
// sentence without a capital, as in lower-cased text, a full stop marks no abbreviation.
wp_text wp_take_sentence(wp_text *rest);

#endif
