// Local files and folders, and standard input.
#include "base/text.h"
#include "storage/descriptor.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct file_source {
    wp_source source;
    wp_descriptor file;
    bool owns_file;
    bool ended; // A terminal would otherwise want its end typed once for each reader.
} file_source;

static bool read_file(wp_source *source, void *data, size_t capacity, size_t *count,
                      wp_error *error)
{
    file_source *self = (file_source *)source;
    *count = 0;
    if (!self->ended && !wp_descriptor_read(self->file, data, capacity, count, error)) {
        return false;
    }
    self->ended = *count == 0;
    return true;
}

static void close_file(wp_source *source)
{
    file_source *self = (file_source *)source;
    if (self->owns_file) {
        (void)close(self->file.number);
    }
    free(self);
}

static bool examine(file_source *self, const wp_storage *storage, wp_error *error)
{
    struct stat status;
    if (self->file.number < 0 || fstat(self->file.number, &status) != 0) {
        return wp_fail_errno(error, errno, "cannot open %s", self->source.name);
    }
    if (S_ISDIR(status.st_mode)) {
        wp_error_set(error, WP_ERROR_NOT_FOUND, EISDIR, "cannot open %s", self->source.name);
        return false;
    }
    if (!S_ISREG(status.st_mode)) {
        self->file.waits_for = storage;
    } else if (self->owns_file) {
        self->source.size = status.st_size;
    }
    return true;
}

static bool open_file(wp_storage *storage, const char *path, wp_source **source, wp_error *error)
{
    bool is_standard = strcmp(path, "-") == 0;
    const char *name = NULL;
    file_source *self =
        wp_allocate_named(sizeof *self, is_standard ? "standard input" : path, &name);
    if (self == NULL) {
        return wp_fail_memory(error);
    }
    self->source = (wp_source){read_file, close_file, name, -1};
    self->file.name = name;
    // Opening a pipe would otherwise wait for a writer, deaf to cancellation.
    self->file.number = is_standard ? STDIN_FILENO : wp_open_file(path, O_RDONLY | O_NONBLOCK);
    self->owns_file = !is_standard && self->file.number >= 0;
    if (!examine(self, storage, error)) {
        close_file(&self->source);
        return false;
    }
    *source = &self->source;
    return true;
}

// What cannot be examined counts as a file, so that opening it reports the cause.
static bool is_folder(int parent, const char *path)
{
    struct stat status;
    return fstatat(parent, path, &status, 0) == 0 && S_ISDIR(status.st_mode);
}

static bool list_folder(wp_storage *storage, const char *folder, const char *prefix,
                        wp_paths *names, wp_error *error)
{
    (void)storage;
    folder = *folder == '\0' ? "." : folder;
    DIR *entries = opendir(folder);
    if (entries == NULL) {
        return wp_fail_errno(error, errno, "cannot list %s", folder);
    }
    bool listed = true;
    while (listed) {
        errno = 0;
        // NOLINTNEXTLINE(concurrency-mt-unsafe): no other thread has this DIR.
        const struct dirent *entry = readdir(entries);
        if (entry == NULL) {
            listed = errno == 0 || wp_fail_errno(error, errno, "cannot list %s", folder);
            break;
        }
        const char *name = entry->d_name;
        listed = strncmp(name, prefix, strlen(prefix)) != 0 || is_folder(dirfd(entries), name) ||
                 wp_paths_add(names, wp_text_of(name), error);
    }
    (void)closedir(entries);
    return listed;
}

static bool is_just_no_match(const char *folder, int cause, wp_error *error)
{
    return cause == ENOENT || cause == ENOTDIR ||
           wp_fail_errno(error, cause, "cannot list %s", folder);
}

static _Thread_local wp_error *glob_error; // glob() gives its callback no context.

static int stops_glob(const char *folder, int cause)
{
    return !is_just_no_match(folder, cause, glob_error);
}

// The parts of a path that are "." or "..". glob() lets ".*" match them, and so leave the folder.
static size_t count_dot_parts(const char *path)
{
    size_t count = 0;
    for (size_t length = 0; *path != '\0'; path += length + (path[length] == '/')) {
        length = strcspn(path, "/");
        count += length > 0 && strncmp(path, "..", length) == 0;
    }
    return count;
}

static bool add_matches(const char *pattern, bool keeps_folders, wp_paths *paths, wp_error *error)
{
    glob_t matches = {0};
    glob_error = error;
    // NOLINTNEXTLINE(concurrency-mt-unsafe): that is for GLOB_TILDE.
    int outcome = glob(pattern, GLOB_NOSORT, stops_glob, &matches);
    bool added = outcome == GLOB_NOSPACE ? wp_fail_memory(error) : outcome != GLOB_ABORTED;
    for (size_t i = 0; added && i < matches.gl_pathc; i++) {
        const char *path = matches.gl_pathv[i];
        added = count_dot_parts(path) > count_dot_parts(pattern) ||
                (!keeps_folders && is_folder(AT_FDCWD, path)) ||
                wp_paths_add(paths, wp_text_of(path), error);
    }
    globfree(&matches);
    return added;
}

