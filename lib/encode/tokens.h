// Text to bare tokens: the step under every public call and every converter.
#ifndef WP_ENCODE_TOKENS_H
#define WP_ENCODE_TOKENS_H

#include "encode/token_arrays.h"

// From so many bytes on, it pays to start with a seeded cache.
enum { WP_MUCH_TEXT = 1 << 17 };

// Says about how much text is to come. It changes no result.
void wp_encoder_expect(wp_encoder *encoder, uint64_t bytes);

// Appends the tokens of each text. `ends[i]` receives the token count after text i, unless `ends`
// is NULL. Many short texts are much faster in one call than in many.
bool wp_tokenize(wp_encoder *encoder, const wp_text *texts, size_t count, wp_tokens *tokens,
                 size_t *ends, wp_error *error);

// The last place where `text` can be cut in two without changing its tokens, whatever follows it.
// It is 0 if there is none. This lets a line of any length pass through a small buffer.
size_t wp_last_cut(const wp_tokenizer *tokenizer, wp_text text);

// As wp_decode, but it replaces the content of a buffer, which grows as needed.
bool wp_decode_into(const wp_tokenizer *tokenizer, const int32_t *ids, size_t count,
                    const wp_decode_options *options, wp_buffer *text, wp_error *error);

#endif
