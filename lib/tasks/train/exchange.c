#include "tasks/train/exchange.h"

#include "base/pipeline.h"

#include <stdlib.h>

enum {
    ROUNDS = 20,
    DROPS_A_ROUND = 4,
    WORDS_A_TURN = 4096,
    PLACES_A_GROUP = 512,
    UNKNOWN_LETTER_COST = 3, // In tokens. Only a vocabulary that is extended can lack a letter.
};

// Each round's batch is smaller by this factor: from a fifth of the entries to one in two hundred.
static const double FIRST_SHARE = 0.2;
static const double SHRINKING = 0.8235;

typedef struct ranked {
    int64_t score;
    int64_t total; // With the best occurrence.
    uint32_t node;
    uint16_t frequency; // It decides a tie, since new words are likelier to have what is common.
} ranked;

// One thread's share of a pass.
typedef struct scorer {
    // By node: the tokens saved, times 256, plus the most that a single occurrence saves. One
    // number for both is one cache miss.
    int64_t *scores;
    size_t first_word;
} scorer;

typedef struct exchange {
    wp_job *job;
    const wp_candidates *candidates;
    bool *is_entry;
    size_t chosen_count;    // Of entries that are not fixed.
    uint8_t *match_lengths; // By node: that of the longest entry among it and its ancestors.
    bool is_adding;         // What the pass is for.
    size_t next_word;
    scorer scorers[WP_MOST_SCORING_THREADS];
    size_t threads;
    ranked *heap; // The best so far, with the worst of them on top.
    size_t heap_count;
    size_t heap_capacity;
} exchange;

// ---- Scoring

// The tokens from a place on, if its match is so long. `costs` has them for all later places.
static inline int cost_with(const int *costs, size_t place, size_t length)
{
    return length > 0 ? 1 + costs[place + length] : UNKNOWN_LETTER_COST + costs[place + 1];
}

static inline void credit(int64_t *score, int saved, uint64_t count)
{
    int best = (uint8_t)*score;
    int rise = (saved < UINT8_MAX ? saved : UINT8_MAX) - best;
    *score += saved * (int64_t)count * 256 + (rise > 0 ? rise : 0);
}

// Where a token of a word starts.
typedef struct token_start {
    uint32_t place; // In its group.
    uint32_t word;
} token_start;

// A few words, which go through each step together so that their cache misses overlap.
typedef struct group {
    const uint32_t *longest;
    uint8_t steps[PLACES_A_GROUP]; // The length of the match at each place.
    int costs[PLACES_A_GROUP];     // The tokens from each place to the end of its word.
    token_start starts[PLACES_A_GROUP];
    size_t start_count;
} group;

static void tokenize(const exchange *self, const int64_t *scores, size_t first_word,
                     size_t end_word, group *words)
{
    const wp_candidates *trie = self->candidates;
    const uint32_t *word_starts = trie->word_starts;
    size_t base = word_starts[first_word];
    const uint32_t *longest = words->longest = trie->longest + base;
    const uint8_t *match_lengths = self->match_lengths;
    for (size_t place = word_starts[end_word] - base; place-- > 0;) {
        words->steps[place] = match_lengths[longest[place]];
    }
    size_t count = 0;
    for (size_t word = first_word; word < end_word; word++) {
        size_t start = word_starts[word] - base;
        size_t end = word_starts[word + 1] - base - 1;
        words->costs[end] = 0;
        for (size_t place = end; place-- > start;) {
            words->costs[place] = cost_with(words->costs, place, words->steps[place]);
        }
        for (size_t place = start; place < end; place += wp_max(words->steps[place], 1)) {
            __builtin_prefetch(&trie->nodes[longest[place]]);
            __builtin_prefetch(&scores[longest[place]]);
            words->starts[count++] = (token_start){(uint32_t)place, (uint32_t)word};
        }
    }
    words->start_count = count;
}

