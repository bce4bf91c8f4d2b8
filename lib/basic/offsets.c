#include "basic/offsets.h"

#include "base/buffer.h"
#include "base/bytes.h"

static bool is_ascii(wp_text text)
{
    uint8_t all_bits = 0;
    for (size_t i = 0; i < text.length; i++) { // Without an exit, so that compilers vectorize it.
        all_bits |= (uint8_t)text.data[i];
    }
    return all_bits < 0x80;
}

static uint32_t end_of_accents(const wp_rules *rules, wp_text text, uint32_t end)
{
    for (size_t index = end; index < text.length;) {
        wp_char next = wp_text_char_at(text, index);
        unsigned classes = wp_char_classes(rules->dialect, next.code);
        if (!(classes & (WP_CHAR_ACCENT | WP_CHAR_DELETED))) {
            break;
        }
        index += next.size;
        end = classes & WP_CHAR_ACCENT ? (uint32_t)index : end;
    }
    return end;
}

// ---- From bytes to other units, by a table of the units before each byte of a window of the text.

enum { WINDOW_SIZE = 2048, GROUP = 8 };

typedef struct window {
    size_t start;
    size_t end;
    size_t units_before;
    uint16_t before_group[(WINDOW_SIZE + WP_LANES) / GROUP];
    uint8_t within_group[WINDOW_SIZE + WP_LANES];
} window;

// `index` lies in the window, or at its end.
static inline size_t units_before(const window *self, size_t index)
{
    size_t at = index - wp_min(index, self->start);
    return self->units_before + self->before_group[at / GROUP] + self->within_group[at];
}

// The bytes that are not what UTF-8 allows after the three before them.
static inline wp_lanes are_faults(const char *at)
{
    wp_bytes bytes = wp_bytes_at(at);
    wp_bytes before = wp_bytes_at(at - 1);
    wp_lanes must_continue =
        (before >= 0xC0) | (wp_bytes_at(at - 2) >= 0xE0) | (wp_bytes_at(at - 3) >= 0xF0);
    wp_lanes are_overlong = ((bytes & 0xFE) == 0xC0) | ((before == 0xE0) & (bytes <= 0x9F)) |
                            ((before == 0xF0) & (bytes <= 0x8F));
    wp_lanes are_no_characters = (bytes >= 0xF5) | ((before == 0xED) & (bytes >= 0xA0)) |
                                 ((before == 0xF4) & (bytes >= 0x90));
    return (must_continue ^ ((bytes & 0xC0) == 0x80)) | are_overlong | are_no_characters;
}

// Gives the first byte of each character its number of units, and the others 0. Returns false if
// the text is not UTF-8. It is padded with zeros on both sides.
static bool weigh_utf8(wp_text padded, wp_unit unit, uint8_t *weights)
{
    uint8_t second_unit = unit == WP_UTF16_UNITS;
    wp_lanes faults = {0};
    for (size_t i = 0; i <= padded.length; i += WP_LANES) {
        wp_bytes bytes = wp_bytes_at(padded.data + i);
        wp_bytes units =
            ((wp_bytes)((bytes & 0xC0) != 0x80) & 1) + ((wp_bytes)(bytes >= 0xF0) & second_unit);
        memcpy(weights + i, &units, sizeof units);
        faults |= are_faults(padded.data + i);
    }
    return wp_lane_bits(faults) == 0;
}

// The same for any bytes. One that is no part of a character counts as a unit.
static void weigh_any(wp_text text, wp_unit unit, uint8_t *weights)
{
    memset(weights, 0, text.length);
    for (size_t index = 0; index < text.length;) {
        size_t size = wp_text_char_at(text, index).size;
        weights[index] = unit == WP_UTF16_UNITS && size == WP_UTF8_MAX_SIZE ? 2 : 1;
        index += size;
    }
}

// A window does not end inside a character.
static size_t window_end(wp_text text, size_t start)
{
    if (text.length - start <= WINDOW_SIZE) {
        return text.length;
    }
    size_t end = start + WINDOW_SIZE;
    for (size_t lead = end; lead > end - WP_UTF8_MAX_SIZE; lead--) {
        if (!wp_utf8_is_continuation(text.data[lead])) {
            return lead;
        }
    }
    return end;
}

static void move_window(window *self, wp_text text, wp_unit unit, size_t start, size_t units)
{
    self->start = start;
    self->end = window_end(text, start);
    self->units_before = units;
    size_t length = self->end - start;
    char copy[WP_LANES + WINDOW_SIZE + WP_LANES];
    memset(copy, 0, WP_LANES);
    memcpy(copy + WP_LANES, text.data + start, length);
    memset(copy + WP_LANES + length, 0, WP_LANES);
    wp_text padded = {copy + WP_LANES, length};
    if (!weigh_utf8(padded, unit, self->within_group)) {
        weigh_any(padded, unit, self->within_group);
    }
    size_t total = 0;
    for (size_t group = 0; group <= length / GROUP; group++) {
        uint64_t weights = 0;
        memcpy(&weights, self->within_group + group * GROUP, GROUP);
        uint64_t sums = weights * 0x0101010101010101U; // Each byte adds those up to itself.
        uint64_t before = sums << 8;
        memcpy(self->within_group + group * GROUP, &before, GROUP);
        self->before_group[group] = (uint16_t)total;
        total += (size_t)(sums >> 56);
    }
}

// Returns the text's length in the unit. Starts rise and so do ends, but a span may start before
// the one before it ends: the pieces of one Hangul syllable each span all of it.
static size_t convert_spans(wp_text text, wp_unit unit, wp_span *spans, size_t count)
{
    window table;
    size_t units = 0;
    for (size_t index = 0, starts = 0, ends = 0; index < text.length; index = table.end) {
        move_window(&table, text, unit, index, units);
        for (; starts < count && spans[starts].start <= table.end; starts++) {
            spans[starts].start = (uint32_t)units_before(&table, spans[starts].start);
        }
        for (; ends < count && spans[ends].end <= table.end; ends++) {
            spans[ends].end = (uint32_t)units_before(&table, spans[ends].end);
        }
        units = units_before(&table, table.end);
    }
    return units;
}

void wp_finish_spans(const wp_rules *rules, wp_text text, wp_unit unit, wp_span *spans,
                     size_t count)
{
    if (is_ascii(text)) {
        return;
    }
    if (rules->dialect == WP_DIALECT_BERT && rules->strip_accents) {
        for (size_t i = 0; i < count; i++) {
            spans[i].end = end_of_accents(rules, text, spans[i].end);
        }
    }
    if (unit != WP_BYTES) {
        convert_spans(text, unit, spans, count);
    }
}

size_t wp_length_in(wp_unit unit, wp_text text)
{
    return unit == WP_BYTES || is_ascii(text) ? text.length : convert_spans(text, unit, NULL, 0);
}
