// What can be done with any source.
#include "storage/storage.h"

#include <stdlib.h>
#include <string.h>

typedef struct peeked_source {
    wp_source source;
    wp_source *inner;
    char start[WP_MAX_PEEK];
    size_t length;
    size_t given; // How much of `start` has been read again.
} peeked_source;

bool wp_source_fill(wp_source *source, void *data, size_t capacity, size_t *count, wp_error *error)
{
    *count = 0;
    for (size_t more = 1; more > 0 && *count < capacity; *count += more) {
        if (!source->read(source, (char *)data + *count, capacity - *count, &more, error)) {
            return false;
        }
    }
    return true;
}

bool wp_source_read_rest(wp_source *source, wp_buffer *content, wp_error *error)
{
    enum { BLOCK_SIZE = 64 << 10, LARGEST_FILE = 1 << 30 };
    size_t start = content->length;
    // One byte more than a known size, so that seeing the end takes no growth.
    size_t room = source->size > 0 ? (size_t)source->size + 1 : BLOCK_SIZE;
    for (size_t count = 1; count > 0; content->length += count) {
        if (source->size > LARGEST_FILE || content->length - start > LARGEST_FILE) {
            return wp_fail(error, WP_ERROR_LIMIT, "%s is over the limit of 1 GiB", source->name);
        }
        if (!wp_buffer_reserve(content, room, error) ||
            !source->read(source, content->data + content->length,
                          content->capacity - content->length, &count, error)) {
            return false;
        }
        room = 1;
    }
    return true;
}

static bool read_peeked(wp_source *source, void *data, size_t capacity, size_t *count,
                        wp_error *error)
{
    peeked_source *self = (peeked_source *)source;
    if (self->given == self->length) {
        return self->inner->read(self->inner, data, capacity, count, error);
    }
    *count = wp_min(capacity, self->length - self->given);
    memcpy(data, self->start + self->given, *count);
    self->given += *count;
    return true;
}

static void close_peeked(wp_source *source)
{
    peeked_source *self = (peeked_source *)source;
    self->inner->close(self->inner);
    free(self);
}

bool wp_source_peek(wp_source **source, size_t size, wp_text *start, wp_error *error)
{
    wp_source *inner = *source;
    peeked_source *self = malloc(sizeof *self);
    if (self == NULL) {
        return wp_fail_memory(error);
    }
    *self = (peeked_source){
        .source = {read_peeked, close_peeked, inner->name, inner->size},
        .inner = inner,
    };
    *source = &self->source;
    if (!wp_source_fill(inner, self->start, wp_min(size, WP_MAX_PEEK), &self->length, error)) {
        return false;
    }
    *start = (wp_text){self->start, self->length};
    return true;
}
