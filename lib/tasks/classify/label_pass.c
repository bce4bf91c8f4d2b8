// Where the labels come from: the flags, one of labels/sources.h, or a pass over the tables.
#include "base/text.h"
#include "tasks/classify/classifier.h"
#include "tasks/classify/totals.h"
#include "tasks/labels/label_list.h"

// The last row of a table so far, which may prove to be its total.
typedef struct last_row {
    wp_table_input *input;
    size_t line; // 0 if it shares that with the row before.
    bool says_total;
    bool has_text;
    wp_labels labels_before; // Numbers hold no memory, so a copy can undo the row.
} last_row;

// Labels are taken for numbers until one is not. Keeping each number as a name too, just in case,
// would let a regression fill the memory, so the pass starts again instead.
typedef struct label_pass {
    wp_labels *labels;
    size_t label_columns;
    wp_label_list list;
    bool may_name; // In the split that is being read.
    bool wants_names;
    bool met_name;      // While it wanted numbers.
    size_t line;        // Of the latest row.
    wp_label_sum row;   // Its numbers,
    wp_label_sum above; // and those of its table before it.
    last_row last;
} label_pass;

// Where no names may be added, the conversion refuses what is not a number.
static bool learn_label(label_pass *self, const wp_rows *rows, wp_text label, wp_error *error)
{
    const wp_table *table = &rows->input->table;
    const wp_label_place place = {table->name, self->line, table->separator};
    wp_value value = {0};
    wp_label_kind kind =
        self->wants_names ? WP_LABELS_NAMED : wp_label_kind_of(label, true, &value);
    if (kind != WP_LABELS_NAMED) {
        wp_label_sum_add(&self->row,
                         kind == WP_LABELS_INTEGER ? (double)value.integer : value.real);
    }
    // Test sets hide their labels behind -1 or a mark.
    if (rows->split == WP_SPLIT_PREDICT &&
        (kind == WP_LABELS_INTEGER ? value.integer < 0 : wp_label_is_missing_mark(label))) {
        return true;
    }
    if (self->wants_names) {
        return wp_labels_learn_name(self->labels, label, place, error);
    }
    self->met_name =
        !wp_labels_learn_number(self->labels, label, kind, value, place) && self->may_name;
    return !self->met_name || wp_fail(error, WP_ERROR_DATA, "the label is not a number");
}

static bool learn_cell(label_pass *self, const wp_rows *rows, wp_cell cell, wp_error *error)
{
    wp_text label;
    bool are_sets = self->labels->are_sets;
    if (are_sets ? !wp_label_list_read(&self->list, cell.text, error)
                 : !wp_label_list_read_one(&self->list, cell, &label, error)) {
        return wp_rows_fail_at(rows, self->line, error);
    }
    if (!are_sets) {
        return label.length == 0 || learn_label(self, rows, label, error);
    }
    if (self->list.count > 0) {
        self->labels->shortest_set = wp_min(self->labels->shortest_set, self->list.count);
        self->labels->longest_set = wp_max(self->labels->longest_set, self->list.count);
    }
    bool ok = true;
    for (size_t i = 0; ok && i < self->list.count; i++) {
        ok = learn_label(self, rows, self->list.items[i], error);
    }
    return ok;
}

static bool end_table(label_pass *self, wp_error *error)
{
    last_row *last = &self->last;
    wp_last_row verdict = WP_LAST_ROW_IS_DATA;
    // Rows to predict stay in step with their records. Of loose rows, any may come last.
    if (last->line != 0 && last->input->split != WP_SPLIT_PREDICT && !self->labels->are_sets &&
        !last->input->table.options.has_loose_rows) {
        verdict = wp_judge_last_row(&self->above, &self->row, last->says_total, last->has_text);
    }
    if (verdict == WP_LAST_ROW_IS_DOUBTFUL) {
        return wp_fail(error, WP_ERROR_DATA,
                       "%s, line %zu: the last row looks like a total, but its label is not the "
                       "sum of those above; remove the row, or move it up if it is data",
                       last->input->table.name, last->line);
    }
    if (verdict == WP_LAST_ROW_IS_TOTAL) {
        *self->labels = last->labels_before;
        last->input->total_line = last->line;
    }
    *last = (last_row){0};
    self->above = self->row = (wp_label_sum){0};
    self->line = 0;
    return true;
}

