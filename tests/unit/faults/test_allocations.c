// The public interface when each of its allocations fails in turn, and when it should need none.
#include "fixtures.h"
#include "inject.h"

enum {
    TEXT_COUNT = 400, // Enough for several threads.
    MOST_ROWS = 4096,
    COLUMNS = 48,
    MOST_TOKENS = 1 << 20
};

static const char TOKENIZER_JSON[] =
    "{\"normalizer\": {\"type\": \"BertNormalizer\"}, \"pre_tokenizer\": {\"type\": "
    "\"BertPreTokenizer\"}, \"post_processor\": {\"type\": \"BertProcessing\", "
    "\"cls\": [\"[CLS]\", 1], \"sep\": [\"[SEP]\", 2]},\n"
    "\"model\": {\"vocab\": {\"[UNK]\": 0, \"[CLS]\": 1, \"[SEP]\": 2, \"[PAD]\": 3, \"a\": 4, "
    "\"##b\": 5, \"##c\": 6, \"abca\": 7, \"\\u4e2d\": 8}},\n"
    "\"added_tokens\": [{\"content\": \"[SEP]\", \"special\": true}, {\"content\": \"É.\"}, "
    "{\"content\": \"cab\", \"normalized\": false, \"single_word\": true}]}";
static const char VOCAB_TXT[] = "[UNK]\n[CLS]\n[SEP]\n[PAD]\na\n##b\n##c\nabca\n中\n";

static wp_buffer corpus;
static wp_text texts[TEXT_COUNT];
static wp_input inputs[TEXT_COUNT];
static int32_t ids[MOST_TOKENS];
static wp_span spans[MOST_TOKENS];
static float scores[MOST_ROWS * COLUMNS];

static const wp_encode_options WINDOWS = {
    sizeof WINDOWS,
    .overflow = true,
    .truncation = WP_TRUNCATE_ONLY_SECOND,
    .offsets = WP_CODE_POINTS,
    .max_length = COLUMNS,
    .overlap = 3,
    .pad_to_multiple = 8,
};

static int make_inputs(void **state)
{
    (void)state;
    static const wp_text question = {"Which café?", sizeof "Which café?" - 1};
    uint64_t seed = 1;
    size_t ends[TEXT_COUNT + 1] = {0};
    for (size_t i = 0; i < TEXT_COUNT; i++) {
        append_hard_text(&seed, 120, &corpus);
        ends[i + 1] = corpus.length;
    }
    for (size_t i = 0; i < TEXT_COUNT; i++) {
        texts[i] = wp_text_slice(wp_buffer_text(&corpus), ends[i], ends[i + 1]);
        inputs[i] = (wp_input){{&question, 1}, {&texts[i], 1}};
    }
    for (size_t i = 0; i < WP_COUNT_OF(scores); i++) {
        scores[i] = (float)random_below(&seed, 1000);
    }
    return 0;
}

static int free_inputs(void **state)
{
    (void)state;
    wp_buffer_free(&corpus);
    return 0;
}

// One use of the interface from start to end.
typedef struct trial {
    const char *vocabulary; // As for open_model.
    size_t threads;
    wp_tokenizer *tokenizer;
    wp_encoder *encoder;
    wp_batch *batch;
    wp_chunker *chunker;
    wp_qa *qa;
    wp_entity_finder *finder;
    wp_record_codec *codec;
    wp_error error;
    size_t failures;
    uint64_t digest; // Of all results.
} trial;

static bool ran_out(trial *self, wp_status status)
{
    if (status != WP_OK) {
        assert_failed(status, &self->error, WP_ERROR_MEMORY, "out of memory");
        assert_int_equal(++self->failures, 1);
    }
    return status != WP_OK;
}

// A handle stays usable after a failure, so the call is simply made again.
#define INSIST(self, call)                                                                         \
    while (ran_out(self, call)) {                                                                  \
    }

static void note(trial *self, const void *data, size_t size)
{
    for (size_t i = 0; i < size; i++) {
        self->digest = (self->digest + ((const uint8_t *)data)[i] + 1) * 0x100000001B3U;
    }
}

static void note_windows(trial *self, const wp_encoding *window)
{
    for (; window != NULL; window = window->next) {
        note(self, window->ids, window->length * sizeof *window->ids);
        note(self, window->offsets, window->offsets ? window->length * sizeof(wp_span) : 0);
    }
}

