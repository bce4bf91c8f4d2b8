// Writes predictions.json, and with it nbest_predictions.json and null_odds.json for SQuAD, or
// submission.csv for Natural Questions.
#ifndef WP_COMMANDS_ANSWERS_PREDICTIONS_H
#define WP_COMMANDS_ANSWERS_PREDICTIONS_H

#include "commands/answers/answering.h"
#include "json/writer.h"
#include "output/receipt.h"
#include "record/crc32c.h"
#include "tasks/nq/example.h"
#include "tasks/nq/thresholds.h"

#include <wordpiece/qa.h>

enum { WP_PREDICTION_FILES = 3 };

typedef struct wp_predictions {
    const wp_answering *run;
    bool is_nq;

    // The rest starts as zero.
    uint64_t empty_answers;
    wp_crc32c crc;
    size_t file_count;
    struct wp_prediction_file {
        wp_receipt_file stored;
        wp_buffer text;
        wp_json_writer json;
    } files[WP_PREDICTION_FILES];
} wp_predictions;

// Close it whatever the outcome.
bool wp_predictions_create(wp_predictions *predictions, wp_error *error);
void wp_predictions_close(wp_predictions *predictions);

bool wp_predictions_add(wp_predictions *predictions, wp_text id, wp_text chosen,
                        const wp_answers *answers, wp_error *error);

typedef struct wp_nq_prediction {
    const wp_nq_example *example;
    wp_nq_range short_answer; // Either may be WP_NQ_NO_RANGE.
    wp_nq_range long_answer;
    double score;
} wp_nq_prediction;

bool wp_predictions_add_nq(wp_predictions *predictions, const wp_nq_prediction *prediction,
                           wp_nq_thresholds thresholds, wp_error *error);

// Checks the run first, and gives the summary.
bool wp_predictions_publish(wp_predictions *predictions, wp_error *error);

#endif
