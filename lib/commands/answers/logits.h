// Reads a model's logits for the windows of `squad` or `nq`: JSON Lines in any order, or a .npy
// array.
#ifndef WP_COMMANDS_ANSWERS_LOGITS_H
#define WP_COMMANDS_ANSWERS_LOGITS_H

#include "job/job.h"
#include "output/npy.h"
#include "storage/scratch.h"

typedef struct wp_logits_file {
    wp_job *job;
    const char *path;
    size_t columns;   // Any other length is refused.
    bool has_own_ids; // As from `nq`. Those of `squad` count up from WP_FIRST_UNIQUE_ID.

    // The rest starts as zero.
    uint64_t rows;
    uint64_t rows_read;
    double *row; // The start logits of the latest, then its end logits.

    wp_source *array; // A .npy file is read as it is needed.
    wp_number_type type;
    char *raw_row;

    wp_scratch *parsed; // JSON is parsed at once, and waits here.
    struct wp_logits_entry *entries;
    size_t entry_capacity;
} wp_logits_file;

// Close it whatever the outcome.
bool wp_logits_open(wp_logits_file *file, wp_error *error);
void wp_logits_close(wp_logits_file *file);

// Reads the next window's logits into `row`. There must be one left.
bool wp_logits_next(wp_logits_file *file, wp_error *error);

// For a file with its own ids: reads this one's logits, which in an array are the next. No two
// windows may ask for the same row.
bool wp_logits_find(wp_logits_file *file, int64_t id, wp_error *error);

#endif
