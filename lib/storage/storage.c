#include "storage/backend.h"

#include "base/text.h"
#include "model/find.h"
#include "model/hub_cache.h"
#include "storage/arrow_host.h"
#include "storage/pattern.h"

#include <errno.h>
#include <stdlib.h>

static int compare_paths(const void *left, const void *right)
{
    return strcmp(*(char *const *)left, *(char *const *)right);
}

// By bytes, so that the order does not depend on the locale.
static void sort_from(wp_strings *paths, size_t first)
{
    if (paths->count > first) {
        qsort(paths->items + first, paths->count - first, sizeof *paths->items, compare_paths);
    }
}

bool wp_storage_new(wp_storage **storage, wp_error *error)
{
    *storage = calloc(1, sizeof **storage);
    if (*storage == NULL || pthread_mutex_init(&(*storage)->lock, NULL) != 0) {
        free(*storage);
        *storage = NULL;
        return wp_fail_memory(error);
    }
    return true;
}

void wp_storage_free(wp_storage *storage)
{
    if (storage == NULL) {
        return;
    }
    if (storage->gcs != NULL) {
        storage->free_gcs(storage->gcs);
    }
    pthread_mutex_destroy(&storage->lock);
    free(storage);
}

void wp_storage_set_cancel_check(wp_storage *storage, wp_cancel_check *check, void *context)
{
    storage->is_cancelled = check;
    storage->cancel_context = context;
}

void wp_storage_set_billing_project(wp_storage *storage, const char *project)
{
    storage->billing_project = project;
}

static wp_token_library *_Atomic token_library;

void wp_storage_set_token_library(wp_token_library *library)
{
    token_library = library;
}

wp_token_library *wp_storage_token_library(void)
{
    return token_library;
}

void wp_storage_set_arrow_host(wp_storage *storage, const wp_arrow_host *host)
{
    storage->arrow = host;
}

const wp_arrow_host *wp_storage_arrow_host(const wp_storage *storage)
{
    return storage->arrow;
}

bool wp_storage_has_table(const wp_storage *storage, const char *name)
{
    for (size_t i = 0; storage->arrow != NULL && i < storage->arrow->tables.count; i++) {
        if (strcmp(storage->arrow->tables.items[i], name) == 0) {
            return true;
        }
    }
    return false;
}

// Other schemes are refused, or "s3://bucket/out" would quietly become a local folder.
static const wp_backend *backend_of(const char *path, wp_error *error)
{
    if (!wp_storage_is_remote(path)) {
        return &wp_local_backend;
    }
    if (!wp_text_starts_with(wp_text_of(path), wp_text_of(WP_GCS_SCHEME))) {
        wp_error_set(error, WP_ERROR_ARGUMENT, 0, "%s: a path must be local or start with gs://",
                     path);
        return NULL;
    }
#ifdef WP_HAS_GCS
    return &wp_gcs_backend;
#else
    wp_error_set(error, WP_ERROR_UNSUPPORTED, 0,
                 "%s: this build lacks gs://; install libcurl's headers and build again", path);
    return NULL;
#endif
}

bool wp_storage_open(wp_storage *storage, const char *path, wp_source **source, wp_error *error)
{
    if (wp_storage_has_table(storage, path)) {
        return wp_fail(error, WP_ERROR_UNSUPPORTED,
                       "%s is a table, but is read as a file of text; if the command has --text, "
                       "name a column with it",
                       path);
    }
    const wp_backend *backend = backend_of(path, error);
    return backend != NULL && backend->open(storage, path, source, error);
}

bool wp_storage_create(wp_storage *storage, const char *path, wp_sink **sink, wp_error *error)
{
    const wp_backend *backend = backend_of(path, error);
    return backend != NULL && backend->create(storage, path, sink, error);
}

bool wp_storage_read(wp_storage *storage, const char *path, wp_buffer *content, wp_error *error)
{
    wp_source *source = NULL;
    if (!wp_storage_open(storage, path, &source, error)) {
        return false;
    }
    bool complete = wp_source_read_rest(source, content, error);
    source->close(source);
    return complete;
}

