#include "input/json_stream.h"

#include "base/bytes.h"
#include "base/text.h"

#include <stdlib.h>

enum {
    READ_SIZE = 128 << 10,
    BOM_SIZE = 3,
    STRIDE = 64, // One bit for each byte makes a word.
};

typedef struct position {
    size_t offset; // In the buffer.
    unsigned depth;
    bool at_first_item;
} position;

struct wp_json_stream {
    wp_source *source;
    wp_buffer buffer;
    bool source_ended;
    position at;
    wp_place place; // That of the offset `placed`. It catches up with `at` only when asked.
    size_t placed;
    bool has_mark;
    position mark;
    wp_place mark_place;
    wp_json parser; // For keys, and for the wording of errors.
    wp_buffer key;
};

void wp_json_batch_clear(wp_json_batch *batch)
{
    batch->text.length = 0;
    batch->count = 0;
}

void wp_json_batch_free(wp_json_batch *batch)
{
    wp_buffer_free(&batch->text);
    free(batch->values);
    *batch = (wp_json_batch){0};
}

void wp_json_batch_open(const wp_json_batch *batch, size_t index, wp_json *json, wp_error *error)
{
    const wp_json_value *value = &batch->values[index];
    wp_text text = {batch->text.data + value->offset, value->length};
    wp_json_start(json, text, value->place, error);
    json->cursor.depth = value->depth;
    json->mirrored = wp_buffer_text(&batch->text);
}

bool wp_json_batch_blame(const wp_json_batch *batch, wp_error *error)
{
    wp_json json = {0}; // Skipping allocates nothing.
    for (size_t i = 0; i < batch->count; i++) {
        wp_json_batch_open(batch, i, &json, error);
        if (!wp_json_skip(&json) || !wp_json_finish(&json)) {
            break;
        }
    }
    return false;
}

bool wp_json_stream_new(wp_source *source, wp_json_stream **stream, wp_error *error)
{
    *stream = calloc(1, sizeof **stream);
    if (*stream == NULL) {
        return wp_fail_memory(error);
    }
    (*stream)->source = source;
    (*stream)->place = wp_place_start(source->name);
    return true;
}

void wp_json_stream_free(wp_json_stream *stream)
{
    if (stream != NULL) {
        wp_buffer_free(&stream->buffer);
        wp_buffer_free(&stream->key);
        wp_json_free(&stream->parser);
        free(stream);
    }
}

static wp_text unread(const wp_json_stream *stream)
{
    return wp_text_slice(wp_buffer_text(&stream->buffer), stream->at.offset, stream->buffer.length);
}

wp_place wp_json_stream_place(wp_json_stream *stream)
{
    wp_text passed =
        wp_text_slice(wp_buffer_text(&stream->buffer), stream->placed, stream->at.offset);
    stream->place = wp_place_after(stream->place, passed);
    stream->placed = stream->at.offset;
    return stream->place;
}

static void discard_what_was_read(wp_json_stream *stream)
{
    size_t count = stream->has_mark ? stream->mark.offset : stream->at.offset;
    if (count == 0) {
        return;
    }
    wp_json_stream_place(stream);
    stream->buffer.length -= count;
    memmove(stream->buffer.data, stream->buffer.data + count, stream->buffer.length);
    stream->at.offset -= count;
    stream->placed -= count;
    stream->mark.offset = 0;
}

static wp_json *parse_here(wp_json_stream *stream, size_t length, wp_error *error)
{
    wp_text text = wp_text_slice(unread(stream), 0, length);
    wp_json_start(&stream->parser, text, wp_json_stream_place(stream), error);
    stream->parser.cursor.depth = stream->at.depth;
    return &stream->parser;
}

