// Calls everything in wordpiece.hpp. test_embedding.py builds it with CMake, shared and static.
#include <wordpiece/wordpiece.hpp>

#include <cstdlib>
#include <iostream>

#define REQUIRE(condition)                                                                         \
    if (!(condition)) {                                                                            \
        std::cerr << "line " << __LINE__ << ": " #condition "\n";                                  \
        std::exit(EXIT_FAILURE);                                                                   \
    }

template <typename Integer> static void check_batch(wordpiece::Batch &batch)
{
    wordpiece::Tensors<Integer> tensors;
    batch.encode(std::vector<std::string>{"Hello world", ""}, tensors);
    REQUIRE(tensors.rows == 2 && tensors.columns == 4);
    REQUIRE((tensors.ids == std::vector<Integer>{101, 7592, 2088, 102, 101, 102, 0, 0}));
    REQUIRE((tensors.attention_mask == std::vector<Integer>{1, 1, 1, 1, 1, 1, 0, 0}));
    REQUIRE((tensors.lengths == std::vector<Integer>{4, 2}) && tensors.offsets.empty());
    wp_encode_options options{};
    options.offsets = WP_BYTES;
    batch.encode_pairs(std::vector{std::pair{"Hello", " world"}}, tensors, options);
    REQUIRE((tensors.offsets == std::vector<Integer>{0, 0, 0, 5, 0, 0, 1, 6, 0, 0}));
    REQUIRE((tensors.type_ids == std::vector<Integer>{0, 0, 0, 1, 1}));
    batch.encode(std::vector<std::string_view>{}, tensors);
    REQUIRE(tensors.rows == 0 && tensors.ids.empty());
}

static void check_minibatches(wordpiece::Batch &batch)
{
    using Row = std::vector<std::int64_t>;
    std::vector<wordpiece::Tensors<std::int64_t>> minibatches;
    wp_minibatch_budget budget{};
    budget.max_tokens = 8;
    batch.encode(std::vector{"", "Hello world", "Hello"}, minibatches, {}, budget);
    REQUIRE(minibatches.size() == 2);
    REQUIRE((minibatches[0].ids == Row{101, 7592, 2088, 102, 101, 7592, 102, 0}));
    REQUIRE((minibatches[0].input_indexes == Row{1, 2} && minibatches[1].input_indexes == Row{0}));
    batch.encode_pairs(std::vector{std::pair{"Hello", "world"}}, minibatches);
    REQUIRE(minibatches.size() == 1 && (minibatches[0].type_ids == Row{0, 0, 0, 1, 1}));
}

static void check_chunks(const wordpiece::Tokenizer &tokenizer)
{
    wp_chunk_options options{};
    options.max_tokens = 6;
    auto chunks = wordpiece::Chunker(tokenizer).split("It rained. We read.", options);
    REQUIRE(chunks.size() == 2 && chunks[1].text == "We read." && chunks[1].start == 11);
}

static void check_question(const wordpiece::Tokenizer &tokenizer)
{
    wordpiece::QuestionAnswerer answerer(tokenizer);
    wordpiece::Tensors<std::int64_t> windows;
    answerer.encode("When", "In 1932.", windows);
    std::vector<float> logits(windows.ids.size());
    logits.at(4) = 9;
    wp_text best = answerer.answer(logits.data(), logits.data()).best->text;
    REQUIRE(std::string_view(best.data, best.length) == "1932");
}

static void check_entities(const wordpiece::Tokenizer &tokenizer)
{
    wordpiece::Encoder encoder(tokenizer);
    wordpiece::EntityFinder finder(tokenizer, {"O", "B-LOC"});
    wp_encode_options options{};
    options.offsets = WP_BYTES;
    const float logits[] = {0, 0, 9, 0, 0, 9, 0, 0};
    const auto &found = finder.find(encoder.encode("in Paris", options), logits, 2);
    REQUIRE(found.size() == 1 && std::string_view(found[0].label.data) == "LOC");
    REQUIRE(found[0].span.start == 3 && found[0].span.end == 8);
}

static wp_status status_of_loading(const char *name)
{
    try {
        wordpiece::Tokenizer tokenizer(name);
        return WP_OK;
    } catch (const wordpiece::Error &error) {
        return error.status;
    }
}

int main() // NOLINT(bugprone-exception-escape): that fails the test, as it should.
{
    // These keep their tokenizers alive.
    wordpiece::Encoder encoder{wordpiece::Tokenizer()};
    wordpiece::Batch batch{wordpiece::Tokenizer()};
    check_batch<std::int32_t>(batch);
    check_batch<std::int64_t>(batch);
    check_minibatches(batch);

    wordpiece::Tokenizer tokenizer;
    wp_encode_options options{};
    options.omit_special_tokens = true;
    const wp_encoding &encoding = encoder.encode("Unaffable!", options);
    REQUIRE(tokenizer.decode(encoding.ids, encoding.length) == "unaffable!");
    REQUIRE(encoder.encode_pair("a", "b").length == 5);
    REQUIRE(tokenizer.token(tokenizer.id("##ing")) == "##ing" && tokenizer.token(-1).empty());
    REQUIRE(tokenizer.max_length() == 512);
    REQUIRE(tokenizer.labels().empty());
    check_chunks(tokenizer);
    check_question(tokenizer);
    check_entities(tokenizer);
    REQUIRE(status_of_loading("no such model") == WP_ERROR_NOT_FOUND);
    std::cout << wp_version() << '\n';
}