static void open_handles(trial *self)
{
    const char *source = self->vocabulary;
    wp_error *error = &self->error;
    INSIST(self,
           strchr(source, '\n') == NULL
               ? wp_tokenizer_load(source, NULL, &self->tokenizer, error)
               : wp_tokenizer_load_memory(source, strlen(source), NULL, &self->tokenizer, error));
    INSIST(self, wp_encoder_new(self->tokenizer, &self->encoder, error));
    INSIST(self, wp_batch_new(self->tokenizer, self->threads, &self->batch, error));
    INSIST(self, wp_chunker_new(self->tokenizer, &self->chunker, error));
    INSIST(self, wp_qa_new(self->tokenizer, &self->qa, error));
    const wp_text tags[] = {wp_text_of("B-X"), wp_text_of("I-Y")};
    INSIST(self, wp_entity_finder_new(self->tokenizer, tags, 2, &self->finder, error));
    INSIST(self, wp_record_codec_new(&self->codec, error));
}

static void close_handles(trial *self)
{
    wp_record_codec_free(self->codec);
    wp_entity_finder_free(self->finder);
    wp_qa_free(self->qa);
    wp_chunker_free(self->chunker);
    wp_batch_free(self->batch);
    wp_encoder_free(self->encoder);
    wp_tokenizer_free(self->tokenizer);
}

static void use_encoder(trial *self, size_t index)
{
    static const wp_encode_options words_options = {sizeof words_options, .split_into_words = true,
                                                    .offsets = WP_UTF16_UNITS};
    wp_input words = {.first = {&texts[index], 3}};
    const wp_encoding *encoding = NULL;
    INSIST(self, wp_encode_input(self->encoder, &inputs[index], &WINDOWS, &encoding, &self->error));
    note_windows(self, encoding);
    INSIST(self, wp_encode_input(self->encoder, &words, &words_options, &encoding, &self->error));
    note_windows(self, encoding);
    INSIST(self, wp_encode(self->encoder, texts[index], NULL, &encoding, &self->error));
    note_windows(self, encoding);

    static char text[MOST_TOKENS];
    size_t length = 0;
    INSIST(self, wp_decode(self->tokenizer, encoding->ids, encoding->length, NULL, text,
                           sizeof text, &length, &self->error));
    note(self, text, length);
}

static void use_batch(trial *self, size_t count)
{
    wp_tensors tensors = {sizeof tensors, WP_INT32, .ids = ids, .offsets = spans};
    INSIST(self, wp_batch_encode(self->batch, inputs, count, &WINDOWS, &tensors.rows,
                                 &tensors.columns, &self->error));
    assert_in_range(tensors.rows, count, MOST_ROWS);
    INSIST(self, wp_batch_fill(self->batch, &tensors, &self->error));
    note(self, ids, tensors.rows * tensors.columns * sizeof *ids);

    int64_t starts[TEXT_COUNT + 1];
    wp_flat_tokens flat = {sizeof flat, MOST_TOKENS, ids, starts, spans, WP_BYTES};
    INSIST(self, wp_batch_tokenize(self->batch, texts, count, &flat, &self->error));
    note(self, ids, (size_t)starts[count] * sizeof *ids);
    note(self, spans, (size_t)starts[count] * sizeof *spans);
}

static void use_minibatches(trial *self)
{
    const wp_minibatch *shapes = NULL;
    size_t count = 0;
    INSIST(self, wp_batch_encode_minibatches(self->batch, inputs, 4, &WINDOWS, NULL, &shapes,
                                             &count, &self->error));
    wp_tensors tensors = {sizeof tensors, WP_INT32, shapes->rows, shapes->columns, .ids = ids};
    INSIST(self, wp_batch_fill_minibatch(self->batch, 0, &tensors, &self->error));
    note(self, ids, tensors.rows * tensors.columns * sizeof *ids);
    assert_failed(wp_batch_fill_minibatch(self->batch, count, &tensors, &self->error), &self->error,
                  WP_ERROR_ARGUMENT, "no minibatch");
}

static void use_chunker(trial *self, size_t index)
{
    wp_chunk_options options = {sizeof options, .max_tokens = COLUMNS, .prefix = wp_text_of("a ")};
    const wp_document_chunk *chunks = NULL;
    size_t count = 0;
    INSIST(self,
           wp_chunker_split(self->chunker, texts[index], &options, &chunks, &count, &self->error));
    for (size_t i = 0; i < count; i++) {
        note(self, &chunks[i].end, sizeof chunks[i].end);
    }
}

static void use_qa(trial *self, size_t index)
{
    wp_qa_options options = {sizeof options, .max_length = COLUMNS,     .max_question_length = 8,
                             .step = 20,     .offsets = WP_CODE_POINTS, .allow_no_answer = true};
    wp_qa_shape shape;
    INSIST(self,
           wp_qa_encode(self->qa, texts[index + 1], texts[index], &options, &shape, &self->error));
    assert_in_range(shape.rows, 1, MOST_ROWS - 1);
    wp_tensors tensors = {sizeof tensors, WP_INT32, shape.rows, COLUMNS, .ids = ids};
    INSIST(self, wp_qa_fill(self->qa, &tensors, &self->error));
    note(self, ids, shape.rows * COLUMNS * sizeof *ids);

    wp_logits logits = {sizeof logits, shape.rows, COLUMNS, scores, scores + COLUMNS};
    const wp_answers *answers = NULL;
    INSIST(self, wp_qa_answer(self->qa, &logits, &answers, &self->error));
    for (const wp_answer *answer = answers->best; answer != NULL; answer = answer->next) {
        note(self, &answer->span, sizeof answer->span);
    }
}