static void score_tokens(const exchange *self, int64_t *scores, const group *words)
{
    const wp_candidate *nodes = self->candidates->nodes;
    for (size_t i = 0; i < words->start_count; i++) {
        size_t place = words->starts[i].place;
        uint64_t count = self->candidates->word_counts[words->starts[i].word];
        int cost = words->costs[place];
        uint32_t node = words->longest[place];
        for (size_t length = nodes[node].length; length > words->steps[place]; length--) {
            if (self->is_adding) {
                credit(&scores[node], cost - cost_with(words->costs, place, length), count);
            }
            node = nodes[node].parent;
        }
        if (!self->is_adding) {
            size_t shorter = self->match_lengths[nodes[node].parent];
            credit(&scores[node], cost_with(words->costs, place, shorter) - cost, count);
        }
    }
}

static bool take_words(void *context, size_t worker, bool *done, wp_error *error)
{
    exchange *self = context;
    self->scorers[worker].first_word = self->next_word;
    *done = self->next_word >= self->candidates->word_count;
    self->next_word += WORDS_A_TURN;
    return wp_job_continue(self->job, error);
}

static bool score_words(void *context, size_t worker, wp_error *error)
{
    (void)error;
    const exchange *self = context;
    const scorer *mine = &self->scorers[worker];
    const uint32_t *starts = self->candidates->word_starts;
    size_t last = wp_min(mine->first_word + WORDS_A_TURN, self->candidates->word_count);
    group words;
    for (size_t first = mine->first_word, end = first; first < last; first = end) {
        while (end < last && starts[end + 1] - starts[first] <= PLACES_A_GROUP) {
            end++;
        }
        tokenize(self, mine->scores, first, end, &words);
        score_tokens(self, mine->scores, &words);
    }
    return true;
}

static void find_matches(exchange *self)
{
    const wp_candidates *trie = self->candidates;
    for (uint32_t node = WP_INSIDE_ROOT + 1; node < trie->count; node++) {
        wp_candidate each = trie->nodes[node];
        self->match_lengths[node] =
            self->is_entry[node] ? each.length : self->match_lengths[each.parent];
    }
}

// Sums the threads' scores, which are whole numbers, so the threads change nothing. It clears them.
static ranked collect(exchange *self, uint32_t node)
{
    int64_t total = 0;
    size_t best = 0;
    for (size_t i = 0; i < self->threads; i++) {
        int64_t *score = &self->scorers[i].scores[node];
        total += (*score - (uint8_t)*score) / 256;
        best = wp_max(best, (uint8_t)*score);
        *score = 0;
    }
    return (ranked){total - (int64_t)best, total, node, self->candidates->nodes[node].frequency};
}

// ---- Ranking

static int by_falling_score(const void *left, const void *right)
{
    const ranked *one = left;
    const ranked *other = right;
    if (one->score != other->score) {
        return one->score < other->score ? 1 : -1;
    }
    if (one->frequency != other->frequency) {
        return one->frequency < other->frequency ? 1 : -1;
    }
    return (one->node > other->node) - (one->node < other->node);
}

// For adding, the highest score is the best. For dropping, the lowest is.
static bool is_worse(const exchange *self, const ranked *one, const ranked *other)
{
    return (by_falling_score(one, other) > 0) == self->is_adding;
}

static void keep_if_among_best(exchange *self, ranked item, size_t count)
{
    ranked *heap = self->heap;
    size_t at = 0;
    if (self->heap_count < count) {
        for (at = self->heap_count++; at > 0 && is_worse(self, &item, &heap[(at - 1) / 2]);) {
            heap[at] = heap[(at - 1) / 2];
            at = (at - 1) / 2;
        }
    } else if (is_worse(self, &item, &heap[0])) {
        return;
    } else {
        for (size_t child = 1; child < count; at = child, child = 2 * at + 1) {
            child += child + 1 < count && is_worse(self, &heap[child + 1], &heap[child]);
            if (!is_worse(self, &heap[child], &item)) {
                break;
            }
            heap[at] = heap[child];
        }
    }
    heap[at] = item;
}

