// Prints the named entities of each sentence, as a model in ONNX Runtime tags them.
//
//     optimum-cli export onnx --model dslim/bert-base-NER model
//     cmake -B build && cmake --build build
//     build/entities model 'Ada Lovelace lived in London.'
//
// The names of the tags come from id2label in the folder's config.json.
#include <onnxruntime_cxx_api.h>
#include <wordpiece/wordpiece.hpp>

#include <algorithm>
#include <iostream>

static Ort::Value run_model(Ort::Session &session, const wp_encoding &window)
{
    Ort::AllocatorWithDefaultOptions allocator;
    std::int64_t shape[] = {1, std::int64_t(window.length)};
    std::vector<Ort::Value> inputs;
    for (const std::int32_t *array : {window.ids, window.attention_mask, window.type_ids}) {
        inputs.push_back(Ort::Value::CreateTensor<std::int64_t>(allocator, shape, 2));
        std::copy_n(array, window.length, inputs.back().GetTensorMutableData<std::int64_t>());
    }
    const char *input_names[] = {"input_ids", "attention_mask", "token_type_ids"};
    const char *output_name = "logits";
    return std::move(
        session.Run(Ort::RunOptions(), input_names, inputs.data(), 3, &output_name, 1).front());
}

int main(int argc, char **argv)
{
    if (argc < 3) {
        std::cerr << "usage: entities MODEL_FOLDER SENTENCE...\n";
        return 2;
    }
    try {
        std::string folder = argv[1];
        wordpiece::Tokenizer tokenizer(folder);
        wordpiece::Encoder encoder(tokenizer);
        wordpiece::EntityFinder finder(tokenizer);
        wp_encode_options options{};
        options.offsets = WP_BYTES;

        Ort::Env environment;
        Ort::Session session(environment, (folder + "/model.onnx").c_str(), Ort::SessionOptions());
        for (std::string_view sentence : std::vector(argv + 2, argv + argc)) {
            const wp_encoding &window = encoder.encode(sentence, options);
            Ort::Value logits = run_model(session, window);
            auto tag_count = std::size_t(logits.GetTensorTypeAndShapeInfo().GetShape().back());
            for (const wp_entity &entity :
                 finder.find(window, logits.GetTensorData<float>(), tag_count)) {
                std::cout << entity.label.data << '\t'
                          << sentence.substr(entity.span.start, entity.span.end - entity.span.start)
                          << '\t' << entity.score << '\n';
            }
            std::cout << '\n';
        }
    } catch (const std::exception &error) {
        std::cerr << error.what() << '\n';
        return 1;
    }
}
