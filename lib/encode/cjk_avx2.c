#include "encode/cjk.h"

#include "base/buffer.h"
#include "base/cpu.h"

#include <immintrin.h>

enum { GROUP = WP_CJK_OVERSHOOT };

// Whatever the bytes are, each code has 16 bits, and so lies within the table.
WP_AVX2 static inline __m256i decode(const char *characters)
{
    const __m128i last_byte_first =
        _mm_setr_epi8(2, 1, 0, -1, 5, 4, 3, -1, 8, 7, 6, -1, 11, 10, 9, -1);
    __m256i halves = _mm256_loadu2_m128i((const __m128i *)(characters + GROUP / 2 * WP_CJK_SIZE),
                                         (const __m128i *)characters);
    __m256i bytes = _mm256_shuffle_epi8(halves, _mm256_broadcastsi128_si256(last_byte_first));
    return (bytes & _mm256_set1_epi32(0x3F)) |
           _mm256_srli_epi32(bytes & _mm256_set1_epi32(0x3F00), 2) |
           _mm256_srli_epi32(bytes & _mm256_set1_epi32(0x0F0000), 4);
}

WP_AVX2 bool wp_cjk_avx2(const wp_cjk_table *table, const char *characters, size_t count,
                         int32_t *ids)
{
    typedef uint32_t code_vector __attribute__((vector_size(32)));
    const int32_t *known = table->ids_plus_one;
    unsigned unknown = 0;
    for (size_t i = 0; i < count; i += GROUP) {
        code_vector codes = (code_vector)decode(characters + i * WP_CJK_SIZE);
        // A gather is no faster, and many times slower on CPUs whose microcode guards it.
        __m256i found =
            _mm256_setr_epi32(known[codes[0]], known[codes[1]], known[codes[2]], known[codes[3]],
                              known[codes[4]], known[codes[5]], known[codes[6]], known[codes[7]]);
        found = _mm256_sub_epi32(found, _mm256_set1_epi32(1));
        _mm256_storeu_si256((__m256i *)(ids + i), found);
        unknown |= _bzhi_u32((unsigned)_mm256_movemask_ps((__m256)found),
                             (unsigned)wp_min(count - i, GROUP));
    }
    return unknown == 0;
}
