#include "basic/offsets.h"

#include "base/buffer.h"
#include "base/valid_utf8.h"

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

static inline uint32_t units_within(const window *self, size_t at)
{
    return (uint32_t)self->before_group[at / GROUP] + self->within_group[at];
}

// `index` lies in the window, or at its end.
static inline size_t units_before(const window *self, size_t index)
{
    return self->units_before + units_within(self, index - wp_min(index, self->start));
}

// Fills in the table for sixteen bytes from their units, and returns the units after them.
static inline size_t add_up(window *self, size_t at, wp_bytes weights, size_t total)
{
    uint64_t groups[WP_LANES / GROUP];
    memcpy(groups, &weights, sizeof weights);
    for (size_t i = 0; i < WP_COUNT_OF(groups); i++, at += GROUP) {
        uint64_t sums = groups[i] * 0x0101010101010101U; // Each byte adds those up to itself.
        uint64_t before = sums << 8;
        memcpy(self->within_group + at, &before, GROUP);
        self->before_group[at / GROUP] = (uint16_t)total;
        total += (size_t)(sums >> 56);
    }
    return total;
}

// The first byte of each character has its units. Returns false if the text is not UTF-8. It is
// padded with zeros on both sides.
static bool count_utf8(window *self, wp_text padded, wp_unit unit)
{
    uint8_t second_unit = unit == WP_UTF16_UNITS;
    wp_lanes faults = {0};
    for (size_t at = 0, total = 0; at <= padded.length; at += WP_LANES) {
        wp_bytes bytes = wp_bytes_at(padded.data + at);
        wp_bytes weights = ((wp_bytes)((bytes & 0xC0) != 0x80) & 1) +
                           ((wp_bytes)wp_are_at_least(bytes, 0xF0) & second_unit);
        total = add_up(self, at, weights, total);
        faults |= wp_utf8_faults(padded.data + at);
    }
    return wp_lane_bits(faults) == 0;
}

// The same for any bytes. One that is no part of a character counts as a unit.
static void count_any(window *self, wp_text text, wp_unit unit)
{
    for (size_t at = 0, index = 0, total = 0; at <= text.length; at += WP_LANES) {
        wp_bytes weights = {0};
        while (index < wp_min(at + WP_LANES, text.length)) {
            size_t size = wp_text_char_at(text, index).size;
            weights[index - at] = unit == WP_UTF16_UNITS && size == WP_UTF8_MAX_SIZE ? 2 : 1;
            index += size;
        }
        total = add_up(self, at, weights, total);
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
    if (!count_utf8(self, padded, unit)) {
        count_any(self, padded, unit);
    }
}

// Returns the text's length in the unit. Starts rise and so do ends, but a span may start before
// the one before it ends: the pieces of one Hangul syllable each span all of it.
static size_t convert_spans(wp_text text, wp_unit unit, wp_span *spans, size_t count)
{
    window table;
    if (text.length <= WINDOW_SIZE) { // Nearly all texts, for which one loop will do.
        move_window(&table, text, unit, 0, 0);
        for (size_t i = 0; i < count; i++) {
            spans[i] =
                (wp_span){units_within(&table, spans[i].start), units_within(&table, spans[i].end)};
        }
        return units_within(&table, text.length);
    }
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
