#include "output/varints.h"

#include "base/buffer.h"
#include "base/cpu.h"

#include <string.h>

enum { BLOCK = 32 };

// The first loop has no branch, so compilers make it vectors. The second stores four bytes and
// keeps those that count.
static char *put_block(char *at, const int32_t *numbers, size_t count)
{
    int32_t varints[BLOCK];
    int32_t sizes[BLOCK];
    for (size_t i = 0; i < count; i++) {
        int32_t number = numbers[i];
        int32_t second = -(number >= 1 << 7); // All bits, if there is such a byte.
        int32_t third = -(number >= 1 << 14);
        int32_t fourth = -(number >= 1 << 21);
        int32_t spread =
            number + (number & ~0x7F) + 2 * (number & ~0x3FFF) + 4 * (number & ~0x1FFFFF);
        varints[i] = spread | (second & 0x80) | (third & 0x8000) | (fourth & 0x800000);
        sizes[i] = 1 - second - third - fourth;
    }
    for (size_t i = 0; i < count; i++) {
        memcpy(at, &varints[i], WP_MAX_SMALL_VARINT);
        at += sizes[i];
    }
    return at;
}

char *wp_put_varints_portable(char *at, const int32_t *numbers, size_t count)
{
    for (size_t done = 0; done < count; done += BLOCK) {
        at = put_block(at, numbers + done, wp_min(BLOCK, count - done));
    }
    return at;
}

wp_varint_kernel *wp_varint_kernel_for(unsigned cpu_features)
{
#ifdef __x86_64__
    if (cpu_features & WP_CPU_AVX2) {
        return wp_put_varints_avx2;
    }
#endif
    (void)cpu_features;
    return wp_put_varints_portable;
}
