// The generations of the objects that a job may replace or remove, as it last saw them. Each such
// request names that generation, so the service refuses it if another run has written since.
#ifndef WP_STORAGE_GCS_LEDGER_H
#define WP_STORAGE_GCS_LEDGER_H

#include "base/map.h"
#include "storage/storage.h"

#include <pthread.h>

enum {
    WP_GENERATION_UNKNOWN = -1, // The object is not watched, or an emulator gave none.
    WP_GENERATION_ABSENT = 0,
};

typedef struct wp_ledger_entry {
    int64_t generation;
    bool is_output;   // The job writes it, so a later listing does not excuse a change.
    bool is_addition; // The job has published it where there was no object.
} wp_ledger_entry;

// Threads may share it.
typedef struct wp_ledger {
    pthread_mutex_t lock;
    wp_strings prefixes; // Under these, a path without an entry had no object.
    wp_map paths;        // Numbers the entries.
    wp_ledger_entry *entries;
    size_t capacity;
} wp_ledger;

void wp_ledger_init(wp_ledger *ledger);
void wp_ledger_free(wp_ledger *ledger);

// Call it once all objects under the prefix are entered.
bool wp_ledger_cover(wp_ledger *ledger, const char *prefix, wp_error *error);
bool wp_ledger_covers(wp_ledger *ledger, const char *path);

wp_ledger_entry wp_ledger_get(wp_ledger *ledger, const char *path);
bool wp_ledger_put(wp_ledger *ledger, const char *path, wp_ledger_entry entry, wp_error *error);

#endif
