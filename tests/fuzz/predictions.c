// A table, and then its predictions.jsonl, for `score`.
#include "jobs.h"

static const fuzz_flag flags[] = {
    {ALWAYS, NULL, "input"},
    {ALWAYS, NULL, "predictions"},
    {'c', "label", "a,b"},
    {'l', "labels", "O,B-X,I-X"},
    {'u', "offsets", "utf16"},
    {'r', "bad_rows", "skip"},
    {0},
};

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fuzz_input input = fuzz_read_input(data, size);
    fuzz_write_file("input", fuzz_next_part(&input));
    fuzz_write_file("predictions", input.body);
    fuzz_run("score", flags, &input);
    return 0;
}
