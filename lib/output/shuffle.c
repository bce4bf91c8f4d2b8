#include "output/shuffle.h"

#include "output/twister.h"

#include <stdlib.h>
#include <string.h>

void wp_shuffler_free(wp_shuffler *shuffler)
{
    wp_table_free(shuffler->memory.data, shuffler->memory.capacity);
    if (shuffler->spilled != NULL) {
        wp_scratch_free(shuffler->spilled);
    }
    free(shuffler->entries);
    *shuffler = (wp_shuffler){0};
}

// Whether the limit and the system leave room for `extra` bytes more. Pages cost nothing until they
// are touched, so the store grows in large steps, which end at the limit, and little is copied.
static bool make_room(wp_shuffler *self, size_t extra)
{
    enum { GROWTH = 32, SMALLEST = 64 << 10 };
    wp_buffer *memory = &self->memory;
    if (extra <= memory->capacity - memory->length) {
        return true;
    }
    if (extra > self->memory_limit - memory->length) {
        return false;
    }
    size_t capacity = self->memory_limit;
    while (capacity / GROWTH >= wp_max(memory->length + extra, SMALLEST)) {
        capacity /= GROWTH;
    }
    char *data = wp_table_new(capacity);
    if (data == NULL) {
        return false;
    }
    if (memory->length > 0) {
        memcpy(data, memory->data, memory->length);
    }
    wp_table_free(memory->data, memory->capacity);
    *memory = (wp_buffer){.data = data, .length = memory->length, .capacity = capacity};
    return true;
}

// A batch is never divided, and once one has spilled all later ones do.
static bool hold_bytes(wp_shuffler *self, wp_text bytes, uint64_t *at, wp_error *error)
{
    *at = self->memory.length;
    if (self->spilled == NULL && make_room(self, bytes.length)) {
        if (bytes.length > 0) {
            memcpy(self->memory.data + self->memory.length, bytes.data, bytes.length);
        }
        self->memory.length += bytes.length;
        return true;
    }
    if (self->spilled == NULL && !wp_scratch_new(&self->spilled, error)) {
        return false;
    }
    uint64_t end = wp_scratch_size(self->spilled);
    *at += end;
    return bytes.length == 0 ||
           wp_scratch_write(self->spilled, end, bytes.data, bytes.length, error);
}

bool wp_shuffler_add(wp_shuffler *shuffler, const wp_samples *samples, wp_error *error)
{
    uint64_t base = 0;
    if (!WP_RESERVE(shuffler->entries, shuffler->capacity, shuffler->count + samples->count,
                    error) ||
        !hold_bytes(shuffler, wp_buffer_text(&samples->data), &base, error)) {
        return false;
    }
    shuffler->largest_strings = wp_max(shuffler->largest_strings, samples->largest_strings);
    for (size_t i = 0; i < samples->count; i++) {
        wp_sample_entry entry = samples->entries[i];
        entry.at += base;
        shuffler->entries[shuffler->count++] = entry;
    }
    return true;
}

void wp_shuffler_shuffle(wp_shuffler *shuffler, uint64_t seed)
{
    wp_twister random;
    wp_twister_seed(&random, seed);
    for (size_t count = shuffler->count; count > 1; count--) {
        size_t chosen = (size_t)wp_twister_below(&random, count);
        wp_sample_entry last = shuffler->entries[count - 1];
        shuffler->entries[count - 1] = shuffler->entries[chosen];
        shuffler->entries[chosen] = last;
    }
}
