// How good a place between two tokens is for ending a chunk.
#ifndef WP_CHUNK_BOUNDARY_H
#define WP_CHUNK_BOUNDARY_H

#include "encode/tokens.h"

// From worst to best.
typedef enum wp_boundary {
    WP_NO_BOUNDARY, // Both tokens come from one character.
    WP_BOUNDARY_PIECE,
    WP_BOUNDARY_WORD, // Without a space, as beside punctuation or between ideographs.
    WP_BOUNDARY_SPACE,
    WP_BOUNDARY_SENTENCE,
    WP_BOUNDARY_LAST_SENTENCE, // Of its line. A line break alone may be only wrapping.
    WP_BOUNDARY_PARAGRAPH,
} wp_boundary;

// The place before a token that is not the first. The tokens have spans in bytes of `text`.
wp_boundary wp_boundary_before(wp_text text, const wp_tokens *tokens, size_t index);

#endif
