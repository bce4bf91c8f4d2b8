// Which answers go into a submission to Kaggle. `answers` and `score` share these flags.
#ifndef WP_TASKS_NQ_THRESHOLDS_H
#define WP_TASKS_NQ_THRESHOLDS_H

#include "job/job.h"

// An answer that scores less is left out.
typedef struct wp_nq_thresholds {
    double long_answer;
    double short_answer;
} wp_nq_thresholds;

// Their struct is wp_nq_thresholds.
extern const wp_flag wp_nq_threshold_flags[];

// Makes a threshold that the job was not given minus infinity.
wp_nq_thresholds wp_nq_thresholds_choose(const wp_job *job, wp_nq_thresholds given);

#endif
