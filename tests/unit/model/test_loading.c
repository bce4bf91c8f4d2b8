#include "fixtures.h"

#include <stdio.h>

#define BERT_PIPELINE                                                                              \
    "\"normalizer\": {\"type\": \"BertNormalizer\"}, \"pre_tokenizer\": {\"type\": "               \
    "\"BertPreTokenizer\"}"
#define SMALL_VOCAB "\"vocab\": {\"[UNK]\": 0, \"[CLS]\": 1, \"[SEP]\": 2, \"a\": 3, \"@b\": 4}"

static const wp_tokenizer_options defaults = {0};

static void expect_refusal(const char *content, wp_status status, const char *words)
{
    wp_tokenizer *tokenizer = NULL;
    wp_error error;
    assert_failed(wp_tokenizer_load_memory(content, strlen(content), NULL, &tokenizer, &error),
                  &error, status, words);
    assert_null(tokenizer);
}

static void an_id_is_a_line_number(void **state)
{
    (void)state;
    model opened = open_model(
        "\uFEFF[UNK]\r\n[CLS]\r\n\r\n[SEP]\nsea\n\u00A0##gull\u2028\nsea\nx\ry", defaults);
    assert_int_equal(wp_tokenizer_size(opened.tokenizer), 8);
    assert_int_equal(wp_tokenizer_id(opened.tokenizer, wp_text_of("x\ry")), 7);
    assert_int_equal(wp_tokenizer_id(opened.tokenizer, wp_text_of("gull")), WP_NO_ID);
    assert_int_equal(wp_tokenizer_special_id(opened.tokenizer, WP_SPECIAL_PAD), WP_NO_ID);
    assert_null(wp_tokenizer_token(opened.tokenizer, 8).data);
    const wp_encoding *encoding = NULL;
    assert_int_equal(wp_encode(opened.encoder, wp_text_of("Seagull"), NULL, &encoding, NULL),
                     WP_OK);
    assert_memory_equal(encoding->ids, ((int32_t[]){1, 6, 5, 3}), 4 * sizeof(int32_t));
    close_model(opened);
}

static void casing_comes_from_the_vocabulary(void **state)
{
    (void)state;
    model cased = open_model("bert-base-cased", defaults);
    assert_encodes(cased, wp_text_of("Café"), WP_NO_OFFSETS, "Café");
    assert_null(wp_tokenizer_warning(cased.tokenizer));
    close_model(cased);

    model contradicted = open_model("bert-base-cased", (wp_tokenizer_options){.lower_case = WP_ON});
    assert_encodes(contradicted, wp_text_of("Café"), WP_NO_OFFSETS, "cafe");
    assert_non_null(wp_tokenizer_warning(contradicted.tokenizer));
    close_model(contradicted);
}

static void a_lone_vocabulary_with_marks_needs_a_setting(void **state)
{
    (void)state;
    const char *vocab = "[UNK]\n[CLS]\n[SEP]\nकल\nकुल\nà\ná\nâ\nè\né\nê\nì\ní\nî\n";
    expect_refusal(vocab, WP_ERROR_DATA, "10 entries have accents");
    wp_tokenizer *tokenizer = NULL;
    const wp_memory_file folder = {"vocab.txt", vocab, strlen(vocab)};
    assert_int_equal(wp_tokenizer_load_files(&folder, 1, NULL, &tokenizer, NULL), WP_ERROR_DATA);

    const struct {
        wp_tokenizer_options options;
        const char *token;
    } cases[] = {
        {{.strip_accents = WP_OFF}, "कुल"},
        {{.strip_accents = WP_ON}, "कल"},
        {{.lower_case = WP_ON}, "कल"},
    };
    for (size_t i = 0; i < WP_COUNT_OF(cases); i++) {
        model opened = open_model(vocab, cases[i].options);
        assert_encodes(opened, wp_text_of("कुल"), WP_NO_OFFSETS, cases[i].token);
        close_model(opened);
    }
}

static void a_tokenizer_json_sets_the_rules(void **state)
{
    (void)state;
    model opened =
        open_model("{\n" BERT_PIPELINE ", \"added_tokens\": [{\"id\": 99, \"content\": \"new\"}], "
                   "\"model\": {\"continuing_subword_prefix\": \"@\", "
                   "\"max_input_chars_per_word\": 3, " SMALL_VOCAB "}}",
                   defaults);
    assert_int_equal(wp_tokenizer_settings(opened.tokenizer)->dialect, WP_DIALECT_HUGGINGFACE);
    assert_int_equal(wp_tokenizer_id(opened.tokenizer, wp_text_of("new")), 5);
    assert_encodes(opened, wp_text_of("abNÉWabbb"), WP_CODE_POINTS,
                   "a:0-1/0 @b:1-2/0 new:2-5/1 [UNK]:5-9/2");
    close_model(opened);
}

