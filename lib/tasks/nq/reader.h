// Reads files of Natural Questions in batches, for `nq`, `answers` and `score`.
#ifndef WP_TASKS_NQ_READER_H
#define WP_TASKS_NQ_READER_H

#include "tasks/squad/rows.h"

// It can take one file after another.
typedef struct wp_nq_reader {
    wp_job *job;
    const wp_table_choice *choice;
    size_t max_examples; // In all files together. 0 takes all.

    // The rest starts as zero.
    size_t examples;
    wp_row_file file;
    wp_pending_rows pending;
} wp_nq_reader;

// Close it whatever the outcome.
bool wp_nq_open(wp_nq_reader *reader, const char *path, wp_error *error);
void wp_nq_close(wp_nq_reader *reader);

// Replaces the batch with about `size` bytes of examples. The last batch may be empty.
bool wp_nq_read(wp_nq_reader *reader, size_t size, wp_json_batch *batch, bool *ended,
                wp_error *error);

// The parser is at the start of an example, and holds the error.
typedef bool wp_nq_visitor(void *context, wp_json *json);

// Opens, reads and closes a file, with progress under this label.
bool wp_nq_visit(wp_nq_reader *reader, const char *path, const char *label, wp_nq_visitor *visit,
                 void *context, wp_error *error);

#endif
