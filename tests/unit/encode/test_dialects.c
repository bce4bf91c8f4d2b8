// The rules of the two dialects, by example.
#include "fixtures.h"

#include <stdlib.h>

static const char vocab[] =
    "[PAD]\n[UNK]\n[CLS]\n[SEP]\n[MASK]\na\n##a\nb\n##b\ne\n##e\nE\né\ni\n=\n.\n"
    "[\n]\nsep\nα\n##σ\n##ς\n中\n##中\nᄒ\n##ᅡ\n##ᆫ\n😀\n##\uE000\n"
    "##\U0001D165\n##\U0001D16D\n";

static void expect(wp_tokenizer_options options, const char *text, wp_unit unit, const char *tokens)
{
    model opened = open_model(vocab, options);
    assert_encodes(opened, wp_text_of(text), unit, tokens);
    close_model(opened);
}

static const wp_tokenizer_options bert = {.dialect = WP_DIALECT_BERT};
static const wp_tokenizer_options huggingface = {.dialect = WP_DIALECT_HUGGINGFACE};

static void both_dialects_normalize_before_they_split(void **state)
{
    (void)state;
    for (int i = 0; i < 2; i++) {
        wp_tokenizer_options options = i == 0 ? bert : huggingface;
        expect(options, "Éa\u200Db\u2028a≠b İ", WP_NO_OFFSETS, "e ##a ##b a = b i");
        expect(options, "a中b 한 ax", WP_NO_OFFSETS, "a 中 b ᄒ ##ᅡ ##ᆫ [UNK]");
        expect(options, "a\U0001D16D\u0301\U0001D165", WP_NO_OFFSETS,
               "a ##\U0001D165 ##\U0001D16D");
        expect(options, "a\U0001D16D\u034F\U0001D165", WP_NO_OFFSETS,
               "a ##\U0001D16D ##\U0001D165");
    }
}

static void the_dialects_differ(void **state)
{
    (void)state;
    expect(bert, "ΑΣ ΑΣ.Α ΑΣ. Α", WP_NO_OFFSETS, "α ##ς α ##σ . α α ##ς . α");
    expect(huggingface, "ΑΣ", WP_NO_OFFSETS, "α ##σ");
    expect(bert, "a\uE000 a[SEP]b", WP_NO_OFFSETS, "a ##\uE000 a [ sep ] b");
    expect(huggingface, "a\uE000 a[SEP]b", WP_NO_OFFSETS, "a a [SEP] b");
    expect(bert, "a\U0002B820", WP_NO_OFFSETS, "a [UNK]");
    expect(huggingface, "a\U0002B820", WP_NO_OFFSETS, "[UNK]");
    expect(bert, "e\u0301 =\u0338", WP_BYTES, "e:0-3/0 =:4-7/1");
    expect(huggingface, "e\u0301 =\u0338", WP_BYTES, "e:0-1/0 =:4-5/1");
}

static void each_rule_can_be_set_alone(void **state)
{
    (void)state;
    expect((wp_tokenizer_options){.strip_accents = WP_OFF}, "É", WP_NO_OFFSETS, "é");
    expect((wp_tokenizer_options){.lower_case = WP_OFF, .strip_accents = WP_ON}, "É", WP_NO_OFFSETS,
           "E");
    expect((wp_tokenizer_options){.split_cjk = WP_OFF}, "a中", WP_NO_OFFSETS, "a ##中");
    expect((wp_tokenizer_options){.split_special_tokens = WP_OFF}, "[SEP]", WP_NO_OFFSETS, "[SEP]");
    expect((wp_tokenizer_options){.max_word_length = 2}, "ab 한 abab", WP_CODE_POINTS,
           "a:0-1/0 ##b:1-2/0 [UNK]:3-4/1 [UNK]:5-9/2");
}

static void offsets_come_in_three_units(void **state)
{
    (void)state;
    expect(bert, "😀 하 éb", WP_BYTES, "😀:0-4/0 ᄒ:5-8/1 ##ᅡ:5-8/1 e:9-11/2 ##b:11-12/2");
    expect(bert, "😀 하 éb", WP_CODE_POINTS, "😀:0-1/0 ᄒ:2-3/1 ##ᅡ:2-3/1 e:4-5/2 ##b:5-6/2");
    expect(bert, "😀 하 éb", WP_UTF16_UNITS, "😀:0-2/0 ᄒ:3-4/1 ##ᅡ:3-4/1 e:5-6/2 ##b:6-7/2");
}

static void bad_bytes_swallow_no_neighbour(void **state)
{
    (void)state;
    static const char text[] = "\xE4"
                               "a\xF0\x9F"
                               "b\0a \xC0\xAE\xED\xA0\x80\xE4\xB8中\xE4";
    model opened = open_model(vocab, bert);
    assert_encodes(opened, (wp_text){text, sizeof text - 1}, WP_CODE_POINTS,
                   "a:1-2/0 ##b:4-5/0 ##a:6-7/0 中:15-16/1");
    assert_encodes(opened, (wp_text){0}, WP_BYTES, "");
    close_model(opened);
}

static void a_huge_word_is_one_unknown(void **state)
{
    (void)state;
    enum { SIZE = 1000000 };
    char *text = malloc(SIZE);
    assert_non_null(text);
    memset(text, 'a', SIZE);
    model opened = open_model(vocab, bert);
    assert_encodes(opened, (wp_text){text, SIZE}, WP_BYTES, "[UNK]:0-1000000/0");
    assert_encodes(opened, (wp_text){text, 201}, WP_BYTES, "[UNK]:0-201/0");
    const wp_encoding *encoding = NULL;
    assert_int_equal(wp_encode(opened.encoder, (wp_text){text, 200}, NULL, &encoding, NULL), WP_OK);
    assert_int_equal(encoding->length, 202);
    close_model(opened);
    free(text);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(both_dialects_normalize_before_they_split),
        cmocka_unit_test(the_dialects_differ),
        cmocka_unit_test(each_rule_can_be_set_alone),
        cmocka_unit_test(offsets_come_in_three_units),
        cmocka_unit_test(bad_bytes_swallow_no_neighbour),
        cmocka_unit_test(a_huge_word_is_one_unknown),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
