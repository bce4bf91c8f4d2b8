// A frozen vocabulary: one block of memory without pointers, its image, which is built at load time
// or lies ready in the library. An image is never stored, so its layout is free to change.
#ifndef WP_MATCHER_VOCAB_H
#define WP_MATCHER_VOCAB_H

#include "matcher/token_list.h"
#include "matcher/trie.h"

// A view of an image.
typedef struct wp_vocab {
    size_t size;
    wp_text text; // As in wp_token_list.
    const uint32_t *starts;
    const uint32_t *letter_counts; // By id, with any prefix.
    size_t prefix_letter_count;
    const int32_t *lookup; // A hash table of ids, with twice as many slots.
    bool has_repeats;      // Of equal tokens, the last is the one that counts.
    wp_trie trie;
} wp_vocab;

// There is at least one token. Release the image with free().
bool wp_vocab_freeze(const wp_token_list *tokens, wp_text prefix, wp_siphash_key key, void **image,
                     wp_error *error);

// Makes `vocab` a view of other names for its ids, which a new image holds. It keeps its trie.
bool wp_vocab_rename(wp_vocab *vocab, const wp_token_list *tokens, void **image, wp_error *error);

wp_vocab wp_vocab_view(const void *image);
size_t wp_vocab_image_size(const void *image);

static inline wp_text wp_vocab_token(const wp_vocab *vocab, size_t id)
{
    return wp_token_at(vocab->text.data, vocab->starts, id);
}

int32_t wp_vocab_id(const wp_vocab *vocab, wp_text token);

#endif
