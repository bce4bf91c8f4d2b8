// Lines in any encoding for `encode`, or with the switch d for `decode`.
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

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fuzz_input input = fuzz_read_input(data, size);
    fuzz_write_file("input", input.body);
    if (fuzz_has_switch(&input, 'd')) {
        fuzz_run("decode", decode_flags, &input);
    } else {
        fuzz_run("encode", encode_flags, &input);
    }
    return 0;
}
