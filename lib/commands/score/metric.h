// Exact match and F1 between two answers, as SQuAD's evaluate-v2.0.py has them, or by character.
#ifndef WP_COMMANDS_SCORE_METRIC_H
#define WP_COMMANDS_SCORE_METRIC_H

#include "base/buffer.h"

typedef enum wp_score_unit {
    WP_BY_WORD,
    WP_BY_CHARACTER, // In scripts without spaces. All punctuation goes, and articles stay.
    WP_SCORE_UNIT_COUNT,
} wp_score_unit;

bool wp_has_unspaced_script(wp_text answer);

// An answer without case, ASCII punctuation and articles. Start from zero; it can be used again.
typedef struct wp_plain_answer {
    wp_buffer text; // Each word is followed by one space.
    wp_text *words; // Sorted.
    size_t count;
    size_t capacity;
    wp_buffer folded;
} wp_plain_answer;

bool wp_plain_answer_set(wp_plain_answer *plain, wp_text answer, wp_score_unit unit,
                         wp_error *error);
void wp_plain_answer_free(wp_plain_answer *plain);

// From 0 to 1.
double wp_exact_match(const wp_plain_answer *truth, const wp_plain_answer *prediction);
double wp_f1(const wp_plain_answer *truth, const wp_plain_answer *prediction);

#endif
