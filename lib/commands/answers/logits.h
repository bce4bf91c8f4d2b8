// Reads a model's logits, a row for each record, from JSON Lines, .npy arrays or .npz archives.
//
// Rows with ids may come in any order and in any files. Rows without are taken only where their
// order is certain: there must be one file for each shard of the records.
#ifndef WP_COMMANDS_ANSWERS_LOGITS_H
#define WP_COMMANDS_ANSWERS_LOGITS_H

#include "job/job.h"
#include "storage/scratch.h"

enum { WP_MAX_LOGITS_PARTS = 2 };

// What the model gives for one record: one or two parts, each of [positions, classes] numbers. A
// dimension of 0 is absent. So questions have two parts of [positions], tags one of [positions,
// classes], and a classifier one of [classes].
typedef struct wp_logits_form {
    const char *parts[WP_MAX_LOGITS_PARTS]; // Their names, such as "start_logits".
    size_t positions;
    size_t classes;
    bool is_unpadded; // A row may have fewer positions.
} wp_logits_form;

typedef struct wp_logits_file {
    wp_job *job;
    const wp_strings *paths;
    wp_logits_form form;
    size_t shards; // Of the records, which were dealt to them in turn.

    // The rest starts as zero.
    const char *name; // For messages.
    bool has_ids;
    uint64_t rows; // Without those whose id is padding's, or is repeated.
    uint64_t rows_read;
    double *row;   // The latest, part after part. Positions that it lacks are minus infinity.
    size_t length; // How many positions it has.

    struct wp_logits_array *array;   // A lone .npy file is read as it is needed.
    wp_scratch *stored;              // Any other rows wait here,
    struct wp_logits_entry *entries; // and are found by these.
    size_t entry_count;
    size_t entry_capacity;
    size_t id_count; // Entries that came with an id.
} wp_logits_file;

// Close it whatever the outcome.
bool wp_logits_open(wp_logits_file *file, wp_error *error);
void wp_logits_close(wp_logits_file *file);

// False once rows without ids have run out. The caller should then go on counting its records, so
// that wp_logits_check_count can say how many rows are needed.
static inline bool wp_logits_remain(const wp_logits_file *file)
{
    return file->has_ids || file->rows_read < file->rows;
}

// Call it for each record in order, while any remain. It reads into `row` the logits with this id,
// or else the next, and fails if they have fewer positions than the record has tokens. Of tags,
// only those of the tokens are sure to be there.
bool wp_logits_read(wp_logits_file *file, int64_t id, size_t tokens, wp_error *error);

// Fails unless there is a row for each record. Those without ids may also cover the records that
// fill the last batch of `pad_to_batch`, which may be 0.
bool wp_logits_check_count(const wp_logits_file *file, uint64_t records, size_t pad_to_batch,
                           wp_error *error);

#endif
