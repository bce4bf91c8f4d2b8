// Scores the predictions for `classify`, as scikit-learn and SciPy do.
#include "base/text.h"
#include "commands/score/correlation.h"
#include "commands/score/rows.h"
#include "tasks/classify/columns.h"
#include "tasks/labels/label_list.h"

#include <math.h>
#include <stdlib.h>

enum { IS_ACTUAL = 1, IS_PREDICTED = 2 };

typedef struct scorer {
    wp_row_scoring *scoring;
    wp_column_flags columns;
    size_t column_count;
    wp_label_list list;
    size_t outputs;   // The first classes are the model's, in its order.
    bool has_numbers; // As names of those, so that a number in the data is no place.
    uint64_t exact;   // Rows whose classes are all right.
    uint8_t *marks;   // Of one row, for each class.
    size_t mark_capacity;
    size_t mark_count;
    wp_point *points; // Of floats: a truth and a prediction for each row and column.
    size_t point_capacity;
} scorer;

static bool select_columns(void *context, wp_table_input *input, wp_error *error)
{
    const scorer *self = context;
    return wp_columns_select(&self->columns, &input->table, true, &input->selection, error);
}

static bool fail_for_label(wp_text label, const char *wanted, wp_error *error)
{
    return wp_fail(error, WP_ERROR_DATA, "the label \"%.*s\" is not %s", wp_quoted_length(label),
                   label.data, wanted);
}

// ---- Floats

static bool compare_floats(scorer *self, const wp_cell *cells, wp_error *error)
{
    const wp_predicted_list *predicted = &self->scoring->prediction.outputs;
    size_t first = (size_t)self->scoring->total * self->outputs;
    if (predicted->count != self->outputs) {
        return wp_fail(error, WP_ERROR_DATA, "its prediction has %zu values, and the first %zu",
                       predicted->count, self->outputs);
    }
    if (!WP_RESERVE(self->points, self->point_capacity, first + self->outputs, error)) {
        return false;
    }
    for (size_t i = 0; i < self->outputs; i++) {
        wp_text label;
        wp_point *point = &self->points[first + i];
        if (!wp_label_list_read_one(&self->list, cells[i], &label, error)) {
            return false;
        }
        if (label.length == 0 || wp_label_is_missing_mark(label)) {
            return true;
        }
        if (!wp_label_real(label, &point->at[0]) || !isfinite(point->at[0])) {
            return fail_for_label(label, "a number", error);
        }
        point->at[1] = predicted->items[i].value;
    }
    self->scoring->total++;
    return true;
}

static bool report_floats(const scorer *self, wp_json_writer *json)
{
    size_t count = (size_t)self->scoring->total;
    wp_point *column = calloc(count, sizeof *column);
    if (column == NULL) {
        return wp_fail_memory(json->error);
    }
    bool is_one = self->outputs == 1;
    if (!is_one) {
        wp_json_begin_object(wp_json_key(json, "columns"));
    }
    for (size_t output = 0; output < self->outputs; output++) {
        for (size_t i = 0; i < count; i++) {
            column[i] = self->points[i * self->outputs + output];
        }
        if (!is_one) {
            wp_text name = wp_map_key(&self->scoring->confusion.classes.names, output);
            wp_json_begin_object(wp_json_text_key(json, name));
        }
        wp_json_put_double(wp_json_key(json, "pearson"), 100 * wp_pearson(column, count));
        wp_json_put_double(wp_json_key(json, "spearman"), 100 * wp_spearman(column, count));
        if (!is_one) {
            wp_json_end_object(json);
        }
    }
    if (!is_one) {
        wp_json_end_object(json);
    }
    free(column);
    return true;
}

// ---- Classes

static bool is_known(const scorer *self, wp_text label)
{
    return wp_labels_find(&self->scoring->confusion.classes, label) != WP_NOT_IN_MAP;
}

// Public test sets have -1 for a label that they hide.
static bool is_missing(const scorer *self, wp_text label)
{
    return label.length == 0 ||
           ((wp_label_is_missing_mark(label) || wp_text_is(label, "-1")) && !is_known(self, label));
}

// A label that the model lacks is a class of its own, which it never gets right.
static bool find_class(scorer *self, wp_text label, size_t *number, wp_error *error)
{
    wp_value place;
    if (!self->has_numbers && wp_label_kind_of(label, false, &place) == WP_LABELS_INTEGER &&
        (uint64_t)place.integer < self->outputs) {
        *number = (size_t)place.integer;
        return true;
    }
    return wp_confusion_find(&self->scoring->confusion, label, number, error);
}

