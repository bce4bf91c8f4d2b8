#include "tasks/spans/units.h"

#include "base/bytes.h"
#include "base/text.h"

#include <inttypes.h>
#include <stdlib.h>
#include <utf8proc.h>

static const struct {
    const char *flag;
    const char *noun;
} UNITS[] = {
    [WP_SPANS_IN_ANY_UNIT] = {"auto", ""},
    [WP_SPANS_IN_CHARACTERS] = {"chars", "characters"},
    [WP_SPANS_IN_UTF16] = {"utf16", "UTF-16 units"},
    [WP_SPANS_IN_BYTES] = {"bytes", "bytes"},
    [WP_SPANS_IN_CRLF] = {"crlf", "characters with CRLF as one"},
    [WP_SPANS_IN_UTF16_CRLF] = {"utf16_crlf", "UTF-16 units with CRLF as one"},
};

#define INSIDE_CHARACTER UINT32_MAX

typedef struct search {
    wp_span_placer *placer;
    wp_text text;
    const wp_labelled_span *spans;
    size_t count;
    bool has_texts; // Some span says what is there.
    bool is_ascii;
    bool has_surrogates; // In UTF-16.
    bool has_crlf;

    // Of the latest unit.
    bool counts_bytes; // There is then no table of offsets.
    size_t length;
} search;

const char *wp_span_unit_name(wp_span_unit unit)
{
    return UNITS[unit].flag;
}

void wp_span_placer_free(wp_span_placer *placer)
{
    free(placer->offsets);
    free(placer->places);
}

static bool counts_surrogates(wp_span_unit unit)
{
    return unit == WP_SPANS_IN_UTF16 || unit == WP_SPANS_IN_UTF16_CRLF;
}

static bool joins_crlf(wp_span_unit unit)
{
    return unit == WP_SPANS_IN_CRLF || unit == WP_SPANS_IN_UTF16_CRLF;
}

// Whether this text tells the unit from the earlier ones.
static bool is_distinct(const search *self, wp_span_unit unit)
{
    return (self->has_surrogates || !counts_surrogates(unit)) &&
           (self->has_crlf || !joins_crlf(unit)) && (!self->is_ascii || unit != WP_SPANS_IN_BYTES);
}

static bool count_in(search *self, wp_span_unit unit, wp_error *error)
{
    wp_text text = self->text;
    self->counts_bytes = unit == WP_SPANS_IN_BYTES || (self->is_ascii && !joins_crlf(unit));
    self->length = text.length;
    if (self->counts_bytes) {
        return true;
    }
    if (!WP_RESERVE(self->placer->offsets, self->placer->offset_capacity, text.length + 2, error)) {
        return false;
    }
    uint32_t *offsets = self->placer->offsets;
    size_t length = 0;
    for (size_t at = 0; at < text.length;) {
        if (text.length - at > WP_LANES && !joins_crlf(unit)) { // A run of ASCII goes at once.
            uint32_t others = wp_lane_bits((wp_lanes)wp_bytes_at(text.data + at));
            size_t run = (size_t)__builtin_ctz(others | 1U << WP_LANES);
            for (uint32_t i = 0; run > 0 && i < WP_LANES; i++) {
                offsets[length + i] = (uint32_t)at + i;
            }
            length += run;
            at += run;
        }
        size_t size = wp_text_char_at(text, at).size;
        offsets[length++] = (uint32_t)at;
        if (size == WP_UTF8_MAX_SIZE && counts_surrogates(unit)) {
            offsets[length++] = INSIDE_CHARACTER;
        }
        at += size;
        at += text.data[at - 1] == '\r' && joins_crlf(unit) && at < text.length &&
              text.data[at] == '\n';
    }
    offsets[length] = (uint32_t)text.length;
    self->length = length;
    return true;
}

static uint32_t offset_of(const search *self, size_t units)
{
    if (!self->counts_bytes) {
        return self->placer->offsets[units];
    }
    bool is_inside = units < self->length && wp_utf8_is_continuation(self->text.data[units]);
    return is_inside ? INSIDE_CHARACTER : (uint32_t)units;
}

// The next character that is no space, in lower case, or -1. Label Studio spells a line break \n.
static int32_t next_letter(wp_text *text)
{
    while (text->length > 0) {
        wp_char next = wp_text_char_at(*text, 0);
        bool is_break = wp_text_starts_with(*text, wp_text_of("\\n"));
        *text = wp_text_slice(*text, is_break ? 2 : next.size, text->length);
        if (!is_break && !wp_is_python_space(next.code)) {
            return next.code == WP_INVALID_CHAR ? 0xFFFD : utf8proc_tolower((int32_t)next.code);
        }
    }
    return -1;
}

