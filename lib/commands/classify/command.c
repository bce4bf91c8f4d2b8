// The `classify` command: its flags, and the order of its steps.
#include "convert/kept.h"
#include "tasks/classify/classifier.h"

typedef wp_classify_settings settings;

static const wp_flag COLUMN_FLAGS[] = {
    {"text", WP_FLAG_COLUMN, offsetof(settings, columns.text), .is_common = true,
     .help =
         "The column of the text, by name or by number from 1. The default is the obvious one."},
    {"text_pair", WP_FLAG_COLUMN, offsetof(settings, columns.text_pair),
     .help = "The column of a second text."},
    {"label", WP_FLAG_COLUMN, offsetof(settings, columns.label), .value = "COLUMN,...",
     .is_common = true, .help = "The column of the label. Several make a vector."},
    {"labels", WP_FLAG_TEXT, offsetof(settings, labels), .value = "A,B,...",
     .help = "Number the labels in this order. By default they take the model's numbers, or else "
             "numbers keep their value and names are sorted."},
    {"label_type", WP_FLAG_CHOICE, offsetof(settings, label_type), .initial = "auto",
     .choices = "auto|class|float",
     .help = "Whether labels are classes or floats. With auto, a fraction makes them floats."},
    {"multi_label", WP_FLAG_BOOL, offsetof(settings, multi_label),
     .help = "Read each label as a set, such as 3,7 or ['a', 'b'], and write a vector of 0 and 1."},
    {0},
};

static const wp_flag LENGTH_FLAGS[] = {
    {"max_seq_length", WP_FLAG_SIZE, offsetof(settings, shape.max_seq_length), .least = 1,
     .most = WP_MAX_SEQUENCE_LENGTH, .is_common = true,
     .help = "The tokens in a record, special ones and padding included. Longer texts are cut. "
             "The default is the least of 128, 256, 384 and 512 that cuts none."},
    {"doc_stride", WP_FLAG_SIZE, offsetof(settings, shape.doc_stride), .least = 1,
     .most = WP_MAX_SEQUENCE_LENGTH,
     .help = "Cut a long text into windows that start this far apart, in place of truncating it."},
    {0},
};

static bool check_flags(const settings *chosen, wp_error *error)
{
    if (chosen->multi_label && wp_label_column_count(&chosen->columns) > 1) {
        return wp_fail(error, WP_ERROR_ARGUMENT,
                       "--multi_label reads one column; several make a vector without it, and "
                       "--label_type=float makes that one of floats");
    }
    if (chosen->label_type == WP_LABEL_TYPE_FLOAT && !chosen->multi_label &&
        chosen->labels != NULL) {
        return wp_fail(error, WP_ERROR_ARGUMENT,
                       "--labels lists classes, so it does not go with --label_type=float");
    }
    return true;
}

static bool run(wp_job *job, void *chosen, wp_error *error)
{
    if (!check_flags(chosen, error)) {
        return false;
    }
    wp_classifier classifier;
    bool ok = wp_classifier_open(&classifier, job, chosen, error) &&
              wp_classifier_choose_labels(&classifier, error) &&
              wp_classifier_convert(&classifier, error) &&
              wp_conversion_publish(classifier.tables.conversion, error);
    wp_classifier_free(&classifier);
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
            {"Input", wp_classifier_split_flags, offsetof(settings, tables.splits)},
            {NULL, wp_holdout_flags, offsetof(settings, tables.holdout)},
            {NULL, wp_table_flags, offsetof(settings, tables.table)},
            {"Columns", COLUMN_FLAGS, 0},
            {NULL, wp_keep_flags, offsetof(settings, columns.keep)},
            {"Length", LENGTH_FLAGS, 0},
            {"Tokenizer", wp_tokenizer_flags, offsetof(settings, tables.tokenizer)},
            {"Output", wp_output_flags, offsetof(settings, tables.output)},
        },
    .defaults = {{"shuffle", "false"}},
    .run = run,
};
