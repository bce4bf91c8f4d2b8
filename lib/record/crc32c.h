// CRC32C (Castagnoli), which guards TFRecord records, the files of a manifest and bucket objects.
#ifndef WP_RECORD_CRC32C_H
#define WP_RECORD_CRC32C_H

#include <wordpiece/base.h>

// The kernel for this CPU, and its tables: 12 KB that take microseconds to fill. Threads may share
// one, and there is nothing to free.
typedef struct wp_crc32c wp_crc32c;

// Runs the bare shift register, without the inversions at both ends.
typedef uint32_t wp_crc32c_kernel(const wp_crc32c *self, uint32_t state, const char *data,
                                  size_t size);

struct wp_crc32c {
    wp_crc32c_kernel *kernel;
    uint32_t after_zeros[8][256];  // [n][byte]: the state after that byte and n zero bytes.
    uint32_t after_stride[4][256]; // [i][byte]: byte i of a state, after a stride of zero bytes.
    uint32_t powers[64];           // [i]: the factor that 2^i zero bytes multiply a state by.
};

// `features` is wp_cpu_features(), or a part of it.
void wp_crc32c_init(wp_crc32c *self, unsigned features);

// The CRC of some bytes followed by `data`, given the CRC of those bytes. That of none is 0.
static inline uint32_t wp_crc32c_extend(const wp_crc32c *self, uint32_t crc, const void *data,
                                        size_t size)
{
    return ~self->kernel(self, ~crc, data, size);
}

// The CRC of two runs of bytes joined, from the CRC of each. It costs as much as hashing a few
// kilobytes, so combine batches and not records.
uint32_t wp_crc32c_combine(const wp_crc32c *self, uint32_t first, uint32_t second,
                           uint64_t second_size);

#endif
