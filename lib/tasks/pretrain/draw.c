// Draws a plan. Each draw, and their order, is the script's.
#include "tasks/pretrain/plan.h"

#include "base/cpu.h"
#include "output/twister.h"
#include "tasks/pretrain/planned_record.h"

#include <math.h>
#include <stdlib.h>
#include <unistd.h>

enum { TOKENS_AT_ONCE = 32 };

// Tokens of the corpus, before they are cut to fit.
typedef struct segment {
    size_t start;
    size_t length;
} segment;

typedef struct pair {
    segment texts[2];
    bool is_random;
} pair;

typedef struct drawing {
    wp_pretraining_plan *plan;
    const wp_masking *masking;
    const size_t *sentence_starts;
    const size_t *document_starts;
    uint64_t *documents; // Their numbers, shuffled.
    size_t document_count;
    uint32_t *chosen;        // One record's tokens to predict.
    int32_t *ids;            // All its tokens, for whole words,
    uint32_t *word_starts;   // and the first token of each word.
    uint64_t sentences_done; // In all passes.
    wp_twister random;
} drawing;

static size_t draw_below(drawing *self, size_t bound)
{
    return (size_t)wp_twister_below(&self->random, bound);
}

static bool draw_chance(drawing *self, double chance)
{
    return wp_twister_chance(&self->random, chance);
}

static segment join_sentences(const drawing *self, size_t first, size_t end)
{
    const size_t *starts = self->sentence_starts;
    return (segment){starts[first], starts[end] - starts[first]};
}

// Where a run of at least one sentence ends: once it has `target` tokens, or with its document.
static size_t gather(const drawing *self, size_t first, uint64_t document, size_t target)
{
    size_t end = first + 1;
    while (end < self->document_starts[document + 1] &&
           join_sentences(self, first, end).length < target) {
        end++;
    }
    return end;
}

static segment draw_random_text(drawing *self, uint64_t own_document, size_t target)
{
    enum { TRIES = 10 };
    uint64_t document = own_document;
    for (size_t i = 0; i < TRIES && document == own_document; i++) {
        document = self->documents[draw_below(self, self->document_count)];
    }
    const size_t *starts = &self->document_starts[document];
    size_t first = starts[0] + draw_below(self, starts[1] - starts[0]);
    return join_sentences(self, first, gather(self, first, document, target));
}

// Moves `*next` past the sentences that it uses up.
static pair draw_pair(drawing *self, uint64_t document, size_t target, size_t *next)
{
    size_t first = *next;
    size_t end = gather(self, first, document, target);
    bool is_alone = end == first + 1;
    size_t middle = first + 1 + (is_alone ? 0 : draw_below(self, end - first - 1));
    segment text = join_sentences(self, first, middle);
    if (is_alone || draw_chance(self, 0.5)) {
        *next = middle;
        return (pair){
            {text, draw_random_text(self, document, target - wp_min(target, text.length))}, true};
    }
    *next = end;
    return (pair){{text, join_sentences(self, middle, end)}, false};
}

static wp_planned_record truncate_pair(drawing *self, pair whole)
{
    segment first = whole.texts[0];
    segment second = whole.texts[1];
    while (first.length + second.length > self->masking->room) {
        bool is_at_front = draw_chance(self, 0.5);
        bool is_first = first.length > second.length;
        first.start += is_first & is_at_front;
        first.length -= is_first;
        second.start += (!is_first) & is_at_front;
        second.length -= !is_first;
    }
    return (wp_planned_record){{{first.start, first.length}, {second.start, second.length}},
                               .is_random = whole.is_random};
}

// As in the script, a word that starts the second text with ## joins the last word of the first.
static bool continues_word(const drawing *self, size_t token)
{
    return self->masking->continues_word[self->ids[token]];
}

// Takes whole words in their order, passing over any that would exceed the quota.
static size_t choose_words(drawing *self, const wp_planned_record *record, size_t length,
                           size_t quota)
{
    wp_planned_ids(self->plan->corpus, record, self->ids);
    uint32_t word_count = 1;
    self->word_starts[0] = 0;
    for (uint32_t token = 1; token < length; token++) {
        self->word_starts[word_count] = token;
        word_count += !continues_word(self, token);
    }
    wp_twister_shuffle_front(&self->random, self->word_starts, word_count, word_count);
    size_t count = 0;
    for (size_t i = 0; i < word_count && count < quota; i++) {
        uint32_t start = self->word_starts[i];
        uint32_t end = start + 1;
        while (end < length && continues_word(self, end)) {
            end++;
        }
        if (end - start <= quota - count) {
            for (uint32_t token = start; token < end; token++) {
                self->chosen[count++] = token;
            }
        }
    }
    return count;
}

