// From an answer's characters to its tokens, by their offsets.
//
// That takes time linear in the context, as does writing a question's windows.
#ifndef WP_TASKS_SPANS_LABELS_H
#define WP_TASKS_SPANS_LABELS_H

#include "base/bytes.h"
#include "encode/tokens.h"

// Why a question is in the report or the summary. Those up to WP_SQUAD_EMPTY_ANSWER skip it.
typedef enum wp_squad_reason {
    WP_SQUAD_RAGGED_ROW,
    WP_SQUAD_NO_QUESTION,
    WP_SQUAD_NO_CONTEXT,
    WP_SQUAD_NO_ANSWER,
    WP_SQUAD_BAD_START,
    WP_SQUAD_NOT_AT_START,
    WP_SQUAD_NOT_FOUND,
    WP_SQUAD_AMBIGUOUS,
    WP_SQUAD_FITS_NO_WINDOW,
    WP_SQUAD_EMPTY_ANSWER,
    WP_SQUAD_TRIMMED,
    WP_SQUAD_OTHER_CASE,
    WP_SQUAD_UTF16_START,
    WP_SQUAD_BYTE_START,
    WP_SQUAD_CRLF_START,
    WP_SQUAD_NEARBY,
    WP_SQUAD_ONLY_PLACE,
    WP_SQUAD_EMPTY_LABEL,
    WP_SQUAD_LABEL_IN_NO_WINDOW,
    WP_SQUAD_LONE_SURROGATE,
    WP_SQUAD_SOUND, // Nothing to report.
} wp_squad_reason;

typedef struct wp_squad_context {
    wp_text text;
    size_t characters;
    wp_tokens tokens; // With spans in bytes.
} wp_squad_context;

#define WP_NOWHERE SIZE_MAX
#define WP_NO_ANSWER_START INT64_MIN // For an answer_start that is missing.

// The offset of a character's first byte, or WP_NOWHERE if there are not so many.
size_t wp_context_offset(const wp_squad_context *context, size_t character);

// How many tokens start before a byte.
size_t wp_context_tokens_before(const wp_squad_context *context, size_t offset);

typedef struct wp_token_run {
    size_t first;
    size_t end; // Not part of it. The run is empty unless this is above `first`.
} wp_token_run;

// The smallest run of tokens that covers the bytes from `start` up to `end`.
wp_token_run wp_tokens_covering(const wp_tokens *tokens, size_t start, size_t end);

typedef struct wp_label {
    wp_squad_reason reason;
    int32_t start; // Tokens of the context. The end is part of the answer.
    int32_t end;
} wp_label;

static inline bool wp_label_is_usable(wp_label label)
{
    return label.reason > WP_SQUAD_EMPTY_ANSWER;
}

// The smallest run of tokens that covers the answer's characters, after repairing its place.
wp_label wp_label_by_offsets(const wp_squad_context *context, wp_text answer, int64_t answer_start);

#endif
