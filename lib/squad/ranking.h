// Logits to the best answers, chosen as write_predictions of run_squad.py chooses them.
#ifndef WP_SQUAD_RANKING_H
#define WP_SQUAD_RANKING_H

#include "squad/windows.h"

typedef struct wp_peak {
    size_t column;
    double logit;
} wp_peak;

// Start from zero. One ranking can take many questions in turn, and then stops allocating.
typedef struct wp_ranking {
    const wp_qa_windows *windows;
    wp_answer *answers; // The best first.
    size_t count;
    size_t capacity;
    wp_peak *peaks; // One window's highest start logits, and then its highest end logits.
    size_t peak_capacity;
    wp_answer no_answer; // From the window that is surest that there is one.
    wp_answers result;
} wp_ranking;

void wp_ranking_free(wp_ranking *ranking);

bool wp_ranking_begin(wp_ranking *ranking, const wp_qa_windows *windows, wp_error *error);

// Takes each window in order. `logits` has `columns` start logits, then as many end logits, and
// there must be a column for each token of the window. Minus infinity is allowed, as masks use it.
bool wp_ranking_add(wp_ranking *ranking, size_t window, const double *logits, size_t columns,
                    wp_error *error);

// The result is valid until the next question begins.
const wp_answers *wp_ranking_end(wp_ranking *ranking);

#endif
