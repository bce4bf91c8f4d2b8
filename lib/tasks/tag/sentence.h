// One example as its row gives it: words with a tag each, or a text with labelled spans.
#ifndef WP_TASKS_TAG_SENTENCE_H
#define WP_TASKS_TAG_SENTENCE_H

#include "input/table.h"
#include "tasks/spans/reader.h"

// The order of a selection. The kept columns come last.
enum {
    WP_WORDS_CELL,   // Or the text,
    WP_TAGS_CELL,    // and its spans.
    WP_VERDICT_CELL, // Prodigy's "answer".
    WP_FIRST_KEPT_CELL,
};

// The `layout` of a table.
typedef enum wp_sentence_layout {
    WP_WORDS_AND_TAGS,
    WP_TEXT_AND_SPANS,
    WP_TEXT_AND_ANNOTATIONS, // Label Studio's, in which a text may still be waiting for one.
} wp_sentence_layout;

typedef struct wp_sentence {
    bool is_text;
    const wp_text *words; // A text is the only one.
    size_t word_count;
    const size_t *lines; // Of each word. NULL if they share one.
    size_t first_word;   // Among those of a batch of CoNLL.
    const wp_text *tags; // Not stripped. There are none in a row to predict.
    size_t tag_count;
    wp_labelled_span *spans;
    size_t span_count;
    bool lacks_spans;       // It has not even an empty list of them.
    bool is_rejected;       // By its annotator, or not annotated yet. It has no spans.
    bool has_other_opinion; // Further annotations were left out.
} wp_sentence;

typedef struct wp_list_reader {
    wp_json json;
    wp_buffer translated;
    wp_text *items;
    size_t count;
    size_t capacity;
} wp_list_reader;

// Start from zero. A sentence is valid until the next is read.
typedef struct wp_sentence_reader {
    wp_list_reader lists[WP_TAGS_CELL + 1];
    wp_span_list spans;
} wp_sentence_reader;

void wp_sentence_reader_free(wp_sentence_reader *reader);

// A list is JSON, or as Python or NumPy prints it. Words and tags may also be a text with spaces
// between them. Errors have no place.
bool wp_sentence_read(wp_sentence_reader *reader, const wp_cell *cells, wp_sentence_layout layout,
                      wp_sentence *sentence, wp_error *error);

typedef struct wp_layout_search {
    bool is_found;
    wp_sentence_layout layout;
} wp_layout_search;

// Tells from a row's labels whether they are tags, spans or Label Studio's annotations. An empty
// cell shows nothing, and a malformed one only what precedes its fault. It fails only for lack of
// memory.
bool wp_search_layout(wp_sentence_reader *reader, wp_cell cell, bool may_be_tags,
                      wp_layout_search *search, wp_error *error);

#endif
