#include "commands/answers/rows.h"

#include "base/cpu.h"
#include "base/number.h"
#include "base/text.h"
#include "tasks/labels/labels.h"

#include <inttypes.h>

const wp_flag wp_row_flags[] = {
    {"labels", WP_FLAG_TEXT, offsetof(wp_row_settings, labels), .value = "A,B,...",
     .help = "The names of the model's outputs. The default is the manifest's, or its id2label."},
    {"keep", WP_FLAG_COLUMN, offsetof(wp_row_settings, keep), .value = "COLUMN,...",
     .help = "Copy these columns into the predictions. The default is those of the records."},
    {0},
};

static bool read_holdout(wp_row_answering *self, wp_error *error)
{
    const wp_manifest *manifest = &self->run->manifest;
    const char *fraction = wp_manifest_setting(manifest, "eval_fraction");
    self->holdout.seed = wp_manifest_count(manifest, "eval_seed");
    return fraction == NULL || self->split != WP_SPLIT_EVAL ||
           wp_parse_double(wp_text_of(fraction), &self->holdout.fraction) ||
           wp_fail(error, WP_ERROR_DATA, "%s: eval_fraction is no number",
                   self->run->manifest_path);
}

// A column that has the name of one of our own keys gives way.
static bool name_kept_columns(wp_row_answering *self, wp_error *error)
{
    static const char *const own_keys[] = {"row",    "skipped", "label", "labels", "probabilities",
                                           "values", "value",   "words", "tags",   "entities"};
    wp_buffer key = {0};
    bool ok = true;
    wp_text name;
    for (const char *rest = self->settings->keep; ok && wp_list_next(&rest, &name);) {
        bool is_taken = false;
        for (size_t i = 0; i < WP_COUNT_OF(own_keys); i++) {
            is_taken |= wp_text_is(name, own_keys[i]);
        }
        key.length = 0;
        ok = wp_buffer_printf(&key, error, "%s%.*s", is_taken ? "input_" : "", (int)name.length,
                              name.data) &&
             wp_strings_add(&self->kept_keys, wp_buffer_text(&key), error);
    }
    wp_buffer_free(&key);
    return ok;
}

bool wp_row_answering_start(wp_row_answering *self, wp_error *error)
{
    wp_answering *run = self->run;
    bool is_eval = wp_manifest_says(&run->manifest, "split", "eval");
    self->split = is_eval ? WP_SPLIT_EVAL : WP_SPLIT_PREDICT;
    self->max_seq_length = wp_manifest_count(&run->manifest, "max_seq_length");
    if (self->max_seq_length == 0 || self->max_seq_length > WP_MAX_SEQUENCE_LENGTH) {
        return wp_fail(error, WP_ERROR_DATA, "%s: max_seq_length is out of range",
                       run->manifest_path);
    }
    return wp_answering_adopt(run, wp_row_flags, false, error) && read_holdout(self, error) &&
           name_kept_columns(self, error) &&
           wp_table_choose(&run->settings->table, &self->options, error) &&
           wp_answering_load_tokenizer(run, wp_job_load_tokenizer, error) &&
           wp_encoder_new(run->tokenizer, &self->encoder, error) == WP_OK;
}

void wp_row_answering_free(wp_row_answering *self)
{
    wp_sink_close(self->file.sink);
    wp_buffer_free(&self->text);
    wp_strings_free(&self->kept_keys);
    wp_samples_free(&self->samples);
    wp_strings_free(&self->names);
    wp_encoder_free(self->encoder);
}

// ---- The model's outputs

static bool name_as_given(wp_row_answering *self, wp_error *error)
{
    wp_labels given;
    wp_labels_init(&given);
    bool ok = wp_labels_set_list(&given, self->settings->labels, error);
    for (size_t i = 0; ok && i < given.names.count; i++) {
        ok = wp_strings_add(&self->names, wp_map_key(&given.names, i), error);
    }
    wp_labels_free(&given);
    return ok;
}

static bool name_as_recorded(wp_row_answering *self, size_t outputs, wp_error *error)
{
    const wp_strings *recorded = &self->run->manifest.labels;
    const wp_tokenizer *tokenizer = self->run->tokenizer;
    bool ok = true;
    for (size_t i = 0; ok && i < recorded->count; i++) {
        ok = wp_strings_add(&self->names, wp_text_of(recorded->items[i]), error);
    }
    // transformers makes up names such as LABEL_0 when it is told only how many there are.
    bool model_has_names = wp_tokenizer_label_count(tokenizer) == outputs &&
                           !wp_text_is(wp_tokenizer_label(tokenizer, 0), "LABEL_0");
    for (size_t i = 0; ok && recorded->count == 0 && model_has_names && i < outputs; i++) {
        ok = wp_strings_add(&self->names, wp_tokenizer_label(tokenizer, i), error);
    }
    return ok;
}

bool wp_row_answering_name(wp_row_answering *self, size_t *outputs, wp_error *error)
{
    const char *path = self->run->manifest_path;
    if (!(self->settings->labels != NULL ? name_as_given(self, error)
                                         : name_as_recorded(self, *outputs, error))) {
        return false;
    }
    // Where labels are integers, the rows may have lacked the greatest.
    if (self->names.count > 0 && self->names.count < *outputs) {
        return wp_fail(error, WP_ERROR_ARGUMENT, "--labels has %zu names, but %s has %zu labels",
                       self->names.count, path, *outputs);
    }
    *outputs = wp_max(*outputs, self->names.count);
    return (*outputs > 0 && *outputs <= WP_MAX_SET_CLASSES) ||
           wp_fail(error, WP_ERROR_ARGUMENT,
                   "%s does not say what the model's outputs are: name them with --labels", path);
}

