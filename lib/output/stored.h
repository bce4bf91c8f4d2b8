// The bytes of a batch of samples. They hold only distances, so they can move to a file.
//
//     passage: the ids as varints, then a uint32 mark for each further WP_MARK_SPACING tokens
//     sample:  a wp_stored_sample, its values, then its token map
//
// Varints are what a TFRecord holds, so a window is one copy. They also halve the memory. A mark
// is the offset of its token, so that a window far into a long text is found at once.
#ifndef WP_OUTPUT_STORED_H
#define WP_OUTPUT_STORED_H

#include "encode/window.h"
#include "output/samples.h"

enum {
    WP_MARK_SPACING = 32,
    WP_MAX_ID_SIZE = 4, // As a varint. A vocabulary has fewer than 2^28 entries.
};

typedef struct wp_stored_sample {
    wp_passage texts[2]; // Here `at` counts back from this struct.
    uint32_t room;       // For the last text, in one window.
    uint32_t step;
    int32_t answer_start;
    int32_t answer_end;
    bool is_pair;
    bool has_answer;
    bool has_token_map;
} wp_stored_sample;

static inline wp_cutter wp_stored_cutter(const wp_stored_sample *sample)
{
    return wp_cutter_of(sample->texts[sample->is_pair].length, sample->room, sample->step);
}

#endif
