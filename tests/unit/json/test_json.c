// tests/command/test_readers.py compares whole documents with Python's reading of them.
#include "base/number.h"
#include "input/json_stream.h"
#include "input/trickle.h"
#include "json/writer.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static wp_json parser_on(const char *text, wp_error *error)
{
    wp_json json = {0};
    wp_json_start(&json, wp_text_of(text), wp_place_start("in"), error);
    return json;
}

static void errors_name_the_line_the_column_and_the_cause(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"", "line 1, column 1: expected a JSON value, but the JSON ends here"},
        {"[1,\n \"é\" 2]", "line 2, column 6: expected `,` or `]`, found `2]`"},
        {"[1,]", "line 1, column 4: expected a JSON value, found `]`"},
        {"{'a': 1}", "line 1, column 2: expected a key in double quotes, found `'a': 1}`"},
        {"{\"a\" 1}", "line 1, column 6: expected `:`, found `1}`"},
        {"[01]", "line 1, column 2: expected a JSON value, found `01]`"},
        {"[\"ab", "line 1, column 2: the JSON ends inside the string that starts here"},
        {"[\"a\nb\"]", "line 1, column 2: this string has no closing quote on its line"},
        {"\"\\u12G4\"", "line 1, column 2: expected four hexadecimal digits after \\u"},
        {"1 x", "line 1, column 3: expected the end of the JSON, found `x`"},
    };
    for (size_t i = 0; i < WP_COUNT_OF(cases); i++) {
        wp_error error;
        wp_json json = parser_on(cases[i][0], &error);
        assert_false(wp_json_skip(&json) && wp_json_finish(&json));
        assert_false(wp_json_element(&json) || wp_json_skip(&json) || wp_json_finish(&json));
        assert_int_equal(error.status, WP_ERROR_DATA);
        assert_string_equal(error.message + strlen("in, "), cases[i][1]);
    }
}

static void a_failed_step_stops_the_parser_and_keeps_its_error(void **state)
{
    (void)state;
    wp_error error;
    wp_json json = parser_on("[1, 2]", &error);
    assert_true(wp_json_enter(&json, WP_JSON_ARRAY) && wp_json_element(&json));
    assert_false(wp_fail_memory(&error) || wp_json_stop(&json));
    assert_false(wp_json_skip(&json) || wp_json_element(&json));
    assert_int_equal(error.status, WP_ERROR_MEMORY);
}

static void lone_surrogates_are_replaced_and_counted(void **state)
{
    (void)state;
    wp_error error;
    wp_json json = parser_on("\"a\\ud83d\\u0062\\ude00\\ud83d\\ud83d\\ude00\\ud83d\"", &error);
    wp_text text;
    assert_true(wp_json_string(&json, &text));
    assert_text_equal(text, wp_text_of("a\uFFFDb\uFFFD\uFFFD😀\uFFFD"));
    assert_int_equal(json.lone_surrogates, 4);
    wp_json_free(&json);
}

static void strings_outlive_later_reads_and_a_return(void **state)
{
    (void)state;
    wp_error error;
    wp_json json = parser_on("\"a\\tb\" \"c\\nd\"", &error);
    wp_json_cursor start = json.cursor;
    wp_text texts[3];
    assert_true(wp_json_string(&json, &texts[0]) && wp_json_string(&json, &texts[1]));
    json.cursor = start;
    assert_true(wp_json_string(&json, &texts[2]));
    assert_text_equal(texts[0], wp_text_of("a\tb"));
    assert_text_equal(texts[1], wp_text_of("c\nd"));
    assert_text_equal(texts[2], texts[0]);
    wp_json_free(&json);
}

static void integers_keep_all_64_bits(void **state)
{
    (void)state;
    wp_error error;
    wp_json json =
        parser_on("-9223372036854775808 9223372036854775807 3.0 9223372036854775808", &error);
    const int64_t expected[] = {INT64_MIN, INT64_MAX, 3};
    int64_t value = 0;
    for (size_t i = 0; i < WP_COUNT_OF(expected); i++) {
        assert_true(wp_json_integer(&json, &value));
        assert_true(value == expected[i]);
    }
    assert_false(wp_json_integer(&json, &value));
}

static void short_decimals_are_rounded_as_by_strtod(void **state)
{
    (void)state;
    uint64_t seed = 1;
    for (int i = 0; i < 100000; i++) {
        char text[80];
        unsigned long long whole = random_next(&seed) >> (24 + random_below(&seed, 40));
        unsigned long long fraction = random_next(&seed) >> (24 + random_below(&seed, 40));
        (void)snprintf(text, sizeof text, "%llu.%03llu", whole, fraction);
        double value = 0;
        assert_true(wp_parse_double(wp_text_of(text), &value));
        assert_true(value == strtod(text, NULL));
    }
}

