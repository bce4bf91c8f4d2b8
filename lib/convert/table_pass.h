// One pass over a table, on all threads: read a batch of rows, parse it, and hand it to the steps.
#ifndef WP_CONVERT_TABLE_PASS_H
#define WP_CONVERT_TABLE_PASS_H

#include "convert/holdout.h"
#include "input/table.h"
#include "job/job.h"

// An open table, and the columns that are read from it.
typedef struct wp_table_input {
    wp_table table;
    wp_selection selection;
    wp_split split;
    unsigned layout;   // For a task whose tables come in several, such as words or spans.
    size_t total_line; // Of a last row that the task has found to be a total, or 0.
    bool is_finished;  // Its warnings have been given.
} wp_table_input;

void wp_table_input_close(wp_table_input *input);

// Fills in the selection of a table that has just been opened, and which may be empty.
typedef bool wp_column_selector(void *context, wp_table_input *input, wp_error *error);

// A parsed batch.
typedef struct wp_rows {
    wp_table_input *input;
    wp_table_batch batch;
    wp_split split;            // The one that they are read for.
    const wp_holdout *holdout; // If it is not NULL, only some of the rows belong to that split.
    uint64_t first_number;     // From 0 through a split's files, if the task needs numbers.
} wp_rows;

typedef struct wp_table_row {
    const wp_cell *cells; // One for each selected column.
    size_t line;
    size_t index; // In the batch.
    uint64_t number;
} wp_table_row;

// for (wp_table_row row = {0}; wp_rows_next(rows, &row);) visits the rows of the split.
static inline bool wp_rows_next(const wp_rows *rows, wp_table_row *row)
{
    for (size_t i = row->cells == NULL ? 0 : row->index + 1; i < rows->batch.row_count; i++) {
        uint64_t number = rows->first_number + i;
        if (rows->holdout == NULL || wp_holdout_admits(rows->holdout, rows->split, number)) {
            *row = (wp_table_row){
                .cells = rows->batch.cells + i * rows->input->selection.count,
                .line = rows->batch.lines[i],
                .index = i,
                .number = number,
            };
            return true;
        }
    }
    return false;
}

// Puts the file and the line in front of the error. It is false.
static inline bool wp_rows_fail_at(const wp_rows *rows, size_t line, wp_error *error)
{
    return wp_fail_at(error, "%s, line %zu", rows->input->table.name, line);
}

// `worker` is below the job's count of threads.
typedef bool wp_rows_step(void *context, size_t worker, const wp_rows *rows, wp_error *error);

// Any of the steps may be NULL.
typedef struct wp_table_pass {
    wp_job *job;
    const char *activity; // For the progress bar.
    size_t batch_size;    // In bytes, or 0 for the usual one.
    size_t threads;       // 0 for all of the job's.
    bool needs_numbers;   // Of the rows, from 0 in this table.
    void *context;
    // Sees a batch before it is parsed. If it is true, the other steps get no rows.
    bool (*skips)(void *context, size_t worker, const wp_rows *rows);
    wp_rows_step *in_parallel;
    wp_rows_step *in_order;
} wp_table_pass;

// The table is at its first row. To read it again, rewind it.
bool wp_table_pass_run(const wp_table_pass *pass, wp_table_input *input, wp_error *error);

// Tables that need only one pass, and so are open one at a time.
typedef struct wp_table_files {
    const wp_strings *paths;
    wp_split split;
    const wp_table_options *options;
    wp_column_selector *select;
    void *context; // For `select`.
} wp_table_files;

bool wp_table_pass_run_files(const wp_table_pass *pass, const wp_table_files *files,
                             wp_error *error);

#endif
