// Linux, macOS and WASI.
#include "base/system.h"

#include "base/buffer.h"

#ifndef _WIN32
#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <locale.h>
#include <sched.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <unistd.h>

#ifdef __wasi__

// WebAssembly has one flat memory, and no pages to map.
void *wp_table_new(size_t size)
{
    enum { ALIGNMENT = 4096 };
    void *table = NULL;
    return posix_memalign(&table, ALIGNMENT, size) == 0 ? memset(table, 0, size) : NULL;
}

void wp_table_free(void *table, size_t size)
{
    (void)size;
    free(table);
}

#else
#include <sys/mman.h>

static char *map_pages(size_t size)
{
    void *mapped = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return mapped == MAP_FAILED ? NULL : mapped;
}

void *wp_table_new(size_t size)
{
    if (size < WP_HUGE_PAGE) {
        return map_pages(size);
    }
    // Only an aligned range gets huge pages, so map more than needed and give back both ends.
    size_t rounded = (size + WP_HUGE_PAGE - 1) / WP_HUGE_PAGE * WP_HUGE_PAGE;
    char *mapped = map_pages(rounded + WP_HUGE_PAGE);
    if (mapped == NULL) {
        return NULL;
    }
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    size_t before = -(uintptr_t)mapped % WP_HUGE_PAGE;
    size_t used = before + (size + page - 1) / page * page;
    if (before > 0) {
        (void)munmap(mapped, before);
    }
    (void)munmap(mapped + used, rounded + WP_HUGE_PAGE - used);
#ifdef MADV_HUGEPAGE
    (void)madvise(mapped + before, size, MADV_HUGEPAGE); // Only advice: small pages work too.
#endif
    return mapped + before;
}

void wp_table_free(void *table, size_t size)
{
    if (table != NULL) {
        (void)munmap(table, size);
    }
}

#endif

#ifdef __linux__

// The numbers that start a file of a control group. Each is 0 if it is missing, or is "max".
static void read_numbers(const char *group, const char *name, long *first, long *second)
{
    char path[PATH_MAX];
    char line[64] = "";
    int file =
        snprintf(path, sizeof path, "%s/%s", group, name) < PATH_MAX ? wp_open_to_read(path) : -1;
    ssize_t length = 0;
    if (file >= 0) {
        length = read(file, line, sizeof line - 1);
        (void)close(file);
    }
    char *rest = NULL;
    *first = strtol(length > 0 ? line : "", &rest, 10);
    *second = strtol(rest, NULL, 10);
}

// The least quota of a group and of those above it. In a container, the path may be the host's
// while only the container's own group is mounted, so that the walk finds nothing until the top.
static size_t least_quota(const char *root, const char *path, bool is_version_1)
{
    char group[PATH_MAX];
    int top = snprintf(group, sizeof group, "%s/sys/fs/cgroup%s", root, is_version_1 ? "/cpu" : "");
    (void)snprintf(group + top, sizeof group - (size_t)top, "%s",
                   strcmp(path, "/") == 0 ? "" : path);
    size_t least = SIZE_MAX;
    for (char *end = strchr(group, '\0'); end != NULL; end = strrchr(group + top, '/')) {
        *end = '\0';
        long quota = 0;
        long period = 0;
        read_numbers(group, is_version_1 ? "cpu.cfs_quota_us" : "cpu.max", &quota, &period);
        if (is_version_1 && quota > 0) {
            read_numbers(group, "cpu.cfs_period_us", &period, &(long){0});
        }
        if (quota > 0 && period > 0) {
            least = wp_min(least, (size_t)((quota - 1) / period + 1));
        }
    }
    return least;
}

size_t wp_cpu_quota(const char *root)
{
    char line[PATH_MAX];
    (void)snprintf(line, sizeof line, "%s/proc/self/cgroup", root);
    FILE *groups = fopen(line, "re");
    // A line is "ID:CONTROLLERS:PATH". Version 2 has one, without controllers.
    size_t quota = groups == NULL ? least_quota(root, "", false) : SIZE_MAX;
    while (groups != NULL && fgets(line, sizeof line, groups) != NULL) {
        char *rest = line;
        (void)strsep(&rest, ":");
        char *controllers = strsep(&rest, ":");
        const char *path = strsep(&rest, "\n");
        while (path != NULL && controllers != NULL) {
            const char *controller = strsep(&controllers, ",");
            if (*controller == '\0' || strcmp(controller, "cpu") == 0) {
                quota = wp_min(quota, least_quota(root, path, *controller != '\0'));
            }
        }
    }
    if (groups != NULL) {
        (void)fclose(groups);
    }
    return quota;
}

size_t wp_usable_cpus(void)
{
    cpu_set_t allowed;
    long count = sched_getaffinity(0, sizeof allowed, &allowed) == 0
                     ? CPU_COUNT(&allowed)
                     : sysconf(_SC_NPROCESSORS_ONLN);
    static _Atomic size_t quota; // Read once, since every batch asks.
    if (quota == 0) {
        quota = wp_cpu_quota("");
    }
    return wp_min(count > 0 ? (size_t)count : 1, quota);
}

#else

size_t wp_usable_cpus(void)
{
    long online = sysconf(_SC_NPROCESSORS_ONLN);
    return online > 0 ? (size_t)online : 1;
}

#endif

bool wp_random_bytes(void *bytes, size_t size)
{
    return getentropy(bytes, size) == 0;
}

int wp_open_to_read(const char *path)
{
    return open(path, O_RDONLY | O_CLOEXEC);
}

bool wp_visit_folder(const char *path, bool (*visit)(void *context, const char *name),
                     void *context)
{
    DIR *folder = opendir(path);
    if (folder == NULL) {
        return true;
    }
    bool goes_on = true;
    for (const struct dirent *entry; goes_on && (entry = readdir(folder)) != NULL;) {
        goes_on = visit(context, entry->d_name);
    }
    (void)closedir(folder);
    return goes_on;
}

static bool copy_string(const char *text, char *copy, size_t capacity)
{
    int length = text == NULL ? 0 : snprintf(copy, capacity, "%s", text);
    return length > 0 && (size_t)length < capacity;
}

bool wp_get_variable(const char *name, char *value, size_t capacity)
{
    return copy_string(getenv(name), value, capacity);
}

bool wp_describe_errno(int system_error, char *description, size_t capacity)
{
#ifdef __GLIBC__
    // Its strerror_r() is not that of POSIX, and would translate the message.
    locale_t locale = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (locale == (locale_t)0) {
        return false;
    }
    bool is_copied = copy_string(strerror_l(system_error, locale), description, capacity);
    freelocale(locale);
    return is_copied;
#else
    return strerror_r(system_error, description, capacity) == 0;
#endif
}
#endif
