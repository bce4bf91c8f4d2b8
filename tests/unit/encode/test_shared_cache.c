// Threads that share a cache give what one thread does, however they race.
#include "fixtures.h"

#include "encode/batch.h"
#include "encode/encoder.h"

#include <stdlib.h>

enum { THREADS = 3, CACHES = 100, TEXTS = 40 };

// Each text is given out once for each thread, so that they meet its new words together.
typedef struct race {
    wp_buffer texts[TEXTS];
    wp_tokens expected[TEXTS];
    size_t taken;
    wp_encoder *encoders[THREADS];
    wp_tokens found[THREADS];
    size_t held[THREADS];
} race;

static bool take_text(void *context, size_t worker, bool *done, wp_error *error)
{
    (void)error;
    race *self = context;
    self->held[worker] = self->taken++ / THREADS;
    *done = self->held[worker] >= TEXTS;
    return true;
}

static bool tokenize(wp_encoder *encoder, const wp_buffer *bytes, wp_unit unit, wp_tokens *tokens,
                     wp_error *error)
{
    wp_text text = wp_buffer_text(bytes);
    tokens->count = 0;
    tokens->unit = unit;
    return wp_tokenize(encoder, &text, 1, tokens, NULL, error);
}

static bool are_same(const wp_tokens *found, const wp_tokens *expected)
{
    size_t count = expected->count;
    if (found->count != count || memcmp(found->ids, expected->ids, count * sizeof(int32_t)) != 0) {
        return false;
    }
    return found->unit == WP_NO_OFFSETS ||
           (memcmp(found->spans, expected->spans, count * sizeof(wp_span)) == 0 &&
            memcmp(found->words, expected->words, count * sizeof(int32_t)) == 0);
}

static bool check_text(void *context, size_t worker, wp_error *error)
{
    race *self = context;
    size_t index = self->held[worker];
    const wp_tokens *expected = &self->expected[index];
    wp_tokens *found = &self->found[worker];
    return tokenize(self->encoders[worker], &self->texts[index], expected->unit, found, error) &&
           (are_same(found, expected) || wp_fail(error, WP_ERROR_DATA, "text %zu differs", index));
}

// Few letters, so that words come again. NUL makes keys whose low half is that of an empty way.
static void append_words(uint64_t *seed, size_t count, wp_buffer *text)
{
    for (; count > 0; count--) {
        size_t longest = random_below(seed, 8) == 0 ? 40 : 5;
        size_t zeros = random_below(seed, 8) == 0 ? 8 : 0;
        assert_true(wp_buffer_append(text, "\0\0\0\0\0\0\0", zeros, &(wp_error){0}));
        for (size_t length = 1 + random_below(seed, longest); length > 0; length--) {
            assert_true(wp_buffer_append(
                text, &"aeqtz" [random_below(seed, 5)], 1, &(wp_error) { 0 }));
        }
        assert_true(wp_buffer_append(text, " ", 1, &(wp_error){0}));
    }
}

// The texts fill the cache, which is small, so the threads also leave it while others go on.
static void race_on_new_cache(race *self, bool has_spans)
{
    wp_shared_cache shared = {0};
    wp_shared_cache_init(&shared, 1024, has_spans);
    for (size_t i = 0; i < THREADS; i++) {
        wp_cache_join(&self->encoders[i]->cache, &shared);
        assert_non_null(self->encoders[i]->cache.shared);
    }
    self->taken = 0;
    wp_error error;
    wp_pipeline pipeline = {.context = self, .take = take_text, .steps = {{.run = check_text}}};
    if (!wp_pipeline_run(&pipeline, THREADS, &error)) {
        fail_msg("%s", error.message);
    }
    assert_int_equal(wp_take_log_block(&shared), 0);
    for (size_t i = 0; i < THREADS; i++) {
        wp_encoder_set_cache_limit(self->encoders[i], 1);
    }
    wp_shared_cache_free(&shared);
}