static bool reads_the_same(wp_text left, wp_text right)
{
    for (int32_t letter = wp_text_equal(left, right) ? -1 : 0; letter != -1;) {
        letter = next_letter(&left);
        if (letter != next_letter(&right)) {
            return false;
        }
    }
    return true;
}

// Returns how many spans fit, up to the first that does not.
static size_t place(const search *self, bool includes_end, wp_span *places)
{
    for (size_t i = 0; i < self->count; i++) {
        wp_labelled_span span = self->spans[i];
        if (span.start < 0 || span.start > span.end ||
            span.end > (int64_t)self->length - includes_end) {
            return i;
        }
        size_t end = (size_t)span.end + includes_end;
        places[i] = (wp_span){offset_of(self, (size_t)span.start), offset_of(self, end)};
        if (places[i].start == INSIDE_CHARACTER || places[i].end == INSIDE_CHARACTER ||
            (span.text.length > 0 &&
             !reads_the_same(wp_text_slice(self->text, places[i].start, places[i].end),
                             span.text))) {
            return i;
        }
    }
    return self->count;
}

// ---- Spans without their text

// Only scripts with capitals are sure to put spaces between words.
static bool is_word_letter(wp_char character)
{
    if (character.code < 0x80) {
        return (character.code | ' ') >= 'a' && (character.code | ' ') <= 'z';
    }
    utf8proc_category_t category = character.code == WP_INVALID_CHAR
                                       ? UTF8PROC_CATEGORY_CN
                                       : utf8proc_category((int32_t)character.code);
    return category == UTF8PROC_CATEGORY_LU || category == UTF8PROC_CATEGORY_LL;
}

static bool splits_word(wp_text text, size_t at)
{
    return at > 0 && at < text.length && is_word_letter(wp_text_char_before(text, at)) &&
           is_word_letter(wp_text_char_at(text, at));
}

size_t wp_count_spans_in_words(wp_text text, const wp_labelled_span *spans, size_t count)
{
    size_t found = 0;
    for (const wp_labelled_span *span = spans; span < spans + count; span++) {
        found += span->text.length == 0 &&
                 (splits_word(text, (size_t)span->start) || splits_word(text, (size_t)span->end));
    }
    return found;
}

static wp_text content_of(const search *self, wp_span span)
{
    return wp_text_strip(wp_text_slice(self->text, span.start, span.end));
}

// Whether no span has a space at its edge, or an edge inside a word.
static bool are_tidy(const search *self, const wp_span *places)
{
    for (size_t i = 0; i < self->count; i++) {
        wp_span span = places[i];
        if (content_of(self, span).length != span.end - span.start ||
            splits_word(self->text, span.start) || splits_word(self->text, span.end)) {
            return false;
        }
    }
    return true;
}

static bool are_alike(const search *self, const wp_span *left, const wp_span *right)
{
    for (size_t i = 0; i < self->count; i++) {
        wp_text one = content_of(self, left[i]);
        wp_text other = content_of(self, right[i]);
        if (one.data != other.data || one.length != other.length) {
            return false;
        }
    }
    return true;
}

typedef struct reading {
    wp_span_unit unit; // WP_SPANS_IN_ANY_UNIT if none fits.
    bool includes_end;
    wp_span_unit rival; // One that fits as well and means something else, or WP_SPANS_IN_ANY_UNIT.
} reading;

// Few tools count bytes, and in a script without spaces nothing would show that one did not. So
// bytes are never chosen here, and are a rival only where characters do worse.
static bool choose_by_edges(search *self, reading *chosen, wp_error *error)
{
    wp_span *best = self->placer->places;
    wp_span *next = best + self->count;
    bool is_best_tidy = false;
    for (wp_span_unit unit = WP_SPANS_IN_CHARACTERS; unit < WP_COUNT_OF(UNITS); unit++) {
        if (unit == WP_SPANS_IN_BYTES || !is_distinct(self, unit)) {
            continue;
        }
        if (!count_in(self, unit, error)) {
            return false;
        }
        bool is_first = chosen->unit == WP_SPANS_IN_ANY_UNIT;
        if (place(self, false, next) < self->count || (!is_first && are_alike(self, best, next))) {
            continue;
        }
        bool is_tidy = are_tidy(self, next);
        if (is_first || (is_tidy && !is_best_tidy)) {
            *chosen = (reading){.unit = unit};
            is_best_tidy = is_tidy;
            memcpy(best, next, self->count * sizeof *best);
        } else if (is_tidy == is_best_tidy) {
            chosen->rival = unit;
        }
    }
    if (chosen->unit != WP_SPANS_IN_ANY_UNIT && !is_best_tidy &&
        count_in(self, WP_SPANS_IN_BYTES, error) && place(self, false, next) == self->count &&
        are_tidy(self, next) && !are_alike(self, best, next)) {
        chosen->rival = WP_SPANS_IN_BYTES;
    }
    return true;
}

