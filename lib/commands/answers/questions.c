#include "commands/answers/questions.h"

#include "tasks/squad/flags.h"

#define FIELD(name) offsetof(wp_question_settings, name)

const wp_flag wp_span_flags[] = {
    {"n_best_size", WP_FLAG_SIZE, FIELD(options.max_answers), .initial = "20", .least = 1,
     .most = WP_MAX_ANSWERS,
     .help = "How many starts and ends to try, and answers to list. For nq, the default is 10."},
    {"max_answer_length", WP_FLAG_SIZE, FIELD(options.max_answer_length), .initial = "30",
     .least = 1,
     .help = "In tokens. The train.manifest.json of squad raises the default to hold 99% of its "
             "answers."},
    {0},
};

const wp_flag wp_no_answer_flags[] = {
    {"version_2_with_negative", WP_FLAG_SWITCH, FIELD(version_2), .is_common = true,
     .help = "Allow the empty answer. The default comes from the manifests, or else the file."},
    {"null_score_diff_threshold", WP_FLAG_NUMBER, FIELD(null_score_diff_threshold), .initial = "0",
     .help = "Give the empty answer if its score beats the best span's by more than this."},
    {0},
};

bool wp_questions_prepare(wp_answering *run, wp_qa_options *options, wp_tokenizer_loader *load,
                          wp_error *error)
{
    if (!wp_answering_adopt(run, wp_squad_window_flags, true, error) ||
        !wp_squad_windows_choose(run->job, options, error) ||
        !wp_answering_load_tokenizer(run, load, error) ||
        !wp_squad_windows_check(options, run->tokenizer, error)) {
        return false;
    }
    wp_logits_form form = {.parts = {"start_logits", "end_logits"},
                           .positions = options->max_length};
    return wp_answering_open_logits(run, form, error);
}
