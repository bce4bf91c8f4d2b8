#include "encode/shared_cache.h"

#include "base/system.h"

void wp_shared_cache_init(wp_shared_cache *shared, size_t bucket_count, bool has_spans)
{
    shared->memory = wp_table_new(bucket_count * WP_BYTES_PER_BUCKET);
    shared->bucket_count = bucket_count;
    shared->has_spans = has_spans;
    shared->blocks_taken = 1;
}

void wp_shared_cache_free(wp_shared_cache *shared)
{
    wp_table_free(shared->memory, shared->bucket_count * WP_BYTES_PER_BUCKET);
    shared->memory = NULL;
}

size_t wp_take_log_block(wp_shared_cache *shared)
{
    size_t count = wp_log_capacity(shared->bucket_count) / WP_LOG_BLOCK;
    size_t block = shared->blocks_taken;
    while (block < count &&
           !atomic_compare_exchange_weak(&shared->blocks_taken, &block, block + 1)) {
    }
    return block < count ? block * WP_LOG_BLOCK : 0;
}

void wp_claim_way(wp_bucket *bucket, wp_key key, wp_entry entry)
{
    for (size_t way = 0; way < WP_WAYS; way++) {
        wp_entry none = WP_NO_ENTRY;
        if (wp_entry_in(bucket, way) == WP_NO_ENTRY &&
            __atomic_compare_exchange_n(&bucket->entries[way], &none, entry, false,
                                        __ATOMIC_RELEASE, __ATOMIC_RELAXED)) {
            __atomic_store_n(&bucket->lows[way], key.low, __ATOMIC_RELAXED);
            __atomic_store_n(&bucket->highs[way], key.high, __ATOMIC_RELEASE);
            return;
        }
    }
}
