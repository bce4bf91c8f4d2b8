#include "encode/probe.h"

#include <immintrin.h>

enum { GROUP = WP_PROBE_OVERSHOOT, GROUPS_AHEAD = WP_PROBE_DISTANCE / GROUP };

// Eight chunks whose buckets are on their way. Offsets are in bytes, which saves a shift for each.
typedef struct group {
    _Alignas(__m256i) wp_key keys[GROUP];
    uint32_t bucket_offsets[GROUP];
    uint16_t padding_offsets[GROUP];
} group;

WP_AVX2 static inline __m128i load(const void *bytes)
{
    return _mm_loadu_si128(bytes);
}

WP_AVX2 static inline __m128i make_key(const wp_chunks *chunks, size_t first, group *self, size_t i)
{
    __m128i key = load(chunks->text + chunks->starts[first + i]) |
                  load((const char *)wp_key_padding + self->padding_offsets[i]);
    _mm_storeu_si128((__m128i *)&self->keys[i], key);
    return key;
}

// The four terms of wp_key_hash, for chunk `i` in the low half and `i + 4` in the high one.
WP_AVX2 static inline __m256i hash_terms(const wp_chunks *chunks, size_t first, group *self,
                                         size_t i)
{
    __m256i keys =
        _mm256_set_m128i(make_key(chunks, first, self, i + 4), make_key(chunks, first, self, i));
    return _mm256_mullo_epi32(keys ^ _mm256_srli_epi64(keys, WP_HASH_FOLD),
                              _mm256_broadcastsi128_si256(load(wp_hash_factors)));
}

// Makes the compiler read an array back from memory. Taking lanes from a register costs more.
static inline void spill(const void *array)
{
    __asm__("" : : "r"(array) : "memory");
}

WP_AVX2 static inline void prefetch_buckets(const wp_cache *cache, const wp_chunks *chunks,
                                            size_t first, group *self)
{
    __m128i lengths = _mm_sub_epi16(load(chunks->ends + first), load(chunks->starts + first));
    lengths = _mm_min_epu16(lengths, _mm_set1_epi16(WP_KEY_SIZE));
    _mm_storeu_si128((__m128i *)self->padding_offsets,
                     _mm_slli_epi16(lengths, __builtin_ctz(sizeof(wp_key))));
    spill(self);
    __m256i hashes = _mm256_hadd_epi32(
        _mm256_hadd_epi32(hash_terms(chunks, first, self, 0), hash_terms(chunks, first, self, 1)),
        _mm256_hadd_epi32(hash_terms(chunks, first, self, 2), hash_terms(chunks, first, self, 3)));
    __m256i indexes = _mm256_srl_epi32(hashes, _mm_cvtsi32_si128((int)cache->hash_shift));
    _mm256_storeu_si256((__m256i *)self->bucket_offsets,
                        _mm256_slli_epi32(indexes, __builtin_ctz(sizeof(wp_bucket))));
    spill(self);
#pragma GCC unroll 8
    for (size_t i = 0; i < GROUP; i++) {
        __builtin_prefetch((const char *)cache->buckets + self->bucket_offsets[i]);
    }
}

// Another thread may be writing the bucket of a shared cache, and C has no atomic load of a vector.
// On x86 each lane is read whole, and these loads keep their order.
WP_AVX2 static inline __m256i equal_lanes(const uint64_t *halves, uint64_t half)
{
    __m256i lanes = _mm256_set1_epi64x((long long)half);
    __asm__ volatile("vpcmpeqq %1, %0, %0" : "+x"(lanes) : "m"(*(const __m256i_u *)halves));
    return lanes;
}

WP_AVX2 static inline void search_buckets(const wp_cache *cache, const group *self,
                                          wp_entry *entries)
{
#pragma GCC unroll 8
    for (size_t i = 0; i < GROUP; i++) {
        const wp_bucket *bucket = (void *)((char *)cache->buckets + self->bucket_offsets[i]);
        __m256i equal = equal_lanes(bucket->highs, self->keys[i].high);
        equal &= equal_lanes(bucket->lows, self->keys[i].low);
        // The fourth lane holds no key. Its bit is always set, and stands for a miss.
        unsigned ways = (unsigned)_mm256_movemask_pd((__m256d)equal) | 1U << WP_WAYS;
        entries[i] = wp_entry_in(bucket, _tzcnt_u32(ways));
    }
}

WP_AVX2 static inline size_t list_misses(wp_chunks *chunks)
{
    size_t count = chunks->count;
    size_t miss_count = 0;
    wp_positions bases = {0};
    for (size_t i = 0; i < count; i += GROUP, bases += GROUP) {
        __m256i entries = _mm256_loadu_si256((const __m256i *)(chunks->entries + i));
        __m256i misses = _mm256_cmpeq_epi32(entries, _mm256_set1_epi32(WP_NO_ENTRY));
        unsigned bits = _bzhi_u32((unsigned)_mm256_movemask_ps((__m256)misses),
                                  (unsigned)wp_min(count - i, GROUP));
        wp_positions found = wp_positions_of_bits[bits] + bases;
        memcpy(chunks->missed + miss_count, &found, sizeof found);
        miss_count += (size_t)__builtin_popcount(bits);
    }
    return miss_count;
}

WP_AVX2 size_t wp_probe_avx2(const wp_cache *cache, wp_chunks *chunks)
{
    // The last group is filled up with chunks at the text's start.
    memset(chunks->starts + chunks->count, 0, GROUP * sizeof *chunks->starts);
    group groups[GROUPS_AHEAD];
    size_t count = (chunks->count + GROUP - 1) / GROUP;
    size_t distance = wp_min(count, GROUPS_AHEAD);
    for (size_t ahead = 0; ahead < count + distance; ahead++) {
        if (ahead >= distance) {
            size_t index = ahead - distance;
            search_buckets(cache, &groups[index % GROUPS_AHEAD], chunks->entries + index * GROUP);
        }
        if (ahead < count) {
            prefetch_buckets(cache, chunks, ahead * GROUP, &groups[ahead % GROUPS_AHEAD]);
        }
    }
    return list_misses(chunks);
}
