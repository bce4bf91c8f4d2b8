#include "storage/gcs/ledger.h"

#include "base/text.h"

#include <stdlib.h>

void wp_ledger_init(wp_ledger *ledger)
{
    *ledger = (wp_ledger){.lock = PTHREAD_MUTEX_INITIALIZER};
    wp_map_init(&ledger->paths);
}

void wp_ledger_free(wp_ledger *ledger)
{
    pthread_mutex_destroy(&ledger->lock);
    wp_strings_free(&ledger->prefixes);
    wp_map_free(&ledger->paths);
    free(ledger->entries);
}

bool wp_ledger_cover(wp_ledger *ledger, const char *prefix, wp_error *error)
{
    pthread_mutex_lock(&ledger->lock);
    bool added = wp_strings_add(&ledger->prefixes, wp_text_of(prefix), error);
    pthread_mutex_unlock(&ledger->lock);
    return added;
}

bool wp_ledger_covers(wp_ledger *ledger, const char *path)
{
    bool covers = false;
    pthread_mutex_lock(&ledger->lock);
    for (size_t i = 0; !covers && i < ledger->prefixes.count; i++) {
        covers = wp_text_starts_with(wp_text_of(path), wp_text_of(ledger->prefixes.items[i]));
    }
    pthread_mutex_unlock(&ledger->lock);
    return covers;
}

wp_ledger_entry wp_ledger_get(wp_ledger *ledger, const char *path)
{
    wp_ledger_entry entry = {
        .generation = wp_ledger_covers(ledger, path) ? WP_GENERATION_ABSENT : WP_GENERATION_UNKNOWN,
    };
    pthread_mutex_lock(&ledger->lock);
    size_t number = wp_map_find(&ledger->paths, wp_text_of(path));
    if (number != WP_NOT_IN_MAP) {
        entry = ledger->entries[number];
    }
    pthread_mutex_unlock(&ledger->lock);
    return entry;
}

bool wp_ledger_put(wp_ledger *ledger, const char *path, wp_ledger_entry entry, wp_error *error)
{
    size_t number = 0;
    pthread_mutex_lock(&ledger->lock);
    bool added = WP_RESERVE(ledger->entries, ledger->capacity, ledger->paths.count + 1, error) &&
                 wp_map_add(&ledger->paths, wp_text_of(path), &number, error);
    if (added) {
        ledger->entries[number] = entry;
    }
    pthread_mutex_unlock(&ledger->lock);
    return added;
}
