// The logits for the records of `classify`: a class, a set of them, or floats for each row.
#include "base/text.h"
#include "commands/answers/rows.h"
#include "tasks/classify/classifier.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

typedef enum output_kind {
    ONE_CLASS, // By softmax. Windows are averaged.
    SET,       // A sigmoid for each class. What any window has, the row has.
    FLOATS,    // As they are. Windows are averaged.
} output_kind;

typedef struct classing {
    wp_row_answering rows;
    wp_classify_settings settings; // These two have only what converts a row.
    wp_classifier classifier;
    wp_schema schema;
    wp_classify_rows pending;
    uint64_t total_row; // The number of a spreadsheet's total that was left out, or UINT64_MAX.
    output_kind kind;
    size_t outputs;
    double *pooled;
} classing;

static bool select_columns(void *context, wp_table_input *input, wp_error *error)
{
    classing *self = context;
    if (!wp_columns_select(&self->settings.columns, &input->table, input->split != WP_SPLIT_PREDICT,
                           &input->selection, error)) {
        return false;
    }
    wp_classify_shape *shape = &self->classifier.shape;
    shape->is_pair = input->selection.columns[WP_TEXT_PAIR_CELL] != WP_NO_COLUMN;
    return wp_classify_schema(shape, self->rows.run->tokenizer, &self->schema, error);
}

static bool convert(void *context, const wp_rows *rows, const wp_table_row *row, wp_error *error)
{
    classing *self = context;
    wp_samples *samples = &self->rows.samples;
    return self->rows.run->examples == self->total_row ||
           (wp_classifier_add_row(&self->classifier, rows, row, &self->pending, samples, error) &&
            wp_classify_rows_convert(&self->pending, self->rows.encoder, samples, error));
}

static bool pool_window(classing *self, uint64_t windows, wp_error *error)
{
    const double *logits = self->rows.run->logits.row;
    double largest = -INFINITY;
    double sum = 0;
    for (size_t i = 0; i < self->outputs; i++) {
        largest = fmax(largest, logits[i]);
    }
    for (size_t i = 0; self->kind == ONE_CLASS && i < self->outputs; i++) {
        sum += exp(logits[i] - largest);
    }
    for (size_t i = 0; i < self->outputs; i++) {
        double value = self->kind == ONE_CLASS ? exp(logits[i] - largest) / sum
                       : self->kind == SET     ? 1 / (1 + exp(-logits[i]))
                                               : logits[i];
        if (!isfinite(value)) {
            return wp_fail(error, WP_ERROR_DATA, "a logit is NaN or infinite");
        }
        double *pooled = &self->pooled[i];
        *pooled = self->kind == SET ? fmax(*pooled, value) : *pooled + value / (double)windows;
    }
    return true;
}

static void put_by_name(const classing *self, wp_json_writer *json)
{
    const wp_strings *names = &self->rows.names;
    wp_json_begin_object(json);
    for (size_t i = 0; i < self->outputs; i++) {
        char number[32];
        (void)snprintf(number, sizeof number, "%zu", i);
        wp_json_put_float(wp_json_key(json, names->count > 0 ? names->items[i] : number),
                          (float)self->pooled[i]);
    }
    wp_json_end_object(json);
}

static void put_classes(const classing *self, wp_json_writer *line)
{
    if (self->kind == SET) {
        wp_json_begin_array(wp_json_key(line, "labels"));
        for (size_t i = 0; i < self->outputs; i++) {
            if (self->pooled[i] > 0.5) {
                wp_row_answering_put_name(&self->rows, i, line);
            }
        }
        wp_json_end_array(line);
    } else {
        size_t best = 0;
        for (size_t i = 1; i < self->outputs; i++) {
            best = self->pooled[i] > self->pooled[best] ? i : best;
        }
        wp_row_answering_put_name(&self->rows, best, wp_json_key(line, "label"));
    }
    put_by_name(self, wp_json_key(line, "probabilities"));
}

static bool predict(void *context, wp_json_writer *line, wp_error *error)
{
    classing *self = context;
    uint64_t windows = self->rows.samples.entries[0].records;
    memset(self->pooled, 0, self->outputs * sizeof *self->pooled);
    for (uint64_t i = 0; i < windows; i++) {
        if (!wp_row_answering_read(&self->rows, 0, error)) {
            return false;
        }
        if (!pool_window(self, windows, error)) {
            return wp_row_answering_fail_at_logits(&self->rows, error);
        }
    }
    if (self->kind != FLOATS) {
        put_classes(self, line);
    } else if (self->outputs == 1) {
        wp_json_put_float(wp_json_key(line, "value"), (float)self->pooled[0]);
    } else {
        put_by_name(self, wp_json_key(line, "values"));
    }
    return true;
}

