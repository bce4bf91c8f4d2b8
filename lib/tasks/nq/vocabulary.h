// BERT-joint's vocabulary: the uncased one, with 209 unused tokens renamed.
#ifndef WP_TASKS_NQ_VOCABULARY_H
#define WP_TASKS_NQ_VOCABULARY_H

#include "job/shared_flags.h"

// Loads that one unless the choice names another, which must then have [Q].
bool wp_nq_load_tokenizer(wp_job *job, const wp_tokenizer_choice *choice, wp_tokenizer **tokenizer,
                          wp_error *error);

#endif
