// From the offsets that an annotation tool counted to the bytes of the text.
#ifndef WP_TASKS_SPANS_UNITS_H
#define WP_TASKS_SPANS_UNITS_H

#include "tasks/spans/reader.h"

#include <wordpiece/encoder.h>

// The values of --offsets.
typedef enum wp_span_unit {
    WP_SPANS_IN_ANY_UNIT,
    WP_SPANS_IN_CHARACTERS,
    WP_SPANS_IN_UTF16,
    WP_SPANS_IN_BYTES,
    WP_SPANS_IN_CRLF, // Characters, of which CR and LF together are one.
    WP_SPANS_IN_UTF16_CRLF,
} wp_span_unit;

const char *wp_span_unit_name(wp_span_unit unit);

typedef enum wp_placing {
    WP_PLACED_AS_GIVEN,
    WP_PLACED_BY_REPAIR,
    WP_PLACED_NOWHERE, // The error says why, for this and the next.
    WP_PLACED_TWO_WAYS,
} wp_placing;

// Start from zero.
typedef struct wp_span_placer {
    uint32_t *offsets; // The byte at which each unit starts.
    size_t offset_capacity;
    wp_span *places;
    size_t place_capacity;
} wp_span_placer;

void wp_span_placer_free(wp_span_placer *placer);

// Turns the spans' offsets into bytes, the end not included. All spans of a text count in one way:
// the one that fits their own texts, or else puts their edges between words. It is false only if
// memory runs out.
bool wp_place_spans(wp_span_placer *placer, wp_text text, wp_span_unit unit,
                    wp_labelled_span *spans, size_t count, wp_placing *placing, wp_error *error);

// How many placed spans have an edge between two letters of a word, and no text to vouch for it.
size_t wp_count_spans_in_words(wp_text text, const wp_labelled_span *spans, size_t count);

#endif
