#include "str_utf8.h"

#include "base/cpu.h"
#include "base/utf8.h"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

enum {
    BLOCK = WP_PY_UTF8_BLOCK, // The code points that are converted together,
    SLICE = 4096,             // and those that are read together.
};

// ---- The arena

// The header of one allocation in a chain of ever larger ones.
struct wp_py_arena {
    wp_py_arena *previous;
    size_t size; // With this header,
    size_t used; // as is this.
};

void *wp_py_arena_allocate(wp_py_arena **arena, size_t size)
{
    enum { ALIGNMENT = _Alignof(void *), LARGEST_STEP = 32 << 20 };
    wp_py_arena *last = *arena;
    size_t start = last == NULL ? 0 : (last->used + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    if (last == NULL || size > SIZE_MAX / 2 || start + size > last->size) {
        start = sizeof *last;
        size_t total =
            wp_max(start + size, last == NULL ? 0 : wp_min(2 * last->size, LARGEST_STEP));
        wp_py_arena *next = size <= SIZE_MAX / 2 ? malloc(total) : NULL;
        if (next == NULL) {
            PyErr_NoMemory();
            return NULL;
        }
        *next = (wp_py_arena){.previous = last, .size = total};
        *arena = next;
    }
    (*arena)->used = start + size;
    return (char *)*arena + start;
}

void wp_py_arena_free(wp_py_arena *arena)
{
    while (arena != NULL) {
        wp_py_arena *previous = arena->previous;
        free(arena);
        arena = previous;
    }
}

void wp_py_arena_clear(wp_py_arena *arena)
{
    if (arena != NULL) {
        wp_py_arena_free(arena->previous);
        *arena = (wp_py_arena){.size = arena->size, .used = sizeof *arena};
    }
}

// ---- Conversion

// UTF-8 has no lone surrogates. U+FFFD is deleted by both dialects, and keeps later offsets right.
static inline int32_t without_surrogate(Py_UCS4 code)
{
    return (code & ~0x7FFU) == 0xD800 ? 0xFFFD : (int32_t)code;
}

// The first loop has no branch, so compilers make it vectors. The second stores four bytes and
// keeps those that count.
static char *put_basic_plane(char *at, const Py_UCS4 *codes)
{
    int32_t sequences[BLOCK];
    int32_t sizes[BLOCK];
#pragma GCC unroll 1
    for (size_t i = 0; i < BLOCK; i++) {
        int32_t code = without_surrogate(codes[i]);
        int32_t of_two = 0x80C0 | code >> 6 | (code & 0x3F) << 8;
        int32_t of_three = 0x8080E0 | code >> 12 | (code << 2 & 0x3F00) | (code & 0x3F) << 16;
        int32_t has_second = -(code >= 0x80); // All bits, if there is such a byte.
        int32_t has_third = -(code >= 0x800);
        sequences[i] = code ^ ((code ^ of_two) & has_second) ^ ((of_two ^ of_three) & has_third);
        sizes[i] = 1 - has_second - has_third;
    }
    for (size_t i = 0; i < BLOCK; i++) {
        memcpy(at, &sequences[i], sizeof sequences[i]);
        at += sizes[i];
    }
    return at;
}

static inline Py_UCS4 bits_of_any(const Py_UCS4 *codes)
{
    Py_UCS4 bits = 0;
#pragma GCC unroll 1
    for (size_t i = 0; i < BLOCK; i++) {
        bits |= codes[i];
    }
    return bits;
}

// Writes a byte for each code point, and returns whether all are ASCII.
static inline bool put_ascii(char *restrict at, const Py_UCS4 *restrict codes)
{
#ifdef __SSE2__ // Compilers miss that narrowing with saturation is the test as well.
    const __m128i *quarters = (const __m128i *)codes;
    __m128i bytes = _mm_packus_epi16(_mm_packs_epi32(quarters[0], quarters[1]),
                                     _mm_packs_epi32(quarters[2], quarters[3]));
    memcpy(at, &bytes, sizeof bytes);
    return _mm_movemask_epi8(bytes) == 0;
#else
    for (size_t i = 0; i < BLOCK; i++) {
        at[i] = (char)codes[i];
    }
    return bits_of_any(codes) < 0x80;
#endif
}

char *wp_py_put_block(char *at, const Py_UCS4 *codes)
{
    if (put_ascii(at, codes)) {
        return at + BLOCK;
    }
    if (bits_of_any(codes) <= 0xFFFF) {
        return put_basic_plane(at, codes);
    }
    for (size_t i = 0; i < BLOCK; i++) {
        at += wp_utf8_encode((uint32_t)without_surrogate(codes[i]), at);
    }
    return at;
}

static char *put_blocks(char *at, const Py_UCS4 *codes, size_t count)
{
    for (size_t done = 0; done < count; done += BLOCK) {
        at = wp_py_put_block(at, codes + done);
    }
    return at;
}

static wp_py_utf8_kernel *kernel = put_blocks;

// Returns the end of what it wrote, or NULL. It may overwrite BLOCK * WP_UTF8_MAX_SIZE bytes more.
static char *put_slice(char *at, PyObject *str, Py_ssize_t start, Py_ssize_t count)
{
    _Alignas(WP_CACHE_LINE) Py_UCS4 codes[SLICE + BLOCK];
    PyObject *slice = PyUnicode_Substring(str, start, start + count); // The str itself, if whole.
    bool was_read = slice != NULL && PyUnicode_AsUCS4(slice, codes, SLICE, false) != NULL;
    Py_XDECREF(slice);
    if (!was_read) {
        return NULL;
    }
    memset(codes + count, 0, BLOCK * sizeof *codes);
    size_t padding = (BLOCK - (size_t)count % BLOCK) % BLOCK; // Zeros, which take a byte each.
    return kernel(at, codes, (size_t)count + padding) - padding;
}

static bool convert(PyObject *str, wp_py_arena **arena, wp_text *text)
{
    Py_ssize_t length = PyUnicode_GetLength(str);
    char *start = length < 0
                      ? NULL
                      : wp_py_arena_allocate(arena, ((size_t)length + BLOCK) * WP_UTF8_MAX_SIZE);
    if (start == NULL) {
        return false;
    }
    char *end = start;
    for (Py_ssize_t done = 0; done < length; done += SLICE) {
        end = put_slice(end, str, done, length - done < SLICE ? length - done : SLICE);
        if (end == NULL) {
            return false;
        }
    }
    *text = (wp_text){start, (size_t)(end - start)};
    (*arena)->used = (size_t)(end - (char *)*arena); // Gives back the rest.
    return true;
}

// The stable ABI has this test only as a method, and calling that by name would cost more than
// tokenizing a short text.
static PyCFunction str_isascii;

bool wp_py_utf8_init(void)
{
#ifdef __x86_64__
    if (wp_cpu_features() & WP_CPU_AVX2) {
        kernel = wp_py_utf8_avx2();
    }
#endif
    PyObject *str = PyUnicode_FromString("");
    PyObject *method = str == NULL ? NULL : PyObject_GetAttrString(str, "isascii");
    if (method != NULL && PyCFunction_Check(method) &&
        PyCFunction_GetFlags(method) == METH_NOARGS) {
        str_isascii = PyCFunction_GetFunction(method);
    }
    Py_XDECREF(method);
    Py_XDECREF(str);
    return !PyErr_Occurred();
}

// Where the method is of another kind, every str is converted, which is only slower.
static bool is_known_ascii(PyObject *str)
{
    PyObject *answer = str_isascii == NULL ? NULL : str_isascii(str, NULL);
    bool is_ascii = answer == Py_True;
    Py_XDECREF(answer);
    return is_ascii;
}

bool wp_py_utf8(PyObject *str, wp_py_arena **arena, wp_text *text)
{
    if (!is_known_ascii(str)) {
        return convert(str, arena, text);
    }
    Py_ssize_t length = 0;
    text->data = PyUnicode_AsUTF8AndSize(str, &length);
    text->length = (size_t)length;
    return text->data != NULL;
}
