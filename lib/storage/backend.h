// What the kinds of storage share, behind storage.h.
#ifndef WP_STORAGE_BACKEND_H
#define WP_STORAGE_BACKEND_H

#include "storage/scratch.h"

#include <pthread.h>
#include <stdatomic.h>

#define WP_GCS_SCHEME "gs://"

struct wp_storage {
    wp_cancel_check *is_cancelled; // May be NULL.
    void *cancel_context;
    const char *billing_project;       // May be NULL.
    const struct wp_arrow_host *arrow; // May be NULL.
    atomic_size_t held_files;          // Descriptors that local sinks keep open.
    pthread_mutex_t lock;              // Guards the making of the client, on first use.
    atomic_bool is_overtaken;
    struct wp_gcs_client *gcs;
    void (*free_gcs)(struct wp_gcs_client *client);
};

// The operations of storage.h, for one kind of path. `expand` and `list` need not sort.
typedef struct wp_backend {
    bool (*open)(wp_storage *storage, const char *path, wp_source **source, wp_error *error);
    bool (*create)(wp_storage *storage, const char *path, wp_sink **sink, wp_error *error);
    bool (*expand)(wp_storage *storage, const char *pattern, wp_strings *paths, wp_error *error);
    bool (*list)(wp_storage *storage, const char *folder, const char *prefix, wp_strings *names,
                 wp_error *error);
    bool (*compare)(wp_storage *storage, const char *path, uint64_t size, const uint32_t *crc32c,
                    wp_likeness *likeness, wp_error *error);
    bool (*remove)(wp_storage *storage, const char *path, wp_error *error);
    // Local files need none of these.
    bool (*watch)(wp_storage *storage, const char *folder, const char *prefix, wp_error *error);
    bool (*confirm)(wp_storage *storage, const char *path, wp_error *error);
    void (*withdraw)(wp_storage *storage, const char *path);
    bool (*lend)(wp_sink *sink, wp_scratch *content, wp_error *error);
} wp_backend;

extern const wp_backend wp_local_backend;
extern const wp_backend wp_gcs_backend; // Only in a build with WP_HAS_GCS.

// Before the first write, tells a sink of a file that holds all that will be written to it, and
// that lives as long. It need not then keep a copy for sending the bytes again.
bool wp_sink_lend(wp_sink *sink, wp_scratch *content, wp_error *error);

// In local_search.c.
bool wp_local_expand(wp_storage *storage, const char *pattern, wp_strings *paths, wp_error *error);
bool wp_local_list(wp_storage *storage, const char *folder, const char *prefix, wp_strings *names,
                   wp_error *error);

// In local_sink.c: a local file that appears whole or not at all.
bool wp_local_create(wp_storage *storage, const char *path, wp_sink **sink, wp_error *error);

// NULL if the program has none.
wp_token_library *wp_storage_token_library(void);

enum { WP_CANCEL_CHECK_MILLISECONDS = 100 };

// Fails with WP_ERROR_CANCELLED if the job has been.
bool wp_storage_check_cancel(const wp_storage *storage, wp_error *error);
bool wp_storage_sleep(const wp_storage *storage, unsigned milliseconds, wp_error *error);

// Zeroed memory for a source or a sink, with a copy of its name behind it: one free() ends both.
void *wp_allocate_named(size_t size, const char *name, const char **copy);

// What goes between a folder and a name in it: a slash, unless it is empty or ends in one.
const char *wp_slash_after(const char *folder);

#endif
