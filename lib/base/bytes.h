// Sixteen bytes at a time. Every 64-bit CPU has vectors that wide, so these need no choice at run
// time.
#ifndef WP_BASE_BYTES_H
#define WP_BASE_BYTES_H

#include <string.h>
#include <wordpiece/base.h>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

enum { WP_LANES = 16 };

typedef uint8_t wp_bytes __attribute__((vector_size(WP_LANES)));

// What comparing bytes gives: -1 where it holds, and 0 elsewhere.
typedef int8_t wp_lanes __attribute__((vector_size(WP_LANES)));

static inline wp_bytes wp_bytes_at(const char *at)
{
    wp_bytes bytes;
    memcpy(&bytes, at, sizeof bytes);
    return bytes;
}

// Bit i is the top bit of lane i.
static inline uint32_t wp_lane_bits(wp_lanes lanes)
{
#ifdef __SSE2__
    return (uint32_t)_mm_movemask_epi8((__m128i)lanes);
#else
    // The product gathers the top bits of eight bytes in its highest byte.
    const uint64_t tops = 0x8080808080808080U;
    const uint64_t gather = 0x0002040810204081U;
    uint64_t halves[2];
    memcpy(halves, &lanes, sizeof halves);
    return (uint32_t)((halves[0] & tops) * gather >> 56 | (halves[1] & tops) * gather >> 56 << 8);
#endif
}

// The lanes are added in pairs, and then by a product, which sums four 16-bit parts in the highest.
static inline size_t wp_sum_of_lanes(wp_bytes counts)
{
    const uint64_t even = 0x00FF00FF00FF00FFU;
    uint64_t halves[2];
    memcpy(halves, &counts, sizeof halves);
    uint64_t pairs =
        (halves[0] & even) + (halves[0] >> 8 & even) + (halves[1] & even) + (halves[1] >> 8 & even);
    return (size_t)(pairs * 0x0001000100010001U >> 48);
}

// Counts the bytes for which `(byte & mask) == value`.
size_t wp_count_bytes(const char *data, size_t length, uint8_t mask, uint8_t value);

static inline size_t wp_count_characters(wp_text text)
{
    return text.length - wp_count_bytes(text.data, text.length, 0xC0, 0x80);
}

#endif
