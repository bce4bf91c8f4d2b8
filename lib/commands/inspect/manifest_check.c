#include "commands/inspect/manifest_check.h"

#include "base/text.h"
#include "commands/inspect/file_name.h"
#include "convert/split.h"
#include "output/agreement.h"
#include "output/folder.h"

#include <inttypes.h>
#include <stdlib.h>

static const char *name_of(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash != NULL ? slash + 1 : path;
}

static void forget_manifest(wp_manifest_check *check)
{
    wp_buffer_free(&check->path);
    wp_manifest_free(&check->manifest);
    wp_map_free(&check->names);
    free(check->is_checked);
    *check = (wp_manifest_check){
        .job = check->job, .is_strict = check->is_strict, .about = check->about};
}

void wp_manifest_check_free(wp_manifest_check *check)
{
    forget_manifest(check);
    wp_about_index_free(&check->about);
}

static bool index_files(wp_manifest_check *self, wp_error *error)
{
    wp_map_init(&self->names);
    self->is_checked = calloc(self->manifest.file_count + 1, sizeof *self->is_checked);
    if (self->is_checked == NULL) {
        return wp_fail_memory(error);
    }
    for (size_t i = 0; i < self->manifest.file_count; i++) {
        const char *name = self->manifest.files[i].name;
        size_t number = 0;
        if (!wp_map_add(&self->names, wp_text_of(name), &number, error)) {
            return false;
        }
        if (number != i) {
            return wp_fail(error, WP_ERROR_DATA, "%s lists %s twice", self->path.data, name);
        }
    }
    return true;
}

// The files are sound whatever lies beside them, so without --strict that is only advice.
static bool check_other_splits(const wp_manifest_check *self, wp_error *error)
{
    const char *own = name_of(self->path.data);
    wp_buffer path = {0};
    bool ok = wp_buffer_printf(&path, error, "%s%.*s", own == self->path.data ? "." : "",
                               (int)(own - self->path.data), self->path.data);
    const wp_folder folder = {.storage = wp_job_storage(self->job), .path = path.data};
    for (wp_split split = 0; ok && split < WP_SPLIT_COUNT; split++) {
        wp_manifest_name name = wp_manifest_name_of(split);
        wp_manifest other = {0};
        ok = strcmp(name.text, own) == 0 ||
             wp_folder_read_manifest(&folder, name.text, &other, error);
        if (ok && other.file_count > 0 && !wp_splits_agree(&self->manifest, &other, error)) {
            wp_error_prefix(error, "%s disagrees with %s beside it", self->path.data, name.text);
            ok = !self->is_strict;
            if (ok) {
                wp_job_warn(self->job, "%s", error->message);
            }
        }
        wp_manifest_free(&other);
    }
    wp_buffer_free(&path);
    return ok;
}

static bool load(wp_manifest_check *self, wp_error *error)
{
    if (!wp_manifest_read(wp_job_storage(self->job), self->path.data, &self->manifest, error)) {
        if (error->status != WP_ERROR_NOT_FOUND) {
            return false;
        }
        wp_error_set(error, WP_ERROR_DATA, 0,
                     "%s is missing: if wordpiece wrote these files, its run was interrupted and "
                     "they may be incomplete or mixed with older ones",
                     self->path.data);
    } else {
        const char *format = wp_manifest_setting(&self->manifest, "format");
        self->has_manifest =
            self->format == NULL || strcmp(format != NULL ? format : "tfrecord", self->format) == 0;
        if (self->has_manifest) {
            return index_files(self, error) &&
                   (self->format == NULL || check_other_splits(self, error));
        }
        wp_error_set(error, WP_ERROR_DATA, 0,
                     "%s describes %s files, so the %s files are from an earlier run",
                     self->path.data, format != NULL ? format : "tfrecord", self->format);
    }
    if (!self->is_strict) {
        wp_job_warn(self->job, "%s", error->message);
    }
    return !self->is_strict;
}

static bool exists(wp_storage *storage, const char *path)
{
    wp_source *source = NULL;
    wp_error error;
    if (!wp_storage_open(storage, path, &source, &error)) {
        return error.status != WP_ERROR_NOT_FOUND;
    }
    source->close(source);
    return true;
}

