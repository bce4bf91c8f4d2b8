// The one place that lays out a row. A row has seven parts, any of which may be empty:
//
//     padding  [CLS]  first text  [SEP]  second text  [SEP]  padding
//
// In each field, such as the ids or the mask, a part is one run of values. Tensors, records and
// printed lines differ only in how they write a run.
#ifndef WP_ENCODE_LAYOUT_H
#define WP_ENCODE_LAYOUT_H

#include "model/template.h"

#include <wordpiece/encoder.h>

typedef enum wp_part {
    WP_PART_LEFT_PADDING,
    WP_PART_BEFORE_FIRST,
    WP_PART_FIRST,
    WP_PART_AFTER_FIRST,
    WP_PART_SECOND,
    WP_PART_AFTER_SECOND,
    WP_PART_RIGHT_PADDING,
    WP_PART_COUNT,
} wp_part;

typedef enum wp_field {
    WP_FIELD_IDS,
    WP_FIELD_TYPE_IDS,
    WP_FIELD_MASK,
    WP_FIELD_SEQUENCE_IDS,
    WP_FIELD_WORD_IDS,
    WP_FIELD_OFFSETS,
} wp_field;

typedef struct wp_layout {
    const wp_template *specials;
    size_t lengths[2]; // Of the two texts.
    int32_t type_ids[2];
    size_t padding[2]; // By wp_side.
    int32_t padding_id;
} wp_layout;

typedef struct wp_run {
    enum { WP_RUN_REPEAT, WP_RUN_COPY, WP_RUN_TEXT } kind;
    size_t length;         // In tokens.
    int32_t value;         // The value to repeat, or which text's own values to write.
    const int32_t *values; // To copy.
} wp_run;

// Unroll the loop over the parts: with a constant field and part, no branch is left.
static inline __attribute__((always_inline)) wp_run wp_layout_run(const wp_layout *layout,
                                                                  wp_field field, wp_part part)
{
    int32_t outside_texts = field == WP_FIELD_SEQUENCE_IDS || field == WP_FIELD_WORD_IDS ? -1 : 0;
    if (part == WP_PART_LEFT_PADDING || part == WP_PART_RIGHT_PADDING) {
        size_t length = layout->padding[part == WP_PART_LEFT_PADDING ? WP_LEFT : WP_RIGHT];
        int32_t value = field == WP_FIELD_IDS ? layout->padding_id : outside_texts;
        return (wp_run){WP_RUN_REPEAT, length, .value = value};
    }
    if (part == WP_PART_FIRST || part == WP_PART_SECOND) {
        int32_t text = part == WP_PART_SECOND;
        if (field == WP_FIELD_TYPE_IDS || field == WP_FIELD_MASK) {
            int32_t value = field == WP_FIELD_MASK ? 1 : layout->type_ids[text];
            return (wp_run){WP_RUN_REPEAT, layout->lengths[text], .value = value};
        }
        return (wp_run){field == WP_FIELD_SEQUENCE_IDS ? WP_RUN_REPEAT : WP_RUN_TEXT,
                        layout->lengths[text], .value = text};
    }
    const wp_specials *specials = &layout->specials->specials[part / 2];
    if (field == WP_FIELD_IDS || field == WP_FIELD_TYPE_IDS) {
        return (wp_run){WP_RUN_COPY, specials->count,
                        .values = field == WP_FIELD_IDS ? specials->ids : specials->type_ids};
    }
    return (wp_run){WP_RUN_REPEAT, specials->count,
                    .value = field == WP_FIELD_MASK ? 1 : outside_texts};
}

// Whether it is like BERT's for one text: a special token on each side, and the type 0 throughout.
// That is what a server sees most, so it has short ways.
static inline bool wp_is_plain_template(const wp_template *layout)
{
    const wp_specials *around = layout->specials;
    return around[0].count == 1 && around[1].count == 1 && around[2].count == 0 &&
           (around[0].type_ids[0] | layout->text_type_ids[0] | around[1].type_ids[0]) == 0;
}

// The column at which text 0 or 1 starts, in a row that is padded on the right.
static inline size_t wp_text_column(const wp_template *layout, size_t text, size_t first_length)
{
    return layout->specials[0].count + (text == 1 ? first_length + layout->specials[1].count : 0);
}

#endif
