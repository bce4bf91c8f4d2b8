#include "convert/split.h"

#include "base/pipeline.h"
#include "encode/tokens.h"
#include "output/shuffle.h"
#include "output/writer.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

// Text makes about five times its size in records.
enum { SLICE_TO_TEXT_RATIO = 6 };

typedef struct worker {
    void *state; // The task's.
    wp_encoder *encoder;
    uint64_t expected_bytes; // Its share of the file.
    wp_samples samples;
    wp_slice records; // Those of the samples.
    bool is_whole_split;
    bool is_for_another_share;
    wp_slice_writer writer;
} worker;

typedef struct run {
    wp_split_output *split;
    const wp_task *task;
    wp_job *job;
    const wp_share *share; // May be NULL.
    worker *workers;
    wp_shuffler shuffler;
    const char *path; // Of the file being read.
    bool file_ended;
    uint64_t batches_read;
} run;

wp_file_name wp_split_file(const wp_split_output *split, const char *ending)
{
    // Runs that name their own shards may share a folder, and a glob for the shards must not match.
    const wp_strings *given = split->plan->output->shard_names;
    wp_file_name name;
    (void)snprintf(name.text, sizeof name.text, "%s%s.%s", given != NULL ? WP_ABOUT_PREFIX : "",
                   given != NULL ? given->items[0] : wp_split_name(split->task.split), ending);
    return name;
}

static bool read_batch(void *context, size_t index, bool *done, wp_error *error)
{
    run *self = context;
    worker *me = &self->workers[index];
    if (self->file_ended) {
        *done = true;
        return true;
    }
    if (me->state == NULL && (me->state = calloc(1, wp_max(self->task->worker_size, 1))) == NULL) {
        return wp_fail_memory(error);
    }
    wp_reading reading = {.goal = wp_slice_size(&self->split->files) / SLICE_TO_TEXT_RATIO};
    if (!self->task->read(self->task->context, me->state, &reading, error)) {
        return false;
    }
    self->file_ended = reading.ended;
    me->expected_bytes = self->task->open == NULL ? 0 : reading.total / wp_job_threads(self->job);
    me->is_whole_split = self->task->open == NULL && reading.ended && self->batches_read == 0;
    me->is_for_another_share =
        self->share != NULL && self->batches_read % self->share->count != self->share->index;
    self->batches_read++;
    return self->task->open == NULL || wp_job_progress(self->job, wp_split_name(self->task->split),
                                                       reading.done, reading.total, error);
}

static bool convert_batch(void *context, size_t index, wp_error *error)
{
    run *self = context;
    worker *me = &self->workers[index];
    const wp_task *task = self->task;
    if (me->encoder == NULL &&
        wp_encoder_new(task->schema.tokenizer, &me->encoder, error) != WP_OK) {
        return false;
    }
    wp_encoder_expect(me->encoder, me->expected_bytes);
    wp_samples_clear(&me->samples);
    me->samples.schema = &task->schema;
    me->samples.reasons = task->reasons;
    me->samples.file = self->path;
    me->samples.strict = self->split->plan->output->strict;
    return me->is_for_another_share ||
           task->convert(task->context, me->state, me->encoder, &me->samples, error);
}

static bool count_batch(void *context, size_t index, wp_error *error)
{
    run *self = context;
    worker *me = &self->workers[index];
    wp_split_output *split = self->split;
    const wp_samples *samples = &me->samples;
    me->records = (wp_slice){
        .store.memory = wp_buffer_text(&samples->data),
        .entry = samples->entries,
        .first = split->records,
        .count = samples->planned.count,
        .largest_strings = samples->largest_strings,
        .planned = samples->planned.count > 0 ? &samples->planned : NULL,
    };
    for (size_t i = 0; i < samples->count; i++) {
        me->records.count += samples->entries[i].records;
    }
    split->records += me->records.count;
    wp_tally_add(&split->tally, &samples->tally);
    if (self->share != NULL) {
        return self->share->take(self->share->context, samples, error);
    }
    const wp_buffer *lines = &samples->report;
    return lines->length == 0 ||
           split->report->write(split->report, lines->data, lines->length, error);
}

