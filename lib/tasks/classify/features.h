// Texts and labels to the samples of run_classifier.py. It knows nothing of files or jobs.
#ifndef WP_TASKS_CLASSIFY_FEATURES_H
#define WP_TASKS_CLASSIFY_FEATURES_H

#include "encode/tokens.h"
#include "input/table.h"
#include "output/samples.h"
#include "tasks/labels/label_list.h"

typedef struct wp_classify_shape {
    size_t max_seq_length;
    size_t doc_stride; // 0 truncates. Otherwise the last text is cut into windows.
    bool is_pair;
    size_t label_count; // At least 1. More make a vector,
    bool is_vector;     // and so does this.
    size_t kept_count;  // Strings, whose features the caller adds to the schema.
    wp_number_type label_type;
} wp_classify_shape;

// Windows have this feature. Any other schema may take it as its last number.
extern const wp_column wp_example_id_column;

// Fails if the length leaves no room for text. Errors name the flags.
bool wp_classify_schema(const wp_classify_shape *shape, const wp_tokenizer *tokenizer,
                        wp_schema *schema, wp_error *error);

// Rows on their way to samples. Start with `shape` set and the rest zero. One for each thread.
typedef struct wp_classify_rows {
    const wp_classify_shape *shape;
    size_t count;
    wp_text *texts;
    size_t text_capacity;
    wp_value *values;
    size_t value_capacity;
    wp_text *kept;
    size_t kept_capacity;
    size_t *ends;
    size_t end_capacity;
    wp_tokens tokens;
    wp_label_list labels; // For the caller, to read a row's.
} wp_classify_rows;

void wp_classify_rows_free(wp_classify_rows *rows);

// Takes one text or two, which it borrows. Windows carry `number`. It returns where the caller must
// put the row's labels, or NULL if it fails. To take the row back, lower `count`.
wp_value *wp_classify_rows_add(wp_classify_rows *rows, const wp_text *texts, int64_t number,
                               wp_error *error);

// Gives the latest row its kept cells, whose texts it borrows.
bool wp_classify_rows_keep(wp_classify_rows *rows, const wp_cell *cells, wp_error *error);

// For a caller that only measures. It tokenizes the rows, and then gives the least max_seq_length
// at which one loses no token.
bool wp_classify_rows_tokenize(wp_classify_rows *rows, wp_encoder *encoder, wp_error *error);
size_t wp_classify_rows_need(const wp_classify_rows *rows, size_t row,
                             const wp_tokenizer *tokenizer);

// Adds a sample for each row, counts the truncated ones, and empties `rows`.
bool wp_classify_rows_convert(wp_classify_rows *rows, wp_encoder *encoder, wp_samples *samples,
                              wp_error *error);

#endif
