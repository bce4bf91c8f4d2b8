// Logits for `answers`, as .npy, .npz or JSON Lines, and then the SQuAD file that they are for.
#include "jobs.h"

static const fuzz_flag flags[] = {
    {ALWAYS, "logits", "logits"},    {ALWAYS, "predict_file", "questions"},
    {ALWAYS, "output_dir", "out"},   {ALWAYS, "vocab_file", "bert-base-uncased"},
    {ALWAYS, "max_seq_length", "8"}, {ALWAYS, "max_query_length", "1"},
    {ALWAYS, "doc_stride", "3"},     {'2', "version_2_with_negative", "true"},
    {'4', "pad_to_batch", "4"},      {'u', "padding", "false"},
    {'b', "n_best_size", "2"},       {'l', "max_answer_length", "1"},
    {'h', "dialect", "huggingface"}, {0},
};

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fuzz_input input = fuzz_read_input(data, size);
    fuzz_write_file("logits", fuzz_next_part(&input));
    fuzz_write_file("questions", input.body);
    fuzz_run("answers", flags, &input);
    return 0;
}
