// Where the labels come from: the flags, a ClassLabel, or a pass over the tables.
#include "base/text.h"
#include "tasks/classify/classifier.h"
#include "tasks/labels/label_list.h"

// Labels are taken for numbers until one is not. Keeping each number as a name too, just in case,
// would let a regression fill the memory, so the pass starts again instead.
typedef struct label_pass {
    wp_job *job;
    wp_labels *labels;
    size_t label_columns;
    wp_label_list list;
    bool wants_names;
    bool met_name;       // While it wanted numbers.
    wp_error first_name; // Says where, and which.
    bool may_name;       // In the split that is being read.
} label_pass;

// Where no names may be added, the conversion refuses what is not a number.
static bool learn_label(label_pass *self, const wp_rows *rows, wp_text label, size_t line,
                        wp_error *error)
{
    if (self->wants_names) {
        return wp_labels_learn_name(self->labels, label, error);
    }
    if (wp_labels_learn_number(self->labels, label, rows->input->table.separator) ||
        !self->may_name || self->labels->type == WP_LABEL_TYPE_FLOAT) {
        return true;
    }
    wp_error_set(error, WP_ERROR_DATA, 0, "%s, line %zu: the label \"%.*s\" is not a number",
                 rows->input->table.name, line, wp_quoted_length(label), label.data);
    self->met_name = true;
    self->first_name = *error;
    return false;
}

static bool learn_cell(label_pass *self, const wp_rows *rows, wp_cell cell, size_t line,
                       wp_error *error)
{
    wp_text label;
    bool are_sets = self->labels->are_sets;
    if (are_sets ? !wp_label_list_read(&self->list, cell.text, error)
                 : !wp_label_list_read_one(&self->list, cell, &label, error)) {
        return wp_rows_fail_at(rows, line, error);
    }
    if (!are_sets) {
        return label.length == 0 || learn_label(self, rows, label, line, error);
    }
    if (self->list.count > 0) {
        self->labels->shortest_set = wp_min(self->labels->shortest_set, self->list.count);
        self->labels->longest_set = wp_max(self->labels->longest_set, self->list.count);
    }
    bool ok = true;
    for (size_t i = 0; ok && i < self->list.count; i++) {
        ok = learn_label(self, rows, self->list.items[i], line, error);
    }
    return ok;
}

static bool learn_rows(void *context, size_t worker, const wp_rows *rows, wp_error *error)
{
    (void)worker;
    label_pass *self = context;
    for (wp_table_row row = {0}; wp_rows_next(rows, &row);) {
        for (size_t i = 0; i < self->label_columns; i++) {
            if (!learn_cell(self, rows, row.cells[WP_FIRST_LABEL_CELL + i], row.line, error)) {
                return false;
            }
        }
    }
    wp_table_check_total(&rows->input->table, &rows->input->selection, &rows->batch);
    return true;
}

// Numbers are learned from the evaluation split too, where the first decimal may be.
static bool read_inputs(label_pass *self, wp_table_conversion *tables, wp_error *error)
{
    const wp_table_pass pass = {.activity = "labels", .context = self, .in_order = learn_rows};
    wp_split first_split = tables->first_input->split;
    self->may_name = true;
    bool ok = wp_table_conversion_scan(tables, first_split, pass, error);
    if (ok && first_split == WP_SPLIT_TRAIN && !self->wants_names) {
        self->may_name = false;
        ok = wp_table_conversion_scan(tables, WP_SPLIT_EVAL, pass, error);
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
    const wp_table_input *input = classifier->tables.first_input;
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

static bool learn_from_rows(wp_classifier *classifier, wp_error *error)
{
    label_pass self = {
        .job = classifier->tables.job,
        .labels = &classifier->labels,
        .label_columns = classifier->label_columns,
    };
    bool ok = read_inputs(&self, &classifier->tables, error);
    if (self.met_name) {
        self.wants_names = true;
        ok = read_inputs(&self, &classifier->tables, error) && check_names(&self, error) &&
             wp_labels_sort(self.labels, error);
    }
    wp_label_list_free(&self.list);
    return ok && wp_labels_warn(self.labels, self.job, error);
}

bool wp_classifier_choose_labels(wp_classifier *classifier, wp_error *error)
{
    const wp_classify_settings *settings = classifier->settings;
    wp_labels *labels = &classifier->labels;
    labels->are_sets = settings->multi_label;
    labels->type = settings->label_type;
    if (labels->are_sets && labels->type == WP_LABEL_TYPE_FLOAT) {
        labels->type = WP_LABEL_TYPE_AUTO; // A set is written as floats anyway.
    }
    if (settings->labels != NULL) {
        return wp_labels_set_list(labels, settings->labels, error);
    }
    if (labels->type == WP_LABEL_TYPE_FLOAT) {
        labels->kind = WP_LABELS_DECIMAL;
    } else if (!adopt_class_names(classifier, error)) {
        return false;
    }
    return labels->names.count > 0 || learn_from_rows(classifier, error);
}
