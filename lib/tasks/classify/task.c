#include "tasks/classify/classifier.h"

#include "base/text.h"
#include "convert/lengths.h"
#include "tasks/labels/label_list.h"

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
    TOTAL_ROW,
};

const wp_reason wp_classify_reasons[] = {
    [NO_LABEL] = {"no_label", WP_SKIPPED, "the label is empty"},
    [EMPTY_TEXT] = {"empty_text", WP_KEPT, "the text is empty"},
    [UNKNOWN_LABEL] = {"unknown_label", WP_KEPT, "the label is unknown, and was written as none"},
    [REPEATED_HEADER] = {"repeated_header", WP_COUNTED, "repeats of the header left out"},
    [TITLE_ROW] = {"title_row", WP_COUNTED, "rows above the header left out"},
    [BLANK_ROW] = {"blank_row", WP_COUNTED, "blank rows left out"},
    [LONE_SURROGATE] = {"lone_surrogate", WP_COUNTED, "lone surrogate escapes dropped"},
    [RAGGED_ROW] = {"ragged_row", WP_SKIPPED, "the row has too many or too few fields"},
    [UNLISTED_LABEL] = {"unlisted_label", WP_SKIPPED, "the label is unknown"},
    [TOTAL_ROW] = {"total_row", WP_COUNTED, "rows of totals left out"},
    {0},
};

static void release(void *pending)
{
    wp_classify_rows_free(pending);
}

typedef struct row {
    const wp_classifier *classifier;
    const wp_rows *rows;
    const wp_cell *cells;
    size_t line;
    wp_samples *samples;
    wp_label_list *list;
    bool is_skipped;
    bool lacks_label; // In a row to predict, where that is no fault.
    bool has_unknown_label;
} row;

static bool report(const row *self, size_t reason, wp_error *error)
{
    return wp_samples_report_line(self->samples, self->line, reason, error);
}

static bool skip(row *self, size_t reason, wp_error *error)
{
    self->is_skipped = true;
    return report(self, reason, error);
}

static bool fail_in_row(const row *self, wp_error *error)
{
    return wp_rows_fail_at(self->rows, self->line, error);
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
            "%s%sand --bad_rows=skip leaves such rows out",
            wp_quoted_length(label), label.data, known.data,
            may_be_list && !labels->are_sets ? "--multi_label reads lists, " : "",
            labels->kind == WP_LABELS_INTEGER && !labels->are_sets
                ? "--label_type=float takes any number, "
                : "");
        fail_in_row(self, error);
    }
    wp_buffer_free(&known);
    return false;
}

// For a label that is empty or has no number. That is no fault in a row to predict.
static bool miss_label(row *self, wp_text label, wp_error *error)
{
    bool is_missing =
        label.length == 0 || wp_labels_take_as_missing(&self->classifier->labels, label);
    if (self->rows->split == WP_SPLIT_PREDICT) {
        self->lacks_label = true;
        self->has_unknown_label |= !is_missing;
        return true;
    }
    if (is_missing) {
        return skip(self, NO_LABEL, error);
    }
    return self->rows->input->table.options.bad_rows == WP_BAD_ROWS_SKIP
               ? skip(self, UNLISTED_LABEL, error)
               : fail_unknown_label(self, label, error);
}

static bool has_huggingface_names(const wp_classifier *classifier)
{
    return wp_output_names_of(&classifier->settings->tables.output) == WP_NAMES_HUGGINGFACE;
}

// What the losses of these libraries pass over.
static wp_value ignored_label(const wp_classifier *classifier)
{
    int ignored = has_huggingface_names(classifier) ? -100 : -1;
    return classifier->shape.label_type == WP_TYPE_FLOAT32 ? (wp_value){.real = ignored}
                                                           : (wp_value){.integer = ignored};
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
            values[i] = ignored_label(classifier);
            ok = miss_label(self, label, error);
        } else if (classifier->shape.label_type != wp_labels_type(&classifier->labels)) {
            values[i].real = (double)values[i].integer;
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
    bool ok = (wp_label_list_read(self->list, cell, error) || fail_in_row(self, error)) &&
              (cell.length > 0 || miss_label(self, cell, error));
    for (size_t i = 0; ok && !self->is_skipped && i < self->list->count; i++) {
        wp_value number;
        if (wp_labels_value(&classifier->labels, self->list->items[i], &number) &&
            (uint64_t)number.integer < class_count) {
            values[number.integer].real = 1;
        } else {
            ok = miss_label(self, self->list->items[i], error);
        }
    }
    for (size_t i = 0; self->lacks_label && i < class_count; i++) {
        values[i] = ignored_label(classifier);
    }
    return ok;
}