static bool buffer_batch(void *context, size_t index, wp_error *error)
{
    run *self = context;
    return count_batch(context, index, error) &&
           wp_shuffler_add(&self->shuffler, &self->workers[index].samples, error);
}

static bool format_batch(void *context, size_t index, wp_error *error)
{
    run *self = context;
    worker *me = &self->workers[index];
    const wp_record_files *files = &self->split->files;
    return !wp_slice_writer_holds(files, &me->records) ||
           wp_slice_writer_format(&me->writer, files, me->records, error);
}

// One long context with many questions can make gigabytes of records. The other workers soon wait
// for this step, so such a batch has all the cores for a pipeline of its own.
static bool write_batch(void *context, size_t index, wp_error *error)
{
    run *self = context;
    worker *me = &self->workers[index];
    wp_record_files *files = &self->split->files;
    const char *label = me->is_whole_split ? "records" : NULL;
    return wp_slice_writer_holds(files, &me->records)
               ? wp_slice_writer_write(&me->writer, files, error)
               : wp_write_in_slices(self->job, files, me->records, label, error);
}

static bool needs_shuffler(const wp_split_output *split)
{
    return wp_split_is_shuffled(split) && !split->task.plans;
}

static bool convert_batches(run *self, wp_error *error)
{
    const wp_pipeline streaming = {
        .context = self,
        .take = read_batch,
        .steps = {{convert_batch, false},
                  {count_batch, true},
                  {format_batch, false},
                  {write_batch, true}},
    };
    const wp_pipeline buffering = {
        .context = self,
        .take = read_batch,
        .steps = {{convert_batch, false}, {buffer_batch, true}},
    };
    const wp_pipeline sharing = {
        .context = self,
        .take = read_batch,
        .steps = {{convert_batch, false}, {count_batch, true}},
    };
    const wp_pipeline *writing = needs_shuffler(self->split) ? &buffering : &streaming;
    size_t threads = wp_job_threads(self->job);
    size_t most = self->task->most_workers;
    return wp_pipeline_run(self->share != NULL ? &sharing : writing,
                           most != 0 ? wp_min(threads, most) : threads, error);
}

static bool convert_file(run *self, const char *path, wp_error *error)
{
    self->path = path;
    self->file_ended = false;
    bool ok = self->task->open(self->task->context, path, error) && convert_batches(self, error);
    self->task->close(self->task->context);
    return ok;
}

static bool convert_files(run *self, wp_error *error)
{
    size_t threads = wp_job_threads(self->job);
    self->workers = calloc(threads, sizeof *self->workers);
    if (self->workers == NULL) {
        return wp_fail_memory(error);
    }
    bool is_by_file = self->task->open != NULL;
    bool ok = is_by_file || convert_batches(self, error);
    for (size_t i = 0; ok && is_by_file && i < self->split->inputs.count; i++) {
        ok = convert_file(self, self->split->inputs.items[i], error);
    }
    for (size_t i = 0; i < threads; i++) {
        worker *each = &self->workers[i];
        if (each->state != NULL) {
            self->task->release(each->state);
        }
        free(each->state);
        wp_encoder_free(each->encoder);
        wp_samples_free(&each->samples);
        wp_slice_writer_free(&each->writer);
    }
    free(self->workers);
    return ok;
}

