// Separated values in memory: RFC 4180 with any separator, or without quoting. Rows end in LF or
// CRLF, and may start with a BOM, as where files were joined.
#ifndef WP_INPUT_CSV_H
#define WP_INPUT_CSV_H

#include "base/buffer.h"
#include "base/place.h"

#define WP_ESCAPE_HINT "; if a backslash escapes quotes here, give --escape_char='\\'"

typedef struct wp_csv_dialect {
    char separator;
    bool quoted; // A quote encloses a field that it starts, also after spaces. Any other is text.
    char quote;
    char escape; // Makes a quote, a separator, a line break or itself text. 0 for none.
} wp_csv_dialect;

// Start from zero. One parser can take many texts in turn.
typedef struct wp_csv {
    wp_csv_dialect dialect;
    wp_text text;
    wp_place origin;
    size_t at;   // Where the next row starts,
    size_t line; // and on which line.
    // The latest row. What its fields point to stays valid until the next wp_csv_start.
    wp_text *fields;
    size_t count;
    size_t capacity;
    bool follows_bom;
    bool has_quoted_field;
    wp_buffer unquoted;
} wp_csv;

void wp_csv_start(wp_csv *csv, wp_csv_dialect dialect, wp_text text, wp_place origin);
void wp_csv_free(wp_csv *csv);

static inline bool wp_csv_has_row(const wp_csv *csv)
{
    return csv->at < csv->text.length;
}

// Reads the next row, which has at least one field. After a failure it can be read again.
bool wp_csv_row(wp_csv *csv, wp_error *error);

// How many fields the row has up to the last that is not blank.
size_t wp_csv_filled_count(const wp_csv *csv);

// A wp_block_cutter for whole rows. Its context is a wp_csv_dialect. Blank rows stay with the row
// below them, so that only a file's last block can end in one.
size_t wp_cut_after_row(const void *dialect, wp_text text);

// Finds the first quote that a CSV writer would not have written. Start from zero but for
// `separator`.
typedef struct wp_quote_check {
    char separator;
    bool has_fault; // While `is_inside`, the next block may still close the field.
    bool is_inside;
    bool has_escaped_quote; // The field at fault is quoted, and holds \".
    wp_place place;         // Of the fault.
} wp_quote_check;

// Takes the next whole lines of a file. Returns false once the fault is certain.
bool wp_quote_check_add(wp_quote_check *check, wp_text lines, wp_place origin);

// Fails for the quote at `place`, which opens a field and does not close it properly.
bool wp_fail_open_quote(wp_place place, bool has_escaped_quote, wp_error *error);

#endif
