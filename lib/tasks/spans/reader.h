// Reads the labelled spans of a text, in the shapes that annotation tools write.
#ifndef WP_TASKS_SPANS_READER_H
#define WP_TASKS_SPANS_READER_H

#include "json/parser.h"

typedef struct wp_labelled_span {
    int64_t start; // As the tool counted.
    int64_t end;
    wp_text label;  // Stripped, not empty, and without B- or I-.
    bool continues; // The label had I-.
    wp_text text;   // What the tool says is there. It may be empty.
} wp_labelled_span;

// Start from zero. One list can take many rows in turn.
typedef struct wp_span_list {
    wp_labelled_span *items;
    size_t count;
    size_t capacity;
    size_t annotations; // Label Studio has one for each annotator. The spans are the first's.
} wp_span_list;

// Replaces the list with the spans of the parser's next value. They point to the parser's strings.
// Errors have no place.
bool wp_read_spans(wp_json *json, wp_span_list *spans);

#endif
