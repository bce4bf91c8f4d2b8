// What a file's bytes say about its encoding.
#ifndef WP_INPUT_ENCODING_H
#define WP_INPUT_ENCODING_H

#include "base/place.h"

// The address tells a guess from the same name given by the user.
extern const char WP_UTF_8[];
extern const char WP_WINDOWS_1252[];

// Returns the size of the BOM that the text starts with, or 0. Only a BOM sets `*encoding`.
size_t wp_read_bom(wp_text start, const char **encoding);

// The bytes taken as UTF-8. Start from zero, but for the place.
typedef struct wp_byte_counts {
    uint64_t all;
    uint64_t non_ascii;
    uint64_t sequences; // Valid ones, of more than one byte.
    uint64_t invalid;
    uint8_t first_invalid;
    wp_place place; // Of the first invalid byte, or else of the end.
} wp_byte_counts;

void wp_byte_counts_add_valid(wp_byte_counts *counts, wp_text text);

// Returns how much it counted. Unless the text `is_last`, that leaves out a few bytes at the end
// which the next ones may complete.
size_t wp_byte_counts_add(wp_byte_counts *counts, wp_text text, bool is_last);

// The rule for a file without a BOM or --encoding. It fails if neither of the two above fits.
bool wp_guess_encoding(const wp_byte_counts *counts, const char **encoding, wp_error *error);

#endif
