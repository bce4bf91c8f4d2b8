// What a run for `eval` or `predict` takes over from the training split in its output folder.
#ifndef WP_CONVERT_TRAINED_H
#define WP_CONVERT_TRAINED_H

#include "convert/task.h"
#include "output/manifest.h"

// Reads that split's manifest, if the plan's command wrote it and this run does not replace it.
// Otherwise `trained` is empty. Free it whatever the outcome. `*length` becomes that of its
// records, unless --max_seq_length is given.
bool wp_read_trained(const wp_conversion_plan *plan, wp_manifest *trained, size_t *length,
                     wp_error *error);

// The same, for a command that needs only the length.
bool wp_take_trained_length(const wp_conversion_plan *plan, size_t *length, wp_error *error);

#endif
