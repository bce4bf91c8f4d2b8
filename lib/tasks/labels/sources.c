#include "tasks/labels/sources.h"

#include "base/text.h"

#include <inttypes.h>
#include <stdio.h>

static bool learn_names(wp_labels *labels, const wp_strings *names, wp_error *error)
{
    bool ok = true;
    for (size_t i = 0; ok && names != NULL && i < names->count; i++) {
        wp_text name = wp_text_of(names->items[i]);
        ok = name.length > 0 ? wp_labels_learn_name(labels, name, (wp_label_place){0}, error)
                             : wp_fail(error, WP_ERROR_DATA, "the name of label %zu is empty", i);
    }
    return ok;
}

static void number_from_zero(wp_labels *labels, int64_t count)
{
    labels->kind = WP_LABELS_INTEGER;
    labels->least = 0;
    labels->greatest = count - 1;
    labels->is_range_closed = true;
}

bool wp_labels_from_manifest(wp_labels *labels, const wp_manifest *manifest, size_t cell_count,
                             wp_error *error)
{
    const char *task = wp_manifest_setting(manifest, "task_type");
    if (task != NULL && strcmp(task, "bert_regression") == 0) {
        bool wants_classes = labels->are_sets || labels->are_tags;
        labels->kind = wants_classes ? labels->kind : WP_LABELS_DECIMAL;
        return true;
    }
    // With several columns, num_labels counts those.
    size_t classes = cell_count == 1 ? wp_manifest_count(manifest, "num_labels") : 0;
    if (manifest->labels.count == 0 && classes > 0) {
        number_from_zero(labels, (int64_t)classes);
    }
    return learn_names(labels, &manifest->labels, error);
}

bool wp_labels_inherit(wp_labels *labels, const wp_table_conversion *tables, size_t first_cell,
                       size_t cell_count, wp_label_source *source, wp_error *error)
{
    *source = WP_LABELS_FROM_MANIFEST;
    bool ok = wp_labels_from_manifest(labels, &tables->trained, cell_count, error);
    if (!ok || labels->kind != WP_LABELS_NONE) {
        return ok;
    }
    const wp_table_input *input = tables->first_input;
    for (size_t cell = first_cell; ok && cell < first_cell + cell_count; cell++) {
        ok = learn_names(
            labels, wp_table_class_names(&input->table, input->selection.columns[cell]), error);
    }
    *source = labels->kind == WP_LABELS_NONE ? WP_LABELS_FROM_ROWS : WP_LABELS_FROM_CLASS_LABEL;
    return ok;
}

// ---- The model

// A list with an empty or a repeated name cannot number anything, and comes out empty.
static bool read_model_names(const wp_tokenizer *tokenizer, wp_labels *model, wp_error *error)
{
    size_t count = wp_tokenizer_label_count(tokenizer);
    bool ok = true;
    for (size_t id = 0; ok && id < count; id++) {
        wp_text name = wp_text_strip(wp_tokenizer_label(tokenizer, id));
        ok = name.length == 0 || wp_labels_learn_name(model, name, (wp_label_place){0}, error);
    }
    if (model->names.count < count) {
        wp_labels_clear(model);
    }
    return ok;
}

static bool has_integer(const wp_labels *model, int64_t integer)
{
    char digits[32];
    (void)snprintf(digits, sizeof digits, "%" PRId64, integer);
    return wp_labels_find(model, wp_text_of(digits)) != WP_NOT_IN_MAP;
}

// The first name that the model lacks, or the count of names.
static size_t find_uncovered(const wp_labels *labels, const wp_labels *model)
{
    size_t name = 0;
    while (name < labels->names.count &&
           wp_labels_find(model, wp_map_key(&labels->names, name)) != WP_NOT_IN_MAP) {
        name++;
    }
    return name;
}

// An integer between the two ends that the model lacks is an error when its row is converted.
static bool covers(const wp_labels *model, const wp_labels *labels)
{
    if (labels->kind == WP_LABELS_INTEGER) {
        return labels->comma.place.file == NULL && has_integer(model, labels->least) &&
               has_integer(model, labels->greatest);
    }
    return model->names.count > 0 && find_uncovered(labels, model) == labels->names.count;
}