static void racing_threads_agree_with_one(void **state)
{
    (void)state;
    model alone = open_model("bert-base-uncased", (wp_tokenizer_options){0});
    race self = {0};
    for (size_t i = 0; i < THREADS; i++) {
        assert_int_equal(wp_encoder_new(alone.tokenizer, &self.encoders[i], NULL), WP_OK);
        wp_encoder_set_cache_limit(self.encoders[i], 1);
    }
    self.encoders[1]->stage.probe = wp_probe_portable;
    for (uint64_t seed = 0, round = 0; round < CACHES; round++) {
        bool has_spans = round % 2 == 0;
        for (size_t i = 0; i < TEXTS; i++) {
            self.texts[i].length = 0;
            append_words(&seed, 100, &self.texts[i]);
            wp_unit unit = has_spans && i % 2 == 0 ? WP_BYTES : WP_NO_OFFSETS;
            assert_true(
                tokenize(alone.encoder, &self.texts[i], unit, &self.expected[i], &(wp_error){0}));
        }
        race_on_new_cache(&self, has_spans);
    }
    for (size_t i = 0; i < THREADS; i++) {
        wp_encoder_free(self.encoders[i]);
        wp_tokens_free(&self.found[i]);
    }
    for (size_t i = 0; i < TEXTS; i++) {
        wp_buffer_free(&self.texts[i]);
        wp_tokens_free(&self.expected[i]);
    }
    close_model(alone);
}

static void a_key_in_two_ways_is_found_in_the_first(void **state)
{
    (void)state;
    wp_bucket bucket = {0};
    wp_key key = {.low = 0, .high = 16};
    for (wp_entry entry = 1; entry <= WP_WAYS + 1; entry++) {
        wp_claim_way(&bucket, entry == 1 ? (wp_key){.low = 1, .high = 16} : key, entry);
    }
    assert_int_equal(wp_entry_in(&bucket, wp_find_way(&bucket, &key)), 2);
    assert_int_equal(wp_entry_in(&bucket, WP_WAYS), WP_NO_ENTRY);
}

static void assert_batch_agrees(wp_batch *batch, model alone, wp_text text, wp_unit unit)
{
    wp_tokens expected = {.unit = unit};
    assert_true(wp_tokenize(alone.encoder, &text, 1, &expected, NULL, &(wp_error){0}));
    int64_t row_starts[2];
    wp_flat_tokens found = {
        .size = sizeof found,
        .capacity = expected.count,
        .ids = calloc(expected.count, sizeof(int32_t)),
        .offsets = calloc(expected.count, sizeof(wp_span)),
        .row_starts = row_starts,
        .unit = unit,
    };
    assert_int_equal(wp_batch_tokenize(batch, &text, 1, &found, NULL), WP_OK);
    assert_int_equal(row_starts[1], expected.count);
    assert_memory_equal(found.ids, expected.ids, expected.count * sizeof(int32_t));
    if (unit != WP_NO_OFFSETS) {
        assert_memory_equal(found.offsets, expected.spans, expected.count * sizeof(wp_span));
    }
    free(found.ids);
    free(found.offsets);
    wp_tokens_free(&expected);
}

static void a_batch_shares_until_it_is_full_or_lacks_spans(void **state)
{
    (void)state;
    uint64_t seed = 1;
    wp_buffer text = {0};
    append_words(&seed, 60000, &text);
    model alone = open_model("bert-base-uncased", (wp_tokenizer_options){0});
    wp_batch *batch = NULL;
    assert_int_equal(wp_batch_new(alone.tokenizer, THREADS, &batch, NULL), WP_OK);
    assert_batch_agrees(batch, alone, wp_buffer_text(&text), WP_NO_OFFSETS);
    assert_non_null(batch->workers[0].encoder->cache.shared);
    assert_batch_agrees(batch, alone, wp_buffer_text(&text), WP_BYTES);
    wp_batch_set_cache_limit(batch, 64 << 10);
    assert_null(batch->shared_cache.memory);
    for (int pass = 0; pass < 2; pass++) {
        assert_batch_agrees(batch, alone, wp_buffer_text(&text), WP_BYTES);
    }
    wp_batch_free(batch);
    close_model(alone);
    wp_buffer_free(&text);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(racing_threads_agree_with_one),
        cmocka_unit_test(a_key_in_two_ways_is_found_in_the_first),
        cmocka_unit_test(a_batch_shares_until_it_is_full_or_lacks_spans),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
