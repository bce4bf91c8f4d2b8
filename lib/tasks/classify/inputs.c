#include "tasks/classify/classifier.h"

#include <stdlib.h>

static bool select_columns(wp_classifier *classifier, wp_classify_input *input, wp_error *error)
{
    if (!wp_columns_select(classifier->column_flags, &input->table,
                           input->split != WP_SPLIT_PREDICT, &input->selection, error)) {
        return false;
    }
    if (input->table.column_count == 0) {
        return true;
    }
    bool is_pair = input->selection.columns[WP_TEXT_PAIR_CELL] != WP_NO_COLUMN;
    const wp_classify_input *model = classifier->model;
    if (model == NULL) {
        classifier->model = input;
        classifier->shape.is_pair = is_pair;
        return true;
    }
    if (is_pair != classifier->shape.is_pair) {
        return wp_fail(error, WP_ERROR_DATA,
                       "only one of %s and %s seems to have pairs of texts; name the columns "
                       "with --text and --text_pair",
                       model->table.name, input->table.name);
    }
    return wp_columns_compare(classifier->column_flags, &model->table, &model->selection,
                              &input->table, &input->selection, error);
}

// Spark and Beam leave empty parts, so only a split that has nothing else is an error.
static bool open_split(wp_classifier *classifier, wp_split split, const wp_paths *paths,
                       const wp_table_options *options, wp_error *error)
{
    const wp_table *table = NULL;
    bool is_empty = paths->count > 0;
    for (size_t i = 0; i < paths->count; i++) {
        wp_classify_input *input = &classifier->inputs[classifier->input_count++];
        input->split = split;
        table = &input->table;
        if (!wp_job_continue(classifier->job, error) ||
            !wp_table_open(&input->table, wp_job_storage(classifier->job), paths->items[i], options,
                           error) ||
            !select_columns(classifier, input, error)) {
            return false;
        }
        is_empty = is_empty && table->column_count == 0;
    }
    return !is_empty || wp_fail(error, WP_ERROR_DATA, "%s is empty", table->name);
}

bool wp_classifier_open(wp_classifier *classifier, const wp_conversion *conversion,
                        const wp_table_options *options, wp_error *error)
{
    size_t count = 0;
    for (wp_split split = 0; split < WP_SPLIT_COUNT; split++) {
        count += wp_conversion_inputs(conversion, split)->count;
    }
    classifier->inputs = calloc(wp_max(count, 1), sizeof *classifier->inputs);
    if (classifier->inputs == NULL) {
        return wp_fail_memory(error);
    }
    classifier->label_columns = wp_label_column_count(classifier->column_flags);
    bool ok = true;
    for (wp_split split = 0; ok && split < WP_SPLIT_COUNT; split++) {
        // A pipe can be opened only once.
        bool is_open =
            classifier->input_count > 0 && wp_holdout_shares_files(classifier->holdout, split);
        ok = is_open ||
             open_split(classifier, split, wp_conversion_inputs(conversion, split), options, error);
    }
    return ok;
}

void wp_classifier_free(wp_classifier *classifier)
{
    for (size_t i = 0; i < classifier->input_count; i++) {
        wp_table_close(&classifier->inputs[i].table);
        free(classifier->inputs[i].selection.columns);
    }
    free(classifier->inputs);
    wp_paths_free(&classifier->kept_names);
    wp_map_free(&classifier->labels.names);
}