bool wp_classifier_add_row(const wp_classifier *classifier, const wp_rows *batch,
                           const wp_table_row *given, wp_classify_rows *rows, wp_samples *samples,
                           wp_error *error)
{
    const wp_cell *cells = given->cells;
    row *self = &(row){
        .classifier = classifier,
        .rows = batch,
        .cells = cells,
        .line = given->line,
        .samples = samples,
        .list = &rows->labels,
    };
    if (cells[WP_TEXT_CELL].kind == WP_CELL_RAGGED) {
        return skip(self, RAGGED_ROW, error);
    }
    wp_text texts[] = {cells[WP_TEXT_CELL].text, cells[WP_TEXT_PAIR_CELL].text};
    wp_value *labels = wp_classify_rows_add(rows, texts, (int64_t)given->number, error);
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

static bool convert_rows(void *context, void *own, const wp_rows *rows, wp_encoder *encoder,
                         wp_samples *samples, wp_error *error)
{
    wp_classifier *classifier = context;
    wp_classify_rows *pending = own;
    pending->shape = &classifier->shape;
    for (wp_table_row each = {0}; wp_rows_next(rows, &each);) {
        if (each.line == rows->input->total_line) {
            samples->tally.reasons[TOTAL_ROW]++;
            continue;
        }
        samples->tally.examples++;
        if (!wp_classifier_add_row(classifier, rows, &each, pending, samples, error)) {
            return false;
        }
    }
    const wp_table_batch *batch = &rows->batch;
    samples->tally.reasons[REPEATED_HEADER] += batch->repeated_headers;
    samples->tally.reasons[TITLE_ROW] += batch->title_rows;
    samples->tally.reasons[BLANK_ROW] += batch->blank_rows;
    samples->tally.reasons[LONE_SURROGATE] += batch->lone_surrogates;
    if (!wp_classify_rows_convert(pending, encoder, samples, error)) {
        return false;
    }
    if (samples->tally.truncated > 0 && !classifier->may_cut) {
        classifier->met_long_row = true;
        return wp_fail(error, WP_ERROR_LIMIT,
                       "%s has a row of over %zu tokens; give --max_seq_length",
                       rows->input->table.name, classifier->shape.max_seq_length);
    }
    return true;
}

static void describe(void *context, wp_manifest_part part, wp_json_writer *writer)
{
    const wp_classifier *classifier = context;
    const wp_column_flags *flags = &classifier->settings->columns;
    if (part == WP_MANIFEST_TOP) {
        wp_labels_put_names(&classifier->labels, wp_json_key(writer, "labels"));
    } else if (part == WP_MANIFEST_META_DATA) {
        wp_labels_put_meta_data(&classifier->labels, classifier->shape.label_count, writer);
    } else {
        wp_json_put_string(wp_json_key(writer, "text"), flags->text);
        wp_json_put_string(wp_json_key(writer, "text_pair"), flags->text_pair);
        wp_json_put_string(wp_json_key(writer, "label"), flags->label);
        wp_labels_put_source(&classifier->labels, classifier->label_source, writer);
        if (flags->keep != NULL) {
            wp_json_put_string(wp_json_key(writer, "keep"), flags->keep);
        }
        if (classifier->labels.are_sets) {
            wp_json_put_boolean(wp_json_key(writer, "multi_label"), true);
        }
        if (classifier->shape.doc_stride != 0) {
            wp_json_put_count(writer, "doc_stride", classifier->shape.doc_stride);
        }
    }
}

static bool shape_labels(wp_classifier *classifier, wp_error *error)
{
    const wp_labels *labels = &classifier->labels;
    uint64_t classes = wp_labels_class_count(labels);
    if (labels->are_sets && (classes == 0 || classes > WP_MAX_SET_CLASSES)) {
        return wp_fail(error, WP_ERROR_DATA,
                       "%s: --multi_label needs from 1 to %d classes, numbered from 0; list them "
                       "with --labels",
                       classifier->tables.first_input->table.name, WP_MAX_SET_CLASSES);
    }
    wp_classify_shape *shape = &classifier->shape;
    // The loss that transformers takes for several answers of yes or no needs floats.
    bool are_switches = classifier->label_columns > 1 && classes > 0 && classes <= 2;
    shape->label_type = are_switches && has_huggingface_names(classifier) ? WP_TYPE_FLOAT32
                                                                          : wp_labels_type(labels);
    shape->is_vector = labels->are_sets;
    shape->label_count = labels->are_sets ? (size_t)classes : classifier->label_columns;
    return true;
}

// The user may not have named the columns and labels, and should see what they came to.
static bool summarize_choices(const wp_classifier *classifier, wp_error *error)
{
    static const char *const leads[] = {"text in column ", " with ", ", label in "};
    const wp_table_input *input = classifier->tables.first_input;
    wp_buffer line = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < WP_FIRST_LABEL_CELL + classifier->label_columns; i++) {
        size_t column = input->selection.columns[i];
        ok = column == WP_NO_COLUMN ||
             (wp_buffer_printf(&line, error, "%s", i < WP_COUNT_OF(leads) ? leads[i] : ", ") &&
              wp_column_describe(&input->table, column, &line, error));
    }
    if (ok && classifier->labels.kind != WP_LABELS_NONE) {
        ok = wp_buffer_printf(&line, error, "; the labels are ") &&
             wp_labels_describe(&classifier->labels, &line, error) &&
             wp_buffer_printf(&line, error, "%s", wp_label_source_remark(classifier->label_source));
    }
    if (ok) {
        wp_job_summarize(classifier->tables.job, "%s", line.data);
    }
    wp_buffer_free(&line);
    return ok;
}