static bool read_more(wp_json_stream *stream, wp_error *error)
{
    discard_what_was_read(stream);
    wp_buffer *buffer = &stream->buffer;
    if (buffer->length > WP_MAX_RECORD_SIZE + STRIDE) {
        wp_place place = stream->has_mark ? stream->mark_place : wp_json_stream_place(stream);
        return wp_fail_in(error, place, WP_ERROR_LIMIT,
                          "this JSON value is over the limit of 256 MiB, or lacks a closing quote "
                          "or bracket");
    }
    size_t count = 0;
    if (!wp_buffer_reserve(buffer, READ_SIZE, error) ||
        !stream->source->read(stream->source, buffer->data + buffer->length, READ_SIZE, &count,
                              error)) {
        return false;
    }
    buffer->length += count;
    stream->source_ended = count == 0;
    return true;
}

// Reads until so many bytes are unread, or the source ends.
static inline bool look_ahead(wp_json_stream *stream, size_t count, wp_error *error)
{
    while (unread(stream).length < count && !stream->source_ended) {
        if (!read_more(stream, error)) {
            return false;
        }
    }
    return true;
}

// Gives the next byte that is not whitespace, or 0 at the end.
static bool next_byte(wp_json_stream *stream, char *byte, wp_error *error)
{
    for (;; stream->at.offset++) {
        if (!look_ahead(stream, 1, error)) {
            return false;
        }
        *byte = '\0';
        if (unread(stream).length > 0) {
            *byte = unread(stream).data[0];
        }
        if ((uint8_t)*byte == 0xEF && stream->at.depth == 0 &&
            !look_ahead(stream, BOM_SIZE, error)) {
            return false;
        }
        if (stream->at.depth == 0 &&
            wp_text_without_bom(unread(stream)).length < unread(stream).length) {
            stream->at.offset += BOM_SIZE - 1; // Where files were joined.
        } else if (!wp_json_is_space(*byte)) {
            return true;
        }
    }
}

// Starts the parser on as much text as a message would quote.
static bool parse_a_little(wp_json_stream *stream, wp_error *error)
{
    char byte = 0;
    if (!next_byte(stream, &byte, error) || !look_ahead(stream, STRIDE, error)) {
        return false;
    }
    parse_here(stream, wp_min(STRIDE, unread(stream).length), error);
    return true;
}

static bool fail_expecting(wp_json_stream *stream, const char *what, wp_error *error)
{
    return parse_a_little(stream, error) && wp_json_fail_expecting(&stream->parser, what);
}

// One bit for each byte of a stride.
typedef struct byte_masks {
    uint64_t quotes;
    uint64_t backslashes;
    uint64_t openers;
    uint64_t closers;
} byte_masks;

static inline byte_masks find_byte_masks(const char *stride)
{
    byte_masks found = {0};
    for (size_t at = 0; at < STRIDE; at += WP_LANES) {
        wp_bytes bytes = wp_bytes_at(stride + at);
        wp_bytes braces = bytes | ('{' ^ '['); // Square brackets differ from braces in one bit.
        found.quotes |= (uint64_t)wp_lane_bits(bytes == '"') << at;
        found.backslashes |= (uint64_t)wp_lane_bits(bytes == '\\') << at;
        found.openers |= (uint64_t)wp_lane_bits(braces == '{') << at;
        found.closers |= (uint64_t)wp_lane_bits(braces == '}') << at;
    }
    return found;
}

// What one stride hands on to the next.
typedef struct bracket_state {
    uint64_t escaped;   // 1 if its first byte is.
    uint64_t in_string; // All bits, or none.
    size_t depth;
} bracket_state;

// Finds the bytes that are in strings without a branch, as in Langdale and Lemire, "Parsing
// Gigabytes of JSON per Second" (2019).
static inline uint64_t find_strings(bracket_state *self, const byte_masks *found)
{
    // The subtraction carries through each run of backslashes, and tells odd lengths from even.
    const uint64_t odd_bits = 0xAAAAAAAAAAAAAAAAU;
    uint64_t starts = found->backslashes & ~self->escaped;
    uint64_t parity = ((starts << 1 | odd_bits) - starts) ^ odd_bits;
    uint64_t escaped = parity ^ (found->backslashes | self->escaped);
    self->escaped = (parity & found->backslashes) >> 63;

    uint64_t inside = found->quotes & ~escaped;
    for (unsigned shift = 1; shift < STRIDE; shift *= 2) {
        inside ^= inside << shift;
    }
    inside ^= self->in_string;
    self->in_string = 0 - (inside >> 63);
    return inside;
}

