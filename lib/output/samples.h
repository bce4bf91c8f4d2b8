// What a task makes of a batch of examples: tokens and labels, not yet laid out as records.
//
// Samples are many times smaller than their records, which repeat a context for each question and
// window, and are mostly padding. So samples are what waits for a shuffle, and records exist only
// on their way to the file.
#ifndef WP_OUTPUT_SAMPLES_H
#define WP_OUTPUT_SAMPLES_H

#include "encode/window.h"
#include "output/schema.h"
#include "output/varints.h"

// Tokens that wp_samples_store has kept. Any number of the batch's samples may share them.
typedef struct wp_passage {
    uint32_t at;
    uint32_t size;   // In bytes.
    uint32_t length; // In tokens.
} wp_passage;

typedef union wp_value {
    int64_t integer;
    double real; // For a WP_TYPE_FLOAT32 feature.
} wp_value;

// One or two texts, which make a record for each window. A shuffle keeps those together.
// The "last text" is the second of a pair, and otherwise the first.
typedef struct wp_sample {
    wp_passage first;
    wp_passage second;
    bool is_pair;
    bool is_placeholder; // It takes a place in the shuffle, but makes no record.
    // A last text that does not fit is cut into windows this far apart. With 0, it must fit.
    size_t step;
    bool has_answer;
    int32_t answer_start; // Tokens of the last text. The end is part of the answer.
    int32_t answer_end;
    const wp_value *values;   // Those of all WP_FROM_VALUES features, in the schema's order.
    const wp_text *strings;   // Those of all WP_FROM_STRING features, likewise.
    const int32_t *token_map; // A number for each token of the last text, or NULL.
} wp_sample;

typedef enum wp_action {
    WP_SKIPPED,
    WP_REPAIRED,
    WP_KEPT,    // Converted, but not as its author would expect.
    WP_COUNTED, // Only for the summary: it is not in the report, and --strict lets it pass.
} wp_action;

const char *wp_action_name(wp_action action);

// Why an example is in the report. A task has a table of these.
typedef struct wp_reason {
    const char *code; // Such as "answer_not_found".
    wp_action action;
    const char *explanation; // Such as "the answer's text is not at answer_start".
} wp_reason;

enum { WP_MAX_REASONS = 32 };

typedef struct wp_tally {
    uint64_t examples;  // The task counts these two: all that it read, skipped or not,
    uint64_t truncated; // and those that lost tokens.
    uint64_t tokens;
    uint64_t unknown_tokens;
    uint64_t continuations; // Tokens such as ##ing, if the schema marks them.
    uint64_t reasons[WP_MAX_REASONS];
} wp_tally;

// Where a sample is in `data`, and how many records it makes.
typedef struct wp_sample_entry {
    uint64_t at;
    uint64_t records;
} wp_sample_entry;

typedef struct wp_samples wp_samples;

// Samples that a task has only planned, because they would take many times the memory of their
// plan. The writer has them made a slice at a time. Each makes one record, and has no strings.
typedef struct wp_planned_samples {
    // Adds `count` of them, from the one numbered `first`. Threads may call it at once.
    bool (*make)(const void *plan, uint64_t first, size_t count, wp_samples *samples,
                 wp_error *error);
    const void *plan;
    uint64_t count;
} wp_planned_samples;

struct wp_samples {
    const wp_schema *schema;
    const wp_reason *reasons;
    const char *file; // That the batch came from. May be NULL.
    bool strict;      // Whatever would be reported is an error.

    // The rest starts as zero.
    wp_tally tally;
    wp_buffer report; // JSON Lines.
    wp_buffer data;
    size_t largest_strings; // The most bytes that the strings of one sample take.
    wp_sample_entry *entries;
    size_t count;
    size_t capacity;
    wp_varint_kernel *put_varints;
    size_t values_size;  // For each sample. These two follow from the schema, which stays the same
    size_t string_count; // until the samples are cleared.
    wp_planned_samples planned; // In place of entries, for a task that `plans`.
};

// How many of the ids, of which there are fewer than 2^32, are [UNK].
size_t wp_count_unknown(const wp_tokenizer *tokenizer, const int32_t *ids, size_t count);

// The same limit holds here.
void wp_tally_tokens(wp_tally *tally, const wp_schema *schema, const int32_t *ids, size_t count);

void wp_tally_add(wp_tally *total, const wp_tally *part);

void wp_samples_clear(wp_samples *samples);
void wp_samples_free(wp_samples *samples);

bool wp_samples_store(wp_samples *samples, const int32_t *ids, size_t count, wp_passage *passage,
                      wp_error *error);

// The same for a planned sample. Its texts are never cut into windows, and are in the tally
// already.
bool wp_samples_store_planned(wp_samples *samples, const int32_t *ids, size_t count,
                              wp_passage *passage, wp_error *error);

// Copies the sample, with its values, strings and token map.
bool wp_samples_add(wp_samples *samples, const wp_sample *sample, wp_error *error);

// `reason` is an index into the task's table. `id` names the example, such as "q17" or "line 9".
bool wp_samples_report(wp_samples *samples, wp_text id, size_t reason, wp_error *error);

// ---- How samples are stored

// The bytes of a batch hold distances and no pointers, so they can be moved to a file.
//
//     passage: the ids as varints, then a uint32 mark for each further WP_MARK_SPACING tokens
//     sample:  a wp_stored_sample, its values, its strings, then its token map
//     string:  a uint32 length, then the bytes
//
// Varints are what a TFRecord holds, so a window is one copy. They also halve the memory. A mark
// is the offset of its token, so that a window far into a long text is found at once. The passages
// of planned samples have none.
enum { WP_MARK_SPACING = 32 };

typedef struct wp_stored_sample {
    wp_passage texts[2]; // Here `at` counts back from this struct.
    uint32_t room;       // For the last text, in one window.
    uint32_t step;
    uint32_t strings_size;
    int32_t answer_start;
    int32_t answer_end;
    bool is_pair;
    bool has_answer;
    bool has_token_map;
} wp_stored_sample;

static inline wp_cutter wp_stored_cutter(const wp_stored_sample *sample)
{
    return wp_cutter_of(sample->texts[sample->is_pair].length, sample->room, sample->step);
}

#endif