// Leaves in the heap up to `count` candidates to add, or entries to drop. That is at least 1.
static bool rank(exchange *self, bool is_adding, size_t count, wp_error *error)
{
    const wp_candidates *trie = self->candidates;
    wp_pipeline pass = {self, take_words, {{score_words, false}}};
    self->is_adding = is_adding;
    self->next_word = self->heap_count = 0;
    find_matches(self);
    if (!WP_RESERVE(self->heap, self->heap_capacity, wp_min(count, trie->count), error) ||
        !wp_pipeline_run(&pass, self->threads, error)) {
        return false;
    }
    for (uint32_t node = WP_INSIDE_ROOT + 1; node < trie->count; node++) {
        if (self->is_entry[node] != is_adding) {
            ranked item = collect(self, node);
            if (is_adding ? item.total > 0 : !trie->nodes[node].is_fixed) {
                keep_if_among_best(self, item, count);
            }
        }
    }
    return true;
}

static bool change(exchange *self, bool is_adding, size_t count, wp_error *error)
{
    self->heap_count = 0;
    if (count > 0 && !rank(self, is_adding, count, error)) {
        return false;
    }
    for (size_t i = 0; i < self->heap_count; i++) {
        self->is_entry[self->heap[i].node] = is_adding;
    }
    self->chosen_count += is_adding ? self->heap_count : 0 - self->heap_count;
    return true;
}

// ---- The method

static bool grow(exchange *self, size_t wanted, wp_error *error)
{
    bool ok = true;
    do {
        size_t batch = wp_max(self->chosen_count / 4, wanted / 32 + 1);
        ok = change(self, true, wp_min(batch, wanted - self->chosen_count), error);
    } while (ok && self->heap_count > 0);
    return ok;
}

static bool improve(exchange *self, size_t wanted, wp_error *error)
{
    double share = FIRST_SHARE;
    bool ok = true;
    for (size_t round = 0; ok && round < ROUNDS; round++) {
        ok = wp_job_progress(self->job, "choosing entries", round, ROUNDS, error) &&
             change(self, true, 1 + (size_t)(share * (double)wanted), error);
        for (size_t left = DROPS_A_ROUND; ok && left > 0 && self->chosen_count > wanted; left--) {
            ok = change(self, false, (self->chosen_count - wanted + left - 1) / left, error);
        }
        share *= SHRINKING;
    }
    return ok;
}

static bool list_entries(exchange *self, wp_text prefix, wp_token_list *entries, wp_error *error)
{
    if (self->chosen_count == 0) {
        return true;
    }
    wp_buffer spelled = {0};
    bool ok = rank(self, false, self->chosen_count, error);
    if (ok) {
        qsort(self->heap, self->heap_count, sizeof *self->heap, by_falling_score);
    }
    for (size_t i = 0; ok && i < self->heap_count; i++) {
        spelled.length = 0;
        ok = wp_candidate_spell(self->candidates, self->heap[i].node, prefix, &spelled, error) &&
             wp_token_list_add(entries, wp_buffer_text(&spelled), error);
    }
    wp_buffer_free(&spelled);
    return ok;
}

bool wp_choose_entries(wp_job *job, const wp_candidates *candidates, size_t wanted, wp_text prefix,
                       wp_token_list *entries, wp_error *error)
{
    size_t nodes = candidates->count;
    size_t turns = 1 + candidates->word_count / WORDS_A_TURN;
    exchange self = {
        .job = job,
        .candidates = candidates,
        .is_entry = malloc(nodes * sizeof *self.is_entry),
        .match_lengths = calloc(nodes, sizeof *self.match_lengths),
        .threads = wp_min(wp_min(wp_job_threads(job), turns), WP_MOST_SCORING_THREADS),
    };
    bool ok = self.is_entry != NULL && self.match_lengths != NULL;
    for (scorer *each = self.scorers; each < self.scorers + self.threads; each++) {
        each->scores = calloc(nodes, sizeof *each->scores);
        ok = ok && each->scores != NULL;
    }
    for (size_t node = 0; ok && node < nodes; node++) {
        self.is_entry[node] = candidates->nodes[node].is_fixed;
    }
    ok = (ok || wp_fail_memory(error)) && grow(&self, wanted, error) &&
         improve(&self, wanted, error) && list_entries(&self, prefix, entries, error);
    for (scorer *each = self.scorers; each < self.scorers + self.threads; each++) {
        free(each->scores);
    }
    free(self.is_entry);
    free(self.match_lengths);
    free(self.heap);
    return ok;
}
