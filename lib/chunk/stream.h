// Cuts a document into slices that each fit a model, as it arrives. It knows nothing of files.
//
// The document is tokenized once, to find the best boundary within each chunk's room. The chunk is
// then tokenized again after its prefix, as a model will see it, and shortened in the rare case
// that it has grown.
#ifndef WP_CHUNK_STREAM_H
#define WP_CHUNK_STREAM_H

#include "chunk/outline.h"

#include <wordpiece/chunk.h>

typedef struct wp_streamed_chunk {
    wp_document_chunk chunk; // Its text lasts only during the call that receives it.
    uint64_t index;          // In its document, from 0.
    uint64_t first_byte;
} wp_streamed_chunk;

// Only one thread may use it at a time.
typedef struct wp_chunk_stream {
    // The caller's. All others start from zero.
    const wp_tokenizer *tokenizer;
    wp_encoder *encoder;
    bool (*emit)(void *context, const wp_streamed_chunk *found, wp_error *error);
    void *context;

    wp_chunk_options options; // With no default left.
    size_t room;              // For the document's own tokens.

    // What is left of the document, with spans in bytes.
    wp_buffer text;
    wp_tokens tokens;
    wp_outline outline;
    size_t first;     // The token at which the next chunk starts,
    size_t covered;   // and the first that no chunk has held yet.
    size_t counted;   // So many bytes of `text`, with all that came before,
    uint64_t units;   // are this long in the unit of the offsets.
    uint64_t dropped; // The bytes that came before.
    uint64_t chunk_count;

    // One chunk, after its prefix.
    wp_buffer own_text;
    wp_tokens own_tokens;
} wp_chunk_stream;

// Call it before the first document. It refuses options that are beyond the model, or leave no room
// to advance. They may be NULL, and their prefix is borrowed.
bool wp_chunk_stream_configure(wp_chunk_stream *stream, const wp_chunk_options *options,
                               wp_error *error);
void wp_chunk_stream_free(wp_chunk_stream *stream);

// Takes a whole document, or its parts in order, cut where wp_last_cut allows. The chunks are the
// same either way. After the last part or a failure, it is ready for another document.
bool wp_chunk_stream_add(wp_chunk_stream *stream, wp_text part, bool is_last, wp_error *error);

// The same, but it takes only a few milliseconds' work off `rest`. Call it until that is empty.
bool wp_chunk_stream_add_some(wp_chunk_stream *stream, wp_text *rest, bool is_last,
                              wp_error *error);

#endif