// `wanted` stays empty if no manifest is expected. --output_file may give a converter's name too.
static bool choose_manifest(wp_manifest_check *self, const char *path, wp_buffer *wanted,
                            const char **format, wp_error *error)
{
    wp_storage *storage = wp_job_storage(self->job);
    wp_output_name name = wp_output_name_of(path);
    *format = name.format;
    if (name.split != NULL && !wp_buffer_printf(wanted, error, "%.*s%s." WP_MANIFEST_ENDING,
                                                (int)name.folder.length, path, name.split)) {
        return false;
    }
    const char *about = NULL;
    if (!wp_about_index_find(&self->about, storage, name.folder, name_of(path), &about, error)) {
        return false;
    }
    if (about == NULL || (name.split != NULL && exists(storage, wanted->data))) {
        return true;
    }
    *format = NULL;
    wanted->length = 0;
    return wp_buffer_printf(wanted, error, "%s", about);
}

bool wp_manifest_check_begin_file(wp_manifest_check *check, const char *path, wp_error *error)
{
    wp_buffer wanted = {0};
    const char *format = NULL;
    bool ok = choose_manifest(check, path, &wanted, &format, error);
    if (ok && (!wp_text_equal(wp_buffer_text(&wanted), wp_buffer_text(&check->path)) ||
               (format != NULL && strcmp(format, check->format) != 0))) {
        ok = wp_manifest_check_finish(check, error);
        forget_manifest(check);
        check->path = wanted;
        check->format = format;
        return ok && (wanted.length == 0 || load(check, error));
    }
    wp_buffer_free(&wanted);
    return ok;
}

static bool compare(const wp_manifest_check *self, const char *path, const char *what,
                    uint64_t found, uint64_t listed, wp_error *error)
{
    return found == listed ||
           wp_fail(error, WP_ERROR_DATA, "%s: its %s is %" PRIu64 ", but %s says %" PRIu64, path,
                   what, found, self->path.data, listed);
}

bool wp_manifest_check_end_file(wp_manifest_check *check, const char *path, wp_file_sum sum,
                                wp_verdict *verdict, wp_error *error)
{
    if (!check->has_manifest) {
        *verdict = check->path.length > 0 ? WP_VERDICT_MISSING : WP_VERDICT_NONE;
        return !check->is_strict || wp_fail(error, WP_ERROR_DATA, "%s has no manifest", path);
    }
    size_t number = wp_map_find(&check->names, wp_text_of(name_of(path)));
    if (number == WP_NOT_IN_MAP) {
        return wp_fail(error, WP_ERROR_DATA, "%s is not listed in %s, so it is from another run",
                       path, check->path.data);
    }
    const wp_manifest_file *listed = &check->manifest.files[number];
    check->is_checked[number] = true;
    *verdict = WP_VERDICT_VERIFIED;
    return compare(check, path, "number of records", sum.records, listed->records, error) &&
           compare(check, path, "size", sum.size, listed->size, error) &&
           compare(check, path, "CRC32C", sum.crc32c, listed->crc32c, error);
}

static bool check_exists(const wp_manifest_check *self, const char *path, uint64_t size,
                         wp_error *error)
{
    wp_source *source = NULL;
    if (!wp_storage_open(wp_job_storage(self->job), path, &source, error)) {
        return error->status == WP_ERROR_NOT_FOUND &&
               wp_fail(error, WP_ERROR_DATA, "%s is missing, though %s lists it", path,
                       self->path.data);
    }
    int64_t found = source->size;
    source->close(source);
    return found < 0 || compare(self, path, "size", (uint64_t)found, size, error);
}

bool wp_manifest_check_finish(wp_manifest_check *check, wp_error *error)
{
    wp_buffer path = {0};
    bool ok = true;
    for (size_t i = 0; ok && check->has_manifest && i < check->manifest.file_count; i++) {
        const wp_manifest_file *file = &check->manifest.files[i];
        size_t folder_length = (size_t)(name_of(check->path.data) - check->path.data);
        const char *folder = folder_length > 0 ? check->path.data : "./";
        int length = (int)(folder_length > 0 ? folder_length : strlen(folder));
        path.length = 0;
        ok = check->is_checked[i] ||
             (wp_buffer_printf(&path, error, "%.*s%s", length, folder, file->name) &&
              check_exists(check, path.data, file->size, error));
    }
    wp_buffer_free(&path);
    return ok;
}
