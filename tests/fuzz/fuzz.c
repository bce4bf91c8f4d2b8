#include "fuzz.h"

#include <stdio.h>
#include <stdlib.h>
#ifdef __linux__
#include <sys/prctl.h>
#endif

// NOLINTNEXTLINE(readability-non-const-parameter): libFuzzer fixes the signature.
int LLVMFuzzerInitialize(int *argc, char ***argv)
{
    (void)argc;
    (void)argv;
#ifdef __linux__
    // Clearing huge pages for each new encoder would take longer than all the rest of a run.
    (void)prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0);
#endif
    return 0;
}

void fuzz_fail(const char *file, int line, const char *what)
{
    (void)fprintf(stderr, "%s:%d: failed: %s\n", file, line, what);
    abort();
}

static wp_text take_until(wp_text *rest, const char *separator)
{
    wp_text whole = *rest;
    const char *found = memmem(whole.data, whole.length, separator, strlen(separator));
    size_t end = found == NULL ? whole.length : (size_t)(found - whole.data);
    *rest = wp_text_slice(whole, wp_min(end + strlen(separator), whole.length), whole.length);
    return wp_text_slice(whole, 0, end);
}

fuzz_input fuzz_read_input(const uint8_t *data, size_t size)
{
    fuzz_input input = {.body = {(const char *)data, size}};
    input.switches = take_until(&input.body, "\n");
    return input;
}

bool fuzz_has_switch(const fuzz_input *input, char letter)
{
    return memchr(input->switches.data, letter, input->switches.length) != NULL;
}

wp_text fuzz_next_part(fuzz_input *input)
{
    return take_until(&input->body, "\n====\n");
}

wp_buffer fuzz_copy(wp_text text)
{
    char *data = malloc(wp_max(text.length, 1));
    REQUIRE(data != NULL);
    if (text.length > 0) {
        memcpy(data, text.data, text.length);
    }
    return (wp_buffer){data, text.length, text.length};
}

void fuzz_require_printable(wp_text text, const char *allowed)
{
    for (size_t index = 0; index < text.length;) {
        wp_char next = wp_text_char_at(text, index);
        REQUIRE(next.code != WP_INVALID_CHAR);
        REQUIRE(!wp_is_control(next.code) ||
                memchr(allowed, (int)next.code, strlen(allowed)) != NULL);
        index += next.size;
    }
}

void fuzz_require_clear(const wp_error *error)
{
    if (error->status < WP_ERROR_ARGUMENT || error->status > WP_ERROR_NOT_FOUND) {
        fuzz_fail(__FILE__, __LINE__, error->message);
    }
    REQUIRE(error->message[0] != '\0');
    fuzz_require_printable(wp_text_of(error->message), "");
}
