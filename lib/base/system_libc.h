// The calls that Linux has, but macOS, Windows or WASI lacks. On those, the build includes this
// file before any other, so the sources use the calls as they are.
#ifndef WP_BASE_SYSTEM_LIBC_H
#define WP_BASE_SYSTEM_LIBC_H

#include <stdlib.h>
#include <string.h>

#ifndef __wasi__
#define memrchr wp_memrchr
static inline void *wp_memrchr(const void *data, int byte, size_t size)
{
    for (const char *at = (const char *)data + size; at != data;) {
        if (*--at == (char)byte) {
            return (void *)at;
        }
    }
    return NULL;
}
#endif

#ifdef __APPLE__
#include <fcntl.h>
#include <unistd.h>
#include <xlocale.h>

extern char **environ;

#define st_mtim st_mtimespec

#define mempcpy wp_mempcpy
static inline void *wp_mempcpy(void *to, const void *from, size_t size)
{
    return (char *)memcpy(to, from, size) + size;
}

// Only for O_CLOEXEC. Setting it cannot fail on a new descriptor.
#define pipe2 wp_pipe2
static inline int wp_pipe2(int ends[2], int flags)
{
    int status = pipe(ends);
    for (int i = 0; i < 2 && status == 0 && (flags & O_CLOEXEC); i++) {
        (void)fcntl(ends[i], F_SETFD, FD_CLOEXEC);
    }
    return status;
}
#endif

#ifdef __wasi__
#include <errno.h>
#include <pthread.h>

// No thread starts, so the pipeline does all its work on the caller's, and nothing needs a lock.
static inline int wp_without_threads(int status, ...)
{
    return status;
}

#define pthread_create(...) wp_without_threads(EAGAIN, __VA_ARGS__)
#define pthread_join(...) wp_without_threads(0, __VA_ARGS__)
#define pthread_mutex_init(...) wp_without_threads(0, __VA_ARGS__)
#define pthread_mutex_destroy(...) wp_without_threads(0, __VA_ARGS__)
#define pthread_mutex_lock(...) wp_without_threads(0, __VA_ARGS__)
#define pthread_mutex_trylock(...) wp_without_threads(0, __VA_ARGS__)
#define pthread_mutex_unlock(...) wp_without_threads(0, __VA_ARGS__)
#define pthread_cond_init(...) wp_without_threads(0, __VA_ARGS__)
#define pthread_cond_destroy(...) wp_without_threads(0, __VA_ARGS__)
#define pthread_cond_wait(...) wp_without_threads(0, __VA_ARGS__)
#define pthread_cond_signal(...) wp_without_threads(0, __VA_ARGS__)
#define pthread_cond_broadcast(...) wp_without_threads(0, __VA_ARGS__)
#endif

#ifdef _WIN32
#include <locale.h>

// Only for the C locale, and a text that may be changed. Windows has _strtod_l(), but not in each
// of its runtimes, so the text gets the decimal point of the program's locale.
typedef void *locale_t;
#define newlocale(...) NULL
#define strtod_l wp_strtod_l
static inline double wp_strtod_l(char *text, char **end, locale_t locale)
{
    (void)locale;
    char *point = strchr(text, '.');
    if (point != NULL) {
        *point = localeconv()->decimal_point[0];
    }
    return strtod(text, end);
}

// Quadratic at worst, unlike glibc's. Only the converters give it a stranger's text, and they are
// not built for Windows.
#define memmem wp_memmem
static inline void *wp_memmem(const void *data, size_t size, const void *part, size_t part_size)
{
    for (size_t at = 0; part_size <= size - at; at++) {
        if (memcmp((const char *)data + at, part, part_size) == 0) {
            return (char *)data + at;
        }
    }
    return NULL;
}
#endif

#endif
