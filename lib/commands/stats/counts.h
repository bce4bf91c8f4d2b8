// What `stats` counts, in bounded memory: lengths, words and labels.
#ifndef WP_COMMANDS_STATS_COUNTS_H
#define WP_COMMANDS_STATS_COUNTS_H

#include "commands/stats/frequent.h"
#include "encode/tokens.h"

enum {
    WP_LONGEST_COUNTED = 1 << 16, // A longer example counts as this long, except in sums.
    WP_MANY_PIECES = 4,
};

// Start one with wp_counts_init, and free it whatever the outcome.
typedef struct wp_counts {
    uint64_t *by_length; // Examples, up to WP_LONGEST_COUNTED. Special tokens count.
    uint64_t examples;
    uint64_t total_length;
    uint64_t longest;
    uint64_t tokens; // Without special tokens. A SQuAD context counts once.
    uint64_t words;
    wp_frequent unknown_words;
    wp_frequent split_words; // Of WP_MANY_PIECES or more.
    wp_frequent labels;
} wp_counts;

bool wp_counts_init(wp_counts *counts, wp_error *error);
void wp_counts_free(wp_counts *counts);

void wp_counts_add_example(wp_counts *counts, uint64_t length);

// The least length that this share of the examples does not exceed.
uint64_t wp_counts_percentile(const wp_counts *counts, unsigned percent);

// What one max_seq_length would do. Each is a share from 0 to 1.
typedef struct wp_length_cost {
    double cut_examples;
    double lost_tokens;
    double padding;
} wp_length_cost;

wp_length_cost wp_counts_cost(const wp_counts *counts, size_t max_seq_length);

// One thread's texts, between tokenizing and counting. Start from zero.
typedef struct wp_tokenized_texts {
    wp_text *texts;
    size_t count;
    size_t capacity;
    wp_tokens tokens;
    size_t *ends; // Of each text's tokens.
    size_t end_capacity;
    uint64_t words;
    wp_frequency *odd_words; // Those that are [UNK], with 0 pieces, and those of many pieces.
    size_t odd_count;
    size_t odd_capacity;
    uint64_t first_words;   // The first text's share of `words`,
    size_t first_odd_count; // and of `odd_words`.
} wp_tokenized_texts;

void wp_tokenized_texts_free(wp_tokenized_texts *batch);

// The text is borrowed.
bool wp_tokenized_texts_add(wp_tokenized_texts *batch, wp_text text, wp_error *error);
bool wp_tokenized_texts_finish(wp_tokenized_texts *batch, const wp_tokenizer *tokenizer,
                               wp_encoder *encoder, wp_error *error);

static inline size_t wp_tokenized_length(const wp_tokenized_texts *batch, size_t text)
{
    return batch->ends[text] - (text > 0 ? batch->ends[text - 1] : 0);
}

// Call it for the batches in order, so that the result does not depend on the threads.
bool wp_counts_add_words(wp_counts *counts, const wp_tokenized_texts *batch, bool skips_first,
                         wp_error *error);

#endif
