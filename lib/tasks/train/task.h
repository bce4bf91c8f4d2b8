// A vocabulary, from the corpus's files to a published model's folder.
#ifndef WP_TASKS_TRAIN_TASK_H
#define WP_TASKS_TRAIN_TASK_H

#include "convert/texts.h"
#include "tasks/train/vocabulary.h"

enum { WP_MIB_FOR_A_THREAD = 64 }; // Of --memory.

typedef struct wp_train_settings {
    wp_filter_settings filter;
    wp_training training;
    const char *output_dir;
    const char *special_tokens;
    size_t reserved_tokens;
    bool word_counts;
    bool overwrite;
} wp_train_settings;

bool wp_train_run(wp_job *job, const wp_train_settings *chosen, wp_error *error);

#endif
