// What the CRC32C kernels share.
//
// A CRC instruction takes three cycles, and one can start every cycle, so the hardware kernels hash
// three neighbouring strides at once. Each starts from zero, and so waits for no earlier one. As a
// CRC is linear, the state is then carried over each stride and the stride's own CRC added.
#ifndef WP_RECORD_CRC32C_KERNELS_H
#define WP_RECORD_CRC32C_KERNELS_H

#include "record/crc32c.h"

#include <string.h>

// Longer strides suit whole files, but leave more of a 1.5 KB record to the serial tail.
#define WP_CRC32C_STRIDE ((size_t)128)

wp_crc32c_kernel wp_crc32c_sse42;
wp_crc32c_kernel wp_crc32c_arm;

static inline uint64_t wp_crc32c_load(const char *data)
{
    uint64_t word = 0;
    memcpy(&word, data, sizeof word);
    return word;
}

// The state after a stride whose CRC from zero is `stride`.
static inline uint32_t wp_crc32c_add_stride(const wp_crc32c *self, uint32_t state, uint32_t stride)
{
    return stride ^ self->after_stride[0][state & 0xFF] ^ self->after_stride[1][state >> 8 & 0xFF] ^
           self->after_stride[2][state >> 16 & 0xFF] ^ self->after_stride[3][state >> 24];
}

#endif
