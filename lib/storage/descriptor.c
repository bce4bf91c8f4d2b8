#include "storage/descriptor.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

enum { FILE_MODE = 0666 };

int wp_open_file(const char *path, int flags)
{
    int number = -1;
    do {
        number = open(path, flags | O_CLOEXEC | O_NOCTTY, FILE_MODE);
    } while (number < 0 && errno == EINTR);
    return number;
}

int wp_open_unnamed(const char *folder)
{
#ifdef O_TMPFILE
    return wp_open_file(folder, O_TMPFILE | O_RDWR);
#else
    (void)folder;
    return -1;
#endif
}

// The call that follows reports whatever is wrong with the descriptor.
static bool await(wp_descriptor file, short event, wp_error *error)
{
    struct pollfd watched = {.fd = file.number, .events = event};
    while (file.waits_for != NULL) {
        int ready = poll(&watched, 1, WP_CANCEL_CHECK_MILLISECONDS);
        if (ready > 0 || (ready < 0 && errno != EINTR)) {
            break;
        }
        if (!wp_storage_check_cancel(file.waits_for, error)) {
            return false;
        }
    }
    return true;
}

static bool may_retry(wp_descriptor file)
{
    return errno == EINTR || (errno == EAGAIN && file.waits_for != NULL);
}

bool wp_descriptor_read(wp_descriptor file, void *data, size_t capacity, size_t *count,
                        wp_error *error)
{
    while (await(file, POLLIN, error)) {
        ssize_t done = read(file.number, data, capacity);
        if (done >= 0) {
            *count = (size_t)done;
            return true;
        }
        if (!may_retry(file)) {
            return wp_fail_errno(error, errno, "cannot read %s", file.name);
        }
    }
    return false;
}

bool wp_descriptor_write(wp_descriptor file, const void *data, size_t size, wp_error *error)
{
    for (size_t written = 0; written < size;) {
        if (!await(file, POLLOUT, error)) {
            return false;
        }
        ssize_t done = write(file.number, (const char *)data + written, size - written);
        if (done > 0) {
            written += (size_t)done;
        } else if (done == 0 || !may_retry(file)) {
            return wp_fail_errno(error, done == 0 ? ENOSPC : errno, "cannot write %s", file.name);
        }
    }
    return true;
}

bool wp_descriptor_read_at(wp_descriptor file, uint64_t offset, void *data, size_t size,
                           wp_error *error)
{
    for (size_t filled = 0; filled < size;) {
        ssize_t done =
            pread(file.number, (char *)data + filled, size - filled, (off_t)(offset + filled));
        if (done > 0) {
            filled += (size_t)done;
        } else if (done == 0) {
            return wp_fail(error, WP_ERROR_IO, "cannot read %s: it ends too soon", file.name);
        } else if (errno != EINTR) {
            return wp_fail_errno(error, errno, "cannot read %s", file.name);
        }
    }
    return true;
}

bool wp_descriptor_write_at(wp_descriptor file, uint64_t offset, const void *data, size_t size,
                            wp_error *error)
{
    for (size_t written = 0; written < size;) {
        ssize_t done = pwrite(file.number, (const char *)data + written, size - written,
                              (off_t)(offset + written));
        if (done > 0) {
            written += (size_t)done;
        } else if (done == 0 || errno != EINTR) {
            return wp_fail_errno(error, done == 0 ? ENOSPC : errno, "cannot write %s", file.name);
        }
    }
    return true;
}

bool wp_descriptor_sync(wp_descriptor file, wp_error *error)
{
    while (fsync(file.number) != 0) {
        if (errno == EINVAL || errno == ENOTSUP || errno == ENOSYS) {
            break; // The file system has no such operation.
        }
        if (errno != EINTR) {
            return wp_fail_errno(error, errno, "cannot write %s", file.name);
        }
    }
    return true;
}
