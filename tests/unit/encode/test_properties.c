// Seeded properties of the tokenizer, on hard text and random vocabularies.
#include "fixtures.h"
#include "naive.h"

#include "basic/normalize.h"
#include "basic/offsets.h"
#include "encode/stage.h"
#include "encode/tokens.h"

#include <stdlib.h>

// Few letters make tokens that overlap in every way, which is what tries the failure links.
static model open_random_model(uint64_t *seed, wp_dialect dialect)
{
    static const char *const letters[] = {"a", "a",  "b",  "b",  "c", "e",          "σ",
                                          "ς", "ᄒ", "ᅡ", "中", ".", "\U0001D165", "\U0001D16D"};
    wp_buffer vocab = {0};
    wp_error error;
    assert_true(wp_buffer_printf(&vocab, &error, "[UNK]\n[CLS]\n[SEP]\n"));
    for (size_t count = 1 + random_below(seed, 300); count > 0; count--) {
        assert_true(wp_buffer_printf(&vocab, &error, "%s", random_below(seed, 3) == 0 ? "" : "##"));
        size_t alphabet = random_below(seed, 2) == 0 ? 5 : WP_COUNT_OF(letters);
        for (size_t length = 1 + random_below(seed, 1 + random_below(seed, 7)); length > 0;
             length--) {
            assert_true(
                wp_buffer_printf(&vocab, &error, "%s", letters[random_below(seed, alphabet)]));
        }
        assert_true(wp_buffer_printf(&vocab, &error, "\n"));
    }
    wp_tokenizer_options options = {.dialect = dialect};
    options.lower_case = (wp_switch)random_below(seed, 3);
    options.strip_accents = (wp_switch)random_below(seed, 3);
    options.split_cjk = (wp_switch)random_below(seed, 3);
    options.max_word_length = (uint32_t)random_below(seed, 40);
    model opened = open_model(vocab.data, options);
    wp_buffer_free(&vocab);
    return opened;
}

static void tokenize(model opened, wp_text text, wp_unit unit, wp_tokens *tokens)
{
    wp_error error;
    tokens->count = 0;
    tokens->unit = unit;
    assert_true(wp_tokenize(opened.encoder, &text, 1, tokens, NULL, &error));
}

static void assert_naive(model opened, wp_text text, wp_unit unit)
{
    int32_t *expected = calloc(text.length + 1, sizeof *expected);
    assert_non_null(expected);
    wp_tokens found = {0};
    tokenize(opened, text, unit, &found);
    assert_int_equal(found.count, naive_tokenize(opened.tokenizer, text, expected));
    assert_memory_equal(found.ids, expected, found.count * sizeof *expected);
    wp_tokens_free(&found);
    free(expected);
}

static void the_fast_tokenizer_equals_a_naive_one(void **state)
{
    (void)state;
    uint64_t seed = 1;
    wp_buffer text = {0};
    wp_error error;
    for (int round = 0; round < 150; round++) {
        model opened = round < 2 ? open_model(round == 0 ? "bert-base-uncased"
                                                         : "bert-base-multilingual-cased",
                                              (wp_tokenizer_options){0})
                                 : open_random_model(&seed, WP_DIALECT_BERT);
        for (int i = 0; i < 40; i++, text.length = 0) {
            append_hard_text(&seed, i == 0 ? 2000 : 60, &text);
            for (size_t count = random_below(&seed, 200); count > 0; count--) {
                assert_true(
                    wp_buffer_append(&text, &"aaabbbc "[random_below(&seed, 8)], 1, &error));
            }
            assert_naive(opened, wp_buffer_text(&text),
                         i > 20 && i % 2 == 0 ? WP_BYTES : WP_NO_OFFSETS);
        }
        close_model(opened);
    }
    wp_buffer_free(&text);
}

