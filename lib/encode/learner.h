// Puts new chunks into the cache, many at a time, so that their walks through the trie overlap.
#ifndef WP_ENCODE_LEARNER_H
#define WP_ENCODE_LEARNER_H

#include "encode/cache.h"
#include "model/trie.h"
#include "text/splitter.h"

enum { WP_LESSON_LETTERS = 1024 };

typedef struct wp_new_chunk {
    wp_chunk chunk; // Its offset is in the text of its stretch.
    size_t word_count;
} wp_new_chunk;

// Start from zero.
typedef struct wp_learner {
    size_t chunk_count;
    size_t word_count;
    size_t letter_count;
    wp_new_chunk chunks[WP_MOST_WALKS];
    wp_word words[WP_MOST_WALKS];
    wp_walk walks[WP_MOST_WALKS];
    uint32_t letters[WP_LESSON_LETTERS];
    wp_span origins[WP_LESSON_LETTERS];
    uint32_t pieces[WP_LESSON_LETTERS];
    int32_t ids[WP_LONGEST_CACHED + WP_TOKEN_OVERSHOOT];
} wp_learner;

// `bytes` is the staged copy of `place`, a chunk of up to WP_LONGEST_CACHED bytes. A chunk
// whose tokens depend on its neighbours is passed over.
void wp_learn_later(wp_encoder *encoder, const wp_stretch *place, const char *bytes);

void wp_learn_now(wp_encoder *encoder);

#endif
