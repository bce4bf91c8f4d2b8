// The `squad` command.
#include "convert/model_checks.h"
#include "convert/trained.h"
#include "tasks/squad/task.h"

typedef wp_squad_settings settings;

static bool run(wp_job *job, void *given, wp_error *error)
{
    settings *chosen = given;
    wp_qa_options *windows = &chosen->recipe.options;
    if (chosen->recipe.align == WP_ALIGN_REFERENCE && windows->max_question_length == 0) {
        windows->max_question_length = WP_USUAL_QUESTION_LENGTH;
    }
    wp_tokenizer *tokenizer = NULL;
    if (!wp_job_load_tokenizer(job, &chosen->tokenizer, &tokenizer, error)) {
        return false;
    }
    wp_fit_default_length(job, tokenizer, &windows->max_length);
    const wp_conversion_plan plan = {
        .job = job, .command = "squad", .output = &chosen->output, .splits = chosen->splits};
    bool ok = wp_take_trained_length(&plan, &windows->max_length, error) &&
              wp_squad_windows_choose(job, windows, error) &&
              wp_squad_windows_check(windows, tokenizer, error) &&
              wp_check_bert_config(job, chosen->model.bert_config_file, tokenizer,
                                   windows->max_length, error) &&
              wp_check_checkpoint(chosen->model.init_checkpoint, tokenizer, error) &&
              wp_squad_run(job, chosen, tokenizer, error);
    wp_tokenizer_free(tokenizer);
    return ok;
}

const wp_command wp_squad_command = {
    .name = "squad",
    .summary = "SQuAD 1.1 and 2.0 to windowed features",
    .description =
        "Writes train.tf_record and eval.tf_record for BERT's run_squad.py, and takes "
        "its command line. With --align=reference they are the script's own, byte for byte. The "
        "input is SQuAD's nested JSON, MRQA, or flat rows in any "
        "table. Each question that is skipped or repaired is listed in train.report.jsonl.",
    .example = "wordpiece squad --train_file=train-v2.0.json --predict_file=dev-v2.0.json \\\n"
               "  --output_dir=out",
    .settings_size = sizeof(settings),
    .groups =
        {
            {"Input", wp_qa_split_flags, offsetof(settings, splits)},
            {NULL, wp_table_flags, offsetof(settings, table)},
            {"Tokenizer", wp_tokenizer_flags, offsetof(settings, tokenizer)},
            {"Windows", wp_squad_window_flags, offsetof(settings, recipe.options)},
            {"Labels", wp_squad_label_flags, offsetof(settings, recipe)},
            {"Output", wp_output_flags, offsetof(settings, output)},
            {"Model", wp_model_flags, offsetof(settings, model)},
        },
    .run = run,
};
