// The driver of every converter. A task reads batches and turns them into samples; the driver runs
// it on all threads, and does the rest: shuffle, numbering, files, report, manifest and summary.
//
//     wp_conversion_new(&plan, &conversion, error)
//     for each split that wp_conversion_inputs has files for:
//         wp_conversion_run(conversion, &task, error)
//     wp_conversion_publish(conversion, error)
//     wp_conversion_free(conversion)
#ifndef WP_CONVERT_CONVERSION_H
#define WP_CONVERT_CONVERSION_H

#include "convert/task.h"

typedef struct wp_conversion wp_conversion;

// Checks the flags, and finds the input files. It writes nothing yet.
bool wp_conversion_new(const wp_conversion_plan *plan, wp_conversion **conversion, wp_error *error);

// Discards all that was not published. It accepts NULL.
void wp_conversion_free(wp_conversion *conversion);

// With globs expanded. There are none if the split is not wanted.
const wp_strings *wp_conversion_inputs(const wp_conversion *conversion, wp_split split);

// Writes a split under temporary names. That it has no record is an error. The task is copied, but
// what it points to must last until the conversion is published.
bool wp_conversion_run(wp_conversion *conversion, const wp_task *task, wp_error *error);

// Discards what the splits have written, so that they can run again with another schema.
void wp_conversion_restart(wp_conversion *conversion);

// How many records a split has, without those of --pad_to_batch.
uint64_t wp_conversion_records(const wp_conversion *conversion, wp_split split);

// Replaces the earlier output of the splits that ran, and gives the summary.
bool wp_conversion_publish(wp_conversion *conversion, wp_error *error);

#endif
