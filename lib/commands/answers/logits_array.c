// Logits as NumPy saves them: one array, or an archive of named ones.
#include "commands/answers/logits_formats.h"
#include "commands/answers/zip.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

// ---- An array

static bool is_integer(wp_number_type type)
{
    return type == WP_TYPE_INT32 || type == WP_TYPE_INT64;
}

static bool fail_for_shape(const wp_logits_array *array, const wp_logits_form *form,
                           wp_error *error)
{
    char classes[32] = "";
    if (form->classes > 0) {
        (void)snprintf(classes, sizeof classes, ", %zu", form->classes);
    }
    bool is_stacked = array->parts > 1;
    return wp_fail(error, WP_ERROR_DATA, "%s: the shape must be [records%s%s%s]%s",
                   array->source->name, is_stacked ? ", 2" : "",
                   form->positions > 0 ? ", length" : "", classes,
                   is_stacked ? ", as numpy.stack([start, end], axis=1) makes it" : "");
}

bool wp_logits_array_open(wp_logits_array *array, const wp_logits_form *form, wp_error *error)
{
    const char *name = array->source->name;
    const wp_npy_array *header = &array->header;
    if (!wp_npy_read_header(array->source, &array->header, error)) {
        return false;
    }
    size_t length_axis = array->parts > 1 ? 2 : 1;
    size_t rank = length_axis + (form->positions > 0) + (form->classes > 0);
    bool omits_lone_class = form->classes == 1 && header->rank == rank - 1;
    if ((header->rank != rank && !omits_lone_class) ||
        (array->parts > 1 && header->shape[1] != array->parts) ||
        (form->classes > 0 && !omits_lone_class && header->shape[rank - 1] != form->classes)) {
        return fail_for_shape(array, form, error);
    }
    uint64_t length = form->positions > 0 ? header->shape[length_axis] : 0;
    if (!wp_logits_length_fits(form, length)) {
        return wp_fail(error, WP_ERROR_DATA,
                       "%s: a row has %" PRIu64 " logits, but a record has %zu tokens", name,
                       length, form->positions);
    }
    if (is_integer(header->type)) {
        return wp_fail(error, WP_ERROR_DATA, "%s: logits must be floating-point, not %s", name,
                       wp_number_name(header->type));
    }
    array->length = (size_t)length;
    array->raw = calloc(wp_logits_part_size(form), sizeof(double));
    return array->raw != NULL || wp_fail_memory(error);
}

// IEEE 754 binary16: a sign, 5 bits of exponent and 10 of fraction.
static double from_half(uint16_t bits)
{
    int exponent = bits >> 10 & 0x1F;
    int fraction = bits & 0x3FF;
    double size = exponent == 0 ? ldexp(fraction, -24) : ldexp(0x400 + fraction, exponent - 25);
    if (exponent == 0x1F) {
        size = fraction == 0 ? INFINITY : NAN;
    }
    return bits >> 15 ? -size : size;
}

static double number_at(const void *numbers, wp_number_type type, size_t index)
{
    switch (type) {
    case WP_TYPE_FLOAT16:
        return from_half(((const uint16_t *)numbers)[index]);
    case WP_TYPE_FLOAT32:
        return ((const float *)numbers)[index];
    default:
        return ((const double *)numbers)[index];
    }
}

static bool read_values(wp_source *source, void *values, size_t size, uint64_t row, uint64_t rows,
                        wp_error *error)
{
    size_t count = 0;
    return wp_source_fill(source, values, size, &count, error) &&
           (count == size ||
            wp_fail(error, WP_ERROR_DATA, "%s is cut short after %" PRIu64 " of %" PRIu64 " rows",
                    source->name, row, rows));
}

bool wp_logits_array_read(wp_logits_array *array, const wp_logits_form *form, size_t wanted,
                          double *row, wp_error *error)
{
    wp_number_type type = array->header.type;
    size_t count = wp_max(array->length, 1) * wp_max(form->classes, 1);
    size_t size = wp_logits_part_size(form);
    for (size_t part = 0; part < array->parts; part++) {
        if (!read_values(array->source, array->raw, count * wp_number_size(type), array->rows_read,
                         array->header.shape[0], error)) {
            return false;
        }
        for (size_t i = 0; i < wanted; i++) {
            row[part * size + i] = i < count ? number_at(array->raw, type, i) : -INFINITY;
        }
    }
    array->rows_read++;
    return true;
}

// ---- A file's arrays, which each fill in some of the same rows

typedef struct loading {
    wp_logits_file *file;
    size_t first; // Entry.
    bool has_part[WP_MAX_LOGITS_PARTS];
    bool has_ids;
} loading;

