// The allocator is replaced by name, which reaches libc and zlib too. The other calls are diverted
// by the linker's --wrap, which reaches only our own code and so does not disturb a sanitizer.
#include "inject.h"

#include <errno.h>
#include <fcntl.h>
#include <iconv.h>
#include <pthread.h>
#include <signal.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#pragma GCC diagnostic ignored "-Wmissing-prototypes" // The linker finds the wrappers by name.

static fault_kind planned;
static size_t planned_number;
static bool refuses_unnamed_files;
static atomic_size_t chances;
static atomic_size_t mapped_pages;

// False while a thread starts or ends, when a sanitizer would abort for lack of memory.
static _Thread_local bool may_lack_memory;

void fault_plan(fault_kind kind, size_t number)
{
    may_lack_memory = true;
    chances = 0;
    planned_number = number;
    planned = kind;
}

size_t fault_end(void)
{
    planned = FAULT_NONE;
    return chances;
}

void fault_refuse_unnamed_files(void)
{
    refuses_unnamed_files = true;
}

size_t fault_mapped_pages(void)
{
    return mapped_pages;
}

static bool fail_with(int cause)
{
    errno = cause;
    return true;
}

// ---- Memory

static bool memory_fails(void)
{
    if (!may_lack_memory || (planned != FAULT_MEMORY && planned != FAULT_MEMORY_FOR_GOOD)) {
        return false;
    }
    size_t chance = ++chances;
    bool is_later = planned_number > 0 && chance > planned_number;
    return (chance == planned_number || (is_later && planned == FAULT_MEMORY_FOR_GOOD)) &&
           fail_with(ENOMEM);
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *memory, size_t size);

// A sanitizer's allocator, if there is one.
__attribute__((weak)) void *__interceptor_malloc(size_t size);
__attribute__((weak)) void *__interceptor_calloc(size_t count, size_t size);
__attribute__((weak)) void *__interceptor_realloc(void *memory, size_t size);

void *malloc(size_t size)
{
    if (memory_fails()) {
        return NULL;
    }
    return __interceptor_malloc ? __interceptor_malloc(size) : __libc_malloc(size);
}

void *calloc(size_t count, size_t size)
{
    if (memory_fails()) {
        return NULL;
    }
    return __interceptor_calloc ? __interceptor_calloc(count, size) : __libc_calloc(count, size);
}

void *realloc(void *memory, size_t size)
{
    if (memory_fails()) {
        return NULL;
    }
    return __interceptor_realloc ? __interceptor_realloc(memory, size)
                                 : __libc_realloc(memory, size);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

// A sanitizer's versions of these two do not call malloc.
char *__real_strdup(const char *text);
char *__wrap_strdup(const char *text)
{
    return memory_fails() ? NULL : __real_strdup(text);
}

char *__real_strndup(const char *text, size_t length);
char *__wrap_strndup(const char *text, size_t length)
{
    return memory_fails() ? NULL : __real_strndup(text, length);
}

// It fails as a whole: glibc calls an encoding unknown if it lacks the memory to load its module.
iconv_t __real_iconv_open(const char *to, const char *from);
iconv_t __wrap_iconv_open(const char *to, const char *from)
{
    if (memory_fails()) {
        return (iconv_t)-1; // NOLINT(performance-no-int-to-ptr): as POSIX has it.
    }
    bool could_lack_memory = may_lack_memory;
    may_lack_memory = false;
    iconv_t converter = __real_iconv_open(to, from);
    may_lack_memory = could_lack_memory;
    return converter;
}

static size_t pages_in(size_t size)
{
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    return (size + page - 1) / page;
}

void *__real_mmap64(void *place, size_t size, int access, int flags, int file, off_t offset);
void *__wrap_mmap64(void *place, size_t size, int access, int flags, int file, off_t offset)
{
    void *mapped =
        memory_fails() ? MAP_FAILED : __real_mmap64(place, size, access, flags, file, offset);
    mapped_pages += mapped == MAP_FAILED ? 0 : pages_in(size);
    return mapped;
}

int __real_munmap(void *place, size_t size);
int __wrap_munmap(void *place, size_t size)
{
    mapped_pages -= pages_in(size);
    return __real_munmap(place, size);
}

typedef struct thread_start {
    void *(*work)(void *);
    void *argument;
} thread_start;

static void *run_thread(void *argument)
{
    thread_start start = *(thread_start *)argument;
    free(argument);
    may_lack_memory = true;
    void *result = start.work(start.argument);
    may_lack_memory = false;
    return result;
}

int __real_pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *work(void *),
                          void *argument);
