// The way of a chunk that the first look into the cache did not find.
#ifndef WP_ENCODE_CHUNK_H
#define WP_ENCODE_CHUNK_H

#include "encode/cache.h"
#include "text/splitter.h"

// A part of a text with no added token in it.
typedef struct wp_passage {
    wp_text text;
    uint32_t offset; // In the whole text.
} wp_passage;

// Both append to `out`, which has room for a token a byte and WP_TOKEN_OVERSHOOT more.

// `chunk.bytes` is the staged copy of a chunk that starts at `index` in the passage.
bool wp_tokenize_chunk(wp_encoder *encoder, const wp_passage *passage, size_t index, wp_chunk chunk,
                       wp_token_cursor *out, wp_error *error);

// Goes without the cache, and returns after the first word. `offset` is that of the stretch's text.
bool wp_tokenize_word(wp_encoder *encoder, wp_stretch *stretch, uint32_t offset,
                      wp_token_cursor *out, wp_error *error);

#endif