bool wp_storage_expand(wp_storage *storage, const char *pattern, wp_strings *paths, wp_error *error)
{
    if (wp_storage_has_table(storage, pattern)) {
        return wp_strings_add(paths, wp_text_of(pattern), error);
    }
    size_t first = paths->count;
    const wp_backend *backend = backend_of(pattern, error);
    if (backend == NULL || !backend->expand(storage, pattern, paths, error)) {
        return false;
    }
    sort_from(paths, first);
    return paths->count > first ||
           wp_fail(error, WP_ERROR_NOT_FOUND,
                   wp_is_glob(pattern) ? "no file matches %s" : "the folder %s has no file to read",
                   pattern);
}

bool wp_storage_list(wp_storage *storage, const char *folder, const char *prefix, wp_strings *names,
                     wp_error *error)
{
    size_t first = names->count;
    const wp_backend *backend = backend_of(folder, error);
    if (backend == NULL || !backend->list(storage, folder, prefix, names, error)) {
        return false;
    }
    sort_from(names, first);
    return true;
}

bool wp_storage_compare(wp_storage *storage, const char *path, uint64_t size,
                        const uint32_t *crc32c, wp_likeness *likeness, wp_error *error)
{
    *likeness = WP_FILE_VACANT;
    const wp_backend *backend = backend_of(path, error);
    return backend != NULL && backend->compare(storage, path, size, crc32c, likeness, error);
}

bool wp_storage_remove(wp_storage *storage, const char *path, wp_error *error)
{
    const wp_backend *backend = backend_of(path, error);
    return backend != NULL && backend->remove(storage, path, error);
}

bool wp_storage_watch(wp_storage *storage, const char *folder, const char *prefix, wp_error *error)
{
    const wp_backend *backend = backend_of(folder, error);
    return backend != NULL &&
           (backend->watch == NULL || backend->watch(storage, folder, prefix, error));
}

bool wp_storage_confirm(wp_storage *storage, const char *path, wp_error *error)
{
    const wp_backend *backend = backend_of(path, error);
    return backend != NULL && (backend->confirm == NULL || backend->confirm(storage, path, error));
}

bool wp_storage_is_overtaken(const wp_storage *storage)
{
    return storage->is_overtaken;
}

void wp_storage_withdraw(wp_storage *storage, const char *path)
{
    const wp_backend *backend = backend_of(path, &(wp_error){0});
    if (backend != NULL && backend->withdraw != NULL) {
        backend->withdraw(storage, path);
    }
}

bool wp_sink_lend(wp_sink *sink, wp_scratch *content, wp_error *error)
{
    const wp_backend *backend = backend_of(sink->name, error);
    return backend != NULL && (backend->lend == NULL || backend->lend(sink, content, error));
}

typedef struct model_reader {
    wp_storage *storage;
    wp_error refusal; // The first of a file that may or may not be there.
} model_reader;

static bool read_model_file(void *context, const char *path, wp_buffer *content, wp_error *error)
{
    model_reader *self = context;
    bool is_read = wp_storage_read(self->storage, path, content, error);
    if (!is_read && error->system_error == EACCES && self->refusal.status == WP_OK) {
        self->refusal = *error;
    }
    return is_read;
}

static bool find_model(wp_storage *storage, const char *name, wp_model_files *files,
                       wp_error *error)
{
    model_reader self = {.storage = storage};
    bool found = wp_model_files_find(name, &(wp_file_reader){read_model_file, &self}, files, error);
    if (!found && error->status == WP_ERROR_NOT_FOUND && self.refusal.status != WP_OK) {
        *error = self.refusal;
        error->status = WP_ERROR_IO;
    }
    return found;
}

static wp_model_downloader *download_model;

void wp_storage_set_model_downloader(wp_model_downloader *downloader)
{
    download_model = downloader;
}

bool wp_storage_find_model(wp_storage *storage, const char *name, wp_model_files *files,
                           wp_error *error)
{
    if (find_model(storage, name, files, error)) {
        return true;
    }
    if (error->status != WP_ERROR_NOT_FOUND || download_model == NULL ||
        !wp_could_be_hub_id(name) || !download_model(name, error)) {
        return false;
    }
    wp_model_files_free(files);
    *files = (wp_model_files){0};
    return find_model(storage, name, files, error);
}
