// The script's --input_file and --output_file, which are lists with commas.
#ifndef WP_COMMANDS_PRETRAIN_PATHS_H
#define WP_COMMANDS_PRETRAIN_PATHS_H

#include "job/job.h"
#include "output/settings.h"

typedef struct wp_pretraining_paths {
    const wp_strings *input_file; // A list for each use of the flag.
    const wp_strings *output_file;

    // The rest starts as zero.
    wp_split_choice splits[WP_SPLIT_COUNT];
    wp_buffer folder;
    wp_strings shard_names;
} wp_pretraining_paths;

// Fills in the splits. With --output_file, it also sets the output's folder and shards, which then
// borrow from `paths`. Free that whatever the outcome.
bool wp_pretraining_paths_read(wp_pretraining_paths *paths, wp_output_settings *output,
                               wp_error *error);

void wp_pretraining_paths_free(wp_pretraining_paths *paths);

#endif
