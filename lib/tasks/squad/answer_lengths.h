// How long the training answers are, so that `answers` can give ones as long.
#ifndef WP_TASKS_SQUAD_ANSWER_LENGTHS_H
#define WP_TASKS_SQUAD_ANSWER_LENGTHS_H

#include "qa/windows.h"

#include <stdatomic.h>

// Threads may share it.
typedef struct wp_answer_lengths {
    _Atomic uint64_t total;   // Of any length. The caller counts these.
    _Atomic uint64_t *counts; // By length in tokens, for those over WP_USUAL_ANSWER_LENGTH.
    size_t longest;           // That a window can hold.
} wp_answer_lengths;

bool wp_answer_lengths_init(wp_answer_lengths *lengths, size_t longest, wp_error *error);
void wp_answer_lengths_free(wp_answer_lengths *lengths);

// Most answers are short, and leaving those out spares the threads a fight over the counters.
static inline void wp_answer_lengths_add(wp_answer_lengths *lengths, size_t length)
{
    if (length > WP_USUAL_ANSWER_LENGTH) {
        lengths->counts[length]++;
    }
}

// The least length that 99% of the answers are within, but at least WP_USUAL_ANSWER_LENGTH.
size_t wp_answer_lengths_limit(const wp_answer_lengths *lengths);

#endif
