// Runs real commands on files in a temporary folder, which becomes the working directory.
#ifndef WP_TESTS_FUZZ_JOBS_H
#define WP_TESTS_FUZZ_JOBS_H

#include "fuzz.h"

// It is set if the input has the switch, or always for ALWAYS. A later value replaces an earlier
// one. A flag with no name is an operand, and one with no value ends the list.
typedef struct fuzz_flag {
    char letter;
    const char *name;
    const char *value;
} fuzz_flag;

#define ALWAYS '\0'

void fuzz_write_file(const char *name, wp_text content);

// Whatever the input, all that the command says must be printable and an error must be clear. Of
// what it leaves in the folder "out", JSON must be valid and records must pass `inspect`.
void fuzz_run(const char *command, const fuzz_flag *flags, const fuzz_input *input);

// The same for a converter that reads the file "input". Besides its own flags: p predicts in place
// of training, j, n and z choose a format, 3 shards, 4 pads, ! is strict, and h is a dialect.
void fuzz_convert(const char *command, const fuzz_flag *flags, const fuzz_input *input);

#endif
