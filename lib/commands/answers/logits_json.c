// Logits as JSON Lines, parsed on all threads.
#include "base/pipeline.h"
#include "commands/answers/logits_formats.h"
#include "input/json_stream.h"
#include "input/text_file.h"

#include <math.h>
#include <stdlib.h>

enum {
    BATCH_SIZE = 256 << 10,
    STORE_SIZE = 1 << 17, // In numbers. Short rows could make a batch far larger than its text.
};

typedef struct parsed_row {
    int64_t id;
    bool has_id;
    size_t length;
} parsed_row;

typedef struct worker {
    wp_json_batch batch;
    wp_json json;
    uint64_t first_place;
    parsed_row *rows;
    size_t row_capacity;
    double *logits;
    size_t logit_capacity;
} worker;

typedef struct parsing {
    wp_logits_file *file;
    wp_text_file *text;
    wp_json_stream *stream;
    worker *workers;
    uint64_t next_place;
} parsing;

// Gives their count, of which no more than `most` are kept.
static size_t parse_numbers(wp_json *json, double *numbers, size_t most)
{
    size_t count = 0;
    wp_json_enter(json, WP_JSON_ARRAY);
    for (double number = 0; wp_json_element(json) && wp_json_double(json, &number); count++) {
        if (count < most) {
            numbers[count] = number;
        }
    }
    return count;
}

static bool parse_classes(wp_json *json, double *logits, size_t classes, bool is_kept)
{
    size_t count = parse_numbers(json, logits, is_kept ? classes : 0);
    return count == classes ||
           wp_json_fail(json, "this list has %zu logits, but there are %zu labels", count, classes);
}

static bool parse_part(wp_json *json, const wp_logits_form *form, double *logits, size_t *length)
{
    *length = 0;
    if (form->positions == 0) {
        return parse_classes(json, logits, form->classes, true);
    }
    if (form->classes == 0) {
        *length = parse_numbers(json, logits, form->positions);
    } else {
        for (wp_json_enter(json, WP_JSON_ARRAY); wp_json_element(json); ++*length) {
            bool is_kept = *length < form->positions;
            parse_classes(json, logits + (is_kept ? *length * form->classes : 0), form->classes,
                          is_kept);
        }
    }
    for (size_t i = *length * wp_max(form->classes, 1); i < wp_logits_part_size(form); i++) {
        logits[i] = -INFINITY;
    }
    return wp_logits_length_fits(form, *length) ||
           wp_json_fail(json, "this list has %zu logits, but a record has %zu tokens", *length,
                        form->positions);
}

static bool parse_row(wp_json *json, const wp_logits_form *form, parsed_row *row, double *logits)
{
    bool has_part[WP_MAX_LOGITS_PARTS] = {false};
    *row = (parsed_row){.length = form->positions};
    wp_json_enter(json, WP_JSON_OBJECT);
    for (wp_text key; wp_json_member(json, &key);) {
        size_t part = wp_logits_part_named(form, key);
        if (wp_names_logits_id(key)) {
            row->has_id = wp_json_integer(json, &row->id);
        } else if (part < WP_MAX_LOGITS_PARTS) {
            size_t length = 0;
            has_part[part] =
                parse_part(json, form, logits + part * wp_logits_part_size(form), &length);
            row->length = wp_min(row->length, length);
        } else {
            wp_json_skip(json);
        }
    }
    for (size_t part = 0; part < wp_logits_part_count(form); part++) {
        if (!has_part[part]) {
            return wp_json_fail(json, "this row lacks %s", form->parts[part]);
        }
    }
    return wp_json_finish(json);
}

static bool take(void *context, size_t index, bool *done, wp_error *error)
{
    parsing *self = context;
    worker *mine = &self->workers[index];
    if (!wp_json_stream_rows(self->stream, BATCH_SIZE, &mine->batch, error)) {
        return false;
    }
    *done = mine->batch.count == 0;
    mine->first_place = self->next_place;
    self->next_place += mine->batch.count;
    wp_text_file_status status = wp_text_file_status_of(self->text);
    return wp_job_progress(self->file->job, "logits", status.bytes_read, status.size, error);
}

static bool parse_batch(void *context, size_t index, wp_error *error)
{
    const parsing *self = context;
    const wp_logits_form *form = &self->file->form;
    worker *mine = &self->workers[index];
    size_t size = wp_logits_row_size(form);
    size_t step = wp_max(STORE_SIZE / size, 1);
    bool ok = WP_RESERVE(mine->rows, mine->row_capacity, mine->batch.count, error) &&
              WP_RESERVE(mine->logits, mine->logit_capacity, step * size, error);
    for (size_t first = 0; ok && first < mine->batch.count; first += step) {
        size_t count = wp_min(step, mine->batch.count - first);
        for (size_t i = 0; ok && i < count; i++) {
            wp_json_batch_open(&mine->batch, first + i, &mine->json, error);
            ok = parse_row(&mine->json, form, &mine->rows[first + i], mine->logits + i * size);
        }
        ok = ok && wp_scratch_write(self->file->stored,
                                    (mine->first_place + first) * size * sizeof(double),
                                    mine->logits, count * size * sizeof(double), error);
    }
    return ok;
}

static bool list_batch(void *context, size_t index, wp_error *error)
{
    const parsing *self = context;
    const worker *mine = &self->workers[index];
    wp_logits_file *file = self->file;
    if (!WP_RESERVE(file->entries, file->entry_capacity, file->entry_count + mine->batch.count,
                    error)) {
        return false;
    }
    for (size_t i = 0; i < mine->batch.count; i++) {
        const parsed_row *row = &mine->rows[i];
        file->entries[file->entry_count++] = (wp_logits_entry){
            .id = row->id, .place = mine->first_place + i, .length = (uint32_t)row->length};
        file->id_count += row->has_id;
    }
    return true;
}

bool wp_logits_store_json(wp_logits_file *file, wp_source *source, wp_error *error)
{
    size_t threads = wp_job_threads(file->job);
    parsing self = {
        .file = file, .workers = calloc(threads, sizeof(worker)), .next_place = file->entry_count};
    wp_pipeline pipeline = {&self, take, {{parse_batch, false}, {list_batch, true}}};
    bool ok = wp_text_file_wrap(source, NULL, &self.text, error) &&
              (self.workers != NULL || wp_fail_memory(error)) &&
              wp_json_stream_new(wp_text_file_source(self.text), &self.stream, error) &&
              wp_pipeline_run(&pipeline, threads, error);
    for (size_t i = 0; self.workers != NULL && i < threads; i++) {
        wp_json_batch_free(&self.workers[i].batch);
        wp_json_free(&self.workers[i].json);
        free(self.workers[i].rows);
        free(self.workers[i].logits);
    }
    free(self.workers);
    wp_json_stream_free(self.stream);
    wp_text_file_close(self.text);
    return ok;
}
