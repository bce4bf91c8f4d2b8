// One split of a conversion, from its input files to finished output under temporary names.
#ifndef WP_CONVERT_SPLIT_H
#define WP_CONVERT_SPLIT_H

#include "convert/task.h"
#include "output/files.h"

typedef struct wp_split_output {
    const wp_conversion_plan *plan;
    wp_strings inputs;
    wp_task task; // Its columns have the names that the files get.

    // The rest starts as zero.
    wp_record_files files;
    wp_sink *report;
    wp_sink *manifest;
    wp_buffer manifest_text;
    wp_tally tally;
    uint64_t records; // Without the padding records.
    uint64_t padding_records;
    bool is_converted;
} wp_split_output;

// Makes the split's files, under temporary names. A share has none.
bool wp_split_create(wp_split_output *split, const wp_folder *folder, const wp_crc32c *crc,
                     wp_error *error);
bool wp_split_convert(wp_split_output *split, wp_error *error);
void wp_split_free(wp_split_output *split);

static inline bool wp_split_is_shuffled(const wp_split_output *split)
{
    return split->task.split == WP_SPLIT_TRAIN && split->plan->output->shuffle;
}

#define WP_REPORT_ENDING "report.jsonl"
#define WP_ABOUT_PREFIX "about-" // Of it and the manifest, for a run that names its own shards.

// Such as "train.report.jsonl", for WP_REPORT_ENDING.
wp_file_name wp_split_file(const wp_split_output *split, const char *ending);

// Fills in `manifest_text`. `all` are the conversion's WP_SPLIT_COUNT splits, for their sizes.
bool wp_split_describe(wp_split_output *split, const wp_split_output *all, wp_error *error);

// Appends the part of the manifest that is certain before the work.
bool wp_split_sketch(const wp_split_output *split, wp_buffer *text, wp_error *error);

void wp_split_summarize(const wp_split_output *split);

#endif
