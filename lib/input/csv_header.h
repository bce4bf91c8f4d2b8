// Finds the separator and the header of separated values, from their first lines.
#ifndef WP_INPUT_CSV_HEADER_H
#define WP_INPUT_CSV_HEADER_H

#include "input/csv.h"
#include "input/table.h"

typedef struct wp_csv_header {
    char separator;
    size_t title_rows; // Those above the header that are not blank.
    size_t lines;      // Before the first row of data.
    bool is_evident;   // Its shape shows that it is no row of data, whatever its words mean.
} wp_csv_header;

// It takes the file for quoted.
wp_csv_dialect wp_csv_dialect_of(const wp_table_options *options, char separator);

// Leaves the header, or else the first row, in `csv`. It has no fields if there are only blanks.
bool wp_csv_find_header(wp_text lines, const wp_table_options *options, wp_csv *csv,
                        wp_csv_header *header, wp_error *error);

// Whether text that starts so is plainly a table: most of its first rows have equally many fields.
bool wp_csv_probe(wp_text start, bool *is_table, wp_error *error);

#endif
