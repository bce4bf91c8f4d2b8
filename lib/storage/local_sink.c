// Output goes to a temporary file in the folder where it will end up, and is renamed into place.
// Where it can, that file has no name until then, so that a killed run leaves nothing behind. That
// takes a descriptor for each. When those run short, it gets a hidden name and is opened for each
// write.
#include "storage/backend.h"

#include "base/hash.h"
#include "storage/descriptor.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

// Standard output, a pipe or a device: nothing that a rename could replace.
typedef struct stream_sink {
    wp_sink sink;
    wp_descriptor file;
    bool owns_file;
} stream_sink;

typedef struct file_sink {
    wp_sink sink;
    wp_storage *storage;
    int held;              // The file's descriptor, or -1 if it is opened for each use.
    bool is_named;         // Whether `temporary` exists.
    uint64_t size;         // Of what `write` has appended.
    uint64_t written_back; // How much of that the disk has been asked to take.
    int mode;              // The permissions of the file that this replaces, or -1.
    wp_buffer target;      // The path, with symbolic links followed.
    wp_buffer folder;      // Of the target. It ends in a slash.
    wp_buffer temporary;
} file_sink;

static bool write_stream(wp_sink *sink, const void *data, size_t size, wp_error *error)
{
    return wp_descriptor_write(((stream_sink *)sink)->file, data, size, error);
}

static bool do_nothing(wp_sink *sink, wp_error *error)
{
    (void)sink;
    (void)error;
    return true;
}

static void close_stream(wp_sink *sink)
{
    stream_sink *self = (stream_sink *)sink;
    if (self->owns_file) {
        (void)close(self->file.number);
    }
    free(self);
}

// Without blocking, so that the waits for a pipe's reader can be cancelled.
static bool open_stream(stream_sink *self, wp_error *error)
{
    const char *path = self->sink.name;
    while ((self->file.number = wp_open_file(path, O_WRONLY | O_NONBLOCK)) < 0) {
        int cause = errno;
        struct stat status;
        if (cause != ENXIO || stat(path, &status) != 0 || !S_ISFIFO(status.st_mode)) {
            return wp_fail_errno(error, cause, "cannot write %s", path);
        }
        if (!wp_storage_sleep(self->file.waits_for, WP_CANCEL_CHECK_MILLISECONDS, error)) {
            return false;
        }
    }
    self->owns_file = true;
    return true;
}

// `shared` is the descriptor that the process already has for it, or -1.
static bool create_stream(wp_storage *storage, const char *name, int shared, wp_sink **sink,
                          wp_error *error)
{
    const char *copy = NULL;
    stream_sink *self = wp_allocate_named(sizeof *self, name, &copy);
    if (self == NULL) {
        return wp_fail_memory(error);
    }
    self->sink = (wp_sink){.write = write_stream,
                           .finish = do_nothing,
                           .publish = do_nothing,
                           .close = close_stream,
                           .name = copy,
                           .is_stream = true};
    self->file = (wp_descriptor){shared, copy, storage};
    if (shared < 0 && !open_stream(self, error)) {
        free(self);
        return false;
    }
    *sink = &self->sink;
    return true;
}

static bool open_temporary(const file_sink *self, wp_descriptor *file, wp_error *error)
{
    int number = self->held >= 0 ? self->held : wp_open_file(self->temporary.data, O_RDWR);
    *file = (wp_descriptor){.number = number, .name = self->sink.name};
    return number >= 0 || wp_fail_errno(error, errno, "cannot write %s", self->sink.name);
}

// Network file systems may report a failed write only on closing.
static bool close_temporary(const file_sink *self, wp_descriptor file, bool succeeded,
                            wp_error *error)
{
    if (self->held < 0 && close(file.number) != 0 && errno != EINTR && succeeded) {
        return wp_fail_errno(error, errno, "cannot write %s", file.name);
    }
    return succeeded;
}

