// Prints an embedding of each sentence, made by ONNX Runtime.
//
//     hf download Xenova/all-MiniLM-L6-v2 --include '*.json' onnx/model.onnx --local-dir model
//     cmake -B build && cmake --build build
//     build/embeddings model 256 'A cat sleeps.' 'The kitten is napping.'
//
// The number is the most tokens that the model was trained to read. This export of it does not say.
// Where a folder has a sentence_bert_config.json, tokenizer.max_length() is that number.
#include <onnxruntime_cxx_api.h>
#include <wordpiece/wordpiece.hpp>

#include <cmath>
#include <iostream>
#include <numeric>

using Tensors = wordpiece::Tensors<std::int64_t>;

static Ort::Value run_model(Ort::Session &session, Tensors &tensors)
{
    auto memory = Ort::MemoryInfo::CreateCpu(OrtArenaAllocator, OrtMemTypeDefault);
    std::int64_t shape[] = {std::int64_t(tensors.rows), std::int64_t(tensors.columns)};
    std::vector<Ort::Value> inputs;
    for (auto *array : {&tensors.ids, &tensors.attention_mask, &tensors.type_ids}) {
        inputs.push_back(Ort::Value::CreateTensor(memory, array->data(), array->size(), shape, 2));
    }
    const char *input_names[] = {"input_ids", "attention_mask", "token_type_ids"};
    const char *output_name = "last_hidden_state";
    return std::move(
        session.Run(Ort::RunOptions(), input_names, inputs.data(), 3, &output_name, 1).front());
}

// The mean of a row's token vectors, scaled to length 1.
static std::vector<float> pool(const Ort::Value &states, const Tensors &tensors, std::size_t row)
{
    std::vector<float> sum(std::size_t(states.GetTensorTypeAndShapeInfo().GetShape().back()));
    const float *values = states.GetTensorData<float>();
    std::size_t first = row * tensors.columns;
    for (std::size_t token = first; token < first + std::size_t(tensors.lengths[row]); token++) {
        for (std::size_t i = 0; i < sum.size(); i++) {
            sum[i] += values[token * sum.size() + i];
        }
    }
    float length = std::sqrt(std::inner_product(sum.begin(), sum.end(), sum.begin(), 0.0F));
    for (float &value : sum) {
        value /= length;
    }
    return sum;
}

int main(int argc, char **argv)
{
    if (argc < 4) {
        std::cerr << "usage: embeddings MODEL_FOLDER MAX_LENGTH SENTENCE...\n";
        return 2;
    }
    try {
        std::string folder = argv[1];
        wordpiece::Tokenizer tokenizer(folder);
        wp_encode_options options{};
        options.truncation = WP_TRUNCATE_LONGEST_FIRST;
        options.max_length = std::stoul(argv[2]);
        std::vector sentences(argv + 3, argv + argc);
        std::vector<Tensors> minibatches;
        wordpiece::Batch(tokenizer).encode(sentences, minibatches, options);

        Ort::Env environment;
        Ort::Session session(environment, (folder + "/onnx/model.onnx").c_str(),
                             Ort::SessionOptions());
        std::vector<std::vector<float>> embeddings(sentences.size());
        for (Tensors &tensors : minibatches) {
            Ort::Value states = run_model(session, tensors);
            for (std::size_t row = 0; row < tensors.rows; row++) {
                embeddings[std::size_t(tensors.input_indexes[row])] = pool(states, tensors, row);
            }
        }
        for (const auto &embedding : embeddings) {
            for (float value : embedding) {
                std::cout << value << ' ';
            }
            std::cout << '\n';
        }
    } catch (const std::exception &error) {
        std::cerr << error.what() << '\n';
        return 1;
    }
}
