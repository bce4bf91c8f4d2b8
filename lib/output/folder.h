// The output folder: makes files in it that are no input, and knows what earlier runs left there.
#ifndef WP_OUTPUT_FOLDER_H
#define WP_OUTPUT_FOLDER_H

#include "output/manifest.h"

typedef struct wp_folder {
    wp_storage *storage;
    const char *path;
    wp_strings inputs; // Never replaced or removed.
    bool overwrites;   // --overwrite: files that no earlier run wrote may be replaced too.
} wp_folder;

// Refuses a path that names no folder, and standard input twice among the inputs.
bool wp_folder_check(const wp_folder *folder, wp_error *error);

// Replaces `path` with the terminated path of a file in the folder.
bool wp_folder_path(const wp_folder *folder, const char *name, wp_buffer *path, wp_error *error);

// The same for a file in the same folder as `neighbour`.
bool wp_path_beside(const char *neighbour, const char *name, wp_buffer *path, wp_error *error);

bool wp_folder_has(const wp_folder *folder, const char *name, bool *is_there, wp_error *error);

bool wp_folder_create(const wp_folder *folder, const char *name, bool seekable, wp_sink **sink,
                      wp_error *error);

// It leaves an input alone.
bool wp_folder_remove(const wp_folder *folder, const char *name, wp_error *error);

// As wp_storage_confirm.
bool wp_folder_confirm(const wp_folder *folder, const char *name, wp_error *error);

// Free the manifest whatever the outcome. If the file is missing, or is not a manifest that this
// release can read, it succeeds with one that lists no files and has no settings.
bool wp_folder_read_manifest(const wp_folder *folder, const char *name, wp_manifest *manifest,
                             wp_error *error);

// As wp_storage_compare. An input counts as vacant, since it is guarded on its own.
bool wp_folder_compare(const wp_folder *folder, const char *name, uint64_t size,
                       const uint32_t *crc32c, wp_likeness *likeness, wp_error *error);

// Refuses to lose a file that is not, or is no longer, as a run wrote it, unless --overwrite
// insists.
bool wp_folder_may_lose(const wp_folder *folder, const char *name, bool was_ours, wp_error *error);

#endif