// Fills in `chosen`, and returns how many tokens it has.
static size_t choose_tokens(drawing *self, const wp_planned_record *record)
{
    const wp_masking *masking = self->masking;
    size_t length = wp_planned_length(record);
    // As Python's round(), this takes a half to the even number.
    long share =
        lrint((double)(length + wp_template_length(masking->layout)) * masking->masked_lm_prob);
    size_t quota = wp_min(masking->max_predictions_per_seq, wp_max((size_t)share, 1));
    if (masking->do_whole_word_mask) {
        return choose_words(self, record, length, quota);
    }
    for (uint32_t token = 0; token < length; token += TOKENS_AT_ONCE) {
        for (uint32_t i = 0; i < TOKENS_AT_ONCE; i++) {
            self->chosen[(size_t)token + i] = token + i;
        }
    }
    wp_twister_shuffle_front(&self->random, self->chosen, (uint32_t)length, (uint32_t)quota);
    return wp_min(quota, length);
}

// Sets the bit of each chosen token, and draws what takes its place.
static uint32_t draw_exceptions(drawing *self, size_t count, uint64_t *bits, uint64_t *exceptions)
{
    const wp_masking *masking = self->masking;
    uint32_t found = 0;
    for (size_t i = 0; i < count; i++) {
        wp_exception exception = {self->chosen[i], WP_NO_ID};
        bits[exception.token / WP_WORD_BITS] |= (uint64_t)1 << exception.token % WP_WORD_BITS;
        if (!draw_chance(self, 0.8)) {
            if (!draw_chance(self, 0.5)) {
                exception.id = masking->random_ids[draw_below(self, masking->random_id_count)];
            }
            memcpy(&exceptions[found++], &exception, sizeof exception);
        }
    }
    return found;
}

static bool add_record(drawing *self, wp_planned_record record, wp_error *error)
{
    wp_pretraining_plan *plan = self->plan;
    size_t count = choose_tokens(self, &record);
    size_t bits = plan->word_count + WP_PLANNED_RECORD_WORDS;
    size_t exceptions = bits + wp_bit_words(wp_planned_length(&record));
    if (!WP_RESERVE(plan->records, plan->capacity, plan->count + 1, error) ||
        !WP_RESERVE(plan->words, plan->word_capacity, exceptions + count, error)) {
        return false;
    }
    memset(plan->words + bits, 0, (exceptions - bits) * sizeof *plan->words);
    record.exception_count =
        draw_exceptions(self, count, plan->words + bits, plan->words + exceptions);
    memcpy(plan->words + plan->word_count, &record, sizeof record);
    plan->records[plan->count++] = plan->word_count;
    plan->random_count += record.is_random;
    plan->word_count = exceptions + record.exception_count;
    return true;
}

static bool report_progress(const drawing *self, wp_error *error)
{
    enum { RECORDS_BETWEEN_REPORTS = 1024 };
    const wp_pretraining_plan *plan = self->plan;
    if (plan->job == NULL || plan->count % RECORDS_BETWEEN_REPORTS != 0) {
        return true;
    }
    if (plan->progress_size == 0) {
        return wp_job_continue(plan->job, error);
    }
    double all = (double)plan->corpus->sentences.count * (double)self->masking->dupe_factor;
    double done = (double)self->sentences_done / all * (double)plan->progress_size;
    return wp_job_progress(plan->job, "masking", (uint64_t)done, plan->progress_size, error);
}

static bool draw_document(drawing *self, uint64_t document, wp_error *error)
{
    size_t room = self->masking->room;
    size_t target =
        draw_chance(self, self->masking->short_seq_prob) ? 2 + draw_below(self, room - 1) : room;
    bool ok = true;
    for (size_t next = self->document_starts[document];
         ok && next < self->document_starts[document + 1];) {
        size_t first = next;
        wp_planned_record record = truncate_pair(self, draw_pair(self, document, target, &next));
        self->sentences_done += next - first;
        ok = add_record(self, record, error) && report_progress(self, error);
    }
    return ok;
}

