#include "output/writer.h"

#include "base/pipeline.h"

#include <stdlib.h>

enum {
    SMALLEST_SLICE = 256 << 10, // It stays in the core's cache until the kernel has copied it.
    LARGEST_SLICE = 4 << 20,
    SLICE_PER_SHARD = 64 << 10, // Less would compress badly, and take many system calls.
    WRITER_CAPACITY = 4 << 20,
};

typedef struct wp_slice_part {
    wp_buffer bytes;
    wp_content content;
} wp_slice_part;

void wp_slice_writer_free(wp_slice_writer *writer)
{
    for (size_t i = 0; i < writer->part_count; i++) {
        wp_buffer_free(&writer->parts[i].bytes);
    }
    free(writer->parts);
    wp_samples_free(&writer->made);
    wp_buffer_free(&writer->deflated);
    wp_deflater_free(writer->deflater);
    wp_formatter_free(&writer->formatter);
    wp_output_row_reader_free(&writer->rows);
    *writer = (wp_slice_writer){0};
}

static bool open_writer(wp_slice_writer *writer, const wp_record_files *files, wp_error *error)
{
    writer->parts = calloc(files->count, sizeof *writer->parts);
    if (writer->parts == NULL) {
        return wp_fail_memory(error);
    }
    writer->part_count = files->count;
    wp_output_row_reader_init(&writer->rows, files->schema);
    wp_compression compression = files->compression;
    bool ok = wp_formatter_init(&writer->formatter, files->schema, error);
    writer->formatter.crc = files->crc;
    return ok && (compression == WP_COMPRESSION_NONE ||
                  wp_deflater_new(compression, &writer->deflater, error));
}

// `parts` are those of the row's shard.
static bool format_row(wp_slice_writer *writer, const wp_record_files *files,
                       const wp_output_row *row, wp_slice_part *parts, wp_error *error)
{
    bool ok = true;
    for (size_t i = 0; ok && i < files->per_shard; i++) {
        parts[i].content.records++;
        ok = files->format->put_row(&writer->formatter, row, i, &parts[i].bytes, error);
    }
    return ok;
}

