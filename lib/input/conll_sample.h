// What the first lines of a file with a word on each have in their columns. conll_layout.c draws
// the conclusions.
#ifndef WP_INPUT_CONLL_SAMPLE_H
#define WP_INPUT_CONLL_SAMPLE_H

#include "input/conll_lines.h"
#include "input/table.h"

// Visits the lines that may be words, and passes over those that may be comments. Start from zero
// but for the first two fields.
typedef struct wp_conll_cursor {
    wp_conll_dialect dialect;
    wp_text rest;
    wp_text line;
    size_t number; // Of the line, from 1.
    bool follows_blank;
    wp_text fields[WP_CONLL_MOST_FIELDS]; // Without quotes or blanks around them.
    size_t count;
} wp_conll_cursor;

bool wp_conll_next(wp_conll_cursor *cursor);

typedef struct wp_conll_sample {
    wp_text text;
    wp_conll_dialect dialect;
    size_t lines;       // That the cursor visits,
    size_t field_count; // the fields that most of them have,
    size_t usual_lines; // and how many those are.
} wp_conll_sample;

// Takes the first lines of `start`, and finds their dialect where the options leave it open.
wp_conll_sample wp_conll_sample_of(wp_text start, const wp_table_options *options);

// Such as O, NN, B-geo or 7, and unlike most words and punctuation.
bool wp_conll_looks_like_tag(wp_text field);

// Each count is one of values.
typedef struct wp_conll_column {
    uint32_t values;
    uint32_t entity_tags;
    uint32_t positioned; // Entity tags other than O.
    uint32_t tag_shaped;
    uint32_t words;    // That start with a letter.
    uint32_t spaced;   // That have a space inside.
    uint32_t digits;   // That have nothing else.
    uint32_t serials;  // That end in a digit, as "Sentence: 7" does, or are empty.
    uint32_t changes;  // That are not empty, and differ from the latest such.
    uint32_t rises;    // Those of the changes that, as digits, are a greater number.
    uint32_t distinct; // Too few where hashes collide, so it suits small counts only.
    bool has_noun_phrases;
    wp_text latest;
    uint64_t hashes[16];
} wp_conll_column;

// Counts the lines below the one numbered `after`, into as many zeroed columns as most lines have.
// Returns how often blank lines part them.
size_t wp_conll_count_columns(const wp_conll_sample *sample, size_t after,
                              wp_conll_column *columns);

#endif
