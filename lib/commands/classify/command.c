// The `classify` command: its flags, and the order of its steps.
#include "convert/kept.h"
#include "job/table_flags.h"
#include "tasks/classify/classifier.h"

typedef struct settings {
    wp_split_choice splits[WP_SPLIT_COUNT];
    wp_table_choice table;
    wp_column_flags columns;
    const char *labels;
    wp_label_type label_type;
    bool multi_label;
    wp_holdout holdout;
    wp_classify_shape shape;
    wp_tokenizer_choice tokenizer;
    wp_output_settings output;
} settings;

static const wp_flag COLUMN_FLAGS[] = {
    {"text", WP_FLAG_COLUMN, offsetof(settings, columns.text), .is_common = true,
     .help =
         "The column of the text, by name or by number from 1. The default is the obvious one."},
    {"text_pair", WP_FLAG_COLUMN, offsetof(settings, columns.text_pair),
     .help = "The column of a second text."},
    {"label", WP_FLAG_COLUMN, offsetof(settings, columns.label), .value = "COLUMN,...",
     .is_common = true, .help = "The column of the label. Several make a vector."},
    {"labels", WP_FLAG_TEXT, offsetof(settings, labels), .value = "A,B,...",
     .help = "Number the labels in this order. By default numbers keep their value, and names are "
             "sorted."},
    {"label_type", WP_FLAG_CHOICE, offsetof(settings, label_type), .initial = "auto",
     .choices = "auto|class|float",
     .help = "Whether labels are classes or floats. With auto, a decimal makes them floats."},
    {"multi_label", WP_FLAG_BOOL, offsetof(settings, multi_label),
     .help = "Read each label as a set, such as 3,7 or ['a', 'b'], and write a vector of 0 and 1."},
    {0},
};

static const wp_flag LENGTH_FLAGS[] = {
    {"max_seq_length", WP_FLAG_SIZE, offsetof(settings, shape.max_seq_length), .initial = "128",
     .least = 1, .most = WP_MAX_SEQUENCE_LENGTH, .is_common = true,
     .help = "The tokens in a record, special ones and padding included."},
    {"doc_stride", WP_FLAG_SIZE, offsetof(settings, shape.doc_stride), .least = 1,
     .most = WP_MAX_SEQUENCE_LENGTH,
     .help = "Cut a long text into windows that start this far apart, in place of truncating it."},
    {0},
};

static bool choose_labels(const settings *chosen, wp_labels *labels, wp_error *error)
{
    if (chosen->multi_label && wp_label_column_count(&chosen->columns) > 1) {
        return wp_fail(error, WP_ERROR_ARGUMENT,
                       "--multi_label reads one column; several make a vector without it, and "
                       "--label_type=float makes that one of floats");
    }
    labels->are_sets = chosen->multi_label;
    // A set is written as floats anyway.
    labels->type = labels->are_sets && chosen->label_type == WP_LABEL_TYPE_FLOAT
                       ? WP_LABEL_TYPE_AUTO
                       : chosen->label_type;
    if (labels->type != WP_LABEL_TYPE_FLOAT) {
        return wp_labels_set_list(labels, chosen->labels, error);
    }
    labels->kind = WP_LABELS_DECIMAL;
    return chosen->labels == NULL ||
           wp_fail(error, WP_ERROR_ARGUMENT,
                   "--labels lists classes, so it does not go with --label_type=float");
}

static bool shape_labels(const wp_classifier *classifier, wp_classify_shape *shape, wp_error *error)
{
    const wp_labels *labels = &classifier->labels;
    uint64_t classes = wp_labels_class_count(labels);
    if (labels->are_sets && (classes == 0 || classes > WP_MAX_SET_CLASSES ||
                             (labels->kind == WP_LABELS_INTEGER && labels->least < 0))) {
        return wp_fail(error, WP_ERROR_DATA,
                       "%s: --multi_label needs from 1 to %d classes, numbered from 0; list them "
                       "with --labels",
                       classifier->model->table.name, WP_MAX_SET_CLASSES);
    }
    shape->label_type = wp_labels_type(labels);
    shape->is_vector = labels->are_sets;
    shape->label_count = labels->are_sets ? (size_t)classes : classifier->label_columns;
    return true;
}

