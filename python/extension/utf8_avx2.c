// The twin of put_blocks in utf8.c. Each code point's bytes are made in its own 32 bits, and a
// shuffle from a table closes the gaps between four of them.
#include "str_utf8.h"

#ifdef __x86_64__
#include "base/cpu.h"

#include <immintrin.h>

// An index has a bit for each of four code points with a second byte, and then one for a third.
static uint8_t shuffles[256][16];

static inline WP_AVX2 __m256i each(int32_t value)
{
    return _mm256_set1_epi32(value);
}

static inline WP_AVX2 char *put_four(char *at, __m128i sequences, unsigned index)
{
    __m128i shuffle = _mm_loadu_si128((const __m128i *)shuffles[index]);
    _mm_storeu_si128((__m128i *)at, _mm_shuffle_epi8(sequences, shuffle));
    return at + 4 + __builtin_popcount(index);
}

static inline WP_AVX2 char *put_eight(char *at, __m256i codes)
{
    __m256i surrogates = _mm256_cmpeq_epi32(codes & each(0xF800), each(0xD800));
    codes = _mm256_blendv_epi8(codes, each(0xFFFD), surrogates);
    __m256i last = codes & each(0x3F);
    __m256i of_two = each(0x80C0) | _mm256_srli_epi32(codes, 6) | _mm256_slli_epi32(last, 8);
    __m256i of_three = each(0x8080E0) | _mm256_srli_epi32(codes, 12) |
                       (_mm256_slli_epi32(codes, 2) & each(0x3F00)) | _mm256_slli_epi32(last, 16);
    __m256i has_second = _mm256_cmpgt_epi32(codes, each(0x7F));
    __m256i has_third = _mm256_cmpgt_epi32(codes, each(0x7FF));
    __m256i sequences =
        _mm256_blendv_epi8(_mm256_blendv_epi8(codes, of_two, has_second), of_three, has_third);
    unsigned seconds = (unsigned)_mm256_movemask_ps(_mm256_castsi256_ps(has_second));
    unsigned thirds = (unsigned)_mm256_movemask_ps(_mm256_castsi256_ps(has_third));
    at = put_four(at, _mm256_castsi256_si128(sequences), (seconds & 0xF) | (thirds & 0xF) << 4);
    return put_four(at, _mm256_extracti128_si256(sequences, 1), seconds >> 4 | (thirds & 0xF0));
}

static WP_AVX2 char *put_blocks(char *at, const Py_UCS4 *codes, size_t count)
{
    for (size_t done = 0; done < count; done += WP_PY_UTF8_BLOCK) {
        __m256i first = _mm256_loadu_si256((const __m256i *)(codes + done));
        __m256i second = _mm256_loadu_si256((const __m256i *)(codes + done + 8));
        if (_mm256_testz_si256(first | second, each(~0x7F))) {
            __m256i halves = _mm256_permute4x64_epi64(_mm256_packs_epi32(first, second), 0xD8);
            _mm_storeu_si128((__m128i *)at, _mm_packus_epi16(_mm256_castsi256_si128(halves),
                                                             _mm256_extracti128_si256(halves, 1)));
            at += WP_PY_UTF8_BLOCK;
        } else if (_mm256_testz_si256(first | second, each(~0xFFFF))) {
            at = put_eight(put_eight(at, first), second);
        } else {
            at = wp_py_put_block(at, codes + done);
        }
    }
    return at;
}

wp_py_utf8_kernel *wp_py_utf8_avx2(void)
{
    for (unsigned index = 0; index < WP_COUNT_OF(shuffles); index++) {
        uint8_t *next = shuffles[index];
        for (unsigned code = 0; code < 4; code++) {
            unsigned size = 1 + (index >> code & 1) + (index >> (4 + code) & 1);
            for (unsigned byte = 0; byte < size; byte++) {
                *next++ = (uint8_t)(4 * code + byte);
            }
        }
    }
    return put_blocks;
}
#endif
