// How good a place between two tokens is for ending a chunk.
#ifndef WP_CHUNK_BOUNDARY_H
#define WP_CHUNK_BOUNDARY_H

#include "chunk/outline.h"

// From worst to best.
typedef enum wp_boundary {
    WP_NO_BOUNDARY, // Both tokens come from one character.
    WP_BOUNDARY_PIECE,
    WP_BOUNDARY_HEADING_WORD, // These two serve only where no word fits after a heading.
    WP_BOUNDARY_HEADING_SPACE,
    WP_BOUNDARY_WORD, // Without a space, as beside punctuation or between ideographs.
    WP_BOUNDARY_SPACE,
    WP_BOUNDARY_LINE,
    WP_BOUNDARY_SENTENCE,
    WP_BOUNDARY_LAST_SENTENCE, // Of its line.
    WP_BOUNDARY_ROW,           // Or a list item, or a line of code.
    WP_BOUNDARY_CODE_PARAGRAPH,
    WP_BOUNDARY_PARAGRAPH, // Or a fence. So code that fits is not cut.
} wp_boundary;

// The place before a token that is not the first, by the characters around it. The tokens have
// spans in bytes of `text`.
wp_boundary wp_boundary_before(wp_text text, const wp_tokens *tokens, size_t index);

// What such a place is worth, given its role among the document's lines.
wp_boundary wp_boundary_in_outline(wp_boundary boundary, wp_outline_role role);

#endif
