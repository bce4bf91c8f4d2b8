#include "encode/emit.h"

#include "encode/by_parts.h"
#include "encode/encoder.h"

// ---- Runs of common CJK characters.

static void learn_cjk(wp_encoder *encoder, uint32_t code)
{
    int32_t id = 0;
    if (wp_trie_match(&encoder->tokenizer->vocab.trie, &code, 1, &id) != 1) {
        id = encoder->tokenizer->special_ids[WP_SPECIAL_UNK];
    }
    encoder->cjk.ids_plus_one[code] = id + 1;
}

// One new character waits for memory, while all of them lie side by side in the trie. So once a
// text has shown many, the rest are learned in one sweep.
static __attribute__((noinline)) int32_t match_cjk(wp_encoder *encoder, uint32_t code)
{
    enum { MANY = 512, FIRST_IDEOGRAPH = 0x4E00, LAST_IDEOGRAPH = 0x9FFF };
    learn_cjk(encoder, code);
    if (++encoder->cjk.met_count == MANY) {
        for (uint32_t each = FIRST_IDEOGRAPH; each <= LAST_IDEOGRAPH; each++) {
            learn_cjk(encoder, each);
        }
    }
    return encoder->cjk.ids_plus_one[code] - 1;
}

// Writes up to WP_CJK_OVERSHOOT ids more.
static inline void write_cjk_ids(wp_encoder *encoder, size_t chunk, int32_t *ids)
{
    const wp_chunks *chunks = &encoder->stage.chunks;
    const char *characters = chunks->text + chunks->starts[chunk];
    size_t count = wp_entry_value(chunks->entries[chunk]);
    bool are_known = encoder->stage.look_up_cjk(&encoder->cjk, characters, count, ids);
    for (size_t i = 0; !are_known && i < count; i++) {
        uint32_t code = wp_cjk_code(characters + i * WP_CJK_SIZE);
        int32_t id = encoder->cjk.ids_plus_one[code] - 1;
        ids[i] = id >= 0 ? id : match_cjk(encoder, code);
    }
}

// ---- Ids alone.

// Writes the ids of a chunk that is not WP_ONE_TOKEN, and up to WP_TOKEN_OVERSHOOT more.
static inline void write_ids(wp_encoder *encoder, size_t chunk, int32_t *ids)
{
    wp_entry entry = encoder->stage.chunks.entries[chunk];
    if (wp_entry_tag(entry) == WP_CJK_RUN) {
        write_cjk_ids(encoder, chunk, ids);
        return;
    }
    const int32_t *record = encoder->cache.log + wp_entry_value(entry);
    size_t copied = 0;
    do {
        memcpy(ids + copied, record + copied, WP_TOKEN_OVERSHOOT * sizeof *ids);
        copied += WP_TOKEN_OVERSHOOT;
    } while (copied < wp_entry_tag(entry));
}

// Goes on until a chunk is WP_UNCACHED or is `end`, and returns that chunk. The chunks of one token
// come last, because the others overshoot.
static size_t emit_ids(wp_encoder *encoder, size_t first, size_t end, wp_token_cursor *out)
{
    enum { PREFETCH_DISTANCE = 16 };
    wp_chunks *chunks = &encoder->stage.chunks;
    uint16_t before_first = chunks->tokens_before[first] = (uint16_t)out->count;
    wp_placed placed = encoder->stage.place(chunks, first, end);
    int32_t *ids = out->ids + out->count;
    for (size_t i = 0; i < placed.other_count; i++) {
        size_t ahead = chunks->missed[wp_min(i + PREFETCH_DISTANCE, placed.other_count - 1)];
        __builtin_prefetch(encoder->cache.log + wp_entry_value(chunks->entries[ahead]));
        size_t chunk = chunks->missed[i];
        int32_t *place = ids + (uint16_t)(chunks->tokens_before[chunk] - before_first);
        write_ids(encoder, chunk, place);
        chunks->entries[chunk] = wp_entry_of(WP_ONE_TOKEN, (uint32_t)*place);
    }
    // Now each entry holds its chunk's first id. What one without tokens writes is overwritten.
#pragma GCC unroll 4
    for (size_t chunk = first; chunk < placed.end; chunk++) {
        ids[(uint16_t)(chunks->tokens_before[chunk] - before_first)] =
            (int32_t)wp_entry_value(chunks->entries[chunk]);
    }
    out->count += (uint16_t)(chunks->tokens_before[placed.end] - before_first);
    return placed.end;
}

// ---- With spans.

// Unsigned, because the garbage after the last token may overflow.
typedef uint32_t four __attribute__((vector_size(16), aligned(4), may_alias));

// Gives the ids at the cursor their spans and words, eight at a time, and moves past them.
static inline void accept_cjk_ids(size_t count, uint32_t offset, wp_token_cursor *out)
{
    for (uint32_t done = 0; done < count; done += WP_CJK_OVERSHOOT) {
        four *spans = (four *)(out->spans + out->count + done);
        four *words = (four *)(out->words + out->count + done);
        for (uint32_t i = 0; i < WP_CJK_OVERSHOOT / 2; i++) {
            spans[i] = ((four){0, 1, 1, 2} + 2 * i) * WP_CJK_SIZE + (offset + done * WP_CJK_SIZE);
        }
        for (uint32_t i = 0; i < WP_CJK_OVERSHOOT / 4; i++) {
            words[i] = (four){1, 2, 3, 4} + 4 * i + ((uint32_t)out->word + done);
        }
    }
    out->count += count;
    out->word += (int32_t)count;
}

