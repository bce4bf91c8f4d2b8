#include "tasks/nq/thresholds.h"

#include <math.h>

const wp_flag wp_nq_threshold_flags[] = {
    {"long_answer_threshold", WP_FLAG_NUMBER, offsetof(wp_nq_thresholds, long_answer),
     .help = "For Kaggle, a long answer that scores less is left out. The default keeps all."},
    {"short_answer_threshold", WP_FLAG_NUMBER, offsetof(wp_nq_thresholds, short_answer),
     .help = "Likewise for a short answer."},
    {0},
};

wp_nq_thresholds wp_nq_thresholds_choose(const wp_job *job, wp_nq_thresholds given)
{
    return (wp_nq_thresholds){
        wp_job_given(job, "long_answer_threshold") != NULL ? given.long_answer : -INFINITY,
        wp_job_given(job, "short_answer_threshold") != NULL ? given.short_answer : -INFINITY,
    };
}
