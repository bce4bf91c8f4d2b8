// Tells whether a table's last row is a spreadsheet's total of its labels.
#ifndef WP_TASKS_CLASSIFY_TOTALS_H
#define WP_TASKS_CLASSIFY_TOTALS_H

#include <wordpiece/base.h>

// The labels of some rows, as far as they are numbers. Start from zero.
typedef struct wp_label_sum {
    double sum;
    double greatest;
    uint64_t count;
    uint64_t nonzero_count;
} wp_label_sum;

void wp_label_sum_add(wp_label_sum *sum, double label);
void wp_label_sum_join(wp_label_sum *sum, const wp_label_sum *more);

// Whether a text is "Total" or the like.
bool wp_says_total(wp_text text);

typedef enum wp_last_row {
    WP_LAST_ROW_IS_DATA,
    WP_LAST_ROW_IS_TOTAL,
    WP_LAST_ROW_IS_DOUBTFUL, // It says so, but its label is neither the sum nor a class above.
} wp_last_row;

wp_last_row wp_judge_last_row(const wp_label_sum *above, const wp_label_sum *last, bool says_total,
                              bool has_text);

#endif