static void use_finder(trial *self, size_t index)
{
    wp_encode_options options = {sizeof options, .truncation = WP_TRUNCATE_LONGEST_FIRST,
                                 .offsets = WP_BYTES, .max_length = COLUMNS};
    const wp_encoding *window = NULL;
    INSIST(self, wp_encode(self->encoder, texts[index], &options, &window, &self->error));
    wp_tag_logits logits = {sizeof logits, window->length,   2,
                            scores,        window->word_ids, window->offsets};
    const wp_entity *found = NULL;
    size_t count = 0;
    INSIST(self, wp_find_entities(self->finder, &logits, &found, &count, &self->error));
    assert_true(count > 0 || window->length == 2);
    for (size_t i = 0; i < count; i++) {
        note(self, &found[i].span, sizeof found[i].span);
    }
}

static void use_codec(trial *self, size_t index)
{
    const wp_feature features[] = {
        {wp_text_of("ids"), WP_FEATURE_INT32, ids, COLUMNS},
        {wp_text_of("scores"), WP_FEATURE_FLOAT, scores, 3},
        {wp_text_of("text"), WP_FEATURE_BYTES, &texts[index], 2},
    };
    wp_text example;
    wp_text record;
    const wp_feature *found = NULL;
    size_t count = 0;
    INSIST(self, wp_example_write(self->codec, features, 3, &example, &self->error));
    INSIST(self, wp_record_write(self->codec, example, &record, &self->error));
    note(self, record.data, record.length);
    INSIST(self, wp_record_read(self->codec, &record, &example, &self->error));
    INSIST(self, wp_example_read(self->codec, example, &found, &count, &self->error));
    assert_int_equal(count, 3);
    note(self, found[0].values, found[0].count * sizeof(int64_t));
}

static void use_everything(trial *self)
{
    for (size_t index = 0; index < 4; index++) {
        use_encoder(self, index);
        use_chunker(self, index);
        use_qa(self, index);
        use_finder(self, index);
        use_codec(self, index);
    }
    use_minibatches(self);
    use_batch(self, self->threads == 1 ? 4 : TEXT_COUNT);
}

static size_t run_trial(trial *self, size_t failing)
{
    fault_plan(FAULT_MEMORY, failing);
    open_handles(self);
    use_everything(self);
    assert_true(fault_mapped_pages() > 0);
    close_handles(self);
    assert_int_equal(fault_mapped_pages(), 0);
    return fault_end();
}

static void fail_each_allocation(const char *vocabulary, size_t threads)
{
    const trial fresh = {.vocabulary = vocabulary, .threads = threads};
    trial expected = fresh;
    size_t chances = run_trial(&expected, 0);
    size_t failures = 0;
    for (size_t failing = 1; failing <= chances; failing++) {
        trial disturbed = fresh;
        run_trial(&disturbed, failing);
        if (disturbed.digest != expected.digest) {
            fail_msg("the results changed when allocation %zu failed", failing);
        }
        failures += disturbed.failures;
    }
    assert_true(failures > chances / 2);
}

static void a_failed_allocation_changes_no_result(void **state)
{
    (void)state;
    fail_each_allocation("bert-base-uncased", 1);
    fail_each_allocation(VOCAB_TXT, 1);
    fail_each_allocation(TOKENIZER_JSON, 1);
}

static void nor_does_it_among_threads(void **state)
{
    (void)state;
    fail_each_allocation("bert-base-cased", 3);
}

static void assert_warm_calls_are_free(const char *vocabulary)
{
    trial self = {.vocabulary = vocabulary, .threads = 1};
    open_handles(&self);
    fault_plan(FAULT_MEMORY, 0);
    use_everything(&self);
    assert_true(fault_end() > 0);

    fault_plan(FAULT_MEMORY, 0);
    use_everything(&self);
    const wp_encoding *encoding = NULL;
    INSIST(&self, wp_encode(self.encoder, wp_text_of("Unseen wörds"), NULL, &encoding, NULL));
    assert_int_equal(fault_end(), 0);
    close_handles(&self);
}

static void a_warm_call_allocates_nothing(void **state)
{
    (void)state;
    assert_warm_calls_are_free("bert-base-uncased");
    assert_warm_calls_are_free(TOKENIZER_JSON);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_warm_call_allocates_nothing),
        cmocka_unit_test(a_failed_allocation_changes_no_result),
        cmocka_unit_test(nor_does_it_among_threads),
    };
    return cmocka_run_group_tests(tests, make_inputs, free_inputs);
}