static void a_cache_that_overflows_stays_right(void **state)
{
    (void)state;
    uint64_t seed = 2;
    model opened = open_model("bert-base-uncased", (wp_tokenizer_options){0});
    enum { SIZE = 3 << 20, SAMPLE = 20000 };
    char *text = malloc(SIZE);
    assert_non_null(text);
    for (size_t i = 0; i < SIZE; i++) {
        text[i] = (char)(i % 19 == 0 ? ' ' : 'a' + random_below(&seed, 26));
    }
    wp_tokens tokens = {0};
    tokenize(opened, (wp_text){text, SIZE}, WP_BYTES, &tokens);
    assert_naive(opened, (wp_text){text, SAMPLE}, WP_BYTES);
    assert_naive(opened, (wp_text){text + SIZE - SAMPLE, SAMPLE}, WP_NO_OFFSETS);
    wp_tokens_free(&tokens);
    free(text);
    close_model(opened);
}

static void assert_ordered(const wp_tokens *tokens, size_t length)
{
    for (size_t i = 0; i < tokens->count; i++) {
        assert_true(tokens->spans[i].start < tokens->spans[i].end &&
                    tokens->spans[i].end <= length);
        assert_true(i == 0 || tokens->spans[i - 1].start <= tokens->spans[i].start);
        assert_true(i == 0 || tokens->spans[i - 1].end <= tokens->spans[i].end);
        int32_t word_before = i == 0 ? -1 : tokens->words[i - 1];
        assert_in_range(tokens->words[i] - word_before, i == 0, 1);
    }
}

static void assert_part(const wp_tokens *whole, size_t first, const wp_tokens *part, size_t shift)
{
    assert_true(first + part->count <= whole->count);
    for (size_t i = 0; i < part->count; i++) {
        assert_int_equal(part->ids[i], whole->ids[first + i]);
        assert_int_equal(part->spans[i].start + shift, whole->spans[first + i].start);
        assert_int_equal(part->spans[i].end + shift, whole->spans[first + i].end);
    }
}

static const char with_added_tokens[] =
    "{\"normalizer\": {\"type\": \"BertNormalizer\"}, \"pre_tokenizer\": {\"type\": "
    "\"BertPreTokenizer\"},\n"
    "\"model\": {\"vocab\": {\"[UNK]\": 0, \"[CLS]\": 1, \"[SEP]\": 2, \"a\": 3, \"##b\": 4}}, "
    "\"added_tokens\": [\n"
    "{\"content\": \"[SEP]\", \"special\": true, \"lstrip\": true}, {\"content\": \"a.\"}, "
    "{\"content\": \"하\"},\n"
    "{\"content\": \"c\", \"normalized\": false, \"single_word\": true}, {\"content\": \"'#\", "
    "\"rstrip\": true}]}";

static void offsets_are_ordered_and_cuts_change_nothing(void **state)
{
    (void)state;
    uint64_t seed = 3;
    wp_buffer buffer = {0};
    wp_tokens whole = {0};
    wp_tokens part = {0};
    size_t cuts = 0;
    for (int round = 0; round < 60; round++) {
        wp_dialect dialect = round % 2 == 0 ? WP_DIALECT_BERT : WP_DIALECT_HUGGINGFACE;
        model opened =
            round < 10 ? open_model(with_added_tokens, (wp_tokenizer_options){.dialect = dialect})
                       : open_random_model(&seed, dialect);
        for (int i = 0; i < 100; i++, buffer.length = 0) {
            append_hard_text(&seed, 80, &buffer);
            wp_text text = wp_buffer_text(&buffer);
            wp_unit unit = (wp_unit)(WP_BYTES + random_below(&seed, 3));
            tokenize(opened, text, unit, &whole);
            assert_ordered(&whole, wp_length_in(unit, text));

            size_t cut = wp_last_cut(opened.tokenizer,
                                     wp_text_slice(text, 0, random_below(&seed, text.length + 1)));
            tokenize(opened, wp_text_slice(text, 0, cut), unit, &part);
            assert_part(&whole, 0, &part, 0);
            size_t first = part.count;
            tokenize(opened, wp_text_slice(text, cut, text.length), unit, &part);
            assert_part(&whole, first, &part, wp_length_in(unit, wp_text_slice(text, 0, cut)));
            assert_int_equal(first + part.count, whole.count);
            cuts += cut > 0;
        }
        close_model(opened);
    }
    assert_true(cuts > 3000);
    wp_tokens_free(&whole);
    wp_tokens_free(&part);
    wp_buffer_free(&buffer);
}

