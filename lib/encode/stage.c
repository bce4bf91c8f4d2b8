#include "encode/stage.h"

#include "base/bytes.h"
#include "basic/offsets.h"
#include "encode/by_parts.h"
#include "encode/emit.h"
#include "encode/encoder.h"

static bool open_cursor(wp_tokenization *call, size_t most_tokens, wp_token_cursor *out)
{
    *out = (wp_token_cursor){.count = call->tokens->count, .word = call->word};
    return wp_cursor_reserve(out, call->tokens, most_tokens, call->error);
}

static void close_cursor(wp_tokenization *call, const wp_token_cursor *out)
{
    call->tokens->count = out->count;
    call->word = out->word;
}

static void finish_text(wp_tokenization *call, wp_token_cursor *out)
{
    if (out->spans != NULL) {
        wp_finish_spans(&call->encoder->tokenizer->rules, call->texts[call->finished_texts],
                        call->tokens->unit, out->spans + call->first_token,
                        out->count - call->first_token);
    }
    if (call->ends != NULL) {
        call->ends[call->finished_texts] = out->count;
    }
    call->finished_texts++;
    call->first_token = out->count;
    out->word = -1;
}

// Finds the chunks of the staged text, and gives each an entry.
static void look_up_chunks(wp_encoder *encoder, size_t length)
{
    wp_stage *stage = &encoder->stage;
    wp_chunks *chunks = &stage->chunks;
    memset(chunks->text + length, ' ', WP_SCAN_BLOCK);
    size_t padded = (length + WP_SCAN_BLOCK - 1) / WP_SCAN_BLOCK * WP_SCAN_BLOCK;
    chunks->count =
        stage->scan(chunks->text, padded, &stage->scan_rules, chunks->starts, chunks->ends);
    if (encoder->tokenizer->parts != NULL) {
        wp_join_chunks(encoder->tokenizer->parts->breaks, chunks);
    }
    size_t miss_count = stage->probe(&encoder->cache, chunks);
    for (size_t i = 0; i < WP_SCAN_OVERSHOOT; i++) {
        chunks->starts[chunks->count + i] = INT16_MAX; // Beyond every segment.
    }
    if (miss_count > 0) {
        wp_resolve_misses(encoder, miss_count);
    }
}

static bool emit_by_segment(wp_tokenization *call, wp_token_cursor *out)
{
    const wp_stage *stage = call->stage;
    for (size_t i = 0, first = 0, end = 0; i < stage->segment_count; i++, first = end) {
        const wp_segment *segment = &stage->segments[i];
        end = wp_first_chunk_from(&stage->chunks, first, segment->end);
        if (!wp_emit(call, segment, first, end, out)) {
            return false;
        }
        if (segment->added_id != WP_NO_ID) {
            wp_put_word(out, segment->added_id, segment->added_span);
        }
        if (segment->ends_text) {
            finish_text(call, out);
        }
    }
    return true;
}

// For ids alone, one loop serves all segments. That saves a mispredicted branch for each line.
static bool emit_at_once(wp_tokenization *call, wp_token_cursor *out)
{
    const wp_stage *stage = call->stage;
    size_t first_token = out->count;
    if (!wp_emit(call, stage->segments, 0, stage->chunks.count, out)) {
        return false;
    }
    for (size_t i = 0, chunk = 0; call->ends != NULL && i < stage->segment_count; i++) {
        // A list of words has one chunk in nearly every segment. After the last come sentinels.
        const uint16_t *starts = stage->chunks.starts;
        size_t end = stage->segments[i].end;
        bool has_one = starts[chunk] < end && starts[chunk + 1] >= end;
        chunk = has_one ? chunk + 1 : wp_first_chunk_from(&stage->chunks, chunk, end);
        if (stage->segments[i].ends_text) {
            uint16_t count = (uint16_t)(stage->chunks.tokens_before[chunk] - first_token);
            call->ends[call->finished_texts++] = first_token + count;
        }
    }
    return true;
}

bool wp_stage_flush(wp_tokenization *call)
{
    wp_stage *stage = call->stage;
    wp_token_cursor out;
    if (!open_cursor(call, stage->length, &out)) {
        return false;
    }
    look_up_chunks(call->encoder, stage->length);
    // Parts can make more tokens than `tokens_before` can count.
    bool needs_segments =
        out.spans != NULL || stage->has_added_tokens || call->encoder->tokenizer->parts != NULL;
    if (!(needs_segments ? emit_by_segment(call, &out) : emit_at_once(call, &out))) {
        return false;
    }
    close_cursor(call, &out);
    wp_stage_clear(stage);
    wp_cache_make_room(&call->encoder->cache);
    return true;
}

static bool tokenize_long_word(wp_tokenization *call, wp_text_part part, size_t *index)
{
    wp_text_range rest = {part.text, *index, part.text.length};
    size_t most_tokens = wp_min(rest.end - rest.start, call->encoder->splitter.max_word_length);
    wp_token_cursor out;
    if (!open_cursor(call, most_tokens, &out) ||
        !wp_tokenize_word(call->encoder, &rest, part.offset, &out, call->error)) {
        return false;
    }
    close_cursor(call, &out);
    *index = rest.start;
    return true;
}

