// For library.py: times wp_encode on each line of standard input, and prints the nanoseconds,
// which include reading the clock, and then the ids. --offsets asks for those too.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <wordpiece/wordpiece.h>

static long long nanoseconds(void)
{
    struct timespec now = {0};
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000000000LL + now.tv_nsec;
}

static wp_status time_queries(wp_encoder *encoder, const wp_encode_options *options,
                              wp_error *error)
{
    char *line = NULL;
    size_t capacity = 0;
    wp_status status = WP_OK;
    for (ssize_t length = 0; status == WP_OK && (length = getline(&line, &capacity, stdin)) > 0;) {
        const wp_encoding *encoding = NULL;
        long long start = nanoseconds();
        status = wp_encode(encoder, (wp_text){line, (size_t)length - 1}, options, &encoding, error);
        printf("%lld", nanoseconds() - start);
        for (size_t i = 0; status == WP_OK && i < encoding->length; i++) {
            printf(" %d", (int)encoding->ids[i]);
        }
        printf("\n");
    }
    free(line);
    return status;
}

// Fewer than one call in a thousand then follows a system call, which the peers' loop has none of.
static bool enlarge_buffers(void)
{
    static char buffers[2][1 << 18];
    return setvbuf(stdin, buffers[0], _IOFBF, sizeof buffers[0]) == 0 &&
           setvbuf(stdout, buffers[1], _IOFBF, sizeof buffers[1]) == 0;
}

int main(int argc, char **argv)
{
    if (!enlarge_buffers()) {
        return EXIT_FAILURE;
    }
    wp_tokenizer_options options = {.size = sizeof options, .dialect = WP_DIALECT_HUGGINGFACE};
    bool wants_offsets = argc > 1 && strcmp(argv[1], "--offsets") == 0;
    wp_encode_options offsets = {.size = sizeof offsets, .offsets = WP_CODE_POINTS};
    wp_tokenizer *tokenizer = NULL;
    wp_encoder *encoder = NULL;
    wp_error error;
    bool timed = wp_tokenizer_load("bert-base-uncased", &options, &tokenizer, &error) == WP_OK &&
                 wp_encoder_new(tokenizer, &encoder, &error) == WP_OK &&
                 time_queries(encoder, wants_offsets ? &offsets : NULL, &error) == WP_OK;
    if (!timed) {
        (void)fprintf(stderr, "%s\n", error.message);
    }
    wp_encoder_free(encoder);
    wp_tokenizer_free(tokenizer);
    return timed && fflush(stdout) == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
