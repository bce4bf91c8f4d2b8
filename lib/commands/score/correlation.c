#include "commands/score/correlation.h"

#include <math.h>
#include <stdlib.h>

double wp_pearson(const wp_point *points, size_t count)
{
    // A running mean is exact for a constant, whose variance is then truly 0.
    double means[2] = {0, 0};
    for (size_t i = 0; i < count; i++) {
        means[0] += (points[i].at[0] - means[0]) / (double)(i + 1);
        means[1] += (points[i].at[1] - means[1]) / (double)(i + 1);
    }
    double products = 0;
    double squares[2] = {0, 0};
    for (size_t i = 0; i < count; i++) {
        double x = points[i].at[0] - means[0];
        double y = points[i].at[1] - means[1];
        products += x * y;
        squares[0] += x * x;
        squares[1] += y * y;
    }
    return squares[0] > 0 && squares[1] > 0 ? products / sqrt(squares[0]) / sqrt(squares[1]) : NAN;
}

static int compare_points(const void *left, const void *right)
{
    double first = ((const wp_point *)left)->at[0];
    double second = ((const wp_point *)right)->at[0];
    return (first > second) - (first < second);
}

// Ranks the first coordinate, and swaps it with the second. Ties share the mean of their ranks.
static void rank_and_swap(wp_point *points, size_t count)
{
    qsort(points, count, sizeof *points, compare_points);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && points[end].at[0] == points[first].at[0]) {
            end++;
        }
        for (size_t i = first; i < end; i++) {
            points[i] = (wp_point){{points[i].at[1], (double)(first + end) / 2}};
        }
    }
}

double wp_spearman(wp_point *points, size_t count)
{
    rank_and_swap(points, count);
    rank_and_swap(points, count);
    return wp_pearson(points, count);
}
