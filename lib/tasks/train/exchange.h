// Chooses entries by what they really save under greedy longest-match.
//
// One pass over the distinct words gives the tokens that adding each candidate would save, or that
// dropping each entry would cost. A score leaves out the best single occurrence, since new text
// will not have it. The vocabulary grows by quarters. Then each round adds a batch of the best
// candidates, and drops as many of the worst entries.
#ifndef WP_TASKS_TRAIN_EXCHANGE_H
#define WP_TASKS_TRAIN_EXCHANGE_H

#include "job/job.h"
#include "tasks/train/candidates.h"

// Each thread has scores of its own for all candidates, so more would mostly cost memory.
enum { WP_MOST_SCORING_THREADS = 4 };

// Appends up to `wanted` entries, the most useful first. There are fewer if no more save a token.
bool wp_choose_entries(wp_job *job, const wp_candidates *candidates, size_t wanted, wp_text prefix,
                       wp_token_list *entries, wp_error *error);

#endif
