#include "encode/places.h"

#include <immintrin.h>

enum { GROUP = WP_PROBE_OVERSHOOT };

WP_AVX2 static inline __m128i narrow(__m256i lanes)
{
    return _mm_packus_epi32(_mm256_castsi256_si128(lanes), _mm256_extracti128_si256(lanes, 1));
}

WP_AVX2 static inline unsigned lane_bits(__m128i lanes)
{
    return (unsigned)_mm_movemask_epi8(_mm_packs_epi16(lanes, _mm_setzero_si128()));
}

WP_AVX2 static inline __m128i running_sums(__m128i lanes)
{
    lanes = _mm_add_epi16(lanes, _mm_slli_si128(lanes, 2));
    lanes = _mm_add_epi16(lanes, _mm_slli_si128(lanes, 4));
    return _mm_add_epi16(lanes, _mm_slli_si128(lanes, 8));
}

WP_AVX2 wp_placed wp_place_avx2(wp_chunks *chunks, size_t first, size_t end)
{
    const __m128i last_lane = _mm_set1_epi16(0x0F0E);
    __m128i total = _mm_set1_epi16((short)chunks->tokens_before[first]);
    size_t other_count = 0;
    for (size_t chunk = first; chunk < end; chunk += GROUP) {
        __m256i entries = _mm256_loadu_si256((const __m256i *)(chunks->entries + chunk));
        __m128i tags = narrow(entries & _mm256_set1_epi32(0xFF));
        __m128i values = narrow(_mm256_srli_epi32(entries, 8));
        unsigned uncached = lane_bits(_mm_cmpeq_epi16(tags, _mm_set1_epi16(WP_UNCACHED)));
        if (__builtin_expect(uncached != 0, false)) {
            end = wp_min(end, chunk + _tzcnt_u32(uncached));
        }

        __m128i are_one =
            _mm_cmpeq_epi16(tags & _mm_set1_epi16(-WP_KEY_SIZE), _mm_set1_epi16(WP_ONE_TOKEN));
        __m128i are_cjk = _mm_cmpeq_epi16(tags, _mm_set1_epi16(WP_CJK_RUN));
        __m128i counts = _mm_blendv_epi8(tags, values, are_cjk);
        __m128i sums = running_sums(_mm_blendv_epi8(counts, _mm_set1_epi16(1), are_one));
        _mm_storeu_si128((__m128i *)(chunks->tokens_before + chunk + 1),
                         _mm_add_epi16(total, sums));
        total = _mm_add_epi16(total, _mm_shuffle_epi8(sums, last_lane));

        unsigned others = _bzhi_u32(~lane_bits(are_one), (unsigned)wp_min(end - chunk, GROUP));
        wp_positions found = wp_positions_of_bits[others] + (uint16_t)chunk;
        memcpy(chunks->missed + other_count, &found, sizeof found);
        other_count += (size_t)__builtin_popcount(others);
    }
    return (wp_placed){.end = end, .other_count = other_count};
}
