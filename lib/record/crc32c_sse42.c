#include "record/crc32c_kernels.h"

#if defined(__x86_64__)

#include <nmmintrin.h>

__attribute__((target("sse4.2"))) uint32_t wp_crc32c_sse42(const wp_crc32c *self, uint32_t state,
                                                           const char *data, size_t size)
{
    for (; size >= 3 * WP_CRC32C_STRIDE; size -= 3 * WP_CRC32C_STRIDE) {
        uint64_t first = 0;
        uint64_t second = 0;
        uint64_t third = 0;
#pragma GCC unroll 16
        for (size_t i = 0; i < WP_CRC32C_STRIDE; i += 8) {
            first = _mm_crc32_u64(first, wp_crc32c_load(data + i));
            second = _mm_crc32_u64(second, wp_crc32c_load(data + WP_CRC32C_STRIDE + i));
            third = _mm_crc32_u64(third, wp_crc32c_load(data + 2 * WP_CRC32C_STRIDE + i));
        }
        state = wp_crc32c_add_stride(self, state, (uint32_t)first);
        state = wp_crc32c_add_stride(self, state, (uint32_t)second);
        state = wp_crc32c_add_stride(self, state, (uint32_t)third);
        data += 3 * WP_CRC32C_STRIDE;
    }
    for (; size >= 8; size -= 8, data += 8) {
        state = (uint32_t)_mm_crc32_u64(state, wp_crc32c_load(data));
    }
    for (size_t i = 0; i < size; i++) {
        state = _mm_crc32_u8(state, (uint8_t)data[i]);
    }
    return state;
}

#endif
