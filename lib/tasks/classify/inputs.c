#include "tasks/classify/classifier.h"

static bool select_columns(void *context, wp_table_input *input, wp_error *error)
{
    wp_classifier *classifier = context;
    const wp_column_flags *flags = &classifier->settings->columns;
    const wp_table_input *first = classifier->tables.first_input;
    bool needs_label = input->split != WP_SPLIT_PREDICT;
    wp_column_flags wanted = *flags;
    // Where rows to predict lack the label's column, no other column is to stand in for it.
    if (!needs_label && wanted.label == NULL && first != NULL) {
        wanted.label = wp_usual_label(&first->table.index);
    }
    if (!wp_columns_select(&wanted, &input->table, needs_label, &input->selection, error)) {
        return false;
    }
    if (input->table.column_count == 0) {
        return true;
    }
    bool is_pair = input->selection.columns[WP_TEXT_PAIR_CELL] != WP_NO_COLUMN;
    if (first == NULL) {
        classifier->shape.is_pair = is_pair;
        return true;
    }
    if (is_pair != classifier->shape.is_pair) {
        return wp_fail(error, WP_ERROR_DATA,
                       "only one of %s and %s seems to have pairs of texts; name the columns "
                       "with --text and --text_pair",
                       first->table.name, input->table.name);
    }
    return wp_columns_compare(flags, &first->table, &first->selection, &input->table,
                              &input->selection, error);
}

bool wp_classifier_open(wp_classifier *classifier, wp_job *job, wp_classify_settings *settings,
                        wp_error *error)
{
    *classifier = (wp_classifier){
        .settings = settings,
        .shape = settings->shape,
        .label_columns = wp_label_column_count(&settings->columns),
    };
    wp_labels_init(&classifier->labels);
    wp_table_conversion *tables = &classifier->tables;
    if (!wp_table_conversion_start(tables, job, "classify", &settings->tables, error)) {
        return false;
    }
    wp_columns_adjust_options(&settings->columns, &tables->options);
    return wp_table_conversion_open(tables, select_columns, classifier, error);
}

void wp_classifier_free(wp_classifier *classifier)
{
    wp_table_conversion_free(&classifier->tables);
    wp_labels_free(&classifier->labels);
}
