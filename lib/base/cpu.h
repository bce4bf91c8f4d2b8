// What this machine offers. Handles choose their kernels when they are made, so there is no global.
#ifndef WP_BASE_CPU_H
#define WP_BASE_CPU_H

#include <stddef.h>
#include <time.h>

enum {
    WP_CPU_CRC32C = 1 << 0, // SSE4.2 on x86-64; the CRC extension on AArch64.
    WP_CPU_NEON = 1 << 1,
    WP_CPU_AVX2 = 1 << 2,   // With BMI1, BMI2, LZCNT and POPCNT.
    WP_CPU_AVX512 = 1 << 3, // F, BW and VBMI2, as in Ice Lake and Zen 4. It implies WP_CPU_AVX2.
    WP_CPU_WASM_SIMD = 1 << 4,
};

// Marks a function that runs only with WP_CPU_AVX2.
#define WP_AVX2 __attribute__((target("avx2,bmi,bmi2,lzcnt,popcnt")))

enum { WP_CACHE_LINE = 64 };

// The WP_CPU_* bits of this CPU. In the environment, WORDPIECE_TIER=avx2 leaves out AVX-512, and
// WORDPIECE_TIER=portable or WORDPIECE_PORTABLE=1 leaves out all.
unsigned wp_cpu_features(void);

// How many CPUs the process may use, by its affinity and its container's quota.
size_t wp_cpu_count(void);

// Time that only goes forward.
static inline double wp_clock_seconds(void)
{
    struct timespec time = {0};
    (void)clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

#endif
