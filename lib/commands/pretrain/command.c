// The `pretrain` command.
#include "commands/pretrain/paths.h"
#include "convert/model_checks.h"
#include "tasks/pretrain/task.h"

typedef wp_pretraining_settings settings;

static const wp_flag input_flags[] = {
    {"input_file", WP_FLAG_PATHS, offsetof(settings, input_file), .value = "FILE,...",
     .is_common = true,
     .help = "Tables, or text with a sentence on each line and a blank line between documents."},
    {"text", WP_FLAG_COLUMN, offsetof(settings, input.text), .is_common = true,
     .help = "Read tables, with a document in each cell of this column."},
    {"split_sentences", WP_FLAG_SWITCH, offsetof(settings, split_sentences), .is_common = true,
     .help = "Find the sentences, in place of taking each line for one. The default with --text."},
    {0},
};

static const wp_flag record_flags[] = {
    {"max_seq_length", WP_FLAG_SIZE, offsetof(settings, masking.max_seq_length), .initial = "128",
     .least = 1, .most = WP_MAX_SEQUENCE_LENGTH, .is_common = true,
     .help = "The most tokens in a record."},
    {"pack", WP_FLAG_BOOL, offsetof(settings, pack), .is_common = true,
     .help = "Write whole sentences end to end, with no masks and no labels."},
    {0},
};

static const wp_flag group_flags[] = {
    {"group_size", WP_FLAG_NUMBER, offsetof(settings, group_size), .value = "MB",
     .help = "Treat each so many MB of documents as a corpus of its own, in bounded memory."},
    {0},
};

static const wp_flag output_flags[] = {
    {"output_file", WP_FLAG_PATHS, offsetof(settings, output_file), .value = "FILE,...",
     .help = "Deal the records out to these files, in place of --output_dir."},
    {0},
};

static bool run(wp_job *job, void *own, wp_error *error)
{
    settings *chosen = own;
    if (chosen->pack) {
        wp_job_warn_of_given(job, wp_masking_flags, "--pack masks nothing");
        wp_job_warn_of_given(job, group_flags, "--pack needs no groups");
    }
    wp_pretraining_paths paths = {.input_file = &chosen->input_file,
                                  .output_file = &chosen->output_file};
    wp_conversion_plan plan = {
        .job = job,
        .command = "pretrain",
        .output = &chosen->output,
        .tokenizer = &chosen->input.tokenizer,
        .split_flags = wp_qa_split_flags, // Only for mistakes that the paths have ruled out.
        .splits = paths.splits,
    };
    wp_conversion *conversion = NULL;
    wp_tokenizer *tokenizer = NULL;
    bool ok = wp_pretraining_paths_read(&paths, &chosen->output, error) &&
              wp_conversion_new(&plan, &conversion, error) &&
              wp_job_load_tokenizer(job, plan.tokenizer, &tokenizer, error);
    if (ok) {
        wp_fit_default_length(job, tokenizer, &chosen->masking.max_seq_length);
        ok = wp_pretraining_run(job, chosen, tokenizer, conversion, error);
    }
    wp_conversion_free(conversion);
    wp_tokenizer_free(tokenizer);
    wp_pretraining_paths_free(&paths);
    return ok;
}

const wp_command wp_pretrain_command = {
    .name = "pretrain",
    .summary = "Convert documents to pre-training records",
    .description =
        "Takes the command line of BERT's create_pretraining_data.py, and writes the same records "
        "in the same order. For a corpus that is too large for memory, add --group_size=16. For "
        "a trainer that masks as it loads, add --pack.",
    .example =
        "wordpiece pretrain --input_file='corpus/*.txt' --output_file=out/examples.tfrecord\n"
        "wordpiece pretrain --input_file=corpus.jsonl --text=text --pack --max_seq_length=512 \\\n"
        "    --names=huggingface --format=npy --output_dir=out",
    .settings_size = sizeof(settings),
    .groups =
        {
            {"Input", input_flags, 0},
            {NULL, wp_table_flags, offsetof(settings, input.table)},
            {"Records", record_flags, 0},
            {"Masking", wp_masking_flags, offsetof(settings, masking)},
            {NULL, group_flags, 0},
            {"Tokenizer", wp_tokenizer_flags, offsetof(settings, input.tokenizer)},
            {"Output", output_flags, 0},
            {NULL, wp_output_flags, offsetof(settings, output)},
        },
    .defaults = {{"shuffle_memory", "128"}}, // So that packing 2 GB takes under 300 MB.
    .run = run,
};
