#include "base/valid_utf8.h"
#include "input/blocks.h"
#include "input/text_file.h"
#include "trickle.h"

#define BYTES(literal)                                                                             \
    {                                                                                              \
        literal, sizeof(literal) - 1                                                               \
    }

static size_t valid_length_by_characters(wp_text text)
{
    size_t at = 0;
    while (at < text.length && wp_text_char_at(text, at).code != WP_INVALID_CHAR) {
        at += wp_text_char_at(text, at).size;
    }
    return at;
}

// Each pair of bytes, followed by 0 to 3 continuations, somewhere in good text.
static void the_vector_check_agrees_with_the_decoder(void **state)
{
    (void)state;
    uint64_t seed = 1;
    for (size_t sample = 0; sample < 4 << 16; sample++) {
        char bytes[200];
        memset(bytes, 'a', sizeof bytes);
        wp_utf8_encode(0x80 + (uint32_t)random_below(&seed, 0xD000),
                       bytes + random_below(&seed, 190));
        size_t at = random_below(&seed, 190);
        bytes[at] = (char)(sample >> 8);
        bytes[at + 1] = (char)sample;
        memset(bytes + at + 2, 0x80, sample >> 16);
        wp_text text = {bytes, sizeof bytes - random_below(&seed, 20)};
        assert_int_equal(wp_utf8_valid_length(text), valid_length_by_characters(text));
    }
}

typedef struct example {
    wp_text stored;
    const char *encoding;
    wp_text text;
} example;

static void check_reading(const example *wanted, size_t most_stored, size_t most_asked)
{
    trickle stored = trickle_of(wanted->stored, most_stored);
    wp_error error;
    wp_text_file *file = NULL;
    assert_true(wp_text_file_wrap(&stored.source, wanted->encoding, &file, &error));
    wp_source *source = wp_text_file_source(file);
    wp_buffer text = {0};
    size_t count = 0;
    do {
        size_t asked = 1 + random_below(&stored.seed, most_asked);
        assert_true(wp_buffer_reserve(&text, asked, &error));
        assert_true(source->read(source, text.data + text.length, asked, &count, &error));
        text.length += count;
    } while (count > 0);
    assert_text_equal(wp_buffer_text(&text), wanted->text);
    wp_buffer_free(&text);
    wp_text_file_close(file);
}

static void check_every_way(const example *wanted)
{
    for (size_t most_stored = 1; most_stored < 100000; most_stored *= 7) {
        check_reading(wanted, most_stored, 3);
        check_reading(wanted, most_stored, 130);
        check_reading(wanted, most_stored, 70000);
    }
}

static void text_is_the_same_however_reads_are_cut(void **state)
{
    (void)state;
    static const example examples[] = {
        {BYTES(""), NULL, BYTES("")},
        {BYTES("\xEF\xBB\xBF"), NULL, BYTES("")},
        {BYTES("\xEF\xBB\xBFé\r\n"), "LATIN1", BYTES("é\r\n")},
        {BYTES("\0\0x😀"), NULL, BYTES("\0\0x😀")},
        {BYTES("caf\xE9 \x93so\x94"), "windows-1252", BYTES("café “so”")},
        {BYTES("\xFF\xFEx\0\x3D\xD8\0\xDE\n\0y\0"), NULL, BYTES("x😀\ny")},
        {BYTES("\xFE\xFF\0x\x20\xAC"), "UTF-16", BYTES("x€")},
        {BYTES("\xFF\xFE\0\0x\0\0\0"), NULL, BYTES("x")},
#ifdef __GLIBC__ // Older releases of musl lack this name.
        {BYTES("\x93\xFA\x96\x7B\\"), "CP932", BYTES("日本\\")},
#endif
        {BYTES("viet"), "CP1258", BYTES("viet")},
    };
    for (size_t i = 0; i < WP_COUNT_OF(examples); i++) {
        check_every_way(&examples[i]);
    }
}

