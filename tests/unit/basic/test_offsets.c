// Offsets in other units than bytes, against a count of one character after another.
#include "fixtures.h"

#include "basic/offsets.h"

#include <stdlib.h>

static void assert_units(wp_text text, wp_unit unit)
{
    wp_span *found = calloc(text.length + 1, sizeof *found);
    wp_span *expected = calloc(text.length + 1, sizeof *expected);
    assert_true(found != NULL && expected != NULL);
    size_t count = 0;
    uint32_t units = 0;
    for (uint32_t index = 0; index < text.length; count++) {
        wp_char next = wp_text_char_at(text, index);
        uint32_t width = unit == WP_UTF16_UNITS && next.size == WP_UTF8_MAX_SIZE ? 2 : 1;
        found[count] = (wp_span){index, index + next.size};
        expected[count] = (wp_span){units, units + width};
        index += next.size;
        units += width;
    }
    wp_finish_spans(&(wp_rules){.dialect = WP_DIALECT_HUGGINGFACE}, text, unit, found, count);
    assert_memory_equal(found, expected, count * sizeof *found);
    assert_int_equal(wp_length_in(unit, text), units);
    free(found);
    free(expected);
}

static void long_texts_are_counted_across_windows(void **state)
{
    (void)state;
    static const char *const characters[] = {"a", "é", "中", "😀"};
    wp_buffer text = {0};
    for (uint64_t seed = 0, round = 0; round < 100; round++, text.length = 0) {
        append_hard_text(&seed, round % 2 == 0 ? 1 : 1000, &text);
        for (size_t count = random_below(&seed, 3000); count > 0; count--) {
            const char *next = characters[random_below(&seed, WP_COUNT_OF(characters))];
            assert_true(wp_buffer_append(&text, next, strlen(next), &(wp_error){0}));
        }
        assert_units(wp_buffer_text(&text), WP_CODE_POINTS);
        assert_units(wp_buffer_text(&text), WP_UTF16_UNITS);
    }
    wp_buffer_free(&text);
}

static void each_byte_that_is_not_utf8_is_a_unit(void **state)
{
    (void)state;
    static const char edges[] =
        "a\x80\x8F\x90\x9F\xA0\xBF\xC0\xC1\xC2\xDF\xE0\xE1\xED\xEF\xF0\xF4\xF5";
    enum { COUNT = sizeof edges - 1, ALL = COUNT * COUNT * COUNT * COUNT };
    for (size_t choice = 0; choice < ALL; choice++) {
        char text[] = "aaaaaaaaaaaaaaaa"; // The four bytes end where a vector does.
        for (size_t i = 12, rest = choice; i < 16; i++, rest /= COUNT) {
            text[i] = edges[rest % COUNT];
        }
        assert_units(wp_text_of(text), WP_UTF16_UNITS);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(long_texts_are_counted_across_windows),
        cmocka_unit_test(each_byte_that_is_not_utf8_is_a_unit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
