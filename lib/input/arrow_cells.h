// From Arrow's types and values to the cells of a table.
#ifndef WP_INPUT_ARROW_CELLS_H
#define WP_INPUT_ARROW_CELLS_H

#include "base/arrow.h"
#include "input/table.h"

typedef enum wp_arrow_kind {
    WP_ARROW_OTHER, // Such as a date. It cannot be read.
    WP_ARROW_NULL,
    WP_ARROW_BOOLEAN,
    WP_ARROW_SIGNED,
    WP_ARROW_UNSIGNED,
    WP_ARROW_FLOAT,
    WP_ARROW_TEXT, // Strings, or bytes that must be UTF-8.
    WP_ARROW_VIEWED_TEXT,
    WP_ARROW_LIST,
    WP_ARROW_FIXED_LIST,
    WP_ARROW_STRUCT,
} wp_arrow_kind;

// An ArrowSchema, decoded once. It borrows the names.
typedef struct wp_arrow_type {
    const char *name;
    wp_arrow_kind kind;
    size_t size;        // Of a number or an offset, in bytes, or of a fixed list, in items.
    bool is_dictionary; // The values are indexes into the only child.
    struct wp_arrow_type *children;
    size_t child_count;
    const struct wp_arrow_type *parent;
    wp_strings class_names; // If there are any, an integer stands for one, and -1 for null.
} wp_arrow_type;

// Start from zero. The type must not move. Free it whatever the outcome.
bool wp_arrow_type_init(wp_arrow_type *type, const struct ArrowSchema *schema, wp_error *error);
void wp_arrow_type_free(wp_arrow_type *type);

bool wp_arrow_type_matches(const wp_arrow_type *type, const struct ArrowSchema *schema);

// Whether it has no part that is WP_ARROW_OTHER.
bool wp_arrow_type_is_readable(const wp_arrow_type *type);

// What its cells are, unless they are null.
wp_cell_kind wp_arrow_cell_kind(const wp_arrow_type *type);

// Whether the array has the buffers and the children of the type. The calls below rely on that.
bool wp_arrow_is_well_formed(const wp_arrow_type *type, const struct ArrowArray *array);

typedef struct wp_arrow_value {
    const wp_arrow_type *type;
    const struct ArrowArray *array;
    size_t index;
} wp_arrow_value;

// The member of a struct.
static inline wp_arrow_value wp_arrow_member(wp_arrow_value value, size_t child)
{
    return (wp_arrow_value){&value.type->children[child], value.array->children[child],
                            (size_t)value.array->offset + value.index};
}

// Roughly, how many bytes its cell takes.
size_t wp_arrow_value_size(wp_arrow_value value);

// A text is borrowed from the array. Any other cell is appended to `spelled`, and has its length
// but no data, since that buffer may still move. Errors have no place.
bool wp_arrow_read_cell(wp_arrow_value value, wp_buffer *spelled, wp_cell *cell, wp_error *error);

#endif
