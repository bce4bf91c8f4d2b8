#include "storage/backend.h"

#include <poll.h>
#include <stdlib.h>
#include <string.h>

bool wp_storage_check_cancel(const wp_storage *storage, wp_error *error)
{
    return storage->is_cancelled == NULL || !storage->is_cancelled(storage->cancel_context) ||
           wp_fail(error, WP_ERROR_CANCELLED, "interrupted");
}

bool wp_storage_sleep(const wp_storage *storage, unsigned milliseconds, wp_error *error)
{
    while (milliseconds > 0) {
        unsigned step = (unsigned)wp_min(milliseconds, WP_CANCEL_CHECK_MILLISECONDS);
        (void)poll(NULL, 0, (int)step);
        milliseconds -= step;
        if (!wp_storage_check_cancel(storage, error)) {
            return false;
        }
    }
    return true;
}

void *wp_allocate_named(size_t size, const char *name, const char **copy)
{
    size_t name_size = strlen(name) + 1;
    char *memory = calloc(1, size + name_size);
    if (memory != NULL) {
        *copy = memcpy(memory + size, name, name_size);
    }
    return memory;
}

const char *wp_slash_after(const char *folder)
{
    return *folder == '\0' || folder[strlen(folder) - 1] == '/' ? "" : "/";
}

bool wp_storage_is_remote(const char *path)
{
    size_t scheme_length =
        strspn(path, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789");
    return (scheme_length > 0 && strncmp(path + scheme_length, "://", strlen("://")) == 0) ||
           strncmp(path, "gs:/", strlen("gs:/")) == 0; // What Python's pathlib makes of gs://.
}