// Stages and flushes as many words from `*index` on as fit, or else one word that is too long to.
static bool take_words(wp_tokenization *call, wp_text_part part, size_t *index)
{
    wp_stage *stage = call->stage;
    wp_text_range fitting = {part.text, *index, *index + WP_STAGE_SIZE - 1};
    size_t end = wp_last_separator(&call->encoder->splitter, fitting);
    if (end == *index) {
        return tokenize_long_word(call, part, index);
    }
    wp_stage_append(stage, part, *index, end, false);
    *index = end;
    return wp_stage_flush(call);
}

static bool tokenize_by_parts(wp_tokenization *call, wp_text_part part)
{
    wp_token_cursor out;
    if (!open_cursor(call, 0, &out) || !wp_put_by_parts(call, part, &out)) {
        return false;
    }
    close_cursor(call, &out);
    return true;
}

bool wp_bypass_stage(wp_tokenization *call, wp_text_part part, bool ends_text)
{
    return wp_stage_flush(call) && tokenize_by_parts(call, part) &&
           wp_stage_part(call, (wp_text_part){0}, ends_text);
}

// As take_words, for a tokenizer built from parts, which is cut only at spaces.
static bool take_words_by_parts(wp_tokenization *call, wp_text_part part, size_t *index)
{
    size_t start = *index;
    const char *space = memrchr(part.text.data + start + 1, ' ', WP_STAGE_SIZE - 1);
    if (space != NULL) {
        *index = (size_t)(space - part.text.data);
        wp_stage_append(call->stage, part, start, *index, false);
        return wp_stage_flush(call);
    }
    space = memchr(part.text.data + start + 1, ' ', part.text.length - start - 1);
    *index = space != NULL ? (size_t)(space - part.text.data) : part.text.length;
    return tokenize_by_parts(call, wp_text_part_slice(part, start, *index));
}

bool wp_stage_part_after_flush(wp_tokenization *call, wp_text_part part, bool ends_text)
{
    size_t index = 0;
    if (!wp_stage_flush(call)) {
        return false;
    }
    while (part.text.length - index >= WP_STAGE_SIZE) {
        bool is_taken = call->encoder->tokenizer->parts == NULL
                            ? take_words(call, part, &index)
                            : take_words_by_parts(call, part, &index);
        if (!is_taken) {
            return false;
        }
    }
    wp_stage_append(call->stage, part, index, part.text.length, ends_text);
    return true;
}

// The result has each of the text's bytes at least once, and otherwise zeros.
static inline wp_bytes copy_short_text(char *copy, wp_text text)
{
    enum { PART = sizeof(uint32_t), PARTS = WP_SHORT_TEXT / PART };
    typedef uint32_t part_vector __attribute__((vector_size(WP_SHORT_TEXT)));
    if (text.length < PART) {
        const size_t places[] = {0, text.length / 2, text.length - 1};
        uint32_t bytes = 0;
        for (size_t i = 0; i < WP_COUNT_OF(places); i++) {
            bytes |= (uint32_t)(uint8_t)text.data[places[i]] << 8 * i;
        }
        for (size_t i = 0; i < WP_COUNT_OF(places); i++) {
            copy[places[i]] = (char)(bytes >> 8 * i);
        }
        return (wp_bytes)(part_vector){bytes};
    }
    uint32_t parts[PARTS]; // They overlap as far as they must to stay within the text.
    for (size_t i = 0; i < PARTS; i++) {
        memcpy(&parts[i], text.data + wp_min(i * PART, text.length - PART), PART);
    }
    for (size_t i = 0; i < PARTS; i++) {
        memcpy(copy + wp_min(i * PART, text.length - PART), &parts[i], PART);
    }
    return (wp_bytes)(part_vector){parts[0], parts[1], parts[2], parts[3]};
}

size_t wp_stage_short_texts(wp_tokenization *call, const wp_text *texts, size_t count)
{
    enum { TEXTS_AHEAD = 8 };
    const wp_patterns *patterns = &call->encoder->tokenizer->raw_patterns;
    if (patterns->first_byte_count > 1) { // Usually all start with [ or with <.
        return 0;
    }
    // Without any, look for a byte that is no UTF-8.
    uint8_t first_byte = patterns->first_byte_count > 0 ? patterns->first_bytes[0] : 0xFF;
    wp_stage *stage = call->stage;
    size_t room = wp_min(WP_STAGE_SEGMENTS - stage->segment_count,
                         (WP_STAGE_SIZE - stage->length) / (WP_SHORT_TEXT + 1));
    size_t taken = 0;
    for (; taken < wp_min(count, room); taken++) {
        wp_text text = texts[taken];
        __builtin_prefetch(texts[wp_min(taken + TEXTS_AHEAD, count - 1)].data);
        if (text.length == 0 || text.length > WP_SHORT_TEXT ||
            wp_lane_bits(copy_short_text(stage->chunks.text + stage->length, text) == first_byte) !=
                0) {
            break;
        }
        wp_stage_add_segment(stage, (wp_text_part){text, 0}, 0, text.length, true);
    }
    return taken;
}

// It rides on an empty segment, whose space makes room for it in the output.
bool wp_stage_token(wp_tokenization *call, int32_t id, wp_span span)
{
    wp_stage *stage = call->stage;
    if (!wp_stage_part(call, (wp_text_part){0}, false)) {
        return false;
    }
    stage->segments[stage->segment_count - 1].added_id = id;
    stage->segments[stage->segment_count - 1].added_span = span;
    stage->has_added_tokens = true;
    return true;
}
