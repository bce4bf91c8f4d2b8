#include "input/reread.h"

#include "base/cpu.h"
#include "record/crc32c.h"

#include <pthread.h>

// Shared, since thousands of files may be open.
static wp_crc32c crc32c;

static void init_crc32c(void)
{
    wp_crc32c_init(&crc32c, wp_cpu_features());
}

bool wp_fail_changed(const char *name, wp_error *error)
{
    return wp_fail(error, WP_ERROR_DATA,
                   "%s changed while it was read; run again once it is finished", name);
}

bool wp_reread_check(wp_reread *self, const wp_source *source, uint64_t offset, wp_text bytes,
                     wp_error *error)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    (void)pthread_once(&once, init_crc32c);
    if (offset == 0) {
        if (self->seen_length > 0 && source->size != self->seen_size) {
            return wp_fail_changed(source->name, error);
        }
        self->crc = 0;
        self->seen_size = source->size;
    }
    uint64_t end = offset + bytes.length;
    size_t known = end <= self->seen_length ? bytes.length : (size_t)(self->seen_length - offset);
    self->crc = wp_crc32c_extend(&crc32c, self->crc, bytes.data, known);
    if (end < self->seen_length) {
        return bytes.length > 0 || wp_fail_changed(source->name, error);
    }
    bool has_grown = self->has_seen_end && end > self->seen_length;
    if (has_grown || self->crc != self->seen_crc) {
        return wp_fail_changed(source->name, error);
    }
    self->crc = wp_crc32c_extend(&crc32c, self->crc, bytes.data + known, bytes.length - known);
    self->seen_crc = self->crc;
    self->seen_length = end;
    self->has_seen_end |= bytes.length == 0;
    return true;
}

bool wp_reread_check_path(struct stat *seen, const char *path, wp_error *error)
{
    struct stat now = {0};
    (void)stat(path, &now); // A file that is gone has changed too.
    if (seen->st_mode == 0) {
        *seen = now;
    }
    bool is_same = now.st_dev == seen->st_dev && now.st_ino == seen->st_ino &&
                   now.st_size == seen->st_size && now.st_mtim.tv_sec == seen->st_mtim.tv_sec &&
                   now.st_mtim.tv_nsec == seen->st_mtim.tv_nsec;
    return is_same || wp_fail_changed(path, error);
}
