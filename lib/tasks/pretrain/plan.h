// The records of create_pretraining_data.py, in two steps. Drawing is serial, since the number of
// draws varies with the data. It leaves a plan of about 75 bytes for each record, from which any
// thread can make the record itself.
#ifndef WP_TASKS_PRETRAIN_PLAN_H
#define WP_TASKS_PRETRAIN_PLAN_H

#include "tasks/pretrain/documents.h"
#include "tasks/pretrain/recipe.h"

typedef struct wp_pretraining_plan {
    const wp_masking *masking;
    const wp_documents *corpus;
    bool shuffle;         // The records. The documents always are.
    wp_job *job;          // It can cancel the drawing. May be NULL.
    size_t progress_size; // What the job's progress bar counts up to, or 0 to leave it alone.

    // The rest starts as zero.
    uint64_t *words; // The records, as planned_record.h lays them out.
    size_t word_count;
    size_t word_capacity;
    uint64_t *records; // Where each starts in the words.
    size_t count;
    size_t capacity;
    size_t random_count; // Of the records whose second text does not follow the first.
} wp_pretraining_plan;

void wp_pretraining_plan_free(wp_pretraining_plan *plan);

// Replaces the plan with the one that the script draws from this seed.
bool wp_pretraining_plan_draw(wp_pretraining_plan *plan, uint64_t seed, wp_error *error);

// They borrow the plan, and fit wp_masking_schema.
wp_planned_samples wp_pretraining_samples(const wp_pretraining_plan *plan);

#endif