// Spaces make the word a text that is not short, and add no token.
static void assert_word(model opened, wp_text word, const wp_tokens *all, size_t first, size_t end)
{
    char padded[2 * WP_SHORT_TEXT + 1];
    memset(padded, ' ', sizeof padded);
    memcpy(padded, word.data, word.length);
    wp_tokens alone = {0};
    tokenize(opened, (wp_text){padded, sizeof padded}, all->unit, &alone);
    assert_int_equal(end - first, alone.count);
    assert_memory_equal(all->ids + first, alone.ids, alone.count * sizeof *alone.ids);
    if (all->unit != WP_NO_OFFSETS) {
        assert_part(all, first, &alone, 0);
    }
    wp_tokens_free(&alone);
}

static void a_list_of_words_has_the_tokens_of_each(void **state)
{
    (void)state;
    enum { COUNT = 3000 };
    uint64_t seed = 4;
    wp_error error;
    for (int round = 0; round < 12; round++) {
        wp_tokenizer_options options = {.dialect = round % 2 == 0 ? WP_DIALECT_BERT
                                                                  : WP_DIALECT_HUGGINGFACE};
        model opened = open_model(round < 2 ? with_added_tokens : "bert-base-uncased", options);
        wp_buffer text = {0};
        while (text.length < COUNT * (WP_SHORT_TEXT + 2)) {
            append_hard_text(&seed, 20, &text);
        }
        wp_text words[COUNT];
        for (size_t i = 0, at = 0; i < COUNT; at += words[i++].length) {
            words[i] = (wp_text){text.data + at, random_below(&seed, WP_SHORT_TEXT + 3)};
        }
        size_t starts[COUNT + 1] = {0};
        wp_tokens all = {.unit = round < 7 ? WP_NO_OFFSETS : WP_BYTES};
        assert_true(wp_tokenize(opened.encoder, words, COUNT, &all, starts + 1, &error));
        for (size_t i = 0; i < COUNT; i++) {
            assert_word(opened, words[i], &all, starts[i], starts[i + 1]);
        }
        wp_tokens_free(&all);
        wp_buffer_free(&text);
        close_model(opened);
    }
}

// Every buffer for tokens is sized by this, whatever the Unicode version of the build.
static void no_character_has_more_letters_than_bytes(void **state)
{
    (void)state;
    for (unsigned bits = 0; bits < 8; bits++) {
        wp_rules rules = {bits & 1 ? WP_DIALECT_BERT : WP_DIALECT_HUGGINGFACE, false, bits & 2,
                          bits & 4, true};
        for (uint32_t code = 0; code < WP_CODE_POINT_COUNT; code++) {
            char bytes[WP_UTF8_MAX_SIZE];
            wp_normalized normalized = wp_normalize_char(&rules, code);
            size_t most = normalized.role == WP_ROLE_ISOLATED ? 1 : wp_utf8_encode(code, bytes);
            if (normalized.count > most) {
                fail_msg("U+%04X becomes %u letters", code, normalized.count);
            }
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_fast_tokenizer_equals_a_naive_one),
        cmocka_unit_test(a_cache_that_overflows_stays_right),
        cmocka_unit_test(offsets_are_ordered_and_cuts_change_nothing),
        cmocka_unit_test(a_list_of_words_has_the_tokens_of_each),
        cmocka_unit_test(no_character_has_more_letters_than_bytes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