// ---- Choosing

// Takes the first way that fits. Only the spans' own texts can show that their ends are included.
static bool choose_first(search *self, wp_span_unit given, reading *chosen, wp_error *error)
{
    for (wp_span_unit unit = WP_SPANS_IN_CHARACTERS; unit < WP_COUNT_OF(UNITS); unit++) {
        if (given != WP_SPANS_IN_ANY_UNIT ? unit != given : !is_distinct(self, unit)) {
            continue;
        }
        if (!count_in(self, unit, error)) {
            return false;
        }
        for (size_t extra = 0; extra <= self->has_texts; extra++) {
            if (place(self, extra, self->placer->places) == self->count) {
                *chosen = (reading){.unit = unit, .includes_end = extra};
                return true;
            }
        }
    }
    return true;
}

static bool explain_misfit(search *self, wp_span_unit unit, wp_error *error)
{
    if (!count_in(self, unit, error)) {
        return false;
    }
    wp_labelled_span span = self->spans[place(self, false, self->placer->places)];
    const char *hint = self->is_ascii ? "" : "; --offsets says what the numbers count";
    if (span.text.length > 0) {
        wp_error_set(error, WP_ERROR_DATA, 0,
                     "the text from %" PRId64 " to %" PRId64 " is not \"%.*s\", as its span says",
                     span.start, span.end, wp_quoted_length(span.text), span.text.data);
    } else {
        wp_error_set(error, WP_ERROR_DATA, 0,
                     "the span from %" PRId64 " to %" PRId64
                     " is not in the text, which has %zu %s%s",
                     span.start, span.end, self->length, UNITS[unit].noun, hint);
    }
    return true;
}

bool wp_place_spans(wp_span_placer *placer, wp_text text, wp_span_unit unit,
                    wp_labelled_span *spans, size_t count, wp_placing *placing, wp_error *error)
{
    *placing = WP_PLACED_AS_GIVEN;
    if (count == 0) {
        return true;
    }
    search self = {
        .placer = placer,
        .text = text,
        .spans = spans,
        .count = count,
        .is_ascii = wp_count_bytes(text.data, text.length, 0x80, 0x80) == 0,
        .has_crlf = text.length > 0 && memchr(text.data, '\r', text.length) != NULL,
    };
    for (int lead = 0xF0; !self.is_ascii && lead <= 0xF4; lead++) {
        self.has_surrogates |= memchr(text.data, lead, text.length) != NULL;
    }
    for (size_t i = 0; i < count; i++) {
        self.has_texts |= spans[i].text.length > 0;
    }
    bool is_open =
        unit == WP_SPANS_IN_ANY_UNIT && !self.has_texts && (!self.is_ascii || self.has_crlf);
    reading chosen = {0};
    if (!WP_RESERVE(placer->places, placer->place_capacity, 2 * count, error) ||
        !(is_open ? choose_by_edges(&self, &chosen, error)
                  : choose_first(&self, unit, &chosen, error))) {
        return false;
    }
    wp_span_unit expected = unit != WP_SPANS_IN_ANY_UNIT ? unit : WP_SPANS_IN_CHARACTERS;
    if (chosen.unit == WP_SPANS_IN_ANY_UNIT) {
        *placing = WP_PLACED_NOWHERE;
        return explain_misfit(&self, expected, error);
    }
    if (chosen.rival != WP_SPANS_IN_ANY_UNIT) {
        *placing = WP_PLACED_TWO_WAYS;
        wp_error_set(error, WP_ERROR_DATA, 0,
                     "the spans may count %s or %s, which differ in this text; give --offsets=%s "
                     "or --offsets=%s (Python counts characters, and doccano UTF-16 units)",
                     UNITS[chosen.unit].noun, UNITS[chosen.rival].noun, UNITS[chosen.unit].flag,
                     UNITS[chosen.rival].flag);
        return true;
    }
    *placing =
        chosen.unit != expected || chosen.includes_end ? WP_PLACED_BY_REPAIR : WP_PLACED_AS_GIVEN;
    for (size_t i = 0; i < count; i++) {
        spans[i].start = placer->places[i].start;
        spans[i].end = placer->places[i].end;
    }
    return true;
}
