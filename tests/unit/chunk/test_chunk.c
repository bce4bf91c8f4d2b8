// The public chunker, and the rules for sentences. tests/command has the properties of chunks.
#include "fixtures.h"

#include "chunk/sentences.h"

static void assert_sentences(const char *text, const char *expected)
{
    wp_buffer found = {0};
    wp_error error;
    assert_true(wp_buffer_printf(&found, &error, "%s", ""));
    wp_text rest = wp_text_of(text);
    for (wp_text next; (next = wp_take_sentence(&rest)).length > 0;) {
        assert_true(wp_buffer_printf(&found, &error, "%.*s|", (int)next.length, next.data));
    }
    assert_string_equal(found.data, expected);
    assert_int_equal(rest.length, 0);
    wp_buffer_free(&found);
}

static void sentences_end_at_marks_and_blank_lines(void **state)
{
    (void)state;
    assert_sentences(" \n ", "");
    assert_sentences(" One, which is a rather long one. Two!  Three? four ",
                     "One, which is a rather long one.|Two!|Three?|four|");
    assert_sentences("Pi is 3.14, e.g. here... And\nthere.",
                     "Pi is 3.14, e.g. here...|And\nthere.|");
    assert_sentences("it is 3.14. so it is. but Pi, e.g. here, is. not",
                     "it is 3.14.|so it is.|but Pi, e.g. here, is. not|");
    assert_sentences("A title \r\n \r\ntext\r\nmore\u2029last", "A title|text\r\nmore|last|");
    assert_sentences("(He said \"Go.\") She went. „Gut.“ Ja",
                     "(He said \"Go.\")|She went.|„Gut.“|Ja|");
    assert_sentences("他说：「好。」走吧！？“来”。", "他说：「好。」|走吧！？|“来”。|");
    // Long enough to be passed over sixteen bytes at once, which may end inside a character.
    assert_sentences(
        "今天的天气真是非常好。Это довольно длинная фраза… Ещё одна фраза｡한국어 문장입니다",
        "今天的天气真是非常好。|Это довольно длинная фраза…|Ещё одна фраза｡|한국어 문장입니다|");
    assert_sentences("यह है। वह है।", "यह है।|वह है।|");
}

static void chunks_are_slices_of_the_callers_document(void **state)
{
    (void)state;
    enum { REPEATS = 20000 }; // Several parts.
    model opened = open_model("bert-base-uncased", (wp_tokenizer_options){0});
    wp_text sentence = wp_text_of("Été 😀. ");
    wp_buffer document = {0};
    wp_error error;
    for (size_t i = 0; i < REPEATS; i++) {
        assert_true(wp_buffer_append(&document, sentence.data, sentence.length, &error));
    }
    wp_chunker *chunker = NULL;
    assert_int_equal(wp_chunker_new(opened.tokenizer, &chunker, NULL), WP_OK);
    const wp_document_chunk *chunks = NULL;
    size_t count = 0;
    wp_chunk_options options = {
        .size = sizeof options,
        .max_tokens = 8,
        .prefix = wp_text_of("passage: "),
        .offsets = WP_UTF16_UNITS,
    };
    wp_text text = wp_buffer_text(&document);
    assert_int_equal(wp_chunker_split(chunker, text, &options, &chunks, &count, NULL), WP_OK);
    assert_int_equal(count, REPEATS);
    for (size_t i = 0; i < count; i++) {
        assert_ptr_equal(chunks[i].text.data, document.data + i * sentence.length);
        assert_int_equal(chunks[i].text.length, sentence.length - 1);
        assert_int_equal(chunks[i].start, i * 8);
        assert_int_equal(chunks[i].end, i * 8 + 7);
        assert_int_equal(chunks[i].token_count, 8);
    }
    assert_int_equal(wp_chunker_split(chunker, (wp_text){0}, NULL, &chunks, &count, NULL), WP_OK);
    assert_int_equal(count, 0);
    wp_chunker_free(chunker);
    wp_buffer_free(&document);
    close_model(opened);
}

static void a_huge_word_is_refused_and_the_chunker_goes_on(void **state)
{
    (void)state;
    model opened = open_model("bert-base-uncased", (wp_tokenizer_options){0});
    wp_buffer word = {0};
    wp_error error;
    assert_true(wp_buffer_reserve(&word, WP_MAX_WORD_SIZE + 1, &error));
    word.length = WP_MAX_WORD_SIZE + 1;
    memset(word.data, 'a', word.length);
    wp_chunker *chunker = NULL;
    assert_int_equal(wp_chunker_new(opened.tokenizer, &chunker, NULL), WP_OK);
    const wp_document_chunk *chunks = NULL;
    size_t count = 0;
    assert_failed(wp_chunker_split(chunker, wp_buffer_text(&word), NULL, &chunks, &count, &error),
                  &error, WP_ERROR_LIMIT, "16 MiB");
    assert_int_equal(wp_chunker_split(chunker, wp_text_of(" é"), NULL, &chunks, &count, NULL),
                     WP_OK);
    assert_true(count == 1 && chunks->start == 1 && chunks->end == 3);
    wp_chunker_free(chunker);
    wp_buffer_free(&word);
    close_model(opened);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sentences_end_at_marks_and_blank_lines),
        cmocka_unit_test(chunks_are_slices_of_the_callers_document),
        cmocka_unit_test(a_huge_word_is_refused_and_the_chunker_goes_on),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