// How much of the stride it takes to close the string or the outermost bracket, or 0 if it stays
// open.
static inline size_t match_stride(bracket_state *self, const char *stride, bool is_string)
{
    byte_masks found = find_byte_masks(stride);
    uint64_t outside = ~find_strings(self, &found);
    if (is_string) {
        return (size_t)__builtin_ffsll((long long)outside);
    }
    for (uint64_t left = (found.openers | found.closers) & outside; left != 0; left &= left - 1) {
        int index = __builtin_ctzll(left);
        self->depth += 2 * (found.openers >> index & 1) - 1;
        if (self->depth == 0) {
            return (size_t)index + 1;
        }
    }
    return 0;
}

// A value that is cut short or too deep is left to the parser, which knows more about the cause.
static bool measure_enclosed(wp_json_stream *stream, size_t *length, wp_error *error)
{
    bool is_string = unread(stream).data[0] == '"';
    bracket_state self = {0};
    for (size_t at = 0;; at += STRIDE) {
        if (!look_ahead(stream, at + STRIDE, error)) {
            return false;
        }
        wp_text text = unread(stream);
        const char *stride = text.data + at;
        char padded[STRIDE];
        bool is_last = text.length - at < STRIDE;
        if (is_last) {
            stride = memcpy(memset(padded, ' ', STRIDE), stride, text.length - at);
        }
        size_t used = match_stride(&self, stride, is_string);
        if (used != 0) {
            *length = at + used;
            return true;
        }
        if (is_last || self.depth > WP_JSON_MAX_DEPTH) {
            *length = text.length;
            return wp_json_raw(parse_here(stream, *length, error), &text);
        }
    }
}

static bool measure_bare(wp_json_stream *stream, size_t *length, wp_error *error)
{
    for (*length = 0;; ++*length) {
        if (!look_ahead(stream, *length + 1, error)) {
            return false;
        }
        wp_text text = unread(stream);
        if (*length == text.length || strchr(",:[]{}\" \t\r\n", text.data[*length]) != NULL) {
            break;
        }
    }
    if (*length == 0) {
        return fail_expecting(stream, "a JSON value", error);
    }
    wp_json *json = parse_here(stream, *length, error);
    return wp_json_skip(json) && wp_json_finish(json);
}

// Moves to the next value, and reads all of it into the buffer.
static bool measure_value(wp_json_stream *stream, size_t *length, wp_error *error)
{
    char byte = 0;
    if (!next_byte(stream, &byte, error)) {
        return false;
    }
    if (byte == '{' || byte == '[' || byte == '"') {
        return measure_enclosed(stream, length, error);
    }
    return measure_bare(stream, length, error);
}

bool wp_json_stream_skip(wp_json_stream *stream, wp_error *error)
{
    size_t length = 0;
    if (!measure_value(stream, &length, error) ||
        !wp_json_skip(parse_here(stream, length, error))) {
        return false;
    }
    stream->at.offset += length;
    return true;
}

bool wp_json_stream_cut(wp_json_stream *stream, wp_json_batch *batch, wp_error *error)
{
    wp_json_value value = {.offset = batch->text.length, .depth = stream->at.depth};
    if (!measure_value(stream, &value.length, error) ||
        !WP_RESERVE(batch->values, batch->capacity, batch->count + 1, error) ||
        !wp_buffer_append(&batch->text, unread(stream).data, value.length, error)) {
        return false;
    }
    value.place = wp_json_stream_place(stream);
    batch->values[batch->count++] = value;
    stream->at.offset += value.length;
    return true;
}

