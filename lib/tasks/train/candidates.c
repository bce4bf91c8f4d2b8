// The trie is made top down. The places under a node are a linked list, which is dealt out by the
// next letter into lists for its children. A list whose words are too rare ends there.
#include "tasks/train/candidates.h"

#include "base/text.h"

#include <stdlib.h>

// The end of a list. Place 0 is the letter 0 before the first word.
enum { NO_PLACE = 0 };

// A fixed entry is laid out like a word, with this weight, which no sum of others reaches.
#define FIXED ((uint64_t)1 << 40)

typedef struct place_list {
    uint32_t first;
    uint32_t letter;
    uint64_t weight;
} place_list;

typedef struct sorted_word {
    wp_text text;
    uint64_t count;
} sorted_word;

typedef struct builder {
    const wp_candidate_source *source;
    wp_candidates *result;
    sorted_word *sorted;
    size_t place_count;
    size_t first_fixed; // The places from here on are those of the fixed entries.
    uint32_t *next;     // By place.
    uint16_t *weights;  // By place: its word's count, as far as it fits.
    uint32_t *list_of;  // By letter: its place in `lists` plus 1, while a list is dealt out.
    place_list *lists;  // A stack of those that wait to become nodes.
    size_t list_count;
    size_t list_capacity;
    size_t most_nodes;
    uint64_t least_count;
    size_t steps;
} builder;

enum { STEPS_BETWEEN_CHECKS = 1 << 15 };

static bool take_step(builder *self, wp_error *error)
{
    return ++self->steps % STEPS_BETWEEN_CHECKS != 0 || wp_job_continue(self->source->job, error);
}

void wp_candidates_free(wp_candidates *candidates)
{
    free(candidates->nodes);
    free(candidates->places);
    free(candidates->letters);
    free(candidates->longest);
    free(candidates->word_starts);
    free(candidates->word_counts);
}

static uint16_t saturated(uint64_t count)
{
    return count < UINT16_MAX ? (uint16_t)count : UINT16_MAX;
}

// Returns false for a text that is empty or too long, and then lays out nothing.
static bool lay_out(builder *self, wp_text text, uint64_t count)
{
    size_t place = self->place_count;
    for (size_t at = 0; at < text.length; place++) {
        wp_char letter = wp_text_char_at(text, at);
        if (letter.code == 0 || place - self->place_count == WP_LONGEST_WORD) {
            return false;
        }
        self->result->letters[place] = letter.code;
        self->weights[place] = saturated(count);
        at += letter.size;
    }
    self->result->letters[place] = 0;
    self->place_count = text.length > 0 ? place + 1 : place;
    return text.length > 0;
}

static int by_text(const void *left, const void *right)
{
    return wp_text_compare(((const sorted_word *)left)->text, ((const sorted_word *)right)->text);
}

// One qsort of millions of words could not be cancelled. `spare` has room for half of them.
static bool merge_sort(builder *self, sorted_word *words, size_t count, sorted_word *spare,
                       wp_error *error)
{
    if (count <= STEPS_BETWEEN_CHECKS) {
        qsort(words, count, sizeof *words, by_text);
        return wp_job_continue(self->source->job, error);
    }
    size_t half = count / 2;
    bool ok = merge_sort(self, words, half, spare, error) &&
              merge_sort(self, words + half, count - half, spare, error);
    memcpy(spare, words, half * sizeof *words);
    for (size_t left = 0, right = half, at = 0; ok && left < half; at++) {
        bool is_left = right == count || by_text(&spare[left], &words[right]) <= 0;
        words[at] = is_left ? spare[left++] : words[right++];
        ok = take_step(self, error);
    }
    return ok;
}

