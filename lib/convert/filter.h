// What `encode` and its kin share: the operands in blocks, through the pipeline, to one output.
#ifndef WP_CONVERT_FILTER_H
#define WP_CONVERT_FILTER_H

#include "base/pipeline.h"
#include "input/blocks.h"
#include "input/formats.h"
#include "job/shared_flags.h"
#include "job/table_flags.h"

enum { WP_FILTER_BLOCK_SIZE = 256 << 10 };

typedef struct wp_filter_settings {
    const char *output;
    const char *text; // The column, if the inputs are tables.
    wp_table_choice table;
    wp_tokenizer_choice tokenizer;
} wp_filter_settings;

// --output. Its struct is wp_filter_settings.
extern const wp_flag wp_filter_flags[];

// The fields after the blank line start as zero.
typedef struct wp_filter_driver {
    wp_job *job;
    const wp_filter_settings *settings;
    wp_block_reader cutting; // How each file is cut. It has no source.
    // Of the output, such as "text" or "jsonl". The sink of "npy" has `write_at`.
    const char *format;
    size_t most_threads; // 0 for all of the job's.
    // Ends the error for a table among the lines. If it is NULL, any file is read as lines.
    const char *table_advice;
    bool keeps_cr; // Even in a file with no LF.

    // The rest starts as zero.
    wp_tokenizer *tokenizer;
    wp_sink *sink; // NULL if the output goes straight to the host.
    wp_strings inputs;
    size_t inputs_opened;
    wp_input_file next; // If it has a name, it is the next input, which is open already.
    wp_text_file *file; // NULL between files.
    wp_block_reader reader;
    size_t bytes_taken;
    bool is_starting; // The input may yet prove too small to be worth threads.
} wp_filter_driver;

// Close it whatever the outcome, which discards an output that was not published.
bool wp_filter_open(wp_filter_driver *filter, wp_error *error);
void wp_filter_close(wp_filter_driver *filter);

// In place of wp_filter_open, for a command that sets the tokenizer itself and has other output.
bool wp_filter_find_inputs(wp_filter_driver *filter, wp_error *error);

// The caller owns the input, until it puts it back.
bool wp_filter_next_input(wp_filter_driver *filter, wp_input_file *input, wp_error *error);
void wp_filter_put_back(wp_filter_driver *filter, wp_input_file input);

size_t wp_filter_threads(const wp_filter_driver *filter);

// The pipeline's `take` must call wp_filter_take, and its ordered step wp_filter_write.
bool wp_filter_run(wp_filter_driver *filter, const wp_pipeline *pipeline, wp_error *error);
bool wp_filter_take(wp_filter_driver *filter, wp_block *block, bool *done, wp_error *error);
bool wp_filter_write(wp_filter_driver *filter, wp_text data, wp_error *error);
bool wp_filter_publish(wp_filter_driver *filter, wp_error *error);

#endif
