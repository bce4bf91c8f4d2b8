// A document to slices that each fit a model, and that end where a reader would pause.
#ifndef WORDPIECE_CHUNK_H
#define WORDPIECE_CHUNK_H

#include <wordpiece/encoder.h>

#ifdef __cplusplus
extern "C" {
#endif

// Holds an encoder and the latest result, so only one thread may use it at a time.
typedef struct wp_chunker wp_chunker;

typedef struct wp_chunk_options {
    size_t size;
    // Special tokens and the prefix count. The default is the model's limit, up to 256. More than
    // the model's files allow is an error.
    size_t max_tokens;
    size_t overlap;  // The most tokens that a chunk repeats of the one before.
    wp_text prefix;  // What the caller will put before each chunk, such as "passage: ".
    wp_unit offsets; // Of a chunk's start and end. The default is bytes.
} wp_chunk_options;

typedef struct wp_document_chunk {
    wp_text text; // A slice of the document, without the prefix.
    uint64_t start;
    uint64_t end;
    size_t token_count; // As the model will see it: with the prefix and the special tokens.
} wp_document_chunk;

WP_API wp_status wp_chunker_new(const wp_tokenizer *tokenizer, wp_chunker **chunker,
                                wp_error *error);
WP_API void wp_chunker_free(wp_chunker *chunker);

// `*chunks` belongs to the chunker, and is valid until its next call. A document without tokens has
// no chunk. A word of over 16 MiB is refused with WP_ERROR_LIMIT.
WP_API wp_status wp_chunker_split(wp_chunker *chunker, wp_text document,
                                  const wp_chunk_options *options, const wp_document_chunk **chunks,
                                  size_t *count, wp_error *error);

#ifdef __cplusplus
}
#endif

#endif
