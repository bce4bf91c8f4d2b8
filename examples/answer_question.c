// Answers a question from a context: windows to a model, and its logits back to text.
//
//     cc answer_question.c $(pkg-config --cflags --libs wordpiece) -o answer_question
//     ./answer_question "When was it built?" "The bridge was built in 1932, of steel."
#include <wordpiece/wordpiece.h>

#include <stdio.h>
#include <string.h>

enum {
    MAX_WINDOWS = 16,
    LENGTH = 384,
};

static int64_t input_ids[MAX_WINDOWS][LENGTH];
static int64_t token_type_ids[MAX_WINDOWS][LENGTH];
static int64_t attention_mask[MAX_WINDOWS][LENGTH];
static float start_logits[MAX_WINDOWS][LENGTH];
static float end_logits[MAX_WINDOWS][LENGTH];

// Call your inference engine here. This toy model thinks that every answer is a number.
static void run_model(const wp_tokenizer *tokenizer, size_t windows)
{
    for (size_t row = 0; row < windows; row++) {
        for (size_t column = 0; column < LENGTH; column++) {
            wp_text token = wp_tokenizer_token(tokenizer, (int32_t)input_ids[row][column]);
            bool is_number = token.length > 0 && token.data[0] >= '0' && token.data[0] <= '9';
            start_logits[row][column] = end_logits[row][column] = is_number ? 8.0F : 0.0F;
        }
    }
}

static bool answer(const wp_tokenizer *tokenizer, wp_qa *qa, wp_text question, wp_text context,
                   wp_error *error)
{
    wp_qa_options options = {.size = sizeof options, .max_length = LENGTH};
    wp_qa_shape shape;
    wp_tensors tensors = {
        .size = sizeof tensors,
        .type = WP_INT64,
        .rows = MAX_WINDOWS,
        .columns = LENGTH,
        .ids = input_ids,
        .type_ids = token_type_ids,
        .attention_mask = attention_mask,
    };
    if (wp_qa_encode(qa, question, context, &options, &shape, error) != WP_OK ||
        wp_qa_fill(qa, &tensors, error) != WP_OK) {
        return false;
    }

    run_model(tokenizer, shape.rows);

    wp_logits logits = {sizeof logits, shape.rows, LENGTH, start_logits[0], end_logits[0]};
    const wp_answers *answers = NULL;
    if (wp_qa_answer(qa, &logits, &answers, error) != WP_OK) {
        return false;
    }
    const wp_answer *best = answers->best;
    printf("\"%.*s\" at bytes %u to %u, with probability %.2f\n", (int)best->text.length,
           best->text.data, best->span.start, best->span.end, best->probability);
    return true;
}

int main(int argc, char **argv)
{
    if (argc != 3) {
        (void)fputs("usage: answer_question QUESTION CONTEXT\n", stderr);
        return 2;
    }
    wp_text question = {argv[1], strlen(argv[1])};
    wp_text context = {argv[2], strlen(argv[2])};

    wp_tokenizer *tokenizer = NULL;
    wp_qa *qa = NULL;
    wp_error error;
    bool ok = wp_tokenizer_load("bert-base-uncased", NULL, &tokenizer, &error) == WP_OK &&
              wp_qa_new(tokenizer, &qa, &error) == WP_OK &&
              answer(tokenizer, qa, question, context, &error);
    if (!ok) {
        (void)fprintf(stderr, "%s\n", error.message);
    }
    wp_qa_free(qa);
    wp_tokenizer_free(tokenizer);
    return ok ? 0 : 1;
}
