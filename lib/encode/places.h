// Finds where each chunk's tokens go, from the entries alone. Once that is known, the many chunks
// of one token and the few others are written by loops of their own, and nothing branches on the
// kind.
#ifndef WP_ENCODE_PLACES_H
#define WP_ENCODE_PLACES_H

#include "encode/probe.h"

typedef struct wp_placed {
    size_t end;         // The first chunk that has no place.
    size_t other_count; // Of those that are not WP_ONE_TOKEN. Their indexes replace `missed`.
} wp_placed;

// Goes from chunk `first`, whose `tokens_before` is given, to `end` or to one that is WP_UNCACHED.
// It fills in `tokens_before` up to that one's, and may overwrite WP_PROBE_OVERSHOOT more.
typedef wp_placed wp_place_kernel(wp_chunks *chunks, size_t first, size_t end);

wp_place_kernel wp_place_portable;
wp_place_kernel wp_place_avx2;

// The best kernel for a set of WP_CPU_* bits.
wp_place_kernel *wp_place_for(unsigned cpu_features);

#endif
