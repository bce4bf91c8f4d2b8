// `score` for classes, floats and tags: it reads a table and its predictions side by side.
#ifndef WP_COMMANDS_SCORE_ROWS_H
#define WP_COMMANDS_SCORE_ROWS_H

#include "commands/score/confusion.h"
#include "commands/score/predictions.h"
#include "convert/table_pass.h"
#include "job/table_flags.h"
#include "tasks/spans/units.h"

typedef struct wp_row_score_settings {
    const char *manifest;
    const char *text;
    const char *text_pair;
    const char *label;
    const char *tokens;
    const char *tags;
    const char *spans;
    const char *labels;
    wp_span_unit offsets;
} wp_row_score_settings;

extern const wp_flag wp_row_score_flags[];

// Puts the members of the report. The job's operands are the data and the predictions.
bool wp_score_rows(wp_job *job, const wp_row_score_settings *settings, const wp_table_choice *table,
                   wp_source *predictions, wp_json_writer *report);

// ---- Between rows.c and each kind of prediction

typedef struct wp_row_scoring {
    wp_job *job;
    const wp_row_score_settings *settings;
    wp_table_options options;
    wp_labels numbering; // The names that numbers in the data stand for, if they are known.
    wp_prediction_reader prediction;
    wp_confusion confusion;
    uint64_t total; // The rows that are scored. The others have no prediction or no truth.

    // The rest is rows.c's own.
    const struct wp_row_scorer *scorer;
    wp_prediction_kind kind;
    uint64_t rows;
} wp_row_scoring;

typedef struct wp_row_scorer {
    void *context;
    wp_column_selector *select;
    // Compares a row that is not ragged with the latest prediction, and counts it in `total`.
    bool (*compare)(void *context, const wp_rows *rows, const wp_table_row *row, wp_error *error);
} wp_row_scorer;

// Takes all rows through the scorer. It fails if none is scored.
bool wp_row_scoring_run(wp_row_scoring *self, const wp_row_scorer *scorer, wp_error *error);

// Each starts at the first prediction, and puts its figures.
bool wp_score_labels(wp_row_scoring *scoring, wp_json_writer *report);
bool wp_score_tags(wp_row_scoring *scoring, wp_json_writer *report);

#endif
