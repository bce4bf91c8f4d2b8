#include "testing.h"

#include "base/cpu.h"
#include "output/varints.h"
#include "record/example.h"

#include <stdlib.h>

enum { MOST_NUMBERS = 80, TRIALS = 50 };

// Often the first or the last of a size.
static int32_t random_small_number(uint64_t *seed)
{
    size_t bound = (size_t)1 << (1 + random_below(seed, WP_SMALL_NUMBER_BITS));
    size_t choices[] = {bound / 2, bound - 1, random_below(seed, bound)};
    return (int32_t)choices[random_below(seed, 3)];
}

// The buffers have exactly the promised sizes, so that a sanitizer sees any access beyond them.
static void check_numbers(wp_varint_kernel *kernel, uint64_t *seed, size_t count)
{
    int32_t *numbers = calloc(wp_max(count, 1), sizeof *numbers);
    assert_non_null(numbers);
    char expected[MOST_NUMBERS * WP_MAX_SMALL_VARINT] = {0};
    size_t size = 0;
    for (size_t i = 0; i < count; i++) {
        numbers[i] = random_small_number(seed);
        size = (size_t)(wp_put_varint(expected + size, (uint64_t)numbers[i]) - expected);
    }
    char *bytes = malloc(size + WP_VARINT_OVERSHOOT);
    assert_non_null(bytes);
    assert_int_equal(kernel(bytes, numbers, count) - bytes, size);
    assert_memory_equal(bytes, expected, size);
    free(bytes);
    free(numbers);
}

static void check_kernel(unsigned features)
{
    uint64_t seed = 1;
    for (size_t count = 0; count <= MOST_NUMBERS; count++) {
        for (size_t trial = 0; trial < TRIALS; trial++) {
            check_numbers(wp_varint_kernel_for(features), &seed, count);
        }
    }
}

static void portable_kernel_writes_what_one_at_a_time_would(void **state)
{
    (void)state;
    check_kernel(0);
}

static void avx2_kernel_writes_what_one_at_a_time_would(void **state)
{
    (void)state;
    if (!(wp_cpu_features() & WP_CPU_AVX2)) {
        skip();
    }
    check_kernel(WP_CPU_AVX2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(portable_kernel_writes_what_one_at_a_time_would),
        cmocka_unit_test(avx2_kernel_writes_what_one_at_a_time_would),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
