// The `tag` command: its flags, and the order of its steps.
#include "convert/kept.h"
#include "tasks/tag/tagger.h"

typedef wp_tag_settings settings;

static const wp_flag RECORD_FLAGS[] = {
    {"recipe", WP_FLAG_CHOICE, offsetof(settings, shape.recipe), .initial = "model_garden",
     .choices = "model_garden|run_ner",
     .help = "With model_garden a long sentence goes on in the next record. run_ner cuts it."},
    {"max_seq_length", WP_FLAG_SIZE, offsetof(settings, shape.max_seq_length), .initial = "128",
     .least = 1, .most = WP_MAX_SEQUENCE_LENGTH, .is_common = true,
     .help = "The tokens in a record, special ones and padding included."},
    {"labels", WP_FLAG_TEXT, offsetof(settings, labels), .value = "A,B,...",
     .help = "Number the tags in this order. By default numbers keep their value, and names are "
             "sorted."},
    {"label_all_tokens", WP_FLAG_BOOL, offsetof(settings, shape.label_all_tokens),
     .help = "Tag the later pieces of a word too, so that one entity stays one: I-X follows B-X."},
    {0},
};

static bool check_columns(const wp_tag_columns *columns, wp_error *error)
{
    return (columns->tokens == NULL && columns->tags == NULL) ||
           (columns->text == NULL && columns->spans == NULL) ||
           wp_fail(error, WP_ERROR_ARGUMENT,
                   "give --tokens and --tags, or --text and --spans, but not some of each");
}

static bool run(wp_job *job, void *own, wp_error *error)
{
    settings *chosen = own;
    if (!check_columns(&chosen->columns, error)) {
        return false;
    }
    wp_tagger tagger;
    bool ok = wp_tagger_open(&tagger, job, chosen, error) &&
              wp_tagger_choose_tags(&tagger, error) && wp_tagger_convert(&tagger, error) &&
              wp_conversion_publish(tagger.tables.conversion, error);
    wp_tagger_free(&tagger);
    return ok;
}

const wp_command wp_tag_command = {
    .name = "tag",
    .summary = "Convert tagged words, such as named entities, to features",
    .description = "Reads a word and its tag on each line, as in CoNLL, rows of words and tags, or "
                   "rows of text and "
                   "spans. Writes the features of token classification to train.tf_record, "
                   "eval.tf_record and predict.tf_record. The layout is found from the content.",
    .example = "wordpiece tag --train_file=train.conll --vocab_file=bert-base-cased \\\n"
               "    --output_dir=out",
    .settings_size = sizeof(settings),
    .groups =
        {
            {"Input", wp_classifier_split_flags, offsetof(settings, tables.splits)},
            {NULL, wp_holdout_flags, offsetof(settings, tables.holdout)},
            {NULL, wp_table_flags, offsetof(settings, tables.table)},
            {"Columns", wp_tag_column_flags, offsetof(settings, columns)},
            {NULL, wp_span_unit_flags, offsetof(settings, shape.offsets)},
            {NULL, wp_keep_flags, offsetof(settings, columns.keep)},
            {"Records", RECORD_FLAGS, 0},
            {"Tokenizer", wp_tokenizer_flags, offsetof(settings, tables.tokenizer)},
            {"Output", wp_output_flags, offsetof(settings, tables.output)},
        },
    .defaults = {{"shuffle", "false"}},
    .run = run,
};
