// The C interface for C++17: handles that free themselves, string_view, and typed tensors.
//
// A failure throws wordpiece::Error. Options are the C structs, without their `size`: start from
// `wp_encode_options options{};`. The C headers say what each call does, and get() gives the handle
// for the calls that are not here.
#ifndef WORDPIECE_WORDPIECE_HPP
#define WORDPIECE_WORDPIECE_HPP

#include <wordpiece/wordpiece.h>

#include <cstdint>
#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

namespace wordpiece
{

class Error : public std::runtime_error
{
  public:
    explicit Error(const wp_error &error) : std::runtime_error(error.message), status(error.status)
    {
    }

    wp_status status;
};

// Row-major arrays, as in wp_tensors. Keep one, and its memory is used again.
template <typename Integer> struct Tensors {
    static_assert(std::is_same_v<Integer, std::int32_t> || std::is_same_v<Integer, std::int64_t>,
                  "tensors hold int32_t or int64_t");

    std::size_t rows = 0;
    std::size_t columns = 0;
    std::vector<Integer> ids; // [rows][columns], and so are the next two.
    std::vector<Integer> type_ids;
    std::vector<Integer> attention_mask;
    std::vector<Integer> offsets;       // [rows][columns][2], if a Batch's options ask for them.
    std::vector<Integer> lengths;       // [rows]: the tokens of each row, without padding.
    std::vector<Integer> input_indexes; // [rows]: the input that each row is of.
};

struct Chunk {
    std::string_view text; // A slice of the document.
    std::size_t start;
    std::size_t end;
    std::size_t token_count;
};

namespace detail
{

template <typename Function, typename... Arguments>
void call(Function function, Arguments... arguments)
{
    wp_error error;
    if (function(arguments..., &error) != WP_OK) {
        throw Error(error);
    }
}

inline wp_text text_of(std::string_view text)
{
    return {text.data(), text.size()};
}

template <typename Handle> using Owner = std::unique_ptr<Handle, void (*)(Handle *)>;

template <typename Handle, typename Function, typename... Arguments>
Owner<Handle> make(void (*release)(Handle *), Function function, Arguments... arguments)
{
    Handle *handle = nullptr;
    call(function, arguments..., &handle);
    return {handle, release};
}

// Gives the tensors this shape, and describes them for a call that fills them.
template <typename Integer>
wp_tensors reshape(Tensors<Integer> &tensors, std::size_t rows, std::size_t columns,
                   wp_unit offsets = WP_NO_OFFSETS)
{
    for (auto *array : {&tensors.ids, &tensors.type_ids, &tensors.attention_mask}) {
        array->resize(rows * columns);
    }
    tensors.offsets.resize(offsets == WP_NO_OFFSETS ? 0 : 2 * rows * columns);
    tensors.lengths.resize(rows);
    tensors.input_indexes.resize(rows);
    wp_tensors arrays{};
    arrays.size = sizeof arrays;
    arrays.type = std::is_same_v<Integer, std::int64_t> ? WP_INT64 : WP_INT32;
    arrays.rows = tensors.rows = rows;
    arrays.columns = tensors.columns = columns;
    arrays.ids = tensors.ids.data();
    arrays.type_ids = tensors.type_ids.data();
    arrays.attention_mask = tensors.attention_mask.data();
    arrays.offsets = tensors.offsets.empty() ? nullptr : tensors.offsets.data();
    arrays.lengths = tensors.lengths.data();
    arrays.input_indexes = tensors.input_indexes.data();
    return arrays;
}

} // namespace detail

// Copies share one tokenizer, and so may any number of threads. The classes below each keep a copy.
class Tokenizer
{
  public:
    explicit Tokenizer(const std::string &name = "bert-base-uncased",
                       wp_tokenizer_options options = {})
    {
        options.size = sizeof options;
        handle = detail::make(wp_tokenizer_free, wp_tokenizer_load, name.c_str(), &options);
    }

    const wp_tokenizer *get() const
    {
        return handle.get();
    }

    std::size_t max_length() const
    {
        return wp_tokenizer_max_length(get());
    }

    // The model's id2label, by id. The names live as long as the tokenizer.
    std::vector<std::string_view> labels() const
    {
        std::vector<std::string_view> names(wp_tokenizer_label_count(get()));
        for (std::size_t id = 0; id < names.size(); id++) {
            wp_text name = wp_tokenizer_label(get(), id);
            names[id] = {name.data, name.length};
        }
        return names;
    }

    // Empty for an id out of range.
    std::string_view token(std::int32_t id) const
    {
        wp_text text = wp_tokenizer_token(get(), id);
        return {text.data, text.length};
    }