// So that the order of the corpus decides no tie. Neighbours then share their nodes, too.
static bool sort_words(builder *self, wp_error *error)
{
    const wp_word_table *words = self->source->words;
    for (size_t i = 0; i < words->count; i++) {
        self->sorted[i] = (sorted_word){wp_word_table_text(words, i), words->words[i].count};
    }
    sorted_word *spare = calloc(words->count / 2 + 1, sizeof *spare);
    bool ok = spare != NULL ? merge_sort(self, self->sorted, words->count, spare, error)
                            : wp_fail_memory(error);
    free(spare);
    return ok;
}

// Words that are far rarer than any candidate matter only in bulk, yet they are most of the work.
// So a sample of them stands for all, with their counts.
static bool lay_out_words(builder *self, wp_error *error)
{
    const wp_word_table *words = self->source->words;
    wp_candidates *result = self->result;
    uint64_t sample_count = self->least_count - 1;
    uint64_t passed_over = 0;
    for (size_t i = 0; i < words->count; i++) {
        if (!take_step(self, error)) {
            return false;
        }
        uint64_t count = self->sorted[i].count;
        if (count < sample_count) {
            passed_over += count;
            if (passed_over < sample_count) {
                continue;
            }
            passed_over -= count = sample_count;
        }
        result->word_starts[result->word_count] = (uint32_t)self->place_count;
        result->word_counts[result->word_count] = count;
        result->word_count += lay_out(self, self->sorted[i].text, count);
    }
    return true;
}

// A fixed entry has one place that counts, and its weight there says under which root it belongs.
static bool lay_out_all(builder *self, wp_error *error)
{
    const wp_candidate_source *source = self->source;
    wp_candidates *result = self->result;
    self->place_count = 1;
    if (!sort_words(self, error) || !lay_out_words(self, error)) {
        return false;
    }
    self->first_fixed = result->word_starts[result->word_count] = (uint32_t)self->place_count;
    for (size_t i = 0; i < source->fixed->count; i++) {
        wp_text entry = wp_token_list_at(source->fixed, i);
        bool continues =
            wp_text_starts_with(entry, source->prefix) && entry.length > source->prefix.length;
        lay_out(self, wp_text_slice(entry, continues ? source->prefix.length : 0, entry.length),
                continues ? WP_INSIDE_ROOT : WP_START_ROOT);
    }
    return true;
}

// Deals the places out by their letter at `depth`. Those of words that end before it stop here.
static bool deal(builder *self, uint32_t node, uint32_t first, size_t depth, wp_error *error)
{
    wp_candidates *result = self->result;
    size_t base = self->list_count;
    for (uint32_t place = first, following = 0; place != NO_PLACE; place = following) {
        if (!take_step(self, error)) {
            return false;
        }
        following = self->next[place];
        bool is_fixed = place >= self->first_fixed;
        uint32_t letter = result->letters[place + depth];
        result->longest[place] = node;
        if (letter == 0) {
            result->nodes[node].is_fixed |= is_fixed;
            continue;
        }
        if (self->list_of[letter] == 0) {
            if (!WP_RESERVE(self->lists, self->list_capacity, self->list_count + 1, error)) {
                return false;
            }
            self->lists[self->list_count++] = (place_list){NO_PLACE, letter, 0};
            self->list_of[letter] = (uint32_t)self->list_count;
        }
        place_list *list = &self->lists[self->list_of[letter] - 1];
        self->next[place] = list->first;
        list->first = place;
        list->weight = is_fixed ? list->weight | FIXED : list->weight + self->weights[place];
    }
    for (size_t i = base; i < self->list_count; i++) {
        self->list_of[self->lists[i].letter] = 0;
    }
    return true;
}

// It stops making nodes when there is no room for more.
static bool add_children(builder *self, uint32_t node, uint32_t first, wp_error *error)
{
    wp_candidates *result = self->result;
    size_t base = self->list_count;
    size_t depth = result->nodes[node].length;
    bool ok = deal(self, node, first, depth, error);
    while (ok && self->list_count > base) {
        place_list list = self->lists[--self->list_count];
        if (list.weight >= (depth < WP_LONGEST_NEW ? self->least_count : FIXED) &&
            result->count < self->most_nodes) {
            uint32_t child = (uint32_t)result->count++;
            result->nodes[child] =
                (wp_candidate){node, saturated(list.weight), (uint8_t)(depth + 1), false};
            result->places[child] = list.first;
            ok = add_children(self, child, list.first, error);
        }
    }
    return ok;
}

