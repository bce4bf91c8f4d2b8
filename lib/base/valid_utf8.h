// Checks UTF-8, 64 bytes at a time. Checking with iconv in its place takes 25% more CPU time for
// `encode`, 20% more for `classify` and 10% more for `squad`.
#ifndef WP_BASE_VALID_UTF8_H
#define WP_BASE_VALID_UTF8_H

#include "base/bytes.h"

// The length of the longest start of `text` that is valid UTF-8.
size_t wp_utf8_valid_length(wp_text text);

// Bytes compare as signed, which is what vector units do best. Flipping the top bit keeps the
// order.
static inline wp_lanes wp_are_at_least(wp_bytes bytes, uint8_t least)
{
    return (wp_lanes)(bytes ^ 0x80) > (int8_t)(least - 0x80 - 1);
}

// The bytes that are wrong, given the three before each, which must be readable.
static inline wp_lanes wp_utf8_faults(const char *at)
{
    wp_bytes bytes = wp_bytes_at(at);
    wp_bytes before = wp_bytes_at(at - 1);
    wp_lanes continues = (bytes & 0xC0) == 0x80;
    wp_lanes must_continue = wp_are_at_least(before, 0xC0) |
                             wp_are_at_least(wp_bytes_at(at - 2), 0xE0) |
                             wp_are_at_least(wp_bytes_at(at - 3), 0xF0);
    wp_lanes never_valid = ((bytes & 0xFE) == 0xC0) | wp_are_at_least(bytes, 0xF5);

    // After four lead bytes, part of the range would be overlong, a surrogate or beyond Unicode.
    wp_lanes from_a0 = wp_are_at_least(bytes, 0xA0);
    wp_lanes from_90 = wp_are_at_least(bytes, 0x90);
    wp_lanes out_of_range = ((before == 0xE0) & ~from_a0) | ((before == 0xED) & from_a0) |
                            ((before == 0xF0) & ~from_90) | ((before == 0xF4) & from_90);
    return (continues ^ must_continue) | never_valid | out_of_range;
}

#endif
