#include "encode/cache.h"

#include "base/system.h"
#include "encode/shared_cache.h"

#define FROM_BYTE(index) (UINT64_MAX << 8 * (index))

const wp_key wp_key_padding[WP_KEY_SIZE + 1] = {
    {FROM_BYTE(0), UINT64_MAX}, {FROM_BYTE(1), UINT64_MAX}, {FROM_BYTE(2), UINT64_MAX},
    {FROM_BYTE(3), UINT64_MAX}, {FROM_BYTE(4), UINT64_MAX}, {FROM_BYTE(5), UINT64_MAX},
    {FROM_BYTE(6), UINT64_MAX}, {FROM_BYTE(7), UINT64_MAX}, {0, FROM_BYTE(0)},
    {0, FROM_BYTE(1)},          {0, FROM_BYTE(2)},          {0, FROM_BYTE(3)},
    {0, FROM_BYTE(4)},          {0, FROM_BYTE(5)},          {0, FROM_BYTE(6)},
    {0, FROM_BYTE(7)},          {UINT64_MAX, UINT64_MAX},
};

enum {
    DEFAULT_LIMIT = 8 << 20,
    LOG_START = 1, // So that no entry is WP_NO_ENTRY.
    LARGEST_RECORD = 3 * WP_LONGEST_CACHED + WP_TOKEN_OVERSHOOT,
};

// ---- Memory.

static void use_memory(wp_cache *cache, wp_bucket *memory, size_t bucket_count)
{
    cache->buckets = memory;
    cache->log = (int32_t *)(memory + bucket_count);
    cache->bucket_count = bucket_count;
    cache->log_end = wp_log_capacity(bucket_count);
    cache->hash_shift = WP_HASH_BITS - (unsigned)__builtin_ctzll(bucket_count);
}

static void free_memory(const wp_cache *cache, wp_bucket *memory, size_t bucket_count)
{
    if (memory != cache->first_memory && cache->shared == NULL) {
        wp_table_free(memory, bucket_count * WP_BYTES_PER_BUCKET);
    }
}

static void clear(wp_cache *cache)
{
    memset(cache->buckets, 0, cache->bucket_count * sizeof *cache->buckets);
    cache->log_length = LOG_START;
    cache->has_learned = false;
    wp_cache_seed(cache);
}

void wp_cache_init(wp_cache *cache, const wp_vocab *seeds)
{
    cache->seeds = seeds;
    use_memory(cache, cache->first_memory, WP_FIRST_BUCKET_COUNT);
    cache->most_buckets = DEFAULT_LIMIT / WP_BYTES_PER_BUCKET;
    cache->log_length = LOG_START;
}

void wp_cache_free(wp_cache *cache)
{
    free_memory(cache, cache->buckets, cache->bucket_count);
}

static void start_small(wp_cache *cache)
{
    wp_cache_free(cache);
    cache->shared = NULL;
    use_memory(cache, cache->first_memory, WP_FIRST_BUCKET_COUNT);
    clear(cache);
    memset(cache->seen, 0, sizeof cache->seen);
    cache->seen_count = 0;
}

// Only a cache of its own can be emptied.
static void start_afresh(wp_cache *cache)
{
    if (cache->shared != NULL) {
        start_small(cache);
        wp_cache_grow_to(cache, SIZE_MAX);
    } else {
        clear(cache);
    }
}

void wp_cache_join(wp_cache *cache, wp_shared_cache *shared)
{
    size_t block = wp_take_log_block(shared);
    if (block != 0) {
        wp_cache_free(cache);
        cache->shared = shared;
        use_memory(cache, shared->memory, shared->bucket_count);
        cache->has_spans = shared->has_spans;
        cache->has_learned = true;
        cache->log_length = block;
        cache->log_end = block + WP_LOG_BLOCK;
    }
}

void wp_cache_set_limit(wp_cache *cache, size_t bytes)
{
    bytes = bytes == 0 ? DEFAULT_LIMIT : wp_min(bytes, WP_LARGEST_CACHE);
    cache->most_buckets = WP_FIRST_BUCKET_COUNT;
    while (2 * cache->most_buckets * WP_BYTES_PER_BUCKET <= bytes) {
        cache->most_buckets *= 2;
    }
    if (cache->bucket_count > cache->most_buckets || cache->shared != NULL) {
        start_small(cache);
    }
}

void wp_cache_keep_spans(wp_cache *cache)
{
    if (!cache->has_spans && cache->has_learned) {
        start_afresh(cache);
    }
    cache->has_spans = true;
}

// Puts the key first in its bucket, which drops the oldest.
static inline void insert(wp_bucket *bucket, wp_key key, wp_entry entry)
{
    for (size_t way = WP_WAYS - 1; way > 0; way--) {
        bucket->lows[way] = bucket->lows[way - 1];
        bucket->highs[way] = bucket->highs[way - 1];
        bucket->entries[way] = bucket->entries[way - 1];
    }
    bucket->lows[0] = key.low;
    bucket->highs[0] = key.high;
    bucket->entries[0] = entry;
}

