// Looks up all the short chunks of a stage in the cache. Nothing branches on a hit or a miss.
#ifndef WP_ENCODE_PROBE_H
#define WP_ENCODE_PROBE_H

#include "basic/scan.h"
#include "encode/cache.h"

enum {
    WP_STAGE_SIZE = 8192,
    WP_PROBE_OVERSHOOT = 8, // The items after the last chunk that a kernel may overwrite.
};

// The staged text, and what is known of each of its chunks.
typedef struct wp_chunks {
    _Alignas(WP_CACHE_LINE) char text[WP_STAGE_SIZE + 2 * WP_SCAN_BLOCK];
    size_t count;
    uint16_t starts[WP_STAGE_SIZE + WP_SCAN_OVERSHOOT];
    uint16_t ends[WP_STAGE_SIZE + WP_SCAN_OVERSHOOT];
    wp_entry entries[WP_STAGE_SIZE + WP_PROBE_OVERSHOOT];
    uint16_t missed[WP_STAGE_SIZE + WP_PROBE_OVERSHOOT]; // The indexes of those with no entry yet.
    uint16_t tokens_before[WP_STAGE_SIZE + WP_PROBE_OVERSHOOT + 1]; // Modulo 2^16.
} wp_chunks;

static inline wp_chunk wp_chunk_at(const wp_chunks *chunks, size_t index)
{
    size_t start = chunks->starts[index];
    return (wp_chunk){chunks->text + start, chunks->ends[index] - start};
}

// The first chunk from `index` on that starts at `position` or later. WP_SCAN_OVERSHOOT starts
// after the last must be beyond any position. Most lines need one step, whose end is easy to
// predict.
static inline size_t wp_first_chunk_from(const wp_chunks *chunks, size_t index, size_t position)
{
    typedef int16_t eight __attribute__((vector_size(16), aligned(2), may_alias));
    enum { STEP = 32 };
    for (size_t count = STEP; count == STEP; index += count) {
        const eight *starts = (const eight *)(chunks->starts + index);
        eight limit = (eight){0} + (int16_t)position;
        eight counts =
            -(starts[0] < limit) - (starts[1] < limit) - (starts[2] < limit) - (starts[3] < limit);
        uint64_t halves[2];
        memcpy(halves, &counts, sizeof halves);
        count = (size_t)((halves[0] + halves[1]) * 0x0001000100010001U >> 48); // Adds the lanes.
    }
    return index;
}

// Fills in `entries` and `missed`, and returns the number of misses. A long chunk always misses.
// It may overwrite the starts after the last.
typedef size_t wp_probe_kernel(const wp_cache *cache, wp_chunks *chunks);

wp_probe_kernel wp_probe_portable;
wp_probe_kernel wp_probe_avx2;

// The best kernel for a set of WP_CPU_* bits.
wp_probe_kernel *wp_probe_for(unsigned cpu_features);

// A bucket is prefetched this many chunks before it is searched. One loop does both, so that there
// is work to do while memory answers.
enum { WP_PROBE_DISTANCE = 128 };

#endif
