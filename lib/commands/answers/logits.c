#include "commands/answers/logits.h"

#include "base/pipeline.h"
#include "base/text.h"
#include "input/json_stream.h"
#include "input/text_file.h"
#include "qa/windows.h"
#include "storage/compression.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

enum {
    BATCH_SIZE = 256 << 10,
    PADDING_ID = -1,
};

#define LENGTH_ADVICE "give --manifest, or the --max_seq_length that made the windows"

typedef struct wp_logits_entry {
    int64_t id;
    uint64_t place; // Among the rows that were parsed.
    bool is_taken;
} entry;

typedef struct worker {
    wp_json_batch batch;
    wp_json json;
    int64_t *ids;
    size_t count;
    size_t id_capacity;
    double *rows;
    size_t row_capacity;
} worker;

typedef struct parsing {
    wp_logits_file *file;
    wp_text_file *text;
    wp_json_stream *stream;
    worker *workers;
} parsing;

static size_t row_size(const wp_logits_file *file)
{
    return 2 * file->columns * sizeof(double);
}

static bool parse_list(wp_json *json, double *logits, size_t columns)
{
    size_t count = 0;
    wp_json_enter(json, WP_JSON_ARRAY);
    for (double logit = 0; wp_json_element(json) && wp_json_double(json, &logit); count++) {
        if (count < columns) {
            logits[count] = logit;
        }
    }
    return count == columns ||
           wp_json_fail(json, "this list has %zu logits, but a window has %zu: " LENGTH_ADVICE,
                        count, columns);
}

static bool parse_row(const wp_logits_file *file, wp_json *json, int64_t *id, double *row)
{
    size_t columns = file->columns;
    bool has_id = false;
    bool has_starts = false;
    bool has_ends = false;
    wp_json_enter(json, WP_JSON_OBJECT);
    for (wp_text key; wp_json_member(json, &key);) {
        if (wp_text_is(key, "unique_id") || wp_text_is(key, "unique_ids")) {
            has_id = wp_json_integer(json, id);
        } else if (wp_text_is(key, "start_logits")) {
            has_starts = parse_list(json, row, columns);
        } else if (wp_text_is(key, "end_logits")) {
            has_ends = parse_list(json, row + columns, columns);
        } else {
            wp_json_skip(json);
        }
    }
    if (!has_id || !has_starts || !has_ends) {
        return wp_json_fail(json, "this row lacks %s",
                            !has_id ? "unique_id" : (has_starts ? "end_logits" : "start_logits"));
    }
    if (!file->has_own_ids && *id < WP_FIRST_UNIQUE_ID && *id != PADDING_ID) {
        return wp_json_fail(json, "unique_id is %" PRId64 ", but those of windows start at %d", *id,
                            WP_FIRST_UNIQUE_ID);
    }
    return wp_json_finish(json);
}

static bool take(void *context, size_t index, bool *done, wp_error *error)
{
    const parsing *self = context;
    wp_json_batch *batch = &self->workers[index].batch;
    if (!wp_json_stream_rows(self->stream, BATCH_SIZE, batch, error)) {
        return false;
    }
    *done = batch->count == 0;
    wp_text_file_status status = wp_text_file_status_of(self->text);
    return wp_job_progress(self->file->job, "logits", status.bytes_read, status.size, error);
}

static bool parse_batch(void *context, size_t index, wp_error *error)
{
    const parsing *self = context;
    worker *mine = &self->workers[index];
    size_t width = 2 * self->file->columns;
    mine->count = 0;
    for (size_t i = 0; i < mine->batch.count; i++) {
        size_t row = mine->count;
        wp_json_batch_open(&mine->batch, i, &mine->json, error);
        if (!WP_RESERVE(mine->ids, mine->id_capacity, row + 1, error) ||
            !WP_RESERVE(mine->rows, mine->row_capacity, (row + 1) * width, error) ||
            !parse_row(self->file, &mine->json, &mine->ids[row], mine->rows + row * width)) {
            return false;
        }
        mine->count += mine->ids[row] != PADDING_ID;
    }
    return true;
}

static bool store_batch(void *context, size_t index, wp_error *error)
{
    const parsing *self = context;
    const worker *mine = &self->workers[index];
    wp_logits_file *file = self->file;
    if (!WP_RESERVE(file->entries, file->entry_capacity, file->rows + mine->count, error) ||
        !wp_scratch_write(file->parsed, file->rows * row_size(file), mine->rows,
                          mine->count * row_size(file), error)) {
        return false;
    }
    for (size_t i = 0; i < mine->count; i++, file->rows++) {
        file->entries[file->rows] = (entry){.id = mine->ids[i], .place = file->rows};
    }
    return true;
}

static int compare_entries(const void *left, const void *right)
{
    const entry *first = left;
    const entry *second = right;
    if (first->id != second->id) {
        return first->id < second->id ? -1 : 1;
    }
    return (first->place > second->place) - (first->place < second->place);
}

// Some trainers fill their last batch by repeating a window. The last copy counts.
static bool order_entries(wp_logits_file *file, wp_error *error)
{
    size_t count = file->rows;
    if (count > 0) {
        qsort(file->entries, count, sizeof *file->entries, compare_entries);
    }
    file->rows = 0;
    for (size_t i = 0; i < count; i++) {
        int64_t id = file->entries[i].id;
        uint64_t row = file->rows - (i > 0 && id == file->entries[file->rows - 1].id);
        if (!file->has_own_ids && (uint64_t)(id - WP_FIRST_UNIQUE_ID) != row) {
            return wp_fail(error, WP_ERROR_DATA, "%s has no logits for unique_id %" PRIu64,
                           file->path, WP_FIRST_UNIQUE_ID + file->rows);
        }
        file->entries[row] = file->entries[i];
        file->rows = row + 1;
    }
    return true;
}

