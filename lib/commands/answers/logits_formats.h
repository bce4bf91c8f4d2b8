// What logits.c shares with the readers of each format.
#ifndef WP_COMMANDS_ANSWERS_LOGITS_FORMATS_H
#define WP_COMMANDS_ANSWERS_LOGITS_FORMATS_H

#include "base/text.h"
#include "commands/answers/logits.h"
#include "output/npy.h"

typedef struct wp_logits_entry {
    int64_t id;     // Without one, its record's number.
    uint64_t place; // Among the stored rows.
    uint32_t length;
    bool is_taken;
} wp_logits_entry;

static inline bool wp_names_logits_id(wp_text name)
{
    return wp_text_is(name, "unique_id") || wp_text_is(name, "unique_ids");
}

static inline size_t wp_logits_part_count(const wp_logits_form *form)
{
    return form->parts[1] != NULL ? 2 : 1;
}

// The number of the part that has this name, or WP_MAX_LOGITS_PARTS.
static inline size_t wp_logits_part_named(const wp_logits_form *form, wp_text name)
{
    for (size_t part = 0; part < wp_logits_part_count(form); part++) {
        if (wp_text_is(name, form->parts[part])) {
            return part;
        }
    }
    return WP_MAX_LOGITS_PARTS;
}

// These two count numbers.
static inline size_t wp_logits_part_size(const wp_logits_form *form)
{
    return wp_max(form->positions, 1) * wp_max(form->classes, 1);
}

static inline size_t wp_logits_row_size(const wp_logits_form *form)
{
    return wp_logits_part_count(form) * wp_logits_part_size(form);
}

static inline bool wp_logits_length_fits(const wp_logits_form *form, uint64_t length)
{
    return length == form->positions ||
           (form->is_unpadded && length > 0 && length < form->positions);
}

// A .npy array that holds all the parts of each row, or one of them.
typedef struct wp_logits_array {
    wp_source *source;
    size_t parts;

    // The rest starts as zero.
    wp_npy_array header;
    size_t length; // Positions in a row.
    uint64_t rows_read;
    void *raw; // One part of one row.
} wp_logits_array;

// Free `raw` whatever the outcome.
bool wp_logits_array_open(wp_logits_array *array, const wp_logits_form *form, wp_error *error);

// It fills in only the first `wanted` numbers of each part.
bool wp_logits_array_read(wp_logits_array *array, const wp_logits_form *form, size_t wanted,
                          double *row, wp_error *error);

// Each adds a file's rows to those stored. Only the last takes over its source.
bool wp_logits_store_npy(wp_logits_file *file, wp_source *source, wp_error *error);
bool wp_logits_store_npz(wp_logits_file *file, wp_source *source, wp_error *error);
bool wp_logits_store_json(wp_logits_file *file, wp_source *source, wp_error *error);

#endif
