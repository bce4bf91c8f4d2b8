// Reads the predictions.jsonl that `answers` writes for classes and tags, a line at a time.
#ifndef WP_COMMANDS_SCORE_PREDICTIONS_H
#define WP_COMMANDS_SCORE_PREDICTIONS_H

#include "input/blocks.h"
#include "json/parser.h"

typedef enum wp_prediction_kind {
    WP_PREDICTS_NOTHING, // The row had no record.
    WP_PREDICTS_CLASS,
    WP_PREDICTS_SET,
    WP_PREDICTS_FLOATS,
    WP_PREDICTS_TAGS,
} wp_prediction_kind;

// One of a line's words, tags, classes, numbers or entities. It has only what applies.
typedef struct wp_predicted {
    wp_text name; // Empty for null.
    wp_text text;
    double value;
    int64_t start;
    int64_t end;
} wp_predicted;

typedef struct wp_predicted_list {
    wp_predicted *items;
    size_t count;
    size_t capacity;
} wp_predicted_list;

// Start with `blocks` set and the rest zero.
typedef struct wp_prediction_reader {
    wp_block_reader blocks;
    bool wants_entities;
    wp_block block;
    wp_json json;
    uint64_t lines;
    bool has_ended;

    // The latest line, which is valid until the next.
    wp_prediction_kind kind;
    bool is_skipped;
    wp_predicted_list labels;  // Its class, its set, or its tags.
    wp_predicted_list outputs; // Its probabilities or floats.
    wp_predicted_list words;
    wp_predicted_list entities;
} wp_prediction_reader;

// Whether a file that starts so has such lines.
bool wp_prediction_lines_probe(wp_text start);

// After the last line, it sets `has_ended`.
bool wp_prediction_read(wp_prediction_reader *reader, wp_error *error);
void wp_prediction_reader_free(wp_prediction_reader *reader);

#endif
