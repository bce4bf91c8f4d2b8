// Questions with the id of an earlier one. Predictions are kept by id, so only the last one counts.
#ifndef WP_TASKS_SQUAD_REPEATS_H
#define WP_TASKS_SQUAD_REPEATS_H

#include "base/text.h"
#include "job/job.h"

// Start from zero.
typedef struct wp_repeats {
    size_t count;
    wp_text first; // Borrowed.
} wp_repeats;

static inline void wp_repeats_add(wp_repeats *repeats, wp_text id)
{
    if (repeats->count++ == 0) {
        repeats->first = id;
    }
}

static inline void wp_repeats_warn(const wp_repeats *repeats, wp_job *job)
{
    if (repeats->count > 0) {
        wp_job_warn(job,
                    "questions with the id of an earlier one: %zu, such as \"%.*s\"; only the last "
                    "with each id counts",
                    repeats->count, wp_quoted_length(repeats->first), repeats->first.data);
    }
}

#endif
