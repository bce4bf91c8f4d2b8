#include "chunk/stream.h"

#include "base/options.h"
#include "base/text.h"
#include "basic/offsets.h"
#include "chunk/boundary.h"
#include "model/tokenizer.h"

// ---- Options

static size_t special_count(const wp_tokenizer *tokenizer)
{
    return wp_template_length(wp_tokenizer_template(tokenizer, false));
}

static size_t default_size(const wp_tokenizer *tokenizer)
{
    enum { USUAL_SIZE = 256 };
    return tokenizer->max_length == 0 ? USUAL_SIZE : wp_min(tokenizer->max_length, USUAL_SIZE);
}

static bool tokenize_alone(wp_chunk_stream *self, wp_text text, wp_error *error)
{
    self->own_tokens.count = 0;
    return wp_tokenize(self->encoder, &text, 1, &self->own_tokens, NULL, error);
}

static bool check_size(const wp_tokenizer *tokenizer, size_t max_tokens, wp_error *error)
{
    // A built-in name is only a vocabulary, which a longer model may share.
    bool is_stated = tokenizer->limits.positions != 0 || tokenizer->limits.max_length != 0;
    if (is_stated && max_tokens > tokenizer->max_length) {
        return wp_fail(error, WP_ERROR_ARGUMENT,
                       "max_tokens=%zu is beyond the model, which reads at most %zu tokens",
                       max_tokens, tokenizer->max_length);
    }
    return max_tokens <= WP_MAX_SEQUENCE_LENGTH ||
           wp_fail(error, WP_ERROR_ARGUMENT, "max_tokens is over the limit of 1,048,576");
}

bool wp_chunk_stream_configure(wp_chunk_stream *stream, const wp_chunk_options *options,
                               wp_error *error)
{
    wp_chunk_options *own = &stream->options;
    if (!wp_options_copy(own, sizeof *own, options, error) ||
        !check_size(stream->tokenizer, own->max_tokens, error) ||
        !tokenize_alone(stream, own->prefix, error)) {
        return false;
    }
    if ((unsigned)own->offsets > WP_UTF16_UNITS) {
        return wp_fail(error, WP_ERROR_ARGUMENT, "offsets is no wp_unit");
    }
    if (own->offsets == WP_NO_OFFSETS) {
        own->offsets = WP_BYTES;
    }
    if (own->max_tokens == 0) {
        own->max_tokens = default_size(stream->tokenizer);
    }
    size_t specials = special_count(stream->tokenizer);
    stream->room = own->max_tokens - wp_min(own->max_tokens, specials + stream->own_tokens.count);
    return stream->room > own->overlap ||
           wp_fail(error, WP_ERROR_ARGUMENT,
                   "max_tokens=%zu leaves no room for new text beside %zu special tokens, a prefix "
                   "of %zu and an overlap of %zu",
                   own->max_tokens, specials, stream->own_tokens.count, own->overlap);
}

void wp_chunk_stream_free(wp_chunk_stream *stream)
{
    wp_buffer_free(&stream->text);
    wp_tokens_free(&stream->tokens);
    wp_outline_free(&stream->outline);
    wp_buffer_free(&stream->own_text);
    wp_tokens_free(&stream->own_tokens);
}

// ---- Where a chunk starts and ends

static wp_boundary boundary_before(const wp_chunk_stream *self, size_t token)
{
    return token == self->tokens.count
               ? WP_BOUNDARY_PARAGRAPH
               : wp_boundary_before(wp_buffer_text(&self->text), &self->tokens, token);
}

static wp_outline_role role_before(const wp_chunk_stream *self, size_t token)
{
    return token < self->outline.count ? self->outline.roles[token] : WP_IN_TEXT;
}

// The tokenizer deletes some characters, such as an accent, that belong to the word beside them. So
// a chunk reaches out to the nearest space, and text without one goes to the chunk before.
static size_t end_of(const wp_chunk_stream *self, size_t end_token)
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

static size_t start_of(const wp_chunk_stream *self, size_t token)
{
    wp_text text = wp_buffer_text(&self->text);
    size_t limit = token > 0 ? end_of(self, token) : 0;
    size_t at = self->tokens.spans[token].start;
    while (at > limit && !wp_is_unicode_space(wp_text_char_before(text, at).code)) {
        at -= wp_text_char_before(text, at).size;
    }
    return at;
}