    std::int32_t id(std::string_view spelling) const
    {
        return wp_tokenizer_id(get(), detail::text_of(spelling));
    }

    std::string decode(const std::int32_t *ids, std::size_t count,
                       wp_decode_options options = {}) const
    {
        options.size = sizeof options;
        std::size_t length = 0;
        wp_decode(get(), ids, count, &options, nullptr, 0, &length, nullptr); // Only measures.
        std::string text(length + 1, '\0');
        detail::call(wp_decode, get(), ids, count, &options, text.data(), text.size(), &length);
        text.resize(length);
        return text;
    }

  private:
    std::shared_ptr<wp_tokenizer> handle;
};

// For one thread at a time. A result is valid until the next call.
class Encoder
{
  public:
    explicit Encoder(const Tokenizer &model)
        : tokenizer(model), handle(detail::make(wp_encoder_free, wp_encoder_new, model.get()))
    {
    }

    wp_encoder *get() const
    {
        return handle.get();
    }

    const wp_encoding &encode(std::string_view text, wp_encode_options options = {})
    {
        options.size = sizeof options;
        const wp_encoding *encoding = nullptr;
        detail::call(wp_encode, get(), detail::text_of(text), &options, &encoding);
        return *encoding;
    }

    const wp_encoding &encode_pair(std::string_view first, std::string_view second,
                                   wp_encode_options options = {})
    {
        options.size = sizeof options;
        const wp_encoding *encoding = nullptr;
        detail::call(wp_encode_pair, get(), detail::text_of(first), detail::text_of(second),
                     &options, &encoding);
        return *encoding;
    }

  private:
    Tokenizer tokenizer;
    detail::Owner<wp_encoder> handle;
};

// For one thread at a time. Rows are padded to the longest.
class Batch
{
  public:
    explicit Batch(const Tokenizer &model, std::size_t threads = 0)
        : tokenizer(model), handle(detail::make(wp_batch_free, wp_batch_new, model.get(), threads))
    {
    }

    wp_batch *get() const
    {
        return handle.get();
    }

    // `texts` is a container of strings, of string_views or of C strings.
    template <typename Texts, typename Integer>
    void encode(const Texts &texts, Tensors<Integer> &tensors, wp_encode_options options = {})
    {
        take_texts(texts);
        encode_inputs(tensors, options);
    }

    // `pairs` is a container of std::pairs of those.
    template <typename Pairs, typename Integer>
    void encode_pairs(const Pairs &pairs, Tensors<Integer> &tensors, wp_encode_options options = {})
    {
        take_pairs(pairs);
        encode_inputs(tensors, options);
    }

    // The next two sort the rows into minibatches of similar length.
    template <typename Texts, typename Integer>
    void encode(const Texts &texts, std::vector<Tensors<Integer>> &minibatches,
                wp_encode_options options = {}, wp_minibatch_budget budget = {})
    {
        take_texts(texts);
        encode_inputs(minibatches, options, budget);
    }

    template <typename Pairs, typename Integer>
    void encode_pairs(const Pairs &pairs, std::vector<Tensors<Integer>> &minibatches,
                      wp_encode_options options = {}, wp_minibatch_budget budget = {})
    {
        take_pairs(pairs);
        encode_inputs(minibatches, options, budget);
    }

  private:
    template <typename Texts> void take_texts(const Texts &texts)
    {
        parts.clear();
        for (const auto &text : texts) {
            parts.push_back(detail::text_of(text));
        }
        make_inputs(1);
    }

    template <typename Pairs> void take_pairs(const Pairs &pairs)
    {
        parts.clear();
        for (const auto &[first, second] : pairs) {
            parts.insert(parts.end(), {detail::text_of(first), detail::text_of(second)});
        }
        make_inputs(2);
    }

    void make_inputs(std::size_t width)
    {
        inputs.clear();
        for (std::size_t i = 0; i < parts.size(); i += width) {
            inputs.push_back({{&parts[i], 1}, {width == 2 ? &parts[i + 1] : nullptr, width - 1}});
        }
    }

    template <typename Integer>
    void encode_inputs(Tensors<Integer> &tensors, wp_encode_options options)
    {
        options.size = sizeof options;
        std::size_t rows = 0;
        std::size_t columns = 0;
        tensors.rows = 0; // So that a failure does not leave the request before.
        detail::call(wp_batch_encode, get(), inputs.data(), inputs.size(), &options, &rows,
                     &columns);
        wp_tensors arrays = detail::reshape(tensors, rows, columns, options.offsets);
        detail::call(wp_batch_fill, get(), &arrays);
    }

