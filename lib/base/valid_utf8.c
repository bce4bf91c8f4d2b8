#include "base/valid_utf8.h"

#include "base/text.h"

enum {
    STRIDE = 4 * WP_LANES,
    LOOK_BACK = WP_UTF8_MAX_SIZE - 1,
};

static inline bool stride_is_valid(const char *stride)
{
    wp_bytes all = wp_bytes_at(stride - LOOK_BACK);
    for (size_t at = 0; at < STRIDE; at += WP_LANES) {
        all |= wp_bytes_at(stride + at);
    }
    if (wp_lane_bits((wp_lanes)all) == 0) {
        return true;
    }
    wp_lanes faults = {0};
    for (size_t at = 0; at < STRIDE; at += WP_LANES) {
        faults |= wp_utf8_faults(stride + at);
    }
    return wp_lane_bits(faults) == 0;
}

// Goes from one character to the next, until it reaches `goal` or an invalid byte.
static size_t walk(wp_text text, size_t at, size_t goal)
{
    while (at < goal && at < text.length) {
        wp_char next = wp_text_char_at(text, at);
        if (next.code == WP_INVALID_CHAR) {
            break;
        }
        at += next.size;
    }
    return at;
}

size_t wp_utf8_valid_length(wp_text text)
{
    size_t at = walk(text, 0, LOOK_BACK);
    if (at < LOOK_BACK) {
        return at;
    }
    while (text.length - at >= STRIDE && stride_is_valid(text.data + at)) {
        at += STRIDE;
    }
    // The last stride may have ended inside a character.
    do {
        at--;
    } while (wp_utf8_is_continuation(text.data[at]));
    return walk(text, at, text.length);
}