// The first array makes the entries, one at a time, since its header may lie.
static bool reach_entry(loading *self, uint64_t row, wp_logits_entry **entry, wp_error *error)
{
    enum { ROWS_BETWEEN_CHECKS = 1024 };
    wp_logits_file *file = self->file;
    size_t place = self->first + (size_t)row;
    if ((row % ROWS_BETWEEN_CHECKS == 0 && !wp_job_continue(file->job, error)) ||
        !WP_RESERVE(file->entries, file->entry_capacity, place + 1, error)) {
        return false;
    }
    if (place == file->entry_count) {
        file->entries[file->entry_count++] =
            (wp_logits_entry){.place = place, .length = (uint32_t)file->form.positions};
    }
    *entry = &file->entries[place];
    return true;
}

static bool check_rows(const loading *self, const wp_source *source, uint64_t rows, wp_error *error)
{
    size_t known = self->file->entry_count - self->first;
    bool is_first = !self->has_ids && !self->has_part[0] && !self->has_part[1];
    return is_first || rows == known ||
           wp_fail(error, WP_ERROR_DATA, "%s: one array has %zu rows, and another %" PRIu64,
                   source->name, known, rows);
}

static bool store_parts(loading *self, wp_source *source, size_t first_part, size_t parts,
                        wp_error *error)
{
    wp_logits_file *file = self->file;
    const wp_logits_form *form = &file->form;
    size_t part_bytes = wp_logits_part_size(form) * sizeof(double);
    wp_logits_array array = {.source = source, .parts = parts};
    bool ok = wp_logits_array_open(&array, form, error) &&
              check_rows(self, source, array.header.shape[0], error);
    for (uint64_t row = 0; ok && row < array.header.shape[0]; row++) {
        uint64_t offset =
            ((self->first + row) * wp_logits_part_count(form) + first_part) * part_bytes;
        wp_logits_entry *entry = NULL;
        ok = wp_logits_array_read(&array, form, wp_logits_part_size(form), file->row, error) &&
             reach_entry(self, row, &entry, error) &&
             wp_scratch_write(file->stored, offset, file->row, parts * part_bytes, error);
        if (ok) {
            entry->length = (uint32_t)wp_min(entry->length, array.length);
        }
    }
    for (size_t part = first_part; part < first_part + parts; part++) {
        self->has_part[part] = true;
    }
    free(array.raw);
    return ok;
}

static bool store_ids(loading *self, wp_source *source, wp_error *error)
{
    wp_npy_array header;
    if (!wp_npy_read_header(source, &header, error)) {
        return false;
    }
    bool is_list = header.rank == 1 || (header.rank == 2 && header.shape[1] == 1);
    if (!is_list || !is_integer(header.type)) {
        return wp_fail(error, WP_ERROR_DATA,
                       "%s: unique_ids must be int32 or int64, of shape [records]", source->name);
    }
    if (!check_rows(self, source, header.shape[0], error)) {
        return false;
    }
    for (uint64_t row = 0; row < header.shape[0]; row++) {
        union {
            int32_t narrow;
            int64_t wide;
        } id;
        wp_logits_entry *entry = NULL;
        if (!read_values(source, &id, wp_number_size(header.type), row, header.shape[0], error) ||
            !reach_entry(self, row, &entry, error)) {
            return false;
        }
        entry->id = header.type == WP_TYPE_INT32 ? id.narrow : id.wide;
    }
    self->has_ids = true;
    return true;
}

bool wp_logits_store_npy(wp_logits_file *file, wp_source *source, wp_error *error)
{
    loading self = {.file = file, .first = file->entry_count};
    return store_parts(&self, source, 0, wp_logits_part_count(&file->form), error);
}

static bool store_member(void *context, wp_text name, wp_source *content, wp_error *error)
{
    loading *self = context;
    const wp_logits_form *form = &self->file->form;
    size_t suffix = strlen(".npy");
    name.length -= wp_min(name.length, suffix);
    size_t part = wp_logits_part_named(form, name);
    if (part < WP_MAX_LOGITS_PARTS) {
        return store_parts(self, content, part, 1, error);
    }
    if (wp_text_is(name, "logits")) {
        return store_parts(self, content, 0, wp_logits_part_count(form), error);
    }
    return !wp_names_logits_id(name) || store_ids(self, content, error);
}

bool wp_logits_store_npz(wp_logits_file *file, wp_source *source, wp_error *error)
{
    loading self = {.file = file, .first = file->entry_count};
    if (!wp_zip_visit(source, store_member, &self, error)) {
        return false;
    }
    for (size_t part = 0; part < wp_logits_part_count(&file->form); part++) {
        if (!self.has_part[part]) {
            return wp_fail(error, WP_ERROR_DATA,
                           "%s has no array named %s, as numpy.savez would store it", source->name,
                           file->form.parts[part]);
        }
    }
    file->id_count += self.has_ids ? file->entry_count - self.first : 0;
    return true;
}
