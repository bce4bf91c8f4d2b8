#include "base/text.h"
#include "testing.h"

#include <wordpiece/entities.h>

#include <math.h>
#include <stdio.h>

enum { MOST = 12 };

typedef struct window {
    wp_entity_finder *finder;
    float values[MOST * MOST];
    int32_t word_ids[MOST];
    wp_span offsets[MOST];
    wp_tag_logits logits;
} window;

// Token i is byte i, and takes tag i. In `words`, a digit is a word id, and a dot a special token.
static void open_window(window *self, const char *const *tags, const char *words)
{
    size_t count = strlen(words);
    *self = (window){
        .logits = {sizeof self->logits, count, count, self->values, self->word_ids, self->offsets}};
    wp_text names[MOST];
    for (uint32_t i = 0; i < count; i++) {
        names[i] = wp_text_of(tags[i]);
        self->values[i * count + i] = logf((float)(count - 1) * (float)(i + 1));
        self->word_ids[i] = words[i] == '.' ? -1 : words[i] - '0';
        self->offsets[i] = (wp_span){i, i + 1};
    }
    wp_tokenizer *tokenizer = NULL;
    assert_int_equal(wp_tokenizer_load(NULL, NULL, &tokenizer, NULL), WP_OK);
    assert_int_equal(wp_entity_finder_new(tokenizer, NULL, 0, &self->finder, NULL),
                     WP_ERROR_ARGUMENT);
    assert_int_equal(wp_entity_finder_new(tokenizer, names, count, &self->finder, NULL), WP_OK);
    wp_tokenizer_free(tokenizer);
}

static void assert_entities(const char *words, const char *const *tags, const char *expected)
{
    window self;
    open_window(&self, tags, words);
    const wp_entity *found = NULL;
    size_t count = 0;
    assert_int_equal(wp_find_entities(self.finder, &self.logits, &found, &count, NULL), WP_OK);
    char text[256] = "";
    for (size_t i = 0, at = 0; i < count; i++) {
        at += (size_t)snprintf(text + at, sizeof text - at, "%s%u-%u ", found[i].label.data,
                               found[i].span.start, found[i].span.end);
    }
    assert_string_equal(text, expected);
    wp_entity_finder_free(self.finder);
}

#define TAGS(...) ((const char *const[]){__VA_ARGS__})

static void words_join_in_every_scheme(void **state)
{
    (void)state;
    assert_entities("012345", TAGS("B-X", "I-X", "B-X", "I-Y", "O", "I-Y"), "X0-2 X2-3 Y3-4 Y5-6 ");
    assert_entities("01234", TAGS("S-X", "B-X", "I-X", "E-X", "I-X"), "X0-1 X1-4 X4-5 ");
    assert_entities("01234", TAGS("U_X", "U_X", "B_X", "M_X", "L_X"), "X0-1 X1-2 X2-5 ");
    assert_entities("0123", TAGS("B", "I", "O", "B"), "_0-2 _3-4 ");
    assert_entities("0123", TAGS("LOC", "LOC", "o", "X-RAY"), "LOC0-2 X-RAY3-4 ");
}

static void a_word_follows_its_first_token_and_stays_in_its_text(void **state)
{
    (void)state;
    assert_entities(".0011.", TAGS("B-X", "B-X", "O", "O", "B-X", "B-X"), "X1-3 ");
    assert_entities("0.0", TAGS("B-X", "I-X", "I-X"), "X0-1 X2-3 ");
}

static void the_score_is_a_mean_and_bad_logits_are_refused(void **state)
{
    (void)state;
    window self;
    open_window(&self, TAGS("B-X", "O", "I-X"), "334");
    const wp_entity *found = NULL;
    size_t count = 0;
    assert_int_equal(wp_find_entities(self.finder, &self.logits, &found, &count, NULL), WP_OK);
    assert_true(count == 1 && found->words.start == 3 && found->words.end == 5);
    assert_true(fabs(found->score - (1 / 2.0 + 3 / 4.0) / 2) < 1e-6);

    self.values[7] = NAN;
    assert_int_equal(wp_find_entities(self.finder, &self.logits, &found, &count, NULL),
                     WP_ERROR_DATA);
    assert_int_equal(count, 0);
    self.logits.offsets = NULL;
    assert_int_equal(wp_find_entities(self.finder, &self.logits, &found, &count, NULL),
                     WP_ERROR_ARGUMENT);
    wp_entity_finder_free(self.finder);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(words_join_in_every_scheme),
        cmocka_unit_test(a_word_follows_its_first_token_and_stays_in_its_text),
        cmocka_unit_test(the_score_is_a_mean_and_bad_logits_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