static bool write_file_at(wp_sink *sink, uint64_t offset, const void *data, size_t size,
                          wp_error *error)
{
    file_sink *self = (file_sink *)sink;
    wp_descriptor file;
    return open_temporary(self, &file, error) &&
           close_temporary(self, file, wp_descriptor_write_at(file, offset, data, size, error),
                           error);
}

static bool read_file_at(wp_sink *sink, uint64_t offset, void *data, size_t size, wp_error *error)
{
    file_sink *self = (file_sink *)sink;
    wp_descriptor file;
    return open_temporary(self, &file, error) &&
           close_temporary(self, file, wp_descriptor_read_at(file, offset, data, size, error),
                           error);
}

// The disk then works while the rest is converted, and `finish` has less to wait for.
static void start_writeback(file_sink *self)
{
#ifdef SYNC_FILE_RANGE_WRITE
    enum { STEP = 2 << 20 };
    uint64_t end = self->size - self->size % STEP;
    if (self->held >= 0 && end > self->written_back) {
        // It does not wait, so a failure of the disk is still reported by fsync().
        (void)sync_file_range(self->held, (off_t)self->written_back,
                              (off_t)(end - self->written_back), SYNC_FILE_RANGE_WRITE);
        self->written_back = end;
    }
#else
    (void)self;
#endif
}

static bool write_file(wp_sink *sink, const void *data, size_t size, wp_error *error)
{
    file_sink *self = (file_sink *)sink;
    if (!write_file_at(sink, self->size, data, size, error)) {
        return false;
    }
    self->size += size;
    start_writeback(self);
    return true;
}

static bool finish_file(wp_sink *sink, wp_error *error)
{
    file_sink *self = (file_sink *)sink;
    wp_descriptor file;
    if (!open_temporary(self, &file, error)) {
        return false;
    }
    if (self->mode >= 0) {
        (void)fchmod(file.number, (mode_t)self->mode); // Some file systems have no permissions.
    }
    return close_temporary(self, file, wp_descriptor_sync(file, error), error);
}

typedef struct descriptor_path {
    char text[32];
} descriptor_path;

// Without privileges, only this path can give an unnamed file a name.
static descriptor_path path_of_descriptor(int number)
{
    descriptor_path path;
    (void)snprintf(path.text, sizeof path.text, "/proc/self/fd/%d", number);
    return path;
}

// So that after a power cut no file is there without those published before it. A folder that may
// be written but not read cannot be synced.
static bool sync_folder(const file_sink *self, wp_error *error)
{
    wp_descriptor folder = {
        .number = wp_open_file(self->folder.data, O_RDONLY | O_DIRECTORY),
        .name = self->sink.name,
    };
    if (folder.number < 0) {
        return true;
    }
    bool synced = wp_descriptor_sync(folder, error);
    (void)close(folder.number);
    return synced;
}

static bool publish_file(wp_sink *sink, wp_error *error)
{
    file_sink *self = (file_sink *)sink;
    // A link cannot replace a file, so it goes by way of the temporary name.
    if (!self->is_named) {
        descriptor_path unnamed = path_of_descriptor(self->held);
        self->is_named =
            linkat(AT_FDCWD, unnamed.text, AT_FDCWD, self->temporary.data, AT_SYMLINK_FOLLOW) == 0;
    }
    if (!self->is_named || rename(self->temporary.data, self->target.data) != 0) {
        return wp_fail_errno(error, errno, "cannot create %s", sink->name);
    }
    self->is_named = false;
    return sync_folder(self, error);
}

static void close_file(wp_sink *sink)
{
    file_sink *self = (file_sink *)sink;
    if (self->held >= 0) {
        (void)close(self->held);
        self->storage->held_files--;
    }
    if (self->is_named) {
        (void)unlink(self->temporary.data);
    }
    wp_buffer_free(&self->target);
    wp_buffer_free(&self->folder);
    wp_buffer_free(&self->temporary);
    free(self);
}

static size_t folder_length(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash == NULL ? 0 : (size_t)(slash - path) + 1;
}

