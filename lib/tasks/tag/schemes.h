// The tags of a word's pieces under --label_all_tokens, such that one entity stays one entity.
#ifndef WP_TASKS_TAG_SCHEMES_H
#define WP_TASKS_TAG_SCHEMES_H

#include "base/map.h"

// For a word of several pieces. Any may be -1, if the set lacks the tag that it would need.
typedef struct wp_piece_tags {
    int32_t first;
    int32_t middle;
    int32_t last;
} wp_piece_tags;

// Fills in one for each name. It knows BIO, BIOES, BILOU and BMES, as in B-X, B_X or a bare B. Any
// other tag goes to all pieces.
bool wp_find_piece_tags(const wp_map *names, wp_piece_tags *tags, wp_error *error);

#endif
