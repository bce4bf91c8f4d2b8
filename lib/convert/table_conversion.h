// The driver of the converters whose examples are a table's rows. It opens each table once, and
// reads it once for each scan that the task asks for, and once for each split that it goes to.
//
//     wp_table_conversion_start(&tables, job, command, &settings, error)
//     wp_table_conversion_open(&tables, select, context, error)
//     wp_table_conversion_scan(&tables, split, pass, error)     to learn the labels, for example
//     wp_table_conversion_run(&tables, &task, error)
//     wp_conversion_publish(tables.conversion, error)
//     wp_table_conversion_free(&tables)
#ifndef WP_CONVERT_TABLE_CONVERSION_H
#define WP_CONVERT_TABLE_CONVERSION_H

#include "convert/conversion.h"
#include "convert/fingerprint.h"
#include "convert/table_pass.h"
#include "job/table_flags.h"
#include "output/manifest.h"

// The flags that all these converters have.
typedef struct wp_table_settings {
    wp_split_choice splits[WP_SPLIT_COUNT];
    wp_holdout holdout;
    wp_table_choice table;
    wp_tokenizer_choice tokenizer;
    wp_output_settings output;
} wp_table_settings;

// What a converter does with rows, in all splits. The fields that wp_task has too mean the same.
typedef struct wp_table_task {
    wp_schema schema;
    const char *keep; // The list of --keep, or NULL. The driver adds its features to the schema.
    // A last feature for the predict split, with the rows' numbers, unless it has one of that name.
    const wp_column *predict_column;
    const char *noun;
    const wp_reason *reasons;
    void *context;
    size_t worker_size;
    bool needs_numbers; // Of the rows. Batches must then be parsed one at a time.
    size_t expansion;   // If labels make a record this many times longer, batches shrink as much.

    bool (*convert)(void *context, void *worker, const wp_rows *rows, wp_encoder *encoder,
                    wp_samples *samples, wp_error *error);
    // Runs once for each table, after its rows were first converted. May be NULL.
    void (*finish_table)(void *context, const wp_table_input *input);
    void (*release)(void *worker);
    void (*describe)(void *context, wp_manifest_part part, wp_json_writer *writer);
} wp_table_task;

typedef struct wp_table_conversion {
    wp_job *job;
    wp_conversion *conversion;
    wp_tokenizer *tokenizer;
    wp_table_options options; // From the flags. The task may add to them before it opens.
    wp_table_input *inputs;   // In the order of the splits. A holdout's are the training split's.
    size_t input_count;
    const wp_table_input *first_input; // The first that is not empty.
    const char *model_name;            // As --model gives it, or NULL.
    // In a run without training files: the manifest that this command's training run left in the
    // output folder, or else an empty one,
    wp_manifest trained;
    size_t trained_length; // and its length, unless --max_seq_length is given. Otherwise 0.

    // The rest is the driver's own.
    const wp_holdout *holdout;
    wp_split_choice splits[WP_SPLIT_COUNT];
    wp_table_task task;
    wp_strings kept_names;
    wp_split split;        // The one that is being converted,
    wp_table_input *input; // its table,
    uint64_t rows_read;    // and its rows so far, if they need numbers.
    wp_fingerprint_parts fingerprints[WP_SPLIT_COUNT];
} wp_table_conversion;

// Checks the flags, finds the files and loads the tokenizer. `self` must not move afterwards, and
// is freed whatever the outcome. The settings are borrowed.
bool wp_table_conversion_start(wp_table_conversion *self, wp_job *job, const char *command,
                               wp_table_settings *settings, wp_error *error);
void wp_table_conversion_free(wp_table_conversion *self);

bool wp_table_conversion_open(wp_table_conversion *self, wp_column_selector *select, void *context,
                              wp_error *error);

// Takes the tables that were given for a split through a pass, whose job it fills in. A holdout's
// rows all count as the training split's.
bool wp_table_conversion_scan(wp_table_conversion *self, wp_split split, wp_table_pass pass,
                              wp_error *error);

// Converts every split. What the task points to must last until the conversion is published.
// Another call starts again, and discards what was written.
bool wp_table_conversion_run(wp_table_conversion *self, const wp_table_task *task, wp_error *error);

// As wp_samples_report, for the row on a line.
bool wp_samples_report_line(wp_samples *samples, size_t line, size_t reason, wp_error *error);

#endif
