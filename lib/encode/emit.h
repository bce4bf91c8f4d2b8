// The stage's last step: writes the tokens of its chunks, by their entries.
#ifndef WP_ENCODE_EMIT_H
#define WP_ENCODE_EMIT_H

#include "encode/stage.h"

// Appends the tokens of the chunks from `first` up to `end`, which start in `segment`. With spans,
// they all lie in it. Without, it fills in their `tokens_before`, and that of `end`.
// `out` has room for a token a byte, and WP_TOKEN_OVERSHOOT more.
bool wp_emit(wp_tokenization *call, const wp_segment *segment, size_t first, size_t end,
             wp_token_cursor *out);

#endif