// It takes over the source.
static bool parse_json(wp_logits_file *file, wp_source *source, wp_error *error)
{
    size_t threads = wp_job_threads(file->job);
    parsing self = {.file = file, .workers = calloc(threads, sizeof(worker))};
    wp_pipeline pipeline = {&self, take, {{parse_batch, false}, {store_batch, true}}};
    bool ok = wp_text_file_wrap(source, NULL, &self.text, error) &&
              (self.workers != NULL || wp_fail_memory(error)) &&
              wp_json_stream_new(wp_text_file_source(self.text), &self.stream, error) &&
              wp_scratch_new(&file->parsed, error) && wp_pipeline_run(&pipeline, threads, error) &&
              order_entries(file, error);
    for (size_t i = 0; self.workers != NULL && i < threads; i++) {
        wp_json_batch_free(&self.workers[i].batch);
        wp_json_free(&self.workers[i].json);
        free(self.workers[i].ids);
        free(self.workers[i].rows);
    }
    free(self.workers);
    wp_json_stream_free(self.stream);
    wp_text_file_close(self.text);
    return ok;
}

static bool open_array(wp_logits_file *file, wp_error *error)
{
    wp_npy_array array;
    if (!wp_npy_read_header(file->array, &array, error)) {
        return false;
    }
    if (array.rank != 3 || array.shape[1] != 2) {
        return wp_fail(error, WP_ERROR_DATA,
                       "%s: the shape must be [records, 2, length], as made by "
                       "numpy.stack([start_logits, end_logits], axis=1)",
                       file->path);
    }
    if (array.shape[2] != file->columns) {
        return wp_fail(error, WP_ERROR_DATA,
                       "%s: a row has %" PRIu64 " logits, but a window has %zu: " LENGTH_ADVICE,
                       file->path, array.shape[2], file->columns);
    }
    if (array.type == WP_TYPE_INT32 || array.type == WP_TYPE_INT64) {
        return wp_fail(error, WP_ERROR_DATA, "%s: logits must be floating-point, not %s",
                       file->path, wp_number_name(array.type));
    }
    file->rows = array.shape[0];
    file->type = array.type;
    file->raw_row = malloc(row_size(file));
    return file->raw_row != NULL || wp_fail_memory(error);
}

bool wp_logits_open(wp_logits_file *file, wp_error *error)
{
    file->row = malloc(row_size(file));
    wp_text start;
    if (!(file->row != NULL || wp_fail_memory(error)) ||
        !wp_storage_open(wp_job_storage(file->job), file->path, &file->array, error) ||
        !wp_source_inflate_if_gzip(&file->array, error) ||
        !wp_source_peek(&file->array, WP_NPY_MAGIC_SIZE, &start, error)) {
        return false;
    }
    if (wp_npy_has_magic(start)) {
        return open_array(file, error);
    }
    if (wp_text_starts_with(start, wp_text_of("PK"))) {
        return wp_fail(error, WP_ERROR_UNSUPPORTED,
                       "%s is a zip archive, as from numpy.savez or torch.save: use numpy.save",
                       file->path);
    }
    wp_source *source = file->array;
    file->array = NULL;
    return parse_json(file, source, error);
}

void wp_logits_close(wp_logits_file *file)
{
    if (file->array != NULL) {
        file->array->close(file->array);
    }
    wp_scratch_free(file->parsed);
    free(file->entries);
    free(file->raw_row);
    free(file->row);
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

bool wp_logits_next(wp_logits_file *file, wp_error *error)
{
    uint64_t row = file->rows_read++;
    if (file->array == NULL) {
        return wp_scratch_read(file->parsed, file->entries[row].place * row_size(file), file->row,
                               row_size(file), error);
    }
    size_t size = 2 * file->columns * wp_number_size(file->type);
    size_t count = 0;
    if (!wp_source_fill(file->array, file->raw_row, size, &count, error)) {
        return false;
    }
    if (count < size) {
        return wp_fail(error, WP_ERROR_DATA,
                       "%s is cut short after %" PRIu64 " of %" PRIu64 " rows", file->path, row,
                       file->rows);
    }
    for (size_t i = 0; i < 2 * file->columns; i++) {
        file->row[i] = number_at(file->raw_row, file->type, i);
    }
    return true;
}

static int compare_ids(const void *left, const void *right)
{
    int64_t first = ((const entry *)left)->id;
    int64_t second = ((const entry *)right)->id;
    return (first > second) - (first < second);
}

bool wp_logits_find(wp_logits_file *file, int64_t id, wp_error *error)
{
    if (file->array != NULL) {
        return wp_logits_next(file, error);
    }
    entry *found = file->rows == 0 ? NULL
                                   : bsearch(&(entry){.id = id}, file->entries, file->rows,
                                             sizeof *file->entries, compare_ids);
    if (found == NULL) {
        return wp_fail(error, WP_ERROR_DATA, "%s has no logits for unique_id %" PRId64, file->path,
                       id);
    }
    if (found->is_taken) {
        return wp_fail(error, WP_ERROR_DATA,
                       "%s: two windows have the unique_id %" PRId64 ", as their examples' ids are "
                       "close; save the logits as a .npy array, which goes by order",
                       file->path, id);
    }
    found->is_taken = true;
    return wp_scratch_read(file->parsed, found->place * row_size(file), file->row, row_size(file),
                           error);
}
