// Pearson's and Spearman's correlation, as SciPy has them.
#ifndef WP_COMMANDS_SCORE_CORRELATION_H
#define WP_COMMANDS_SCORE_CORRELATION_H

#include <stddef.h>

typedef struct wp_point {
    double at[2];
} wp_point;

// Both are NaN if a coordinate is constant.
double wp_pearson(const wp_point *points, size_t count);

// It reorders the points, and replaces their coordinates with ranks.
double wp_spearman(wp_point *points, size_t count);

#endif
