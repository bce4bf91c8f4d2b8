// A state is a polynomial over GF(2), with x^0 in its highest bit. Hashing a zero byte multiplies
// it by x^8, modulo the CRC's polynomial.
#include "record/crc32c_kernels.h"

#include "base/buffer.h"
#include "base/cpu.h"

#define POLYNOMIAL 0x82F63B78U
#define ONE 0x80000000U

static uint32_t times_x(uint32_t value)
{
    return value >> 1 ^ (POLYNOMIAL & -(value & 1));
}

static uint32_t multiply(uint32_t left, uint32_t right)
{
    uint32_t product = 0;
    for (; left != 0; left <<= 1) {
        product ^= right & -(left >> 31);
        right = times_x(right);
    }
    return product;
}

static uint32_t skip_zeros(const wp_crc32c *self, uint32_t state, uint64_t count)
{
    for (; count != 0; count &= count - 1) {
        state = multiply(state, self->powers[__builtin_ctzll(count)]);
    }
    return state;
}

// Tabulates where `zeros` zero bytes take each value of the state's lowest byte. That map is
// linear, so the entries follow from those of the eight single bits.
static void fill_table(const wp_crc32c *self, uint32_t table[256], size_t zeros)
{
    table[0] = 0;
    for (uint32_t bit = 1; bit < 256; bit <<= 1) {
        uint32_t image = skip_zeros(self, bit, zeros);
        for (uint32_t lower = 0; lower < bit; lower++) {
            table[bit | lower] = image ^ table[lower];
        }
    }
}

// Eight bytes at a time, each looked up by its distance from the end of the eight.
static uint32_t portable_kernel(const wp_crc32c *self, uint32_t state, const char *data,
                                size_t size)
{
    for (; size >= 8; size -= 8, data += 8) {
        uint64_t word = wp_crc32c_load(data) ^ state;
        state = 0;
#pragma GCC unroll 8
        for (size_t i = 0; i < 8; i++) {
            state ^= self->after_zeros[7 - i][word >> 8 * i & 0xFF];
        }
    }
    for (size_t i = 0; i < size; i++) {
        state = state >> 8 ^ self->after_zeros[0][(state ^ (uint8_t)data[i]) & 0xFF];
    }
    return state;
}

void wp_crc32c_init(wp_crc32c *self, unsigned features)
{
    self->powers[0] = ONE >> 8;
    for (size_t i = 1; i < WP_COUNT_OF(self->powers); i++) {
        self->powers[i] = multiply(self->powers[i - 1], self->powers[i - 1]);
    }
    for (size_t i = 0; i < WP_COUNT_OF(self->after_zeros); i++) {
        fill_table(self, self->after_zeros[i], 1 + i);
    }
    // It takes i zero bytes to shift byte i down to the lowest.
    for (size_t i = 0; i < WP_COUNT_OF(self->after_stride); i++) {
        fill_table(self, self->after_stride[i], WP_CRC32C_STRIDE - i);
    }

    self->kernel = portable_kernel;
    if (features & WP_CPU_CRC32C) {
#if defined(__x86_64__)
        self->kernel = wp_crc32c_sse42;
#elif defined(__aarch64__)
        self->kernel = wp_crc32c_arm;
#endif
    }
}

uint32_t wp_crc32c_combine(const wp_crc32c *self, uint32_t first, uint32_t second,
                           uint64_t second_size)
{
    return skip_zeros(self, first, second_size) ^ second;
}
