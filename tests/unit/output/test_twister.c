#include "testing.h"

#include "output/twister.h"

enum { MOST_ITEMS = 300 };

// The values are those of Python's random.Random(12345).
static void draws_are_pythons(void **state)
{
    (void)state;
    wp_twister random;
    wp_twister_seed(&random, 12345);
    const double first_fraction = 0.41661987254534116;
    assert_false(wp_twister_is_below(wp_twister_peek(&random), first_fraction));
    assert_true(wp_twister_is_below(wp_twister_peek(&random), nextafter(first_fraction, 1)));
    assert_int_equal(wp_twister_word(&random), 1789368711);
    assert_int_equal(wp_twister_word(&random), 3146859322);

    wp_twister_seed(&random, 12345);
    uint64_t items[] = {0, 1, 2, 3, 4};
    const uint64_t expected[] = {4, 2, 1, 0, 3};
    wp_twister_shuffle(&random, items, 5);
    assert_memory_equal(items, expected, sizeof items);
}

// Both generators go on from trial to trial, so each must also use up the same outputs.
static void the_front_is_that_of_a_whole_shuffle(void **state)
{
    (void)state;
    wp_twister for_whole;
    wp_twister for_front;
    wp_twister_seed(&for_whole, 7);
    wp_twister_seed(&for_front, 7);
    uint64_t seed = 1;
    for (size_t trial = 0; trial < 5000; trial++) {
        uint32_t count = (uint32_t)random_below(&seed, MOST_ITEMS + 1);
        uint32_t wanted = (uint32_t)random_below(&seed, trial % 2 == 0 ? 4 : count + 2);
        uint64_t whole[MOST_ITEMS] = {0};
        uint32_t front[2 * MOST_ITEMS] = {0};
        for (uint32_t i = 0; i < count; i++) {
            whole[i] = front[i] = i;
        }
        wp_twister_shuffle(&for_whole, whole, count);
        wp_twister_shuffle_front(&for_front, front, count, wanted);
        for (uint32_t i = 0; i < wanted && i < count; i++) {
            assert_int_equal(front[i], whole[i]);
        }
        assert_int_equal(wp_twister_word(&for_front), wp_twister_word(&for_whole));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(draws_are_pythons),
        cmocka_unit_test(the_front_is_that_of_a_whole_shuffle),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
