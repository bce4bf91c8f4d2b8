#include "output/shuffle.h"

#include "output/twister.h"

#include <stdlib.h>

void wp_shuffler_free(wp_shuffler *shuffler)
{
    wp_buffer_free(&shuffler->memory);
    if (shuffler->spilled != NULL) {
        wp_scratch_free(shuffler->spilled);
    }
    free(shuffler->entries);
    *shuffler = (wp_shuffler){0};
}

// A batch is never divided, and once one has spilled all later ones do.
static bool hold_bytes(wp_shuffler *self, wp_text bytes, uint64_t *at, wp_error *error)
{
    *at = self->memory.length;
    if (self->spilled == NULL && bytes.length <= self->memory_limit - self->memory.length) {
        return wp_buffer_append(&self->memory, bytes.data, bytes.length, error);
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