static bool convert_splits(wp_classifier *classifier, wp_error *error)
{
    wp_classify_shape *shape = &classifier->shape;
    // Model Garden needs an id for each row to predict, and so do shares, whose records come in no
    // set order. But `datasets` refuses splits whose columns differ.
    bool predicts_with_ids =
        !has_huggingface_names(classifier) || wp_job_share(classifier->tables.job) != NULL;
    wp_table_task task = {
        .keep = classifier->settings->columns.keep,
        .predict_column = predicts_with_ids ? &wp_example_id_column : NULL,
        .noun = "row",
        .reasons = wp_classify_reasons,
        .context = classifier,
        .worker_size = sizeof(wp_classify_rows),
        .needs_numbers = shape->doc_stride != 0,
        .expansion = shape->is_vector ? 1 + shape->label_count / shape->max_seq_length : 1,
        .convert = convert_rows,
        .release = release,
        .describe = describe,
    };
    shape->kept_count = wp_list_count(task.keep);
    return wp_classify_schema(shape, classifier->tables.tokenizer, &task.schema, error) &&
           wp_table_conversion_run(&classifier->tables, &task, error);
}

// Most data fits the shortest length, and measuring would tokenize it twice. So the rows are
// measured only once one has proved too long. A share cannot take back what it has handed on.
static bool convert_without_cutting(wp_classifier *classifier, wp_error *error)
{
    if (wp_job_share(classifier->tables.job) == NULL) {
        bool ok = convert_splits(classifier, error);
        if (ok || !classifier->met_long_row || error->status != WP_ERROR_LIMIT) {
            return ok;
        }
    }
    return wp_classifier_choose_length(classifier, error) && convert_splits(classifier, error);
}

static void start_length(wp_classifier *classifier)
{
    const wp_table_conversion *tables = &classifier->tables;
    wp_classify_shape *shape = &classifier->shape;
    if (shape->doc_stride == 0) {
        shape->doc_stride =
            wp_min(wp_manifest_count(&tables->trained, "doc_stride"), WP_MAX_SEQUENCE_LENGTH);
    }
    classifier->may_cut =
        shape->max_seq_length != 0 || wp_manifest_count(&tables->trained, "truncated_examples") > 0;
    if (shape->max_seq_length == 0) {
        shape->max_seq_length = tables->trained_length != 0 ? tables->trained_length
                                                            : wp_usual_length(tables->tokenizer, 0);
    }
}

bool wp_classifier_convert(wp_classifier *classifier, wp_error *error)
{
    start_length(classifier);
    return shape_labels(classifier, error) &&
           (classifier->may_cut ? convert_splits(classifier, error)
                                : convert_without_cutting(classifier, error)) &&
           summarize_choices(classifier, error);
}
