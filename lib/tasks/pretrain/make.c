// Makes the samples of a plan's records.
#include "tasks/pretrain/plan.h"

#include "base/cpu.h"
#include "encode/layout.h"
#include "tasks/pretrain/planned_record.h"

#include <stdlib.h>

enum { BATCH_SIZE = 128 };

// One thread's scratch.
typedef struct making {
    const wp_pretraining_plan *plan;
    int32_t *ids;
    wp_value *values;
} making;

// Fills in the values, and puts [MASK] in the place of every chosen token.
static void mask_tokens(const making *self, const wp_planned_record *record, const uint64_t *bits)
{
    const wp_masking *masking = self->plan->masking;
    size_t most = masking->max_predictions_per_seq;
    int32_t mask_id = masking->mask_id;
    size_t first_length = record->texts[0].length;
    size_t before_first = wp_text_column(masking->layout, 0, first_length);
    size_t before_second = wp_text_column(masking->layout, 1, first_length) - first_length;
    wp_value *next = self->values;
    memset(next, 0, 3 * most * sizeof *next);
    next[3 * most].integer = record->is_random;
    for (size_t start = 0; start < wp_planned_length(record); start += WP_WORD_BITS) {
        for (uint64_t left = *bits++; left != 0; left &= left - 1, next++) {
            size_t token = start + (size_t)__builtin_ctzll(left);
            next[0].integer =
                (int64_t)(token + (token < first_length ? before_first : before_second));
            next[most].integer = self->ids[token];
            next[2 * most].real = 1;
            self->ids[token] = mask_id;
        }
    }
}

static void apply_exceptions(const making *self, const wp_planned_record *record,
                             const uint64_t *words)
{
    const int32_t *ids = self->plan->corpus->tokens.ids;
    size_t first_length = record->texts[0].length;
    size_t starts[] = {record->texts[0].start, record->texts[1].start - first_length};
    for (size_t i = 0; i < record->exception_count; i++) {
        wp_exception exception;
        memcpy(&exception, &words[i], sizeof exception);
        int32_t original = ids[starts[exception.token >= first_length] + exception.token];
        self->ids[exception.token] = exception.id == WP_NO_ID ? original : exception.id;
    }
}

// `bits` are those that follow the record in the plan.
static bool make_sample(const making *self, const wp_planned_record *record, const uint64_t *bits,
                        wp_samples *samples, wp_error *error)
{
    wp_planned_ids(self->plan->corpus, record, self->ids);
    mask_tokens(self, record, bits);
    apply_exceptions(self, record, bits + wp_bit_words(wp_planned_length(record)));
    size_t first_length = record->texts[0].length;
    wp_sample sample = {.is_pair = true, .values = self->values};
    return wp_samples_store_planned(samples, self->ids, first_length, &sample.first, error) &&
           wp_samples_store_planned(samples, self->ids + first_length, record->texts[1].length,
                                    &sample.second, error) &&
           wp_samples_add(samples, &sample, error);
}

static inline __attribute__((always_inline)) void prefetch_texts(const wp_documents *corpus,
                                                                 const wp_planned_record *record)
{
    enum { IDS_IN_A_LINE = WP_CACHE_LINE / sizeof(int32_t), LINES = 6 };
    for (size_t i = 0; i < 2; i++) {
        const int32_t *ids = corpus->tokens.ids + record->texts[i].start;
        for (size_t line = 0; line < LINES; line++) {
            __builtin_prefetch(ids + wp_min(line * IDS_IN_A_LINE, record->texts[i].length));
        }
    }
}

// The shuffle has scattered the records over memory. One short loop loads many, so that the waits
// for them overlap.
static bool make_batch(const making *self, const uint64_t *starts, size_t count,
                       wp_samples *samples, wp_error *error)
{
    enum { TEXTS_AHEAD = 2, WORDS_IN_A_LINE = WP_CACHE_LINE / sizeof(uint64_t) };
    const wp_pretraining_plan *plan = self->plan;
    wp_planned_record records[BATCH_SIZE];
    for (size_t i = 0; i < count; i++) {
        memcpy(&records[i], plan->words + starts[i], sizeof records[i]);
        __builtin_prefetch(plan->words + wp_min(starts[i] + WORDS_IN_A_LINE, plan->word_count));
    }
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++) {
        prefetch_texts(plan->corpus, &records[wp_min(i + TEXTS_AHEAD, count - 1)]);
        const uint64_t *bits = plan->words + starts[i] + WP_PLANNED_RECORD_WORDS;
        ok = make_sample(self, &records[i], bits, samples, error);
    }
    return ok;
}

static bool make_samples(const void *context, uint64_t first, size_t count, wp_samples *samples,
                         wp_error *error)
{
    const wp_pretraining_plan *plan = context;
    making self = {
        .plan = plan,
        .ids = calloc(plan->masking->room, sizeof *self.ids),
        .values = calloc(3 * plan->masking->max_predictions_per_seq + 1, sizeof *self.values),
    };
    bool ok = (self.ids != NULL && self.values != NULL) || wp_fail_memory(error);
    for (size_t done = 0; ok && done < count; done += BATCH_SIZE) {
        ok = make_batch(&self, plan->records + first + done, wp_min(BATCH_SIZE, count - done),
                        samples, error);
    }
    free(self.ids);
    free(self.values);
    return ok;
}

wp_planned_samples wp_pretraining_samples(const wp_pretraining_plan *plan)
{
    return (wp_planned_samples){make_samples, plan, plan->count};
}
