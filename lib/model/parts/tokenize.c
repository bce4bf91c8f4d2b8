#include "model/parts/parts.h"

#include "base/bytes.h"
#include "model/tokenizer.h"

#include <stdlib.h>
#include <utf8proc.h>

void wp_parts_work_free(wp_parts_work *work)
{
    free(work->letters.codes);
    free(work->letters.origins);
    free(work->spare.codes);
    free(work->spare.origins);
    free(work->decomposed);
    wp_buffer_free(&work->bytes);
    free(work->ids);
    free(work->tokens);
    *work = (wp_parts_work){0};
}

// One call of wp_parts_tokenize.
typedef struct tokenization {
    const wp_tokenizer *tokenizer;
    wp_parts_work *work;
    int32_t word; // The index of the next word.
    wp_error *error;
} tokenization;

static bool put_token(tokenization *call, int32_t id, wp_span span, bool ends_word)
{
    wp_parts_work *work = call->work;
    if (call->word == INT32_MAX) {
        return wp_fail(call->error, WP_ERROR_LIMIT, "a text may have at most 2^31 words");
    }
    if (!WP_RESERVE(work->tokens, work->token_capacity, work->token_count + 1, call->error)) {
        return false;
    }
    work->tokens[work->token_count++] = (wp_parts_token){id, call->word, span};
    call->word += ends_word;
    return true;
}

static wp_span span_of_letters(const tokenization *call, size_t start, size_t end)
{
    const wp_span *origins = call->work->letters.origins;
    return (wp_span){origins[wp_min(start, end - 1)].start, origins[end - 1].end};
}

static bool match_word(tokenization *call, size_t start, size_t end)
{
    const wp_tokenizer *tokenizer = call->tokenizer;
    const wp_vocab *vocab = &tokenizer->vocab;
    wp_parts_work *work = call->work;
    size_t count = 0;
    if (start == end) {
        return true;
    }
    if (end - start <= tokenizer->settings.max_word_length) {
        if (!WP_RESERVE(work->ids, work->id_capacity, end - start, call->error)) {
            return false;
        }
        count = wp_trie_match(&vocab->trie, work->letters.codes + start, end - start, work->ids);
    }
    for (size_t i = 0; i + 1 < count; i++) {
        size_t prefix = i == 0 ? 0 : vocab->prefix_letter_count;
        size_t piece_end = start + vocab->letter_counts[work->ids[i]] - prefix;
        if (!put_token(call, work->ids[i], span_of_letters(call, start, piece_end), false)) {
            return false;
        }
        start = piece_end;
    }
    int32_t last_id = count > 0 ? work->ids[count - 1] : tokenizer->special_ids[WP_SPECIAL_UNK];
    return put_token(call, last_id, span_of_letters(call, start, end), true);
}

static unsigned sets_of(uint32_t code)
{
    if (code > ' ' && code <= '~') {
        return wp_sets_of_visible_ascii(code);
    }
    unsigned classes = wp_char_classes(WP_DIALECT_HUGGINGFACE, code);
    utf8proc_category_t category = utf8proc_category((int32_t)code);
    bool is_digit = category >= UTF8PROC_CATEGORY_ND && category <= UTF8PROC_CATEGORY_NO;
    return (classes & WP_CHAR_SPACE ? WP_SET_SPACE : 0U) |
           (classes & WP_CHAR_PUNCTUATION ? WP_SET_PUNCTUATION : 0U) |
           (is_digit ? WP_SET_DIGIT : 0U) | (wp_is_word_char(code) ? WP_SET_WORD : 0U);
}

static bool split_into_words(tokenization *call, size_t start, size_t end)
{
    wp_word_breaks breaks = call->tokenizer->parts->breaks;
    unsigned sets_before = 0;
    for (size_t i = start; i < end; i++) {
        unsigned sets = sets_of(call->work->letters.codes[i]);
        if (wp_breaks_between(breaks, sets_before, sets)) {
            if (!match_word(call, start, i)) {
                return false;
            }
            start = sets & breaks.removed ? i + 1 : i;
        }
        sets_before = sets;
    }
    return match_word(call, start, end);
}

bool wp_parts_tokenize(const wp_tokenizer *tokenizer, wp_text text, wp_parts_work *work,
                       wp_error *error)
{
    tokenization call = {.tokenizer = tokenizer, .work = work, .error = error};
    const wp_patterns *patterns = &tokenizer->normalized_patterns;
    work->token_count = work->bytes.length = 0;
    if (!wp_parts_normalize(tokenizer->parts, text, work, error) ||
        (patterns->count > 0 && !wp_parts_spell(work, error))) {
        return false;
    }
    wp_text bytes = wp_buffer_text(&work->bytes);
    size_t done_letters = 0;
    size_t done_bytes = 0;
    for (wp_added_match match = {0}; wp_patterns_next(patterns, bytes, &match);) {
        size_t first =
            done_letters + wp_count_characters(wp_text_slice(bytes, done_bytes, match.start));
        size_t after = first + wp_count_characters(wp_text_slice(bytes, match.start, match.end));
        if (!split_into_words(&call, done_letters, first) ||
            !put_token(&call, match.id, span_of_letters(&call, first, after), true)) {
            return false;
        }
        done_letters = after;
        done_bytes = match.end;
    }
    return split_into_words(&call, done_letters, work->letters.count);
}