int __wrap_pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *work(void *),
                          void *argument)
{
    thread_start *start = malloc(sizeof *start);
    if (start == NULL) {
        return EAGAIN;
    }
    *start = (thread_start){work, argument};
    may_lack_memory = false;
    int outcome = __real_pthread_create(thread, attributes, run_thread, start);
    may_lack_memory = true;
    if (outcome != 0) {
        free(start);
    }
    return outcome;
}

// ---- Files

static bool disk_fails(int cause)
{
    bool is_about_files =
        planned == FAULT_DISK || planned == FAULT_SIGINT || planned == FAULT_SIGKILL;
    if (!is_about_files || ++chances != planned_number) {
        return false;
    }
    if (planned == FAULT_DISK) {
        return fail_with(cause);
    }
    (void)raise(planned == FAULT_SIGINT ? SIGINT : SIGKILL);
    return false;
}

static bool slow_call_fails(int cause)
{
    return planned == FAULT_TRICKLE ? ++chances % 2 == 1 && fail_with(EINTR) : disk_fails(cause);
}

static size_t shorten(size_t size)
{
    return planned == FAULT_TRICKLE && size > planned_number ? planned_number : size;
}

int __real_open64(const char *path, int flags, ...);
int __wrap_open64(const char *path, int flags, ...)
{
    bool is_unnamed = (flags & O_TMPFILE) == O_TMPFILE;
    va_list arguments;
    va_start(arguments, flags);
    mode_t mode = is_unnamed || (flags & O_CREAT) != 0 ? va_arg(arguments, mode_t) : 0;
    va_end(arguments);
    bool fails = is_unnamed && refuses_unnamed_files ? fail_with(EOPNOTSUPP) : slow_call_fails(EIO);
    return fails ? -1 : __real_open64(path, flags, mode);
}

ssize_t __real_read(int file, void *data, size_t size);
ssize_t __wrap_read(int file, void *data, size_t size)
{
    return slow_call_fails(EIO) ? -1 : __real_read(file, data, shorten(size));
}

ssize_t __real_pread64(int file, void *data, size_t size, off_t offset);
ssize_t __wrap_pread64(int file, void *data, size_t size, off_t offset)
{
    return slow_call_fails(EIO) ? -1 : __real_pread64(file, data, shorten(size), offset);
}

ssize_t __real_write(int file, const void *data, size_t size);
ssize_t __wrap_write(int file, const void *data, size_t size)
{
    return slow_call_fails(ENOSPC) ? -1 : __real_write(file, data, shorten(size));
}

ssize_t __real_pwrite64(int file, const void *data, size_t size, off_t offset);
ssize_t __wrap_pwrite64(int file, const void *data, size_t size, off_t offset)
{
    return slow_call_fails(ENOSPC) ? -1 : __real_pwrite64(file, data, shorten(size), offset);
}

int __real_fsync(int file);
int __wrap_fsync(int file)
{
    return slow_call_fails(ENOSPC) ? -1 : __real_fsync(file);
}

int __real_mkdir(const char *path, mode_t mode);
int __wrap_mkdir(const char *path, mode_t mode)
{
    return disk_fails(ENOSPC) ? -1 : __real_mkdir(path, mode);
}

int __real_linkat(int old_folder, const char *old_path, int folder, const char *path, int flags);
int __wrap_linkat(int old_folder, const char *old_path, int folder, const char *path, int flags)
{
    return disk_fails(ENOSPC) ? -1 : __real_linkat(old_folder, old_path, folder, path, flags);
}

int __real_rename(const char *old_path, const char *path);
int __wrap_rename(const char *old_path, const char *path)
{
    return disk_fails(ENOSPC) ? -1 : __real_rename(old_path, path);
}

int __real_unlink(const char *path);
int __wrap_unlink(const char *path)
{
    return disk_fails(EIO) ? -1 : __real_unlink(path);
}
