#include "fixtures.h"

#include "basic/sieve.h"
#include "basic/splitter.h"

static uint32_t char_entries[WP_BASIC_PLANE_SIZE];

static wp_char_cache new_chars(wp_rules rules)
{
    memset(char_entries, 0, sizeof char_entries);
    return (wp_char_cache){.rules = rules, .entries = char_entries};
}

// Up to twelve characters of a text that is not empty.
static wp_text random_excerpt(uint64_t *seed, wp_text text)
{
    size_t start = random_below(seed, text.length);
    while (wp_utf8_is_continuation(text.data[start])) {
        start--;
    }
    size_t end = start;
    for (size_t count = 1 + random_below(seed, 12); count > 0 && end < text.length; count--) {
        end += wp_text_char_at(text, end).size;
    }
    return wp_text_slice(text, start, end);
}

static void any_part_of_the_normalized_text_is_found(void **state)
{
    (void)state;
    uint64_t seed = 1;
    wp_buffer text = {0};
    wp_normalized_text normalized = {0};
    for (unsigned switches = 0; switches < 32; switches++) {
        wp_rules rules = {
            .dialect = switches & 1 ? WP_DIALECT_BERT : WP_DIALECT_HUGGINGFACE,
            .clean = switches & 2,
            .lower_case = switches & 4,
            .strip_accents = switches & 8,
            .split_cjk = switches & 16,
        };
        wp_splitter splitter = {.chars = new_chars(rules)};
        for (int round = 0; round < 1000; round++, text.length = 0) {
            append_hard_text(&seed, 12, &text);
            assert_true(
                wp_normalize_text(&splitter, wp_buffer_text(&text), &normalized, &(wp_error){0}));
            if (normalized.bytes.length > 0) {
                wp_sieve sieve;
                wp_sieve_init(&sieve);
                wp_sieve_add(&sieve, random_excerpt(&seed, wp_buffer_text(&normalized.bytes)));
                assert_true(wp_sieve_may_match(&sieve, &splitter.chars, wp_buffer_text(&text)));
            }
        }
        wp_splitter_free(&splitter);
    }
    wp_normalized_text_free(&normalized);
    wp_buffer_free(&text);
}

static void near_misses_are_sifted_out(void **state)
{
    (void)state;
    wp_char_cache chars = new_chars((wp_rules){.clean = true, .lower_case = true});
    wp_sieve sieve;
    wp_sieve_init(&sieve);
    wp_sieve_add(&sieve, wp_text_of("covid-19"));
    wp_sieve_add(&sieve, wp_text_of("c++"));
    assert_false(wp_sieve_may_match(&sieve, &chars, wp_text_of("++ COVID 19 – covid-20, c+ c")));
    assert_true(wp_sieve_may_match(&sieve, &chars, wp_text_of("the spread of CO\u00ADVID-19 in")));
    assert_true(wp_sieve_may_match(&sieve, &chars, wp_text_of("C++")));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_part_of_the_normalized_text_is_found),
        cmocka_unit_test(near_misses_are_sifted_out),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
