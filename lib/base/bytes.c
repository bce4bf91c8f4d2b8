#include "base/bytes.h"

#include "base/buffer.h"

size_t wp_count_bytes(const char *data, size_t length, uint8_t mask, uint8_t value)
{
    size_t count = 0;
    size_t at = 0;
    while (length - at >= WP_LANES) {
        size_t rounds = wp_min((length - at) / WP_LANES, UINT8_MAX);
        wp_bytes counts = {0};
#pragma GCC unroll 4
        for (size_t i = 0; i < rounds; i++) {
            counts -= (wp_bytes)((wp_bytes_at(data + at + i * WP_LANES) & mask) == value);
        }
        count += wp_sum_of_lanes(counts);
        at += rounds * WP_LANES;
    }
    for (; at < length; at++) {
        count += ((uint8_t)data[at] & mask) == value;
    }
    return count;
}
