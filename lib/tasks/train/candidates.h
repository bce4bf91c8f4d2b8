// The substrings that may become entries, as a trie over the letters of the distinct words.
//
// Each place in a word knows the longest candidate that starts there, and all others that start
// there are its ancestors. So whatever the entries are, the longest match at a place is one lookup.
#ifndef WP_TASKS_TRAIN_CANDIDATES_H
#define WP_TASKS_TRAIN_CANDIDATES_H

#include "job/job.h"
#include "matcher/token_list.h"
#include "tasks/train/word_table.h"

enum {
    WP_START_ROOT,        // Of the candidates that start a word,
    WP_INSIDE_ROOT,       // and of those that continue one.
    WP_LONGEST_NEW = 24,  // In letters.
    WP_LONGEST_WORD = 250 // Likewise. A longer word or old entry plays no part.
};

typedef struct wp_candidate {
    uint32_t parent;
    uint16_t frequency; // In the corpus, as far as it fits.
    uint8_t length;
    bool is_fixed; // It is an entry already, and stays one.
} wp_candidate;

// Start from zero.
typedef struct wp_candidates {
    size_t count;
    wp_candidate *nodes; // A node comes after its parent.
    uint32_t *places;    // By node: one at which it occurs.

    // By place. Each word is followed by a place whose letter is 0.
    uint32_t *letters;
    uint32_t *longest;

    size_t word_count;
    uint32_t *word_starts; // And then where the last word's successor would start.
    uint64_t *word_counts;
} wp_candidates;

typedef struct wp_candidate_source {
    wp_job *job; // It may be cancelled.
    const wp_word_table *words;
    const wp_token_list *fixed; // The entries that there are already,
    wp_text prefix;             // with this in front of those that continue a word.
    uint64_t least_count;       // A rarer substring is no candidate.
    size_t most_candidates;     // To stay within this, that count is raised.
} wp_candidate_source;

// Free the result whatever the outcome.
bool wp_candidates_find(const wp_candidate_source *source, wp_candidates *candidates,
                        wp_error *error);
void wp_candidates_free(wp_candidates *candidates);

// Appends a candidate as a vocabulary spells it.
bool wp_candidate_spell(const wp_candidates *candidates, uint32_t node, wp_text prefix,
                        wp_buffer *out, wp_error *error);

#endif
