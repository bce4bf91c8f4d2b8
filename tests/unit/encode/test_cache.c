// The cache's growth and limit, its seeds, the kernels, and giving memory back.
#include "fixtures.h"
#include "same_windows.h"

#include "encode/encoder.h"

static void append_words(uint64_t *seed, size_t count, wp_buffer *text)
{
    wp_error error;
    for (; count > 0; count--) {
        for (size_t length = 1 + random_below(seed, 24); length > 0; length--) {
            assert_true(wp_buffer_append(text, &"abcdeST\0"[random_below(seed, 8)], 1, &error));
        }
        assert_true(wp_buffer_append(text, " ", 1, &error));
    }
}

static size_t cache_size(model opened)
{
    return opened.encoder->cache.bucket_count * 2 * sizeof(wp_bucket);
}

static const wp_encoding *encode(model opened, wp_text text, wp_unit unit)
{
    wp_encode_options options = {sizeof options, .offsets = unit};
    const wp_encoding *encoding = NULL;
    assert_int_equal(wp_encode(opened.encoder, text, &options, &encoding, NULL), WP_OK);
    return encoding;
}

static void only_new_words_grow_the_cache_and_only_to_its_limit(void **state)
{
    (void)state;
    uint64_t seed = 1;
    wp_buffer text = {0};
    model opened = open_model("bert-base-uncased", (wp_tokenizer_options){0});
    assert_int_equal(cache_size(opened), 32 << 10);
    wp_encoder_set_cache_limit(opened.encoder, 3 << 20);
    for (int round = 0; round < 100; round++, text.length = 0) {
        append_words(&seed, 400, &text);
        encode(opened, wp_buffer_text(&text), WP_NO_OFFSETS);
        size_t size = cache_size(opened);
        assert_true(round > 10 || size <= 512 << 10);
        encode(opened, wp_buffer_text(&text), WP_NO_OFFSETS);
        assert_int_equal(cache_size(opened), size);
    }
    assert_int_equal(cache_size(opened), 2 << 20);
    wp_encoder_set_cache_limit(opened.encoder, 0);
    encode(opened, wp_text_of("a"), WP_NO_OFFSETS);
    assert_int_equal(cache_size(opened), 8 << 20);
    wp_encoder_set_cache_limit(opened.encoder, 1);
    assert_int_equal(cache_size(opened), 32 << 10);
    assert_encodes(opened, wp_text_of("a tokenizer"), WP_NO_OFFSETS, "a token ##izer");
    close_model(opened);
    wp_buffer_free(&text);
}

// The smallest cache fills up many times within each text.
static void the_limit_the_seeds_and_the_kernels_change_no_result(void **state)
{
    (void)state;
    uint64_t seed = 2;
    wp_buffer text = {0};
    model large = open_model("bert-base-uncased", (wp_tokenizer_options){0});
    model small = open_model("bert-base-uncased", (wp_tokenizer_options){0});
    wp_encoder_set_cache_limit(small.encoder, 1);
    small.encoder->stage.probe = wp_probe_portable;
    small.encoder->stage.place = wp_place_portable;
    small.encoder->stage.look_up_cjk = wp_cjk_portable;
    wp_encoder_expect(large.encoder, WP_MUCH_TEXT);
    for (int round = 0; round < 20; round++, text.length = 0) {
        append_words(&seed, 2000, &text);
        append_hard_text(&seed, 2000, &text);
        wp_unit unit = round > 10 && round % 2 == 0 ? WP_BYTES : WP_NO_OFFSETS;
        assert_same_windows(encode(small, wp_buffer_text(&text), unit),
                            encode(large, wp_buffer_text(&text), unit));
    }
    close_model(large);
    close_model(small);
    wp_buffer_free(&text);
}

// A kernel that missed too often would give the right tokens, so this compares the entries.
static void the_avx2_probe_agrees(void **state)
{
    (void)state;
    if (!(wp_cpu_features() & WP_CPU_AVX2)) {
        skip();
    }
    uint64_t seed = 3;
    wp_buffer text = {0};
    model opened = open_model("bert-base-uncased", (wp_tokenizer_options){0});
    append_words(&seed, 500, &text);
    encode(opened, wp_buffer_text(&text), WP_NO_OFFSETS);
    static wp_chunks expected;
    wp_chunks *found = &opened.encoder->stage.chunks;
    expected = *found;
    size_t miss_count = wp_probe_portable(&opened.encoder->cache, &expected);
    assert_in_range(miss_count, 1, expected.count * 3 / 4);
    assert_int_equal(wp_probe_for(WP_CPU_AVX2)(&opened.encoder->cache, found), miss_count);
    assert_memory_equal(found->entries, expected.entries, found->count * sizeof(wp_entry));
    assert_memory_equal(found->missed, expected.missed, miss_count * sizeof(uint16_t));
    close_model(opened);
    wp_buffer_free(&text);
}

