#include "convert/lines/printer.h"

#include "base/text.h"

enum {
    IDS,
    TOKENS,
    OFFSETS,
};

wp_printer wp_printer_of(const wp_row_layout *layout)
{
    bool is_json = layout->format == WP_ROWS_JSONL;
    char separator = is_json ? ',' : ' ';
    return (wp_printer){
        .layout = layout,
        .numbers = {layout->tokenizer, WP_SPELL_NUMBER, separator, NULL},
        .tokens = {layout->tokenizer, is_json ? WP_SPELL_JSON_TOKEN : WP_SPELL_TOKEN, separator,
                   NULL},
        .room = layout->max_length - wp_template_length(&layout->specials),
    };
}

void wp_printer_free(wp_printer *rows)
{
    for (size_t part = 0; part < WP_ROW_PARTS; part++) {
        wp_buffer_free(&rows->parts[part]);
    }
    wp_spelling_free(&rows->numbers);
    wp_spelling_free(&rows->tokens);
}

static inline bool append(wp_buffer *out, wp_text text, wp_error *error)
{
    if (!wp_buffer_reserve(out, text.length, error)) {
        return false;
    }
    memcpy(out->data + out->length, text.data, text.length);
    out->length += text.length;
    return true;
}

// Writes backwards, two digits at a time, and returns where the number starts.
static char *put_before(char *at, uint64_t number)
{
    for (; number >= 100; number /= 100) {
        *--at = (char)('0' + number % 100 % 10);
        *--at = (char)('0' + number % 100 / 10);
    }
    at[-1] = (char)('0' + number % 10);
    at[-2] = (char)('0' + number / 10);
    return at - 1 - (number >= 10);
}

// With `spans` NULL, they are all [0,0].
static bool append_offsets(wp_printer *self, const wp_span *spans, size_t count, wp_error *error)
{
    enum { LONGEST = sizeof "[18446744073709551615,18446744073709551615]," };
    wp_buffer *out = &self->parts[OFFSETS];
    char item[2 * LONGEST] = ""; // Twice the size, so that every copy can have the same.
    for (size_t i = 0; i < count; i++) {
        if (!wp_buffer_reserve(out, LONGEST, error)) {
            return false;
        }
        char *at = item + LONGEST;
        *--at = ',';
        *--at = ']';
        at = put_before(at, spans != NULL ? self->origin + spans[i].end : 0);
        *--at = ',';
        at = put_before(at, spans != NULL ? self->origin + spans[i].start : 0);
        *--at = '[';
        memcpy(out->data + out->length, at, LONGEST);
        out->length += (size_t)(item + LONGEST - at);
    }
    return true;
}

static bool append_tokens(wp_printer *self, const int32_t *ids, const wp_span *spans, size_t count,
                          wp_error *error)
{
    wp_buffer *out = &self->parts[IDS];
    switch (self->layout->format) {
    case WP_ROWS_IDS:
        return wp_spelling_append(&self->numbers, ids, count, out, error);
    case WP_ROWS_TOKENS:
        return wp_spelling_append(&self->tokens, ids, count, out, error);
    case WP_ROWS_JSONL:
        return wp_spelling_append(&self->numbers, ids, count, out, error) &&
               wp_spelling_append(&self->tokens, ids, count, &self->parts[TOKENS], error) &&
               append_offsets(self, spans, count, error);
    default:
        return wp_buffer_append(out, ids, count * sizeof *ids, error);
    }
}

static bool append_specials(wp_printer *self, size_t place, wp_error *error)
{
    const wp_specials *specials = &self->layout->specials.specials[place];
    return specials->count == 0 || append_tokens(self, specials->ids, NULL, specials->count, error);
}

bool wp_printer_begin(wp_printer *rows, wp_error *error)
{
    rows->seen = 0;
    rows->origin = 0;
    if (rows->layout->format == WP_ROWS_JSONL &&
        !(append(&rows->parts[IDS], wp_text_of("{\"ids\":["), error) &&
          append(&rows->parts[TOKENS], wp_text_of("\"tokens\":["), error) &&
          append(&rows->parts[OFFSETS], wp_text_of("\"offsets\":["), error))) {
        return false;
    }
    return append_specials(rows, 0, error);
}

bool wp_printer_add(wp_printer *rows, const wp_tokens *tokens, size_t start, size_t end,
                    wp_error *error)
{
    size_t count = wp_min(end - start, rows->room - wp_min(rows->seen, rows->room));
    rows->seen += end - start;
    return count == 0 || append_tokens(rows, tokens->ids + start,
                                       tokens->unit != WP_NO_OFFSETS ? tokens->spans + start : NULL,
                                       count, error);
}

// The ending takes the place of the last item's separator.
static inline bool end_list(wp_buffer *out, size_t items, const char *ending, wp_error *error)
{
    out->length -= items > 0;
    return append(out, wp_text_of(ending), error);
}

static bool pad(wp_printer *self, size_t count, wp_error *error)
{
    wp_buffer *out = &self->parts[IDS];
    int32_t padding = wp_tokenizer_padding(self->layout->tokenizer);
    if (!wp_buffer_reserve(out, count * sizeof padding, error)) {
        return false;
    }
    char *at = out->data + out->length;
    for (size_t i = 0; i < count; i++) {
        memcpy(at + i * sizeof padding, &padding, sizeof padding);
    }
    out->length += count * sizeof padding;
    return true;
}

bool wp_printer_end(wp_printer *rows, wp_error *error)
{
    if (!append_specials(rows, 1, error)) {
        return false;
    }
    rows->ended++;
    rows->truncated += rows->seen > rows->room;
    size_t length = wp_min(rows->seen, rows->room) + wp_template_length(&rows->layout->specials);
    switch (rows->layout->format) {
    case WP_ROWS_JSONL:
        return end_list(&rows->parts[IDS], length, "],", error) &&
               end_list(&rows->parts[TOKENS], length, "],", error) &&
               end_list(&rows->parts[OFFSETS], length, "]}\n", error);
    case WP_ROWS_NPY:
        return pad(rows, rows->layout->max_length - length, error);
    case WP_ROWS_BIN:
        return true;
    default:
        return end_list(&rows->parts[IDS], length, "\n", error);
    }
}

bool wp_printer_put(wp_printer *rows, const wp_tokens *tokens, size_t start, size_t end,
                    wp_error *error)
{
    bool ok = wp_printer_begin(rows, error) && wp_printer_add(rows, tokens, start, end, error) &&
              wp_printer_end(rows, error);
    for (size_t part = 1; ok && part < WP_ROW_PARTS && rows->parts[part].length > 0; part++) {
        ok = append(&rows->parts[IDS], wp_buffer_text(&rows->parts[part]), error);
        rows->parts[part].length = 0;
    }
    return ok;
}
