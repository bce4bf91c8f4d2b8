#include "commands/stats/counts.h"

#include "base/buffer.h"
#include "base/text.h"

#include <stdlib.h>

bool wp_counts_init(wp_counts *counts, wp_error *error)
{
    *counts = (wp_counts){.by_length = calloc(WP_LONGEST_COUNTED + 1, sizeof(uint64_t))};
    wp_frequent_init(&counts->unknown_words);
    wp_frequent_init(&counts->split_words);
    wp_frequent_init(&counts->labels);
    return counts->by_length != NULL || wp_fail_memory(error);
}

void wp_counts_free(wp_counts *counts)
{
    free(counts->by_length);
    wp_frequent_free(&counts->unknown_words);
    wp_frequent_free(&counts->split_words);
    wp_frequent_free(&counts->labels);
}

void wp_counts_add_example(wp_counts *counts, uint64_t length)
{
    counts->by_length[length < WP_LONGEST_COUNTED ? length : WP_LONGEST_COUNTED]++;
    counts->examples++;
    counts->total_length += length;
    counts->longest = length > counts->longest ? length : counts->longest;
}

uint64_t wp_counts_percentile(const wp_counts *counts, unsigned percent)
{
    uint64_t length = 0;
    for (uint64_t seen = counts->by_length[0]; seen * 100 < counts->examples * percent;) {
        seen += counts->by_length[++length];
    }
    return length;
}

wp_length_cost wp_counts_cost(const wp_counts *counts, size_t max_seq_length)
{
    uint64_t cut = counts->examples;
    uint64_t kept_tokens = 0;
    for (size_t length = 0; length <= max_seq_length; length++) {
        cut -= counts->by_length[length];
        kept_tokens += counts->by_length[length] * length;
    }
    kept_tokens += cut * max_seq_length;
    uint64_t lost_tokens = counts->total_length - kept_tokens;
    return (wp_length_cost){
        .cut_examples = (double)cut / (double)counts->examples,
        .lost_tokens = lost_tokens == 0 ? 0 : (double)lost_tokens / (double)counts->total_length,
        .padding = 1 - (double)kept_tokens / (double)(counts->examples * max_seq_length),
    };
}

void wp_tokenized_texts_free(wp_tokenized_texts *batch)
{
    free(batch->texts);
    wp_tokens_free(&batch->tokens);
    free(batch->ends);
    free(batch->odd_words);
}

bool wp_tokenized_texts_add(wp_tokenized_texts *batch, wp_text text, wp_error *error)
{
    if (!WP_RESERVE(batch->texts, batch->capacity, batch->count + 1, error)) {
        return false;
    }
    batch->texts[batch->count++] = text;
    return true;
}

// `token` is the last of the word.
static bool note_odd_word(wp_tokenized_texts *batch, wp_text text, size_t token, size_t pieces,
                          wp_error *error)
{
    if (!WP_RESERVE(batch->odd_words, batch->odd_capacity, batch->odd_count + 1, error)) {
        return false;
    }
    const wp_span *spans = batch->tokens.spans;
    wp_text word =
        wp_text_slice(text, spans[token + 1 - wp_max(pieces, 1)].start, spans[token].end);
    batch->odd_words[batch->odd_count++] = (wp_frequency){word, 1, pieces};
    return true;
}

// It branches only on what is rare: whether the next token starts a word is hard to predict.
static bool find_odd_words(wp_tokenized_texts *batch, size_t text, int32_t unknown, wp_error *error)
{
    const int32_t *ids = batch->tokens.ids;
    const int32_t *words = batch->tokens.words;
    size_t end = batch->ends[text];
    size_t start = end - wp_tokenized_length(batch, text);
    for (size_t i = start; i < end; i++) {
        if (ids[i] == unknown && !note_odd_word(batch, batch->texts[text], i, 0, error)) {
            return false;
        }
        if (i + WP_MANY_PIECES <= end && words[i + WP_MANY_PIECES - 1] == words[i]) {
            size_t first = i;
            while (i + 1 < end && words[i + 1] == words[first]) {
                i++;
            }
            if (!note_odd_word(batch, batch->texts[text], i, i + 1 - first, error)) {
                return false;
            }
        }
    }
    batch->words += end > start ? (uint64_t)words[end - 1] + 1 : 0;
    return true;
}

bool wp_tokenized_texts_finish(wp_tokenized_texts *batch, const wp_tokenizer *tokenizer,
                               wp_encoder *encoder, wp_error *error)
{
    int32_t unknown = wp_tokenizer_special_id(tokenizer, WP_SPECIAL_UNK);
    batch->tokens.count = 0;
    batch->tokens.unit = WP_BYTES;
    batch->words = 0;
    batch->odd_count = 0;
    bool ok = WP_RESERVE(batch->ends, batch->end_capacity, batch->count, error) &&
              wp_tokenize(encoder, batch->texts, batch->count, &batch->tokens, batch->ends, error);
    for (size_t i = 0; ok && i < batch->count; i++) {
        ok = find_odd_words(batch, i, unknown, error);
        if (i == 0) {
            batch->first_words = batch->words;
            batch->first_odd_count = batch->odd_count;
        }
    }
    return ok;
}

bool wp_counts_add_words(wp_counts *counts, const wp_tokenized_texts *batch, bool skips_first,
                         wp_error *error)
{
    counts->tokens += batch->tokens.count - (skips_first ? batch->ends[0] : 0);
    counts->words += batch->words - (skips_first ? batch->first_words : 0);
    bool ok = true;
    for (size_t i = skips_first ? batch->first_odd_count : 0; ok && i < batch->odd_count; i++) {
        const wp_frequency *word = &batch->odd_words[i];
        ok = wp_frequent_add(word->pieces == 0 ? &counts->unknown_words : &counts->split_words,
                             word->text, word->pieces, error);
    }
    return ok;
}
