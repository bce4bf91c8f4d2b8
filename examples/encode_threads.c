// Encodes each argument on a thread of its own. All threads share one tokenizer.
//
//     cc encode_threads.c -pthread $(pkg-config --cflags --libs wordpiece) -o encode_threads
//     ./encode_threads "Hello, world!" "Unaffable."
#include <wordpiece/wordpiece.h>

#include <pthread.h>
#include <stdio.h>
#include <string.h>

enum {
    MAX_THREADS = 64,
    MAX_LENGTH = 128,
};

typedef struct request {
    const wp_tokenizer *tokenizer;
    const char *text;
    size_t length;
    int32_t ids[MAX_LENGTH];
    wp_error error;
} request;

static void *serve(void *argument)
{
    request *self = argument;
    wp_text text = {self->text, strlen(self->text)};
    wp_encode_options options = {
        .size = sizeof options,
        .truncation = WP_TRUNCATE_LONGEST_FIRST,
        .max_length = MAX_LENGTH,
    };

    // A server would keep the encoder for as long as the thread lives.
    wp_encoder *encoder = NULL;
    const wp_encoding *encoding = NULL;
    if (wp_encoder_new(self->tokenizer, &encoder, &self->error) == WP_OK &&
        wp_encode(encoder, text, &options, &encoding, &self->error) == WP_OK) {
        self->length = encoding->length;
        memcpy(self->ids, encoding->ids, encoding->length * sizeof *encoding->ids);
    }
    wp_encoder_free(encoder);
    return NULL;
}

static bool print_result(const request *done)
{
    if (done->error.status != WP_OK) {
        (void)fprintf(stderr, "%s\n", done->error.message);
        return false;
    }
    for (size_t i = 0; i < done->length; i++) {
        printf("%d%c", done->ids[i], i + 1 < done->length ? ' ' : '\n');
    }
    return true;
}

int main(int argc, char **argv)
{
    wp_tokenizer *tokenizer = NULL;
    wp_error error;
    if (wp_tokenizer_load("bert-base-uncased", NULL, &tokenizer, &error) != WP_OK) {
        (void)fprintf(stderr, "%s\n", error.message);
        return 1;
    }

    static request requests[MAX_THREADS];
    pthread_t threads[MAX_THREADS];
    int started = 0;
    for (; started < argc - 1 && started < MAX_THREADS; started++) {
        requests[started] = (request){.tokenizer = tokenizer, .text = argv[started + 1]};
        if (pthread_create(&threads[started], NULL, serve, &requests[started]) != 0) {
            break;
        }
    }
    bool ok = started == argc - 1;
    for (int i = 0; i < started; i++) {
        pthread_join(threads[i], NULL);
        ok = print_result(&requests[i]) && ok;
    }
    wp_tokenizer_free(tokenizer);
    return ok ? 0 : 1;
}
