#include "tasks/nq/features.h"

#include "base/text.h"
#include "qa/windows.h"

#include <inttypes.h>
#include <stdio.h>

enum {
    ANSWER_NESTED = WP_NQ_LONE_SURROGATE_REASON + 1,
    ANSWER_LOST,
    ANSWER_ODD_SPACE,
    ANSWER_IN_NO_WINDOW,
    NO_RECORD,
};

const wp_flag wp_nq_flags[] = {
    {"max_seq_length", WP_FLAG_SIZE, offsetof(wp_nq_recipe, windows.max_seq_length),
     .initial = "384", .least = 1, .most = WP_MAX_SEQUENCE_LENGTH, .is_common = true,
     .help = "The tokens in a record, special ones and padding included."},
    {"doc_stride", WP_FLAG_SIZE, offsetof(wp_nq_recipe, windows.doc_stride), .initial = "128",
     .least = 1, .most = WP_MAX_SEQUENCE_LENGTH, .help = "The step from one window to the next."},
    {"max_query_length", WP_FLAG_SIZE, offsetof(wp_nq_recipe, windows.max_query_length), .least = 1,
     .most = WP_MAX_SEQUENCE_LENGTH,
     .help = "A longer question keeps only its end. By default none is cut, and a question may "
             "take half of the record."},
    {"include_unknowns", WP_FLAG_NUMBER, offsetof(wp_nq_recipe, windows.include_unknowns),
     .initial = "0.02",
     .help = "The chance that training keeps a window without the answer. Below 0, it keeps none."},
    {"max_contexts", WP_FLAG_SIZE, offsetof(wp_nq_recipe, rules.max_contexts), .initial = "48",
     .most = INT32_MAX, .help = "The most candidates to keep, counting the marker for no answer."},
    {"max_position", WP_FLAG_SIZE, offsetof(wp_nq_recipe, rules.max_position), .initial = "50",
     .most = INT32_MAX, .help = "The highest number in a marker such as [Paragraph=7]."},
    {"skip_nested_contexts", WP_FLAG_BOOL, offsetof(wp_nq_recipe, rules.skip_nested_contexts),
     .initial = "true", .help = "Keep only top-level candidates."},
    {"max_examples", WP_FLAG_SIZE, offsetof(wp_nq_recipe, max_examples), .initial = "0",
     .most = INT32_MAX, .help = "Stop each split after so many examples. 0 takes all."},
    {0},
};

const wp_reason wp_nq_reasons[] = {
    [WP_NQ_LONE_SURROGATE_REASON] = {"lone_surrogate", WP_COUNTED,
                                     "lone surrogate escapes dropped"},
    [ANSWER_NESTED] = {"answer_nested", WP_COUNTED,
                       "answers in a nested candidate, labelled inside its parent"},
    [ANSWER_LOST] = {"answer_not_kept", WP_KEPT,
                     "the answer is outside the kept text, so it counts as unknown"},
    [ANSWER_ODD_SPACE] = {"answer_has_odd_space", WP_SKIPPED,
                          "the answer holds a no-break space or the like, which BERT-joint skips"},
    [ANSWER_IN_NO_WINDOW] = {"answer_in_no_window", WP_KEPT,
                             "no window holds the whole answer, so it counts as unknown"},
    [NO_RECORD] = {"no_record", WP_COUNTED, "examples left without a record by --include_unknowns"},
    {0},
};

static size_t special_count(const wp_tokenizer *tokenizer)
{
    return wp_template_length(wp_tokenizer_template(tokenizer, true));
}

size_t wp_nq_query_limit(const wp_nq_windows *windows, const wp_tokenizer *tokenizer)
{
    wp_qa_options options = {.max_length = windows->max_seq_length,
                             .max_question_length = windows->max_query_length};
    return wp_question_limit(&options, wp_tokenizer_template(tokenizer, true));
}

bool wp_nq_schema(const wp_nq_windows *windows, const wp_nq_rules *rules, wp_schema *schema,
                  wp_error *error)
{
    size_t specials = special_count(rules->tokenizer);
    size_t limit = wp_nq_query_limit(windows, rules->tokenizer);
    if (windows->max_seq_length <= limit + specials) {
        return wp_fail(error, WP_ERROR_ARGUMENT,
                       "--max_seq_length=%zu must be greater than --max_query_length=%zu plus %zu "
                       "special tokens",
                       windows->max_seq_length, limit, specials);
    }
    *schema = (wp_schema){
        .tokenizer = rules->tokenizer,
        .max_seq_length = windows->max_seq_length,
        .columns =
            {
                {"unique_ids", .origin = WP_FROM_VALUES, WP_TYPE_INT64, .adds_window = true,
                 .filler = -1},
                WP_TOKEN_COLUMNS,
            },
    };
    wp_column *more = &schema->columns[wp_schema_column_count(schema)];
    if (rules->is_training) {
        more[0] = (wp_column){"start_positions", .origin = WP_FROM_ANSWER_START};
        more[1] = (wp_column){"end_positions", .origin = WP_FROM_ANSWER_END};
        more[2] = (wp_column){"answer_types", .origin = WP_FROM_VALUES};
    } else {
        more[0] = (wp_column){"token_map", .origin = WP_FROM_TOKEN_MAP};
    }
    return true;
}

// One step of SplitMix64.
static uint64_t mix(uint64_t bits)
{
    bits += 0x9E3779B97F4A7C15U;
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9U;
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EBU;
    return bits ^ bits >> 31;
}

