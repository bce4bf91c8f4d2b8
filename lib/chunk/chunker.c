#include "chunk/chunker.h"

#include "base/text.h"
#include "basic/offsets.h"
#include "chunk/boundary.h"
#include "model/template.h"

static size_t special_count(const wp_tokenizer *tokenizer)
{
    return wp_template_length(wp_tokenizer_template(tokenizer, false));
}

bool wp_chunk_options_check(const wp_chunk_options *options, const wp_tokenizer *tokenizer,
                            wp_error *error)
{
    size_t specials = special_count(tokenizer);
    return (options->max_tokens > specials && options->max_tokens - specials > options->overlap) ||
           wp_fail(error, WP_ERROR_ARGUMENT,
                   "max_tokens=%zu leaves no room for new text beside %zu special tokens and an "
                   "overlap of %zu",
                   options->max_tokens, specials, options->overlap);
}

void wp_chunker_free(wp_chunker *chunker)
{
    wp_buffer_free(&chunker->text);
    wp_tokens_free(&chunker->tokens);
    wp_tokens_free(&chunker->own_tokens);
}

static size_t room_of(const wp_chunker *self)
{
    return self->options.max_tokens - special_count(self->tokenizer);
}

static wp_boundary boundary_before(const wp_chunker *self, size_t token)
{
    return token == self->tokens.count
               ? WP_BOUNDARY_PARAGRAPH
               : wp_boundary_before(wp_buffer_text(&self->text), &self->tokens, token);
}

// The tokenizer deletes some characters, such as an accent, that belong to the word beside them. So
// a chunk reaches out to the nearest space, and text without one goes to the chunk before.
static size_t end_of(const wp_chunker *self, size_t end_token)
{
    wp_text text = wp_buffer_text(&self->text);
    size_t limit =
        end_token < self->tokens.count ? self->tokens.spans[end_token].start : text.length;
    size_t at = self->tokens.spans[end_token - 1].end;
    while (at < limit && !wp_is_unicode_space(wp_text_char_at(text, at).code)) {
        at += wp_text_char_at(text, at).size;
    }
    return at;
}

static size_t start_of(const wp_chunker *self, size_t token)
{
    wp_text text = wp_buffer_text(&self->text);
    size_t limit = token > 0 ? end_of(self, token) : 0;
    size_t at = self->tokens.spans[token].start;
    while (at > limit && !wp_is_unicode_space(wp_text_char_before(text, at).code)) {
        at -= wp_text_char_before(text, at).size;
    }
    return at;
}

// The last of the best boundaries after the covered tokens, and up to `limit`.
static size_t best_end(const wp_chunker *self, size_t limit, wp_boundary *best)
{
    size_t end = self->covered;
    *best = WP_NO_BOUNDARY;
    for (size_t token = limit; token > self->covered && *best < WP_BOUNDARY_PARAGRAPH; token--) {
        wp_boundary boundary = boundary_before(self, token);
        if (boundary > *best) {
            *best = boundary;
            end = token;
        }
    }
    return end;
}

// The earliest space within the overlap, or else the earliest start of a word.
static size_t next_first(const wp_chunker *self, size_t end)
{
    size_t first = end;
    for (size_t token = end - wp_min(self->options.overlap, end - self->first - 1); token < end;
         token++) {
        wp_boundary boundary = boundary_before(self, token);
        if (boundary >= WP_BOUNDARY_SPACE) {
            return token;
        }
        first = boundary == WP_BOUNDARY_WORD ? wp_min(first, token) : first;
    }
    return first;
}

static bool tokenize_alone(wp_chunker *self, size_t start, size_t end, wp_error *error)
{
    wp_text text = wp_text_slice(wp_buffer_text(&self->text), start, end);
    self->own_tokens.count = 0;
    return wp_tokenize(self->encoder, &text, 1, &self->own_tokens, NULL, error);
}

static void count_units_to(wp_chunker *self, size_t at)
{
    wp_text passed = wp_text_slice(wp_buffer_text(&self->text), self->counted, at);
    self->units += wp_length_in(self->options.unit, passed);
    self->counted = at;
}

// The chunk is the one that was last tokenized alone.
static bool emit(wp_chunker *self, size_t start, size_t end, wp_error *error)
{
    count_units_to(self, start);
    wp_text text = wp_text_slice(wp_buffer_text(&self->text), start, end);
    wp_document_chunk chunk = {
        .text = text,
        .index = self->chunk_count++,
        .start = self->units,
        .end = self->units + wp_length_in(self->options.unit, text),
        .token_count = self->own_tokens.count + special_count(self->tokenizer),
    };
    return self->emit(self->context, &chunk, error);
}

