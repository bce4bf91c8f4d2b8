// Time that only goes forward.
#ifndef WP_BASE_CLOCK_H
#define WP_BASE_CLOCK_H

#include <time.h>

static inline double wp_clock_seconds(void)
{
    struct timespec time = {0};
    (void)clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

#endif