static bool open_tables(wp_classifier *classifier, const settings *chosen,
                        const wp_conversion *conversion, wp_error *error)
{
    wp_table_options options;
    if (!wp_table_choose(&chosen->table, &options, error)) {
        return false;
    }
    options.recognize = wp_columns_recognize;
    options.context = &chosen->columns;
    return choose_labels(chosen, &classifier->labels, error) &&
           wp_classifier_open(classifier, conversion, &options, error) &&
           (chosen->labels != NULL || wp_classifier_learn_labels(classifier, error));
}

// Columns and labels may have been guessed, so the user should see what they came to.
static bool summarize_choices(const wp_classifier *classifier, wp_error *error)
{
    static const char *const leads[] = {"text in column ", " with ", ", label in "};
    const wp_classify_input *input = classifier->model;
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
             wp_labels_describe(&classifier->labels, &line, error);
    }
    if (ok) {
        wp_job_summarize(classifier->job, "%s", line.data);
    }
    wp_buffer_free(&line);
    return ok;
}

static bool convert_splits(wp_classifier *classifier, wp_conversion *conversion,
                           const wp_tokenizer *tokenizer, wp_error *error)
{
    wp_schema schema;
    bool ok = shape_labels(classifier, &classifier->shape, error) &&
              wp_classify_schema(&classifier->shape, tokenizer, &schema, error) &&
              wp_kept_add_features(classifier->column_flags->keep, &classifier->kept_names, &schema,
                                   error);
    classifier->shape.kept_count = classifier->kept_names.count;
    for (wp_split split = 0; ok && split < WP_SPLIT_COUNT; split++) {
        if (wp_conversion_inputs(conversion, split)->count > 0) {
            wp_task task = wp_classify_task(classifier, split, &schema);
            ok = wp_conversion_run(conversion, &task, error);
        }
    }
    return ok;
}

static bool run(wp_job *job, void *own, wp_error *error)
{
    settings *chosen = own;
    wp_split_choice splits[WP_SPLIT_COUNT];
    wp_conversion_plan plan = {
        .job = job,
        .command = "classify",
        .output = &chosen->output,
        .tokenizer = &chosen->tokenizer,
        .split_flags = wp_classifier_split_flags,
        .splits = splits,
    };
    wp_conversion *conversion = NULL;
    wp_tokenizer *tokenizer = NULL;
    wp_classifier classifier = {job, &chosen->columns, &chosen->holdout, .shape = chosen->shape};
    wp_labels_init(&classifier.labels);
    bool ok = wp_holdout_plan(&chosen->holdout, &chosen->output, chosen->splits, splits, error) &&
              wp_conversion_new(&plan, &conversion, error) &&
              wp_job_load_tokenizer(job, &chosen->tokenizer, &tokenizer, error) &&
              open_tables(&classifier, chosen, conversion, error) &&
              convert_splits(&classifier, conversion, tokenizer, error) &&
              summarize_choices(&classifier, error) && wp_conversion_publish(conversion, error);
    wp_conversion_free(conversion);
    wp_classifier_free(&classifier);
    wp_tokenizer_free(tokenizer);
    return ok;
}

const wp_command wp_classify_command = {
    .name = "classify",
    .summary = "Convert a table of texts or text pairs to features",
    .description = "Reads CSV, TSV or JSON Lines, and writes the features of run_classifier.py to "
                   "train.tf_record, eval.tf_record and predict.tf_record. The separator, the "
                   "quoting, the encoding and obvious columns are found from the content.",
    .example = "wordpiece classify --train_file=reviews.csv --text=review --label=sentiment \\\n"
               "    --output_dir=out",
    .settings_size = sizeof(settings),
    .groups =
        {
            {"Input", wp_classifier_split_flags, offsetof(settings, splits)},
            {NULL, wp_holdout_flags, offsetof(settings, holdout)},
            {NULL, wp_table_flags, offsetof(settings, table)},
            {"Columns", COLUMN_FLAGS, 0},
            {NULL, wp_keep_flags, offsetof(settings, columns.keep)},
            {"Length", LENGTH_FLAGS, 0},
            {"Tokenizer", wp_tokenizer_flags, offsetof(settings, tokenizer)},
            {"Output", wp_output_flags, offsetof(settings, output)},
        },
    .defaults = {{"shuffle", "false"}},
    .run = run,
};
