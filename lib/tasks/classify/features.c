#include "tasks/classify/features.h"

#include "encode/window.h"

#include <stdlib.h>
#include <string.h>

// A row's values are its labels, then these.
enum {
    IS_REAL_EXAMPLE,
    EXAMPLE_ID,
    OTHER_VALUE_COUNT,
};

const wp_column wp_example_id_column = {
    .name = "example_id",
    .origin = WP_FROM_VALUES,
    .type = WP_TYPE_INT64,
    .is_row_number = true,
    .filler = -1,
};

static size_t text_count(const wp_classify_shape *shape)
{
    return shape->is_pair ? 2 : 1;
}

static size_t value_count(const wp_classify_shape *shape)
{
    return shape->label_count + OTHER_VALUE_COUNT;
}

static size_t special_count(const wp_tokenizer *tokenizer, bool is_pair)
{
    return wp_template_length(wp_tokenizer_template(tokenizer, is_pair));
}

bool wp_classify_schema(const wp_classify_shape *shape, const wp_tokenizer *tokenizer,
                        wp_schema *schema, wp_error *error)
{
    size_t specials =
        wp_max(special_count(tokenizer, false), special_count(tokenizer, shape->is_pair));
    if (shape->max_seq_length < specials + text_count(shape)) {
        return wp_fail(error, WP_ERROR_ARGUMENT,
                       "--max_seq_length=%zu leaves no room for text beside %zu special tokens",
                       shape->max_seq_length, specials);
    }
    *schema = (wp_schema){
        .tokenizer = tokenizer,
        .max_seq_length = shape->max_seq_length,
        .columns =
            {
                WP_TOKEN_COLUMNS,
                {"label_ids", "labels", WP_FROM_VALUES, shape->label_type,
                 .count = shape->label_count > 1 || shape->is_vector ? shape->label_count : 0},
                {"is_real_example", .origin = WP_FROM_VALUES},
            },
    };
    return shape->doc_stride == 0 || wp_schema_add(schema, wp_example_id_column, error);
}

void wp_classify_rows_free(wp_classify_rows *rows)
{
    free(rows->texts);
    free(rows->values);
    free(rows->kept);
    free(rows->ends);
    wp_tokens_free(&rows->tokens);
    wp_label_list_free(&rows->labels);
}

wp_value *wp_classify_rows_add(wp_classify_rows *rows, const wp_text *texts, int64_t number,
                               wp_error *error)
{
    const wp_classify_shape *shape = rows->shape;
    size_t count = rows->count + 1;
    if (!WP_RESERVE(rows->texts, rows->text_capacity, count * text_count(shape), error) ||
        !WP_RESERVE(rows->values, rows->value_capacity, count * value_count(shape), error)) {
        return NULL;
    }
    memcpy(rows->texts + rows->count * text_count(shape), texts, text_count(shape) * sizeof *texts);
    wp_value *values = rows->values + rows->count * value_count(shape);
    values[shape->label_count + IS_REAL_EXAMPLE].integer = 1;
    values[shape->label_count + EXAMPLE_ID].integer = number;
    rows->count = count;
    return values;
}

bool wp_classify_rows_keep(wp_classify_rows *rows, const wp_cell *cells, wp_error *error)
{
    size_t width = rows->shape->kept_count;
    if (!WP_RESERVE(rows->kept, rows->kept_capacity, rows->count * width, error)) {
        return false;
    }
    for (size_t i = 0; i < width; i++) {
        rows->kept[(rows->count - 1) * width + i] = cells[i].text;
    }
    return true;
}

// Shortens the texts to what a record has room for, except for one that windows will cover.
static void fit(const wp_classify_shape *shape, const wp_tokenizer *tokenizer, size_t lengths[2])
{
    bool is_pair = lengths[1] > 0;
    size_t room = shape->max_seq_length - special_count(tokenizer, is_pair);
    if (lengths[0] + lengths[1] <= room) {
        return;
    }
    if (is_pair) {
        size_t second = lengths[1];
        wp_truncate_pair(wp_tokenizer_settings(tokenizer)->dialect, lengths, room);
        lengths[1] = shape->doc_stride == 0 ? lengths[1] : second;
    } else if (shape->doc_stride == 0) {
        lengths[0] = room;
    }
}

// Gives where the row's tokens start.
static size_t find_tokens(const wp_classify_rows *rows, size_t row, size_t lengths[2])
{
    const size_t *ends = rows->ends + row * text_count(rows->shape);
    size_t start = row == 0 ? 0 : ends[-1];
    lengths[0] = ends[0] - start;
    lengths[1] = rows->shape->is_pair ? ends[1] - ends[0] : 0;
    return start;
}

size_t wp_classify_rows_need(const wp_classify_rows *rows, size_t row,
                             const wp_tokenizer *tokenizer)
{
    size_t lengths[2];
    find_tokens(rows, row, lengths);
    size_t specials = special_count(tokenizer, lengths[1] > 0);
    if (rows->shape->doc_stride == 0) {
        return specials + lengths[0] + lengths[1];
    }
    // Only the first text of a pair can lose tokens, and only while it has over half of the room.
    return specials + (lengths[1] > 0 ? lengths[0] + wp_min(lengths[0], lengths[1]) : 0);
}

// As in run_classifier.py, a second text without tokens makes the row a single text.
static bool add_sample(const wp_classify_rows *rows, size_t row, wp_samples *samples,
                       wp_error *error)
{
    const wp_classify_shape *shape = rows->shape;
    size_t lengths[2];
    size_t start = find_tokens(rows, row, lengths);
    size_t second_start = start + lengths[0];
    size_t whole = lengths[0] + lengths[1];
    wp_sample sample = {
        .is_pair = lengths[1] > 0,
        .step = shape->doc_stride,
        .values = rows->values + row * value_count(shape),
        .strings = shape->kept_count > 0 ? rows->kept + row * shape->kept_count : NULL,
    };
    fit(shape, samples->schema->tokenizer, lengths);
    samples->tally.truncated += lengths[0] + lengths[1] < whole;
    const int32_t *ids = rows->tokens.ids;
    return wp_samples_store(samples, start == 0 ? ids : ids + start, lengths[0], &sample.first,
                            error) &&
           (!sample.is_pair ||
            wp_samples_store(samples, ids + second_start, lengths[1], &sample.second, error)) &&
           wp_samples_add(samples, &sample, error);
}

bool wp_classify_rows_tokenize(wp_classify_rows *rows, wp_encoder *encoder, wp_error *error)
{
    size_t texts = rows->count * text_count(rows->shape);
    rows->tokens.count = 0;
    return WP_RESERVE(rows->ends, rows->end_capacity, texts, error) &&
           wp_tokenize(encoder, rows->texts, texts, &rows->tokens, rows->ends, error);
}

bool wp_classify_rows_convert(wp_classify_rows *rows, wp_encoder *encoder, wp_samples *samples,
                              wp_error *error)
{
    bool ok = wp_classify_rows_tokenize(rows, encoder, error);
    size_t count = rows->count;
    rows->count = 0;
    for (size_t row = 0; ok && row < count; row++) {
        ok = add_sample(rows, row, samples, error);
    }
    return ok;
}
