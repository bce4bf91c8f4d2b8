// Pairs, truncation, windows, padding and decoding.
#include "fixtures.h"
#include "same_windows.h"

#include "encode/window.h"

#ifndef _WIN32
#include <sys/mman.h>
#endif

static wp_status encode_pair(model opened, const char *first, const char *second,
                             wp_encode_options options, const wp_encoding **encoding,
                             wp_error *error)
{
    wp_text texts[] = {wp_text_of(first), wp_text_of(second == NULL ? "" : second)};
    wp_input input = {{&texts[0], 1}, {second == NULL ? NULL : &texts[1], 1}};
    options.size = sizeof options;
    return wp_encode_input(opened.encoder, &input, &options, encoding, error);
}

static const wp_encoding *expect(void **state, const char *first, const char *second,
                                 wp_encode_options options, const char *tokens)
{
    const wp_encoding *encoding = NULL;
    assert_int_equal(encode_pair(*(model *)*state, first, second, options, &encoding, NULL), WP_OK);
    assert_tokens(*(model *)*state, encoding, tokens);
    return encoding;
}

static void expect_refusal(void **state, wp_encode_options options, const char *words)
{
    const wp_encoding *encoding = NULL;
    wp_error error;
    assert_failed(encode_pair(*(model *)*state, "a b c d", "v w x y z", options, &encoding, &error),
                  &error, WP_ERROR_ARGUMENT, words);
    assert_null(encoding);
}

static void a_pair_is_laid_out_and_padded(void **state)
{
    const wp_encoding *pair = expect(state, "a b", "x", (wp_encode_options){.pad_to_multiple = 4},
                                     "[CLS] a b [SEP] x [SEP] [PAD] [PAD]");
    assert_memory_equal(pair->type_ids, ((int32_t[]){0, 0, 0, 0, 1, 1, 0, 0}), 8 * sizeof(int32_t));
    assert_memory_equal(pair->attention_mask, ((int32_t[]){1, 1, 1, 1, 1, 1, 0, 0}),
                        8 * sizeof(int32_t));
    assert_memory_equal(pair->sequence_ids, ((int32_t[]){-1, 0, 0, -1, 1, -1, -1, -1}),
                        8 * sizeof(int32_t));
    expect(state, "a", "", (wp_encode_options){.pad_to_length = 5, .padding_side = WP_LEFT},
           "[PAD] [CLS] a [SEP] [SEP]");
}

// Padding on the left takes neither short way, even where there is nothing to pad.
static void the_short_ways_give_what_the_general_one_does(void **state)
{
    (void)state;
    model quick = open_model("bert-base-uncased", (wp_tokenizer_options){0});
    model general = open_model("bert-base-uncased", (wp_tokenizer_options){0});
    wp_buffer text = {0};
    for (uint64_t seed = 0, round = 0; round < 600; round++, text.length = 0) {
        append_hard_text(&seed, 40, &text);
        wp_encode_options options = {
            .size = sizeof options,
            .offsets = (wp_unit)random_below(&seed, WP_UTF16_UNITS + 1),
            .truncation = WP_TRUNCATE_LONGEST_FIRST,
            .max_length = 2 + random_below(&seed, 200),
        };
        const wp_encoding *found = NULL;
        const wp_encoding *expected = NULL;
        wp_text given = wp_buffer_text(&text);
        assert_int_equal(wp_encode(quick.encoder, given, &options, &found, NULL), WP_OK);
        options.padding_side = WP_LEFT;
        options.pad_to_multiple = 1;
        assert_int_equal(wp_encode(general.encoder, given, &options, &expected, NULL), WP_OK);
        assert_same_windows(found, expected);

        options.padding_side = WP_RIGHT;
        options.pad_to_length = expected->length + random_below(&seed, 10);
        assert_int_equal(wp_encode(quick.encoder, given, &options, &found, NULL), WP_OK);
        wp_encoding unpadded = *found;
        unpadded.length = expected->length;
        assert_same_windows(&unpadded, expected);
        for (size_t i = expected->length; i < options.pad_to_length; i++) {
            assert_int_equal(found->ids[i] | found->type_ids[i] | found->attention_mask[i], 0);
        }
    }
    wp_buffer_free(&text);
    close_model(quick);
    close_model(general);
}

static void truncation_keeps_what_it_is_told(void **state)
{
    wp_encode_options options = {.truncation = WP_TRUNCATE_LONGEST_FIRST, .max_length = 8};
    expect(state, "a b c d", "v w x y z", options, "[CLS] a b c [SEP] v w [SEP]");
    options.truncation = WP_TRUNCATE_ONLY_SECOND;
    options.truncation_side = WP_LEFT;
    expect(state, "a b c d", "v w x y z", options, "[CLS] a b c d [SEP] z [SEP]");
    options = (wp_encode_options){
        .truncation = WP_TRUNCATE_ONLY_SECOND, .max_length = 7, .overflow = true, .overlap = 1};
    expect(state, "a", "u v w x y z", options,
           "[CLS] a [SEP] u v w [SEP] | [CLS] a [SEP] w x y [SEP] | [CLS] a [SEP] y z [SEP]");
}

static void words_keep_their_own_index_and_offsets(void **state)
{
    wp_text words[] = {wp_text_of("a,b"), wp_text_of(""), wp_text_of(" c")};
    wp_encode_options options = {sizeof options, .split_into_words = true, .offsets = WP_BYTES};
    const wp_encoding *encoding = NULL;
    model opened = *(model *)*state;
    assert_int_equal(wp_encode_input(opened.encoder, &(wp_input){.first = {words, 3}}, &options,
                                     &encoding, NULL),
                     WP_OK);
    assert_tokens(opened, encoding, "[CLS]:0-0/-1 a:0-1/0 ,:1-2/0 b:2-3/0 c:1-2/2 [SEP]:0-0/-1");
}