// Without the memory, the cache stays as it is, which costs only time.
static void grow(wp_cache *cache, size_t bucket_count)
{
    wp_bucket *memory = wp_table_new(bucket_count * WP_BYTES_PER_BUCKET);
    if (memory == NULL) {
        return;
    }
    wp_bucket *old = cache->buckets;
    size_t old_count = cache->bucket_count;
    memcpy(memory + bucket_count, cache->log, cache->log_length * sizeof *cache->log);
    use_memory(cache, memory, bucket_count);
    for (size_t i = 0; i < old_count; i++) {
        for (size_t way = WP_WAYS; way-- > 0;) {
            wp_key key = {old[i].lows[way], old[i].highs[way]};
            if (old[i].entries[way] != WP_NO_ENTRY) {
                insert(wp_bucket_of(cache, key), key, old[i].entries[way]);
            }
        }
    }
    free_memory(cache, old, old_count);
    wp_cache_seed(cache);
}

void wp_cache_grow_to(wp_cache *cache, size_t bucket_count)
{
    bucket_count = wp_min(bucket_count, cache->most_buckets);
    if (cache->bucket_count < bucket_count) {
        grow(cache, bucket_count);
    }
}

// There are few steps, because each pays for its pages anew. A small cache grows at one chunk for
// each bucket, while it still evicts few. The last step is large, so it waits for two: whoever has
// met so many works in bulk, where the whole cache soon pays.
static size_t wanted_buckets(const wp_cache *cache)
{
    static const struct {
        size_t buckets;
        size_t most_chunks;
    } steps[] = {{WP_FIRST_BUCKET_COUNT, WP_FIRST_BUCKET_COUNT}, {4096, 4096}, {8192, 16384}};
    for (size_t i = 0; i < WP_COUNT_OF(steps); i++) {
        if (cache->seen_count <= steps[i].most_chunks) {
            return wp_min(steps[i].buckets, cache->most_buckets);
        }
    }
    return cache->most_buckets;
}

// One record always fits after the last that is kept.
static bool is_log_full(const wp_cache *cache)
{
    return cache->log_length + 2 * (size_t)LARGEST_RECORD > cache->log_end;
}

void wp_cache_make_room(wp_cache *cache)
{
    if (wanted_buckets(cache) > cache->bucket_count) {
        grow(cache, wanted_buckets(cache));
    }
    if (is_log_full(cache)) {
        start_afresh(cache);
    }
}

// ---- Adding a chunk.

static void mark_seen(wp_cache *cache, wp_key key)
{
    size_t bit = wp_key_hash(key) >> (WP_HASH_BITS - WP_SEEN_BITS);
    cache->seen_count += ~cache->seen[bit / 64] >> bit % 64 & 1;
    cache->seen[bit / 64] |= (uint64_t)1 << bit % 64;
}

static wp_entry make_entry(wp_cache *cache, wp_chunk chunk, const wp_token_cursor *found)
{
    if (found->count == 1 && chunk.length < WP_KEY_SIZE) {
        wp_span span = cache->has_spans ? found->spans[0] : (wp_span){0};
        if (span.start == 0) {
            return wp_entry_of(WP_ONE_TOKEN + span.end, (size_t)found->ids[0]);
        }
    }
    wp_entry entry = wp_entry_of(found->count, cache->log_length);
    int32_t *end = wp_cache_next_ids(cache) + found->count;
    if (cache->has_spans) {
        *end++ = found->word;
        for (size_t i = 0; i < found->count; i++) {
            *end++ = wp_pack_span(found->spans[i], found->words[i]);
        }
    }
    if (chunk.length >= WP_KEY_SIZE) {
        memcpy(end, chunk.bytes, chunk.length);
        end += (chunk.length + sizeof *end - 1) / sizeof *end;
    }
    cache->log_length = (size_t)(end - cache->log);
    return entry;
}

// Pads the latest record, which starts at `start`, so that no copy from it reads what is written
// later. A copy of spans goes up to three items beyond them.
static void seal_record(wp_cache *cache, size_t start)
{
    size_t size = wp_max(cache->log_length - start + (cache->has_spans ? 3 : 0), 1);
    size_t copies = (size + WP_TOKEN_OVERSHOOT - 1) / WP_TOKEN_OVERSHOOT;
    cache->log_length = start + copies * WP_TOKEN_OVERSHOOT;
    size_t block = is_log_full(cache) ? wp_take_log_block(cache->shared) : 0;
    if (block != 0) {
        cache->log_length = block;
        cache->log_end = block + WP_LOG_BLOCK;
    }
}

wp_entry wp_cache_add(wp_cache *cache, wp_chunk chunk, wp_key key, const wp_token_cursor *found)
{
    if (cache->bucket_count < cache->most_buckets) {
        mark_seen(cache, key);
    }
    wp_bucket *bucket = wp_bucket_of(cache, key);
    size_t way = wp_find_way(bucket, &key);
    wp_entry known = wp_entry_in(bucket, way);
    if (way < WP_WAYS && (chunk.length < WP_KEY_SIZE || wp_is_entry_of(cache, known, chunk))) {
        return known; // It came before in the same stage, or to another thread.
    }
    bool is_only_padding = (key.low & key.high) == UINT64_MAX;
    if (is_log_full(cache) || is_only_padding) {
        return WP_UNCACHED;
    }
    wp_entry entry = make_entry(cache, chunk, found);
    cache->has_learned = true;
    if (cache->shared != NULL) {
        if (!wp_is_one_token(entry)) {
            seal_record(cache, wp_entry_value(entry));
        }
        if (way == WP_WAYS) {
            wp_claim_way(bucket, key, entry);
        }
    } else if (way < WP_WAYS) { // Another long chunk has the same hash.
        bucket->entries[way] = entry;
    } else {
        insert(bucket, key, entry);
    }
    return entry;
}
