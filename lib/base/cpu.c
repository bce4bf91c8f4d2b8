#include "base/cpu.h"

#include "base/system.h"

#include <stdlib.h>
#include <string.h>

#if defined(__aarch64__) && defined(__linux__)
#include <sys/auxv.h>
#endif

static unsigned detect_features(void)
{
    unsigned features = 0;
#if defined(__x86_64__)
    // Older compilers cannot ask for LZCNT, but every CPU with BMI2 has it.
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi") &&
        __builtin_cpu_supports("bmi2") && __builtin_cpu_supports("popcnt")) {
        features |= WP_CPU_AVX2;
#ifdef WP_EMULATE_AVX512
        features |= WP_CPU_AVX512;
#endif
        if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw") &&
            __builtin_cpu_supports("avx512vbmi2")) {
            features |= WP_CPU_AVX512;
        }
    }
    if (__builtin_cpu_supports("sse4.2")) {
        features |= WP_CPU_CRC32C;
    }
#elif defined(__aarch64__)
    features |= WP_CPU_NEON;
#if defined(__linux__)
    if (getauxval(AT_HWCAP) & HWCAP_CRC32) {
        features |= WP_CPU_CRC32C;
    }
#elif defined(__ARM_FEATURE_CRC32)
    features |= WP_CPU_CRC32C;
#endif
#elif defined(__wasm_simd128__)
    features |= WP_CPU_WASM_SIMD;
#endif
    return features;
}

static bool is_set_to(const char *variable, const char *value)
{
    const char *found = getenv(variable);
    return found != NULL && strcmp(found, value) == 0;
}

unsigned wp_cpu_features(void)
{
    if (is_set_to("WORDPIECE_PORTABLE", "1") || is_set_to("WORDPIECE_TIER", "portable")) {
        return 0;
    }
    unsigned unwanted = is_set_to("WORDPIECE_TIER", "avx2") ? WP_CPU_AVX512 : 0;
    return detect_features() & ~unwanted;
}

size_t wp_cpu_count(void)
{
    return wp_usable_cpus();
}
