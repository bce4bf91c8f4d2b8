// One record in a plan: what draw.c leaves for make.c. In words of 64 bits, it is
//
//     a wp_planned_record, a bit for each token that is chosen, then its wp_exceptions
//
// Tokens are counted through the two texts, without the special ones.
#ifndef WP_TASKS_PRETRAIN_PLANNED_RECORD_H
#define WP_TASKS_PRETRAIN_PLANNED_RECORD_H

#include "tasks/pretrain/documents.h"

#include <string.h>

enum { WP_WORD_BITS = 64 };

// Tokens of the corpus.
typedef struct wp_token_run {
    uint64_t start : 43; // So many tokens would take 32 TiB.
    uint64_t length : 21;
} wp_token_run;

_Static_assert(WP_MAX_SEQUENCE_LENGTH < 1 << 21, "a text's length must fit its field");

typedef struct wp_planned_record {
    wp_token_run texts[2];
    uint32_t exception_count;
    bool is_random; // The second text is not the one that follows the first.
} wp_planned_record;

// A chosen token that does not become [MASK].
typedef struct wp_exception {
    uint32_t token;
    int32_t id; // What takes its place, or WP_NO_ID if it stays.
} wp_exception;

enum { WP_PLANNED_RECORD_WORDS = sizeof(wp_planned_record) / sizeof(uint64_t) };

static inline size_t wp_planned_length(const wp_planned_record *record)
{
    return (size_t)record->texts[0].length + record->texts[1].length;
}

// How many words the bits of so many tokens take.
static inline size_t wp_bit_words(size_t tokens)
{
    return (tokens + WP_WORD_BITS - 1) / WP_WORD_BITS;
}

// Puts the ids of the two texts end to end.
static inline void wp_planned_ids(const wp_documents *corpus, const wp_planned_record *record,
                                  int32_t *ids)
{
    for (size_t i = 0; i < 2; i++) {
        size_t length = record->texts[i].length;
        memcpy(ids, corpus->tokens.ids + record->texts[i].start, length * sizeof *ids);
        ids += length;
    }
}

#endif
