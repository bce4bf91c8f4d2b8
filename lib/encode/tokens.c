#include "encode/tokens.h"

#include "base/cpu.h"
#include "basic/offsets.h"
#include "encode/encoder.h"

typedef bool part_handler(wp_tokenization *call, wp_text_part part, bool ends_text);

static wp_text_part part_of(wp_text_part part, size_t start, size_t end)
{
    return (wp_text_part){wp_text_slice(part.text, start, end), part.offset + (uint32_t)start};
}

// Gives the text between the patterns' tokens to `handle`.
static bool cut_out(wp_tokenization *call, const wp_patterns *patterns, wp_text_part part,
                    part_handler *handle, bool ends_text)
{
    size_t done = 0;
    for (wp_added_match match = {0}; wp_patterns_next(patterns, part.text, &match);) {
        wp_span span = {part.offset + (uint32_t)match.start, part.offset + (uint32_t)match.end};
        if (!handle(call, part_of(part, done, match.start), false) ||
            !wp_stage_token(call, match.id, span)) {
            return false;
        }
        done = match.end;
    }
    return handle(call, part_of(part, done, part.text.length), ends_text);
}

// Where such a token is found, the normalized text is tokenized in place of the part, which
// works because normalizing again changes nothing. Its spans are then traced back.
static bool cut_out_normalized(wp_tokenization *call, wp_text_part part, bool ends_text)
{
    wp_encoder *encoder = call->encoder;
    const wp_patterns *patterns = &encoder->tokenizer->normalized_patterns;
    wp_normalized_text *normalized = &encoder->normalized;
    wp_tokens *tokens = call->tokens;
    bool with_spans = tokens->unit != WP_NO_OFFSETS;
    if (!wp_may_normalize_to(&encoder->splitter.chars, part.text, patterns->starts_with)) {
        return wp_stage_part(call, part, ends_text);
    }
    normalized->with_origins = with_spans;
    if (!wp_normalize_text(&encoder->splitter, part.text, normalized, call->error)) {
        return false;
    }
    wp_text_part copy = {wp_buffer_text(&normalized->bytes), 0};
    if (!wp_patterns_next(patterns, copy.text, &(wp_added_match){0})) {
        return wp_stage_part(call, part, ends_text);
    }
    if (with_spans && copy.text.length > UINT32_MAX) {
        return wp_fail(call->error, WP_ERROR_LIMIT, "a normalized text is too long for offsets");
    }
    if (!wp_stage_flush(call)) {
        return false;
    }
    size_t first = tokens->count;
    if (!cut_out(call, patterns, copy, wp_stage_part, false) || !wp_stage_flush(call)) {
        return false;
    }
    for (size_t i = first; with_spans && i < tokens->count; i++) {
        wp_span *span = &tokens->spans[i];
        uint32_t last = span->end - 1;
        *span = (wp_span){part.offset + normalized->origins[wp_min(span->start, last)].start,
                          part.offset + normalized->origins[last].end};
    }
    return wp_stage_part(call, (wp_text_part){0}, ends_text);
}

static bool needs_normalized_search(const wp_tokenizer *tokenizer)
{
    const wp_patterns *normalized = &tokenizer->normalized_patterns;
    return normalized->count > 0 && !normalized->are_within_words;
}

static bool take_text(wp_tokenization *call, wp_text text)
{
    const wp_tokenizer *tokenizer = call->encoder->tokenizer;
    if (!wp_check_span_range(call->tokens->unit, text, call->error)) {
        return false;
    }
    bool normalizes = needs_normalized_search(tokenizer);
    wp_text_part whole = {text, 0};
    if (wp_patterns_may_match(&tokenizer->raw_patterns, text)) {
        return cut_out(call, &tokenizer->raw_patterns, whole,
                       normalizes ? cut_out_normalized : wp_stage_part, true);
    }
    return normalizes ? cut_out_normalized(call, whole, true) : wp_stage_part(call, whole, true);
}

// A caller's texts may lie anywhere in memory. After their first lines the hardware takes over.
static inline __attribute__((always_inline)) void prefetch_text(wp_text text)
{
    enum { LINES = 2 };
    for (size_t i = 0; text.length > 0 && i < LINES; i++) {
        __builtin_prefetch(text.data + wp_min(i * WP_CACHE_LINE, text.length - 1));
    }
}

// A tokenizer built from parts uses neither the stage nor the cache.
static bool tokenize_by_parts(wp_encoder *encoder, const wp_text *texts, size_t count,
                              wp_tokens *tokens, size_t *ends, wp_error *error)
{
    wp_parts_work *work = &encoder->parts;
    bool with_spans = tokens->unit != WP_NO_OFFSETS;
    for (size_t i = 0; i < count; i++) {
        size_t first = tokens->count;
        if (!wp_check_span_range(tokens->unit, texts[i], error) ||
            !wp_parts_tokenize(encoder->tokenizer, texts[i], work, error) ||
            !wp_tokens_reserve(tokens, first + work->token_count + WP_TOKEN_OVERSHOOT, error)) {
            return false;
        }
        for (size_t j = 0; j < work->token_count; j++) {
            tokens->ids[first + j] = work->tokens[j].id;
            if (with_spans) {
                tokens->spans[first + j] = work->tokens[j].span;
                tokens->words[first + j] = work->tokens[j].word;
            }
        }
        if (with_spans) {
            wp_finish_spans(&encoder->tokenizer->rules, texts[i], tokens->unit,
                            tokens->spans + first, work->token_count);
        }
        tokens->count += work->token_count;
        if (ends != NULL) {
            ends[i] = tokens->count;
        }
    }
    return true;
}

bool wp_tokenize(wp_encoder *encoder, const wp_text *texts, size_t count, wp_tokens *tokens,
                 size_t *ends, wp_error *error)
{
    if (encoder->tokenizer->parts != NULL) {
        return tokenize_by_parts(encoder, texts, count, tokens, ends, error);
    }
    wp_tokenization call = {.encoder = encoder,
                            .stage = &encoder->stage,
                            .texts = texts,
                            .tokens = tokens,
                            .ends = ends,
                            .first_token = tokens->count,
                            .word = -1,
                            .error = error};
    wp_stage_clear(call.stage); // A failed call may have left some.
    if (tokens->unit != WP_NO_OFFSETS) {
        wp_cache_keep_spans(&encoder->cache);
    }
    for (size_t i = 0; i < count;) {
        enum { TEXTS_AHEAD = 8 };
        if (count - i > TEXTS_AHEAD) {
            prefetch_text(texts[i + TEXTS_AHEAD]);
        }
        if (texts[i].length <= WP_SHORT_TEXT && !needs_normalized_search(encoder->tokenizer)) {
            i += wp_stage_short_texts(&call, texts + i, count - i);
        }
        if (i < count && !take_text(&call, texts[i++])) {
            return false;
        }
    }
    return wp_stage_flush(&call);
}
