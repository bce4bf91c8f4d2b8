// The pass over the tables that learns their labels.
#include "base/pipeline.h"
#include "base/text.h"
#include "tasks/classify/classifier.h"
#include "tasks/labels/label_list.h"

#include <stdlib.h>

enum { BATCH_SIZE = 64 << 10 };

// Labels are taken for numbers until one is not. Keeping each number as a name too, just in case,
// would let a regression fill the memory, so the pass starts again instead.
typedef struct label_pass {
    wp_job *job;
    wp_labels *labels;
    wp_table_batch *batches; // One for each thread.
    size_t label_columns;
    wp_label_list list;
    bool wants_names;
    bool met_name;       // While it wanted numbers.
    wp_error first_name; // Says where, and which.

    wp_classify_input *input; // The one being read.
    bool may_name;
    bool has_ended;
} label_pass;

static bool read_batch(void *context, size_t worker, bool *done, wp_error *error)
{
    label_pass *self = context;
    wp_table *table = &self->input->table;
    *done = self->has_ended;
    if (*done) {
        return true;
    }
    if (!wp_table_read(table, BATCH_SIZE, &self->batches[worker], &self->has_ended, error)) {
        return false;
    }
    wp_text_file_status status = wp_table_status(table);
    return wp_job_progress(self->job, "labels", status.bytes_read, status.size, error);
}

static bool parse_batch(void *context, size_t worker, wp_error *error)
{
    const label_pass *self = context;
    return wp_table_parse(&self->input->table, &self->input->selection, &self->batches[worker],
                          error);
}

// Where no names may be added, the conversion refuses what is not a number.
static bool learn_label(label_pass *self, wp_text label, size_t line, wp_error *error)
{
    if (self->wants_names) {
        return wp_labels_learn_name(self->labels, label, error);
    }
    if (wp_labels_learn_number(self->labels, label, self->input->table.separator) ||
        !self->may_name || self->labels->type == WP_LABEL_TYPE_FLOAT) {
        return true;
    }
    wp_error_set(error, WP_ERROR_DATA, 0, "%s, line %zu: the label \"%.*s\" is not a number",
                 self->input->table.name, line, wp_quoted_length(label), label.data);
    self->met_name = true;
    self->first_name = *error;
    return false;
}

static bool learn_cell(label_pass *self, wp_cell cell, size_t line, wp_error *error)
{
    wp_text label;
    bool are_sets = self->labels->are_sets;
    if (are_sets ? !wp_label_list_read(&self->list, cell.text, error)
                 : !wp_label_list_read_one(&self->list, cell, &label, error)) {
        return wp_fail_at(error, "%s, line %zu", self->input->table.name, line);
    }
    if (!are_sets) {
        return label.length == 0 || learn_label(self, label, line, error);
    }
    if (self->list.count > 0) {
        self->labels->shortest_set = wp_min(self->labels->shortest_set, self->list.count);
        self->labels->longest_set = wp_max(self->labels->longest_set, self->list.count);
    }
    bool ok = true;
    for (size_t i = 0; ok && i < self->list.count; i++) {
        ok = learn_label(self, self->list.items[i], line, error);
    }
    return ok;
}

static bool learn_batch(void *context, size_t worker, wp_error *error)
{
    label_pass *self = context;
    const wp_table_batch *batch = &self->batches[worker];
    size_t width = self->input->selection.count;
    for (size_t row = 0; row < batch->row_count; row++) {
        const wp_cell *cells = batch->cells + row * width + WP_FIRST_LABEL_CELL;
        for (size_t i = 0; i < self->label_columns; i++) {
            if (!learn_cell(self, cells[i], batch->lines[row], error)) {
                return false;
            }
        }
    }
    wp_table_check_total(&self->input->table, &self->input->selection, batch);
    return true;
}

// Numbers are learned from the evaluation split too, where the first decimal may be.
static bool read_inputs(label_pass *self, const wp_classifier *classifier, wp_error *error)
{
    const wp_pipeline pipeline = {
        .context = self,
        .take = read_batch,
        .steps = {{parse_batch, false}, {learn_batch, true}},
    };
    bool ok = true;
    for (size_t i = 0; ok && i < classifier->input_count; i++) {
        self->input = &classifier->inputs[i];
        self->may_name = self->input->split == classifier->inputs[0].split;
        self->has_ended = false;
        if (self->may_name || (self->input->split == WP_SPLIT_EVAL && !self->wants_names)) {
            ok = wp_pipeline_run(&pipeline, wp_job_threads(self->job), error);
            wp_table_rewind(&self->input->table);
        }
    }
    return ok;
}

// An "n/a" among scores must not turn each score into a class.
static bool check_names(const label_pass *self, wp_error *error)
{
    if (self->labels->type == WP_LABEL_TYPE_CLASS) {
        return true;
    }
    const wp_map *names = &self->labels->names;
    size_t counts[WP_LABELS_NAMED + 1] = {0};
    for (size_t i = 0; i < names->count; i++) {
        wp_value value;
        counts[wp_label_kind_of(wp_map_key(names, i), &value)]++;
    }
    if (self->labels->are_sets) {
        counts[WP_LABELS_NAMED] += counts[WP_LABELS_DECIMAL];
    } else if (counts[WP_LABELS_DECIMAL] >= counts[WP_LABELS_NAMED]) {
        return wp_fail(error, WP_ERROR_DATA,
                       "%s, but others are decimals; to skip such rows, give --label_type=float "
                       "--bad_rows=skip; if all are classes, give --label_type=class or --labels; "
                       "if they are lists, give --multi_label",
                       self->first_name.message);
    }
    if (counts[WP_LABELS_NAMED] < names->count) {
        wp_job_warn(self->job, "%s, so those that are count as names too",
                    self->first_name.message);
    }
    return true;
}

// A ClassLabel brings its names, whose numbers must stay as they are.
static bool adopt_class_names(wp_classifier *classifier, wp_error *error)
{
    const wp_classify_input *input = classifier->model;
    bool ok = true;
    for (size_t i = 0; ok && i < classifier->label_columns; i++) {
        const wp_paths *names =
            wp_table_class_names(&input->table, input->selection.columns[WP_FIRST_LABEL_CELL + i]);
        for (size_t at = 0; ok && names != NULL && at < names->count; at++) {
            ok = wp_labels_learn_name(&classifier->labels, wp_text_of(names->items[at]), error);
        }
    }
    return ok;
}

bool wp_classifier_learn_labels(wp_classifier *classifier, wp_error *error)
{
    if (classifier->labels.type != WP_LABEL_TYPE_FLOAT && !adopt_class_names(classifier, error)) {
        return false;
    }
    if (classifier->labels.names.count > 0) {
        return true;
    }
    size_t threads = wp_job_threads(classifier->job);
    label_pass self = {classifier->job, &classifier->labels,
                       .label_columns = classifier->label_columns,
                       .batches = calloc(threads, sizeof *self.batches)};
    if (self.batches == NULL) {
        return wp_fail_memory(error);
    }
    bool ok = read_inputs(&self, classifier, error);
    if (self.met_name) {
        self.wants_names = true;
        ok = read_inputs(&self, classifier, error) && check_names(&self, error) &&
             wp_labels_sort(self.labels, error);
    }
    ok = ok && wp_labels_warn(self.labels, self.job, error);
    wp_label_list_free(&self.list);
    for (size_t i = 0; i < threads; i++) {
        wp_table_batch_free(&self.batches[i]);
    }
    free(self.batches);
    return ok;
}