// The last of the best boundaries after the covered tokens, and up to `limit` or the next heading.
static size_t best_end(const wp_chunk_stream *self, size_t limit, wp_boundary *best)
{
    size_t end = self->covered;
    if (limit > end + 1) {
        const uint8_t *roles = self->outline.roles;
        const uint8_t *section = memchr(roles + end + 1, WP_STARTS_SECTION, limit - end - 1);
        limit = section != NULL ? (size_t)(section - roles) : limit;
    }
    *best = WP_NO_BOUNDARY;
    for (size_t token = limit; token > self->covered && *best < WP_BOUNDARY_PARAGRAPH; token--) {
        wp_boundary boundary =
            wp_boundary_in_outline(boundary_before(self, token), role_before(self, token));
        if (boundary > *best) {
            *best = boundary;
            end = token;
        }
    }
    return end;
}

// An overlap is no reason to cut a word, or code that might fit without it.
static bool is_worse_than_no_overlap(const wp_chunk_stream *self, size_t end, wp_boundary boundary)
{
    wp_outline_role role = role_before(self, end);
    bool cuts_code = role == WP_IN_CODE || role == WP_STARTS_CODE_LINE;
    return boundary <= WP_BOUNDARY_PIECE ||
           (cuts_code && role_before(self, self->covered) == WP_BESIDE_CODE);
}

