// `answers` for the converters whose examples are rows. It reads the tables again, lets the task
// convert each row as it did before, and writes a line of predictions.jsonl for it.
#ifndef WP_COMMANDS_ANSWERS_ROWS_H
#define WP_COMMANDS_ANSWERS_ROWS_H

#include "commands/answers/answering.h"
#include "convert/table_pass.h"
#include "encode/tokens.h"
#include "output/receipt.h"
#include "output/samples.h"
#include "record/crc32c.h"

typedef struct wp_row_settings {
    const char *labels;
    const char *keep;
} wp_row_settings;

extern const wp_flag wp_row_flags[];

bool wp_answer_classes(wp_answering *run, const wp_row_settings *settings, wp_error *error);
bool wp_answer_tags(wp_answering *run, const wp_row_settings *settings, wp_error *error);

// ---- What those two share

typedef struct wp_row_task {
    void *context;
    wp_column_selector *select; // The kept columns are the last of its selection.
    bool (*start_batch)(void *context, const wp_rows *rows, wp_error *error); // May be NULL.
    // Adds the row's samples, or none if the converter left it out.
    bool (*convert)(void *context, const wp_rows *rows, const wp_table_row *row, wp_error *error);
    // Reads the logits of those samples' records, and puts the line's members.
    bool (*predict)(void *context, wp_json_writer *line, wp_error *error);
} wp_row_task;

typedef struct wp_row_answering {
    wp_answering *run;
    const wp_row_settings *settings;

    // wp_row_answering_start fills these in,
    wp_split split;
    size_t max_seq_length;
    wp_table_options options; // and the task may add to them.
    wp_encoder *encoder;
    wp_strings names;   // Of the model's outputs, if they have any.
    wp_samples samples; // The task gives them their schema and reasons.

    // The rest is rows.c's own.
    wp_row_task task;
    wp_holdout holdout;
    wp_strings kept_keys;
    uint64_t rows;
    uint64_t skipped_rows;
    wp_buffer text;
    wp_receipt_file file;
    wp_crc32c crc;
} wp_row_answering;

// Takes what the manifest says, and loads the tokenizer. Free it whatever the outcome.
bool wp_row_answering_start(wp_row_answering *self, wp_error *error);
void wp_row_answering_free(wp_row_answering *self);

// For a model with this many outputs, or 0 if the manifest does not say. It fills in `names` from
// --labels, the manifest or the model, and fails if there is then no count.
bool wp_row_answering_name(wp_row_answering *self, size_t *outputs, wp_error *error);

// The name of an output, or else its number.
void wp_row_answering_put_name(const wp_row_answering *self, size_t output, wp_json_writer *json);

// Reads the logits of the next record, which has so many tokens.
bool wp_row_answering_read(wp_row_answering *self, size_t tokens, wp_error *error);

// Puts the place of the latest logits in front of the error. It is false.
bool wp_row_answering_fail_at_logits(const wp_row_answering *self, wp_error *error);

// Opens the logits, answers all rows and publishes the file.
bool wp_row_answering_run(wp_row_answering *self, wp_logits_form form, wp_row_task task,
                          wp_error *error);

#endif
