// What each record of a split holds.
#ifndef WP_OUTPUT_SCHEMA_H
#define WP_OUTPUT_SCHEMA_H

#include "base/buffer.h"
#include "model/template.h"
#include "output/npy.h"

typedef enum wp_origin {
    // max_seq_length values each.
    WP_FROM_IDS,
    WP_FROM_MASK,
    WP_FROM_TYPE_IDS,
    WP_FROM_TOKEN_MAP, // The sample's, and -1 outside its last text.
    // One value each.
    WP_FROM_NUMBER,       // The record's place in the split, from the schema's `first_number`.
    WP_FROM_ANSWER_START, // Positions in the record, or 0 if it does not hold the whole answer.
    WP_FROM_ANSWER_END,
    // `count` values.
    WP_FROM_VALUES,
} wp_origin;

typedef struct wp_column {
    const char *name;
    const char *huggingface_name; // NULL if it is the same.
    wp_origin origin;
    wp_number_type type; // In npy. A TFRecord has only int64 and float.
    size_t count;        // For WP_FROM_VALUES. 0 is a scalar, and any other count a vector.
    bool adds_window;    // For a scalar WP_FROM_VALUES: it grows by 1 with each window of a sample.
    int64_t filler;      // Its value in the records that --pad_to_batch adds.
} wp_column;

// The three features that every BERT trainer reads, for a table of columns.
#define WP_TOKEN_COLUMNS                                                                           \
    {.name = "input_ids", .origin = WP_FROM_IDS},                                                  \
        {.name = "input_mask", .huggingface_name = "attention_mask", .origin = WP_FROM_MASK},      \
    {                                                                                              \
        .name = "segment_ids", .huggingface_name = "token_type_ids", .origin = WP_FROM_TYPE_IDS    \
    }

enum { WP_MAX_COLUMNS = 12 };

typedef struct wp_schema {
    const wp_tokenizer *tokenizer; // For its template, padding and unknown token.
    size_t max_seq_length;
    int64_t first_number;
    wp_column columns[WP_MAX_COLUMNS]; // Up to the first without a name.
} wp_schema;

static inline size_t wp_schema_column_count(const wp_schema *schema)
{
    size_t count = 0;
    while (count < WP_MAX_COLUMNS && schema->columns[count].name != NULL) {
        count++;
    }
    return count;
}

static inline void wp_schema_use_huggingface_names(wp_schema *schema)
{
    for (size_t i = 0; i < WP_MAX_COLUMNS; i++) {
        if (schema->columns[i].huggingface_name != NULL) {
            schema->columns[i].name = schema->columns[i].huggingface_name;
        }
    }
}

static inline bool wp_column_is_sequence(const wp_column *column)
{
    return column->origin <= WP_FROM_TOKEN_MAP;
}

static inline bool wp_column_is_scalar(const wp_column *column)
{
    return !wp_column_is_sequence(column) && column->count == 0;
}

// How many values it has in each record.
static inline size_t wp_column_width(const wp_schema *schema, const wp_column *column)
{
    return wp_column_is_sequence(column) ? schema->max_seq_length : wp_max(column->count, 1);
}

// How many values each sample brings.
static inline size_t wp_schema_value_count(const wp_schema *schema)
{
    size_t count = 0;
    for (size_t i = 0; i < WP_MAX_COLUMNS && schema->columns[i].name != NULL; i++) {
        if (schema->columns[i].origin == WP_FROM_VALUES) {
            count += wp_column_width(schema, &schema->columns[i]);
        }
    }
    return count;
}

#endif
