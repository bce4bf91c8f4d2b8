// System calls on open files, carried through short counts and interruptions.
#ifndef WP_STORAGE_DESCRIPTOR_H
#define WP_STORAGE_DESCRIPTOR_H

#include "storage/backend.h"

typedef struct wp_descriptor {
    int number;       // -1 if it is closed.
    const char *name; // For messages.
    // Set for a pipe, a terminal or the like, which may keep us waiting until the job is cancelled.
    const wp_storage *waits_for;
} wp_descriptor;

// As open(), with O_CLOEXEC. A new file gets the permissions that the umask leaves.
int wp_open_file(const char *path, int flags);

// A new file that has no name in `folder`, or -1 if the system or the file system cannot make one.
int wp_open_unnamed(const char *folder);

bool wp_descriptor_read(wp_descriptor file, void *data, size_t capacity, size_t *count,
                        wp_error *error);
bool wp_descriptor_write(wp_descriptor file, const void *data, size_t size, wp_error *error);

bool wp_descriptor_read_at(wp_descriptor file, uint64_t offset, void *data, size_t size,
                           wp_error *error);
bool wp_descriptor_write_at(wp_descriptor file, uint64_t offset, const void *data, size_t size,
                            wp_error *error);

// Waits until the file, or the folder's list of names, is on the disk.
bool wp_descriptor_sync(wp_descriptor file, wp_error *error);

#endif
