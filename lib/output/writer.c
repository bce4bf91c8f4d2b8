#include "output/writer.h"

#include "base/pipeline.h"

#include <stdlib.h>

enum {
    SMALLEST_SLICE = 256 << 10, // It stays in the core's cache until the kernel has copied it.
    LARGEST_SLICE = 4 << 20,
    SLICE_PER_SHARD = 64 << 10, // Less would compress badly, and take many system calls.
    LANE_CAPACITY = 4 << 20,
};

typedef struct wp_lane_part {
    wp_buffer bytes;
    wp_content content;
} wp_lane_part;

void wp_lane_free(wp_lane *lane)
{
    for (size_t i = 0; i < lane->part_count; i++) {
        wp_buffer_free(&lane->parts[i].bytes);
    }
    free(lane->parts);
    wp_buffer_free(&lane->deflated);
    if (lane->deflater != NULL) {
        wp_deflater_free(lane->deflater);
    }
    wp_formatter_free(&lane->formatter);
    wp_output_row_reader_free(&lane->rows);
    *lane = (wp_lane){0};
}

static bool open_lane(wp_lane *lane, const wp_record_files *files, wp_error *error)
{
    lane->parts = calloc(files->count, sizeof *lane->parts);
    if (lane->parts == NULL) {
        return wp_fail_memory(error);
    }
    lane->part_count = files->count;
    wp_output_row_reader_init(&lane->rows, files->schema);
    wp_compression compression = wp_record_files_compression(files);
    return wp_formatter_init(&lane->formatter, files->schema, error) &&
           (compression == WP_COMPRESSION_NONE ||
            wp_deflater_new(compression, &lane->deflater, error));
}

// `parts` are those of the row's shard.
static bool format_row(wp_lane *lane, const wp_record_files *files, const wp_output_row *row,
                       wp_lane_part *parts, wp_error *error)
{
    wp_output_format format = files->settings->format;
    bool ok = true;
    for (size_t i = 0; ok && i < files->per_shard; i++) {
        wp_buffer *out = &parts[i].bytes;
        parts[i].content.records++;
        if (format == WP_OUTPUT_TFRECORD) {
            ok = wp_format_example(&lane->formatter, row, files->crc, out, error);
        } else if (format == WP_OUTPUT_NPY) {
            ok = wp_format_array_row(&lane->formatter, row, i, out, error);
        } else {
            ok = wp_format_json_line(&lane->formatter, row, out, error);
        }
    }
    return ok;
}

// Takes `count` records off the front of a slice.
static void advance(wp_slice *slice, uint64_t count)
{
    slice->first += count;
    slice->count -= count;
    if (slice->entry == NULL || slice->count == 0) {
        return;
    }
    uint64_t window = slice->window + count;
    while (window >= slice->entry->records) {
        window -= slice->entry->records;
        slice->entry++;
    }
    slice->window = (size_t)window;
}

static bool format_rows(wp_lane *lane, const wp_record_files *files, wp_slice slice,
                        wp_error *error)
{
    size_t shard = (size_t)(slice.first % files->shards);
    wp_output_row row = {0};
    // Advancing by none passes over samples that make no record.
    for (advance(&slice, 0); slice.count > 0; advance(&slice, 1)) {
        if (slice.entry != NULL) {
            wp_shelf_prefetch(&slice.shelf, slice.entry);
            wp_output_row_place place = {slice.entry->at, slice.window};
            if (!wp_output_row_read(&lane->rows, &slice.shelf, place, &row, error)) {
                return false;
            }
            row.number = files->schema->first_number + (int64_t)slice.first;
        }
        if (!format_row(lane, files, &row, &lane->parts[shard * files->per_shard], error)) {
            return false;
        }
        shard = shard + 1 < files->shards ? shard + 1 : 0;
    }
    return true;
}

static bool seal_part(wp_lane *lane, const wp_crc32c *crc, wp_lane_part *part, wp_error *error)
{
    if (lane->deflater != NULL) {
        wp_buffer *deflated = &lane->deflated;
        deflated->length = 0;
        if (!wp_deflate_piece(lane->deflater, wp_buffer_text(&part->bytes), deflated,
                              &part->content.inflated, error)) {
            return false;
        }
        part->bytes.length = 0;
        if (!wp_buffer_append(&part->bytes, deflated->data, deflated->length, error)) {
            return false;
        }
    }
    part->content.size = part->bytes.length;
    part->content.crc32c = wp_crc32c_extend(crc, 0, part->bytes.data, part->bytes.length);
    return true;
}

