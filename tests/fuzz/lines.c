// Lines in any encoding for `encode`. The switches d, c, s and v run `decode`, `chunk`, `stats` and
// `train` in its place.
#include "jobs.h"

static const fuzz_flag encode_flags[] = {
    {ALWAYS, NULL, "input"},         {'t', "format", "tokens"},
    {'j', "format", "jsonl"},        {'b', "offsets", "bytes"},
    {'m', "max_seq_length", "5"},    {'S', "add_special_tokens", "false"},
    {'h', "dialect", "huggingface"}, {'u', "encoding", "utf-16"},
    {'8', "encoding", "utf-8"},      {0},
};

static const fuzz_flag decode_flags[] = {
    {ALWAYS, NULL, "input"},
    {'S', "skip_special_tokens", "true"},
    {'k', "keep_spaces", "true"},
    {0},
};

static const fuzz_flag chunk_flags[] = {
    {ALWAYS, NULL, "input"},  {ALWAYS, "max_tokens", "8"},
    {'3', "max_tokens", "4"}, {'o', "overlap", "1"},
    {'p', "prefix", "a"},     {'h', "dialect", "huggingface"},
    {'x', "text", "1"},       {0},
};

static const fuzz_flag stats_flags[] = {
    {ALWAYS, NULL, "input"},
    {'j', "json", "true"},
    {'x', "input_format", "table"},
    {'q', "input_format", "squad"},
    {0},
};

static const fuzz_flag train_flags[] = {
    {ALWAYS, NULL, "input"},
    {ALWAYS, "output_dir", "out"},
    {ALWAYS, "vocab_size", "60"},
    {'w', "word_counts", "true"},
    {'3', "limit_alphabet", "3"},
    {'C', "do_lower_case", "false"},
    {0},
};

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fuzz_input input = fuzz_read_input(data, size);
    fuzz_write_file("input", input.body);
    if (fuzz_has_switch(&input, 'd')) {
        fuzz_run("decode", decode_flags, &input);
    } else if (fuzz_has_switch(&input, 'c')) {
        fuzz_run("chunk", chunk_flags, &input);
    } else if (fuzz_has_switch(&input, 's')) {
        fuzz_run("stats", stats_flags, &input);
    } else if (fuzz_has_switch(&input, 'v')) {
        fuzz_run("train", train_flags, &input);
    } else {
        fuzz_run("encode", encode_flags, &input);
    }
    return 0;
}