// Writing through a link replaces the file that it points to, even a missing one, and not the link.
static bool follow_links(wp_buffer *path, wp_error *error)
{
    enum { MOST_LINKS = 40 };
    for (int i = 0; i < MOST_LINKS; i++) {
        char link[PATH_MAX];
        ssize_t length = readlink(path->data, link, sizeof link);
        if (length <= 0) {
            return true;
        }
        path->length = link[0] == '/' ? 0 : folder_length(path->data);
        if (!wp_buffer_printf(path, error, "%.*s", (int)length, link)) {
            return false;
        }
    }
    return wp_fail_errno(error, ELOOP, "cannot create %s", path->data);
}

static bool choose_paths(file_sink *self, wp_error *error)
{
    if (!wp_buffer_printf(&self->target, error, "%s", self->sink.name) ||
        !follow_links(&self->target, error)) {
        return false;
    }
    int length = (int)folder_length(self->target.data);
    return wp_buffer_printf(&self->folder, error, "%s%.*s", length == 0 ? "./" : "", length,
                            self->target.data) &&
           wp_buffer_printf(&self->temporary, error, "%s.wordpiece-%016" PRIx64 ".tmp",
                            self->folder.data, wp_siphash_key_random().low);
}

// Half of the limit is left for inputs, scratch files and the program around the library.
static bool may_hold_another(const wp_storage *storage)
{
    struct rlimit limit;
    return getrlimit(RLIMIT_NOFILE, &limit) == 0 && storage->held_files < limit.rlim_cur / 2;
}

static int open_linkable(const char *folder)
{
    int number = wp_open_unnamed(folder);
    if (number >= 0 && access(path_of_descriptor(number).text, F_OK) != 0) {
        (void)close(number);
        return -1;
    }
    return number;
}

static bool start_temporary(file_sink *self, wp_error *error)
{
    bool may_hold = may_hold_another(self->storage);
    int number = may_hold ? open_linkable(self->folder.data) : -1;
    if (number < 0) {
        number = wp_open_file(self->temporary.data, O_RDWR | O_CREAT | O_EXCL);
        if (number < 0) {
            return wp_fail_errno(error, errno, "cannot create %s", self->sink.name);
        }
        self->is_named = true;
    }
    if (may_hold) {
        self->held = number;
        self->storage->held_files++;
    } else {
        (void)close(number);
    }
    return true;
}

static bool create_file(wp_storage *storage, const char *path, int mode, wp_sink **sink,
                        wp_error *error)
{
    const char *name = NULL;
    file_sink *self = wp_allocate_named(sizeof *self, path, &name);
    if (self == NULL) {
        return wp_fail_memory(error);
    }
    *self = (file_sink){
        .sink = {.write = write_file,
                 .write_at = write_file_at,
                 .finish = finish_file,
                 .publish = publish_file,
                 .close = close_file,
                 .name = name,
                 .read_at = read_file_at},
        .storage = storage,
        .held = -1,
        .mode = mode,
    };
    if (!choose_paths(self, error) || !start_temporary(self, error)) {
        close_file(&self->sink);
        return false;
    }
    *sink = &self->sink;
    return true;
}

bool wp_local_create(wp_storage *storage, const char *path, wp_sink **sink, wp_error *error)
{
    // Where the shell has sent these to a file, that file must be added to and not replaced.
    if (strcmp(path, "-") == 0 || strcmp(path, "/dev/stdout") == 0) {
        return create_stream(storage, "standard output", STDOUT_FILENO, sink, error);
    }
    if (strcmp(path, "/dev/stderr") == 0) {
        return create_stream(storage, "standard error", STDERR_FILENO, sink, error);
    }
    struct stat status;
    if (stat(path, &status) != 0) {
        return errno == ENOENT && *path != '\0'
                   ? create_file(storage, path, -1, sink, error)
                   : wp_fail_errno(error, errno, "cannot create %s", path);
    }
    return S_ISREG(status.st_mode)
               ? create_file(storage, path, (int)(status.st_mode & 0777), sink, error)
               : create_stream(storage, path, -1, sink, error);
}
