// CSV, TSV or JSON Lines in any encoding, for `classify`.
#include "jobs.h"

static const fuzz_flag flags[] = {
    {ALWAYS, "max_seq_length", "12"},
    {'d', "doc_stride", "3"},
    {'t', "text", "1"},
    {'T', "text_pair", "3"},
    {'l', "label", "2"},
    {'v', "label", "a,b"},
    {'L', "labels", "no,yes"},
    {'H', "header", "false"},
    {';', "separator", ";"},
    {'_', "separator", "none"},
    {'q', "quoting", "csv"},
    {'Q', "quoting", "none"},
    {'s', "shuffle", "true"},
    {'u', "encoding", "utf-16"},
    {'e', "encoding", "shift_jis"},
    {0},
};

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fuzz_input input = fuzz_read_input(data, size);
    fuzz_write_file("input", input.body);
    fuzz_convert("classify", flags, &input);
    return 0;
}
