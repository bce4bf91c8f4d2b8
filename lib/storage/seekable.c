// Lets a sink that can only append be written at any offset, by way of a scratch file.
#include "storage/backend.h"

#include <stdlib.h>

typedef struct spooled_sink {
    wp_sink sink;
    wp_sink *inner;
    wp_scratch *scratch;
    uint64_t size; // Of what `write` has appended.
} spooled_sink;

static bool write_spooled_at(wp_sink *sink, uint64_t offset, const void *data, size_t size,
                             wp_error *error)
{
    return wp_scratch_write(((spooled_sink *)sink)->scratch, offset, data, size, error);
}

static bool read_spooled_at(wp_sink *sink, uint64_t offset, void *data, size_t size,
                            wp_error *error)
{
    return wp_scratch_read(((spooled_sink *)sink)->scratch, offset, data, size, error);
}

static bool write_spooled(wp_sink *sink, const void *data, size_t size, wp_error *error)
{
    spooled_sink *self = (spooled_sink *)sink;
    self->size += size;
    return write_spooled_at(sink, self->size - size, data, size, error);
}

static bool finish_spooled(wp_sink *sink, wp_error *error)
{
    enum { BLOCK_SIZE = 256 << 10 };
    spooled_sink *self = (spooled_sink *)sink;
    uint64_t size = wp_scratch_size(self->scratch);
    char *block = malloc(BLOCK_SIZE);
    bool copied =
        (block != NULL || wp_fail_memory(error)) && wp_sink_lend(self->inner, self->scratch, error);
    for (uint64_t offset = 0; copied && offset < size; offset += BLOCK_SIZE) {
        size_t count = size - offset < BLOCK_SIZE ? (size_t)(size - offset) : BLOCK_SIZE;
        copied = wp_scratch_read(self->scratch, offset, block, count, error) &&
                 self->inner->write(self->inner, block, count, error);
    }
    free(block);
    return copied && self->inner->finish(self->inner, error);
}

static bool publish_spooled(wp_sink *sink, wp_error *error)
{
    wp_sink *inner = ((spooled_sink *)sink)->inner;
    return inner->publish(inner, error);
}

static void close_spooled(wp_sink *sink)
{
    spooled_sink *self = (spooled_sink *)sink;
    self->inner->close(self->inner);
    wp_scratch_free(self->scratch);
    free(self);
}

bool wp_storage_create_seekable(wp_storage *storage, const char *path, wp_sink **sink,
                                wp_error *error)
{
    wp_sink *inner = NULL;
    if (!wp_storage_create(storage, path, &inner, error)) {
        return false;
    }
    if (inner->write_at != NULL) {
        *sink = inner;
        return true;
    }
    spooled_sink *self = calloc(1, sizeof *self);
    if (self == NULL) {
        inner->close(inner);
        return wp_fail_memory(error);
    }
    self->sink = (wp_sink){.write = write_spooled,
                           .write_at = write_spooled_at,
                           .finish = finish_spooled,
                           .publish = publish_spooled,
                           .close = close_spooled,
                           .name = inner->name,
                           .read_at = read_spooled_at};
    self->inner = inner;
    if (!wp_scratch_new(&self->scratch, error)) {
        close_spooled(&self->sink);
        return false;
    }
    *sink = &self->sink;
    return true;
}