// No summary follows an error, so the message carries the reasons.
static bool fail_for_no_records(const wp_split_output *split, wp_error *error)
{
    const wp_task *task = &split->task;
    const char *first = split->inputs.items[0];
    const char *others = split->inputs.count > 1 ? " and the other files" : "";
    if (split->tally.examples == 0 && task->is_share) {
        return wp_fail(error, WP_ERROR_DATA, "%s%s: --eval_fraction leaves no %s for the %s split",
                       first, others, task->noun, wp_split_name(task->split));
    }
    if (split->tally.examples == 0) {
        return wp_fail(error, WP_ERROR_DATA, "%s%s: there is no %s", first, others, task->noun);
    }
    wp_buffer reasons = {0};
    bool ok = true;
    for (size_t i = 0; ok && task->reasons != NULL && task->reasons[i].code != NULL; i++) {
        uint64_t count = split->tally.reasons[i];
        ok = count == 0 || wp_buffer_printf(&reasons, error, "; %s (%" PRIu64 ")",
                                            task->reasons[i].explanation, count);
    }
    if (ok) {
        wp_error_set(error, WP_ERROR_DATA, 0, "%s%s: no usable %s among the %" PRIu64 " read%s",
                     first, others, task->noun, split->tally.examples,
                     reasons.data ? reasons.data : "");
    }
    wp_buffer_free(&reasons);
    return false;
}

static bool write_shuffled(run *self, wp_error *error)
{
    wp_split_output *split = self->split;
    wp_shuffler_shuffle(&self->shuffler, split->plan->output->seed);
    wp_slice all = {
        .store = wp_shuffler_store(&self->shuffler),
        .entry = self->shuffler.entries,
        .count = split->records,
        .largest_strings = self->shuffler.largest_strings,
    };
    return wp_write_in_slices(self->job, &split->files, all, "shuffled records", error);
}

static bool pad_last_batch(wp_split_output *split, wp_error *error)
{
    size_t batch = split->plan->output->pad_to_batch;
    if (batch == 0 || split->task.split == WP_SPLIT_TRAIN) {
        return true;
    }
    split->padding_records = (batch - split->records % batch) % batch;
    wp_slice padding = {.first = split->records, .count = split->padding_records};
    return wp_write_in_slices(split->plan->job, &split->files, padding, NULL, error);
}

bool wp_split_create(wp_split_output *split, const wp_folder *folder, const wp_crc32c *crc,
                     wp_error *error)
{
    split->files = (wp_record_files){
        .job = split->plan->job,
        .settings = split->plan->output,
        .schema = &split->task.schema,
        .crc = crc,
        .split = split->task.split,
    };
    if (wp_job_share(split->plan->job) != NULL) {
        split->files.format = wp_format_of(split->plan->output); // For the manifest.
        return true;
    }
    wp_file_name report = wp_split_file(split, WP_REPORT_ENDING);
    wp_file_name manifest = wp_split_file(split, WP_MANIFEST_ENDING);
    return wp_storage_make_folder(folder->storage, folder->path, error) &&
           wp_record_files_create(&split->files, folder, error) &&
           wp_folder_create(folder, report.text, false, &split->report, error) &&
           wp_folder_create(folder, manifest.text, false, &split->manifest, error);
}

bool wp_split_convert(wp_split_output *split, wp_error *error)
{
    run self = {
        .split = split,
        .task = &split->task,
        .job = split->plan->job,
        .share = wp_job_share(split->plan->job),
        .shuffler.memory_limit = split->plan->output->shuffle_memory << 20,
    };
    if (self.share != NULL) {
        split->is_converted = convert_files(&self, error);
        return split->is_converted;
    }
    bool ok = convert_files(&self, error) &&
              (split->records > 0 || fail_for_no_records(split, error)) &&
              (!needs_shuffler(split) || write_shuffled(&self, error));
    wp_shuffler_free(&self.shuffler);
    split->is_converted = ok && pad_last_batch(split, error) &&
                          wp_record_files_finish(&split->files, error) &&
                          split->report->finish(split->report, error);
    return split->is_converted;
}

void wp_split_free(wp_split_output *split)
{
    wp_record_files_free(&split->files);
    wp_sink_close(split->report);
    wp_sink_close(split->manifest);
    wp_buffer_free(&split->manifest_text);
    wp_strings_free(&split->inputs);
}