static wp_entry random_entry(uint64_t *seed)
{
    size_t value = random_below(seed, 1 << 24);
    switch (random_below(seed, 8)) {
    case 0:
        return wp_entry_of(random_below(seed, WP_LONGEST_CACHED + 1), value);
    case 1:
        return wp_entry_of(WP_CJK_RUN, 1 + random_below(seed, WP_STAGE_SIZE / WP_CJK_SIZE));
    case 2:
        return random_below(seed, 8) == 0 ? WP_UNCACHED : wp_entry_of(0, value);
    default:
        return wp_entry_of(WP_ONE_TOKEN + random_below(seed, WP_KEY_SIZE), value);
    }
}

static void the_avx2_places_agree(void **state)
{
    (void)state;
    if (!(wp_cpu_features() & WP_CPU_AVX2)) {
        skip();
    }
    static wp_chunks chunks[2];
    for (uint64_t seed = 0, round = 0; round < 2000; round++) {
        size_t first = random_below(&seed, 20);
        size_t end = first + random_below(&seed, 80);
        for (size_t i = 0; i < end + WP_PROBE_OVERSHOOT; i++) {
            chunks[0].entries[i] = chunks[1].entries[i] = random_entry(&seed);
        }
        chunks[0].tokens_before[first] = chunks[1].tokens_before[first] = (uint16_t)seed;
        wp_placed expected = wp_place_portable(&chunks[0], first, end);
        wp_placed found = wp_place_for(WP_CPU_AVX2)(&chunks[1], first, end);
        assert_memory_equal(&found, &expected, sizeof found);
        assert_memory_equal(chunks[1].missed, chunks[0].missed,
                            found.other_count * sizeof(uint16_t));
        assert_memory_equal(chunks[1].tokens_before + first, chunks[0].tokens_before + first,
                            (found.end - first + 1) * sizeof(uint16_t));
    }
}

static void the_avx2_cjk_lookup_agrees(void **state)
{
    (void)state;
    if (!(wp_cpu_features() & WP_CPU_AVX2)) {
        skip();
    }
    enum { MOST = 40, ROOM = MOST + WP_CJK_OVERSHOOT + 1 };
    static wp_cjk_table table;
    for (int32_t code = 0; code < WP_BASIC_PLANE_SIZE; code++) {
        table.ids_plus_one[code] = code % 32 == 0 ? 0 : code;
    }
    for (uint64_t seed = 0, round = 0; round < 2000; round++) {
        char text[ROOM * WP_CJK_SIZE + 1];
        for (size_t i = 0; i < ROOM; i++) {
            wp_utf8_encode(0x4E00 + (uint32_t)random_below(&seed, 0x5200), text + i * WP_CJK_SIZE);
        }
        size_t count = 1 + random_below(&seed, MOST);
        int32_t expected[ROOM];
        int32_t found[ROOM];
        assert_int_equal(wp_cjk_for(WP_CPU_AVX2)(&table, text, count, found),
                         wp_cjk_portable(&table, text, count, expected));
        assert_memory_equal(found, expected, count * sizeof *found);
    }
}

static void ideographs_learned_in_a_sweep_have_their_ids(void **state)
{
    (void)state;
    model opened = open_model("bert-base-uncased", (wp_tokenizer_options){0});
    for (uint32_t code = 0x9FFF; code >= 0x4E00; code--) {
        char bytes[WP_UTF8_MAX_SIZE];
        wp_text text = {bytes, wp_utf8_encode(code, bytes)};
        int32_t id = wp_tokenizer_id(opened.tokenizer, text);
        assert_int_equal(encode(opened, text, WP_NO_OFFSETS)->ids[1], id == WP_NO_ID ? 100 : id);
    }
    close_model(opened);
}

static void a_seeded_cache_knows_common_words_and_their_spans(void **state)
{
    (void)state;
    model opened = open_model("bert-base-uncased", (wp_tokenizer_options){0});
    wp_encoder_expect(opened.encoder, WP_MUCH_TEXT - 1);
    assert_int_equal(cache_size(opened), 32 << 10);
    wp_encoder_expect(opened.encoder, WP_MUCH_TEXT);
    assert_int_equal(cache_size(opened), 2 << 20);
    assert_encodes(opened, wp_text_of("The 1990s"), WP_BYTES, "the:0-3/0 1990s:4-9/1");
    assert_false(opened.encoder->cache.has_learned);
    close_model(opened);
}

