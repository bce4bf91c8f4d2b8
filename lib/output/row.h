// One window of a stored sample: all that a record holds, in no format yet.
#ifndef WP_OUTPUT_ROW_H
#define WP_OUTPUT_ROW_H

#include "encode/layout.h"
#include "output/samples.h"
#include "qa/windows.h"
#include "storage/scratch.h"

#include <string.h>

// The bytes of stored samples: first those in memory, then those in a file, if there is one.
typedef struct wp_sample_store {
    wp_text memory;
    wp_scratch *spilled;
    const wp_sample_entry *shuffled_end; // After the last entry. NULL if they are in order.
} wp_sample_store;

// Asks the cache for the samples that follow `next`, since a shuffle scatters them over memory.
void wp_sample_store_prefetch(const wp_sample_store *store, const wp_sample_entry *next);

typedef struct wp_output_row_text {
    wp_text varints;
    size_t length; // In tokens.
} wp_output_row_text;

typedef struct wp_output_row {
    const wp_template *layout; // NULL in a row that only fills a batch.
    int32_t padding_id;
    wp_output_row_text texts[2];
    size_t length;      // In tokens, without padding.
    size_t last_start;  // The position of the last text,
    size_t last_length; // and its length.
    size_t window;      // Of its sample, from 0.
    int64_t number;
    wp_answer_columns answer;
    const char *values;    // wp_value, not aligned.
    wp_text strings;       // As they are stored.
    const char *token_map; // int32_t, not aligned. It may be NULL.
} wp_output_row;

static inline int32_t wp_token_map_entry(const char *token_map, size_t index)
{
    int32_t entry = 0;
    memcpy(&entry, token_map + index * sizeof entry, sizeof entry);
    return entry;
}

// For a record of `width` tokens.
static inline wp_layout wp_output_row_layout(const wp_output_row *row, size_t width)
{
    return (wp_layout){
        .specials = row->layout,
        .lengths = {row->texts[0].length, row->texts[1].length},
        .type_ids = {row->layout->text_type_ids[0], row->layout->text_type_ids[1]},
        .padding = {[WP_RIGHT] = width - row->length},
        .padding_id = row->padding_id,
    };
}

typedef struct wp_output_row_reader {
    const wp_template *layouts[2]; // For a single text and for a pair.
    int32_t padding_id;
    size_t values_size;
    wp_buffer copies[4]; // Of the two texts, the values with the strings, and the token map, if not
                         // in memory.
} wp_output_row_reader;

void wp_output_row_reader_init(wp_output_row_reader *reader, const wp_schema *schema);
void wp_output_row_reader_free(wp_output_row_reader *reader);

// A window of the sample at `at`, but for its number. The row is valid until the next call.
bool wp_output_row_read(wp_output_row_reader *reader, const wp_sample_store *store, uint64_t at,
                        size_t index, wp_output_row *row, wp_error *error);

// How many values one of the schema's columns has in this row.
static inline size_t wp_output_row_width(const wp_output_row *row, const wp_schema *schema,
                                         const wp_column *column)
{
    if (!schema->is_unpadded || !wp_column_is_sequence(column)) {
        return wp_column_width(schema, column);
    }
    return row->layout != NULL ? row->length : 1; // Few collators can pad an empty list.
}

// What a WP_FROM_TOKEN_MAP or WP_FROM_TOKEN_LABELS column has outside the last text.
static inline int32_t wp_value_outside_text(const wp_column *column)
{
    return column->origin == WP_FROM_TOKEN_LABELS ? (int32_t)column->filler : -1;
}

// The value of a WP_FROM_STRING column.
wp_text wp_output_row_string(const wp_output_row *row, const wp_schema *schema,
                             const wp_column *column);

// Gives the wp_output_row_width values of any other column.
void wp_output_row_column(const wp_output_row *row, const wp_schema *schema,
                          const wp_column *column, wp_value *values);

#endif