static void a_long_file_is_converted_in_pieces(void **state)
{
    (void)state;
    wp_buffer stored = {0};
    wp_buffer text = {0};
    for (int i = 0; i < 12000; i++) {
        append(&stored, i < 6000 ? "plain text\n" : "na\xEFve \x80\n");
        append(&text, i < 6000 ? "plain text\n" : "naïve €\n");
    }
    check_every_way(&(example){wp_buffer_text(&stored), "CP1252", wp_buffer_text(&text)});
    wp_buffer_free(&stored);
    wp_buffer_free(&text);
}

static void invalid_bytes_are_refused_with_their_place(void **state)
{
    (void)state;
    static const example examples[] = {
        {BYTES("a\nb \xCF\xF0\xE8\xE2\xE5\xF2"), NULL,
         BYTES("in, line 2, column 3: the byte 0xCF")},
        {BYTES("é\xE2\x82"), NULL, BYTES("in, line 1, column 2: the byte 0xE2")},
        {BYTES("\n\xE9\x81z"), "CP1252", BYTES("in, line 2, column 2: this is not CP1252")},
        {BYTES("\xFF\xFEx\0\x3D\xD8y\0"), NULL, BYTES("in, line 1, column 2: this is not UTF-16")},
        {BYTES("\xFF\xFEx\0y"), NULL, BYTES("in, line 1, column 2: this is not UTF-16")},
    };
    for (size_t i = 0; i < WP_COUNT_OF(examples); i++) {
        trickle stored = trickle_of(examples[i].stored, 2);
        wp_error error;
        wp_text_file *file = NULL;
        char text[100];
        size_t count = 0;
        assert_true(wp_text_file_wrap(&stored.source, examples[i].encoding, &file, &error));
        assert_false(wp_source_fill(wp_text_file_source(file), text, sizeof text, &count, &error));
        assert_true(wp_text_starts_with(wp_text_of(error.message), examples[i].text));
        assert_non_null(strstr(error.message, "--encoding"));
        wp_text_file_close(file);
    }
}

static void blocks_hold_whole_lines_and_know_their_place(void **state)
{
    (void)state;
    uint64_t seed = 3;
    wp_error error;
    wp_buffer text = {0};
    for (int i = 0; i < 20000; i++) {
        append(&text, random_below(&seed, 30) == 0 ? "\n" : "x");
    }
    trickle source = trickle_of(wp_buffer_text(&text), 50);
    wp_block_reader reader = {.source = &source.source, .size = 64, .cut = wp_cut_after_line};
    wp_block block = {0};
    size_t at = 0;
    for (size_t line = 1; !reader.ended;) {
        assert_true(wp_block_read(&reader, &block, &error));
        assert_int_equal(block.place.line, line);
        assert_true(block.is_last || block.text.data[block.text.length - 1] == '\n');
        for (size_t i = 0; i < block.text.length; i++, at++) {
            assert_int_equal(block.text.data[i], text.data[at]);
            line += text.data[at] == '\n';
        }
    }
    assert_int_equal(at, text.length);
    wp_block_reader_free(&reader);
    wp_buffer_free(&block.text);
    wp_buffer_free(&text);
}

static void a_typed_line_is_handed_over_without_waiting(void **state)
{
    (void)state;
    trickle typed = trickle_of(wp_text_of("é\n"), 100);
    wp_error error;
    wp_text_file *file = NULL;
    assert_true(wp_text_file_wrap(&typed.source, NULL, &file, &error));
    wp_block_reader reader = {
        .source = wp_text_file_source(file), .size = 4096, .cut = wp_cut_after_line, .eager = true};
    wp_block block = {0};
    assert_true(wp_block_read(&reader, &block, &error));
    assert_text_equal(wp_buffer_text(&block.text), wp_text_of("é\n"));
    assert_int_equal(typed.reads_at_end, 0);
    wp_block_reader_free(&reader);
    wp_buffer_free(&block.text);
    wp_text_file_close(file);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_vector_check_agrees_with_the_decoder),
        cmocka_unit_test(text_is_the_same_however_reads_are_cut),
        cmocka_unit_test(a_long_file_is_converted_in_pieces),
        cmocka_unit_test(invalid_bytes_are_refused_with_their_place),
        cmocka_unit_test(blocks_hold_whole_lines_and_know_their_place),
        cmocka_unit_test(a_typed_line_is_handed_over_without_waiting),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
