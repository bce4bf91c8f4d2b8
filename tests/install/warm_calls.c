// Prints how many allocations a first round of calls makes, and how many a second does.
#include <wordpiece/wordpiece.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static size_t allocations;

// These stand in for glibc's own. NOLINTBEGIN(readability-*)
void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *memory, size_t size);

void *malloc(size_t size)
{
    allocations++;
    return __libc_malloc(size);
}

void *calloc(size_t count, size_t size)
{
    allocations++;
    return __libc_calloc(count, size);
}

void *realloc(void *memory, size_t size)
{
    allocations++;
    return __libc_realloc(memory, size);
}
// NOLINTEND(readability-*)

static bool serve(wp_encoder *encoder, wp_qa *qa, const char *line)
{
    enum {
        LENGTH = 384
    };
    static int32_t ids[LENGTH];
    static const float zeros[LENGTH];
    wp_text text = {line, strlen(line)};
    wp_tensors tensors = {sizeof tensors, WP_INT32, 1, LENGTH, .ids = ids};
    wp_logits logits = {sizeof logits, 1, LENGTH, zeros, zeros};
    const wp_encoding *encoding = NULL;
    const wp_answers *answers = NULL;
    wp_qa_shape shape;
    return wp_encode(encoder, text, NULL, &encoding, NULL) == WP_OK &&
           wp_qa_encode(qa, text, text, NULL, &shape, NULL) == WP_OK &&
           wp_qa_fill(qa, &tensors, NULL) == WP_OK &&
           wp_qa_answer(qa, &logits, &answers, NULL) == WP_OK;
}

int main(void)
{
    wp_tokenizer *tokenizer = NULL;
    wp_encoder *encoder = NULL;
    wp_qa *qa = NULL;
    bool ok = wp_tokenizer_load(NULL, NULL, &tokenizer, NULL) == WP_OK &&
              wp_encoder_new(tokenizer, &encoder, NULL) == WP_OK &&
              wp_qa_new(tokenizer, &qa, NULL) == WP_OK &&
              serve(encoder, qa, "The first caf\xC3\xA9, and by far the longest, is unaffable.");
    size_t cold = allocations;
    ok = ok && serve(encoder, qa, "Other w\xC3\xB6rds follow.");
    printf("%zu %zu\n", cold, allocations - cold);
    wp_qa_free(qa);
    wp_encoder_free(encoder);
    wp_tokenizer_free(tokenizer);
    return ok ? 0 : 1;
}
