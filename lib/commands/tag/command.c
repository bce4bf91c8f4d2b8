// The `tag` command: its flags, and the order of its steps.
#include "base/text.h"
#include "convert/kept.h"
#include "input/conll.h"
#include "job/table_flags.h"
#include "tasks/tag/tagger.h"

typedef struct settings {
    wp_split_choice splits[WP_SPLIT_COUNT];
    wp_holdout holdout;
    wp_table_choice table;
    wp_tag_columns columns;
    const char *labels;
    wp_tag_shape shape;
    wp_tokenizer_choice tokenizer;
    wp_output_settings output;
} settings;

static const wp_flag COLUMN_FLAGS[] = {
    {"tokens", WP_FLAG_COLUMN, offsetof(settings, columns.tokens),
     .help =
         "The column of the words, by name or by number from 1. The default is the obvious one."},
    {"tags", WP_FLAG_COLUMN, offsetof(settings, columns.tags), .is_common = true,
     .help = "The column of their tags."},
    {"text", WP_FLAG_COLUMN, offsetof(settings, columns.text), .is_common = true,
     .help = "The column of a text that is not split into words."},
    {"spans", WP_FLAG_COLUMN, offsetof(settings, columns.spans),
     .help = "The column of that text's labelled ranges of characters."},
    {0},
};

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
     .help = "Tag the later pieces of a word too, with I-X for B-X."},
    {0},
};

static bool check_columns(const wp_tag_columns *columns, wp_error *error)
{
    return (columns->tokens == NULL && columns->tags == NULL) ||
           (columns->text == NULL && columns->spans == NULL) ||
           wp_fail(error, WP_ERROR_ARGUMENT,
                   "give --tokens and --tags, or --text and --spans, but not some of each");
}

// Each recipe has its own tokenizer, unless flags say otherwise.
static void follow_recipe(wp_recipe recipe, wp_tokenizer_choice *choice)
{
    if (recipe == WP_RECIPE_RUN_NER && choice->dialect == WP_DIALECT_DEFAULT) {
        choice->dialect = WP_DIALECT_HUGGINGFACE;
    }
    if (recipe == WP_RECIPE_MODEL_GARDEN && choice->max_word_length == 0) {
        choice->max_word_length = WP_MODEL_GARDEN_WORD_LENGTH;
    }
}

static bool choose_tags(wp_tagger *tagger, const char *list, wp_error *error)
{
    wp_labels *labels = &tagger->tags.labels;
    const wp_tag_input *model = tagger->model;
    const wp_paths *classes =
        wp_table_class_names(&model->table, model->selection.columns[WP_TAGS_CELL]);
    bool ok = wp_labels_set_list(labels, list, error);
    for (size_t i = 0; ok && list == NULL && classes != NULL && i < classes->count; i++) {
        ok = wp_labels_learn_name(labels, wp_text_of(classes->items[i]), error);
    }
    ok = ok && (labels->kind == WP_LABELS_NAMED || wp_tagger_learn_tags(tagger, error));
    if (ok && labels->kind == WP_LABELS_INTEGER && tagger->shape.label_all_tokens) {
        wp_job_warn(tagger->job, "the tags are numbers, so --label_all_tokens cannot turn B-X into "
                                 "I-X; name them with --labels");
    }
    return ok && wp_tag_set_finish(&tagger->tags, error);
}

static bool convert_splits(wp_tagger *tagger, wp_conversion *conversion, const wp_schema *schema,
                           wp_error *error)
{
    bool ok = true;
    for (wp_split split = 0; ok && split < WP_SPLIT_COUNT; split++) {
        if (wp_conversion_inputs(conversion, split)->count > 0) {
            wp_task task = wp_tag_task(tagger, split, schema);
            ok = wp_conversion_run(conversion, &task, error);
        }
    }
    return ok;
}

// A CoNLL file's columns have only the names that its reader made up.
static bool describe_column(const wp_tag_input *input, const char *role, size_t cell,
                            wp_buffer *line, wp_error *error)
{
    size_t column = input->selection.columns[cell];
    return wp_buffer_printf(line, error, "%s in column ", role) &&
           (input->table.format == &wp_conll_format
                ? wp_buffer_printf(line, error, "%zu", column + 1)
                : wp_column_describe(&input->table, column, line, error));
}