static bool learn_rows(void *context, size_t worker, const wp_rows *rows, wp_error *error)
{
    (void)worker;
    label_pass *self = context;
    if (rows->input != self->last.input && !end_table(self, error)) {
        return false;
    }
    for (wp_table_row row = {0}; wp_rows_next(rows, &row);) {
        if (row.index + 1 == rows->batch.row_count) {
            wp_text text = row.cells[WP_TEXT_CELL].text;
            self->last = (last_row){
                .input = rows->input,
                .line = row.line != self->line ? row.line : 0,
                .says_total = wp_says_total(text),
                .has_text = wp_text_strip(text).length > 0,
                .labels_before = *self->labels,
            };
        }
        wp_label_sum_join(&self->above, &self->row);
        self->row = (wp_label_sum){0};
        self->line = row.line;
        for (size_t i = 0; i < self->label_columns; i++) {
            if (!learn_cell(self, rows, row.cells[WP_FIRST_LABEL_CELL + i], error)) {
                return false;
            }
        }
    }
    return true;
}

static bool scan(label_pass *self, wp_table_conversion *tables, wp_split split, wp_error *error)
{
    const wp_table_pass pass = {.activity = "labels", .context = self, .in_order = learn_rows};
    return wp_table_conversion_scan(tables, split, pass, error) && end_table(self, error);
}

static bool learn_from_rows(label_pass *self, wp_table_conversion *tables, wp_error *error)
{
    wp_split split = tables->first_input->split;
    self->may_name = self->labels->type != WP_LABEL_TYPE_FLOAT;
    bool ok = scan(self, tables, split, error);
    if (self->met_name) {
        wp_labels_clear(self->labels);
        self->wants_names = true;
        self->last = (last_row){0};
        ok = scan(self, tables, split, error) && wp_labels_sort(self->labels, error);
    }
    return ok;
}

// The evaluation files may have a doubtful comma or a total. They add no class, and a decimal
// among them may be a slip, so it does not turn classes into scores.
static bool scan_later_numbers(label_pass *self, wp_classifier *classifier, wp_error *error)
{
    wp_labels *labels = self->labels;
    wp_label_kind kind = labels->kind;
    if (kind == WP_LABELS_NAMED) {
        return true;
    }
    self->may_name = false;
    labels->is_range_closed = true;
    bool ok = scan(self, &classifier->tables, WP_SPLIT_EVAL, error);
    if (kind != WP_LABELS_NONE) {
        labels->kind = kind;
    }
    return ok;
}

static bool learn(wp_classifier *classifier, wp_error *error)
{
    wp_table_conversion *tables = &classifier->tables;
    wp_label_source source = classifier->label_source;
    bool has_training = tables->first_input->split == WP_SPLIT_TRAIN;
    label_pass self = {.labels = &classifier->labels, .label_columns = classifier->label_columns};
    bool ok = source != WP_LABELS_FROM_ROWS || learn_from_rows(&self, tables, error);
    if (ok && (has_training || source == WP_LABELS_FROM_MANIFEST)) {
        ok = scan_later_numbers(&self, classifier, error);
    }
    wp_label_list_free(&self.list);
    if (ok && has_training && source == WP_LABELS_FROM_ROWS) {
        ok = wp_labels_check_variety(self.labels, tables->first_input->table.name, error);
    }
    return ok;
}

bool wp_classifier_choose_labels(wp_classifier *classifier, wp_error *error)
{
    const wp_classify_settings *settings = classifier->settings;
    const wp_table_conversion *tables = &classifier->tables;
    wp_label_source *source = &classifier->label_source;
    wp_labels *labels = &classifier->labels;
    labels->are_sets = settings->multi_label;
    if (wp_job_given(tables->job, "multi_label") == NULL && classifier->label_columns == 1) {
        labels->are_sets = wp_manifest_setting(&tables->trained, "multi_label") != NULL;
    }
    labels->type = settings->label_type;
    if (labels->are_sets && labels->type == WP_LABEL_TYPE_FLOAT) {
        labels->type = WP_LABEL_TYPE_AUTO; // A set is written as floats anyway.
    }
    if (settings->labels != NULL) {
        *source = WP_LABELS_FROM_FLAG;
        return wp_labels_set_list(labels, settings->labels, error);
    }
    if (labels->type == WP_LABEL_TYPE_FLOAT) {
        labels->kind = WP_LABELS_DECIMAL;
    } else if (!wp_labels_inherit(labels, tables, WP_FIRST_LABEL_CELL, classifier->label_columns,
                                  source, error)) {
        return false;
    }
    // With several columns, the model's names would be those of the columns.
    if (!learn(classifier, error) || (classifier->label_columns == 1 &&
                                      !wp_labels_follow_model(labels, tables, source, error))) {
        return false;
    }
    bool are_names_given = labels->kind == WP_LABELS_NAMED && *source != WP_LABELS_FROM_ROWS;
    return are_names_given || wp_labels_check(labels, error);
}
