// Puts a conversion's finished files in place of those of earlier runs.
#ifndef WP_CONVERT_PUBLISH_H
#define WP_CONVERT_PUBLISH_H

#include "convert/split.h"

// Call this before a split is converted. In a bucket it takes each permission that publishing will,
// so that a lack shows before the work.
bool wp_publish_watch(const wp_folder *folder, const wp_split_output *split, wp_error *error);

// Publishes the splits that are converted. After a failure, the error says what the folder holds.
bool wp_publish(wp_job *job, const wp_folder *folder, wp_split_output splits[WP_SPLIT_COUNT],
                wp_error *error);

#endif
