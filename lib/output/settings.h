// The flags that all converters take.
#ifndef WP_OUTPUT_SETTINGS_H
#define WP_OUTPUT_SETTINGS_H

#include "job/job.h"
#include "output/schema.h"
#include "storage/compression.h"

#include <wordpiece/tokenizer.h>

typedef struct wp_output_settings {
    const char *output_dir;
    unsigned format; // For wp_format_of.
    wp_compression compression;
    unsigned names_flag; // For wp_output_names_of. 0 unless --names was given.
    bool padding;
    size_t num_shards; // 0 for one file, without a shard's number in its name.
    size_t pad_to_batch;
    bool shuffle; // On by default, and only ever for the training split.
    size_t seed;
    size_t shuffle_memory; // In MiB.
    bool strict;
    bool overwrite;
    // No flag of the table sets this: the user's own name for each shard, which is one file.
    const wp_strings *shard_names;
} wp_output_settings;

// Their struct is wp_output_settings.
extern const wp_flag wp_output_flags[];

// By --names, or else the format's default.
wp_output_names wp_output_names_of(const wp_output_settings *settings);

typedef enum wp_split {
    WP_SPLIT_TRAIN,
    WP_SPLIT_EVAL,
    WP_SPLIT_PREDICT,
    WP_SPLIT_COUNT,
} wp_split;

// "train", "eval" or "predict".
const char *wp_split_name(wp_split split);

// A split is converted if it has files, unless `wanted` is WP_OFF.
typedef struct wp_split_choice {
    wp_strings files;
    wp_switch wanted;
} wp_split_choice;

static inline bool wp_split_is_wanted(const wp_split_choice *choice)
{
    return choice->files.count > 0 && choice->wanted != WP_OFF;
}

// Both fill in a wp_split_choice[WP_SPLIT_COUNT], and are rows of --*_file and --do_* flags.
// In question answering, --predict_file makes the "eval" split, and there is no third.
extern const wp_flag wp_qa_split_flags[];
extern const wp_flag wp_classifier_split_flags[];

// The name of a split's WP_FLAG_PATHS or WP_FLAG_SWITCH in one of those tables, or NULL.
const char *wp_split_flag_name(const wp_flag *flags, wp_split split, wp_flag_type type);

#endif
