#include "base/text.h"
#include "testing.h"

#include <wordpiece/qa.h>

#include <math.h>
#include <pthread.h>

enum {
    ROWS = 2,
    COLUMNS = 8,
    THREADS = 8,
};

static const wp_qa_options small = {
    .size = sizeof small, .max_length = COLUMNS, .overlap = 1, .offsets = WP_UTF16_UNITS};
static const char context[] = "\xF0\x9F\x98\x80 a b c d e";
static const float peaked[ROWS * COLUMNS] = {[COLUMNS + 4] = 5};
static const wp_logits logits = {sizeof logits, ROWS, COLUMNS, peaked, peaked};

static int set_up(void **state)
{
    return (int)wp_tokenizer_load(NULL, NULL, (wp_tokenizer **)state, NULL);
}

static int tear_down(void **state)
{
    wp_tokenizer_free(*state);
    return 0;
}

static wp_status ask(wp_qa *qa, const char *text, const wp_qa_options *options)
{
    wp_qa_shape shape;
    return wp_qa_encode(qa, wp_text_of("q"), wp_text_of(text), options, &shape, NULL);
}

static void windows_fill_tensors_and_failures_are_survived(void **state)
{
    const int32_t expected[ROWS][COLUMNS] = {{101, 1053, 102, 100, 1037, 1038, 1039, 102},
                                             {101, 1053, 102, 1039, 1040, 1041, 102, 0}};
    int32_t ids[ROWS][COLUMNS];
    wp_tensors tensors = {sizeof tensors, WP_INT32, 1, COLUMNS, .ids = ids};
    const wp_answers *answers = NULL;
    wp_qa *qa = NULL;
    assert_int_equal(wp_qa_new(*state, &qa, NULL), WP_OK);
    assert_int_equal(ask(qa, context, &(wp_qa_options){sizeof small, .max_length = 4}),
                     WP_ERROR_ARGUMENT);
    assert_int_equal(wp_qa_answer(qa, &logits, &answers, NULL), WP_ERROR_ARGUMENT);
    assert_int_equal(ask(qa, context, &small), WP_OK);
    assert_int_equal(wp_qa_fill(qa, &tensors, NULL), WP_ERROR_BUFFER_TOO_SMALL);
    tensors.rows = ROWS;
    assert_int_equal(wp_qa_fill(qa, &tensors, NULL), WP_OK);
    assert_memory_equal(ids, expected, sizeof ids);

    wp_logits one_row = {sizeof one_row, 1, COLUMNS, peaked, peaked};
    assert_int_equal(ask(qa, "", NULL), WP_OK);
    assert_int_equal(wp_qa_answer(qa, &logits, &answers, NULL), WP_ERROR_ARGUMENT);
    assert_int_equal(wp_qa_answer(qa, &one_row, &answers, NULL), WP_OK);
    assert_true(answers->best->text.length == 0 && isinf(answers->no_answer_score));
    wp_qa_free(qa);
}

static void a_context_may_not_need_more_windows_than_the_cap(void **state)
{
    wp_qa *qa = NULL;
    assert_int_equal(wp_qa_new(*state, &qa, NULL), WP_OK);
    wp_qa_options options = small;
    options.max_windows = ROWS;
    assert_int_equal(ask(qa, context, &options), WP_OK);
    options.max_windows = ROWS - 1;
    assert_int_equal(ask(qa, context, &options), WP_ERROR_LIMIT);
    const wp_answers *answers = NULL;
    assert_int_equal(wp_qa_answer(qa, &logits, &answers, NULL), WP_ERROR_ARGUMENT);
    options.size = offsetof(wp_qa_options, max_windows); // As in a program built for 0.1.0.
    assert_int_equal(ask(qa, context, &options), WP_OK);
    wp_qa_free(qa);
}

// Returns NULL after a wrong answer.
static void *serve(void *tokenizer)
{
    wp_qa *qa = NULL;
    bool ok = wp_qa_new(tokenizer, &qa, NULL) == WP_OK;
    for (int i = 0; ok && i < 200; i++) {
        const wp_answers *answers = NULL;
        ok = ask(qa, context, &small) == WP_OK &&
             wp_qa_answer(qa, &logits, &answers, NULL) == WP_OK &&
             wp_text_is(answers->best->text, "d") && answers->best->span.start == 9 &&
             answers->no_answer_score == -10;
    }
    wp_qa_free(qa);
    return ok ? tokenizer : NULL;
}

static void eight_threads_share_a_tokenizer(void **state)
{
    pthread_t threads[THREADS];
    for (size_t i = 0; i < THREADS; i++) {
        assert_int_equal(pthread_create(&threads[i], NULL, serve, *state), 0);
    }
    for (size_t i = 0; i < THREADS; i++) {
        void *result = NULL;
        assert_int_equal(pthread_join(threads[i], &result), 0);
        assert_non_null(result);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(windows_fill_tensors_and_failures_are_survived),
        cmocka_unit_test(a_context_may_not_need_more_windows_than_the_cap),
        cmocka_unit_test(eight_threads_share_a_tokenizer),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
