// An example to BERT-joint's word pieces: the query, and the kept candidates with their markers.
#ifndef WP_TASKS_NQ_PIECES_H
#define WP_TASKS_NQ_PIECES_H

#include "encode/tokens.h"
#include "encode/window.h"
#include "tasks/nq/example.h"

typedef struct wp_nq_rules {
    const wp_tokenizer *tokenizer;
    size_t max_contexts;
    size_t max_position;
    bool skip_nested_contexts;
    bool is_training; // Finds the answer. Otherwise it makes the token map.
} wp_nq_rules;

typedef enum wp_nq_outcome {
    WP_NQ_NO_ANSWER,
    WP_NQ_ANSWER_FOUND,
    WP_NQ_ANSWER_NESTED,    // Found, inside a kept candidate other than its own.
    WP_NQ_ANSWER_LOST,      // It is outside all kept text, or has no pieces.
    WP_NQ_ANSWER_ODD_SPACE, // It holds a space that BERT-joint does not split at, and trips over.
} wp_nq_outcome;

// Text to tokenize, or one special token.
typedef struct wp_nq_segment {
    int32_t special;    // WP_NO_ID for text.
    int32_t token;      // The first of the document's that it holds, or -1.
    int32_t last_token; // And the last.
} wp_nq_segment;

// Start from zero. It can be filled again and again.
typedef struct wp_nq_pieces {
    int32_t *ids;       // The query, then the document.
    int32_t *token_map; // Not for training.
    size_t query_length;
    size_t count;
    bool lost_candidates; // To max_contexts.
    wp_nq_outcome outcome;
    wp_window answer; // In `ids`.

    size_t id_capacity;
    size_t map_capacity;
    wp_nq_segment *segments;
    wp_text *texts; // One for each segment,
    size_t *ends;   // and here too.
    size_t segment_count;
    size_t segment_capacity;
    size_t text_capacity;
    size_t end_capacity;
    size_t *kept; // Numbers of candidates.
    size_t kept_count;
    size_t kept_capacity;
    uint32_t *next_words; // For each token, the first from there on that is a word.
    size_t next_word_capacity;
    wp_tokens tokens;
} wp_nq_pieces;

bool wp_nq_pieces_make(wp_nq_pieces *pieces, const wp_nq_rules *rules, const wp_nq_example *example,
                       wp_encoder *encoder, wp_error *error);
void wp_nq_pieces_free(wp_nq_pieces *pieces);

#endif
