// What the fuzz targets share. A target is one file that defines LLVMFuzzerTestOneInput.
#ifndef WP_TESTS_FUZZ_FUZZ_H
#define WP_TESTS_FUZZ_FUZZ_H

#include "base/buffer.h"
#include "base/text.h"

int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#define REQUIRE(condition) ((condition) ? (void)0 : fuzz_fail(__FILE__, __LINE__, #condition))

_Noreturn void fuzz_fail(const char *file, int line, const char *what);

// An input's first line holds switches, one letter each, which its target explains. Samples thus
// stay readable, and one changed byte changes one setting.
typedef struct fuzz_input {
    wp_text switches;
    wp_text body;
} fuzz_input;

fuzz_input fuzz_read_input(const uint8_t *data, size_t size);
bool fuzz_has_switch(const fuzz_input *input, char letter);

// Takes the next of the files in the body, which lines of "====" part. After the last, it is empty.
wp_text fuzz_next_part(fuzz_input *input);

// The content in an allocation of its exact size, so that a sanitizer sees a read past either end.
wp_buffer fuzz_copy(wp_text text);

// Valid UTF-8 with no control character but those in `allowed`.
void fuzz_require_printable(wp_text text, const char *allowed);

// The error blames the input, in one printable line.
void fuzz_require_clear(const wp_error *error);

#endif
