// A tokenizer built from parts gives on the stage what it gives for a text in one piece.
#include "fixtures.h"

#include "encode/encoder.h"

static model open_parts(const char *normalizers, const char *pre_tokenizers)
{
    wp_buffer json = {0};
    assert_true(wp_buffer_printf(
        &json, &(wp_error){0},
        "{'normalizer': {'type': 'Sequence', 'normalizers': [%s]},\n"
        " 'pre_tokenizer': {'type': 'Sequence', 'pretokenizers': [%s]},\n"
        " 'model': {'type': 'WordPiece', 'unk_token': '[UNK]', 'vocab': {'[UNK]': 0, '[CLS]': 1,\n"
        "  '[SEP]': 2, 'a': 3, '##a': 4, 'b': 5, '##b': 6, '##c': 7, 'ab': 8, '.': 9, '##.': 10,\n"
        "  'e': 11, '##é': 12, '中': 13, '##文': 14, 'B': 15}}}",
        normalizers, pre_tokenizers));
    for (char *quote = json.data; (quote = strchr(quote, '\'')) != NULL;) {
        *quote = '"';
    }
    model opened = open_model(json.data, (wp_tokenizer_options){.split_special_tokens = WP_ON});
    wp_buffer_free(&json);
    return opened;
}

static void assert_as_in_one_piece(model opened, wp_text text, wp_unit unit)
{
    wp_error error;
    wp_parts_work work = {0};
    wp_tokens found = {.unit = unit};
    assert_true(wp_parts_tokenize(opened.tokenizer, text, &work, &error));
    assert_true(wp_tokenize(opened.encoder, &text, 1, &found, NULL, &error));
    assert_int_equal(found.count, work.token_count);
    for (size_t i = 0; i < found.count; i++) {
        assert_int_equal(found.ids[i], work.tokens[i].id);
        if (unit != WP_NO_OFFSETS) {
            assert_int_equal(found.words[i], work.tokens[i].word);
            assert_memory_equal(&found.spans[i], &work.tokens[i].span, sizeof(wp_span));
        }
    }
    wp_tokens_free(&found);
    wp_parts_work_free(&work);
}

// Every word of four of these. U+0338 makes a symbol of "<", even past a control that is removed.
static void append_mixed_words(wp_buffer *text)
{
    static const char *const letters[] = {"a", "B", "1", "_", ".", "<", "\u0338", "\x01", "\t"};
    enum { COUNT = WP_COUNT_OF(letters) };
    for (size_t i = 0; i < (size_t)COUNT * COUNT * COUNT * COUNT; i++) {
        assert_true(wp_buffer_printf(text, &(wp_error){0}, "%s%s%s%s ", letters[i % COUNT],
                                     letters[i / COUNT % COUNT], letters[i / COUNT / COUNT % COUNT],
                                     letters[i / COUNT / COUNT / COUNT]));
    }
}

static void the_stage_changes_no_token(void **state)
{
    (void)state;
    static const char *const normalizers[] = {
        "",
        "{'type': 'NFKC'}",
        "{'type': 'NFKD'}, {'type': 'Lowercase'}, {'type': 'StripAccents'}",
        "{'type': 'BertNormalizer'}, {'type': 'NFC'}",
    };
    static const char *const pre_tokenizers[] = {
        "{'type': 'Whitespace'}",
        "{'type': 'WhitespaceSplit'}, {'type': 'Punctuation', 'behavior': 'MergedWithNext'}",
        "{'type': 'Punctuation'}",
        "{'type': 'BertPreTokenizer'}, {'type': 'Digits'}",
        "{'type': 'WhitespaceSplit'}, {'type': 'Punctuation', 'behavior': 'Removed'}",
    };
    uint64_t seed = 1;
    wp_buffer text = {0};
    for (size_t i = 0; i < WP_COUNT_OF(normalizers) * WP_COUNT_OF(pre_tokenizers); i++) {
        model opened = open_parts(normalizers[i % WP_COUNT_OF(normalizers)],
                                  pre_tokenizers[i / WP_COUNT_OF(normalizers)]);
        for (int round = 0; round < 40; round++, text.length = 0) {
            append_hard_text(&seed, round % 10 == 0 ? 3000 : 100, &text);
            if (round % 20 == 1) {
                append_mixed_words(&text);
            }
            assert_as_in_one_piece(opened, wp_buffer_text(&text),
                                   round < 20 ? WP_NO_OFFSETS : WP_BYTES);
        }
        close_model(opened);
    }
    wp_buffer_free(&text);
}

// In NFKC, U+FDFA is four words, of its three bytes.
static void tokens_may_outnumber_bytes(void **state)
{
    (void)state;
    model opened = open_parts("{'type': 'NFKC'}", "{'type': 'Whitespace'}");
    wp_buffer text = {0};
    for (int i = 0; i < 2000; i++) {
        assert_true(
            wp_buffer_printf(&text, &(wp_error){0}, "%s", "\uFDFA.\uFDFA.\uFDFA \uFDFA a "));
    }
    assert_as_in_one_piece(opened, wp_buffer_text(&text), WP_NO_OFFSETS);
    assert_as_in_one_piece(opened, wp_buffer_text(&text), WP_BYTES);
    wp_buffer_free(&text);
    close_model(opened);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_stage_changes_no_token),
        cmocka_unit_test(tokens_may_outnumber_bytes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
