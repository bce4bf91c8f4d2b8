#include "encode/probe.h"

size_t wp_probe_portable(const wp_cache *cache, wp_chunks *chunks)
{
    wp_key keys[WP_PROBE_DISTANCE];
    const wp_bucket *buckets[WP_PROBE_DISTANCE];
    size_t count = chunks->count;
    size_t distance = wp_min(count, WP_PROBE_DISTANCE);
    size_t miss_count = 0;
    for (size_t ahead = 0; ahead < count + distance; ahead++) {
        if (ahead >= distance) {
            size_t index = ahead - distance;
            const wp_bucket *bucket = buckets[index % WP_PROBE_DISTANCE];
            wp_entry entry =
                wp_entry_in(bucket, wp_find_way(bucket, &keys[index % WP_PROBE_DISTANCE]));
            chunks->entries[index] = entry;
            chunks->missed[miss_count] = (uint16_t)index;
            miss_count += entry == WP_NO_ENTRY;
        }
        if (ahead < count) {
            size_t slot = ahead % WP_PROBE_DISTANCE;
            wp_chunk chunk = wp_chunk_at(chunks, ahead);
            keys[slot] = wp_short_key(chunk.bytes, wp_min(chunk.length, WP_KEY_SIZE));
            buckets[slot] = wp_bucket_of(cache, keys[slot]);
            __builtin_prefetch(buckets[slot]);
        }
    }
    return miss_count;
}

wp_probe_kernel *wp_probe_for(unsigned cpu_features)
{
#if defined(__x86_64__)
    if (cpu_features & WP_CPU_AVX2) {
        return wp_probe_avx2;
    }
#endif
    (void)cpu_features;
    return wp_probe_portable;
}