static void bad_vocabularies_are_refused_by_name(void **state)
{
    (void)state;
    expect_refusal("", WP_ERROR_DATA, "empty");
    expect_refusal("[UNK]\n[SEP]\n", WP_ERROR_DATA, "no [CLS]");
    expect_refusal("[UNK]\n[CLS]\n[SEP]\ncaf\xE9\n", WP_ERROR_DATA, "line 4: byte 4 (0xE9)");
    expect_refusal("{\"model\": {\"type\": \"BPE\"}}", WP_ERROR_UNSUPPORTED, "is BPE");
    expect_refusal("{\"model\": {\"vocab\": {}, \"merges\": []}}", WP_ERROR_UNSUPPORTED, "is BPE");
    expect_refusal("{\"model\": {\"type\": \"Unigram\", \"vocab\": []}}", WP_ERROR_UNSUPPORTED,
                   "is Unigram");
    expect_refusal("{\"normalizer\": {\"type\": \"Replace\"}, \"model\": {" SMALL_VOCAB "}}",
                   WP_ERROR_UNSUPPORTED, "normalizer \"Replace\"");
    expect_refusal("{" BERT_PIPELINE
                   ", \"post_processor\": {\"type\": \"ByteLevel\"}, \"model\": {" SMALL_VOCAB "}}",
                   WP_ERROR_UNSUPPORTED, "ByteLevel");
    expect_refusal("{" BERT_PIPELINE
                   ", \"post_processor\": {\"type\": \"BertProcessing\", \"cls\": [\"x\", 9], "
                   "\"sep\": [\"y\", 2]}, \"model\": {" SMALL_VOCAB "}}",
                   WP_ERROR_DATA, "id 9");
    expect_refusal("{\"model\": {\"vocab\": {\"a\": 16000000}}}", WP_ERROR_DATA, "16 million");
    expect_refusal("{\"model\": {\"vocab\": {\"a\": 1, \"b\": 1}}}", WP_ERROR_DATA, "two tokens");
    expect_refusal("{\"model\":\n{\"vocab\" 1}}", WP_ERROR_DATA, "line 2, column 10");
    expect_refusal("{\"hidden_size\": 768}", WP_ERROR_DATA, "no tokenizer.json");
}

static void a_template_has_up_to_eight_specials_in_a_row(void **state)
{
    (void)state;
    static const char format[] =
        "{\n" BERT_PIPELINE ", \"model\": {" SMALL_VOCAB "}, \"post_processor\": {\"type\": "
        "\"TemplateProcessing\", \"single\": [{\"SpecialToken\": {\"id\": \"x\"}}, {\"Sequence\": "
        "{\"id\": \"A\"}}], \"pair\": [{\"Sequence\": {\"id\": \"A\"}}, {\"Sequence\": {\"id\": "
        "\"B\"}}], \"special_tokens\": {\"x\": {\"ids\": [%s]}}}}";
    char json[sizeof format + 32];
    (void)snprintf(json, sizeof json, format, "1,1,1,1,1,1,1,2");
    model opened = open_model(json, defaults);
    const wp_encoding *encoding = NULL;
    assert_int_equal(wp_encode(opened.encoder, wp_text_of("a"), NULL, &encoding, NULL), WP_OK);
    assert_int_equal(encoding->length, 9);
    assert_memory_equal(encoding->ids + 6, ((int32_t[]){1, 2, 3}), 3 * sizeof(int32_t));
    close_model(opened);

    (void)snprintf(json, sizeof json, format, "1,1,1,1,1,1,1,1,1");
    expect_refusal(json, WP_ERROR_UNSUPPORTED, "too many");
    (void)snprintf(json, sizeof json, format, "");
    expect_refusal(json, WP_ERROR_UNSUPPORTED, "no ids");
}

static void an_added_token_has_up_to_1024_bytes(void **state)
{
    (void)state;
    static const char format[] = "{\n" BERT_PIPELINE ", \"model\": {" SMALL_VOCAB
                                 "}, \"added_tokens\": [{\"id\": 5, \"content\": \"%0*d\"}]}";
    char json[sizeof format + 1025];
    (void)snprintf(json, sizeof json, format, 1024, 0);
    model opened = open_model(json, defaults);
    assert_int_equal(wp_tokenizer_token(opened.tokenizer, 5).length, 1024);
    close_model(opened);

    (void)snprintf(json, sizeof json, format, 1025, 0);
    expect_refusal(json, WP_ERROR_LIMIT, "over 1024 bytes");
}

