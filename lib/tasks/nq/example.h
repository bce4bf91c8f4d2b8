// One Natural Questions example, from either layout of the files.
#ifndef WP_TASKS_NQ_EXAMPLE_H
#define WP_TASKS_NQ_EXAMPLE_H

#include "json/parser.h"

// The values are those of the answer_types feature.
typedef enum wp_nq_answer_type {
    WP_NQ_UNKNOWN,
    WP_NQ_YES,
    WP_NQ_NO,
    WP_NQ_SHORT,
    WP_NQ_LONG,
} wp_nq_answer_type;

// Tokens of the document. The end is not part of it.
typedef struct wp_nq_range {
    int64_t start;
    int64_t end;
} wp_nq_range;

#define WP_NQ_NO_RANGE ((wp_nq_range){-1, -1})

typedef struct wp_nq_candidate {
    wp_nq_range tokens;
    bool is_top_level;
} wp_nq_candidate;

typedef struct wp_nq_answer {
    wp_nq_answer_type type;
    int64_t candidate;
    wp_nq_range tokens;
} wp_nq_answer;

typedef enum wp_nq_token_kind {
    WP_NQ_PLAIN,
    WP_NQ_HTML,
    WP_NQ_BRACKETED, // It holds a "[", so it may be a special token.
} wp_nq_token_kind;

// Start from zero. It can be read into again and again.
typedef struct wp_nq_example {
    int64_t id;
    bool has_quoted_id;
    wp_text question;
    wp_nq_answer answer; // That of the annotation which training uses.
    wp_nq_candidate *candidates;
    size_t candidate_count;
    size_t candidate_capacity;

    wp_text document; // Its tokens, with one space between them and none inside.
    size_t token_count;
    uint32_t *starts; // One more than there are tokens, as if a last one followed.
    size_t start_capacity;
    uint8_t *kinds;
    size_t kind_capacity;
    wp_buffer joined; // Holds the document, if the file has it token by token.
} wp_nq_example;

// Texts may point into the parser. Every candidate is within the document.
bool wp_nq_example_read(wp_nq_example *example, wp_json *json);
void wp_nq_example_free(wp_nq_example *example);

// An integer, or a string of one, as in Kaggle's test file.
bool wp_nq_read_id(wp_json *json, int64_t *id);

// The text of tokens `first` to `last`, both included.
static inline wp_text wp_nq_text(const wp_nq_example *example, size_t first, size_t last)
{
    size_t start = example->starts[first];
    return (wp_text){example->document.data + start, example->starts[last + 1] - 1 - start};
}

#endif