static void seeds_heed_repeated_tokens_and_the_longest_word(void **state)
{
    (void)state;
    for (int repeats = 0; repeats < 2; repeats++) {
        wp_buffer vocab = {0};
        assert_true(wp_buffer_printf(&vocab, &(wp_error){0}, "[UNK]\n[CLS]\n[SEP]\nword\n"));
        for (int i = 0; i < 200; i++) {
            assert_true(wp_buffer_printf(&vocab, &(wp_error){0}, "%d\n", i));
        }
        assert_true(wp_buffer_printf(&vocab, &(wp_error){0}, repeats ? "word\n" : "other\n"));
        model opened =
            open_model(vocab.data, (wp_tokenizer_options){.max_word_length = repeats ? 0 : 3});
        wp_encoder_expect(opened.encoder, WP_MUCH_TEXT);
        assert_int_equal(encode(opened, wp_text_of("word"), WP_NO_OFFSETS)->ids[1],
                         repeats ? 204 : 0);
        close_model(opened);
        wp_buffer_free(&vocab);
    }
}

// The key of a long chunk comes from its two ends.
static void long_chunks_that_differ_in_the_middle_are_told_apart(void **state)
{
    (void)state;
    model opened =
        open_model("[UNK]\n[CLS]\n[SEP]\naaaaaaaaaaaaaaaa\n##aaaaaaaaaaaaaaaa\n##b\n##c\n",
                   (wp_tokenizer_options){0});
    assert_encodes(opened, wp_text_of("aaaaaaaaaaaaaaaabaaaaaaaaaaaaaaaa"), WP_NO_OFFSETS,
                   "aaaaaaaaaaaaaaaa ##b ##aaaaaaaaaaaaaaaa");
    assert_encodes(opened, wp_text_of("aaaaaaaaaaaaaaaacaaaaaaaaaaaaaaaa"), WP_NO_OFFSETS,
                   "aaaaaaaaaaaaaaaa ##c ##aaaaaaaaaaaaaaaa");
    close_model(opened);
}

static void a_repeated_word_takes_no_more_room(void **state)
{
    (void)state;
    char text[6000];
    for (size_t i = 0; i < sizeof text; i++) {
        text[i] = "tokenizer "[i % 10];
    }
    model opened = open_model("bert-base-uncased", (wp_tokenizer_options){0});
    size_t before = opened.encoder->cache.log_length;
    encode(opened, (wp_text){text, sizeof text}, WP_NO_OFFSETS);
    assert_int_equal(opened.encoder->cache.log_length, before + 2);
    close_model(opened);
}

static void the_padding_of_keys_may_be_in_the_text(void **state)
{
    (void)state;
    model opened = open_model("bert-base-uncased", (wp_tokenizer_options){0});
    assert_encodes(opened, wp_text_of("\xFF a\xFF a \xFFz responsibilities"), WP_BYTES,
                   "a:2-3/0 a:5-6/1 z:8-9/2 responsibilities:10-26/3");
    close_model(opened);
}

static void trimming_frees_the_results_and_keeps_the_cache(void **state)
{
    (void)state;
    uint64_t seed = 4;
    wp_buffer text = {0};
    model opened = open_model("bert-base-uncased", (wp_tokenizer_options){0});
    append_words(&seed, 2000, &text);
    for (size_t i = 0; i < WP_STAGE_SIZE; i++) { // A word that the splitter needs memory for.
        assert_true(wp_buffer_append(&text, "z", 1, &(wp_error){0}));
    }
    encode(opened, wp_buffer_text(&text), WP_BYTES);
    assert_non_null(opened.encoder->splitter.word.letters);
    size_t size = cache_size(opened);
    wp_encoder_trim(opened.encoder);
    assert_null(opened.encoder->splitter.word.letters);
    assert_null(opened.encoder->values);
    assert_null(opened.encoder->rows.tokens.ids);
    assert_int_equal(cache_size(opened), size);
    assert_encodes(opened, wp_text_of("a b"), WP_BYTES, "a:0-1/0 b:2-3/1");
    const wp_encoding *again = encode(opened, wp_buffer_text(&text), WP_BYTES);
    assert_int_equal(again->offsets[again->length - 2].end, text.length);
    close_model(opened);
    wp_buffer_free(&text);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_new_words_grow_the_cache_and_only_to_its_limit),
        cmocka_unit_test(the_limit_the_seeds_and_the_kernels_change_no_result),
        cmocka_unit_test(the_avx2_probe_agrees),
        cmocka_unit_test(the_avx2_places_agree),
        cmocka_unit_test(the_avx2_cjk_lookup_agrees),
        cmocka_unit_test(ideographs_learned_in_a_sweep_have_their_ids),
        cmocka_unit_test(a_seeded_cache_knows_common_words_and_their_spans),
        cmocka_unit_test(seeds_heed_repeated_tokens_and_the_longest_word),
        cmocka_unit_test(long_chunks_that_differ_in_the_middle_are_told_apart),
        cmocka_unit_test(a_repeated_word_takes_no_more_room),
        cmocka_unit_test(the_padding_of_keys_may_be_in_the_text),
        cmocka_unit_test(trimming_frees_the_results_and_keeps_the_cache),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