// Passes are nearly of one size. Growing step by step would copy the plan, and leave holes in the
// heap as large as itself. The guess may be too high, so a failure is no error.
static void reserve_like_first_pass(wp_pretraining_plan *plan)
{
    size_t passes = plan->masking->dupe_factor;
    size_t words = 0;
    if (!__builtin_mul_overflow(plan->word_count + plan->word_count / 8, passes, &words)) {
        size_t records = (plan->count + plan->count / 8) * passes;
        wp_error ignored;
        (void)(WP_RESERVE(plan->words, plan->word_capacity, words, &ignored) &&
               WP_RESERVE(plan->records, plan->capacity, records, &ignored));
    }
}

static bool draw_pass(drawing *self, wp_error *error)
{
    bool ok = true;
    for (size_t i = 0; ok && i < self->document_count; i++) {
        ok = draw_document(self, self->documents[i], error);
    }
    return ok;
}

static bool draw_later_passes(drawing *self, wp_error *error)
{
    wp_pretraining_plan *plan = self->plan;
    size_t passes = self->masking->dupe_factor;
    double size = (double)(plan->word_count + plan->count) * sizeof(uint64_t) * (double)passes;
    double memory = (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
    // The system might grant more than it has, and kill the process minutes later.
    bool ok = memory <= 0 || size < memory || wp_fail_memory(error);
    if (ok) {
        reserve_like_first_pass(plan);
    }
    for (size_t pass = 1; ok && pass < passes; pass++) {
        ok = draw_pass(self, error);
    }
    if (!ok && error->status == WP_ERROR_MEMORY) {
        return wp_fail(error, WP_ERROR_MEMORY,
                       "--dupe_factor=%zu needs about %.0f MB of memory for this text: lower it, "
                       "or take less text at once with --group_size",
                       passes, ceil(size / 1e6));
    }
    return ok;
}

static bool draw_passes(drawing *self, wp_error *error)
{
    for (size_t i = 0; i < self->document_count; i++) {
        self->documents[i] = i;
    }
    wp_twister_shuffle(&self->random, self->documents, self->document_count);
    bool ok = draw_pass(self, error) &&
              (self->masking->dupe_factor == 1 || draw_later_passes(self, error));
    if (ok && self->plan->shuffle) {
        wp_twister_shuffle(&self->random, self->plan->records, self->plan->count);
    }
    return ok;
}

#ifdef __x86_64__
// The same code, compiled with wider vectors for the generator and cheaper shifts for its draws.
WP_AVX2 __attribute__((flatten)) static bool draw_passes_avx2(drawing *self, wp_error *error)
{
    return draw_passes(self, error);
}
#endif

static bool draw_all(drawing *self, wp_error *error)
{
#ifdef __x86_64__
    if (wp_cpu_features() & WP_CPU_AVX2) {
        return draw_passes_avx2(self, error);
    }
#endif
    return draw_passes(self, error);
}

bool wp_pretraining_plan_draw(wp_pretraining_plan *plan, uint64_t seed, wp_error *error)
{
    const wp_documents *corpus = plan->corpus;
    size_t room = plan->masking->room;
    plan->word_count = 0;
    plan->count = 0;
    plan->random_count = 0;
    drawing self = {
        .plan = plan,
        .masking = plan->masking,
        .sentence_starts = corpus->sentences.starts,
        .document_starts = corpus->documents.starts,
        .documents = calloc(wp_max(corpus->documents.count, 1), sizeof *self.documents),
        .document_count = corpus->documents.count,
        .word_starts = calloc(2 * room, sizeof *self.word_starts),
        .chosen = calloc(2 * room + TOKENS_AT_ONCE, sizeof *self.chosen),
        .ids = calloc(room, sizeof *self.ids),
    };
    wp_twister_seed(&self.random, seed);
    bool ok = self.documents != NULL && self.word_starts != NULL && self.chosen != NULL &&
                      self.ids != NULL
                  ? draw_all(&self, error)
                  : wp_fail_memory(error);
    free(self.documents);
    free(self.word_starts);
    free(self.chosen);
    free(self.ids);
    return ok;
}

void wp_pretraining_plan_free(wp_pretraining_plan *plan)
{
    free(plan->words);
    free(plan->records);
    *plan = (wp_pretraining_plan){0};
}