static bool compare_class(scorer *self, wp_cell cell, wp_error *error)
{
    wp_row_scoring *scoring = self->scoring;
    wp_text label;
    if (!wp_label_list_read_one(&self->list, cell, &label, error)) {
        return false;
    }
    if (is_missing(self, label)) {
        return true;
    }
    size_t actual = 0;
    size_t predicted = 0;
    if (!find_class(self, label, &actual, error) ||
        !find_class(self, scoring->prediction.labels.items[0].name, &predicted, error)) {
        return false;
    }
    wp_hits *hits = scoring->confusion.hits;
    hits[actual].actual++;
    hits[predicted].predicted++;
    hits[actual].correct += actual == predicted;
    self->exact += actual == predicted;
    scoring->total++;
    return true;
}

// ---- Sets

static bool mark(scorer *self, size_t number, uint8_t how, wp_error *error)
{
    if (!WP_RESERVE(self->marks, self->mark_capacity, number + 1, error)) {
        return false;
    }
    while (self->mark_count <= number) {
        self->marks[self->mark_count++] = 0;
    }
    self->marks[number] |= how;
    return true;
}

static bool mark_named(scorer *self, wp_text label, uint8_t how, wp_error *error)
{
    size_t number = 0;
    return find_class(self, label, &number, error) && mark(self, number, how, error);
}

static bool mark_listed(scorer *self, wp_cell cell, bool *has_truth, wp_error *error)
{
    wp_text text = wp_text_strip(cell.text);
    *has_truth = !is_missing(self, text);
    bool ok = wp_label_list_read(&self->list, text, error);
    for (size_t i = 0; ok && *has_truth && i < self->list.count; i++) {
        ok = mark_named(self, self->list.items[i], IS_ACTUAL, error);
    }
    return ok;
}

// Each column says yes or no.
static bool mark_columns(scorer *self, const wp_cell *cells, bool *has_truth, wp_error *error)
{
    for (size_t i = 0; i < self->outputs; i++) {
        wp_text label = wp_text_strip(cells[i].text);
        *has_truth = !is_missing(self, label);
        if (!*has_truth) {
            return true;
        }
        size_t number = wp_labels_find(&self->scoring->numbering, label);
        double value = (double)number;
        if ((number == WP_NOT_IN_MAP && !wp_label_real(label, &value)) ||
            (value != 0 && value != 1)) {
            return fail_for_label(label, "0 or 1; --labels can name those two", error);
        }
        if (value == 1 && !mark(self, i, IS_ACTUAL, error)) {
            return false;
        }
    }
    return true;
}

static bool compare_sets(scorer *self, const wp_cell *cells, wp_error *error)
{
    wp_row_scoring *scoring = self->scoring;
    const wp_predicted_list *predicted = &scoring->prediction.labels;
    bool has_truth = false;
    self->mark_count = 0;
    bool ok = self->column_count > 1 ? mark_columns(self, cells, &has_truth, error)
                                     : mark_listed(self, cells[0], &has_truth, error);
    for (size_t i = 0; ok && i < predicted->count; i++) {
        ok = mark_named(self, predicted->items[i].name, IS_PREDICTED, error);
    }
    if (!ok || !has_truth) {
        return ok;
    }
    bool is_exact = true;
    for (size_t number = 0; number < self->mark_count; number++) {
        bool is_actual = (self->marks[number] & IS_ACTUAL) != 0;
        bool is_predicted = (self->marks[number] & IS_PREDICTED) != 0;
        wp_hits *hits = &scoring->confusion.hits[number];
        hits->actual += is_actual;
        hits->predicted += is_predicted;
        hits->correct += is_actual && is_predicted;
        is_exact &= is_actual == is_predicted;
    }
    self->exact += is_exact;
    scoring->total++;
    return true;
}

// ---- The run

static bool compare(void *context, const wp_rows *rows, const wp_table_row *row, wp_error *error)
{
    scorer *self = context;
    const wp_cell *cells = row->cells + WP_FIRST_LABEL_CELL;
    wp_prediction_kind kind = self->scoring->kind;
    bool ok = kind == WP_PREDICTS_FLOATS ? compare_floats(self, cells, error)
              : kind == WP_PREDICTS_SET  ? compare_sets(self, cells, error)
                                         : compare_class(self, cells[0], error);
    return ok || wp_rows_fail_at(rows, row->line, error);
}