// Each of several columns of labels has an output, which is a float, or else yes or no.
static bool name_by_columns(classing *self, wp_error *error)
{
    wp_labels *labels = &self->classifier.labels;
    if (labels->names.count > 2) {
        return wp_fail(error, WP_ERROR_UNSUPPORTED,
                       "%s has several columns of labels that are not just yes or no, so one "
                       "logit for each says nothing; convert them one by one",
                       self->rows.run->manifest_path);
    }
    if (labels->kind == WP_LABELS_NONE) {
        labels->kind = WP_LABELS_INTEGER;
        labels->least = 0;
        labels->greatest = 1;
    }
    self->kind = self->kind == FLOATS ? FLOATS : SET;
    self->outputs = self->classifier.label_columns;
    bool ok = true;
    wp_text name;
    for (const char *rest = self->settings.columns.label; ok && wp_list_next(&rest, &name);) {
        ok = wp_strings_add(&self->rows.names, name, error);
    }
    return ok;
}

static bool find_outputs(classing *self, wp_error *error)
{
    wp_classifier *classifier = &self->classifier;
    wp_labels *labels = &classifier->labels;
    const wp_manifest *manifest = &self->rows.run->manifest;
    labels->are_sets = wp_manifest_says(manifest, "multi_label", "true");
    classifier->label_columns = wp_label_column_count(&self->settings.columns);
    if (!wp_labels_from_manifest(labels, manifest, classifier->label_columns, error)) {
        return false;
    }
    self->kind = labels->kind == WP_LABELS_DECIMAL ? FLOATS : labels->are_sets ? SET : ONE_CLASS;
    if (classifier->label_columns > 1) {
        return name_by_columns(self, error);
    }
    self->outputs = self->kind == FLOATS ? 1 : (size_t)wp_labels_class_count(labels);
    return self->kind == FLOATS || wp_row_answering_name(&self->rows, &self->outputs, error);
}

static bool answer(classing *self, wp_error *error)
{
    const wp_manifest *manifest = &self->rows.run->manifest;
    self->settings.columns = (wp_column_flags){
        .text = wp_manifest_setting(manifest, "text"),
        .text_pair = wp_manifest_setting(manifest, "text_pair"),
        .label = wp_manifest_setting(manifest, "label"),
        .keep = self->rows.settings->keep,
    };
    if (!find_outputs(self, error)) {
        return false;
    }
    self->pooled = calloc(self->outputs, sizeof *self->pooled);
    if (self->pooled == NULL) {
        return wp_fail_memory(error);
    }
    const wp_labels *labels = &self->classifier.labels;
    self->classifier.shape = (wp_classify_shape){
        .max_seq_length = self->rows.max_seq_length,
        .doc_stride = wp_min(wp_manifest_count(manifest, "doc_stride"), WP_MAX_SEQUENCE_LENGTH),
        .label_count = labels->are_sets ? self->outputs : self->classifier.label_columns,
        .is_vector = labels->are_sets,
        .label_type = wp_labels_type(labels),
    };
    self->total_row = wp_manifest_count(manifest, "total_row") > 0
                          ? wp_manifest_count(manifest, "examples")
                          : UINT64_MAX;
    self->pending.shape = &self->classifier.shape;
    self->rows.samples = (wp_samples){.schema = &self->schema, .reasons = wp_classify_reasons};
    wp_columns_adjust_options(&self->settings.columns, &self->rows.options);
    const wp_logits_form form = {.parts = {"logits"}, .classes = self->outputs};
    const wp_row_task task = {
        .context = self, .select = select_columns, .convert = convert, .predict = predict};
    return wp_row_answering_run(&self->rows, form, task, error);
}

bool wp_answer_classes(wp_answering *run, const wp_row_settings *settings, wp_error *error)
{
    classing self = {.rows = {.run = run, .settings = settings}};
    self.classifier.settings = &self.settings;
    wp_labels_init(&self.classifier.labels);
    bool ok = wp_row_answering_start(&self.rows, error) && answer(&self, error);
    free(self.pooled);
    wp_classify_rows_free(&self.pending);
    wp_labels_free(&self.classifier.labels);
    wp_row_answering_free(&self.rows);
    return ok;
}