static bool fail_uncovered(const wp_labels *labels, const wp_labels *model, const char *file,
                           wp_error *error)
{
    wp_text name = wp_map_key(&labels->names, find_uncovered(labels, model));
    wp_buffer known = {0};
    if (wp_labels_describe(model, &known, error)) {
        wp_error_set(error, WP_ERROR_DATA, 0,
                     "%s: the model has no %s \"%.*s\", and there is no training data to number "
                     "it; give the file as --predict_file, or list yours in the model's order with "
                     "--labels; its id2label has %s",
                     file, labels->are_tags ? "tag" : "label", wp_quoted_length(name), name.data,
                     known.data);
    }
    wp_buffer_free(&known);
    return false;
}

// transformers names the classes so when it is told only how many there are.
static bool has_placeholders(const wp_labels *model)
{
    return wp_map_find(&model->names, wp_text_of("LABEL_0")) == 0;
}

static bool may_be_scores(const wp_labels *labels)
{
    return labels->kind == WP_LABELS_INTEGER && labels->type == WP_LABEL_TYPE_AUTO &&
           !labels->are_sets && !labels->are_tags;
}

// Sets `*adopts` if the model's names are to replace the labels.
static bool compare(wp_labels *labels, const wp_labels *model, const wp_table_conversion *tables,
                    wp_label_source source, bool *adopts, wp_error *error)
{
    const wp_table_input *first = tables->first_input;
    size_t count = wp_tokenizer_label_count(tables->tokenizer);
    *adopts = covers(model, labels);
    if (*adopts || source == WP_LABELS_FROM_MANIFEST) {
        return true;
    }
    if (count == 1 && may_be_scores(labels)) {
        labels->kind = WP_LABELS_DECIMAL; // One output is a score.
        return true;
    }
    if (first->split == WP_SPLIT_TRAIN) {
        return true;
    }
    if (labels->kind == WP_LABELS_INTEGER) {
        if (count > 1) {
            number_from_zero(labels, (int64_t)count);
        }
        return true;
    }
    if (labels->kind == WP_LABELS_NONE ||
        (source == WP_LABELS_FROM_CLASS_LABEL && has_placeholders(model) &&
         labels->names.count == count)) {
        return true;
    }
    // Rows to predict can do without the labels that the model lacks.
    *adopts = first->split == WP_SPLIT_PREDICT && model->names.count > 0;
    return *adopts || fail_uncovered(labels, model, first->table.name, error);
}

// A training run with this model has weighed its labels already, and may have overruled them.
static bool was_trained_for_model(const wp_table_conversion *tables)
{
    const char *trained = wp_manifest_setting(&tables->trained, "vocab_file");
    return trained != NULL && tables->model_name != NULL &&
           strcmp(trained, tables->model_name) == 0;
}

bool wp_labels_follow_model(wp_labels *labels, const wp_table_conversion *tables,
                            wp_label_source *source, wp_error *error)
{
    if (wp_tokenizer_label_count(tables->tokenizer) == 0 || labels->kind == WP_LABELS_DECIMAL ||
        (*source == WP_LABELS_FROM_MANIFEST && was_trained_for_model(tables))) {
        return true;
    }
    // These rows have no label, but others may have integers.
    if (labels->kind == WP_LABELS_NONE && tables->options.has_loose_rows &&
        tables->first_input->split != WP_SPLIT_PREDICT) {
        return true;
    }
    wp_labels model;
    wp_labels_init(&model);
    model.type = labels->type;
    model.are_sets = labels->are_sets;
    model.are_tags = labels->are_tags;
    bool adopts = false;
    bool ok = read_model_names(tables->tokenizer, &model, error) &&
              compare(labels, &model, tables, *source, &adopts, error);
    if (ok && adopts) {
        wp_labels_free(labels);
        *labels = model;
        *source = WP_LABELS_FROM_MODEL;
    } else {
        wp_labels_free(&model);
    }
    return ok;
}

void wp_labels_put_source(const wp_labels *labels, wp_label_source source, wp_json_writer *writer)
{
    if (labels->kind == WP_LABELS_NAMED && source != WP_LABELS_FROM_ROWS &&
        source != WP_LABELS_FROM_MANIFEST) {
        wp_json_put_boolean(wp_json_key(writer, "label_order_given"), true);
    }
}

const char *wp_label_source_remark(wp_label_source source)
{
    if (source == WP_LABELS_FROM_MANIFEST) {
        return ", as in train.manifest.json";
    }
    return source == WP_LABELS_FROM_MODEL ? ", as in the model's id2label" : "";
}