static bool build(builder *self, wp_error *error)
{
    wp_candidates *result = self->result;
    uint32_t firsts[2] = {NO_PLACE, NO_PLACE};
    for (uint32_t place = 1; place < self->place_count; place++) {
        bool starts = result->letters[place - 1] == 0;
        bool is_fixed = place >= self->first_fixed;
        if (result->letters[place] != 0 && (starts || !is_fixed)) {
            size_t root = is_fixed ? self->weights[place] : starts ? WP_START_ROOT : WP_INSIDE_ROOT;
            self->next[place] = firsts[root];
            firsts[root] = place;
        }
    }
    result->count = 2;
    return add_children(self, WP_START_ROOT, firsts[WP_START_ROOT], error) &&
           add_children(self, WP_INSIDE_ROOT, firsts[WP_INSIDE_ROOT], error);
}

static bool allocate(builder *self, wp_error *error)
{
    const wp_word_table *words = self->source->words;
    size_t fixed_places = self->source->fixed->text.length;
    size_t places = 2 + words->text.length + words->count + fixed_places;
    if (places > UINT32_MAX / 2 || self->source->most_candidates > UINT32_MAX / 2) {
        return wp_fail(error, WP_ERROR_LIMIT, "the distinct words take over 2 GiB");
    }
    // Only the pages that are used take memory.
    size_t nodes = self->most_nodes = 3 + self->source->most_candidates + fixed_places;
    wp_candidates *result = self->result;
    *result = (wp_candidates){
        .nodes = calloc(nodes, sizeof *result->nodes),
        .places = calloc(nodes, sizeof *result->places),
        .letters = calloc(places, sizeof *result->letters),
        .longest = calloc(places, sizeof *result->longest),
        .word_starts = calloc(words->count + 1, sizeof *result->word_starts),
        .word_counts = calloc(words->count + 1, sizeof *result->word_counts),
    };
    self->sorted = calloc(words->count + 1, sizeof *self->sorted);
    self->next = calloc(places, sizeof *self->next);
    self->weights = calloc(places, sizeof *self->weights);
    self->list_of = calloc(WP_CODE_POINT_COUNT, sizeof *self->list_of);
    return (result->nodes && result->places && result->letters && result->longest &&
            result->word_starts && result->word_counts && self->sorted && self->next &&
            self->weights && self->list_of) ||
           wp_fail_memory(error);
}

bool wp_candidates_find(const wp_candidate_source *source, wp_candidates *candidates,
                        wp_error *error)
{
    builder self = {source, candidates, .least_count = saturated(source->least_count)};
    bool ok = allocate(&self, error) && lay_out_all(&self, error);
    free(self.sorted);
    while (ok && (ok = build(&self, error)) && candidates->count == self.most_nodes) {
        self.least_count = 2 * self.least_count < FIXED ? 2 * self.least_count : FIXED;
    }
    free(self.next);
    free(self.weights);
    free(self.list_of);
    free(self.lists);
    return ok;
}

bool wp_candidate_spell(const wp_candidates *candidates, uint32_t node, wp_text prefix,
                        wp_buffer *out, wp_error *error)
{
    uint32_t root = node;
    while (root > WP_INSIDE_ROOT) {
        root = candidates->nodes[root].parent;
    }
    bool ok = root == WP_START_ROOT || wp_buffer_append(out, prefix.data, prefix.length, error);
    for (size_t i = 0; ok && i < candidates->nodes[node].length; i++) {
        char bytes[WP_UTF8_MAX_SIZE];
        size_t size = wp_utf8_encode(candidates->letters[candidates->places[node] + i], bytes);
        ok = wp_buffer_append(out, bytes, size, error);
    }
    return ok;
}
