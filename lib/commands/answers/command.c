// `answers`: reads a model's logits by the task of the command that made its records.
#include "base/text.h"
#include "commands/answers/questions.h"
#include "commands/answers/rows.h"
#include "tasks/squad/flags.h"

typedef struct settings {
    wp_answering_settings common;
    wp_question_settings questions;
    wp_row_settings rows;
} settings;

static bool answer_rows(wp_answering *answering, const settings *chosen, wp_error *error)
{
    static const char reason[] = "the records are not of questions";
    wp_job_warn_of_given(answering->job, wp_span_flags, reason);
    wp_job_warn_of_given(answering->job, wp_no_answer_flags, reason);
    wp_job_warn_of_given(answering->job, wp_nq_threshold_flags, reason);
    bool is_tag = wp_manifest_says(&answering->manifest, "command", "tag");
    return wp_answering_adopt(answering, wp_squad_window_flags, true, error) &&
           (is_tag ? wp_answer_tags : wp_answer_classes)(answering, &chosen->rows, error);
}

static bool dispatch(wp_answering *answering, settings *chosen, wp_error *error)
{
    const wp_manifest *manifest = &answering->manifest;
    const char *command = wp_manifest_setting(manifest, "command");
    if (command != NULL && wp_text_starts_with(wp_text_of(command), wp_text_of("beam"))) {
        return wp_fail(error, WP_ERROR_DATA,
                       "%s: Beam wrote these records in no set order, so logits cannot be matched "
                       "to their examples; make the records with the wordpiece command",
                       answering->manifest_path);
    }
    bool is_eval = wp_manifest_says(manifest, "split", "eval");
    if ((is_eval || wp_manifest_says(manifest, "split", "predict")) &&
        (wp_manifest_says(manifest, "command", "classify") ||
         wp_manifest_says(manifest, "command", "tag"))) {
        return answer_rows(answering, chosen, error);
    }
    wp_job_warn_of_given(answering->job, wp_row_flags, "there is no manifest of classify or tag");
    if (answering->manifest_path == NULL ||
        (is_eval && wp_manifest_says(manifest, "command", "squad"))) {
        return wp_answer_squad(answering, &chosen->questions, error);
    }
    if (is_eval && wp_manifest_says(manifest, "command", "nq")) {
        return wp_answer_nq(answering, &chosen->questions, error);
    }
    return wp_fail(error, WP_ERROR_DATA,
                   "%s is not the eval.manifest.json or predict.manifest.json of squad, nq, "
                   "classify or tag",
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
    .summary = "A model's logits to answers, classes or entities",
    .description =
        "Turns the logits for the windows of `squad --predict_file` into "
        "predictions.json, nbest_predictions.json and null_odds.json. Spans are chosen "
        "as by run_squad.py, and each answer is an exact slice of its context. With the manifest "
        "of `nq`, it writes BERT-joint's predictions.json and Kaggle's submission.csv. With that "
        "of `classify` or `tag`, it writes predictions.jsonl, with a line for each row.",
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
            {"For classes and tags", wp_row_flags, offsetof(settings, rows)},
            {"Windows, without a manifest", wp_squad_window_flags,
             offsetof(settings, questions.options)},
            {NULL, wp_answering_record_flags, offsetof(settings, common)},
            {"Tokenizer, without a manifest", wp_tokenizer_flags,
             offsetof(settings, common.tokenizer)},
        },
    .run = run,
};
