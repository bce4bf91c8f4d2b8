#include "testing.h"

#include "base/pipeline.h"

enum { BATCHES = 500, WORKERS = 7 };

typedef struct job {
    size_t taken;
    size_t held[WORKERS];
    size_t written[BATCHES];
    size_t written_count;
    size_t first_bad;
} job;

static bool take_number(void *context, size_t worker, bool *done, wp_error *error)
{
    (void)error;
    job *self = context;
    *done = self->taken == BATCHES;
    self->held[worker] = self->taken++;
    return true;
}

static bool check_number(void *context, size_t worker, wp_error *error)
{
    const job *self = context;
    return self->held[worker] < self->first_bad ||
           wp_fail(error, WP_ERROR_DATA, "bad batch %zu", self->held[worker]);
}

static bool write_number(void *context, size_t worker, wp_error *error)
{
    (void)error;
    job *self = context;
    self->written[self->written_count++] = self->held[worker];
    return true;
}

static bool run_and_expect_order(size_t first_bad, size_t threads, wp_error *error)
{
    job self = {.first_bad = first_bad};
    wp_pipeline pipeline = {&self, take_number, {{check_number, false}, {write_number, true}}};
    bool succeeded = wp_pipeline_run(&pipeline, threads, error);
    assert_int_equal(self.written_count, first_bad);
    for (size_t i = 0; i < self.written_count; i++) {
        assert_int_equal(self.written[i], i);
    }
    return succeeded;
}

static void ordered_steps_keep_the_order(void **state)
{
    (void)state;
    wp_error error;
    for (size_t threads = 1; threads <= WORKERS; threads++) {
        assert_true(run_and_expect_order(BATCHES, threads, &error));
    }
}

static void the_first_bad_batch_gives_the_error(void **state)
{
    (void)state;
    wp_error error;
    for (size_t threads = 1; threads <= WORKERS; threads++) {
        assert_false(run_and_expect_order(123, threads, &error));
        assert_string_equal(error.message, "bad batch 123");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ordered_steps_keep_the_order),
        cmocka_unit_test(the_first_bad_batch_gives_the_error),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