static void impossible_options_name_their_cause(void **state)
{
    expect_refusal(state, (wp_encode_options){.max_length = 8}, "needs truncation");
    expect_refusal(state, (wp_encode_options){.overflow = true}, "overflow needs");
    expect_refusal(state, (wp_encode_options){.pad_to_length = 1048577}, "1,048,576");
    expect_refusal(state, (wp_encode_options){.offsets = (wp_unit)9}, "wp_unit");
    wp_encode_options options = {.truncation = WP_TRUNCATE_ONLY_SECOND, .max_length = 2};
    expect_refusal(state, options, "3 special tokens");
    options.max_length = 7;
    expect_refusal(state, options, "the other's 4 tokens");
    options = (wp_encode_options){
        .truncation = WP_TRUNCATE_ONLY_SECOND, .max_length = 9, .overflow = true, .overlap = 2};
    expect_refusal(state, options, "overlap (stride) of 2");
}

static void a_text_of_2_gib_is_refused_offsets_unread(void **state)
{
#ifdef _WIN32
    (void)state;
    skip();
#else
    size_t size = (size_t)1 << 31;
    void *unreadable = mmap(NULL, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    assert_true(unreadable != MAP_FAILED);
    wp_encode_options options = {.size = sizeof options, .offsets = WP_BYTES};
    const wp_encoding *encoding = NULL;
    wp_error error;
    assert_failed(wp_encode(((model *)*state)->encoder, (wp_text){unreadable, size}, &options,
                            &encoding, &error),
                  &error, WP_ERROR_LIMIT, "under 2 GiB");
    assert_int_equal(munmap(unreadable, size), 0);
#endif
}

static void windows_cover_every_token(void **state)
{
    (void)state;
    uint64_t seed = 1;
    for (int round = 0; round < 10000; round++) {
        size_t total = random_below(&seed, 100);
        size_t room = 1 + random_below(&seed, 20);
        wp_cutter cutter = wp_cutter_of(total, room, 1 + random_below(&seed, 30));
        size_t covered = 0;
        for (size_t i = 0; i < wp_cutter_count(cutter); i++) {
            wp_window window = wp_cutter_window(cutter, i);
            assert_true(window.start <= covered && window.length <= room);
            assert_true(i == 0 || window.start + window.length > covered);
            covered = window.start + window.length;
        }
        assert_int_equal(covered, total);
    }
}

static void bert_drops_from_the_longer_text_and_on_a_tie_the_second(void **state)
{
    (void)state;
    for (size_t bits = 0; bits < 4096; bits++) {
        size_t expected[2] = {bits & 15, bits >> 4 & 15};
        size_t found[2] = {expected[0], expected[1]};
        while (expected[0] + expected[1] > bits >> 8) {
            expected[expected[0] > expected[1] ? 0 : 1]--;
        }
        wp_truncate_pair(WP_DIALECT_BERT, found, bits >> 8);
        assert_memory_equal(found, expected, sizeof found);
    }
}

static void decoding_joins_pieces(void **state)
{
    const wp_tokenizer *tokenizer = ((model *)*state)->tokenizer;
    const wp_encoding *encoding = expect(state, "Tokenizing, done.", NULL, (wp_encode_options){0},
                                         "[CLS] token ##izing , done . [SEP]");
    char text[64];
    size_t length = 0;
    wp_error error;
    assert_int_equal(wp_decode(tokenizer, encoding->ids, 7, NULL, text, sizeof text, &length, NULL),
                     WP_OK);
    assert_string_equal(text, "[CLS] tokenizing, done. [SEP]");
    wp_decode_options options = {sizeof options, .skip_special_tokens = true, .keep_spaces = true};
    assert_int_equal(wp_decode(tokenizer, encoding->ids, 7, &options, text, 20, &length, NULL),
                     WP_OK);
    assert_string_equal(text, "tokenizing , done .");
    assert_failed(wp_decode(tokenizer, encoding->ids, 7, &options, text, 19, &length, &error),
                  &error, WP_ERROR_BUFFER_TOO_SMALL, "needs 20 bytes");
    assert_int_equal(length, 19);
    assert_failed(wp_decode(tokenizer, (int32_t[]){30522}, 1, NULL, NULL, 0, &length, &error),
                  &error, WP_ERROR_DATA, "30522");
}

int main(void)
{
    model opened = open_model("bert-base-uncased", (wp_tokenizer_options){0});
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_prestate(a_pair_is_laid_out_and_padded, &opened),
        cmocka_unit_test_prestate(truncation_keeps_what_it_is_told, &opened),
        cmocka_unit_test_prestate(words_keep_their_own_index_and_offsets, &opened),
        cmocka_unit_test_prestate(impossible_options_name_their_cause, &opened),
        cmocka_unit_test_prestate(a_text_of_2_gib_is_refused_offsets_unread, &opened),
        cmocka_unit_test(the_short_ways_give_what_the_general_one_does),
        cmocka_unit_test(windows_cover_every_token),
        cmocka_unit_test(bert_drops_from_the_longer_text_and_on_a_tie_the_second),
        cmocka_unit_test_prestate(decoding_joins_pieces, &opened),
    };
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    close_model(opened);
    return failed;
}
