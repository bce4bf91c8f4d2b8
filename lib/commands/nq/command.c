// The `nq` command.
#include "convert/model_checks.h"
#include "convert/trained.h"
#include "tasks/nq/task.h"
#include "tasks/nq/vocabulary.h"

typedef wp_nq_settings settings;

static bool run(wp_job *job, void *own, wp_error *error)
{
    settings *chosen = own;
    chosen->recipe.windows.seed = chosen->output.seed;
    wp_tokenizer *tokenizer = NULL;
    if (!wp_nq_load_tokenizer(job, &chosen->tokenizer, &tokenizer, error)) {
        return false;
    }
    size_t *length = &chosen->recipe.windows.max_seq_length;
    wp_fit_default_length(job, tokenizer, length);
    const wp_conversion_plan plan = {
        .job = job, .command = "nq", .output = &chosen->output, .splits = chosen->splits};
    bool ok =
        wp_take_trained_length(&plan, length, error) && wp_nq_run(job, chosen, tokenizer, error);
    wp_tokenizer_free(tokenizer);
    return ok;
}

const wp_command wp_nq_command = {
    .name = "nq",
    .summary = "Convert Natural Questions to BERT-joint features",
    .description =
        "Reads Natural Questions, in the original layout or Kaggle's simplified one, and "
        "writes BERT-joint's records to train.tf_record and eval.tf_record. The default "
        "vocabulary is BERT-joint's: bert-base-uncased with markers such as [Q].",
    .example = "wordpiece nq --train_file='nq-train-*.jsonl.gz' --max_seq_length=512 \\\n"
               "    --output_dir=out",
    .settings_size = sizeof(settings),
    .groups =
        {
            {"Input", wp_qa_split_flags, offsetof(settings, splits)},
            {NULL, wp_encoding_flags, offsetof(settings, table.encoding)},
            {"Features", wp_nq_flags, offsetof(settings, recipe)},
            {"Tokenizer", wp_tokenizer_flags, offsetof(settings, tokenizer)},
            {"Output", wp_output_flags, offsetof(settings, output)},
        },
    .run = run,
};
