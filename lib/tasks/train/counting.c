#include "tasks/train/counting.h"

#include "base/text.h"
#include "model/tokenizer.h"

#include <stdlib.h>

void wp_word_counter_free(wp_word_counter *counter)
{
    wp_word_table_free(&counter->spellings);
    wp_word_table_free(&counter->words);
    free(counter->splitter.chars.entries);
    wp_splitter_free(&counter->splitter);
    wp_buffer_free(&counter->word);
}

// Other control characters are deleted, which joins their neighbours.
static bool is_ascii_space(char byte)
{
    return (uint8_t)byte <= ' ' && (byte == ' ' || byte == '\t' || byte == '\r' || byte == '\n');
}

bool wp_word_counter_add(wp_word_counter *counter, wp_text text, uint64_t count, wp_error *error)
{
    for (size_t start = 0, end = 0; start < text.length; start = ++end) {
        while (end < text.length && !is_ascii_space(text.data[end])) {
            end++;
        }
        if (end > start && !wp_word_table_add(&counter->spellings, wp_text_slice(text, start, end),
                                              count, error)) {
            return false;
        }
    }
    return true;
}

static bool add_word(wp_word_counter *self, const wp_word *word, uint64_t count, wp_error *error)
{
    if (word->count == 0 || word->is_too_long) {
        self->too_long_count += word->is_too_long ? count : 0;
        return true;
    }
    self->word.length = 0;
    if (!wp_buffer_reserve(&self->word, word->count * WP_UTF8_MAX_SIZE, error)) {
        return false;
    }
    for (size_t i = 0; i < word->count; i++) {
        self->word.length += wp_utf8_encode(word->letters[i], self->word.data + self->word.length);
    }
    return wp_word_table_add(&self->words, wp_buffer_text(&self->word), count, error);
}

bool wp_word_counter_finish(wp_word_counter *counter, const wp_tokenizer *tokenizer,
                            wp_error *error)
{
    wp_splitter *splitter = &counter->splitter;
    if (splitter->chars.entries == NULL) {
        splitter->chars =
            (wp_char_cache){tokenizer->rules, calloc(WP_BASIC_PLANE_SIZE, sizeof(uint32_t))};
        splitter->max_word_length = tokenizer->settings.max_word_length;
    }
    bool ok = splitter->chars.entries != NULL || wp_fail_memory(error);
    wp_word_table_clear(&counter->words);
    for (size_t i = 0; ok && i < counter->spellings.count; i++) {
        wp_text spelling = wp_word_table_text(&counter->spellings, i);
        for (wp_text_range rest = {spelling, 0, spelling.length}; ok && rest.start < rest.end;) {
            ok = wp_next_word(splitter, &rest, error) &&
                 add_word(counter, &splitter->word, counter->spellings.words[i].count, error);
        }
    }
    wp_word_table_clear(&counter->spellings);
    return ok;
}

void wp_corpus_free(wp_corpus *corpus)
{
    wp_word_table_free(&corpus->words);
    free(corpus->letters);
}

static bool prepare_letters(wp_corpus *self, wp_error *error)
{
    if (self->letters == NULL) {
        self->letters = calloc(WP_CODE_POINT_COUNT, sizeof *self->letters);
    }
    return self->letters != NULL || wp_fail_memory(error);
}

static void count_letters(wp_corpus *self, size_t index)
{
    wp_text word = wp_word_table_text(&self->words, index);
    uint64_t count = self->words.words[index].count;
    for (size_t at = 0; at < word.length;) {
        wp_char letter = wp_text_char_at(word, at);
        self->letters[letter.code].all += count;
        self->letters[letter.code].inside += at > 0 ? count : 0;
        at += letter.size;
    }
}

static size_t size_of(const wp_word_table *words)
{
    return words->text.length + words->count * WP_COST_OF_A_WORD;
}

// Down to half the room, so that this takes linear time in all. Of equally rare words the oldest
// go, since they have had the longest to come again.
static void forget_rare_words(wp_corpus *self)
{
    wp_word_table *words = &self->words;
    size_t size = size_of(words);
    for (uint64_t limit = 1; size > self->most_bytes / 2; limit += limit / 2 + 1) {
        for (size_t i = 0; i < words->count && size > self->most_bytes / 2; i++) {
            wp_counted_word *word = &words->words[i];
            if (word->count > 0 && word->count <= limit) {
                count_letters(self, i);
                self->forgotten_count += word->count;
                size -= word->length + WP_COST_OF_A_WORD;
                word->count = 0;
            }
        }
    }
    wp_word_table_compact(words);
}

bool wp_corpus_add(wp_corpus *corpus, const wp_word_table *batch, wp_error *error)
{
    // Scores are sums of counts times lengths, which must fit in 55 bits.
    const uint64_t most_words = (uint64_t)1 << 40;
    bool ok = prepare_letters(corpus, error);
    for (size_t i = 0; ok && i < batch->count; i++) {
        uint64_t count = batch->words[i].count;
        if (count > most_words - corpus->word_count) {
            return wp_fail(error, WP_ERROR_LIMIT, "the corpus has over 2^40 words");
        }
        corpus->word_count += count;
        ok = wp_word_table_add(&corpus->words, wp_word_table_text(batch, i), count, error);
        if (ok && size_of(&corpus->words) > corpus->most_bytes) {
            forget_rare_words(corpus);
        }
    }
    return ok;
}

bool wp_corpus_finish(wp_corpus *corpus, wp_error *error)
{
    bool ok = prepare_letters(corpus, error);
    for (size_t i = 0; ok && i < corpus->words.count; i++) {
        count_letters(corpus, i);
    }
    return ok;
}
