#include "commands/encode/printer.h"

#include "base/text.h"
#include "encode/layout.h"
#include "json/writer.h"

#include <stdlib.h>

enum {
    IDS,
    TOKENS,
    OFFSETS,
};

enum {
    NUMBER_SLOT = 8,
    TOKEN_SLOT = 16,
};

static bool spell(const wp_spelling *self, int32_t id, wp_buffer *out, wp_error *error)
{
    if (self->kind == WP_SPELL_NUMBER) {
        return wp_json_append_integer(out, id, error);
    }
    wp_text token = wp_tokenizer_token(self->tokenizer, id);
    return self->kind == WP_SPELL_TOKEN ? wp_append_printable(out, token, error)
                                        : wp_json_append_string(out, token, error);
}

// Filling the table as ids turn up, not beforehand, keeps a short run short.
static bool spell_and_remember(wp_spelling *self, size_t width, int32_t id, wp_buffer *out,
                               wp_error *error)
{
    size_t start = out->length;
    if (!spell(self, id, out, error) || !wp_buffer_append(out, &self->separator, 1, error)) {
        return false;
    }
    size_t length = out->length - start;
    if (length < width) {
        char *slot = self->slots + (size_t)id * width;
        memcpy(slot, out->data + start, length);
        slot[width - 1] = (char)length;
    }
    return true;
}

// Copies whole slots, and advances by their true lengths. Returns how many ids it knew.
static inline size_t copy_known(const char *slots, size_t width, const int32_t *ids, size_t count,
                                wp_buffer *out)
{
    char *at = out->data + out->length;
    size_t done = 0;
    for (; done < count; done++) {
        const char *slot = slots + (size_t)ids[done] * width;
        size_t length = (uint8_t)slot[width - 1];
        if (length == 0) {
            break;
        }
        memcpy(at, slot, width);
        at += length;
    }
    out->length = (size_t)(at - out->data);
    return done;
}

// Appends each id, followed by the separator.
static bool append_spelled(wp_spelling *spelling, const int32_t *ids, size_t count, wp_buffer *out,
                           wp_error *error)
{
    size_t width = spelling->kind == WP_SPELL_NUMBER ? NUMBER_SLOT : TOKEN_SLOT;
    if (spelling->slots == NULL) {
        spelling->slots = calloc(wp_tokenizer_size(spelling->tokenizer), width);
        if (spelling->slots == NULL) {
            return wp_fail_memory(error);
        }
    }
    for (size_t at = 0; at < count; at++) {
        if (!wp_buffer_reserve(out, (count - at) * width, error)) {
            return false;
        }
        // A constant width makes each copy one instruction.
        at += width == NUMBER_SLOT
                  ? copy_known(spelling->slots, NUMBER_SLOT, ids + at, count - at, out)
                  : copy_known(spelling->slots, TOKEN_SLOT, ids + at, count - at, out);
        if (at < count && !spell_and_remember(spelling, width, ids[at], out, error)) {
            return false;
        }
    }
    return true;
}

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
        .width = layout->max_length,
    };
}

void wp_printer_free(wp_printer *printer)
{
    for (size_t part = 0; part < WP_ROW_PARTS; part++) {
        wp_buffer_free(&printer->parts[part]);
    }
    free(printer->numbers.slots);
    free(printer->tokens.slots);
}

// wp_buffer_append, inline: a row's short strings have constant lengths, and need no call.
static inline bool append(wp_buffer *out, wp_text text, wp_error *error)
{
    if (!wp_buffer_reserve(out, text.length, error)) {
        return false;
    }
    memcpy(out->data + out->length, text.data, text.length);
    out->length += text.length;
    return true;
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
        at = wp_json_digits_before(at, spans != NULL ? self->origin + spans[i].end : 0);
        *--at = ',';
        at = wp_json_digits_before(at, spans != NULL ? self->origin + spans[i].start : 0);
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
        return append_spelled(&self->numbers, ids, count, out, error);
    case WP_ROWS_TOKENS:
        return append_spelled(&self->tokens, ids, count, out, error);
    case WP_ROWS_JSONL:
        return append_spelled(&self->numbers, ids, count, out, error) &&
               append_spelled(&self->tokens, ids, count, &self->parts[TOKENS], error) &&
               append_offsets(self, spans, count, error);
    default:
        return wp_buffer_append(out, ids, count * sizeof *ids, error);
    }
}

static inline bool append_specials(wp_printer *self, wp_part part, wp_error *error)
{
    wp_run run =
        wp_layout_run(&(wp_layout){.specials = &self->layout->specials}, WP_FIELD_IDS, part);
    return run.length == 0 || append_tokens(self, run.values, NULL, run.length, error);
}

bool wp_printer_begin(wp_printer *printer, wp_error *error)
{
    printer->seen = 0;
    printer->origin = 0;
    if (printer->layout->format == WP_ROWS_JSONL &&
        !(append(&printer->parts[IDS], wp_text_of("{\"ids\":["), error) &&
          append(&printer->parts[TOKENS], wp_text_of("\"tokens\":["), error) &&
          append(&printer->parts[OFFSETS], wp_text_of("\"offsets\":["), error))) {
        return false;
    }
    return append_specials(printer, WP_PART_BEFORE_FIRST, error);
}

bool wp_printer_add(wp_printer *printer, const wp_tokens *tokens, size_t start, size_t end,
                    wp_error *error)
{
    size_t count = wp_min(end - start, printer->room - wp_min(printer->seen, printer->room));
    printer->seen += end - start;
    return count == 0 || append_tokens(printer, tokens->ids + start,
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

bool wp_printer_end(wp_printer *printer, wp_error *error)
{
    if (!append_specials(printer, WP_PART_AFTER_FIRST, error)) {
        return false;
    }
    printer->ended++;
    printer->truncated += printer->seen > printer->room;
    size_t length =
        wp_min(printer->seen, printer->room) + wp_template_length(&printer->layout->specials);
    switch (printer->layout->format) {
    case WP_ROWS_JSONL:
        return end_list(&printer->parts[IDS], length, "],", error) &&
               end_list(&printer->parts[TOKENS], length, "],", error) &&
               end_list(&printer->parts[OFFSETS], length, "]}\n", error);
    case WP_ROWS_NPY:
        return pad(printer, printer->width - length, error);
    case WP_ROWS_BIN:
        return true;
    default:
        return end_list(&printer->parts[IDS], length, "\n", error);
    }
}

bool wp_printer_put(wp_printer *printer, const wp_tokens *tokens, size_t start, size_t end,
                    wp_error *error)
{
    bool ok = wp_printer_begin(printer, error) &&
              wp_printer_add(printer, tokens, start, end, error) && wp_printer_end(printer, error);
    for (size_t part = 1; ok && part < WP_ROW_PARTS && printer->parts[part].length > 0; part++) {
        ok = append(&printer->parts[IDS], wp_buffer_text(&printer->parts[part]), error);
        printer->parts[part].length = 0;
    }
    return ok;
}
