#include "output/folder.h"

#include <string.h>

bool wp_folder_check(const wp_folder *folder, wp_error *error)
{
    const char *path = folder->path;
    if (path == NULL || path[0] == '\0' || strcmp(path, "-") == 0) {
        return wp_fail(error, WP_ERROR_ARGUMENT, "--output_dir must name a folder to write to");
    }
    if (strncmp(path, "gs://", strlen("gs://")) == 0 && strcspn(path + strlen("gs://"), "/") == 0) {
        return wp_fail(error, WP_ERROR_ARGUMENT,
                       "the output folder %s names no bucket: write it as gs://BUCKET/FOLDER",
                       path);
    }
    size_t standard_inputs = 0;
    for (size_t i = 0; i < folder->inputs.count; i++) {
        standard_inputs += strcmp(folder->inputs.items[i], "-") == 0;
    }
    return standard_inputs <= 1 ||
           wp_fail(error, WP_ERROR_ARGUMENT,
                   "standard input can be read only once, so only one path may be -");
}

bool wp_folder_path(const wp_folder *folder, const char *name, wp_buffer *path, wp_error *error)
{
    size_t length = strlen(folder->path);
    const char *separator = length > 0 && folder->path[length - 1] == '/' ? "" : "/";
    path->length = 0;
    return wp_buffer_printf(path, error, "%s%s%s", folder->path, separator, name);
}

bool wp_path_beside(const char *neighbour, const char *name, wp_buffer *path, wp_error *error)
{
    const char *slash = strrchr(neighbour, '/');
    int folder_length = slash != NULL ? (int)(slash + 1 - neighbour) : 0;
    path->length = 0;
    return wp_buffer_printf(path, error, "%.*s%s", folder_length, neighbour, name);
}

bool wp_folder_has(const wp_folder *folder, const char *name, bool *is_there, wp_error *error)
{
    wp_buffer path = {0};
    wp_strings names = {0};
    bool ok = false;
    if (wp_storage_is_remote(folder->path)) {
        ok = wp_storage_list(folder->storage, folder->path, name, &names, error);
        *is_there = ok && names.count > 0 && strcmp(names.items[0], name) == 0;
    } else {
        ok = wp_folder_path(folder, name, &path, error);
        *is_there = ok && wp_storage_same_file(path.data, path.data);
    }
    wp_strings_free(&names);
    wp_buffer_free(&path);
    return ok;
}

static bool is_input(const wp_folder *folder, const char *path)
{
    if (!wp_storage_same_file(path, path)) {
        return false; // There is no such file yet, which saves comparing it with each input.
    }
    for (size_t i = 0; i < folder->inputs.count; i++) {
        if (wp_storage_same_file(folder->inputs.items[i], path)) {
            return true;
        }
    }
    return false;
}

bool wp_folder_create(const wp_folder *folder, const char *name, bool seekable, wp_sink **sink,
                      wp_error *error)
{
    wp_buffer path = {0};
    bool ok = wp_folder_path(folder, name, &path, error);
    if (ok && is_input(folder, path.data)) {
        ok = wp_fail(error, WP_ERROR_ARGUMENT,
                     "%s is an input, and would be overwritten: write the output elsewhere",
                     path.data);
    }
    ok = ok && wp_storage_watch(folder->storage, folder->path, name, error) &&
         (seekable ? wp_storage_create_seekable(folder->storage, path.data, sink, error)
                   : wp_storage_create(folder->storage, path.data, sink, error));
    wp_buffer_free(&path);
    return ok;
}

bool wp_folder_remove(const wp_folder *folder, const char *name, wp_error *error)
{
    wp_buffer path = {0};
    bool ok = wp_folder_path(folder, name, &path, error) &&
              (is_input(folder, path.data) || wp_storage_remove(folder->storage, path.data, error));
    wp_buffer_free(&path);
    return ok;
}

bool wp_folder_confirm(const wp_folder *folder, const char *name, wp_error *error)
{
    wp_buffer path = {0};
    bool ok = wp_folder_path(folder, name, &path, error) &&
              wp_storage_confirm(folder->storage, path.data, error);
    wp_buffer_free(&path);
    return ok;
}

bool wp_folder_read_manifest(const wp_folder *folder, const char *name, wp_manifest *manifest,
                             wp_error *error)
{
    *manifest = (wp_manifest){0};
    wp_buffer path = {0};
    bool ok = wp_folder_path(folder, name, &path, error);
    if (ok && !wp_manifest_read(folder->storage, path.data, manifest, error)) {
        wp_manifest_free(manifest);
        ok = error->status != WP_ERROR_MEMORY && error->status != WP_ERROR_IO &&
             error->status != WP_ERROR_CANCELLED;
    }
    wp_buffer_free(&path);
    return ok;
}

bool wp_folder_compare(const wp_folder *folder, const char *name, uint64_t size,
                       const uint32_t *crc32c, wp_likeness *likeness, wp_error *error)
{
    *likeness = WP_FILE_VACANT;
    wp_buffer path = {0};
    bool ok = wp_folder_path(folder, name, &path, error) &&
              (is_input(folder, path.data) ||
               wp_storage_compare(folder->storage, path.data, size, crc32c, likeness, error));
    wp_buffer_free(&path);
    return ok;
}

bool wp_folder_may_lose(const wp_folder *folder, const char *name, bool was_ours, wp_error *error)
{
    wp_buffer path = {0};
    if (!folder->overwrites && wp_folder_path(folder, name, &path, error)) {
        wp_error_set(error, WP_ERROR_ARGUMENT, 0,
                     "%s would be lost, and %s: move it, write elsewhere, or give --overwrite",
                     path.data,
                     was_ours ? "has changed since wordpiece wrote it"
                              : "nothing beside it shows that wordpiece wrote it");
    }
    wp_buffer_free(&path);
    return folder->overwrites;
}
