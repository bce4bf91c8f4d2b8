#include "output/row.h"

#include "base/cpu.h"

#include <string.h>

void wp_output_row_reader_init(wp_output_row_reader *reader, const wp_schema *schema)
{
    *reader = (wp_output_row_reader){
        .layouts = {wp_tokenizer_template(schema->tokenizer, false),
                    wp_tokenizer_template(schema->tokenizer, true)},
        .padding_id = schema->pads_with_zero ? 0 : wp_tokenizer_padding(schema->tokenizer),
        .values_size = wp_schema_value_count(schema) * sizeof(wp_value),
    };
}

void wp_output_row_reader_free(wp_output_row_reader *reader)
{
    for (size_t i = 0; i < WP_COUNT_OF(reader->copies); i++) {
        wp_buffer_free(&reader->copies[i]);
    }
}

static inline bool copy_out(const wp_sample_store *store, uint64_t at, void *data, size_t size,
                            wp_error *error)
{
    if (at < store->memory.length) {
        memcpy(data, store->memory.data + at, size);
        return true;
    }
    return wp_scratch_read(store->spilled, at - store->memory.length, data, size, error);
}

// Points `bytes`, whose length is given, into memory or at a copy.
static inline bool fetch(const wp_sample_store *store, uint64_t at, wp_buffer *copy, wp_text *bytes,
                         wp_error *error)
{
    if (bytes->length == 0 || at < store->memory.length) {
        bytes->data = bytes->length == 0 ? "" : store->memory.data + at;
        return true;
    }
    if (!wp_buffer_reserve(copy, bytes->length, error)) {
        return false;
    }
    bytes->data = copy->data;
    return copy_out(store, at, copy->data, bytes->length, error);
}

// A passage with its place in the store.
typedef struct stored_text {
    const wp_sample_store *store;
    uint64_t at;
    wp_passage passage;
} stored_text;

static bool find_token(stored_text text, size_t token, size_t *offset, wp_error *error)
{
    if (token == 0 || token == text.passage.length) {
        *offset = token == 0 ? 0 : text.passage.size;
        return true;
    }
    uint32_t mark = 0;
    size_t marks_before = token / WP_MARK_SPACING;
    uint64_t marks = text.at + text.passage.size;
    if (marks_before > 0 && !copy_out(text.store, marks + (marks_before - 1) * sizeof mark, &mark,
                                      sizeof mark, error)) {
        return false;
    }
    uint8_t bytes[WP_MARK_SPACING * WP_MAX_SMALL_VARINT];
    size_t size = wp_min(sizeof bytes, text.passage.size - mark);
    if (!copy_out(text.store, text.at + mark, bytes, size, error)) {
        return false;
    }
    size_t passed = 0;
    for (size_t left = token % WP_MARK_SPACING; left > 0 && passed < size; passed++) {
        left -= bytes[passed] < 0x80;
    }
    *offset = mark + passed;
    return true;
}

static bool read_text(stored_text text, wp_window window, wp_buffer *copy,
                      wp_output_row_text *result, wp_error *error)
{
    size_t start = 0;
    size_t end = text.passage.size;
    bool is_whole = window.length == text.passage.length;
    if (!is_whole && (!find_token(text, window.start, &start, error) ||
                      !find_token(text, window.start + window.length, &end, error))) {
        return false;
    }
    *result = (wp_output_row_text){.varints.length = end - start, .length = window.length};
    return fetch(text.store, text.at + start, copy, &result->varints, error);
}

bool wp_output_row_read(wp_output_row_reader *reader, const wp_sample_store *store, uint64_t at,
                        size_t index, wp_output_row *row, wp_error *error)
{
    wp_stored_sample sample;
    if (!copy_out(store, at, &sample, sizeof sample, error)) {
        return false;
    }
    const wp_template *layout = reader->layouts[sample.is_pair];
    wp_window window = wp_cutter_window(wp_stored_cutter(&sample), index);
    size_t fixed_length = sample.is_pair ? sample.texts[0].length : 0;
    *row = (wp_output_row){
        .layout = layout,
        .padding_id = reader->padding_id,
        .length = wp_template_length(layout) + fixed_length + window.length,
        .last_start = wp_text_column(layout, sample.is_pair, fixed_length),
        .last_length = window.length,
        .window = index,
    };
    if (sample.has_answer) {
        row->answer =
            wp_place_answer(window, row->last_start, sample.answer_start, sample.answer_end);
    }
    for (size_t i = 0; i < 2; i++) {
        stored_text text = {store, at - sample.texts[i].at, sample.texts[i]};
        wp_window part = i == sample.is_pair ? window : (wp_window){0, text.passage.length};
        if (!read_text(text, part, &reader->copies[i], &row->texts[i], error)) {
            return false;
        }
    }
    uint64_t values_at = at + sizeof sample;
    wp_text values = {.length = reader->values_size + sample.strings_size};
    uint64_t map_at = values_at + values.length + window.start * sizeof(int32_t);
    wp_text map = {.length = sample.has_token_map ? window.length * sizeof(int32_t) : 0};
    if (!fetch(store, values_at, &reader->copies[2], &values, error) ||
        !fetch(store, map_at, &reader->copies[3], &map, error)) {
        return false;
    }
    row->values = values.data;
    row->strings = (wp_text){values.data + reader->values_size, sample.strings_size};
    row->token_map = sample.has_token_map ? map.data : NULL;
    return true;
}

