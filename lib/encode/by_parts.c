#include "encode/by_parts.h"

#include "encode/encoder.h"

// Whether a word ends before `at` whatever the normalizers do. None of them moves visible ASCII to
// other sets, unless it composes with a mark, as "=" does. So the next byte must be ASCII too.
static inline bool surely_breaks_at(wp_word_breaks breaks, const char *at)
{
    uint8_t left = (uint8_t)at[-1];
    uint8_t right = (uint8_t)at[0];
    uint8_t next = (uint8_t)at[1];
    bool is_plain = (left > ' ') & (left <= '~') & (right > ' ') & (right <= '~') & (next >= ' ') &
                    (next <= '~');
    return is_plain & wp_breaks_between(breaks, wp_sets_of_visible_ascii(left),
                                        wp_sets_of_visible_ascii(right));
}

void wp_join_chunks(wp_word_breaks breaks, wp_chunks *chunks)
{
    size_t last = 0;
    for (size_t i = 1; i < chunks->count; i++) {
        uint16_t start = chunks->starts[last + 1] = chunks->starts[i];
        last += (start != chunks->ends[i - 1]) | surely_breaks_at(breaks, chunks->text + start);
        chunks->ends[last] = chunks->ends[i];
    }
    chunks->count = wp_min(chunks->count, last + 1);
}

static void put_tokens(const wp_parts_work *work, uint32_t offset, wp_token_cursor *out)
{
    int32_t word_before = out->word;
    for (size_t i = 0; i < work->token_count; i++) {
        wp_parts_token token = work->tokens[i];
        if (out->spans != NULL) {
            out->spans[out->count] = (wp_span){offset + token.span.start, offset + token.span.end};
            out->words[out->count] = out->word = word_before + 1 + token.word;
        }
        out->ids[out->count++] = token.id;
    }
}

wp_entry wp_learn_by_parts(wp_encoder *encoder, wp_chunk chunk)
{
    wp_parts_work *work = &encoder->parts;
    wp_error unreported; // It comes again when the chunk is emitted.
    if (!wp_parts_tokenize(encoder->tokenizer, (wp_text){chunk.bytes, chunk.length}, work,
                           &unreported) ||
        work->token_count > chunk.length) {
        return WP_UNCACHED;
    }
    wp_span spans[WP_LONGEST_CACHED];
    int32_t words[WP_LONGEST_CACHED];
    wp_token_cursor found = {
        .ids = wp_cache_next_ids(&encoder->cache), .spans = spans, .words = words};
    put_tokens(work, 0, &found);
    return wp_cache_add(&encoder->cache, chunk, wp_key_of(chunk), &found);
}

// The rest of the text may hold a word in each byte.
static bool can_number_words(const wp_tokenization *call, wp_text_part part, int32_t latest_word)
{
    size_t rest = call->texts[call->finished_texts].length - part.offset - part.text.length;
    uint64_t most_words = (uint64_t)(latest_word + 1) + call->encoder->parts.token_count + rest;
    return most_words <= INT32_MAX ||
           wp_fail(call->error, WP_ERROR_LIMIT, "a text may have at most 2^31 words");
}

bool wp_put_by_parts(wp_tokenization *call, wp_text_part part, wp_token_cursor *out)
{
    wp_parts_work *work = &call->encoder->parts;
    if (!wp_parts_tokenize(call->encoder->tokenizer, part.text, work, call->error) ||
        (out->spans != NULL && !can_number_words(call, part, out->word)) ||
        !wp_cursor_reserve(out, call->tokens, work->token_count + call->stage->length,
                           call->error)) {
        return false;
    }
    put_tokens(work, part.offset, out);
    return true;
}
