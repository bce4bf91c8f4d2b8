#include "encode/word.h"

#include "encode/encoder.h"

static void put_spans(const wp_vocab *vocab, const wp_word *word, size_t count, uint32_t offset,
                      wp_token_cursor *out)
{
    out->word++;
    for (size_t i = 0, first = 0, end = 0; i < count; i++, first = end) {
        end = word->count;
        if (i + 1 < count) {
            size_t prefix = i == 0 ? 0 : vocab->prefix_letter_count;
            end = first + vocab->letter_counts[out->ids[out->count + i]] - prefix;
        }
        out->spans[out->count + i] =
            (wp_span){offset + word->origins[first].start, offset + word->origins[end - 1].end};
        out->words[out->count + i] = out->word;
    }
}

void wp_accept_pieces(const wp_tokenizer *tokenizer, const wp_word *word, size_t count,
                      uint32_t offset, wp_token_cursor *out)
{
    if (count == 0) {
        out->ids[out->count] = tokenizer->special_ids[WP_SPECIAL_UNK];
        count = 1;
    }
    if (out->spans != NULL) {
        put_spans(&tokenizer->vocab, word, count, offset, out);
    }
    out->count += count;
}

bool wp_tokenize_word(wp_encoder *encoder, wp_stretch *stretch, uint32_t offset,
                      wp_token_cursor *out, wp_error *error)
{
    const wp_word *word = &encoder->splitter.word;
    if (!wp_next_word(&encoder->splitter, stretch, error)) {
        return false;
    }
    if (word->count > 0) {
        const wp_trie *trie = &encoder->tokenizer->vocab.trie;
        size_t count = word->is_too_long
                           ? 0
                           : wp_trie_match(trie, word->letters, word->count, out->ids + out->count);
        wp_accept_pieces(encoder->tokenizer, word, count, offset, out);
    }
    return true;
}