static void a_far_digit_breaks_a_tie(void **state)
{
    (void)state;
    char text[1000];
    double value = 0;
    (void)snprintf(text, sizeof text, "9007199254740993.%0900d", 0);
    assert_true(wp_parse_double(wp_text_of(text), &value) && value == 9007199254740992.0);
    (void)snprintf(text, sizeof text, "9007199254740993.%0900d", 1);
    assert_true(wp_parse_double(wp_text_of(text), &value) && value == 9007199254740994.0);
}

static void numbers_are_plain_decimals(void **state)
{
    (void)state;
    static const char *const refused[] = {"",    "-",   ".",  " 1",  "1 ",    "0x10",
                                          "nan", "inf", "1e", "1,5", "1.2.3", "1-2"};
    int64_t integer = 0;
    double real = 0;
    for (size_t i = 0; i < WP_COUNT_OF(refused); i++) {
        assert_false(wp_parse_integer(wp_text_of(refused[i]), &integer));
        assert_false(wp_parse_double(wp_text_of(refused[i]), &real));
    }
    assert_true(wp_parse_integer(wp_text_of("-000000000000000000000000012"), &integer));
    assert_int_equal(integer, -12);
    assert_false(wp_parse_integer(wp_text_of("1000000000000000000000000"), &integer));
    assert_true(wp_parse_double(wp_text_of(".5e99999999999999999999"), &real) && isinf(real));
    assert_true(wp_parse_double(wp_text_of(".5e-99999999999999999999"), &real) && real == 0);
}

static void numbers_are_written_as_by_python(void **state)
{
    (void)state;
    const double reals[] = {-0.0, 1e-5, 1e-4, 1e15, 1e16, 0.1 + 0.2, 0x1p-24, 5e-324};
    const int64_t integers[] = {0, 10, -1, INT64_MAX};
    wp_error error;
    wp_buffer out = {0};
    wp_json_writer writer = {.out = &out, .error = &error, .is_compact = true};
    wp_json_begin_array(&writer);
    for (size_t i = 0; i < WP_COUNT_OF(reals); i++) {
        wp_json_put_double(&writer, reals[i]);
    }
    wp_json_put_integers(&writer, integers, WP_COUNT_OF(integers));
    wp_json_end_array(&writer);
    assert_true(wp_json_end_document(&writer));
    assert_text_equal(wp_buffer_text(&out),
                      wp_text_of("[-0.0,1e-05,0.0001,1000000000000000.0,1e+16,0.30000000000000004,"
                                 "5.960464477539063e-08,5e-324,[0,10,-1,9223372036854775807]]\n"));
    wp_buffer_free(&out);
}

static bool cut_rows(wp_text text, size_t most, wp_json_batch *batch, wp_error *error)
{
    trickle source = trickle_of(text, most);
    wp_json_stream *stream = NULL;
    assert_true(wp_json_stream_new(&source.source, &stream, error));
    bool ok = wp_json_stream_rows(stream, SIZE_MAX, batch, error);
    wp_json_stream_free(stream);
    return ok;
}

static void nesting_is_limited_across_the_stream_and_the_parser(void **state)
{
    (void)state;
    for (size_t depth = WP_JSON_MAX_DEPTH; depth <= WP_JSON_MAX_DEPTH + 100; depth++) {
        char text[2 * (WP_JSON_MAX_DEPTH + 100)];
        memset(text, '[', depth);
        memset(text + depth, ']', depth);
        wp_error error = {0};
        wp_json_batch batch = {0};
        cut_rows((wp_text){text, 2 * depth}, 7, &batch, &error);
        wp_json_batch_blame(&batch, &error);
        assert_int_equal(error.status, depth == WP_JSON_MAX_DEPTH ? WP_OK : WP_ERROR_LIMIT);
        wp_json_batch_free(&batch);
    }
}

static void append_tricky_string(wp_buffer *text, uint64_t *seed)
{
    static const char *const parts[] = {"\\\\", "\\\\", "\\\"", "]", "}", "[", "{", "é", "word "};
    append(text, "\"");
    for (size_t left = random_below(seed, 90); left > 0; left--) {
        append(text, parts[random_below(seed, WP_COUNT_OF(parts))]);
    }
    append(text, "\"");
}

