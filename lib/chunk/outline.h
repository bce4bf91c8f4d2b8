// What a document's lines are: Markdown headings, fenced code, rows and list items, or prose.
//
// A line is known by its first bytes, so one of any length passes through in parts. The result is a
// role for the place before each token.
#ifndef WP_CHUNK_OUTLINE_H
#define WP_CHUNK_OUTLINE_H

#include "encode/tokens.h"

typedef enum wp_outline_role {
    WP_IN_TEXT,     // Within a line, or where prose is only wrapped.
    WP_STARTS_LINE, // After a line that is not wrapped prose.
    WP_STARTS_ROW,  // Beside a row of a table, or before a list item.
    WP_STARTS_SECTION,
    WP_AFTER_HEADING, // Or within it: a chunk that ended here would end in a heading.
    WP_BESIDE_CODE,   // Before an opening fence, or after a closing one.
    WP_IN_CODE,
    WP_STARTS_CODE_LINE,
} wp_outline_role;

typedef enum wp_line_kind {
    WP_LINE_BLANK,
    WP_LINE_PROSE, // Long and made of words, so its end may be only wrapping.
    WP_LINE_OTHER,
    WP_LINE_ITEM,
    WP_LINE_ROW,
    WP_LINE_HEADING,
    WP_LINE_UNDERLINED_HEADING,
    WP_LINE_OPENING_FENCE,
    WP_LINE_CODE,
    WP_LINE_CLOSING_FENCE,
} wp_line_kind;

// Start from zero.
typedef struct wp_outline {
    uint8_t *roles; // A wp_outline_role for each of the first `count` tokens.
    size_t count;
    size_t capacity;

    size_t read;     // Bytes of the text.
    bool is_in_line; // The latest line has not ended yet.
    bool line_has_token;
    wp_line_kind line;
    wp_line_kind line_of_last_token;
    char fence; // The character of the fence that is open, or 0.
    size_t fence_length;
} wp_outline;

// Goes on through a text that has grown, and its tokens, which have spans in bytes. Until the text
// is complete, the last few tokens may be left without a role.
bool wp_outline_read(wp_outline *outline, wp_text text, const wp_tokens *tokens, bool is_complete,
                     wp_error *error);

// The text and the tokens have lost so much at their start, all of which was read.
void wp_outline_drop(wp_outline *outline, size_t bytes, size_t tokens);

// For another document.
void wp_outline_restart(wp_outline *outline);
void wp_outline_free(wp_outline *outline);

#endif