bool wp_lane_format(wp_lane *lane, const wp_record_files *files, wp_slice slice, wp_error *error)
{
    if ((lane->parts == NULL && !open_lane(lane, files, error)) ||
        !format_rows(lane, files, slice, error)) {
        return false;
    }
    for (size_t i = 0; i < lane->part_count; i++) {
        wp_lane_part *part = &lane->parts[i];
        if (part->content.records > 0 && !seal_part(lane, files->crc, part, error)) {
            return false;
        }
    }
    return true;
}

bool wp_lane_write(wp_lane *lane, wp_record_files *files, wp_error *error)
{
    for (size_t i = 0; i < lane->part_count; i++) {
        wp_lane_part *part = &lane->parts[i];
        if (part->content.records > 0 &&
            !wp_record_files_append(files, i, part->bytes.data, &part->content, error)) {
            return false;
        }
        part->bytes.length = 0;
        part->content = (wp_content){0};
    }
    return true;
}

size_t wp_slice_size(const wp_record_files *files)
{
    return wp_min(wp_max(files->shards * SLICE_PER_SHARD, SMALLEST_SLICE), LARGEST_SLICE);
}

// Roughly, in bytes.
static size_t record_size(const wp_record_files *files)
{
    static const size_t per_position[] = {
        [WP_OUTPUT_TFRECORD] = 4,
        [WP_OUTPUT_NPY] = 12,
        [WP_OUTPUT_JSONL] = 8,
    };
    enum { OVERHEAD = 128 };
    size_t positions = files->schema->max_seq_length + wp_schema_value_count(files->schema);
    return OVERHEAD + positions * per_position[files->settings->format];
}

bool wp_lane_holds(const wp_record_files *files, uint64_t records)
{
    return records <= (LANE_CAPACITY + wp_slice_size(files)) / record_size(files);
}

typedef struct slicing {
    wp_job *job;
    wp_record_files *files;
    const char *label;
    uint64_t total;
    wp_slice rest;
    wp_lane *lanes;
} slicing;

static bool take_slice(void *context, size_t worker, bool *done, wp_error *error)
{
    slicing *self = context;
    *done = self->rest.count == 0;
    uint64_t size = record_size(self->files);
    uint64_t most = 1 + wp_slice_size(self->files) / size;
    wp_slice *slice = &self->lanes[worker].slice;
    *slice = self->rest;
    slice->count = slice->count < most ? slice->count : most;
    advance(&self->rest, slice->count);
    uint64_t taken = self->total - self->rest.count;
    return self->label == NULL
               ? wp_job_continue(self->job, error)
               : wp_job_progress(self->job, self->label, taken * size, self->total * size, error);
}

static bool format_slice(void *context, size_t worker, wp_error *error)
{
    slicing *self = context;
    return wp_lane_format(&self->lanes[worker], self->files, self->lanes[worker].slice, error);
}

static bool write_slice(void *context, size_t worker, wp_error *error)
{
    slicing *self = context;
    return wp_lane_write(&self->lanes[worker], self->files, error);
}

bool wp_write_in_slices(wp_job *job, wp_record_files *files, wp_slice records, const char *label,
                        wp_error *error)
{
    if (records.count == 0) {
        return true;
    }
    size_t threads = wp_job_threads(job);
    slicing self = {job, files, label, records.count, records, calloc(threads, sizeof(wp_lane))};
    if (self.lanes == NULL) {
        return wp_fail_memory(error);
    }
    wp_pipeline pipeline = {
        .context = &self,
        .take = take_slice,
        .steps = {{format_slice, false}, {write_slice, true}},
    };
    bool ok = wp_pipeline_run(&pipeline, threads, error);
    for (size_t i = 0; i < threads; i++) {
        wp_lane_free(&self.lanes[i]);
    }
    free(self.lanes);
    return ok;
}