// Takes `count` records off the front of a slice.
static void advance(wp_slice *slice, uint64_t count)
{
    slice->first += count;
    slice->count -= count;
    if (slice->planned != NULL) {
        slice->window += (size_t)count;
    }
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

static bool make_planned(wp_samples *made, const wp_schema *schema, wp_slice *slice,
                         wp_error *error)
{
    const wp_planned_samples *planned = slice->planned;
    wp_samples_clear(made);
    made->schema = schema;
    if (!planned->make(planned->plan, slice->window, (size_t)slice->count, made, error)) {
        return false;
    }
    *slice = (wp_slice){
        .store.memory = wp_buffer_text(&made->data),
        .entry = made->entries,
        .first = slice->first,
        .count = slice->count,
    };
    return true;
}

static bool format_rows(wp_slice_writer *writer, const wp_record_files *files, wp_slice slice,
                        wp_error *error)
{
    size_t shard = (size_t)(slice.first % files->shards);
    wp_output_row row = {0};
    // Advancing by none passes over samples that make no record.
    for (advance(&slice, 0); slice.count > 0; advance(&slice, 1)) {
        if (slice.entry != NULL) {
            wp_sample_store_prefetch(&slice.store, slice.entry);
            if (!wp_output_row_read(&writer->rows, &slice.store, slice.entry->at, slice.window,
                                    &row, error)) {
                return false;
            }
            row.number = files->schema->first_number + (int64_t)slice.first;
        }
        if (!format_row(writer, files, &row, &writer->parts[shard * files->per_shard], error)) {
            return false;
        }
        shard = shard + 1 < files->shards ? shard + 1 : 0;
    }
    return true;
}

static bool seal_part(wp_slice_writer *writer, const wp_crc32c *crc, wp_slice_part *part,
                      wp_error *error)
{
    if (writer->deflater != NULL) {
        wp_buffer *deflated = &writer->deflated;
        deflated->length = 0;
        if (!wp_deflate_piece(writer->deflater, wp_buffer_text(&part->bytes), deflated,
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

bool wp_slice_writer_format(wp_slice_writer *writer, const wp_record_files *files, wp_slice slice,
                            wp_error *error)
{
    if ((writer->parts == NULL && !open_writer(writer, files, error)) ||
        (slice.planned != NULL && !make_planned(&writer->made, files->schema, &slice, error)) ||
        !format_rows(writer, files, slice, error)) {
        return false;
    }
    for (size_t i = 0; i < writer->part_count; i++) {
        wp_slice_part *part = &writer->parts[i];
        if (part->content.records > 0 && !seal_part(writer, files->crc, part, error)) {
            return false;
        }
    }
    return true;
}

static bool write_parts(wp_slice_writer *writer, wp_record_files *files, size_t first, size_t end,
                        wp_error *error)
{
    wp_file_write *write_part =
        files->format->write != NULL ? files->format->write : wp_record_files_append;
    for (size_t i = first; i < end; i++) {
        wp_slice_part *part = &writer->parts[i];
        if (part->content.records > 0 &&
            !write_part(files, i, part->bytes.data, &part->content, error)) {
            return false;
        }
        part->bytes.length = 0;
        part->content = (wp_content){0};
    }
    return true;
}

bool wp_slice_writer_write(wp_slice_writer *writer, wp_record_files *files, wp_error *error)
{
    return write_parts(writer, files, 0, writer->part_count, error);
}

size_t wp_slice_size(const wp_record_files *files)
{
    return wp_min(wp_max(files->shards * SLICE_PER_SHARD, SMALLEST_SLICE), LARGEST_SLICE);
}

// Roughly, in bytes.
static size_t record_size(const wp_record_files *files, const wp_slice *records)
{
    enum { OVERHEAD = 128 };
    size_t positions = files->schema->max_seq_length + wp_schema_value_count(files->schema);
    return OVERHEAD + records->largest_strings + positions * files->format->bytes_per_position;
}

bool wp_slice_writer_holds(const wp_record_files *files, const wp_slice *records)
{
    return records->count <= (WRITER_CAPACITY + wp_slice_size(files)) / record_size(files, records);
}

typedef struct slicing {
    wp_job *job;
    wp_record_files *files;
    const char *label;
    uint64_t total;
    wp_slice rest;
    wp_slice_writer *writers;
} slicing;

static bool take_slice(void *context, size_t worker, bool *done, wp_error *error)
{
    slicing *self = context;
    *done = self->rest.count == 0;
    uint64_t size = record_size(self->files, &self->rest);
    uint64_t most = 1 + wp_slice_size(self->files) / size;
    wp_slice *slice = &self->writers[worker].slice;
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
    return wp_slice_writer_format(&self->writers[worker], self->files, self->writers[worker].slice,
                                  error);
}

// The kernel takes one write to a file at a time. As two steps, the two halves of the files are
// written side by side, each still in order. A lone file is in the second half.
static bool write_first_half(void *context, size_t worker, wp_error *error)
{
    slicing *self = context;
    return write_parts(&self->writers[worker], self->files, 0, self->files->count / 2, error);
}

static bool write_second_half(void *context, size_t worker, wp_error *error)
{
    slicing *self = context;
    size_t count = self->files->count;
    return write_parts(&self->writers[worker], self->files, count / 2, count, error);
}

bool wp_write_in_slices(wp_job *job, wp_record_files *files, wp_slice records, const char *label,
                        wp_error *error)
{
    if (records.count == 0) {
        return true;
    }
    size_t threads = wp_job_threads(job);
    slicing self = {job,           files,   label,
                    records.count, records, calloc(threads, sizeof(wp_slice_writer))};
    if (self.writers == NULL) {
        return wp_fail_memory(error);
    }
    wp_pipeline pipeline = {
        .context = &self,
        .take = take_slice,
        .steps = {{format_slice, false}, {write_first_half, true}, {write_second_half, true}},
    };
    bool ok = wp_pipeline_run(&pipeline, threads, error);
    for (size_t i = 0; i < threads; i++) {
        wp_slice_writer_free(&self.writers[i]);
    }
    free(self.writers);
    return ok;
}
