// The flags of run_squad.py: those for the windows, which `answers` shares, and those for the
// model.
#ifndef WP_TASKS_SQUAD_FLAGS_H
#define WP_TASKS_SQUAD_FLAGS_H

#include "job/job.h"
#include "qa/windows.h"

// Their struct is wp_qa_options.
extern const wp_flag wp_squad_window_flags[];

// Sets the step to 0 if the job was given --doc_overlap. That it was given both is an error.
bool wp_squad_windows_choose(const wp_job *job, wp_qa_options *windows, wp_error *error);

// Whether the longest question leaves room to advance. Errors name the flags.
bool wp_squad_windows_check(const wp_qa_options *windows, const wp_tokenizer *tokenizer,
                            wp_error *error);

// Fails if a question of `length` tokens would be cut unasked. The error names the flags.
bool wp_squad_check_question(const wp_qa_options *windows, const wp_template *layout, wp_text id,
                             size_t length, wp_error *error);

// Most flags for the model are unused, but these few can catch a mistake.
typedef struct wp_model_settings {
    const char *bert_config_file;
    const char *init_checkpoint;
    size_t train_batch_size;
    double num_train_epochs;
} wp_model_settings;

// Their struct is wp_model_settings.
extern const wp_flag wp_model_flags[];

// Adds the number of training steps to the summary, if the job was given a flag for it.
void wp_model_summarize_steps(wp_job *job, const wp_model_settings *model, uint64_t records);

#endif
