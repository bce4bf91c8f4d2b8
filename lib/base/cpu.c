#include "base/cpu.h"

#include "base/buffer.h"

#include <fcntl.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#if defined(__aarch64__) && defined(__linux__)
#include <sys/auxv.h>
#endif

unsigned wp_cpu_features(void)
{
    const char *portable = getenv("WORDPIECE_PORTABLE");
    if (portable != NULL && strcmp(portable, "1") == 0) {
        return 0;
    }
    unsigned features = 0;
#if defined(__x86_64__)
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi") &&
        __builtin_cpu_supports("bmi2") && __builtin_cpu_supports("popcnt")) {
        features |= WP_CPU_VECTOR;
    }
    if (__builtin_cpu_supports("sse4.2")) {
        features |= WP_CPU_CRC32C;
    }
#elif defined(__aarch64__)
    features |= WP_CPU_VECTOR;
#if defined(__linux__)
    if (getauxval(AT_HWCAP) & HWCAP_CRC32) {
        features |= WP_CPU_CRC32C;
    }
#endif
#endif
    return features;
}

static size_t allowed_cpus(void)
{
#if defined(__linux__)
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) {
        return (size_t)CPU_COUNT(&allowed);
    }
#endif
    long online = sysconf(_SC_NPROCESSORS_ONLN);
    return online > 0 ? (size_t)online : 1;
}

// The file holds "QUOTA PERIOD", or "max PERIOD" where there is no quota.
static size_t container_quota(void)
{
    int file = open("/sys/fs/cgroup/cpu.max", O_RDONLY | O_CLOEXEC);
    if (file < 0) {
        return SIZE_MAX;
    }
    char line[64] = "";
    ssize_t length = read(file, line, sizeof line - 1);
    (void)close(file);

    char *rest = NULL;
    unsigned long quota = strtoul(line, &rest, 10);
    unsigned long period = strtoul(rest, NULL, 10);
    return length > 0 && quota > 0 && period > 0 ? (quota + period - 1) / period : SIZE_MAX;
}

size_t wp_cpu_count(void)
{
    return wp_min(allowed_cpus(), container_quota());
}
