#include "output/varints.h"

#include "base/cpu.h"

#include <immintrin.h>
#include <string.h>

enum { LANES = 8 };

typedef int32_t eight __attribute__((vector_size(32)));
typedef uint64_t pairs __attribute__((vector_size(32)));

WP_AVX2 static inline char *put_eight(char *at, eight numbers)
{
    // Adding bits to themselves moves them up, which leaves seven in each byte.
    eight spread = numbers + (numbers & ~0x7F);
    spread += spread & ~0x7FFF;
    spread += spread & ~0x7FFFFF;
    eight unused_bytes = 3 + (numbers > 0x7F) + (numbers > 0x3FFF) + (numbers > 0x1FFFFF);
    eight unused_bits = unused_bytes << 3;
    eight varints = spread | 0x808080 >> unused_bits;

    // In each pair the first moves up against the second, and then both move down.
    eight gaps = unused_bits & (eight){-1, 0, -1, 0, -1, 0, -1, 0};
    pairs joined = (pairs)_mm256_sllv_epi32((__m256i)varints, (__m256i)gaps) >> (pairs)gaps;

    // A varint has one byte, and another for each of its top bits.
    uint64_t top_bits = (uint32_t)_mm256_movemask_epi8((__m256i)varints);
    for (size_t i = 0; i < LANES / 2; i++) {
        uint64_t pair = joined[i];
        memcpy(at + 2 * i + (size_t)__builtin_popcountll(top_bits & ((1U << 8 * i) - 1)), &pair,
               sizeof pair);
    }
    return at + LANES + __builtin_popcountll(top_bits);
}

// Lanes from `count` on load as 0, which takes one byte.
WP_AVX2 static inline eight load_eight(const int32_t *numbers, size_t first, size_t count)
{
    eight is_number = (eight){0, 1, 2, 3, 4, 5, 6, 7} < (int32_t)(count - first);
    return (eight)_mm256_maskload_epi32(first < count ? numbers + first : numbers,
                                        (__m256i)is_number);
}

// Where speculative store bypass is off, a load waits for the address of every store before it.
// So the loads are kept two steps ahead.
WP_AVX2 char *wp_put_varints_avx2(char *at, const int32_t *numbers, size_t count)
{
    eight now = load_eight(numbers, 0, count);
    eight next = load_eight(numbers, LANES, count);
    size_t done = 0;
    for (; done < count; done += LANES) {
        eight later = load_eight(numbers, done + 2 * LANES, count);
        at = put_eight(at, now);
        now = next;
        next = later;
    }
    return at - (done - count);
}