// Appends the tokens of a record in the log, four at a time, whether or not it has so many.
static inline void copy_record(const int32_t *record, size_t count, uint32_t offset,
                               wp_token_cursor *out)
{
    size_t copied = 0;
    do {
        size_t place = out->count + copied;
        four packed = *(const four *)(record + count + 1 + copied);
        four starts = packed & 0xFF;
        four ends = packed >> 8 & 0xFF;
        four *spans = (four *)(out->spans + place);
        *(four *)(out->ids + place) = *(const four *)(record + copied);
        spans[0] = (four){starts[0], ends[0], starts[1], ends[1]} + offset;
        spans[1] = (four){starts[2], ends[2], starts[3], ends[3]} + offset;
        *(four *)(out->words + place) = (packed >> 16) + (uint32_t)out->word;
        copied += 4;
    } while (copied < count);
    out->count += count;
    out->word += record[count];
}

// As emit_ids.
static size_t emit_with_spans(wp_encoder *encoder, const wp_segment *segment, size_t chunk,
                              size_t end, wp_token_cursor *cursor)
{
    const wp_chunks *chunks = &encoder->stage.chunks;
    const int32_t *log = encoder->cache.log;
    wp_token_cursor out = *cursor; // A copy can stay in registers.
    uint32_t to_text = segment->part.offset + (uint32_t)segment->index - segment->start;
    for (; chunk < end; chunk++) {
        wp_entry entry = chunks->entries[chunk];
        uint32_t offset = chunks->starts[chunk] + to_text;
        if (wp_is_one_token(entry)) {
            uint32_t length = (uint32_t)wp_entry_tag(entry) - WP_ONE_TOKEN;
            wp_put_spanned_word(&out, (int32_t)wp_entry_value(entry),
                                (wp_span){offset, offset + length});
        } else if (wp_entry_tag(entry) <= WP_LONGEST_CACHED) {
            copy_record(log + wp_entry_value(entry), wp_entry_tag(entry), offset, &out);
        } else if (wp_entry_tag(entry) == WP_CJK_RUN) {
            write_cjk_ids(encoder, chunk, out.ids + out.count);
            accept_cjk_ids(wp_entry_value(entry), offset, &out);
        } else {
            break;
        }
    }
    cursor->count = out.count;
    cursor->word = out.word;
    return chunk;
}

// ---- Chunks that the cache cannot hold.

// Whether the chunk is all ASCII letters and digits. It has no spaces or punctuation to rule out.
static bool is_plain_ascii(wp_chunk chunk)
{
    uint8_t highest = 0;
    for (size_t i = 0; i < chunk.length; i++) { // Without an exit, so that compilers vectorize it.
        uint8_t from_zero = (uint8_t)(chunk.bytes[i] - '0');
        highest = from_zero > highest ? from_zero : highest;
    }
    return highest <= 'z' - '0';
}

static bool emit_uncached(wp_tokenization *call, const wp_segment *segment, size_t chunk_index,
                          wp_token_cursor *out)
{
    wp_encoder *encoder = call->encoder;
    const wp_chunks *chunks = &encoder->stage.chunks;
    wp_chunk chunk = wp_chunk_at(chunks, chunk_index);
    size_t index = segment->index + (chunks->starts[chunk_index] - segment->start);
    if (encoder->tokenizer->parts != NULL) {
        return wp_put_by_parts(call, wp_text_part_slice(segment->part, index, index + chunk.length),
                               out);
    }
    // Hashes, base64 and DNA make words too long to match, which need not even be read.
    if (chunk.length > encoder->splitter.max_word_length && is_plain_ascii(chunk)) {
        uint32_t start = segment->part.offset + (uint32_t)index;
        wp_span span = {start, start + (uint32_t)chunk.length};
        wp_put_word(out, encoder->tokenizer->special_ids[WP_SPECIAL_UNK], span);
        return true;
    }
    for (wp_text_range rest = {segment->part.text, index, index + chunk.length};
         rest.start < rest.end;) {
        if (!wp_tokenize_word(encoder, &rest, segment->part.offset, out, call->error)) {
            return false;
        }
    }
    return true;
}

// ---- All kinds.

bool wp_emit(wp_tokenization *call, const wp_segment *segment, size_t first, size_t end,
             wp_token_cursor *out)
{
    wp_encoder *encoder = call->encoder;
    const wp_chunks *chunks = &encoder->stage.chunks;
    for (size_t chunk = first;; chunk++) {
        chunk = out->spans != NULL ? emit_with_spans(encoder, segment, chunk, end, out)
                                   : emit_ids(encoder, chunk, end, out);
        if (chunk == end) {
            return true;
        }
        while (segment->end <= chunks->starts[chunk]) {
            segment++;
        }
        if (!emit_uncached(call, segment, chunk, out)) {
            return false;
        }
    }
}
