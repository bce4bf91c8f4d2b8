#include "encode/chunk.h"

#include "encode/encoder.h"

static void put_span(wp_token_cursor *out, size_t index, wp_span first, wp_span last,
                     uint32_t offset)
{
    out->spans[index] = (wp_span){offset + first.start, offset + last.end};
    out->words[index] = out->word;
}

static void put_piece_spans(const wp_vocab *vocab, const wp_word *word, size_t count,
                            uint32_t offset, wp_token_cursor *out)
{
    size_t letter = 0;
    for (size_t i = 0; i + 1 < count; i++) {
        size_t length = vocab->letter_counts[out->ids[out->count + i]];
        length -= i == 0 ? 0 : vocab->prefix_letter_count;
        put_span(out, out->count + i, word->origins[letter], word->origins[letter + length - 1],
                 offset);
        letter += length;
    }
    put_span(out, out->count + count - 1, word->origins[letter], word->origins[word->count - 1],
             offset);
}

bool wp_tokenize_word(wp_encoder *encoder, wp_stretch *stretch, uint32_t offset,
                      wp_token_cursor *out, wp_error *error)
{
    const wp_tokenizer *tokenizer = encoder->tokenizer;
    const wp_word *word = &encoder->splitter.word;
    if (!wp_next_word(&encoder->splitter, stretch, error)) {
        return false;
    }
    if (word->count == 0) {
        return true;
    }
    int32_t *ids = out->ids + out->count;
    size_t count = word->is_too_long
                       ? 0
                       : wp_trie_match(&tokenizer->vocab.trie, word->letters, word->count, ids);
    if (count == 0) {
        ids[count++] = tokenizer->special_ids[WP_SPECIAL_UNK];
    }
    if (out->spans != NULL) {
        out->word++;
        put_piece_spans(&tokenizer->vocab, word, count, offset, out);
    }
    out->count += count;
    return true;
}

static bool tokenize_words(wp_encoder *encoder, wp_stretch stretch, uint32_t offset,
                           wp_token_cursor *out, bool *can_be_cached, wp_error *error)
{
    while (stretch.start < stretch.end) {
        if (!wp_tokenize_word(encoder, &stretch, offset, out, error)) {
            return false;
        }
        *can_be_cached &= !encoder->splitter.word.depends_on_neighbours;
    }
    return true;
}

static bool tokenize_through_cache(wp_encoder *encoder, const wp_passage *passage, size_t index,
                                   wp_chunk chunk, wp_token_cursor *out, wp_error *error)
{
    wp_cache *cache = &encoder->tables->cache;
    bool can_be_cached = chunk.length <= WP_LONGEST_CACHED;
    if (can_be_cached && wp_cache_get(cache, chunk, out)) {
        return true;
    }
    wp_stretch stretch = {passage->text, index, index + chunk.length};
    if (!can_be_cached) {
        return tokenize_words(encoder, stretch, passage->offset, out, &can_be_cached, error);
    }

    // The cache may want spans that this caller does not.
    wp_span spans[WP_LONGEST_CACHED];
    int32_t words[WP_LONGEST_CACHED];
    wp_token_cursor found = {.ids = out->ids + out->count, .word = out->word};
    if (cache->has_spans) {
        found.spans = out->spans == NULL ? spans : out->spans + out->count;
        found.words = out->spans == NULL ? words : out->words + out->count;
        found.word = out->spans == NULL ? 0 : out->word;
    }
    if (!tokenize_words(encoder, stretch, passage->offset, &found, &can_be_cached, error)) {
        return false;
    }
    if (can_be_cached) {
        wp_cache_put(cache, chunk, &found);
    }
    out->count += found.count;
    out->word = found.word;
    return true;
}

// Takes the known three-byte isolated characters at the start of a chunk, with one load for each.
// Returns the number of bytes taken.
static inline __attribute__((always_inline)) size_t
take_isolated(const int32_t *isolated_ids, wp_chunk chunk, bool with_spans, wp_token_cursor *out)
{
    size_t count = out->count;
    size_t taken = 0;
    for (; taken < chunk.length; taken += 3) {
        uint32_t bytes = 0;
        memcpy(&bytes, chunk.bytes + taken, sizeof bytes);
        uint32_t code = (bytes & 0x0F) << 12 | (bytes >> 2 & 0x0FC0) | (bytes >> 16 & 0x3F);
        if ((bytes & 0xC0C0F0) != 0x8080E0 || isolated_ids[code] == 0) {
            break;
        }
        if (with_spans) {
            uint32_t start = chunk.offset + (uint32_t)taken;
            out->spans[count] = (wp_span){start, start + 3};
            out->words[count] = ++out->word;
        }
        out->ids[count++] = isolated_ids[code] - 1;
    }
    out->count = count;
    return taken;
}

static wp_chunk part_of(wp_chunk chunk, size_t start, size_t end)
{
    return (wp_chunk){chunk.bytes + start, end - start, chunk.offset + (uint32_t)start};
}

// Chinese has no spaces, so a whole sentence is one chunk, which would never come again.
static bool tokenize_sentence(wp_encoder *encoder, const wp_passage *passage, size_t index,
                              wp_chunk chunk, wp_token_cursor *out, wp_error *error)
{
    int32_t *isolated_ids = encoder->tables->isolated_ids;
    for (size_t start = 0, end = 0;; start = end) {
        wp_chunk rest = part_of(chunk, start, chunk.length);
        start += out->spans != NULL ? take_isolated(isolated_ids, rest, true, out)
                                    : take_isolated(isolated_ids, rest, false, out);
        if (start == chunk.length) {
            return true;
        }
        wp_stretch stretch = {passage->text, index + start, index + chunk.length};
        wp_char first = wp_text_char_at(passage->text, stretch.start);
        end = wp_max(wp_first_separator(&encoder->splitter, stretch) - index, start + first.size);
        if (first.size == 3 &&
            wp_memo_kind(wp_recall(&encoder->splitter.memo, first.code)) == WP_ROLE_ISOLATED) {
            if (!wp_tokenize_word(encoder, &stretch, passage->offset, out, error)) {
                return false;
            }
            isolated_ids[first.code] = out->ids[out->count - 1] + 1;
        } else if (!tokenize_through_cache(encoder, passage, index + start,
                                           part_of(chunk, start, end), out, error)) {
            return false;
        }
    }
}

// U+3000 to U+9FFF are kana, ideographs and their punctuation. A wrong guess costs only time.
static bool starts_with_cjk(wp_chunk chunk)
{
    return (uint8_t)chunk.bytes[0] >= 0xE3 && (uint8_t)chunk.bytes[0] <= 0xE9;
}

bool wp_tokenize_chunk(wp_encoder *encoder, const wp_passage *passage, size_t index, wp_chunk chunk,
                       wp_token_cursor *out, wp_error *error)
{
    if (chunk.length > WP_LONGEST_CACHED || starts_with_cjk(chunk) ||
        (chunk.length > 3 && starts_with_cjk(part_of(chunk, chunk.length - 3, chunk.length)))) {
        return tokenize_sentence(encoder, passage, index, chunk, out, error);
    }
    return tokenize_through_cache(encoder, passage, index, chunk, out, error);
}
