// The word cache: from the raw bytes of a chunk to its tokens. A hit skips normalizing and
// matching.
//
// It has two halves of equal size. The table's buckets are cache lines of three keys, the newest
// first, each with an entry: the chunk's one token, or else the place and number of its tokens in
// the log. The log is only appended to, so an entry stays good while other chunks are added, and
// the common words, which come first, lie close together. When the log is full, the cache starts
// afresh.
//
// It starts at 32 KiB, and grows with the number of different chunks that it has met. A large one
// is seeded with the vocabulary's own words, each at a small part of the cost of a miss.
#ifndef WP_ENCODE_CACHE_H
#define WP_ENCODE_CACHE_H

#include "base/bytes.h"
#include "base/cpu.h"
#include "encode/token_arrays.h"
#include "matcher/vocab.h"

#include <string.h>

enum { WP_KEY_SIZE = 16, WP_LONGEST_CACHED = 63 };

// WP_KEY_SIZE bytes can be read from `bytes` on, whatever the length.
typedef struct wp_chunk {
    const char *bytes;
    size_t length;
} wp_chunk;

// ---- Keys.

// A short chunk's bytes, padded with 0xFF. That byte is never UTF-8 and is dropped, so a chunk that
// really ends with it has the same tokens. The key of a chunk of WP_KEY_SIZE bytes or more is only
// a hash and the length, so its bytes are compared as well.
typedef struct wp_key {
    uint64_t low;
    uint64_t high;
} wp_key;

// By the length of the chunk.
extern const wp_key wp_key_padding[WP_KEY_SIZE + 1];

static inline wp_key wp_key_at(const char *bytes)
{
    wp_key key;
    memcpy(&key, bytes, sizeof key);
    return key;
}

// `length` is at most WP_KEY_SIZE, which stands for any long chunk, and gives a key of only
// padding. No bucket has that one.
static inline wp_key wp_short_key(const char *bytes, size_t length)
{
    wp_key key = wp_key_at(bytes);
    return (wp_key){key.low | wp_key_padding[length].low, key.high | wp_key_padding[length].high};
}

static inline wp_key wp_long_key(wp_chunk chunk)
{
    wp_key first = wp_key_at(chunk.bytes);
    wp_key last = wp_key_at(chunk.bytes + chunk.length - WP_KEY_SIZE);
    uint64_t hash = first.low * 0x9E3779B97F4A7C15U + first.high * 0xC2B2AE3D27D4EB4FU +
                    last.low * 0x94D049BB133111EBU + last.high * 0xBF58476D1CE4E5B9U;
    return (wp_key){hash, chunk.length};
}

static inline wp_key wp_key_of(wp_chunk chunk)
{
    return chunk.length < WP_KEY_SIZE ? wp_short_key(chunk.bytes, chunk.length)
                                      : wp_long_key(chunk);
}

static const uint32_t wp_hash_factors[4] = {0x9E3779B1U, 0x85EBCA77U, 0xC2B2AE3DU, 0x27D4EB2FU};
enum { WP_HASH_BITS = 32, WP_HASH_FOLD = 15 };

// Its high bits are the good ones. It multiplies 32 bits at a time, as vectors can. It needs no
// secret: chunks made to collide only miss, and a miss takes linear time.
static inline uint32_t wp_key_hash(wp_key key)
{
    uint64_t low = key.low ^ key.low >> WP_HASH_FOLD;
    uint64_t high = key.high ^ key.high >> WP_HASH_FOLD;
    return (uint32_t)low * wp_hash_factors[0] + (uint32_t)(low >> 32) * wp_hash_factors[1] +
           (uint32_t)high * wp_hash_factors[2] + (uint32_t)(high >> 32) * wp_hash_factors[3];
}

// ---- Entries.

// A tag in the low byte, and a value above it. A tag of up to WP_LONGEST_CACHED is the number of
// tokens, and the value is their index in the log. There lie their ids; then, if the cache has
// spans, the number of words and a packed span for each token; and then the bytes of a long chunk.
typedef uint32_t wp_entry;

enum {
    WP_NO_ENTRY = 0,
    // A short chunk of one token, whose id is the value. If the cache has spans, the token starts
    // with the chunk, and its length is added to the tag.
    WP_ONE_TOKEN = WP_LONGEST_CACHED + 1,
    // No bucket has these two. They say how else to tokenize a chunk.
    WP_CJK_RUN = 0xFE, // The value is the number of characters.
    WP_UNCACHED = 0xFF,
};

static inline wp_entry wp_entry_of(size_t tag, size_t value)
{
    return (wp_entry)(value << 8 | tag);
}

static inline size_t wp_entry_tag(wp_entry entry)
{
    return entry & 0xFF;
}

static inline size_t wp_entry_value(wp_entry entry)
{
    return entry >> 8;
}

static inline bool wp_is_one_token(wp_entry entry)
{
    return wp_entry_tag(entry) - WP_ONE_TOKEN < WP_KEY_SIZE;
}

// All three count from the chunk's start, and its first word is 1.
static inline int32_t wp_pack_span(wp_span span, int32_t word)
{
    return (int32_t)(span.start | span.end << 8) | word << 16;
}

// ---- The table.

enum {
    WP_WAYS = 3,
    WP_FIRST_BUCKET_COUNT = 256,
    WP_SEEDED_BUCKET_COUNT = 16384, // The fewest that are seeded. The cache is then one huge page.
    WP_SEEN_BITS = 15,
};

