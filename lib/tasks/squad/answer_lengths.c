#include "tasks/squad/answer_lengths.h"

#include <stdlib.h>

bool wp_answer_lengths_init(wp_answer_lengths *lengths, size_t longest, wp_error *error)
{
    lengths->longest = longest;
    lengths->counts = calloc(longest + 1, sizeof *lengths->counts);
    return lengths->counts != NULL || wp_fail_memory(error);
}

void wp_answer_lengths_free(wp_answer_lengths *lengths)
{
    free(lengths->counts);
}

size_t wp_answer_lengths_limit(const wp_answer_lengths *lengths)
{
    uint64_t as_long = 0;
    for (size_t length = lengths->longest; length > WP_USUAL_ANSWER_LENGTH; length--) {
        as_long += lengths->counts[length];
        if (as_long * 100 > lengths->total) {
            return length;
        }
    }
    return WP_USUAL_ANSWER_LENGTH;
}
