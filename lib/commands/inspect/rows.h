// A line of JSON or a row of an array or a table, as the tf.train.Example that would hold the same.
#ifndef WP_COMMANDS_INSPECT_ROWS_H
#define WP_COMMANDS_INSPECT_ROWS_H

#include "input/table.h"
#include "json/parser.h"
#include "output/npy.h"

#include <wordpiece/record.h>

// Start from zero. An Example is valid until the next is made.
typedef struct wp_row_translator {
    wp_record_codec *codec;
    wp_json json;
    wp_buffer values; // Of one feature.
    wp_buffer example;
} wp_row_translator;

void wp_row_translator_free(wp_row_translator *translator);

// A member that is neither numbers nor strings becomes its JSON, as bytes.
bool wp_translate_json(wp_row_translator *translator, wp_text line, wp_place place,
                       wp_text *example, wp_error *error);

// There is a cell for each of the table's columns. One that is null is left out.
bool wp_translate_cells(wp_row_translator *translator, const wp_table *table, const wp_cell *cells,
                        wp_text *example, wp_error *error);

// The type is an integer or WP_TYPE_FLOAT32.
bool wp_translate_array(wp_row_translator *translator, wp_text name, wp_number_type type,
                        wp_text row, wp_text *example, wp_error *error);

#endif