// Columns and tags may have been guessed, so the user should see what they came to.
static bool summarize_choices(const wp_tagger *tagger, wp_error *error)
{
    const wp_tag_input *input = tagger->model;
    wp_buffer line = {0};
    bool ok =
        describe_column(input, input->is_text ? "text" : "words", WP_WORDS_CELL, &line, error);
    if (ok && input->selection.columns[WP_TAGS_CELL] != WP_NO_COLUMN) {
        ok = describe_column(input, input->is_text ? ", spans" : ", tags", WP_TAGS_CELL, &line,
                             error) &&
             wp_buffer_printf(&line, error, "; the tags are ") &&
             wp_labels_describe(&tagger->tags.labels, &line, error);
    }
    if (ok) {
        wp_job_summarize(tagger->job, "%s", line.data);
    }
    wp_buffer_free(&line);
    return ok;
}

static bool run(wp_job *job, void *own, wp_error *error)
{
    settings *chosen = own;
    follow_recipe(chosen->shape.recipe, &chosen->tokenizer);
    chosen->shape.names = chosen->output.names;
    chosen->shape.bad_rows = chosen->table.bad_rows;
    wp_split_choice splits[WP_SPLIT_COUNT];
    wp_conversion_plan plan = {
        job, "tag", &chosen->output, &chosen->tokenizer, wp_classifier_split_flags, splits};
    wp_conversion *conversion = NULL;
    wp_tokenizer *tokenizer = NULL;
    wp_table_options options;
    wp_schema schema;
    wp_tagger tagger = {job, &chosen->columns, &chosen->holdout, .shape = chosen->shape};
    wp_labels_init(&tagger.tags.labels);
    bool ok = check_columns(&chosen->columns, error) &&
              wp_table_choose(&chosen->table, &options, error) &&
              wp_holdout_plan(&chosen->holdout, &chosen->output, chosen->splits, splits, error) &&
              wp_conversion_new(&plan, &conversion, error) &&
              wp_job_load_tokenizer(job, &chosen->tokenizer, &tokenizer, error) &&
              wp_tag_schema(&tagger.shape, tokenizer, &schema, error) &&
              wp_tagger_open(&tagger, conversion, options, error) &&
              wp_kept_add_features(chosen->columns.keep, &tagger.kept_names, &schema, error) &&
              choose_tags(&tagger, chosen->labels, error) &&
              convert_splits(&tagger, conversion, &schema, error) &&
              summarize_choices(&tagger, error) && wp_conversion_publish(conversion, error);
    wp_conversion_free(conversion);
    wp_tagger_free(&tagger);
    wp_tokenizer_free(tokenizer);
    return ok;
}

const wp_command wp_tag_command = {
    .name = "tag",
    .summary = "Convert tagged words, such as named entities, to features",
    .description = "Reads CoNLL, CoNLL-U, rows of words and tags, or rows of text and character "
                   "spans. Writes the features of token classification to train.tf_record, "
                   "eval.tf_record and predict.tf_record. The layout is found from the content.",
    .example = "wordpiece tag --train_file=train.conll --vocab_file=bert-base-cased \\\n"
               "    --output_dir=out",
    .settings_size = sizeof(settings),
    .groups =
        {
            {"Input", wp_classifier_split_flags, offsetof(settings, splits)},
            {NULL, wp_holdout_flags, offsetof(settings, holdout)},
            {NULL, wp_table_flags, offsetof(settings, table)},
            {"Columns", COLUMN_FLAGS, 0},
            {NULL, wp_keep_flags, offsetof(settings, columns.keep)},
            {"Records", RECORD_FLAGS, 0},
            {"Tokenizer", wp_tokenizer_flags, offsetof(settings, tokenizer)},
            {"Output", wp_output_flags, offsetof(settings, output)},
        },
    .defaults = {{"shuffle", "false"}},
    .run = run,
};
