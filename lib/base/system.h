// The few calls that differ by system. The rest of the installed library is C11 and pthreads.
#ifndef WP_BASE_SYSTEM_H
#define WP_BASE_SYSTEM_H

#include <stdbool.h>
#include <stddef.h>

#ifdef _WIN32
#define WP_HOME_VARIABLE "USERPROFILE"
#else
#define WP_HOME_VARIABLE "HOME"
#endif

enum { WP_HUGE_PAGE = 2 << 20 };

// Zeroed pages for a table of megabytes that is read at random, or NULL. They cost nothing until
// they are touched, and are huge where the system allows, which saves most TLB misses and faults.
void *wp_table_new(size_t size);
void wp_table_free(void *table, size_t size);

// How many CPUs the process may use, by its affinity and its container's quota.
size_t wp_usable_cpus(void);

// Only on Linux: the quota of the process's control groups, in whole CPUs, or SIZE_MAX. `root`
// goes before /proc and /sys, and is empty but in tests.
size_t wp_cpu_quota(const char *root);

// At most 256 bytes that nobody can guess. A sandbox may forbid the call.
bool wp_random_bytes(void *bytes, size_t size);

// A descriptor for read(), or -1 and errno. The path is UTF-8. A folder gives EISDIR, here or when
// it is read.
int wp_open_to_read(const char *path);

// Calls `visit` with each name in a folder, as UTF-8, and returns false as soon as that does. A
// folder that cannot be read has no names. "." and ".." may be among them.
bool wp_visit_folder(const char *path, bool (*visit)(void *context, const char *name),
                     void *context);

// Copies an environment variable as UTF-8. False if it is unset, empty or too long.
bool wp_get_variable(const char *name, char *value, size_t capacity);

// What strerror() says, but safe on any thread.
bool wp_describe_errno(int system_error, char *description, size_t capacity);

#endif
