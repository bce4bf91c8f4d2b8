// From a corpus's counts to the entries of a vocabulary.
#ifndef WP_TASKS_TRAIN_VOCABULARY_H
#define WP_TASKS_TRAIN_VOCABULARY_H

#include "job/job.h"
#include "matcher/token_list.h"
#include "tasks/train/counting.h"

typedef struct wp_training {
    const wp_tokenizer *base; // Its entries keep their ids.
    bool is_extension;        // Otherwise the base has only special and reserved tokens.
    size_t size;              // Of the result, or with `is_extension` of what is added.
    size_t limit_alphabet;    // 0 for no limit.
    size_t memory;            // In MiB.
} wp_training;

// What a corpus may hold, for the whole training to stay within its memory.
size_t wp_training_corpus_bytes(const wp_training *training);

// The corpus keeps all its words, but perhaps in another order, so none can be added afterwards.
bool wp_train(wp_job *job, const wp_training *training, wp_corpus *corpus, wp_token_list *entries,
              wp_error *error);

#endif
