// What a converter tells the driver: its plan for the whole run, and a task for each split.
#ifndef WP_CONVERT_TASK_H
#define WP_CONVERT_TASK_H

#include "convert/fingerprint.h"
#include "job/shared_flags.h"
#include "json/writer.h"
#include "output/samples.h"
#include "output/settings.h"

#include <wordpiece/encoder.h>

// All that it points to must outlive the conversion.
typedef struct wp_conversion_plan {
    wp_job *job;
    const char *command;
    const wp_output_settings *output;
    const wp_tokenizer_choice *tokenizer;
    const char *own_vocabulary; // The name of the command's default, if that is not the usual one.
    const wp_flag *split_flags; // wp_qa_split_flags or wp_classifier_split_flags,
    const wp_split_choice *splits; // and the array that they filled in.
} wp_conversion_plan;

// One call of a task's `read`.
typedef struct wp_reading {
    size_t goal;    // Given: stop after the example that reaches this many bytes of text.
    bool ended;     // The file has no more. This batch, which may be empty, is still converted.
    uint64_t done;  // For progress: the bytes of the file read so far,
    uint64_t total; // and its size, or 0.
} wp_reading;

// The objects of the manifest that a task adds members to.
typedef enum wp_manifest_part {
    WP_MANIFEST_TOP,       // Such as "labels".
    WP_MANIFEST_SETTINGS,  // Named as their flags. The driver writes max_seq_length,
    WP_MANIFEST_META_DATA, // and here too, with train_data_size and its kin.
} wp_manifest_part;

// One split's work. Batches must depend only on the input and the goal, as output bytes do.
typedef struct wp_task {
    wp_split split;
    wp_schema schema;
    const char *noun;         // What the summary calls an example, such as "question".
    bool ignores_truncation;  // It is how all records are made, and so is not counted.
    bool is_share;            // Of the examples, which --eval_fraction deals out to two splits.
    const wp_reason *reasons; // Up to the first without a code.
    void *context;
    size_t worker_size; // Each thread has a `worker` of this size, for its batch. It starts zeroed.
    size_t most_workers; // 0 for all the job's threads. Those still share a large batch's writing.
    bool plans;          // `convert` gives `samples->planned`, which it has shuffled if need be.

    // These run one at a time. `close` follows each `open`, whatever the outcome, once all the
    // file's batches are converted. A task whose batches cross files has only `read`, which takes
    // all the inputs as one file, and reports its own progress.
    bool (*open)(void *context, const char *path, wp_error *error);
    bool (*read)(void *context, void *worker, wp_reading *reading, wp_error *error);
    void (*close)(void *context);

    // Runs in parallel, on the batch that this worker has read. `samples` starts empty.
    bool (*convert)(void *context, void *worker, wp_encoder *encoder, wp_samples *samples,
                    wp_error *error);

    // Frees what a worker holds, which may be nothing.
    void (*release)(void *worker);

    // Runs for each part, once all splits are converted.
    void (*describe)(void *context, wp_manifest_part part, wp_json_writer *writer);
    const wp_fingerprint_parts *fingerprint; // For the manifest. May be NULL.
} wp_task;

#endif
