// Tokenizers built from parts, on the stage. No normalizer looks across an ASCII space, so if
// spaces end words, a chunk is all that lies between two of them, and its tokens can be cached.
#ifndef WP_ENCODE_BY_PARTS_H
#define WP_ENCODE_BY_PARTS_H

#include "encode/stage.h"
#include "model/parts/parts.h"

// Makes one chunk of those that touch, unless a word surely ends between them. So "cat," and "cat."
// need no entries of their own.
void wp_join_chunks(wp_word_breaks breaks, wp_chunks *chunks);

// Adds a chunk to the cache, and returns its entry, which may be WP_UNCACHED.
wp_entry wp_learn_by_parts(wp_encoder *encoder, wp_chunk chunk);

// Appends a part's tokens without the cache. They may outnumber its bytes, so it makes room for
// them, and again for all that is staged. That may move the cursor's arrays.
bool wp_put_by_parts(wp_tokenization *call, wp_text_part part, wp_token_cursor *out);

#endif