// The keys' halves lie apart, so that two vector comparisons try all ways.
typedef struct wp_bucket {
    _Alignas(WP_CACHE_LINE) uint64_t lows[WP_WAYS];
    uint64_t highs[WP_WAYS];
    wp_entry entries[WP_WAYS + 1]; // The last is always WP_NO_ENTRY.
} wp_bucket;

enum {
    WP_BYTES_PER_BUCKET = 2 * sizeof(wp_bucket), // With its share of the log.
    WP_LARGEST_CACHE = 128 << 20,                // An entry has 24 bits for its index.
};

static inline size_t wp_log_capacity(size_t bucket_count)
{
    return bucket_count * sizeof(wp_bucket) / sizeof(int32_t);
}

typedef struct wp_shared_cache wp_shared_cache;

typedef struct wp_cache {
    wp_bucket *buckets;
    int32_t *log; // It follows the buckets, in the same allocation.
    unsigned hash_shift;
    bool has_spans; // Spans slow down a miss, so they are kept only once somebody has wanted them.
    bool has_learned; // It holds more than seeds, which have their spans in any case.
    size_t bucket_count;
    size_t most_buckets;
    size_t log_length;
    size_t log_end;
    const wp_vocab *seeds;
    wp_shared_cache *shared; // The owner of the buckets and the log, or NULL.

    // A bit for the hash of each chunk ever added. Growth goes by these and not by misses, so that
    // a text that was met before never causes an allocation.
    size_t seen_count;
    uint64_t seen[(1 << WP_SEEN_BITS) / 64];

    wp_bucket first_memory[2 * WP_FIRST_BUCKET_COUNT];
} wp_cache;

// The cache is all zero before. `seeds` is the vocabulary, if each of its tokens that is a short
// word of ASCII letters and digits is what that word becomes, or else NULL.
void wp_cache_init(wp_cache *cache, const wp_vocab *seeds);
void wp_cache_free(wp_cache *cache);

// As wp_encoder_set_cache_limit.
void wp_cache_set_limit(wp_cache *cache, size_t bytes);

// Skips the steps on the way to so many buckets, or to the limit.
void wp_cache_grow_to(wp_cache *cache, size_t bucket_count);

// Drops the cache's own content for the shared one, unless that is full.
void wp_cache_join(wp_cache *cache, wp_shared_cache *shared);

// Does nothing to a small cache. No other thread may be using the table.
void wp_cache_seed(wp_cache *cache);

// Empties the cache if it has no spans yet.
void wp_cache_keep_spans(wp_cache *cache);

// Grows the cache or empties it, if either is due. Entries that were taken from it are then void.
void wp_cache_make_room(wp_cache *cache);

static inline wp_bucket *wp_bucket_of(const wp_cache *cache, wp_key key)
{
    return &cache->buckets[wp_key_hash(key) >> cache->hash_shift];
}

// The first way that holds the key, or WP_WAYS. Nothing branches. The order of the loads matters to
// a shared cache.
static inline size_t wp_find_way(const wp_bucket *bucket, const wp_key *key)
{
    unsigned ways = 1U << WP_WAYS;
#pragma GCC unroll 3
    for (size_t way = 0; way < WP_WAYS; way++) {
        uint64_t high = __atomic_load_n(&bucket->highs[way], __ATOMIC_ACQUIRE);
        uint64_t low = __atomic_load_n(&bucket->lows[way], __ATOMIC_RELAXED);
        ways |= (unsigned)(((low ^ key->low) | (high ^ key->high)) == 0) << way;
    }
    return (size_t)__builtin_ctz(ways);
}

static inline wp_entry wp_entry_in(const wp_bucket *bucket, size_t way)
{
    return __atomic_load_n(&bucket->entries[way], __ATOMIC_ACQUIRE);
}

// Where the record of a long chunk keeps its bytes.
static inline const char *wp_kept_bytes(const wp_cache *cache, wp_entry entry)
{
    size_t count = wp_entry_tag(entry);
    const int32_t *ids = cache->log + wp_entry_value(entry);
    return (const char *)(ids + (cache->has_spans ? 2 * count + 1 : count));
}

// Whether the entry that a long chunk's key led to is that chunk's own.
static inline bool wp_is_entry_of(const wp_cache *cache, wp_entry entry, wp_chunk chunk)
{
    const char *kept = wp_kept_bytes(cache, entry);
    wp_lanes differences = {0};
    for (size_t i = 0; i < WP_LONGEST_CACHED; i += WP_LANES) {
        size_t at = wp_min(i, chunk.length - WP_LANES);
        differences |= wp_bytes_at(kept + at) != wp_bytes_at(chunk.bytes + at);
    }
    return (wp_lane_bits(differences) == 0) & (entry != WP_NO_ENTRY);
}

// Where the ids of the next chunk are written, before wp_cache_add. There is always room for them.
static inline int32_t *wp_cache_next_ids(const wp_cache *cache)
{
    return cache->log + cache->log_length;
}

// Remembers the tokens of a chunk of up to WP_LONGEST_CACHED bytes. They have spans, as
// wp_pack_span counts them, if the cache does. Returns WP_UNCACHED if the log is full.
wp_entry wp_cache_add(wp_cache *cache, wp_chunk chunk, wp_key key, const wp_token_cursor *found);

#endif
