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
typedef struct pen {
    char *at;
    bool is_wide;
} pen;

static pen pen_at(const wp_tensors *tensors, void *tensor, size_t index)
{
    bool is_wide = tensors->type == WP_INT64;
    return (pen){(char *)tensor + index * (is_wide ? sizeof(int64_t) : sizeof(int32_t)), is_wide};
}

static inline void repeat(pen *to, int32_t value, size_t count)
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

static inline void copy(pen *to, const int32_t *values, size_t count)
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

typedef enum field { IDS, TYPE_IDS, ATTENTION_MASK, SEQUENCE_IDS, WORD_IDS, OFFSETS } field;

static inline __attribute__((always_inline)) void put_specials(pen *to, field which,
                                                               const wp_specials *specials)
{
    if (which == IDS || which == TYPE_IDS) {
        copy(to, which == IDS ? specials->ids : specials->type_ids, specials->count);
    } else if (which == OFFSETS) {
        repeat(to, 0, 2 * specials->count);
    } else {
        repeat(to, which == ATTENTION_MASK ? 1 : -1, specials->count);
    }
}

static inline __attribute__((always_inline)) void
put_text(pen *to, field which, const wp_tokens *tokens, const wp_row *row, int32_t text)
{
    wp_window window = row->texts[text];
    switch (which) {
    case IDS:
        copy(to, tokens->ids + window.start, window.length);
        break;
    case TYPE_IDS:
        repeat(to, row->type_ids[text], window.length);
        break;
    case ATTENTION_MASK:
        repeat(to, 1, window.length);
        break;
    case SEQUENCE_IDS:
        repeat(to, text, window.length);
        break;
    case WORD_IDS:
        copy(to, tokens->words + window.start, window.length);
        break;
    case OFFSETS:
        copy(to, (const int32_t *)(tokens->spans + window.start), 2 * window.length);
        break;
    }
}

// Compiled once for each field, which leaves straight code.
static inline __attribute__((always_inline)) void
put_field(const wp_renderer *self, field which, void *tensor, const wp_row *row, size_t row_index)
{
    if (tensor == NULL) {
        return;
    }
    size_t width = which == OFFSETS ? 2 : 1;
    size_t padding = width * (self->tensors->columns - wp_row_length(row));
    int32_t filler = which == SEQUENCE_IDS || which == WORD_IDS ? -1 : 0;
    filler = which == IDS ? self->padding_id : filler;

    pen to = pen_at(self->tensors, tensor, width * row_index * self->tensors->columns);
    repeat(&to, filler, self->padding_side == WP_LEFT ? padding : 0);
    put_specials(&to, which, &row->layout->specials[0]);
    put_text(&to, which, self->tokens, row, 0);
    put_specials(&to, which, &row->layout->specials[1]);
    put_text(&to, which, self->tokens, row, 1);
    put_specials(&to, which, &row->layout->specials[2]);
    repeat(&to, filler, self->padding_side == WP_LEFT ? 0 : padding);
}

static void put_number(const wp_tensors *tensors, void *tensor, size_t index, size_t number)
{
    if (tensor != NULL && tensors->type == WP_INT64) {
        ((int64_t *)tensor)[index] = (int64_t)number;
    } else if (tensor != NULL) {
        ((int32_t *)tensor)[index] = (int32_t)number;
    }
}

void wp_render_row(const wp_renderer *renderer, const wp_row *row, size_t row_index)
{
    const wp_tensors *tensors = renderer->tensors;
    put_field(renderer, IDS, tensors->ids, row, row_index);
    put_field(renderer, TYPE_IDS, tensors->type_ids, row, row_index);
    put_field(renderer, ATTENTION_MASK, tensors->attention_mask, row, row_index);
    put_field(renderer, SEQUENCE_IDS, tensors->sequence_ids, row, row_index);
    put_field(renderer, WORD_IDS, tensors->word_ids, row, row_index);
    put_field(renderer, OFFSETS, tensors->offsets, row, row_index);
    put_number(tensors, tensors->lengths, row_index, wp_row_length(row));
    put_number(tensors, tensors->input_indexes, row_index, row->input);
}