static void a_missing_model_is_not_found(void **state)
{
    (void)state;
    wp_tokenizer *tokenizer = NULL;
    wp_error error;
    assert_failed(wp_tokenizer_load("nobody/no\x1B-model", NULL, &tokenizer, &error), &error,
                  WP_ERROR_NOT_FOUND, "nobody/no\\x1B-model: no such vocabulary");
    assert_int_equal(wp_tokenizer_load("/", NULL, &tokenizer, NULL), WP_ERROR_NOT_FOUND);
}

static void options_of_any_release_are_read(void **state)
{
    (void)state;
    struct {
        wp_tokenizer_options known;
        size_t later;
    } options = {
        .known = {.size = sizeof options, .dialect = WP_DIALECT_BERT, .split_cjk = WP_OFF}};
    wp_tokenizer *tokenizer = NULL;
    wp_error error;
    assert_int_equal(wp_tokenizer_load(NULL, &options.known, &tokenizer, NULL), WP_OK);
    wp_tokenizer_free(tokenizer);

    options.later = 1;
    assert_failed(wp_tokenizer_load(NULL, &options.known, &tokenizer, &error), &error,
                  WP_ERROR_UNSUPPORTED, "lacks");
    options.known.size = 0;
    assert_failed(wp_tokenizer_load(NULL, &options.known, &tokenizer, &error), &error,
                  WP_ERROR_ARGUMENT, "size");

    options.known.size = offsetof(wp_tokenizer_options, split_cjk);
    assert_int_equal(wp_tokenizer_load(NULL, &options.known, &tokenizer, NULL), WP_OK);
    assert_int_equal(wp_tokenizer_settings(tokenizer)->split_cjk, WP_ON);
    wp_tokenizer_free(tokenizer);
}

static wp_memory_file file_of(const char *name, const char *content)
{
    return (wp_memory_file){name, content, strlen(content)};
}

static void files_in_memory_load_as_a_folder(void **state)
{
    (void)state;
    wp_memory_file files[] = {
        file_of("README.md", "{"),
        file_of("added_tokens.json", "{\"new\": 3}"),
        file_of("vocab.txt", "[UNK]\n[CLS]\n[SEP]\n"),
        file_of("vocab.txt", ""),
    };
    wp_tokenizer *tokenizer = NULL;
    wp_error error;
    assert_failed(wp_tokenizer_load_files(files, 2, NULL, &tokenizer, &error), &error,
                  WP_ERROR_NOT_FOUND, "vocab.txt");
    assert_failed(wp_tokenizer_load_files(files, 4, NULL, &tokenizer, &error), &error,
                  WP_ERROR_ARGUMENT, "twice");
    assert_int_equal(wp_tokenizer_load_files(files, 3, NULL, &tokenizer, NULL), WP_OK);
    assert_int_equal(wp_tokenizer_id(tokenizer, wp_text_of("new")), 3);
    assert_int_equal(wp_tokenizer_settings(tokenizer)->dialect, WP_DIALECT_HUGGINGFACE);
    wp_tokenizer_free(tokenizer);
}

static size_t max_length_of(const char *tokenizer_config, const char *config)
{
    wp_memory_file files[] = {file_of("vocab.txt", "[UNK]\n[CLS]\n[SEP]\n<s>\n</s>\n"),
                              file_of("tokenizer_config.json", tokenizer_config),
                              file_of("config.json", config)};
    wp_tokenizer *tokenizer = NULL;
    assert_int_equal(wp_tokenizer_load_files(files, 3, NULL, &tokenizer, NULL), WP_OK);
    size_t length = wp_tokenizer_max_length(tokenizer);
    wp_tokenizer_free(tokenizer);
    return length;
}

static void the_maximum_length_is_the_least_that_is_stated(void **state)
{
    (void)state;
    const char *mpnet = "{\"model_type\": \"mpnet\", \"max_position_embeddings\": 514}";
    assert_int_equal(max_length_of("{\"model_max_length\": 1e30}", "{}"), 0);
    assert_int_equal(max_length_of("{\"model_max_length\": 128}", mpnet), 128);
    assert_int_equal(max_length_of("{}", mpnet), 512);
    model built_in = open_model("bert-base-cased", defaults);
    assert_int_equal(wp_tokenizer_max_length(built_in.tokenizer), 512);
    close_model(built_in);
}

