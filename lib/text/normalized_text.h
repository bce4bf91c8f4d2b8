// A whole text, normalized. Only added tokens that match after normalizing need one.
#ifndef WP_TEXT_NORMALIZED_TEXT_H
#define WP_TEXT_NORMALIZED_TEXT_H

#include "base/buffer.h"
#include "text/memo.h"

#include <wordpiece/encoder.h>

// Start from zero.
typedef struct wp_normalized_text {
    wp_buffer bytes;
    wp_span *origins; // Of each byte, if they were asked for.
    size_t origin_capacity;
} wp_normalized_text;

// As `tokenizers` writes it: each space is U+0020, and each ideograph stands between two of them.
bool wp_normalize_text(wp_memo *memo, wp_text text, bool with_origins, wp_normalized_text *result,
                       wp_error *error);
void wp_normalized_text_free(wp_normalized_text *text);

#endif
