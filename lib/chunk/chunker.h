// Cuts a document into slices that each fit a model. It knows nothing of files or jobs.
//
// The document is tokenized once, to find the best boundary within each chunk's room. The chunk is
// then tokenized again by itself, as a model will see it, and shortened in the rare case that it
// has grown.
#ifndef WP_CHUNK_CHUNKER_H
#define WP_CHUNK_CHUNKER_H

#include "base/buffer.h"
#include "encode/tokens.h"

typedef struct wp_chunk_options {
    size_t max_tokens; // Special tokens included.
    size_t overlap;    // The most tokens that a chunk repeats of the one before.
    wp_unit unit;      // Of the offsets.
} wp_chunk_options;

// Whether the options leave room to advance.
bool wp_chunk_options_check(const wp_chunk_options *options, const wp_tokenizer *tokenizer,
                            wp_error *error);

typedef struct wp_document_chunk {
    wp_text text;
    uint64_t index; // In its document, from 0.
    uint64_t start;
    uint64_t end;
    size_t token_count; // Special tokens included.
} wp_document_chunk;

// Set the first fields, and leave the rest zero. Only one thread may use it at a time.
typedef struct wp_chunker {
    const wp_tokenizer *tokenizer;
    wp_encoder *encoder;
    wp_chunk_options options;
    bool (*emit)(void *context, const wp_document_chunk *chunk, wp_error *error);
    void *context;

    // What is left of the document, with spans in bytes.
    wp_buffer text;
    wp_tokens tokens;
    size_t first;   // The token at which the next chunk starts,
    size_t covered; // and the first that no chunk has held yet.
    size_t counted; // So many bytes of `text`, with all that came before,
    uint64_t units; // are this long in the unit of the offsets.
    uint64_t chunk_count;
    wp_tokens own_tokens; // Of one chunk.
} wp_chunker;

void wp_chunker_free(wp_chunker *chunker);

// Takes a whole document, or its parts in order, cut where wp_last_cut allows. The chunks are the
// same either way. After the last part, it is ready for another document.
bool wp_chunker_add(wp_chunker *chunker, wp_text part, bool is_last, wp_error *error);

#endif
