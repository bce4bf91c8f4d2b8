#include "encode/misses.h"

#include "base/bytes.h"
#include "encode/by_parts.h"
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

// Moves the cursor past the `count` ids that the matcher wrote there for the word, and adds their
// spans. No ids make the unknown token.
static void accept_pieces(const wp_tokenizer *tokenizer, const wp_word *word, size_t count,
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

// Appends some letters of a word as a word of their own.
static void match_letters(const wp_tokenizer *tokenizer, const wp_word *whole, size_t start,
                          size_t end, uint32_t offset, wp_token_cursor *out)
{
    wp_word word = {whole->letters + start, whole->origins + start, .count = end - start};
    if (word.count > 0) {
        size_t count = word.count > tokenizer->settings.max_word_length
                           ? 0
                           : wp_trie_match(&tokenizer->vocab.trie, word.letters, word.count,
                                           out->ids + out->count);
        accept_pieces(tokenizer, &word, count, offset, out);
    }
}

// As accept_pieces, but added tokens within the word are cut out of it first.
static void accept_word(const wp_tokenizer *tokenizer, const wp_word *word, size_t count,
                        uint32_t offset, wp_token_cursor *out)
{
    const wp_patterns *patterns = &tokenizer->normalized_patterns;
    if (!patterns->are_within_words) {
        accept_pieces(tokenizer, word, count, offset, out);
        return;
    }
    size_t done = 0;
    for (wp_added_match match = {0};
         wp_patterns_next_in_word(patterns, word->letters, word->count, &match); done = match.end) {
        match_letters(tokenizer, word, done, match.start, offset, out);
        wp_span span = {0};
        if (out->spans != NULL) {
            span = (wp_span){offset + word->origins[match.start].start,
                             offset + word->origins[match.end - 1].end};
        }
        wp_put_word(out, match.id, span);
    }
    if (done == 0 && word->count <= tokenizer->settings.max_word_length) {
        accept_pieces(tokenizer, word, count, offset, out);
    } else {
        match_letters(tokenizer, word, done, word->count, offset, out);
    }
}

bool wp_tokenize_word(wp_encoder *encoder, wp_text_range *range, uint32_t offset,
                      wp_token_cursor *out, wp_error *error)
{
    const wp_word *word = &encoder->splitter.word;
    if (!wp_next_word(&encoder->splitter, range, error)) {
        return false;
    }
    if (word->count > 0) {
        const wp_trie *trie = &encoder->tokenizer->vocab.trie;
        size_t count = word->is_too_long
                           ? 0
                           : wp_trie_match(trie, word->letters, word->count, out->ids + out->count);
        accept_word(encoder->tokenizer, word, count, offset, out);
    }
    return true;
}

// ---- New chunks.

// Interleaving costs more instructions, and pays only with enough words to overlap.
static bool should_interleave(const wp_misses *self)
{
    enum { FEWEST_WORDS = 3 };
    return self->word_count >= FEWEST_WORDS;
}

static void append_word(const wp_encoder *encoder, size_t index, wp_token_cursor *out)
{
    const wp_misses *self = &encoder->misses;
    const wp_trie *trie = &encoder->tokenizer->vocab.trie;
    const wp_word *word = &self->words[index];
    int32_t *ids = out->ids + out->count;
    size_t count = 0;
    if (!should_interleave(self)) {
        count = word->is_too_long ? 0 : wp_trie_match(trie, word->letters, word->count, ids);
    } else if (self->walks[index].node != WP_NO_NODE) {
        const uint32_t *pieces = self->pieces + (word->letters - self->letters);
        for (; pieces < self->walks[index].pieces; pieces++) {
            count += wp_trie_pieces(trie, *pieces, ids + count);
        }
    }
    accept_word(encoder->tokenizer, word, count, 0, out);
}

// Spans need the length of each piece. This reads the first few of each word, whether or not it has
// so many, so that nothing branches.
static inline __attribute__((always_inline)) void prefetch_letter_counts(const wp_misses *self,
                                                                         const wp_vocab *vocab)
{
    enum { PIECES = 4 };
    for (size_t word = 0; word < self->word_count; word++) {
        const uint32_t *pieces = self->pieces + (self->words[word].letters - self->letters);
        for (size_t i = 0; i < PIECES; i++) {
            __builtin_prefetch(vocab->letter_counts + wp_min(pieces[i], vocab->size));
        }
    }
}

// Matches the queued words, and adds their chunks to the cache.
static void flush_queue(wp_encoder *encoder)
{
    wp_misses *self = &encoder->misses;
    wp_cache *cache = &encoder->cache;
    wp_chunks *chunks = &encoder->stage.chunks;
    if (should_interleave(self)) {
        wp_trie_walk(&encoder->tokenizer->vocab.trie, self->walks, self->word_count);
        if (cache->has_spans) {
            prefetch_letter_counts(self, &encoder->tokenizer->vocab);
        }
    }

    wp_span spans[WP_LONGEST_CACHED];
    int32_t words[WP_LONGEST_CACHED];
    for (size_t i = 0, word = 0; i < self->chunk_count; i++) {
        wp_miss miss = self->chunks[i];
        wp_token_cursor found = {.ids = wp_cache_next_ids(cache),
                                 .spans = cache->has_spans ? spans : NULL,
                                 .words = words};
        for (size_t end = word + miss.word_count; word < end; word++) {
            append_word(encoder, word, &found);
        }
        chunks->entries[miss.chunk] =
            wp_cache_add(cache, wp_chunk_at(chunks, miss.chunk), miss.key, &found);
    }
    self->chunk_count = self->word_count = self->letter_count = 0;
}

// Reads a short chunk of visible ASCII, which is one word, and which the scan has normalized. It
// writes WP_KEY_SIZE letters whatever the length, so that nothing branches on it.
static bool read_plain_word(const wp_splitter *splitter, wp_chunk chunk, wp_word *word)
{
    if (chunk.length >= WP_KEY_SIZE || chunk.length > splitter->max_word_length) {
        return false;
    }
    wp_bytes bytes = wp_bytes_at(chunk.bytes);
    if ((wp_lane_bits(bytes - '!' > '~' - '!') & ((1U << chunk.length) - 1)) != 0) {
        return false;
    }
    typedef uint32_t letter_vector __attribute__((vector_size(WP_KEY_SIZE * sizeof(uint32_t))));
    typedef uint16_t half_way __attribute__((vector_size(WP_KEY_SIZE * sizeof(uint16_t))));
    letter_vector letters =
        __builtin_convertvector(__builtin_convertvector(bytes, half_way), letter_vector);
    memcpy(word->letters, &letters, sizeof letters);
    if (!word->skips_origins) {
        for (uint32_t i = 0; i < WP_KEY_SIZE; i++) {
            word->origins[i] = (wp_span){i, i + 1};
        }
    }
    word->count = chunk.length;
    return true;
}

// A chunk whose tokens depend on its neighbours is passed over, and stays WP_UNCACHED.
static void queue_chunk(wp_encoder *encoder, uint16_t index)
{
    wp_misses *self = &encoder->misses;
    wp_chunk chunk = wp_chunk_at(&encoder->stage.chunks, index);
    // At worst, each byte is a word, with its letter and its end.
    if (self->chunk_count == WP_MOST_WALKS || self->word_count + chunk.length > WP_MOST_WALKS ||
        self->letter_count + 2 * chunk.length + WP_KEY_SIZE > WP_MISS_LETTERS) {
        flush_queue(encoder);
    }
    size_t word_count = self->word_count;
    size_t letter_count = self->letter_count;
    for (wp_text_range rest = {{chunk.bytes, chunk.length}, 0, chunk.length};
         rest.start < rest.end;) {
        wp_word *word = &self->words[word_count];
        *word = (wp_word){.letters = self->letters + letter_count,
                          .origins = self->origins + letter_count,
                          .skips_origins = !encoder->cache.has_spans};
        if (read_plain_word(&encoder->splitter, chunk, word)) {
            rest.start = rest.end;
        } else {
            wp_read_word(&encoder->splitter, &rest, word);
        }
        if (word->depends_on_neighbours) {
            return;
        }
        if (word->count > 0) {
            word->letters[word->is_too_long ? 0 : word->count] = WP_END_OF_WORD;
            self->walks[word_count++] = wp_walk_of(word->letters, self->pieces + letter_count);
            letter_count += word->count + 1;
        }
    }
    wp_key key = wp_key_of(chunk);
    __builtin_prefetch(wp_bucket_of(&encoder->cache, key));
    self->chunks[self->chunk_count++] =
        (wp_miss){key, index, (uint16_t)(word_count - self->word_count)};
    self->word_count = word_count;
    self->letter_count = letter_count;
}

// ---- Sorting the misses. Each loop prefetches what the next one reads.

// Appends those that the cache lacks to the `new_count` misses, and returns their new number.
static size_t look_up_long_chunks(wp_encoder *encoder, size_t long_count, size_t new_count)
{
    const wp_cache *cache = &encoder->cache;
    const uint16_t *indexes = encoder->misses.long_chunks;
    wp_chunks *chunks = &encoder->stage.chunks;
    wp_key *keys = encoder->misses.long_keys;
    for (size_t i = 0; i < long_count; i++) {
        keys[i] = wp_long_key(wp_chunk_at(chunks, indexes[i]));
        __builtin_prefetch(wp_bucket_of(cache, keys[i]));
    }
    for (size_t i = 0; i < long_count; i++) {
        const wp_bucket *bucket = wp_bucket_of(cache, keys[i]);
        wp_entry entry = wp_entry_in(bucket, wp_find_way(bucket, &keys[i]));
        chunks->entries[indexes[i]] = entry;
        __builtin_prefetch(wp_kept_bytes(cache, entry));
        __builtin_prefetch(wp_kept_bytes(cache, entry) + keys[i].high - 1);
    }
    for (size_t i = 0; i < long_count; i++) {
        chunks->missed[new_count] = indexes[i];
        new_count +=
            !wp_is_entry_of(cache, chunks->entries[indexes[i]], wp_chunk_at(chunks, indexes[i]));
    }
    return new_count;
}

void wp_resolve_misses(wp_encoder *encoder, size_t count)
{
    wp_chunks *chunks = &encoder->stage.chunks;
    bool split_cjk = encoder->stage.scan_rules.split_cjk;
    size_t new_count = 0;
    size_t long_count = 0;
    for (size_t i = 0; i < count; i++) {
        uint16_t index = chunks->missed[i];
        wp_chunk chunk = wp_chunk_at(chunks, index);
        bool is_cjk = split_cjk & wp_is_common_cjk(chunk.bytes);
        bool is_cacheable = !is_cjk & (chunk.length <= WP_LONGEST_CACHED);
        chunks->entries[index] =
            is_cjk ? wp_entry_of(WP_CJK_RUN, chunk.length / WP_CJK_SIZE) : WP_UNCACHED;
        chunks->missed[new_count] = encoder->misses.long_chunks[long_count] = index;
        new_count += is_cacheable & (chunk.length < WP_KEY_SIZE);
        long_count += is_cacheable & (chunk.length >= WP_KEY_SIZE);
    }
    new_count = look_up_long_chunks(encoder, long_count, new_count);
    for (size_t i = 0; i < new_count; i++) {
        uint16_t index = chunks->missed[i];
        if (encoder->tokenizer->parts != NULL) {
            chunks->entries[index] = wp_learn_by_parts(encoder, wp_chunk_at(chunks, index));
        } else {
            chunks->entries[index] = WP_UNCACHED;
            queue_chunk(encoder, index);
        }
    }
    flush_queue(encoder);
}
