// Finds questions with the id of another. Predictions are kept by id, so one would be lost.
#ifndef WP_TASKS_SQUAD_REPEATS_H
#define WP_TASKS_SQUAD_REPEATS_H

#include "base/map.h"
#include "tasks/squad/reader.h"

#include <pthread.h>

// Threads may share it, and the order of their batches does not change the outcome.
typedef struct wp_repeats {
    pthread_mutex_t lock;
    wp_map ids;
    size_t count;
    wp_text least; // Of the repeated ids.
} wp_repeats;

void wp_repeats_init(wp_repeats *repeats);
void wp_repeats_free(wp_repeats *repeats);

bool wp_repeats_add(wp_repeats *repeats, const wp_squad_batch *batch, wp_error *error);

// Fails if there is any so far, and blames this file.
bool wp_repeats_refuse(const wp_repeats *repeats, const char *path, wp_error *error);

#endif
