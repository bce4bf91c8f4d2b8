// SQuAD, from its files to published records.
#ifndef WP_TASKS_SQUAD_TASK_H
#define WP_TASKS_SQUAD_TASK_H

#include "convert/task.h"
#include "tasks/squad/features.h"

typedef struct wp_squad_settings {
    wp_split_choice splits[WP_SPLIT_COUNT];
    wp_table_choice table;
    wp_tokenizer_choice tokenizer;
    wp_squad_recipe recipe;
    wp_output_settings output;
    wp_model_settings model;
} wp_squad_settings;

bool wp_squad_run(wp_job *job, const wp_squad_settings *chosen, const wp_tokenizer *tokenizer,
                  wp_error *error);

#endif