static void sentence_transformers_sets_the_length_and_may_lower_the_case(void **state)
{
    (void)state;
    const struct {
        const char *config;
        size_t max_length;
        wp_switch lower_case;
    } cases[] = {
        {"{\"max_seq_length\": 64, \"do_lower_case\": true}", 64, WP_ON},
        {"{\"max_seq_length\": 256, \"do_lower_case\": false}", 256, WP_OFF},
        {"{\"max_seq_length\": 1024}", 512, WP_OFF},
        {"{\"max_seq_length\": null}", 128, WP_OFF},
    };
    for (size_t i = 0; i < WP_COUNT_OF(cases); i++) {
        wp_memory_file files[] = {file_of("vocab.txt", "[UNK]\n[CLS]\n[SEP]\nROME\nPARIS\n"),
                                  file_of("tokenizer_config.json", "{\"model_max_length\": 128}"),
                                  file_of("config.json", "{\"max_position_embeddings\": 512}"),
                                  file_of("sentence_bert_config.json", cases[i].config)};
        wp_tokenizer *tokenizer = NULL;
        assert_int_equal(wp_tokenizer_load_files(files, 4, NULL, &tokenizer, NULL), WP_OK);
        assert_int_equal(wp_tokenizer_max_length(tokenizer), cases[i].max_length);
        assert_int_equal(wp_tokenizer_settings(tokenizer)->lower_case, cases[i].lower_case);
        assert_int_equal(wp_tokenizer_settings(tokenizer)->strip_accents, WP_OFF);
        assert_null(wp_tokenizer_warning(tokenizer));
        wp_tokenizer_free(tokenizer);
    }
}

static wp_tokenizer *with_config(const char *config)
{
    wp_memory_file files[] = {file_of("vocab.txt", "[UNK]\n[CLS]\n[SEP]\n"),
                              file_of("config.json", config)};
    wp_tokenizer *tokenizer = NULL;
    assert_int_equal(wp_tokenizer_load_files(files, 2, NULL, &tokenizer, NULL), WP_OK);
    return tokenizer;
}

static void labels_come_from_id2label(void **state)
{
    (void)state;
    wp_tokenizer *tokenizer =
        with_config("{\"id2label\": {\"2\": \"O\", \"0\": \"n\\u00E9g\", \"1\": 5, \"3\": \"O\"}}");
    const char *names[] = {"nég", "5", "O", "O"};
    assert_int_equal(wp_tokenizer_label_count(tokenizer), WP_COUNT_OF(names));
    for (size_t id = 0; id < WP_COUNT_OF(names); id++) {
        assert_string_equal(wp_tokenizer_label(tokenizer, id).data, names[id]);
    }
    assert_null(wp_tokenizer_label(tokenizer, 4).data);
    wp_tokenizer_free(tokenizer);
}

static void an_id2label_without_one_name_for_each_id_gives_no_labels(void **state)
{
    (void)state;
    const char *configs[] = {
        "{}",
        "{\"id2label\": [\"a\"]}",
        "{\"id2label\": {\"1\": \"a\", \"2\": \"b\"}}",
        "{\"id2label\": {\"0\": \"a\", \"0\": \"b\"}}",
        "{\"id2label\": {\"0\": \"a\", \"b\": 1}}",
        "{\"id2label\": {\"0\": null}}",
    };
    for (size_t i = 0; i < WP_COUNT_OF(configs); i++) {
        wp_tokenizer *tokenizer = with_config(configs[i]);
        assert_int_equal(wp_tokenizer_label_count(tokenizer), 0);
        wp_tokenizer_free(tokenizer);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_id_is_a_line_number),
        cmocka_unit_test(casing_comes_from_the_vocabulary),
        cmocka_unit_test(a_lone_vocabulary_with_marks_needs_a_setting),
        cmocka_unit_test(a_tokenizer_json_sets_the_rules),
        cmocka_unit_test(bad_vocabularies_are_refused_by_name),
        cmocka_unit_test(a_template_has_up_to_eight_specials_in_a_row),
        cmocka_unit_test(an_added_token_has_up_to_1024_bytes),
        cmocka_unit_test(a_missing_model_is_not_found),
        cmocka_unit_test(options_of_any_release_are_read),
        cmocka_unit_test(files_in_memory_load_as_a_folder),
        cmocka_unit_test(the_maximum_length_is_the_least_that_is_stated),
        cmocka_unit_test(sentence_transformers_sets_the_length_and_may_lower_the_case),
        cmocka_unit_test(labels_come_from_id2label),
        cmocka_unit_test(an_id2label_without_one_name_for_each_id_gives_no_labels),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
