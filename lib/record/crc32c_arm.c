#include "record/crc32c_kernels.h"

#if defined(__aarch64__)

// Before release 16, Clang's <arm_acle.h> hides these unless the whole file is built for them.
#if defined(__clang__)
#define CRC_TARGET "crc"
#define crc_word __builtin_arm_crc32cd
#define crc_byte __builtin_arm_crc32cb
#else
#include <arm_acle.h>
#define CRC_TARGET "+crc"
#define crc_word __crc32cd
#define crc_byte __crc32cb
#endif

__attribute__((target(CRC_TARGET))) uint32_t wp_crc32c_arm(const wp_crc32c *self, uint32_t state,
                                                           const char *data, size_t size)
{
    for (; size >= 3 * WP_CRC32C_STRIDE; size -= 3 * WP_CRC32C_STRIDE) {
        uint32_t first = 0;
        uint32_t second = 0;
        uint32_t third = 0;
#pragma GCC unroll 16
        for (size_t i = 0; i < WP_CRC32C_STRIDE; i += 8) {
            first = crc_word(first, wp_crc32c_load(data + i));
            second = crc_word(second, wp_crc32c_load(data + WP_CRC32C_STRIDE + i));
            third = crc_word(third, wp_crc32c_load(data + 2 * WP_CRC32C_STRIDE + i));
        }
        state = wp_crc32c_add_stride(self, state, first);
        state = wp_crc32c_add_stride(self, state, second);
        state = wp_crc32c_add_stride(self, state, third);
        data += 3 * WP_CRC32C_STRIDE;
    }
    for (; size >= 8; size -= 8, data += 8) {
        state = crc_word(state, wp_crc32c_load(data));
    }
    for (size_t i = 0; i < size; i++) {
        state = crc_byte(state, (uint8_t)data[i]);
    }
    return state;
}

#endif