// glob() passes in silence over a folder that it cannot enter, such as a loop of links.
static bool check_folders(const char *pattern, wp_error *error)
{
    wp_buffer path = {0};
    wp_paths folders = {0};
    bool ok = true;
    for (const char *end = pattern; ok && (end = strchr(end, '/')) != NULL; end++) {
        path.length = 0;
        ok = wp_buffer_printf(&path, error, "%.*s", (int)(end - pattern), pattern) &&
             (!wp_is_glob(path.data) || add_matches(path.data, true, &folders, error));
    }
    for (size_t i = 0; ok && i < folders.count; i++) {
        struct stat status;
        path.length = 0;
        ok = wp_buffer_printf(&path, error, "%s/.", folders.items[i]) &&
             (stat(path.data, &status) == 0 || is_just_no_match(folders.items[i], errno, error));
    }
    wp_paths_free(&folders);
    wp_buffer_free(&path);
    return ok;
}

static bool expand_pattern(wp_storage *storage, const char *pattern, wp_paths *paths,
                           wp_error *error)
{
    (void)storage;
    if (strcmp(pattern, "-") == 0 || access(pattern, F_OK) == 0) {
        return wp_paths_add(paths, wp_text_of(pattern), error);
    }
    if (!wp_is_glob(pattern)) {
        return wp_fail_errno(error, errno, "cannot open %s", pattern);
    }
    return check_folders(pattern, error) && add_matches(pattern, false, paths, error);
}

static bool remove_file(wp_storage *storage, const char *path, wp_error *error)
{
    (void)storage;
    return unlink(path) == 0 || errno == ENOENT ||
           wp_fail_errno(error, errno, "cannot remove %s", path);
}

const wp_backend wp_local_backend = {
    .open = open_file,
    .create = wp_local_create,
    .expand = expand_pattern,
    .list = list_folder,
    .remove = remove_file,
};

static bool make_one_folder(const char *folder, wp_error *error)
{
    if (mkdir(folder, 0777) == 0) {
        return true;
    }
    int cause = errno == EEXIST ? ENOTDIR : errno;
    struct stat status;
    return (stat(folder, &status) == 0 && S_ISDIR(status.st_mode)) ||
           wp_fail_errno(error, cause, "cannot make the folder %s", folder);
}

bool wp_storage_make_folder(wp_storage *storage, const char *folder, wp_error *error)
{
    (void)storage;
    if (wp_storage_is_remote(folder)) {
        return true; // A bucket has only names with slashes in them.
    }
    wp_buffer path = {0};
    bool made = wp_buffer_printf(&path, error, "%s", folder);
    for (size_t end = 1; made && end <= path.length; end++) {
        if (end == path.length || folder[end] == '/') {
            path.data[end] = '\0';
            made = make_one_folder(path.data, error);
            path.data[end] = folder[end];
        }
    }
    wp_buffer_free(&path);
    return made;
}

bool wp_storage_find_folder(const char *folder, bool *is_missing, wp_error *error)
{
    *is_missing = !wp_storage_is_remote(folder) && access(folder, F_OK) != 0 && errno == ENOENT;
    int cause = *is_missing ? ENOENT : 0;
    wp_buffer parent = {0};
    bool ok = true;
    for (size_t end = strlen(folder); ok && cause == ENOENT && end-- > 0;) {
        if (end == 0 || folder[end - 1] == '/') {
            parent.length = 0;
            ok = wp_buffer_printf(&parent, error, "%.*s.", (int)end, folder);
            cause = ok && access(parent.data, W_OK | X_OK) != 0 ? errno : 0;
        }
    }
    wp_buffer_free(&parent);
    return ok && (cause == 0 || wp_fail_errno(error, cause, "cannot make the folder %s", folder));
}

// The folder itself is locked, since a lock file would be left behind.
bool wp_storage_lock(wp_storage *storage, const char *folder, wp_folder_lock *lock, wp_error *error)
{
    enum { RETRY_MILLISECONDS = 10 };
    lock->descriptor = wp_storage_is_remote(folder)
                           ? -1
                           : wp_open_file(*folder == '\0' ? "." : folder, O_RDONLY | O_DIRECTORY);
    while (lock->descriptor >= 0 && flock(lock->descriptor, LOCK_EX | LOCK_NB) != 0 &&
           (errno == EWOULDBLOCK || errno == EINTR)) {
        if (!wp_storage_sleep(storage, RETRY_MILLISECONDS, error)) {
            wp_storage_unlock(lock);
            return false;
        }
    }
    return true;
}

void wp_storage_unlock(wp_folder_lock *lock)
{
    if (lock->descriptor >= 0) {
        (void)flock(lock->descriptor, LOCK_UN); // A forked child may share the descriptor.
        (void)close(lock->descriptor);
        lock->descriptor = -1;
    }
}

bool wp_storage_same_file(const char *left, const char *right)
{
    if (wp_storage_is_remote(left) || wp_storage_is_remote(right)) {
        return strcmp(left, right) == 0;
    }
    struct stat left_status;
    struct stat right_status;
    bool is_standard = strcmp(left, "-") == 0 || strcmp(right, "-") == 0;
    return !is_standard && stat(left, &left_status) == 0 && stat(right, &right_status) == 0 &&
           S_ISREG(left_status.st_mode) && left_status.st_dev == right_status.st_dev &&
           left_status.st_ino == right_status.st_ino;
}
