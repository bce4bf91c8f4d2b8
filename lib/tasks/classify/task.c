#include "tasks/classify/classifier.h"

#include "base/text.h"
#include "tasks/labels/label_list.h"
#include "job/table_flags.h"

#include <stdio.h>

enum {
    NO_LABEL,
    EMPTY_TEXT,
    UNKNOWN_LABEL,
    REPEATED_HEADER,
    TITLE_ROW,
    BLANK_ROW,
    LONE_SURROGATE,
    RAGGED_ROW,
    UNLISTED_LABEL,
};

static const wp_reason REASONS[] = {
    [NO_LABEL] = {"no_label", WP_SKIPPED, "the label is empty"},
    [EMPTY_TEXT] = {"empty_text", WP_KEPT, "the text is empty"},
    [UNKNOWN_LABEL] = {"unknown_label", WP_KEPT, "the label is unknown, and was written as 0"},
    [REPEATED_HEADER] = {"repeated_header", WP_COUNTED, "repeats of the header left out"},
    [TITLE_ROW] = {"title_row", WP_COUNTED, "rows above the header left out"},
    [BLANK_ROW] = {"blank_row", WP_COUNTED, "blank rows left out"},
    [LONE_SURROGATE] = {"lone_surrogate", WP_COUNTED, "lone surrogate escapes dropped"},
    [RAGGED_ROW] = {"ragged_row", WP_SKIPPED, "the row has too many or too few fields"},
    [UNLISTED_LABEL] = {"unlisted_label", WP_SKIPPED, "the label is unknown"},
    {0},
};

typedef struct worker {
    wp_table_batch batch;
    bool is_parsed;
    int64_t first_number;
    wp_classify_rows rows;
    wp_label_list list;
} worker;

static void release(void *own)
{
    worker *self = own;
    wp_table_batch_free(&self->batch);
    wp_classify_rows_free(&self->rows);
    wp_label_list_free(&self->list);
}

// The driver opens the files in the order of the inputs.
static bool open_table(void *context, const char *path, wp_error *error)
{
    (void)path;
    (void)error;
    wp_classifier *classifier = context;
    classifier->input = classifier->input == NULL ? classifier->inputs : classifier->input + 1;
    return true;
}

static void close_table(void *context)
{
    wp_classifier *classifier = context;
    wp_classify_input *input = classifier->input;
    if (!input->has_warned) {
        wp_job_relay_table(classifier->job, &input->table);
    }
    if (input->gaps > 0) {
        wp_job_warn(
            classifier->job,
            "%s: blank rows among the rows to predict are left out, so records and rows "
            "do not line up; write an empty text as \"\", or join them by an id with --keep",
            input->table.name);
    }
    input->has_warned = true;
    wp_table_rewind(&input->table);
}

static bool parse(const wp_classify_input *input, worker *self, wp_error *error)
{
    self->is_parsed =
        self->is_parsed || wp_table_parse(&input->table, &input->selection, &self->batch, error);
    return self->is_parsed;
}

static bool read_rows(void *context, void *own, wp_reading *reading, wp_error *error)
{
    wp_classifier *classifier = context;
    worker *self = own;
    wp_table *table = &classifier->input->table;
    self->is_parsed = false;
    // A short row becomes a long record if a set has many classes.
    size_t length = classifier->shape.max_seq_length;
    size_t goal = classifier->shape.is_vector
                      ? reading->goal / (1 + classifier->shape.label_count / length)
                      : reading->goal;
    if (!wp_table_read(table, wp_max(goal, 1), &self->batch, &reading->ended, error)) {
        return false;
    }
    wp_text_file_status status = wp_table_status(table);
    reading->done = status.bytes_read;
    reading->total = status.size;

    // Windows and a holdout need each row's number, so then the rows must be counted in order.
    if (classifier->shape.doc_stride != 0 ||
        wp_holdout_shares_files(classifier->holdout, classifier->split)) {
        if (!parse(classifier->input, self, error)) {
            return false;
        }
        self->first_number = classifier->rows_read;
        classifier->rows_read += (int64_t)self->batch.row_count;
    }
    return true;
}