void wp_row_answering_put_name(const wp_row_answering *self, size_t output, wp_json_writer *json)
{
    if (self->names.count > 0) {
        wp_json_put_string(json, self->names.items[output]);
    } else {
        wp_json_put_integer(json, (int64_t)output);
    }
}

// These records have no unique_id of their own, so that of logits is their number.
bool wp_row_answering_read(wp_row_answering *self, size_t tokens, wp_error *error)
{
    wp_logits_file *logits = &self->run->logits;
    return wp_logits_read(logits, (int64_t)logits->rows_read, tokens, error);
}

bool wp_row_answering_fail_at_logits(const wp_row_answering *self, wp_error *error)
{
    const wp_logits_file *logits = &self->run->logits;
    return wp_fail_at(error, "%s, record %" PRIu64, logits->name, logits->rows_read - 1);
}

// ---- Rows

// Gives the number of its records.
static bool convert_row(wp_row_answering *self, const wp_rows *rows, const wp_table_row *row,
                        uint64_t *records, wp_error *error)
{
    wp_answering *run = self->run;
    *records = 0;
    if (self->holdout.fraction > 0 && !wp_holdout_admits(&self->holdout, self->split, self->rows)) {
        return true;
    }
    wp_samples_clear(&self->samples);
    if (!self->task.convert(self->task.context, rows, row, error)) {
        return false;
    }
    for (size_t i = 0; i < self->samples.count; i++) {
        *records += self->samples.entries[i].records;
    }
    wp_fingerprint_add_samples(&run->fingerprint, &self->samples);
    run->examples++;
    run->records += *records;
    return true;
}

static bool answer_row(wp_row_answering *self, const wp_rows *rows, const wp_table_row *row,
                       wp_error *error)
{
    uint64_t records = 0;
    if (!convert_row(self, rows, row, &records, error)) {
        return false;
    }
    wp_json_writer line = {.out = &self->text, .error = error, .is_compact = true};
    wp_json_begin_object(&line);
    wp_json_put_count(&line, "row", self->rows++);
    const wp_cell *kept = row->cells + rows->input->selection.count - self->kept_keys.count;
    for (size_t i = 0; i < self->kept_keys.count; i++) {
        wp_json_put_text(wp_json_key(&line, self->kept_keys.items[i]), kept[i].text);
    }
    // If the logits have run out, the rows are only counted, for wp_answering_check to refuse.
    if (records == 0 || self->run->records > self->run->logits.rows) {
        self->skipped_rows++;
        wp_json_put_boolean(wp_json_key(&line, "skipped"), true);
    } else if (!self->task.predict(self->task.context, &line, error)) {
        return false;
    }
    wp_json_end_object(&line);
    return wp_json_end_document(&line);
}

static bool answer_batch(void *context, size_t worker, const wp_rows *rows, wp_error *error)
{
    (void)worker;
    wp_row_answering *self = context;
    wp_buffer *text = &self->text;
    text->length = 0;
    if (self->task.start_batch != NULL &&
        !self->task.start_batch(self->task.context, rows, error)) {
        return false;
    }
    for (wp_table_row row = {0}; wp_rows_next(rows, &row);) {
        if (!answer_row(self, rows, &row, error)) {
            return false;
        }
    }
    wp_receipt_file *file = &self->file;
    file->size += text->length;
    file->crc32c = wp_crc32c_extend(&self->crc, file->crc32c, text->data, text->length);
    return text->length == 0 || file->sink->write(file->sink, text->data, text->length, error);
}

static bool select_columns(void *context, wp_table_input *input, wp_error *error)
{
    wp_row_answering *self = context;
    wp_encoder_expect(self->encoder, wp_table_status(&input->table).size);
    return self->task.select(self->task.context, input, error);
}

static bool answer_tables(wp_row_answering *self, wp_error *error)
{
    const wp_answering *run = self->run;
    const wp_table_pass pass = {
        .job = run->job, .activity = "answers", .context = self, .in_order = answer_batch};
    const wp_table_files files = {
        .paths = &run->inputs,
        .split = self->split,
        .options = &self->options,
        .select = select_columns,
        .context = self,
    };
    return wp_table_pass_run_files(&pass, &files, error);
}

bool wp_row_answering_run(wp_row_answering *self, wp_logits_form form, wp_row_task task,
                          wp_error *error)
{
    wp_answering *run = self->run;
    wp_receipt_file *file = &self->file;
    self->task = task;
    file->name = "predictions.jsonl";
    wp_crc32c_init(&self->crc, wp_cpu_features());
    const wp_receipt receipt = {
        .folder = &run->folder, .command = "answers", .files = file, .count = 1};
    bool ok = wp_answering_open_logits(run, form, error) &&
              wp_storage_make_folder(run->folder.storage, run->folder.path, error) &&
              wp_folder_create(&run->folder, file->name, false, &file->sink, error) &&
              answer_tables(self, error) && wp_answering_check(run, error) &&
              file->sink->finish(file->sink, error) && wp_receipt_publish(&receipt, error);
    if (ok) {
        wp_job_summarize(run->job,
                         "%s: %" PRIu64 " rows (%" PRIu64 " without a record) from %" PRIu64
                         " records, in %.0f ms",
                         file->sink->name, self->rows, self->skipped_rows, run->records,
                         wp_job_seconds(run->job) * 1000);
    }
    return ok;
}
