// One word cache for all the threads of a batch, so that a word which one has learned is no miss
// for the others. Nobody takes a lock. It is right because of one invariant:
//
//     Whatever another thread can reach is complete, and is never written again.
//
// - The log is dealt out in blocks, each to one thread. A record is padded as far as a copy from it
//   reads, and is complete before its entry is stored.
// - A way is claimed by one exchange of its empty entry, and is never replaced. The key's low half
//   follows, and its high half last, with release order. No key has a high half of 0, so a reader,
//   who acquires that half first, matches a whole way or none.
// - Two threads may put one key in two ways. Both are right, and a search takes the first.
// - The table is never emptied, and never grows. A chunk whose bucket is full stays a miss.
//   When the log is used up, or a thread needs spans that it lacks, that thread leaves for a cache
//   of its own.
#ifndef WP_ENCODE_SHARED_CACHE_H
#define WP_ENCODE_SHARED_CACHE_H

#include "encode/cache.h"

#include <stdatomic.h>

// In the log's items. Nobody gets the first block, to which WP_NO_ENTRY points.
enum { WP_LOG_BLOCK = 2048 };

// All zero is none.
struct wp_shared_cache {
    wp_bucket *memory; // The buckets, and then a log of the same size.
    size_t bucket_count;
    bool has_spans;
    atomic_size_t blocks_taken;
};

// Without the memory, there is still none.
void wp_shared_cache_init(wp_shared_cache *shared, size_t bucket_count, bool has_spans);

// No cache may be using it.
void wp_shared_cache_free(wp_shared_cache *shared);

// The index of a block of the log for this thread alone, or 0 if none is left.
size_t wp_take_log_block(wp_shared_cache *shared);

// Puts the key in the bucket's first free way, if there is one.
void wp_claim_way(wp_bucket *bucket, wp_key key, wp_entry entry);

#endif
