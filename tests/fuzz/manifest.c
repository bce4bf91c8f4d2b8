// A manifest, for both commands that read one. Each is given the vocabulary, so that no path from
// the input is followed out of the folder.
#include "jobs.h"

static const char questions[] = "{\"id\": \"q\", \"question\": \"who\", \"context\": \"a b\"}";
static const char logits[] = "{\"unique_id\": 1000000000, \"start_logits\": [0,0,0,1,0,0,0,0], "
                             "\"end_logits\": [0,0,0,0,1,0,0,0]}";
static const char vocabulary[] = "[PAD]\n[UNK]\n[CLS]\n[SEP]\na\n";

// One record that is an Example with no features.
static const char records[] = "\0\0\0\0\0\0\0\0\x29\x03\x98\x07\xD8\xEA\x82\xA2";

static const fuzz_flag inspect_flags[] = {
    {ALWAYS, NULL, "eval.tf_record"},
    {ALWAYS, "vocab_file", "vocab.txt"},
    {'j', "json", "true"},
    {'s', "show", "1"},
    {'!', "strict", "true"},
    {0},
};

static const fuzz_flag answers_flags[] = {
    {ALWAYS, "manifest", "eval.manifest.json"},
    {ALWAYS, "vocab_file", "vocab.txt"},
    {ALWAYS, "logits", "logits"},
    {ALWAYS, "predict_file", "questions"},
    {ALWAYS, "output_dir", "out"},
    {'8', "max_seq_length", "8"},
    {'l', "do_lower_case", "true"},
    {0},
};

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fuzz_input input = fuzz_read_input(data, size);
    fuzz_write_file("eval.manifest.json", input.body);
    fuzz_write_file("eval.tf_record", (wp_text){records, sizeof records - 1});
    fuzz_write_file("vocab.txt", wp_text_of(vocabulary));
    fuzz_write_file("questions", wp_text_of(questions));
    fuzz_write_file("logits", wp_text_of(logits));
    fuzz_run("inspect", inspect_flags, &input);
    fuzz_run("answers", answers_flags, &input);
    return 0;
}