// The earliest space within the overlap, or else the earliest start of a word. A section repeats
// nothing of the one before.
static size_t next_first(const wp_chunk_stream *self, size_t end)
{
    if (role_before(self, end) == WP_STARTS_SECTION) {
        return end;
    }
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

// ---- Chunks

static wp_text slice_of(const wp_chunk_stream *self, size_t start, size_t end)
{
    return wp_text_slice(wp_buffer_text(&self->text), start, end);
}

// The tokens that the model will see. The prefix may join the first word, so it is tokenized too.
static bool measure(wp_chunk_stream *self, wp_text text, size_t *token_count, wp_error *error)
{
    wp_text prefix = self->options.prefix;
    if (prefix.length > 0) {
        self->own_text.length = 0;
        if (!wp_buffer_append(&self->own_text, prefix.data, prefix.length, error) ||
            !wp_buffer_append(&self->own_text, text.data, text.length, error)) {
            return false;
        }
        text = wp_buffer_text(&self->own_text);
    }
    bool ok = tokenize_alone(self, text, error);
    *token_count = self->own_tokens.count + special_count(self->tokenizer);
    return ok;
}

static bool emit(wp_chunk_stream *self, size_t start, size_t end, size_t token_count,
                 wp_error *error)
{
    self->units += wp_length_in(self->options.offsets, slice_of(self, self->counted, start));
    self->counted = start;
    wp_text text = slice_of(self, start, end);
    wp_streamed_chunk found = {
        .chunk.text = text,
        .chunk.start = self->units,
        .chunk.end = self->units + wp_length_in(self->options.offsets, text),
        .chunk.token_count = token_count,
        .index = self->chunk_count++,
        .first_byte = self->dropped + start,
    };
    return self->emit(self->context, &found, error);
}

// For a room of a few tokens: without its word's start, even one piece may not fit.
static bool emit_characters(wp_chunk_stream *self, size_t start, size_t end, wp_error *error)
{
    for (size_t size = 0; start < end; start += size) {
        size = wp_text_char_at(wp_buffer_text(&self->text), start).size;
        wp_text character = slice_of(self, start, start + size);
        if (!tokenize_alone(self, character, error)) {
            return false;
        }
        if (self->own_tokens.count == 0) {
            continue;
        }
        size_t token_count = 0;
        if (!measure(self, character, &token_count, error)) {
            return false;
        }
        if (token_count > self->options.max_tokens) {
            return wp_fail(error, WP_ERROR_ARGUMENT,
                           "max_tokens=%zu is too few for the character \"%.*s\", which makes %zu",
                           self->options.max_tokens, (int)size, character.data, token_count);
        }
        if (!emit(self, start, start + size, token_count, error)) {
            return false;
        }
    }
    return true;
}

static bool emit_smallest_part(wp_chunk_stream *self, wp_error *error)
{
    size_t start = start_of(self, self->first);
    do {
        self->first = ++self->covered;
    } while (boundary_before(self, self->covered) == WP_NO_BOUNDARY);
    return emit_characters(self, start, end_of(self, self->covered), error);
}

static bool emit_next(wp_chunk_stream *self, wp_error *error)
{
    for (size_t length = self->room;;) {
        wp_boundary boundary = WP_NO_BOUNDARY;
        size_t end = best_end(self, wp_min(self->first + length, self->tokens.count), &boundary);
        if (self->first < self->covered && is_worse_than_no_overlap(self, end, boundary)) {
            self->first = self->covered;
            length = self->room;
            continue;
        }
        if (boundary == WP_NO_BOUNDARY) {
            return emit_smallest_part(self, error);
        }
        size_t start_byte = start_of(self, self->first);
        size_t end_byte = end_of(self, end);
        size_t token_count = 0;
        if (!measure(self, slice_of(self, start_byte, end_byte), &token_count, error)) {
            return false;
        }
        if (token_count <= self->options.max_tokens) {
            self->first = next_first(self, end);
            self->covered = end;
            return emit(self, start_byte, end_byte, token_count, error);
        }
        length = end - self->first - 1;
    }
}

// ---- The document, part by part

// Keeps one token before the next chunk, which says where that may start.
static void drop_finished_text(wp_chunk_stream *self)
{
    wp_tokens *tokens = &self->tokens;
    size_t finished = wp_min(self->first, self->outline.count);
    if (finished <= 1) {
        return;
    }
    size_t dropped = finished - 1;
    size_t bytes = wp_min(self->counted, tokens->spans[dropped].start);
    self->text.length -= bytes;
    memmove(self->text.data, self->text.data + bytes, self->text.length);
    wp_outline_drop(&self->outline, bytes, dropped);
    self->counted -= bytes;
    self->dropped += bytes;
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

static bool append(wp_chunk_stream *self, wp_text part, wp_error *error)
{
    wp_tokens *tokens = &self->tokens;
    size_t old_count = tokens->count;
    uint32_t old_length = (uint32_t)self->text.length;
    if (part.length > INT32_MAX - old_length) {
        return wp_fail(error, WP_ERROR_LIMIT, "a chunk has over 2 GiB");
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

static bool add_part(wp_chunk_stream *self, wp_text part, bool is_last, wp_error *error)
{
    bool ok =
        append(self, part, error) &&
        wp_outline_read(&self->outline, wp_buffer_text(&self->text), &self->tokens, is_last, error);
    // Until the document ends, a chunk waits for the token after the last that it could hold.
    size_t needed = is_last ? 0 : self->room;
    while (ok && self->outline.count > self->covered + needed) {
        ok = emit_next(self, error);
    }
    return ok;
}

// Doubling keeps the search linear in a long word.
static bool take_part(const wp_tokenizer *tokenizer, wp_text *rest, wp_text *part, wp_error *error)
{
    enum { PART_SIZE = 64 << 10 };
    size_t cut = 0;
    for (size_t size = PART_SIZE; cut == 0; size *= 2) {
        if (size > WP_MAX_WORD_SIZE) {
            return wp_fail(error, WP_ERROR_LIMIT, WP_WORD_IS_TOO_LONG);
        }
        cut = rest->length <= size ? rest->length
                                   : wp_last_cut(tokenizer, wp_text_slice(*rest, 0, size));
    }
    *part = wp_text_slice(*rest, 0, cut);
    *rest = wp_text_slice(*rest, cut, rest->length);
    return true;
}

bool wp_chunk_stream_add_some(wp_chunk_stream *stream, wp_text *rest, bool is_last, wp_error *error)
{
    wp_text part = {0};
    bool ok = rest->length == 0 || take_part(stream->tokenizer, rest, &part, error);
    bool ends_document = is_last && rest->length == 0;
    ok = ok && add_part(stream, part, ends_document, error);
    if (ok && !ends_document) {
        drop_finished_text(stream);
        return true;
    }
    wp_outline_restart(&stream->outline);
    stream->text.length = stream->tokens.count = 0;
    stream->first = stream->covered = stream->counted = 0;
    stream->units = stream->dropped = stream->chunk_count = 0;
    return ok;
}

bool wp_chunk_stream_add(wp_chunk_stream *stream, wp_text part, bool is_last, wp_error *error)
{
    do {
        if (!wp_chunk_stream_add_some(stream, &part, is_last, error)) {
            return false;
        }
    } while (part.length > 0);
    return true;
}