void wp_sample_store_prefetch(const wp_sample_store *store, const wp_sample_entry *next)
{
    enum {
        TEXTS_AHEAD = 3,
        SAMPLES_AHEAD = 8,
        MOST_TEXT = 8 * WP_CACHE_LINE, // Beyond that, the hardware sees the pattern.
    };
    if (store->shuffled_end == NULL || store->spilled != NULL ||
        store->shuffled_end - next <= SAMPLES_AHEAD || next[TEXTS_AHEAD].records == 0) {
        return;
    }
    const char *far = store->memory.data + next[SAMPLES_AHEAD].at;
    const char *near = store->memory.data + next[TEXTS_AHEAD].at;
    __builtin_prefetch(far);
    wp_stored_sample sample;
    memcpy(&sample, near, sizeof sample);
    for (size_t i = 0; i < 2; i++) {
        for (size_t at = 0; at < wp_min(sample.texts[i].size, MOST_TEXT); at += WP_CACHE_LINE) {
            __builtin_prefetch(near - sample.texts[i].at + at);
        }
    }
}

static wp_value *fill(wp_value *at, int64_t integer, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        at[i].integer = integer;
    }
    return at + count;
}

// Without a branch on the size of each id: every byte stores, and only a last byte advances.
static wp_value *unpack(wp_value *at, wp_text varints)
{
    uint32_t id = 0;
    uint32_t shift = 0;
    for (size_t i = 0; i < varints.length; i++) {
        uint32_t byte = (uint8_t)varints.data[i];
        uint32_t goes_on = byte >> 7;
        id |= (byte & 0x7F) << shift;
        at->integer = id;
        at += 1 - goes_on;
        id &= 0 - goes_on;
        shift = (shift + 7) & (0 - goes_on);
    }
    return at;
}

static inline __attribute__((always_inline)) void expand(const wp_output_row *row, wp_field field,
                                                         size_t width, wp_value *at)
{
    wp_layout layout = wp_output_row_layout(row, width);
#pragma GCC unroll 7
    for (wp_part part = 0; part < WP_PART_COUNT; part++) {
        wp_run run = wp_layout_run(&layout, field, part);
        if (run.kind == WP_RUN_TEXT) {
            at = unpack(at, row->texts[run.value].varints);
        } else if (run.kind == WP_RUN_REPEAT) {
            at = fill(at, run.value, run.length);
        } else {
            for (size_t i = 0; i < run.length; i++) {
                at = fill(at, run.values[i], 1);
            }
        }
    }
}

static void expand_token_map(const wp_output_row *row, int32_t outside, size_t width,
                             wp_value *values)
{
    fill(values, outside, width);
    for (size_t i = 0; row->token_map != NULL && i < row->last_length; i++) {
        values[row->last_start + i].integer = wp_token_map_entry(row->token_map, i);
    }
}

wp_text wp_output_row_string(const wp_output_row *row, const wp_schema *schema,
                             const wp_column *column)
{
    wp_text string = {"", 0};
    const char *next = row->strings.data;
    for (const wp_column *each = schema->columns; row->layout != NULL && each <= column; each++) {
        if (each->origin == WP_FROM_STRING) {
            uint32_t length = 0;
            memcpy(&length, next, sizeof length);
            string = (wp_text){next + sizeof length, length};
            next = string.data + length;
        }
    }
    return string;
}

void wp_output_row_column(const wp_output_row *row, const wp_schema *schema,
                          const wp_column *column, wp_value *values)
{
    size_t width = wp_output_row_width(row, schema, column);
    if (row->layout == NULL) {
        for (size_t i = 0; i < width; i++) {
            values[i] = column->type == WP_TYPE_FLOAT32 ? (wp_value){.real = (double)column->filler}
                                                        : (wp_value){.integer = column->filler};
        }
        return;
    }
    switch (column->origin) {
    case WP_FROM_IDS:
        expand(row, WP_FIELD_IDS, width, values);
        break;
    case WP_FROM_TYPE_IDS:
        expand(row, WP_FIELD_TYPE_IDS, width, values);
        break;
    case WP_FROM_MASK:
        fill(fill(values, 1, row->length), 0, width - row->length);
        break;
    case WP_FROM_TOKEN_MAP:
    case WP_FROM_TOKEN_LABELS:
        expand_token_map(row, wp_value_outside_text(column), width, values);
        break;
    case WP_FROM_STRING:
        break;
    case WP_FROM_NUMBER:
        values->integer = row->number;
        break;
    case WP_FROM_ANSWER_START:
        values->integer = row->answer.start;
        break;
    case WP_FROM_ANSWER_END:
        values->integer = row->answer.end;
        break;
    case WP_FROM_VALUES:
        memcpy(values, row->values + wp_schema_values_before(schema, column) * sizeof *values,
               width * sizeof *values);
        if (column->adds_window) {
            values->integer = (int64_t)((uint64_t)values->integer + row->window);
        }
        break;
    }
}
