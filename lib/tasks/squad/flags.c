#include "tasks/squad/flags.h"

#include "base/text.h"

#include <math.h>

// ---- Windows

#define OPTION(name) offsetof(wp_qa_options, name)

const wp_flag wp_squad_window_flags[] = {
    {"max_seq_length", WP_FLAG_SIZE, OPTION(max_length), .initial = "384", .least = 1,
     .most = WP_MAX_SEQUENCE_LENGTH, .is_common = true,
     .help = "The tokens in each record, padding included."},
    {"max_query_length", WP_FLAG_SIZE, OPTION(max_question_length), .least = 1,
     .most = WP_MAX_SEQUENCE_LENGTH,
     .help = "Cut a longer question to this many tokens. By default none is cut, and a question "
             "may take half of the record."},
    {"doc_stride", WP_FLAG_SIZE, OPTION(step), .initial = "128", .least = 1, .most = INT32_MAX,
     .help = "The tokens from the start of one window of a long context to that of the next."},
    {"doc_overlap", WP_FLAG_SIZE, OPTION(overlap), .most = WP_MAX_SEQUENCE_LENGTH,
     .help = "In place of --doc_stride: the tokens that two windows share, which Hugging Face "
             "calls the stride."},
    {0},
};

bool wp_squad_windows_choose(const wp_job *job, wp_qa_options *windows, wp_error *error)
{
    if (wp_job_given(job, "doc_overlap") == NULL) {
        return true;
    }
    windows->step = 0;
    return wp_job_given(job, "doc_stride") == NULL ||
           wp_fail(error, WP_ERROR_ARGUMENT, "give --doc_stride or --doc_overlap, not both");
}

bool wp_squad_windows_check(const wp_qa_options *windows, const wp_tokenizer *tokenizer,
                            wp_error *error)
{
    const wp_template *layout = wp_tokenizer_template(tokenizer, true);
    size_t specials = wp_template_length(layout);
    size_t limit = wp_question_limit(windows, layout);
    size_t taken = limit + specials;
    if (windows->max_length <= taken) {
        return wp_fail(error, WP_ERROR_ARGUMENT,
                       "--max_seq_length=%zu leaves no room for the context: it must exceed "
                       "--max_query_length=%zu plus %zu special tokens",
                       windows->max_length, limit, specials);
    }
    size_t room = windows->max_length - taken;
    if (windows->step == 0 && windows->overlap >= room) {
        return wp_fail(error, WP_ERROR_ARGUMENT,
                       "--doc_overlap=%zu must be less than the %zu tokens that --max_seq_length "
                       "and --max_query_length leave for the context",
                       windows->overlap, room);
    }
    return true;
}

bool wp_squad_check_question(const wp_qa_options *windows, const wp_template *layout, wp_text id,
                             size_t length, wp_error *error)
{
    size_t limit = wp_question_limit(windows, layout);
    return length <= limit || windows->max_question_length != 0 ||
           wp_fail(error, WP_ERROR_DATA,
                   "question \"%.*s\" has %zu tokens, and may take only %zu of a record: raise "
                   "--max_seq_length, or give --max_query_length, which cuts longer questions",
                   wp_quoted_length(id), id.data, length, limit);
}

// ---- The model

#define FIELD(name) offsetof(wp_model_settings, name)

const wp_flag wp_model_flags[] = {
    {"bert_config_file", WP_FLAG_TEXT, FIELD(bert_config_file), .value = "FILE",
     .help = "Its max_position_embeddings bounds --max_seq_length."},
    {"init_checkpoint", WP_FLAG_TEXT, FIELD(init_checkpoint), .value = "PATH",
     .help = "Its name is checked against --do_lower_case. It is not opened."},
    {"train_batch_size", WP_FLAG_SIZE, FIELD(train_batch_size), .initial = "32", .least = 1,
     .help = "For the number of training steps in the summary."},
    {"num_train_epochs", WP_FLAG_NUMBER, FIELD(num_train_epochs), .initial = "3",
     .help = "Likewise."},
    {.name = "predict_batch_size", .type = WP_FLAG_UNUSED},
    {.name = "learning_rate", .type = WP_FLAG_UNUSED},
    {.name = "warmup_proportion", .type = WP_FLAG_UNUSED},
    {.name = "save_checkpoints_steps", .type = WP_FLAG_UNUSED},
    {.name = "iterations_per_loop", .type = WP_FLAG_UNUSED},
    {.name = "n_best_size", .type = WP_FLAG_UNUSED},
    {.name = "max_answer_length", .type = WP_FLAG_UNUSED},
    {.name = "null_score_diff_threshold", .type = WP_FLAG_UNUSED},
    {.name = "verbose_logging", .type = WP_FLAG_UNUSED_BOOL},
    {.name = "use_tpu", .type = WP_FLAG_UNUSED_BOOL},
    {.name = "tpu_name", .type = WP_FLAG_UNUSED},
    {.name = "tpu_zone", .type = WP_FLAG_UNUSED},
    {.name = "gcp_project", .type = WP_FLAG_UNUSED},
    {.name = "master", .type = WP_FLAG_UNUSED},
    {.name = "num_tpu_cores", .type = WP_FLAG_UNUSED},
    {0},
};

void wp_model_summarize_steps(wp_job *job, const wp_model_settings *model, uint64_t records)
{
    if (records > 0 &&
        (wp_job_given(job, "train_batch_size") || wp_job_given(job, "num_train_epochs"))) {
        const char *epochs = wp_job_given(job, "num_train_epochs");
        double steps = (double)records / (double)model->train_batch_size * model->num_train_epochs;
        wp_job_summarize(job, "training takes %.0f steps: %s epochs in batches of %zu",
                         floor(fmax(steps, 0)), epochs ? epochs : "3", model->train_batch_size);
    }
}
