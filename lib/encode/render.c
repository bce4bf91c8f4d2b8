#include "encode/render.h"

#include "base/options.h"

bool wp_tensors_read(const wp_tensors *given, size_t rows, size_t columns, wp_tensors *tensors,
                     wp_error *error)
{
    if (!wp_options_copy(tensors, sizeof *tensors, given, error)) {
        return false;
    }
    if ((unsigned)tensors->type > WP_INT64) {
        return wp_fail(error, WP_ERROR_ARGUMENT, "the tensors' type is not WP_INT32 or WP_INT64");
    }
    if (tensors->rows < rows || (rows > 0 && tensors->columns < columns)) {
        return wp_fail(error, WP_ERROR_BUFFER_TOO_SMALL,
                       "the tensors have %zu rows of %zu, but the result has %zu rows of %zu",
                       tensors->rows, tensors->columns, rows, columns);
    }
    return true;
}

// A position in one tensor, of either integer type.
typedef struct cursor {
    char *at;
    bool is_wide;
} cursor;

static cursor cursor_at(const wp_tensors *tensors, void *tensor, size_t index)
{
    bool is_wide = tensors->type == WP_INT64;
    return (cursor){(char *)tensor + index * (is_wide ? sizeof(int64_t) : sizeof(int32_t)),
                    is_wide};
}

static inline void repeat(cursor *to, int32_t value, size_t count)
{
    if (to->is_wide) {
        int64_t *items = (int64_t *)to->at;
        for (size_t i = 0; i < count; i++) {
            items[i] = value;
        }
        to->at += count * sizeof *items;
    } else {
        int32_t *items = (int32_t *)to->at;
        for (size_t i = 0; i < count; i++) {
            items[i] = value;
        }
        to->at += count * sizeof *items;
    }
}

static inline void copy(cursor *to, const int32_t *values, size_t count)
{
    if (to->is_wide) {
        int64_t *items = (int64_t *)to->at;
        for (size_t i = 0; i < count; i++) {
            items[i] = values[i];
        }
        to->at += count * sizeof *items;
    } else {
        int32_t *items = (int32_t *)to->at;
        for (size_t i = 0; i < count; i++) {
            items[i] = values[i];
        }
        to->at += count * sizeof *items;
    }
}

// Compiled once for each field, which leaves straight code.
static inline __attribute__((always_inline)) void put_field(const wp_renderer *self, wp_field field,
                                                            void *tensor, const wp_layout *layout,
                                                            const wp_row *row, size_t first_cell)
{
    if (tensor == NULL) {
        return;
    }
    size_t width = field == WP_FIELD_OFFSETS ? 2 : 1;
    cursor to = cursor_at(self->tensors, tensor, width * first_cell);
#pragma GCC unroll 7
    for (wp_part part = 0; part < WP_PART_COUNT; part++) {
        wp_run run = wp_row_run(self->tokens, row, layout, field, part);
        if (run.kind == WP_RUN_REPEAT) {
            repeat(&to, run.value, width * run.length);
        } else {
            copy(&to, run.values, width * run.length);
        }
    }
}

static void put_number(const wp_tensors *tensors, void *tensor, size_t index, size_t number)
{
    if (tensor != NULL && tensors->type == WP_INT64) {
        ((int64_t *)tensor)[index] = (int64_t)number;
    } else if (tensor != NULL) {
        ((int32_t *)tensor)[index] = (int32_t)number;
    }
}

// ---- The model's inputs for one text. Short runs of varying lengths mispredict the end of each
// loop, so here one loop, which is as long for every row, writes all three.

enum { STEP = 4 };
typedef int32_t four_values
    __attribute__((vector_size(STEP * sizeof(int32_t)), aligned(4), may_alias));

// No value is negative.
static inline void put_four(void *tensor, bool is_wide, size_t cell, four_values values)
{
    if (tensor != NULL && is_wide) {
        four_values *halves = (four_values *)((int64_t *)tensor + cell);
        halves[0] = (four_values){values[0], 0, values[1], 0};
        halves[1] = (four_values){values[2], 0, values[3], 0};
    } else if (tensor != NULL) {
        *(four_values *)((int32_t *)tensor + cell) = values;
    }
}

static bool is_plain_row(const wp_renderer *self, const wp_row *row, size_t width)
{
    return self->padding_side == WP_RIGHT && width > STEP && width <= INT32_MAX &&
           row->texts[1].length == 0 && wp_is_plain_template(row->layout);
}

static inline __attribute__((always_inline)) void
put_plain_row(const wp_renderer *self, const wp_row *row, wp_window cells, bool is_wide)
{
    const wp_tensors tensors = *self->tensors; // A copy, which no store can change.
    const int32_t *text = self->tokens->ids + row->texts[0].start;
    size_t count = row->texts[0].length;
    four_values padding = (four_values){0} + self->padding_id;
    for (size_t next = 1; next < cells.length; next += STEP) {
        size_t column = wp_min(next, cells.length - STEP); // The last step overlaps the one before.
        four_values are_inside = (four_values){0, 1, 2, 3} < (int32_t)(count + 2 - column);
        // Tokens have WP_TOKEN_OVERSHOOT more after their last.
        four_values ids = *(const four_values *)(text + wp_min(column - 1, count));
        size_t cell = cells.start + column;
        put_four(tensors.ids, is_wide, cell, (ids & are_inside) | (padding & ~are_inside));
        put_four(tensors.type_ids, is_wide, cell, (four_values){0});
        put_four(tensors.attention_mask, is_wide, cell, are_inside & 1);
    }
    const wp_specials *around = row->layout->specials;
    put_number(&tensors, tensors.ids, cells.start, (size_t)around[0].ids[0]);
    put_number(&tensors, tensors.ids, cells.start + 1 + count, (size_t)around[1].ids[0]);
    put_number(&tensors, tensors.type_ids, cells.start, 0);
    put_number(&tensors, tensors.attention_mask, cells.start, 1);
}

// ---- A whole row.

void wp_render_cells(const wp_renderer *renderer, const wp_row *row, size_t row_index,
                     wp_window cells)
{
    const wp_tensors *tensors = renderer->tensors;
    wp_layout layout = wp_row_layout(renderer, row, cells.length);
    if (!is_plain_row(renderer, row, cells.length)) {
        put_field(renderer, WP_FIELD_IDS, tensors->ids, &layout, row, cells.start);
        put_field(renderer, WP_FIELD_TYPE_IDS, tensors->type_ids, &layout, row, cells.start);
        put_field(renderer, WP_FIELD_MASK, tensors->attention_mask, &layout, row, cells.start);
    } else if (tensors->type == WP_INT64) {
        put_plain_row(renderer, row, cells, true);
    } else {
        put_plain_row(renderer, row, cells, false);
    }
    put_field(renderer, WP_FIELD_SEQUENCE_IDS, tensors->sequence_ids, &layout, row, cells.start);
    put_field(renderer, WP_FIELD_WORD_IDS, tensors->word_ids, &layout, row, cells.start);
    put_field(renderer, WP_FIELD_OFFSETS, tensors->offsets, &layout, row, cells.start);
    put_number(tensors, tensors->lengths, row_index, wp_row_length(row));
    put_number(tensors, tensors->input_indexes, row_index, row->input);
}

void wp_render_row(const wp_renderer *renderer, const wp_row *row, size_t row_index)
{
    size_t columns = renderer->tensors->columns;
    wp_render_cells(renderer, row, row_index, (wp_window){row_index * columns, columns});
}