// For a room of a few tokens: without its word's start, even one piece may not fit.
static bool emit_characters(wp_chunker *self, size_t start, size_t end, wp_error *error)
{
    for (size_t size = 0; start < end; start += size) {
        size = wp_text_char_at(wp_buffer_text(&self->text), start).size;
        if (!tokenize_alone(self, start, start + size, error)) {
            return false;
        }
        if (self->own_tokens.count > room_of(self)) {
            return wp_fail(error, WP_ERROR_ARGUMENT,
                           "max_tokens=%zu is too few for the character \"%.*s\", which makes %zu",
                           self->options.max_tokens, (int)size, self->text.data + start,
                           self->own_tokens.count + special_count(self->tokenizer));
        }
        if (self->own_tokens.count > 0 && !emit(self, start, start + size, error)) {
            return false;
        }
    }
    return true;
}

static bool emit_smallest_part(wp_chunker *self, wp_error *error)
{
    size_t start = start_of(self, self->first);
    do {
        self->first = ++self->covered;
    } while (boundary_before(self, self->covered) == WP_NO_BOUNDARY);
    return emit_characters(self, start, end_of(self, self->covered), error);
}

static bool emit_next(wp_chunker *self, wp_error *error)
{
    size_t room = room_of(self);
    for (size_t length = room;;) {
        wp_boundary boundary = WP_NO_BOUNDARY;
        size_t end = best_end(self, wp_min(self->first + length, self->tokens.count), &boundary);
        if (boundary <= WP_BOUNDARY_PIECE && self->first < self->covered) {
            self->first = self->covered; // An overlap is no reason to cut a word.
            length = room;
            continue;
        }
        if (boundary == WP_NO_BOUNDARY) {
            return emit_smallest_part(self, error);
        }
        size_t start_byte = start_of(self, self->first);
        size_t end_byte = end_of(self, end);
        if (!tokenize_alone(self, start_byte, end_byte, error)) {
            return false;
        }
        if (self->own_tokens.count <= room) {
            self->first = next_first(self, end);
            self->covered = end;
            return emit(self, start_byte, end_byte, error);
        }
        length = end - self->first - 1;
    }
}

// Keeps one token before the next chunk, which says where that may start.
static void drop_finished_text(wp_chunker *self)
{
    wp_tokens *tokens = &self->tokens;
    size_t dropped = self->first > 0 ? self->first - 1 : 0;
    if (dropped == 0) {
        return;
    }
    size_t bytes = wp_min(self->counted, tokens->spans[dropped].start);
    self->text.length -= bytes;
    memmove(self->text.data, self->text.data + bytes, self->text.length);
    self->counted -= bytes;
    self->first -= dropped;
    self->covered -= dropped;
    tokens->count -= dropped;
    int32_t first_word = tokens->words[dropped];
    for (size_t i = 0; i < tokens->count; i++) {
        wp_span span = tokens->spans[dropped + i];
        tokens->spans[i] = (wp_span){span.start - (uint32_t)bytes, span.end - (uint32_t)bytes};
        tokens->words[i] = tokens->words[dropped + i] - first_word;
    }
}

static bool append(wp_chunker *self, wp_text part, wp_error *error)
{
    wp_tokens *tokens = &self->tokens;
    size_t old_count = tokens->count;
    uint32_t old_length = (uint32_t)self->text.length;
    if (part.length > INT32_MAX - old_length) {
        return wp_fail(error, WP_ERROR_LIMIT, "a chunk or a text in memory has over 2 GiB");
    }
    tokens->unit = WP_BYTES;
    if (!wp_tokenize(self->encoder, &part, 1, tokens, NULL, error)) {
        return false;
    }
    int32_t old_words = old_count > 0 ? tokens->words[old_count - 1] + 1 : 0;
    for (size_t i = old_count; old_length > 0 && i < tokens->count; i++) {
        tokens->spans[i].start += old_length;
        tokens->spans[i].end += old_length;
        tokens->words[i] += old_words;
    }
    return wp_buffer_append(&self->text, part.data, part.length, error);
}

bool wp_chunker_add(wp_chunker *chunker, wp_text part, bool is_last, wp_error *error)
{
    bool ok = append(chunker, part, error);
    // Until the document ends, a chunk waits for the token after the last that it could hold.
    size_t needed = is_last ? 0 : room_of(chunker);
    while (ok && chunker->tokens.count - chunker->covered > needed) {
        ok = emit_next(chunker, error);
    }
    if (ok && !is_last) {
        drop_finished_text(chunker);
        return true;
    }
    chunker->text.length = chunker->tokens.count = 0;
    chunker->first = chunker->covered = chunker->counted = 0;
    chunker->units = chunker->chunk_count = 0;
    return ok;
}
