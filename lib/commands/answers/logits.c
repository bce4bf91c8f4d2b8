#include "commands/answers/logits_formats.h"

#include "commands/answers/zip.h"
#include "storage/compression.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

enum { PADDING_ID = -1 };

// Rounding moves a logit far less than this between two batches, even in half precision.
static const double SAME_LOGIT_TOLERANCE = 0.5;

// It takes over the source.
static bool stream_array(wp_logits_file *file, wp_source *source, wp_error *error)
{
    file->array = malloc(sizeof *file->array);
    if (file->array == NULL) {
        source->close(source);
        return wp_fail_memory(error);
    }
    *file->array = (wp_logits_array){.source = source, .parts = wp_logits_part_count(&file->form)};
    if (!wp_logits_array_open(file->array, &file->form, error)) {
        return false;
    }
    file->rows = file->array->header.shape[0];
    file->length = file->array->length;
    return true;
}

static bool load_file(wp_logits_file *file, const char *path, wp_error *error)
{
    wp_source *source = NULL;
    if (!wp_storage_open(wp_job_storage(file->job), path, &source, error)) {
        return false;
    }
    wp_text start = {0};
    bool ok = wp_source_inflate_if_gzip(&source, error) &&
              wp_source_peek(&source, WP_NPY_MAGIC_SIZE, &start, error);
    bool is_array = ok && wp_npy_has_magic(start);
    if (is_array && file->paths->count == 1) {
        return stream_array(file, source, error);
    }
    ok = ok && (file->stored != NULL || wp_scratch_new(&file->stored, error));
    if (ok && !is_array && !wp_zip_has_magic(start)) {
        return wp_logits_store_json(file, source, error);
    }
    ok = ok && (is_array ? wp_logits_store_npy : wp_logits_store_npz)(file, source, error);
    source->close(source);
    return ok;
}

static bool load_files(wp_logits_file *file, wp_error *error)
{
    size_t count = file->paths->count;
    for (size_t shard = 0; shard < count; shard++) {
        const char *path = file->paths->items[shard];
        size_t first = file->entry_count;
        if (!load_file(file, path, error)) {
            return false;
        }
        file->has_ids = file->id_count > 0;
        if (file->has_ids && file->id_count != file->entry_count) {
            return wp_fail(error, WP_ERROR_DATA,
                           "%s: some rows of logits have a unique_id, and some lack it", path);
        }
        for (size_t i = first; !file->has_ids && i < file->entry_count; i++) {
            file->entries[i].id = (int64_t)((i - first) * count + shard);
        }
    }
    return true;
}

static int compare_ids(const void *left, const void *right)
{
    int64_t first = ((const wp_logits_entry *)left)->id;
    int64_t second = ((const wp_logits_entry *)right)->id;
    return (first > second) - (first < second);
}

static int compare_entries(const void *left, const void *right)
{
    uint64_t first = ((const wp_logits_entry *)left)->place;
    uint64_t second = ((const wp_logits_entry *)right)->place;
    int order = compare_ids(left, right);
    return order != 0 ? order : (first > second) - (first < second);
}

static bool read_stored(const wp_logits_file *file, const wp_logits_entry *entry, double *row,
                        wp_error *error)
{
    size_t size = wp_logits_row_size(&file->form) * sizeof *row;
    return wp_scratch_read(file->stored, entry->place * size, row, size, error);
}

static bool fail_for_shared_id(const wp_logits_file *file, int64_t id, wp_error *error)
{
    return wp_fail(error, WP_ERROR_DATA,
                   "%s: two windows have the unique_id %" PRId64
                   ". Give the logits of one run; or, "
                   "if the records share ids, save them without ids, in the order of the records",
                   file->name, id);
}

// Some trainers fill their last batch by repeating a record. Other logits are another record's.
static bool check_copy(wp_logits_file *file, const wp_logits_entry *first,
                       const wp_logits_entry *copy, wp_error *error)
{
    size_t size = wp_logits_row_size(&file->form);
    double *other = file->row + size;
    if (!read_stored(file, first, file->row, error) || !read_stored(file, copy, other, error)) {
        return false;
    }
    for (size_t i = 0; i < size; i++) {
        double difference = fabs(file->row[i] - other[i]);
        if (isfinite(difference) && difference > SAME_LOGIT_TOLERANCE) {
            return fail_for_shared_id(file, first->id, error);
        }
    }
    return true;
}