// For any number of classes, as Gorodkin defines it.
static double matthews(const wp_confusion *confusion, double total, double correct)
{
    double covariance = correct * total;
    double actual_variance = total * total;
    double predicted_variance = total * total;
    for (size_t i = 0; i < confusion->classes.names.count; i++) {
        double actual = (double)confusion->hits[i].actual;
        double predicted = (double)confusion->hits[i].predicted;
        covariance -= actual * predicted;
        actual_variance -= actual * actual;
        predicted_variance -= predicted * predicted;
    }
    return wp_percent(covariance, sqrt(actual_variance * predicted_variance));
}

static bool report_classes(const scorer *self, wp_json_writer *json)
{
    const wp_confusion *confusion = &self->scoring->confusion;
    bool is_set = self->scoring->kind == WP_PREDICTS_SET;
    double f1_sum = 0;
    size_t averaged = 0;
    uint64_t foreign = 0; // Labels in the data that the model lacks.
    for (size_t i = 0; i < confusion->classes.names.count; i++) {
        wp_hits hits = confusion->hits[i];
        f1_sum += wp_hits_f1(hits);
        averaged += is_set || hits.actual + hits.predicted > 0;
        foreign += self->outputs > 0 && i >= self->outputs ? hits.actual : 0;
    }
    wp_hits sum = wp_confusion_sum(confusion);
    if (foreign > 0 && foreign == sum.actual) {
        wp_text name = wp_map_key(&confusion->classes.names, self->outputs);
        return wp_fail(json->error, WP_ERROR_DATA,
                       "the model has none of the labels of %s, such as \"%.*s\"; choose their "
                       "column with --label, or give its outputs these names with answers --labels",
                       wp_job_operands(self->scoring->job)->items[0], wp_quoted_length(name),
                       name.data);
    }
    double total = (double)self->scoring->total;
    wp_json_put_double(wp_json_key(json, "accuracy"), wp_percent((double)self->exact, total));
    wp_json_put_double(wp_json_key(json, "macro_f1"), f1_sum / (double)wp_max(averaged, 1));
    if (is_set) {
        wp_json_put_double(wp_json_key(json, "micro_f1"), wp_hits_f1(sum));
    } else {
        wp_json_put_double(wp_json_key(json, "matthews"),
                           matthews(confusion, total, (double)self->exact));
    }
    wp_confusion_put(confusion, wp_json_key(json, "classes"));
    return true;
}

static bool learn_outputs(scorer *self, wp_error *error)
{
    wp_row_scoring *scoring = self->scoring;
    const wp_predicted_list *outputs = &scoring->prediction.outputs;
    for (size_t i = 0; i < outputs->count; i++) {
        wp_text name = outputs->items[i].name;
        wp_value value;
        self->has_numbers |=
            name.length > 0 && wp_label_kind_of(name, false, &value) == WP_LABELS_INTEGER;
        if (!wp_confusion_add(&scoring->confusion, name, error)) {
            return false;
        }
    }
    self->outputs = scoring->confusion.classes.names.count;
    bool is_by_column = scoring->kind == WP_PREDICTS_FLOATS ||
                        (scoring->kind == WP_PREDICTS_SET && self->column_count > 1);
    size_t needed = is_by_column ? self->outputs : 1;
    return self->column_count == needed ||
           wp_fail(error, WP_ERROR_ARGUMENT, "these predictions need --label to name %zu column%s",
                   needed, wp_plural(needed));
}

bool wp_score_labels(wp_row_scoring *scoring, wp_json_writer *report)
{
    const wp_row_score_settings *flags = scoring->settings;
    scorer self = {
        .scoring = scoring,
        .columns = {.text = flags->text, .text_pair = flags->text_pair, .label = flags->label},
    };
    self.column_count = wp_label_column_count(&self.columns);
    wp_columns_adjust_options(&self.columns, &scoring->options);
    const wp_row_scorer steps = {.context = &self, .select = select_columns, .compare = compare};
    bool ok = learn_outputs(&self, report->error) &&
              wp_row_scoring_run(scoring, &steps, report->error) &&
              (scoring->kind == WP_PREDICTS_FLOATS ? report_floats : report_classes)(&self, report);
    free(self.points);
    free(self.marks);
    wp_label_list_free(&self.list);
    return ok;
}
