#include "convert/classify/inputs.h"

#include "base/text.h"

#include <stdlib.h>

enum {
    SURVEY_SIZE = 64 << 10
};

bool wp_classify_inputs_open(wp_classify_inputs *inputs, wp_job *job,
                             const wp_conversion *conversion, const wp_table_options *options,
                             wp_error *error)
{
    size_t count = 0;
    for (wp_split split = 0; split < WP_SPLIT_COUNT; split++) {
        count += wp_conversion_inputs(conversion, split)->count;
    }
    inputs->items = calloc(wp_max(count, 1), sizeof *inputs->items);
    bool ok = inputs->items != NULL || wp_fail_memory(error);
    for (wp_split split = 0; split < WP_SPLIT_COUNT; split++) {
        const wp_paths *paths = wp_conversion_inputs(conversion, split);
        for (size_t i = 0; ok && i < paths->count; i++) {
            wp_classify_input *input = &inputs->items[inputs->count++];
            input->split = split;
            ok = wp_job_continue(job, error) &&
                 wp_table_open(&input->table, wp_job_storage(job), paths->items[i], options, error);
        }
    }
    return ok;
}

void wp_classify_inputs_close(wp_classify_inputs *inputs)
{
    for (size_t i = 0; i < inputs->count; i++) {
        wp_table_close(&inputs->items[i].table);
        free(inputs->items[i].selection.columns);
    }
    free(inputs->items);
    *inputs = (wp_classify_inputs){0};
}

static bool select_columns(wp_classify_inputs *inputs, wp_error *error)
{
    for (size_t i = 0; i < inputs->count; i++) {
        wp_classify_input *input = &inputs->items[i];
        if (!wp_columns_select(input->table.options.hints.context, &input->table,
                               input->split != WP_SPLIT_PREDICT, &input->selection, error)) {
            return false;
        }
        if (wp_classify_input_is_pair(input) != wp_classify_input_is_pair(inputs->items)) {
            return wp_fail(error, WP_ERROR_DATA,
                           "only one of %s and %s seems to have pairs of texts; name the columns "
                           "with --text and --text_pair",
                           inputs->items[0].table.name, input->table.name);
        }
    }
    return true;
}

// Labels are taken for numbers until one is not. Keeping each number as a name too, just in case,
// would let a regression fill the memory, so the survey starts again instead.
typedef struct survey {
    wp_job *job;
    wp_labels *labels;
    wp_table_batch batch;
    bool wants_names;
    bool met_name;       // While it wanted numbers.
    wp_error first_name; // Says where, and which.
} survey;

static bool learn_label(survey *self, const wp_table *table, size_t row, wp_text label,
                        wp_error *error)
{
    if (self->wants_names) {
        return wp_labels_learn_name(self->labels, label, error);
    }
    self->met_name = !wp_labels_learn_number(self->labels, label);
    if (self->met_name) {
        wp_error_set(&self->first_name, WP_ERROR_DATA, 0,
                     "%s, line %zu: the label \"%.*s\" is not a number", table->name,
                     self->batch.lines[row], wp_quoted_length(label), label.data);
    }
    return true;
}

static bool survey_batch(survey *self, const wp_classify_input *input, bool may_name,
                         wp_error *error)
{
    size_t width = input->selection.count;
    for (size_t row = 0; row < self->batch.row_count; row++) {
        for (size_t i = WP_FIRST_LABEL_CELL; i < width && !self->met_name; i++) {
            wp_text label = wp_text_strip(self->batch.cells[row * width + i]);
            if (label.length == 0) {
                continue;
            }
            if (!may_name) {
                wp_labels_learn_number(self->labels, label); // The conversion refuses any other.
            } else if (!learn_label(self, &input->table, row, label, error)) {
                return false;
            }
        }
    }
    return true;
}

static bool survey_input(survey *self, wp_classify_input *input, bool may_name, wp_error *error)
{
    wp_table *table = &input->table;
    for (bool ended = false; !ended && !self->met_name;) {
        if (!wp_table_read(table, SURVEY_SIZE, &self->batch, &ended, error) ||
            !wp_table_parse(table, &input->selection, &self->batch, error) ||
            !survey_batch(self, input, may_name, error)) {
            return false;
        }
        wp_text_file_status status = wp_text_file_status_of(table->file);
        if (!wp_job_progress(self->job, "labels", status.bytes_read, (uint64_t)status.size,
                             error)) {
            return false;
        }
    }
    wp_table_rewind(table);
    return true;
}

// Numbers are learned from the evaluation split too, where the first decimal may be.
static bool survey_inputs(survey *self, wp_classify_inputs *inputs, wp_error *error)
{
    for (size_t i = 0; i < inputs->count && !self->met_name; i++) {
        wp_classify_input *input = &inputs->items[i];
        bool is_first = input->split == inputs->items[0].split;
        bool counts = is_first || (input->split == WP_SPLIT_EVAL && !self->wants_names);
        if (counts && !survey_input(self, input, is_first, error)) {
            return false;
        }
    }
    return true;
}

// An "n/a" among scores must not turn each score into a class.
static bool check_names(const survey *self, wp_error *error)
{
    const wp_map *names = &self->labels->names;
    size_t counts[WP_LABELS_NAMED + 1] = {0};
    for (size_t i = 0; i < names->count; i++) {
        wp_value value;
        counts[wp_label_kind_of(wp_map_key(names, i), &value)]++;
    }
    if (counts[WP_LABELS_DECIMAL] >= counts[WP_LABELS_NAMED]) {
        return wp_fail(error, WP_ERROR_DATA,
                       "%s, but others are decimals; empty it to skip the row, or give --labels if "
                       "all are names",
                       self->first_name.message);
    }
    if (counts[WP_LABELS_NAMED] < names->count) {
        wp_job_warn(self->job, "%s, so those that are count as names too",
                    self->first_name.message);
    }
    return true;
}

static bool learn_labels(wp_classify_inputs *inputs, wp_job *job, wp_labels *labels,
                         wp_error *error)
{
    survey self = {.job = job, .labels = labels};
    wp_labels_free(labels);
    wp_labels_init(labels);
    bool ok = survey_inputs(&self, inputs, error);
    if (ok && self.met_name) {
        self.met_name = false;
        self.wants_names = true;
        ok = survey_inputs(&self, inputs, error) && check_names(&self, error) &&
             wp_labels_sort(labels, error);
    }
    wp_table_batch_free(&self.batch);
    return ok;
}

// Learning the labels from tables that are not settled yet mostly proves them, and saves two
// passes.
bool wp_classify_inputs_survey(wp_classify_inputs *inputs, wp_job *job, wp_labels *labels,
                               wp_error *error)
{
    bool has_labels = labels->kind != WP_LABELS_NONE ||
                      (select_columns(inputs, error) && learn_labels(inputs, job, labels, error));
    bool ok = has_labels || error->status == WP_ERROR_DATA;
    for (size_t i = 0; ok && i < inputs->count; i++) {
        ok = wp_job_continue(job, error) && wp_table_settle(&inputs->items[i].table, error);
    }
    return ok && select_columns(inputs, error) &&
           (has_labels || learn_labels(inputs, job, labels, error));
}
