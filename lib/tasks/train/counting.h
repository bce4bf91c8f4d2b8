// Counts the words of a corpus, as the basic tokenizer makes them, in bounded memory.
#ifndef WP_TASKS_TRAIN_COUNTING_H
#define WP_TASKS_TRAIN_COUNTING_H

#include "basic/splitter.h"
#include "tasks/train/word_table.h"

// One thread's counts for one batch. Start from zero.
typedef struct wp_word_counter {
    wp_word_table spellings; // What stands between ASCII spaces. Each is normalized only once.
    wp_word_table words;
    uint64_t too_long_count; // Of all its batches, with repeats.
    wp_splitter splitter;
    wp_buffer word;
} wp_word_counter;

void wp_word_counter_free(wp_word_counter *counter);

// Counts each word of the text `count` times.
bool wp_word_counter_add(wp_word_counter *counter, wp_text text, uint64_t count, wp_error *error);

// Replaces `counter->words` with those of the texts added since the last call. The tokenizer has
// BERT's pipeline, and is always the same. A word that is too long for it is only counted.
bool wp_word_counter_finish(wp_word_counter *counter, const wp_tokenizer *tokenizer,
                            wp_error *error);

typedef struct wp_letter_count {
    uint64_t all;
    uint64_t inside; // After the first letter of a word.
} wp_letter_count;

// Start with `most_bytes` set, and the rest zero.
typedef struct wp_corpus {
    size_t most_bytes; // Of the distinct words' text, with WP_COST_OF_A_WORD for each.
    wp_word_table words;
    uint64_t word_count;      // With repeats, and with the words that were forgotten.
    uint64_t forgotten_count; // Likewise.
    wp_letter_count *letters; // By code point. Forgotten words count too.
} wp_corpus;

enum { WP_COST_OF_A_WORD = 3 };

void wp_corpus_free(wp_corpus *corpus);

// When the corpus is full, it forgets its rarest words. So that the result does not depend on the
// threads, give it the batches in order.
bool wp_corpus_add(wp_corpus *corpus, const wp_word_table *batch, wp_error *error);

// Completes `letters`. No batch may follow.
bool wp_corpus_finish(wp_corpus *corpus, wp_error *error);

#endif
