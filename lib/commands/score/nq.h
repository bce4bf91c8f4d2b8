// Scores Natural Questions: the figures of nq_eval, and the micro-F1 that Kaggle describes.
#ifndef WP_COMMANDS_SCORE_NQ_H
#define WP_COMMANDS_SCORE_NQ_H

#include "job/table_flags.h"
#include "json/writer.h"
#include "tasks/nq/thresholds.h"

typedef struct wp_nq_score_settings {
    size_t long_votes; // So many annotators must give an answer for there to be one.
    size_t short_votes;
    wp_nq_thresholds thresholds;
} wp_nq_score_settings;

// Their struct is wp_nq_score_settings.
extern const wp_flag wp_nq_vote_flags[];

// The job's operands are a glob of the data, and the file whose text is `predictions`. It writes
// the members of an object.
bool wp_nq_score(wp_job *job, const wp_nq_score_settings *settings, const wp_table_choice *table,
                 wp_text predictions, wp_json_writer *json);

#endif