static bool order_entries(wp_logits_file *file, wp_error *error)
{
    wp_logits_entry *entries = file->entries;
    if (file->entry_count > 0) {
        qsort(entries, file->entry_count, sizeof *entries, compare_entries);
    }
    for (size_t i = 0; i < file->entry_count; i++) {
        if (entries[i].id == PADDING_ID) {
            continue;
        }
        if (file->rows > 0 && entries[i].id == entries[file->rows - 1].id &&
            !check_copy(file, &entries[--file->rows], &entries[i], error)) {
            return false;
        }
        entries[file->rows++] = entries[i];
    }
    return true;
}

static bool check_order(const wp_logits_file *file, wp_error *error)
{
    size_t count = file->paths->count;
    if (file->has_ids || file->rows == 0) {
        return true;
    }
    if (count != file->shards) {
        return wp_fail(
            error, WP_ERROR_DATA,
            "%s has no ids, and the order of its rows is not certain, for the records "
            "are in %zu shard%s: save each row's unique_id with it, or give --logits one "
            "file for each shard",
            file->name, file->shards, wp_plural(file->shards));
    }
    for (size_t i = 0; i < file->entry_count; i++) {
        if (file->entries[i].id != (int64_t)i) {
            return wp_fail(error, WP_ERROR_DATA, "%s has fewer rows than shard %zu has records",
                           file->paths->items[i % count], i % count);
        }
    }
    return true;
}

bool wp_logits_open(wp_logits_file *file, wp_error *error)
{
    file->name = file->paths->count == 1 ? file->paths->items[0] : "--logits";
    // The second row is for check_copy.
    file->row = calloc(2 * wp_logits_row_size(&file->form), sizeof *file->row);
    return (file->row != NULL || wp_fail_memory(error)) && load_files(file, error) &&
           order_entries(file, error) && check_order(file, error);
}

void wp_logits_close(wp_logits_file *file)
{
    if (file->array != NULL) {
        file->array->source->close(file->array->source);
        free(file->array->raw);
        free(file->array);
    }
    wp_scratch_free(file->stored);
    free(file->entries);
    free(file->row);
}

static bool take_stored(wp_logits_file *file, int64_t id, wp_error *error)
{
    wp_logits_entry wanted = {.id = file->has_ids ? id : (int64_t)file->rows_read};
    wp_logits_entry *found =
        bsearch(&wanted, file->entries, file->rows, sizeof wanted, compare_ids);
    if (found == NULL) {
        return wp_fail(error, WP_ERROR_DATA, "%s has no logits for unique_id %" PRId64, file->name,
                       id);
    }
    if (found->is_taken) {
        return fail_for_shared_id(file, id, error);
    }
    found->is_taken = true;
    file->length = found->length;
    return read_stored(file, found, file->row, error);
}

bool wp_logits_read(wp_logits_file *file, int64_t id, size_t tokens, wp_error *error)
{
    // Most of a row of tags is for padding.
    const wp_logits_form *form = &file->form;
    size_t wanted = form->positions > 0 && form->classes > 0
                        ? wp_min(tokens, form->positions) * form->classes
                        : wp_logits_part_size(form);
    bool ok = file->array != NULL
                  ? wp_logits_array_read(file->array, form, wanted, file->row, error)
                  : take_stored(file, id, error);
    file->rows_read++;
    if (ok && form->positions > 0 && file->length < tokens) {
        return wp_fail(error, WP_ERROR_DATA,
                       "%s has %zu logits for unique_id %" PRId64 ", whose record has %zu tokens",
                       file->name, file->length, id, tokens);
    }
    return ok;
}

bool wp_logits_check_count(const wp_logits_file *file, uint64_t records, size_t pad_to_batch,
                           wp_error *error)
{
    uint64_t batch = file->has_ids ? 1 : wp_max(pad_to_batch, 1);
    uint64_t padding = (batch - records % batch) % batch;
    return file->rows == records || file->rows == records + padding ||
           wp_fail(error, WP_ERROR_DATA,
                   "%s has logits for %" PRIu64 " windows, but there are %" PRIu64, file->name,
                   file->rows, records);
}
