// The length of a record where the user gives none: the least usual one that cuts no text.
#ifndef WP_CONVERT_LENGTHS_H
#define WP_CONVERT_LENGTHS_H

#include "base/error.h"

#include <wordpiece/tokenizer.h>

// The least of 128, 256, 384 and 512 that holds so many tokens, special ones included. It stops at
// 512 or the model's limit, which then may not hold them.
size_t wp_usual_length(const wp_tokenizer *tokenizer, size_t tokens);

// How long some rows are. Start from zero.
typedef struct wp_length_count {
    uint64_t rows;
    uint64_t too_long;
    size_t longest;
} wp_length_count;

static inline void wp_length_count_add(wp_length_count *count, size_t tokens, size_t most)
{
    count->rows++;
    count->too_long += tokens > most;
    count->longest = tokens > count->longest ? tokens : count->longest;
}

void wp_length_count_join(wp_length_count *count, const wp_length_count *more);

// Fails if any row is too long for `most`. `advice` ends the error, and names the flags.
bool wp_length_count_check(const wp_length_count *count, size_t most, const char *advice,
                           wp_error *error);

#endif
