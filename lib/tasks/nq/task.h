// Natural Questions, from its files to published records.
#ifndef WP_TASKS_NQ_TASK_H
#define WP_TASKS_NQ_TASK_H

#include "convert/task.h"
#include "job/table_flags.h"
#include "tasks/nq/features.h"

typedef struct wp_nq_settings {
    wp_split_choice splits[WP_SPLIT_COUNT];
    wp_table_choice table;
    wp_nq_recipe recipe;
    wp_tokenizer_choice tokenizer;
    wp_output_settings output;
} wp_nq_settings;

bool wp_nq_run(wp_job *job, const wp_nq_settings *chosen, const wp_tokenizer *tokenizer,
               wp_error *error);

#endif
