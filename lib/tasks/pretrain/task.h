// Documents, from their files to published pre-training records.
#ifndef WP_TASKS_PRETRAIN_TASK_H
#define WP_TASKS_PRETRAIN_TASK_H

#include "convert/conversion.h"
#include "convert/filter.h"
#include "tasks/pretrain/recipe.h"

typedef struct wp_pretraining_settings {
    wp_strings input_file;
    wp_strings output_file;
    wp_switch split_sentences;
    double group_size;
    bool pack;
    wp_masking masking;
    wp_filter_settings input;
    wp_output_settings output;
} wp_pretraining_settings;

bool wp_pretraining_run(wp_job *job, wp_pretraining_settings *chosen, const wp_tokenizer *tokenizer,
                        wp_conversion *conversion, wp_error *error);

#endif
