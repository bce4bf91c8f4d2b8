// Holds all the samples of a split, and puts them in the order that Python's shuffle gives.
#ifndef WP_OUTPUT_SHUFFLE_H
#define WP_OUTPUT_SHUFFLE_H

#include "output/row.h"

// Start with `memory_limit` set, and the rest zero.
typedef struct wp_shuffler {
    size_t memory_limit; // For the samples' bytes. Those beyond it go to a scratch file.
    wp_buffer memory;
    wp_scratch *spilled;
    wp_sample_entry *entries; // Their places are on the store.
    size_t largest_strings;
    size_t count;
    size_t capacity;
} wp_shuffler;

void wp_shuffler_free(wp_shuffler *shuffler);

// Copies a batch.
bool wp_shuffler_add(wp_shuffler *shuffler, const wp_samples *samples, wp_error *error);

// As random.Random(seed).shuffle(entries).
void wp_shuffler_shuffle(wp_shuffler *shuffler, uint64_t seed);

// There must be a sample.
static inline wp_sample_store wp_shuffler_store(const wp_shuffler *shuffler)
{
    return (wp_sample_store){wp_buffer_text(&shuffler->memory), shuffler->spilled,
                             shuffler->entries + shuffler->count};
}

#endif
