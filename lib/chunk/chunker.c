// The public chunker: a stream that takes whole documents, and keeps their chunks in an array.
#include "chunk/stream.h"

#include <stdlib.h>

struct wp_chunker {
    wp_chunk_stream stream;
    wp_text document;
    wp_document_chunk *chunks;
    size_t count;
    size_t capacity;
};

static bool keep_chunk(void *context, const wp_streamed_chunk *found, wp_error *error)
{
    wp_chunker *self = context;
    if (!WP_RESERVE(self->chunks, self->capacity, self->count + 1, error)) {
        return false;
    }
    wp_document_chunk *kept = &self->chunks[self->count++];
    *kept = found->chunk;
    kept->text.data = self->document.data + found->first_byte;
    return true;
}

wp_status wp_chunker_new(const wp_tokenizer *tokenizer, wp_chunker **chunker, wp_error *error)
{
    wp_chunker *self = *chunker = calloc(1, sizeof *self);
    if (self == NULL) {
        return wp_conclude_without_memory(error);
    }
    self->stream = (wp_chunk_stream){.tokenizer = tokenizer, .emit = keep_chunk, .context = self};
    wp_status status = wp_encoder_new(tokenizer, &self->stream.encoder, error);
    if (status != WP_OK) {
        free(self);
        *chunker = NULL;
    }
    return status;
}

void wp_chunker_free(wp_chunker *chunker)
{
    if (chunker != NULL) {
        wp_encoder_free(chunker->stream.encoder);
        wp_chunk_stream_free(&chunker->stream);
        free(chunker->chunks);
        free(chunker);
    }
}

wp_status wp_chunker_split(wp_chunker *chunker, wp_text document, const wp_chunk_options *options,
                           const wp_document_chunk **chunks, size_t *count, wp_error *error)
{
    wp_error failure;
    wp_chunk_stream *stream = &chunker->stream;
    chunker->document = document;
    chunker->count = 0;
    bool ok = wp_chunk_stream_configure(stream, options, &failure) &&
              wp_chunk_stream_add(stream, document, true, &failure);
    *chunks = chunker->chunks;
    *count = ok ? chunker->count : 0;
    return wp_conclude(ok, &failure, error);
}
