#include "tasks/train/vocabulary.h"

#include "base/text.h"
#include "model/tokenizer.h"
#include "tasks/train/exchange.h"

#include <stdlib.h>

// Half of the memory is for the words, and a quarter for the candidates. The rest is for the
// threads' batches and the result.
enum {
    BYTES_FOR_A_LETTER = 24, // In the corpus, and as a place under the candidates.
    BYTES_FOR_A_CANDIDATE = 16 + 8 * WP_MOST_SCORING_THREADS,
    MOST_SAVED_AT_ONCE = 4, // The tokens that an entry seldom beats in one occurrence.
};

size_t wp_training_corpus_bytes(const wp_training *training)
{
    return (training->memory << 20) / 2 / BYTES_FOR_A_LETTER;
}

static int by_falling_value(const void *left, const void *right)
{
    uint64_t one = *(const uint64_t *)left;
    uint64_t other = *(const uint64_t *)right;
    return (one < other) - (one > other);
}

// Of letters that are equally common, the lower code points stay.
static bool limit_alphabet(wp_corpus *corpus, size_t limit, wp_error *error)
{
    uint64_t *counts = NULL;
    size_t count = 0;
    size_t capacity = 0;
    for (size_t code = 0; code < WP_CODE_POINT_COUNT; code++) {
        if (corpus->letters[code].all > 0) {
            if (!WP_RESERVE(counts, capacity, count + 1, error)) {
                free(counts);
                return false;
            }
            counts[count++] = corpus->letters[code].all;
        }
    }
    if (count > limit) {
        qsort(counts, count, sizeof *counts, by_falling_value);
        uint64_t least = counts[limit - 1];
        size_t ties = 0;
        while (ties < limit && counts[limit - 1 - ties] == least) {
            ties++;
        }
        for (wp_letter_count *each = corpus->letters; each < corpus->letters + WP_CODE_POINT_COUNT;
             each++) {
            if (each->all == least && ties > 0) {
                ties--;
            } else if (each->all > 0 && each->all <= least) {
                *each = (wp_letter_count){0};
            }
        }
    }
    free(counts);
    return true;
}

static bool is_in_alphabet(const wp_corpus *corpus, wp_text word)
{
    for (size_t at = 0; at < word.length; at += wp_text_char_at(word, at).size) {
        if (corpus->letters[wp_text_char_at(word, at).code].all == 0) {
            return false;
        }
    }
    return true;
}

// Moves the words that the alphabet can spell to the front, and returns how many they are.
static size_t put_known_words_first(wp_corpus *corpus)
{
    wp_counted_word *words = corpus->words.words;
    size_t count = 0;
    for (size_t i = 0; i < corpus->words.count; i++) {
        if (is_in_alphabet(corpus, wp_word_table_text(&corpus->words, i))) {
            wp_counted_word known = words[i];
            words[i] = words[count];
            words[count++] = known;
        }
    }
    return count;
}

// Every letter can start a word. Those that were seen inside one can continue it too.
static bool add_alphabet(const wp_tokenizer *base, const wp_corpus *corpus, bool inside,
                         wp_token_list *entries, wp_error *error)
{
    for (uint32_t code = 0; code < WP_CODE_POINT_COUNT; code++) {
        if ((inside ? corpus->letters[code].inside : corpus->letters[code].all) > 0) {
            char bytes[2 + WP_UTF8_MAX_SIZE] = "##";
            wp_text entry = {bytes, 2 + wp_utf8_encode(code, bytes + 2)};
            entry = wp_text_slice(entry, inside ? 0 : 2, entry.length);
            if (wp_tokenizer_id(base, entry) == WP_NO_ID &&
                !wp_token_list_add(entries, entry, error)) {
                return false;
            }
        }
    }
    return true;
}

static bool start_with_alphabet(const wp_training *training, wp_corpus *corpus,
                                wp_token_list *entries, wp_error *error)
{
    size_t reserved = entries->count;
    return (training->limit_alphabet == 0 ||
            limit_alphabet(corpus, training->limit_alphabet, error)) &&
           add_alphabet(training->base, corpus, false, entries, error) &&
           add_alphabet(training->base, corpus, true, entries, error) &&
           (entries->count <= training->size ||
            wp_fail(error, WP_ERROR_ARGUMENT,
                    "--vocab_size=%zu is too small: the alphabet takes %zu entries, beside %zu "
                    "special and reserved ones; raise it, or give --limit_alphabet",
                    training->size, entries->count - reserved, reserved));
}

// A word as common as the last that could be an entry saves at least its count. So a substring that
// is much rarer has no chance, and need not be looked at.
static uint64_t least_useful_count(const wp_word_table *words, size_t entry_count)
{
    for (uint64_t least = 2;; least += least / 2) {
        size_t commoner = 0;
        for (size_t i = 0; i < words->count; i++) {
            commoner += words->words[i].count >= (least + least / 2) * MOST_SAVED_AT_ONCE;
        }
        if (commoner <= entry_count) {
            return least;
        }
    }
}

bool wp_train(wp_job *job, const wp_training *training, wp_corpus *corpus, wp_token_list *entries,
              wp_error *error)
{
    const wp_tokenizer *base = training->base;
    bool ok = true;
    for (size_t id = 0; ok && id < wp_tokenizer_size(base); id++) {
        ok = wp_token_list_add(entries, wp_tokenizer_token(base, (int32_t)id), error);
    }
    if (!ok ||
        (!training->is_extension && !start_with_alphabet(training, corpus, entries, error))) {
        return false;
    }
    wp_word_table known = corpus->words; // Borrowed.
    known.count = training->limit_alphabet != 0 ? put_known_words_first(corpus) : known.count;
    size_t wanted = training->size - (training->is_extension ? 0 : entries->count);
    wp_candidate_source source = {
        .job = job,
        .words = &known,
        .fixed = entries,
        .prefix = base->prefix,
        .least_count = least_useful_count(&known, entries->count + wanted),
        .most_candidates = (training->memory << 20) / 4 / BYTES_FOR_A_CANDIDATE,
    };
    wp_candidates candidates = {0};
    ok = wp_candidates_find(&source, &candidates, error) &&
         wp_choose_entries(job, &candidates, wanted, base->prefix, entries, error);
    wp_candidates_free(&candidates);
    return ok;
}
