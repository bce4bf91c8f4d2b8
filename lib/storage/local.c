// Local files and folders, and standard input.
#include "storage/descriptor.h"

#include "base/cpu.h"
#include "record/crc32c.h"

#include <errno.h>
#include <fcntl.h>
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

static bool checksum_file(wp_storage *storage, const char *path, uint32_t *crc32c, wp_error *error)
{
    enum { BLOCK_SIZE = 128 << 10 }; // It stays in the CPU's cache from the copy to the sum.
    wp_source *source = NULL;
    if (!open_file(storage, path, &source, error)) {
        return false;
    }
    wp_crc32c crc;
    wp_crc32c_init(&crc, wp_cpu_features());
    char *block = malloc(BLOCK_SIZE);
    bool ok = block != NULL || wp_fail_memory(error);
    *crc32c = 0;
    for (size_t count = BLOCK_SIZE; ok && count > 0;) {
        ok = wp_storage_check_cancel(storage, error) &&
             read_file(source, block, BLOCK_SIZE, &count, error);
        *crc32c = ok ? wp_crc32c_extend(&crc, *crc32c, block, count) : 0;
    }
    free(block);
    close_file(source);
    return ok;
}

static bool compare_file(wp_storage *storage, const char *path, uint64_t size,
                         const uint32_t *crc32c, wp_likeness *likeness, wp_error *error)
{
    struct stat status;
    if (stat(path, &status) != 0) {
        return errno == ENOENT || wp_fail_errno(error, errno, "cannot read %s", path);
    }
    if (!S_ISREG(status.st_mode) || status.st_size == 0) {
        return true;
    }
    bool matches = (uint64_t)status.st_size == size;
    if (matches && crc32c != NULL) {
        uint32_t found = 0;
        if (!checksum_file(storage, path, &found, error)) {
            return false;
        }
        matches = found == *crc32c;
    }
    *likeness = matches ? WP_FILE_MATCHES : WP_FILE_DIFFERS;
    return true;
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
    .expand = wp_local_expand,
    .list = wp_local_list,
    .compare = compare_file,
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