static void the_stream_cuts_the_same_values_however_it_is_read(void **state)
{
    (void)state;
    enum { ROWS = 1500 };
    static size_t starts[ROWS + 1];
    uint64_t seed = 2;
    wp_buffer text = {0};
    for (size_t i = 0; i < ROWS; i++) {
        append(&text, i % 3 == 0 ? "" : "{\"a\": [");
        append_tricky_string(&text, &seed);
        append(&text, i % 3 == 0 ? "\n" : ", {}]}\n");
        starts[i + 1] = text.length;
    }
    for (size_t most = 1; most < 1000000; most *= 30) {
        wp_error error;
        wp_json_batch batch = {0};
        assert_true(cut_rows(wp_buffer_text(&text), most, &batch, &error));
        assert_int_equal(batch.count, ROWS);
        for (size_t i = 0; i < ROWS; i++) {
            wp_json_value value = batch.values[i];
            assert_text_equal((wp_text){batch.text.data + value.offset, value.length},
                              wp_text_slice(wp_buffer_text(&text), starts[i], starts[i + 1] - 1));
            assert_int_equal(value.place.line, i + 1);
        }
        wp_json_batch_free(&batch);
    }
    wp_buffer_free(&text);
}

static void a_lost_quote_is_blamed_on_its_own_row(void **state)
{
    (void)state;
    wp_error error;
    wp_json_batch batch = {0};
    assert_false(cut_rows(wp_text_of("{\"a\": \"b}\n{\"}\": \"c\"}\n"), 5, &batch, &error));
    assert_string_equal(error.message,
                        "in, line 1, column 7: this string has no closing quote on its line");
    wp_json_batch_free(&batch);
}

static void the_stream_returns_to_its_mark(void **state)
{
    (void)state;
    trickle source = trickle_of(wp_text_of("\n {\"a\":\n[1, 2], \"b\\n\" : 3}"), 2);
    wp_error error;
    wp_json_stream *stream = NULL;
    wp_json_type type = WP_JSON_INVALID;
    assert_true(wp_json_stream_new(&source.source, &stream, &error));
    assert_true(wp_json_stream_peek(stream, &type, &error));
    for (int pass = 0; pass < 2; pass++) {
        wp_text key;
        bool found = false;
        assert_int_equal(wp_json_stream_place(stream).line, 2);
        wp_json_stream_mark(stream);
        assert_true(wp_json_stream_enter(stream, type, &error));
        assert_true(wp_json_stream_member(stream, &key, &found, &error) &&
                    wp_json_stream_skip(stream, &error));
        assert_true(wp_json_stream_member(stream, &key, &found, &error) && found);
        assert_text_equal(key, wp_text_of("b\n"));
        wp_json_stream_return_to_mark(stream);
    }
    wp_json_stream_free(stream);
}

static void written_json_is_valid_and_safe_to_print(void **state)
{
    (void)state;
    wp_error error;
    wp_buffer out = {0};
    wp_json_writer writer = {.out = &out, .error = &error, .indent = 1};
    wp_json_begin_object(&writer);
    wp_json_begin_array(wp_json_key(&writer, "\x1b[2J\xc2\x9b\xff"));
    wp_json_put_double(&writer, NAN);
    wp_json_put_float(&writer, 0.1F);
    wp_json_put_integer(&writer, INT64_MIN);
    wp_json_begin_array(&writer);
    wp_json_end_array(&writer);
    wp_json_end_array(&writer);
    wp_json_end_object(&writer);
    assert_true(wp_json_end_document(&writer));
    assert_text_equal(wp_buffer_text(&out),
                      wp_text_of("{\n \"\\u001b[2J\\u009b\\ufffd\": [\n  null,\n  0.1,\n"
                                 "  -9223372036854775808,\n  []\n ]\n}\n"));
    wp_buffer_free(&out);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(errors_name_the_line_the_column_and_the_cause),
        cmocka_unit_test(a_failed_step_stops_the_parser_and_keeps_its_error),
        cmocka_unit_test(lone_surrogates_are_replaced_and_counted),
        cmocka_unit_test(strings_outlive_later_reads_and_a_return),
        cmocka_unit_test(integers_keep_all_64_bits),
        cmocka_unit_test(short_decimals_are_rounded_as_by_strtod),
        cmocka_unit_test(a_far_digit_breaks_a_tie),
        cmocka_unit_test(numbers_are_plain_decimals),
        cmocka_unit_test(numbers_are_written_as_by_python),
        cmocka_unit_test(nesting_is_limited_across_the_stream_and_the_parser),
        cmocka_unit_test(the_stream_cuts_the_same_values_however_it_is_read),
        cmocka_unit_test(a_lost_quote_is_blamed_on_its_own_row),
        cmocka_unit_test(the_stream_returns_to_its_mark),
        cmocka_unit_test(written_json_is_valid_and_safe_to_print),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
