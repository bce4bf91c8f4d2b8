#include "encode/tokens.h"

#include "base/cpu.h"
#include "basic/offsets.h"
#include "encode/encoder.h"

typedef bool part_handler(wp_tokenization *call, wp_text_part part, bool ends_text);

// Gives the text between the patterns' tokens to `handle`.
static bool cut_out(wp_tokenization *call, const wp_patterns *patterns, wp_text_part part,
                    part_handler *handle, bool ends_text)
{
    size_t done = 0;
    for (wp_added_match match = {0}; wp_patterns_next(patterns, part.text, &match);) {
        wp_span span = {part.offset + (uint32_t)match.start, part.offset + (uint32_t)match.end};
        if (!handle(call, wp_text_part_slice(part, done, match.start), false) ||
            !wp_stage_token(call, match.id, span)) {
            return false;
        }
        done = match.end;
    }
    return handle(call, wp_text_part_slice(part, done, part.text.length), ends_text);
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
    if (!wp_sieve_may_match(&patterns->sieve, &encoder->splitter.chars, part.text)) {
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

// What takes the text between raw added tokens.
static part_handler *handler_for(const wp_tokenizer *tokenizer)
{
    const wp_patterns *normalized = &tokenizer->normalized_patterns;
    if (tokenizer->parts != NULL) {
        bool spaces_end_words = tokenizer->parts->breaks.removed & WP_SET_SPACE;
        return spaces_end_words && normalized->count == 0 ? wp_stage_part : wp_bypass_stage;
    }
    return normalized->count == 0 || normalized->are_within_words ? wp_stage_part
                                                                  : cut_out_normalized;
}

static bool take_text(wp_tokenization *call, wp_text text, part_handler *handle)
{
    const wp_patterns *patterns = &call->encoder->tokenizer->raw_patterns;
    if (!wp_check_span_range(call->tokens->unit, text, call->error)) {
        return false;
    }
    wp_text_part whole = {text, 0};
    if (wp_patterns_may_match(patterns, text)) {
        return cut_out(call, patterns, whole, handle, true);
    }
    // The usual handler is called by name, so that it is inlined.
    return handle == wp_stage_part ? wp_stage_part(call, whole, true) : handle(call, whole, true);
}

// A caller's texts may lie anywhere in memory. After their first lines the hardware takes over.
static inline __attribute__((always_inline)) void prefetch_text(wp_text text)
{
    enum { LINES = 2 };
    for (size_t i = 0; text.length > 0 && i < LINES; i++) {
        __builtin_prefetch(text.data + wp_min(i * WP_CACHE_LINE, text.length - 1));
    }
}

bool wp_tokenize(wp_encoder *encoder, const wp_text *texts, size_t count, wp_tokens *tokens,
                 size_t *ends, wp_error *error)
{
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
    part_handler *handle = handler_for(encoder->tokenizer);
    for (size_t i = 0; i < count;) {
        enum { TEXTS_AHEAD = 8 };
        if (count - i > TEXTS_AHEAD) {
            prefetch_text(texts[i + TEXTS_AHEAD]);
        }
        if (texts[i].length <= WP_SHORT_TEXT && handle == wp_stage_part) {
            i += wp_stage_short_texts(&call, texts + i, count - i);
        }
        if (i < count && !take_text(&call, texts[i++], handle)) {
            return false;
        }
    }
    return wp_stage_flush(&call);
}