// Uniform in (0, 1]. One stream of draws would tie each to all the examples before it.
static double draw(uint64_t seed, int64_t example_id, size_t window)
{
    uint64_t bits = mix(mix(mix(seed) ^ (uint64_t)example_id) ^ window);
    return (double)((bits >> 11) + 1) * 0x1p-53;
}

static bool report(const wp_nq_example *example, size_t reason, wp_samples *samples,
                   wp_error *error)
{
    char id[32];
    (void)snprintf(id, sizeof id, "%" PRId64, example->id);
    return wp_samples_report(samples, wp_text_of(id), reason, error);
}

static bool has_answer(const wp_nq_pieces *pieces)
{
    return pieces->outcome == WP_NQ_ANSWER_FOUND || pieces->outcome == WP_NQ_ANSWER_NESTED;
}

// A query that is too long loses its start, [Q] first.
static bool store_query(const wp_nq_windows *windows, const wp_nq_pieces *pieces,
                        wp_samples *samples, wp_passage *query, wp_error *error)
{
    size_t length =
        wp_min(pieces->query_length, wp_nq_query_limit(windows, samples->schema->tokenizer));
    return wp_samples_store(samples, pieces->ids + pieces->query_length - length, length, query,
                            error);
}

// Evaluation keeps every window, so they can share one sample.
static bool add_all_windows(const wp_nq_windows *windows, const wp_nq_converted *converted,
                            wp_samples *samples, wp_error *error)
{
    const wp_nq_pieces *pieces = converted->pieces;
    size_t start = pieces->query_length;
    wp_sample sample = {
        .is_pair = true,
        .step = windows->doc_stride,
        .values = &(wp_value){.integer = converted->example->id},
        .token_map = pieces->token_map + start,
    };
    return store_query(windows, pieces, samples, &sample.first, error) &&
           wp_samples_store(samples, pieces->ids + start, pieces->count - start, &sample.second,
                            error) &&
           wp_samples_add(samples, &sample, error);
}

static bool add_training_windows(const wp_nq_windows *windows, const wp_nq_converted *converted,
                                 wp_samples *samples, bool *is_labelled, wp_error *error)
{
    const wp_nq_example *example = converted->example;
    const wp_nq_pieces *pieces = converted->pieces;
    wp_value values[2];
    wp_sample sample = {.is_pair = true, .values = values};
    bool ok = store_query(windows, pieces, samples, &sample.first, error);
    size_t room =
        windows->max_seq_length - sample.first.length - special_count(samples->schema->tokenizer);
    wp_cutter cutter =
        wp_cutter_of(pieces->count - pieces->query_length, room, windows->doc_stride);
    int64_t start = (int64_t)pieces->answer.start;
    int64_t end = start + (int64_t)pieces->answer.length - 1;
    for (size_t i = 0; ok && i < wp_cutter_count(cutter); i++) {
        wp_window window = wp_cutter_window(cutter, i);
        window.start += pieces->query_length;
        sample.has_answer = has_answer(pieces) && wp_holds_answer(window, start, end);
        if (sample.has_answer) {
            sample.answer_start = (int32_t)(start - (int64_t)window.start);
            sample.answer_end = (int32_t)(end - (int64_t)window.start);
            *is_labelled = true;
        } else if (draw(windows->seed, example->id, i) > windows->include_unknowns) {
            continue;
        }
        values[0].integer = (int64_t)((uint64_t)example->id + i);
        values[1].integer = sample.has_answer ? example->answer.type : WP_NQ_UNKNOWN;
        ok = wp_samples_store(samples, pieces->ids + window.start, window.length, &sample.second,
                              error) &&
             wp_samples_add(samples, &sample, error);
    }
    return ok;
}

bool wp_nq_add_samples(const wp_nq_windows *windows, const wp_nq_converted *converted,
                       wp_samples *samples, wp_error *error)
{
    const wp_nq_pieces *pieces = converted->pieces;
    wp_tally *tally = &samples->tally;
    tally->examples++;
    if (pieces->outcome == WP_NQ_ANSWER_ODD_SPACE) {
        return report(converted->example, ANSWER_ODD_SPACE, samples, error);
    }
    size_t limit = wp_nq_query_limit(windows, samples->schema->tokenizer);
    if (pieces->query_length > limit && windows->max_query_length == 0) {
        return wp_fail(
            error, WP_ERROR_DATA,
            "%s: the question of example %" PRId64
            " has %zu tokens, and may take only %zu of a record: "
            "raise --max_seq_length, or give --max_query_length, which cuts longer questions",
            samples->file, converted->example->id, pieces->query_length, limit);
    }
    size_t count_before = samples->count;
    bool is_labelled = false;
    bool added = converted->is_training
                     ? add_training_windows(windows, converted, samples, &is_labelled, error)
                     : add_all_windows(windows, converted, samples, error);
    if (!added) {
        return false;
    }
    tally->truncated += pieces->lost_candidates || pieces->query_length > limit;
    tally->reasons[ANSWER_NESTED] += is_labelled && pieces->outcome == WP_NQ_ANSWER_NESTED;
    tally->reasons[NO_RECORD] += samples->count == count_before;
    if (is_labelled || pieces->outcome == WP_NQ_NO_ANSWER) {
        return true;
    }
    return report(converted->example, has_answer(pieces) ? ANSWER_IN_NO_WINDOW : ANSWER_LOST,
                  samples, error);
}

void wp_nq_fingerprint_add(wp_fingerprint *print, const wp_nq_pieces *pieces)
{
    wp_fingerprint_add(print, wp_fingerprint_of_ids(pieces->ids, 0, pieces->count));
}
