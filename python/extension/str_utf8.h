// The UTF-8 of Python's strs. With PyUnicode_AsUTF8AndSize for all of them, encode_flat takes 10%
// longer on news in 18 languages (one thread, new strs), and each str keeps a copy for its life.
#ifndef WP_PYTHON_STR_UTF8_H
#define WP_PYTHON_STR_UTF8_H

#include "binding.h"

// Memory that never moves, is aligned for pointers, and is freed all at once. NULL is empty.
typedef struct wp_py_arena wp_py_arena;

void *wp_py_arena_allocate(wp_py_arena **arena, size_t size);
void wp_py_arena_free(wp_py_arena *arena);

// Drops the content, but keeps the latest allocation for what comes next.
void wp_py_arena_clear(wp_py_arena *arena);

// Call it once, before wp_py_utf8.
bool wp_py_utf8_init(void);

// An ASCII str is its own UTF-8, so the text lasts only as long as both the str and the arena.
bool wp_py_utf8(PyObject *str, wp_py_arena **arena, wp_text *text);

// A kernel converts whole blocks of so many code points, and returns the end of their UTF-8. It may
// write four bytes for each.
enum { WP_PY_UTF8_BLOCK = 16 };
typedef char *wp_py_utf8_kernel(char *at, const Py_UCS4 *codes, size_t count);

// One block, in portable code.
char *wp_py_put_block(char *at, const Py_UCS4 *codes);

// Fills the kernel's table, so call it once.
wp_py_utf8_kernel *wp_py_utf8_avx2(void);

#endif
