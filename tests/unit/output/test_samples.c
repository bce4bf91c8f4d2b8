// Random samples must come out of storage, windows and an Example as the ids that went in.
#include "base/text.h"
#include "output/serializer.h"
#include "testing.h"

#include <string.h>
#include <wordpiece/record.h>

enum {
    LENGTH = 70,
    MOST_TOKENS = 400,
    CLS = 101,
    SEP = 102,
    IGNORED = -100,
};

typedef struct trial {
    int32_t ids[MOST_TOKENS];
    size_t
        fixed; // The first text of a pair is this many of the ids, and the last text is the rest.
    size_t count;
    wp_text strings[2];
    bool is_unpadded;
    wp_sample sample;
} trial;

static void add_random_sample(uint64_t *seed, wp_samples *samples, trial *self)
{
    bool is_pair = random_below(seed, 2) == 1;
    self->fixed = is_pair ? random_below(seed, LENGTH - 3) : 0;
    self->count = self->fixed + random_below(seed, MOST_TOKENS - LENGTH);
    for (size_t i = 0; i < self->count; i++) { // Of every size that a varint can have.
        self->ids[i] = (int32_t)random_below(seed, (size_t)1 << (1 + random_below(seed, 25)));
    }
    wp_sample *sample = &self->sample;
    *sample = (wp_sample){.is_pair = is_pair, .step = 1 + random_below(seed, 90)};
    sample->token_map = self->ids + self->fixed;
    for (size_t i = 0; i < WP_COUNT_OF(self->strings); i++) { // Any bytes, and often none.
        size_t length = random_below(seed, 2) * random_below(seed, self->count + 1);
        self->strings[i] = (wp_text){(const char *)self->ids + i, length};
    }
    sample->strings = self->strings;
    self->is_unpadded = samples->schema->is_unpadded;
    wp_error error;
    assert_true(wp_samples_store(samples, self->ids, self->fixed, &sample->first, &error));
    assert_true(wp_samples_store(samples, self->ids + self->fixed, self->count - self->fixed,
                                 is_pair ? &sample->second : &sample->first, &error));
    assert_true(wp_samples_add(samples, sample, &error));
}

// `features` are sorted by name: the ids, the map, the tags, then the two strings.
static void check_window(const trial *self, size_t start, size_t end, const wp_feature *features)
{
    int64_t ids[LENGTH] = {CLS};
    int64_t map[LENGTH];
    int64_t tags[LENGTH];
    for (size_t i = 0; i < LENGTH; i++) {
        map[i] = -1;
        tags[i] = IGNORED;
    }
    size_t at = 1;
    for (size_t i = 0; i < self->fixed; i++) {
        ids[at++] = self->ids[i];
    }
    if (self->sample.is_pair) {
        ids[at++] = SEP;
    }
    for (size_t i = start; i < end; i++, at++) {
        ids[at] = map[at] = tags[at] = self->ids[i];
    }
    ids[at] = SEP;
    size_t width = self->is_unpadded ? at + 1 : LENGTH;
    const int64_t *const expected[] = {ids, map, tags};
    for (size_t i = 0; i < WP_COUNT_OF(expected); i++) {
        assert_int_equal(features[i].count, width);
        assert_memory_equal(features[i].values, expected[i], width * sizeof(int64_t));
    }
    for (size_t i = 0; i < WP_COUNT_OF(self->strings); i++) {
        const wp_feature *feature = &features[WP_COUNT_OF(expected) + i];
        assert_true(feature->type == WP_FEATURE_BYTES && feature->count == 1);
        assert_true(wp_text_equal(*(const wp_text *)feature->values, self->strings[i]));
    }
}

static void check_examples(const trial *self, const wp_serializer *serializer,
                           wp_record_codec *codec)
{
    size_t room = LENGTH - self->fixed - (self->sample.is_pair ? 3 : 2);
    for (size_t i = 0; i < serializer->count; i++) {
        size_t start = self->fixed + i * wp_min(self->sample.step, room);
        size_t end = wp_min(start + room, self->count);
        assert_int_equal(end == self->count, i + 1 == serializer->count);
        const wp_feature *features = NULL;
        size_t count = 0;
        assert_int_equal(wp_example_read(codec, serializer->examples[i], &features, &count, NULL),
                         WP_OK);
        assert_int_equal(count, 5);
        check_window(self, start, end, features);
    }
}

static void windows_hold_their_tokens(void **state)
{
    (void)state;
    wp_tokenizer *tokenizer = NULL;
    wp_record_codec *codec = NULL;
    assert_int_equal(wp_tokenizer_load(NULL, NULL, &tokenizer, NULL), WP_OK);
    assert_int_equal(wp_record_codec_new(&codec, NULL), WP_OK);
    wp_schema schema = {
        .tokenizer = tokenizer,
        .max_seq_length = LENGTH,
        .columns = {{.name = "ids", .origin = WP_FROM_IDS},
                    {.name = "map", .origin = WP_FROM_TOKEN_MAP},
                    {.name = "tags", .origin = WP_FROM_TOKEN_LABELS, .filler = IGNORED}},
    };
    wp_error error;
    assert_true(wp_schema_add_string(&schema, "url", &error));
    assert_true(wp_schema_add_string(&schema, "what a user may call a column, at any length at all",
                                     &error));
    wp_samples samples = {.schema = &schema};
    wp_serializer serializer;
    assert_true(wp_serializer_init(&serializer, &schema, &error));
    for (uint64_t seed = 1, round = 0; round < 500; round++) {
        trial each;
        schema.is_unpadded = round % 3 == 0;
        wp_samples_clear(&samples);
        add_random_sample(&seed, &samples, &each);
        assert_true(wp_serialize(&serializer, &samples, &(wp_numbering){.step = 1}, &error));
        assert_true(serializer.count > 0);
        check_examples(&each, &serializer, codec);
    }
    wp_serializer_free(&serializer);
    wp_samples_free(&samples);
    wp_record_codec_free(codec);
    wp_tokenizer_free(tokenizer);
}

static void names_of_strings_are_checked(void **state)
{
    (void)state;
    wp_schema schema = {.columns = {WP_TOKEN_COLUMNS}};
    wp_error error;
    assert_false(wp_schema_add_string(&schema, "", &error));
    assert_false(wp_schema_add_string(&schema, "\xFF", &error));
    assert_true(wp_schema_add_string(&schema, "token_ids", &error));
    assert_true(wp_schema_check_names(&schema, &error));
    wp_schema_use_names(&schema, WP_NAMES_KERAS);
    assert_false(wp_schema_check_names(&schema, &error));
    assert_non_null(strstr(error.message, "two features named \"token_ids\""));
    while (wp_schema_column_count(&schema) < WP_MAX_COLUMNS) {
        assert_true(wp_schema_add_string(&schema, "more", &error));
    }
    assert_false(wp_schema_add_string(&schema, "more", &error));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(windows_hold_their_tokens),
        cmocka_unit_test(names_of_strings_are_checked),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
