// What each record of a split holds.
#ifndef WP_OUTPUT_SCHEMA_H
#define WP_OUTPUT_SCHEMA_H

#include "base/buffer.h"
#include "model/template.h"
#include "output/npy.h"

typedef enum wp_origin {
    // A value for each token, and for the padding.
    WP_FROM_IDS,
    WP_FROM_MASK,
    WP_FROM_TYPE_IDS,
    WP_FROM_TOKEN_MAP,    // The sample's `token_map`, and -1 outside its last text.
    WP_FROM_TOKEN_LABELS, // The same, but with the column's `filler` outside.
    // One value each.
    WP_FROM_NUMBER,       // The record's place in the split, from the schema's `first_number`.
    WP_FROM_ANSWER_START, // Positions in the record, or 0 if it does not hold the whole answer.
    WP_FROM_ANSWER_END,
    WP_FROM_STRING, // One of the sample's `strings`. It is empty in a record that fills a batch.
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
    bool is_row_number;  // For a scalar WP_FROM_VALUES: it counts the rows of the input, from 0.
    int64_t filler;      // Its value in the records that --pad_to_batch adds.
} wp_column;

// The three features that every BERT trainer reads, for a table of columns.
#define WP_TOKEN_COLUMNS                                                                           \
    {.name = "input_ids", .origin = WP_FROM_IDS}, {.name = "input_mask", .origin = WP_FROM_MASK},  \
    {                                                                                              \
        .name = "segment_ids", .origin = WP_FROM_TYPE_IDS                                          \
    }

enum { WP_MAX_COLUMNS = 40 };

typedef struct wp_schema {
    const wp_tokenizer *tokenizer; // For its template, padding and unknown token.
    const bool *continues_word;    // By id, if such tokens are to be counted. The driver sets it.
    size_t max_seq_length;
    bool is_unpadded;    // Sequences end with their last token. The driver sets it.
    bool pads_with_zero; // Even if the padding token has another id.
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

// The values of --names.
typedef enum wp_output_names {
    WP_NAMES_BERT,
    WP_NAMES_HUGGINGFACE,
    WP_NAMES_KERAS,
    WP_NAMES_MODEL_GARDEN,
    WP_NAMES_COUNT,
} wp_output_names;

#define WP_NAMES_CHOICES "bert|huggingface|keras|model_garden"

// As --names spells it.
const char *wp_names_choice(wp_output_names names);

// For WP_FROM_IDS, WP_FROM_MASK or WP_FROM_TYPE_IDS.
const char *wp_token_feature_name(wp_output_names names, wp_origin origin);

void wp_schema_use_names(wp_schema *schema, wp_output_names names);

bool wp_schema_has(const wp_schema *schema, const char *name);
bool wp_schema_add(wp_schema *schema, wp_column column, wp_error *error);

// Adds a WP_FROM_STRING column. It borrows the name, which may be the user's.
bool wp_schema_add_string(wp_schema *schema, const char *name, wp_error *error);

// Fails if two columns have the same name.
bool wp_schema_check_names(const wp_schema *schema, wp_error *error);

static inline bool wp_column_is_sequence(const wp_column *column)
{
    return column->origin <= WP_FROM_TOKEN_LABELS;
}

static inline bool wp_column_is_scalar(const wp_column *column)
{
    return !wp_column_is_sequence(column) && column->count == 0;
}

// How many values it has in each padded record.
static inline size_t wp_column_width(const wp_schema *schema, const wp_column *column)
{
    return wp_column_is_sequence(column) ? schema->max_seq_length : wp_max(column->count, 1);
}

// How many of a sample's values belong to the columns before this one.
static inline size_t wp_schema_values_before(const wp_schema *schema, const wp_column *column)
{
    size_t count = 0;
    for (const wp_column *earlier = schema->columns; earlier < column; earlier++) {
        count += earlier->origin == WP_FROM_VALUES ? wp_column_width(schema, earlier) : 0;
    }
    return count;
}

// How many values each sample brings.
static inline size_t wp_schema_value_count(const wp_schema *schema)
{
    return wp_schema_values_before(schema, schema->columns + wp_schema_column_count(schema));
}

// How many strings each sample brings.
static inline size_t wp_schema_string_count(const wp_schema *schema)
{
    size_t count = 0;
    for (size_t i = 0; i < WP_MAX_COLUMNS && schema->columns[i].name != NULL; i++) {
        count += schema->columns[i].origin == WP_FROM_STRING;
    }
    return count;
}

#endif