typedef struct row {
    const wp_classifier *classifier;
    const wp_cell *cells;
    size_t line;
    wp_samples *samples;
    wp_label_list *list;
    bool is_skipped;
    bool has_unknown_label;
} row;

static bool report(const row *self, size_t reason, wp_error *error)
{
    char id[32];
    (void)snprintf(id, sizeof id, "line %zu", self->line);
    return wp_samples_report(self->samples, wp_text_of(id), reason, error);
}

static bool skip(row *self, size_t reason, wp_error *error)
{
    self->is_skipped = true;
    return report(self, reason, error);
}

static bool fail_in_row(const row *self, wp_error *error)
{
    return wp_fail_at(error, "%s, line %zu", self->classifier->input->table.name, self->line);
}

static bool fail_unknown_label(const row *self, wp_text label, wp_error *error)
{
    const wp_labels *labels = &self->classifier->labels;
    bool may_be_list = wp_is_bracketed(label) || memchr(label.data, ',', label.length) != NULL;
    wp_buffer known = {0};
    if (wp_labels_describe(labels, &known, error)) {
        wp_error_set(
            error, WP_ERROR_DATA, 0,
            "the label \"%.*s\" is unknown: the labels are %s; --labels can list them all, "
            "%sand --bad_rows=skip leaves such rows out",
            wp_quoted_length(label), label.data, known.data,
            may_be_list && !labels->are_sets ? "--multi_label reads lists, " : "");
        fail_in_row(self, error);
    }
    wp_buffer_free(&known);
    return false;
}

// For a label that is empty or has no number. A row to predict does without it.
static bool miss_label(row *self, wp_text label, wp_error *error)
{
    if (self->classifier->split == WP_SPLIT_PREDICT) {
        self->has_unknown_label |= label.length > 0;
        return true;
    }
    if (label.length == 0) {
        return skip(self, NO_LABEL, error);
    }
    return self->classifier->input->table.options.bad_rows == WP_BAD_ROWS_SKIP
               ? skip(self, UNLISTED_LABEL, error)
               : fail_unknown_label(self, label, error);
}

static bool read_labels(row *self, wp_value *values, wp_error *error)
{
    const wp_classifier *classifier = self->classifier;
    bool ok = true;
    for (size_t i = 0; ok && !self->is_skipped && i < classifier->label_columns; i++) {
        wp_text label;
        if (!wp_label_list_read_one(self->list, self->cells[WP_FIRST_LABEL_CELL + i], &label,
                                    error)) {
            return fail_in_row(self, error);
        }
        if (label.length == 0 || !wp_labels_value(&classifier->labels, label, &values[i])) {
            values[i] = (wp_value){0};
            ok = miss_label(self, label, error);
        }
    }
    return ok;
}

static bool read_label_set(row *self, wp_value *values, wp_error *error)
{
    const wp_classifier *classifier = self->classifier;
    size_t class_count = classifier->shape.label_count;
    wp_text cell = wp_text_strip(self->cells[WP_FIRST_LABEL_CELL].text);
    memset(values, 0, class_count * sizeof *values);
    if (cell.length == 0) {
        return miss_label(self, cell, error);
    }
    bool ok = wp_label_list_read(self->list, cell, error) || fail_in_row(self, error);
    for (size_t i = 0; ok && !self->is_skipped && i < self->list->count; i++) {
        wp_value number;
        if (wp_labels_value(&classifier->labels, self->list->items[i], &number) &&
            (uint64_t)number.integer < class_count) {
            values[number.integer].real = 1;
        } else {
            ok = miss_label(self, self->list->items[i], error);
        }
    }
    return ok;
}