    template <typename Integer>
    void encode_inputs(std::vector<Tensors<Integer>> &minibatches, wp_encode_options options,
                       wp_minibatch_budget budget)
    {
        options.size = sizeof options;
        budget.size = sizeof budget;
        const wp_minibatch *shapes = nullptr;
        std::size_t count = 0;
        minibatches.clear();
        detail::call(wp_batch_encode_minibatches, get(), inputs.data(), inputs.size(), &options,
                     &budget, &shapes, &count);
        minibatches.resize(count);
        for (std::size_t i = 0; i < count; i++) {
            wp_tensors arrays =
                detail::reshape(minibatches[i], shapes[i].rows, shapes[i].columns, options.offsets);
            detail::call(wp_batch_fill_minibatch, get(), i, &arrays);
        }
    }

    Tokenizer tokenizer;
    detail::Owner<wp_batch> handle;
    std::vector<wp_text> parts;
    std::vector<wp_input> inputs;
};

// For one thread at a time.
class Chunker
{
  public:
    explicit Chunker(const Tokenizer &model)
        : tokenizer(model), handle(detail::make(wp_chunker_free, wp_chunker_new, model.get()))
    {
    }

    wp_chunker *get() const
    {
        return handle.get();
    }

    // The document is borrowed for as long as its chunks are in use.
    std::vector<Chunk> split(std::string_view document, wp_chunk_options options = {})
    {
        options.size = sizeof options;
        const wp_document_chunk *found = nullptr;
        std::size_t count = 0;
        detail::call(wp_chunker_split, get(), detail::text_of(document), &options, &found, &count);
        std::vector<Chunk> chunks;
        for (const wp_document_chunk *each = found; each != found + count; each++) {
            chunks.push_back({{each->text.data, each->text.length},
                              static_cast<std::size_t>(each->start),
                              static_cast<std::size_t>(each->end),
                              each->token_count});
        }
        return chunks;
    }

  private:
    Tokenizer tokenizer;
    detail::Owner<wp_chunker> handle;
};

// For one thread and one question at a time.
class QuestionAnswerer
{
  public:
    explicit QuestionAnswerer(const Tokenizer &model)
        : tokenizer(model), handle(detail::make(wp_qa_free, wp_qa_new, model.get()))
    {
    }

    wp_qa *get() const
    {
        return handle.get();
    }

    // The context is borrowed for as long as its answers are in use.
    template <typename Integer>
    void encode(std::string_view question, std::string_view context, Tensors<Integer> &windows,
                wp_qa_options options = {})
    {
        options.size = sizeof options;
        windows.rows = 0;
        detail::call(wp_qa_encode, get(), detail::text_of(question), detail::text_of(context),
                     &options, &shape);
        wp_tensors arrays = detail::reshape(windows, shape.rows, shape.columns);
        detail::call(wp_qa_fill, get(), &arrays);
    }

    // Both arrays have the shape of the windows. The result is valid until the next call.
    const wp_answers &answer(const float *start_logits, const float *end_logits)
    {
        wp_logits logits{sizeof logits, shape.rows, shape.columns, start_logits, end_logits};
        const wp_answers *answers = nullptr;
        detail::call(wp_qa_answer, get(), &logits, &answers);
        return *answers;
    }

  private:
    Tokenizer tokenizer;
    detail::Owner<wp_qa> handle;
    wp_qa_shape shape{};
};

// For one thread at a time.
class EntityFinder
{
  public:
    // Without tags, they are the model's id2label.
    explicit EntityFinder(const Tokenizer &model, const std::vector<std::string_view> &tags = {})
        : handle(make_handle(model, tags))
    {
    }

    wp_entity_finder *get() const
    {
        return handle.get();
    }

    // The window must have offsets, and `logits` is [window.length][tag_count]. The result is valid
    // until the next call.
    const std::vector<wp_entity> &find(const wp_encoding &window, const float *logits,
                                       std::size_t tag_count)
    {
        wp_tag_logits given{sizeof given, window.length,   tag_count,
                            logits,       window.word_ids, window.offsets};
        const wp_entity *found = nullptr;
        std::size_t count = 0;
        detail::call(wp_find_entities, get(), &given, &found, &count);
        entities.assign(found, found + count);
        return entities;
    }

  private:
    static detail::Owner<wp_entity_finder> make_handle(const Tokenizer &model,
                                                       const std::vector<std::string_view> &tags)
    {
        std::vector<wp_text> names(tags.size());
        for (std::size_t i = 0; i < tags.size(); i++) {
            names[i] = detail::text_of(tags[i]);
        }
        return detail::make(wp_entity_finder_free, wp_entity_finder_new, model.get(), names.data(),
                            names.size());
    }

    detail::Owner<wp_entity_finder> handle;
    std::vector<wp_entity> entities;
};

} // namespace wordpiece

#endif
