// Many small numbers to protobuf's varints, with no branch on the size of each.
#ifndef WP_OUTPUT_VARINTS_H
#define WP_OUTPUT_VARINTS_H

#include <stddef.h>
#include <stdint.h>

enum {
    WP_SMALL_NUMBER_BITS = 28, // Every id is small: a vocabulary has fewer entries than that.
    WP_MAX_SMALL_VARINT = 4,   // In bytes.
    WP_VARINT_OVERSHOOT = 32,  // The bytes after the last varint that a kernel may overwrite.
};

static inline size_t wp_varints_room(size_t count)
{
    return count * WP_MAX_SMALL_VARINT + WP_VARINT_OVERSHOOT;
}

// Returns the end of the varints. No number is negative, and there are fewer than 2^31.
typedef char *wp_varint_kernel(char *at, const int32_t *numbers, size_t count);

wp_varint_kernel wp_put_varints_portable;
wp_varint_kernel wp_put_varints_avx2;

// The best kernel for a set of WP_CPU_* bits.
wp_varint_kernel *wp_varint_kernel_for(unsigned cpu_features);

#endif
