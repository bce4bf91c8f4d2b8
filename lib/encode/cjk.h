// Runs of common CJK characters would seldom come again as a whole, so they are not cached. Each
// character is a word of its own, and takes one lookup in a table of those met.
#ifndef WP_ENCODE_CJK_H
#define WP_ENCODE_CJK_H

#include "basic/scan.h"

// Start from zero.
typedef struct wp_cjk_table {
    size_t met_count;
    int32_t ids_plus_one[WP_BASIC_PLANE_SIZE];
} wp_cjk_table;

static inline uint32_t wp_cjk_code(const char *character)
{
    const uint8_t *bytes = (const uint8_t *)character;
    return ((uint32_t)bytes[0] << 12) + ((uint32_t)bytes[1] << 6) + bytes[2] -
           ((0xE0 << 12) + (0x80 << 6) + 0x80);
}

enum { WP_CJK_OVERSHOOT = 8 };

// Writes the ids of `count` characters, at least one, and returns whether the table had them all.
// It may read WP_CJK_OVERSHOOT + 1 characters more, and write WP_CJK_OVERSHOOT ids more.
typedef bool wp_cjk_kernel(const wp_cjk_table *table, const char *characters, size_t count,
                           int32_t *ids);

wp_cjk_kernel wp_cjk_portable;
wp_cjk_kernel wp_cjk_avx2;

// The best kernel for a set of WP_CPU_* bits.
wp_cjk_kernel *wp_cjk_for(unsigned cpu_features);

#endif
