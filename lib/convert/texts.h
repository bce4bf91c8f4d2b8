// Takes a filter's inputs as texts, through the pipeline: lines, whole files, or a table's column.
#ifndef WP_CONVERT_TEXTS_H
#define WP_CONVERT_TEXTS_H

#include "convert/filter.h"
#include "convert/table_pass.h"

#include <wordpiece/encoder.h>

// --text. Its struct is wp_filter_settings.
extern const wp_flag wp_text_column_flags[];

// A text that is longer than a block comes in parts, cut where wp_last_cut allows.
typedef struct wp_text_batch {
    wp_text *texts; // A null or absent cell, or a ragged row that --bad_rows lets pass, is empty.
    size_t count;
    uint64_t first;       // The first text's number among all of the run, from 0.
    bool starts_in_text;  // The first text goes on from the batch before.
    bool ends_in_text;    // The next batch goes on with it. This one then has no other text.
    const char *file;     // Its name, for messages.
    const wp_cell *cells; // Of a table: `width` for each text, which is the first. Otherwise NULL.
    size_t width;
    const size_t *lines; // Of those rows.
    wp_encoder *encoder; // The worker's.

    size_t capacity;
    wp_block block;
} wp_text_batch;

static inline bool wp_text_batch_starts_with_part(const wp_text_batch *batch)
{
    return batch->starts_in_text || batch->ends_in_text;
}

// `worker` is below wp_filter_threads.
typedef bool wp_text_step(void *context, size_t worker, const wp_text_batch *batch,
                          wp_error *error);

typedef struct wp_text_task {
    void *context;
    wp_text_step *in_parallel;
    wp_text_step *in_order;
    size_t block_size;      // 0 for the usual one.
    bool whole_files;       // Without --text, a text is a file and not a line.
    bool wants_full_blocks; // Batches then do not depend on how fast a pipe delivers.
    bool takes_any_lines;   // Without --text, not even a table is refused.
    bool limits_words;      // In lines and files, a word over WP_MAX_WORD_SIZE is refused.
    const char *keep;       // With --text: the columns whose cells follow the text's, or NULL.
    // If this is set, every input is a table, and this chooses the columns in place of --text.
    bool (*select)(void *context, wp_table *table, wp_selection *selection, wp_error *error);
    wp_header_recognizer *recognize; // For `select`. It receives the context.
    // May be NULL. If it is true of a table, the run ends there, and the table is put back.
    bool (*declines)(void *context, const wp_table *table);
} wp_text_task;

// The filter is open, and this takes the place of wp_filter_run.
bool wp_texts_run(wp_filter_driver *filter, const wp_text_task *task, wp_error *error);

// ---- Its parts, for a command that asks for one batch of rows at a time.

typedef struct wp_text_table {
    wp_table_input input; // The texts are its first column. An empty file has none.
    bool is_declined;
    uint64_t ragged_rows;
    uint64_t keyless_rows;
} wp_text_table;

// Opens the filter's next input. Close `self->input` whatever the outcome.
bool wp_text_table_open(wp_text_table *self, wp_filter_driver *filter, const wp_text_task *task,
                        wp_error *error);

// Count each parsed batch, and warn after the last.
void wp_text_table_count(wp_text_table *table, const wp_table_batch *batch);
void wp_text_table_warn(wp_text_table *self, wp_job *job);

// For plain text. Whoever describes a table would not want its quotes and separators tokenized.
bool wp_refuse_table_flags(const wp_filter_driver *filter, wp_error *error);

#endif
