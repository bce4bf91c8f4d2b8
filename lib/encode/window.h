// The window cutter, for every task that has more tokens than room.
#ifndef WP_ENCODE_WINDOW_H
#define WP_ENCODE_WINDOW_H

#include "base/buffer.h"

#include <wordpiece/tokenizer.h>

typedef struct wp_window {
    size_t start;
    size_t length;
} wp_window;

// Windows of up to `room` tokens, each `step` after the one before, until one reaches the end.
typedef struct wp_cutter {
    size_t total;
    size_t room;
    size_t step;
} wp_cutter;

// `room` and `step` are at least 1. A step beyond the room would skip tokens, so it is shortened.
static inline wp_cutter wp_cutter_of(size_t total, size_t room, size_t step)
{
    return (wp_cutter){total, room, wp_min(step, room)};
}

// At least 1: no tokens make one empty window.
static inline size_t wp_cutter_count(wp_cutter cutter)
{
    if (cutter.total <= cutter.room) {
        return 1;
    }
    return 1 + (cutter.total - cutter.room + cutter.step - 1) / cutter.step;
}

static inline wp_window wp_cutter_window(wp_cutter cutter, size_t index)
{
    size_t start = index * cutter.step;
    return (wp_window){start, wp_min(cutter.room, cutter.total - start)};
}

// Shortens the longer of two lengths, by the dialect's rule, until together they fit in `room`.
void wp_truncate_pair(wp_dialect dialect, size_t lengths[2], size_t room);

#endif