bool wp_json_stream_peek(wp_json_stream *stream, wp_json_type *type, wp_error *error)
{
    char byte = 0;
    if (!next_byte(stream, &byte, error)) {
        return false;
    }
    *type = wp_json_peek(parse_here(stream, wp_min(1, unread(stream).length), error));
    return true;
}

bool wp_json_stream_enter(wp_json_stream *stream, wp_json_type type, wp_error *error)
{
    if (!parse_a_little(stream, error) || !wp_json_enter(&stream->parser, type)) {
        return false;
    }
    stream->at = (position){stream->at.offset + 1, stream->at.depth + 1, true};
    return true;
}

static bool next_item(wp_json_stream *stream, char closer, bool *found, wp_error *error)
{
    char byte = 0;
    if (!next_byte(stream, &byte, error)) {
        return false;
    }
    *found = byte != closer;
    if (!*found) {
        stream->at.depth--;
        stream->at.offset++;
    } else if (!stream->at.at_first_item) {
        if (byte != ',') {
            return fail_expecting(stream, closer == '}' ? "`,` or `}`" : "`,` or `]`", error);
        }
        stream->at.offset++;
    }
    stream->at.at_first_item = false;
    return true;
}

bool wp_json_stream_element(wp_json_stream *stream, bool *found, wp_error *error)
{
    return next_item(stream, ']', found, error);
}

static bool expect_byte(wp_json_stream *stream, char wanted, const char *what, wp_error *error)
{
    char byte = 0;
    return next_byte(stream, &byte, error) &&
           (byte == wanted || fail_expecting(stream, what, error));
}

// The key is copied, because looking for the colon may move the buffer.
static bool read_key(wp_json_stream *stream, wp_text *key, wp_error *error)
{
    size_t length = 0;
    stream->key.length = 0;
    if (!expect_byte(stream, '"', "a key in double quotes", error) ||
        !measure_enclosed(stream, &length, error) ||
        !wp_json_string(parse_here(stream, length, error), key) ||
        !wp_buffer_append(&stream->key, key->data, key->length, error)) {
        return false;
    }
    *key = wp_buffer_text(&stream->key);
    stream->at.offset += length;
    if (!expect_byte(stream, ':', "`:`", error)) {
        return false;
    }
    stream->at.offset++;
    return true;
}

bool wp_json_stream_member(wp_json_stream *stream, wp_text *key, bool *found, wp_error *error)
{
    return next_item(stream, '}', found, error) && (!*found || read_key(stream, key, error));
}

void wp_json_stream_mark(wp_json_stream *stream)
{
    stream->has_mark = true;
    stream->mark = stream->at;
    stream->mark_place = wp_json_stream_place(stream);
}

void wp_json_stream_return_to_mark(wp_json_stream *stream)
{
    stream->has_mark = false;
    stream->at = stream->mark;
    stream->place = stream->mark_place;
    stream->placed = stream->mark.offset;
}

static bool next_row(wp_json_stream *stream, bool *found, wp_error *error)
{
    *found = false;
    while (!*found) {
        if (stream->at.depth == 0) {
            char byte = 0;
            if (!next_byte(stream, &byte, error)) {
                return false;
            }
            // An array that starts with a string is a row itself, as are spaCy's pairs.
            if (byte == '[' && !look_ahead(stream, 2, error)) {
                return false;
            }
            if (byte != '[' || wp_text_starts_with(unread(stream), wp_text_of("[\""))) {
                *found = unread(stream).length > 0;
                return true;
            }
            if (!wp_json_stream_enter(stream, WP_JSON_ARRAY, error)) {
                return false;
            }
        }
        if (!wp_json_stream_element(stream, found, error)) {
            return false;
        }
    }
    return true;
}

bool wp_json_stream_rows(wp_json_stream *stream, size_t size, wp_json_batch *batch, wp_error *error)
{
    wp_json_batch_clear(batch);
    for (bool found = true; found && batch->text.length < size;) {
        if (!next_row(stream, &found, error) ||
            (found && !wp_json_stream_cut(stream, batch, error))) {
            return wp_json_batch_blame(batch, error);
        }
    }
    return true;
}
