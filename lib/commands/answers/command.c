// `answers`: reads a model's logits by the task of the command that made its records.
#include "commands/answers/questions.h"
#include "tasks/squad/flags.h"

#include <string.h>

typedef struct settings {
    wp_answering_settings common;
    wp_question_settings questions;
} settings;

static bool records(const wp_manifest *manifest, const char *name, const char *value)
{
    const char *recorded = wp_manifest_setting(manifest, name);
    return recorded != NULL && strcmp(recorded, value) == 0;
}

static bool dispatch(wp_answering *answering, settings *chosen, wp_error *error)
{
    const wp_manifest *manifest = &answering->manifest;
    bool is_eval = records(manifest, "split", "eval");
    if (answering->manifest_path == NULL || (is_eval && records(manifest, "command", "squad"))) {
        return wp_answer_squad(answering, &chosen->questions, error);
    }
    if (is_eval && records(manifest, "command", "nq")) {
        return wp_answer_nq(answering, &chosen->questions, error);
    }
    return wp_fail(error, WP_ERROR_DATA,
                   "%s is not the eval.manifest.json of `squad --predict_file` or of `nq`",
                   answering->manifest_path);
}

static bool run(wp_job *job, void *given, wp_error *error)
{
    settings *chosen = given;
    wp_answering answering = {.job = job, .settings = &chosen->common};
    bool ok = wp_answering_start(&answering, error) && dispatch(&answering, chosen, error);
    wp_answering_free(&answering);
    return ok;
}

const wp_command wp_answers_command = {
    .name = "answers",
    .summary = "A model's logits to answer texts",
    .description =
        "Turns the logits for the windows of `squad --predict_file` into "
        "predictions.json, nbest_predictions.json and null_odds.json. Spans are chosen "
        "as by run_squad.py, and each answer is an exact slice of its context. With the manifest "
        "of `nq`, it writes BERT-joint's predictions.json and Kaggle's submission.csv.",
    .example = "wordpiece answers --predict_file=dev-v2.0.json --logits=logits.npz \\\n"
               "  --output_dir=out",
    .settings_size = sizeof(settings),
    .groups =
        {
            {"Files", wp_answering_file_flags, offsetof(settings, common)},
            {NULL, wp_table_flags, offsetof(settings, common.table)},
            {"Answers", wp_span_flags, offsetof(settings, questions)},
            {"For SQuAD", wp_no_answer_flags, offsetof(settings, questions)},
            {"For Natural Questions", wp_nq_threshold_flags,
             offsetof(settings, questions.thresholds)},
            {"Windows, without a manifest", wp_squad_window_flags,
             offsetof(settings, questions.options)},
            {NULL, wp_answering_record_flags, offsetof(settings, common)},
            {"Tokenizer, without a manifest", wp_tokenizer_flags,
             offsetof(settings, common.tokenizer)},
        },
    .run = run,
};