static bool add_row(row *self, wp_classify_rows *rows, int64_t number, wp_error *error)
{
    const wp_classifier *classifier = self->classifier;
    const wp_cell *cells = self->cells;
    if (cells[WP_TEXT_CELL].kind == WP_CELL_RAGGED) {
        return skip(self, RAGGED_ROW, error);
    }
    wp_text texts[] = {cells[WP_TEXT_CELL].text, cells[WP_TEXT_PAIR_CELL].text};
    wp_value *labels = wp_classify_rows_add(rows, texts, number, error);
    if (labels == NULL || !(classifier->labels.are_sets ? read_label_set(self, labels, error)
                                                        : read_labels(self, labels, error))) {
        return false;
    }
    if (self->is_skipped) {
        rows->count--;
        return true;
    }
    bool is_empty = wp_text_strip(texts[0]).length == 0 ||
                    (classifier->shape.is_pair && wp_text_strip(texts[1]).length == 0);
    return (!self->has_unknown_label || report(self, UNKNOWN_LABEL, error)) &&
           (!is_empty || report(self, EMPTY_TEXT, error)) &&
           (classifier->shape.kept_count == 0 ||
            wp_classify_rows_keep(rows, cells + WP_FIRST_LABEL_CELL + classifier->label_columns,
                                  error));
}

static bool convert_rows(void *context, void *own, wp_encoder *encoder, wp_samples *samples,
                         wp_error *error)
{
    const wp_classifier *classifier = context;
    worker *self = own;
    const wp_table_batch *batch = &self->batch;
    bool is_shared = wp_holdout_shares_files(classifier->holdout, classifier->split);
    self->rows.shape = &classifier->shape;
    if (!parse(classifier->input, self, error)) {
        return false;
    }
    for (size_t i = 0; i < batch->row_count; i++) {
        int64_t number = self->first_number + (int64_t)i;
        if (is_shared &&
            !wp_holdout_admits(classifier->holdout, classifier->split, (uint64_t)number)) {
            continue;
        }
        const wp_cell *cells = batch->cells + i * classifier->input->selection.count;
        row current = {classifier, cells, batch->lines[i], samples, .list = &self->list};
        samples->tally.examples++;
        if (!add_row(&current, &self->rows, number, error)) {
            return false;
        }
    }
    if (classifier->split == WP_SPLIT_PREDICT && classifier->shape.kept_count == 0) {
        classifier->input->gaps += batch->gaps;
    }
    samples->tally.reasons[REPEATED_HEADER] += batch->repeated_headers;
    samples->tally.reasons[TITLE_ROW] += batch->title_rows;
    samples->tally.reasons[BLANK_ROW] += batch->blank_rows;
    samples->tally.reasons[LONE_SURROGATE] += batch->lone_surrogates;
    return wp_classify_rows_convert(&self->rows, encoder, samples, error);
}

static void describe(void *context, wp_manifest_part part, wp_json_writer *writer)
{
    const wp_classifier *classifier = context;
    const wp_column_flags *flags = classifier->column_flags;
    if (part == WP_MANIFEST_TOP) {
        wp_labels_put_names(&classifier->labels, wp_json_key(writer, "labels"));
    } else if (part == WP_MANIFEST_META_DATA) {
        wp_json_put_string(wp_json_key(writer, "processor_type"), "wordpiece");
        wp_labels_put_meta_data(&classifier->labels, classifier->shape.label_count, writer);
    } else {
        wp_json_put_string(wp_json_key(writer, "text"), flags->text);
        wp_json_put_string(wp_json_key(writer, "text_pair"), flags->text_pair);
        wp_json_put_string(wp_json_key(writer, "label"), flags->label);
        if (flags->keep != NULL) {
            wp_json_put_string(wp_json_key(writer, "keep"), flags->keep);
        }
        if (classifier->labels.are_sets) {
            wp_json_put_boolean(wp_json_key(writer, "multi_label"), true);
        }
        wp_holdout_describe(classifier->holdout, writer);
        if (classifier->shape.doc_stride != 0) {
            wp_json_put_count(writer, "doc_stride", classifier->shape.doc_stride);
        }
    }
}

wp_task wp_classify_task(wp_classifier *classifier, wp_split split, const wp_schema *schema)
{
    classifier->split = split;
    classifier->rows_read = 0;
    if (wp_holdout_shares_files(classifier->holdout, split)) {
        classifier->input = NULL;
    }
    return (wp_task){
        .split = split,
        .schema = *schema,
        .noun = "row",
        .is_share = wp_holdout_shares_files(classifier->holdout, split),
        .reasons = REASONS,
        .context = classifier,
        .worker_size = sizeof(worker),
        .open = open_table,
        .read = read_rows,
        .close = close_table,
        .convert = convert_rows,
        .release = release,
        .describe = describe,
    };
}
