// Where the tags come from: --labels, one of labels/sources.h, or a pass over the first split.
//
// That pass is quick: each thread gathers names of its own, and counts nothing. Only if one tag has
// several spellings, or the tags are in doubt, does a pass in order count them and note their
// lines.
#include "base/text.h"
#include "input/conll.h"
#include "tasks/tag/tagger.h"

#include <stdlib.h>

typedef struct gatherer {
    wp_sentence_reader reader;
    wp_buffer name;
    wp_map names;
    wp_tag_cache cache;
    wp_labels *counted; // In the pass in order, this takes the place of `names`.
    bool is_predicting;
} gatherer;

static bool gather(gatherer *self, wp_text tag, wp_label_place place, wp_error *error)
{
    // Test sets hide their tags behind a mark.
    if (tag.length == 0 || wp_tag_is_ignored(tag) ||
        (self->is_predicting && (wp_label_is_missing_mark(tag) || wp_text_is(tag, "-1")))) {
        return true;
    }
    if (self->counted != NULL) {
        return wp_labels_learn_name(self->counted, tag, place, error);
    }
    size_t number = 0;
    return wp_tag_find(&self->cache, &self->names, tag) != WP_NO_TAG ||
           self->names.count > WP_MAX_TAGS || wp_map_add(&self->names, tag, &number, error);
}

static bool gather_sentence(gatherer *self, const wp_sentence *sentence, wp_label_place place,
                            wp_error *error)
{
    bool ok = sentence->span_count == 0 || gather(self, wp_text_of("O"), place, error);
    for (size_t i = 0; ok && i < sentence->tag_count; i++) {
        if (wp_tag_recall(&self->cache, sentence->tags[i]) == WP_NO_TAG) {
            place.line = sentence->lines != NULL ? sentence->lines[i] : place.line;
            ok = gather(self, wp_text_strip(sentence->tags[i]), place, error);
        }
    }
    for (size_t i = 0; ok && i < 2 * sentence->span_count; i++) {
        wp_text label = sentence->spans[i / 2].label;
        ok = wp_tag_spell(&self->name, i % 2 == 0 ? 'B' : 'I', label, error) &&
             gather(self, wp_buffer_text(&self->name), place, error);
    }
    return ok;
}

static bool is_gathered(void *cache, wp_text tag)
{
    return wp_tag_recall(cache, tag) != WP_NO_TAG;
}

// After the first few batches, hardly any brings a new tag. Its faults show when it is converted.
static bool has_nothing_new(void *gatherers, size_t worker, const wp_rows *rows)
{
    gatherer *self = (gatherer *)gatherers + worker;
    const wp_table_input *input = rows->input;
    return input->table.format == &wp_conll_format && is_gathered(&self->cache, wp_text_of("O")) &&
           wp_conll_has_only_known(&input->table, &rows->batch,
                                   input->selection.columns[WP_TAGS_CELL], is_gathered,
                                   &self->cache);
}

static bool gather_rows(void *gatherers, size_t worker, const wp_rows *rows, wp_error *error)
{
    gatherer *self = (gatherer *)gatherers + worker;
    self->is_predicting = rows->split == WP_SPLIT_PREDICT;
    bool ok = true;
    for (wp_table_row row = {0}; ok && wp_rows_next(rows, &row);) {
        const wp_label_place place = {.file = rows->input->table.name, .line = row.line};
        wp_sentence sentence;
        if (row.cells[WP_WORDS_CELL].kind != WP_CELL_RAGGED) {
            ok = wp_row_sentence(rows, &row, &self->reader, &sentence, error) &&
                 gather_sentence(self, &sentence, place, error);
        }
    }
    return ok;
}

static void free_gatherer(gatherer *self)
{
    wp_sentence_reader_free(&self->reader);
    wp_buffer_free(&self->name);
    wp_map_free(&self->names);
}

static bool gather_quickly(wp_labels *labels, wp_table_conversion *tables, wp_error *error)
{
    size_t threads = wp_job_threads(tables->job);
    gatherer *gatherers = calloc(threads, sizeof *gatherers);
    if (gatherers == NULL) {
        return wp_fail_memory(error);
    }
    for (size_t i = 0; i < threads; i++) {
        wp_map_init(&gatherers[i].names);
    }
    wp_table_pass pass = {
        .activity = "tags",
        .context = gatherers,
        .skips = has_nothing_new,
        .in_parallel = gather_rows,
    };
    const wp_table_input *first = tables->first_input;
    bool ok = wp_table_conversion_scan(tables, first->split, pass, error);
    // A batch that was skipped may have an earlier fault.
    if (!ok && error->status == WP_ERROR_DATA) {
        pass.skips = NULL;
        ok = wp_table_conversion_scan(tables, first->split, pass, error);
    }
    for (gatherer *each = gatherers; each < gatherers + threads; each++) {
        for (size_t i = 0; ok && i < each->names.count; i++) {
            ok = wp_labels_learn_name(labels, wp_map_key(&each->names, i), (wp_label_place){0},
                                      error);
        }
        free_gatherer(each);
    }
    free(gatherers);
    return ok && (labels->names.count <= WP_MAX_TAGS ||
                  wp_fail(error, WP_ERROR_LIMIT,
                          "%s: there are more than %d different tags; check the column with --tags",
                          first->table.name, WP_MAX_TAGS));
}

static bool count_in_order(wp_labels *labels, wp_table_conversion *tables, wp_error *error)
{
    wp_labels_clear(labels);
    gatherer self = {.counted = labels};
    wp_map_init(&self.names);
    const wp_table_pass pass = {
        .activity = "tags", .threads = 1, .context = &self, .in_order = gather_rows};
    bool ok = wp_table_conversion_scan(tables, tables->first_input->split, pass, error);
    free_gatherer(&self);
    return ok;
}

// If all tags are integers, they keep their value. One that is too large is left unknown.
static bool number_tags(wp_labels *labels, wp_error *error)
{
    wp_labels numbers;
    wp_labels_init(&numbers);
    numbers.are_tags = true;
    for (size_t i = 0; i < labels->names.count; i++) {
        wp_text tag = wp_map_key(&labels->names, i);
        wp_value value = {0};
        wp_label_kind kind = wp_label_kind_of(tag, false, &value);
        if (kind == WP_LABELS_INTEGER && (value.integer < 0 || value.integer >= WP_MAX_TAGS)) {
            continue;
        }
        if (!wp_labels_learn_number(&numbers, tag, kind, value,
                                    labels->name_details[i].first_place)) {
            return wp_labels_sort(labels, error);
        }
    }
    wp_labels_free(labels);
    *labels = numbers;
    return true;
}

static bool learn_from_rows(wp_labels *labels, wp_table_conversion *tables, wp_error *error)
{
    if (!gather_quickly(labels, tables, error)) {
        return false;
    }
    wp_error doubt;
    bool is_plain = labels->forms.count == labels->names.count && wp_labels_check(labels, &doubt);
    return (is_plain || count_in_order(labels, tables, error)) && number_tags(labels, error);
}

static bool choose_unlisted(wp_tag_set *tags, wp_table_conversion *tables, wp_error *error)
{
    wp_labels *labels = &tags->labels;
    return wp_labels_inherit(labels, tables, WP_TAGS_CELL, 1, &tags->source, error) &&
           (tags->source != WP_LABELS_FROM_ROWS || learn_from_rows(labels, tables, error)) &&
           wp_labels_follow_model(labels, tables, &tags->source, error) &&
           (tags->source != WP_LABELS_FROM_ROWS || wp_labels_check(labels, error));
}

bool wp_tagger_choose_tags(wp_tagger *tagger, wp_error *error)
{
    wp_labels *labels = &tagger->tags.labels;
    const char *list = tagger->settings->labels;
    labels->are_tags = true;
    tagger->tags.source = list != NULL ? WP_LABELS_FROM_FLAG : WP_LABELS_FROM_ROWS;
    bool ok = list != NULL ? wp_labels_set_list(labels, list, error)
                           : choose_unlisted(&tagger->tags, &tagger->tables, error);
    if (ok && labels->kind == WP_LABELS_INTEGER && tagger->shape.label_all_tokens) {
        return wp_fail(error, WP_ERROR_DATA,
                       "the tags are numbers, so --label_all_tokens cannot tell which begin an "
                       "entity; name them with --labels");
    }
    const wp_table_input *first = tagger->tables.first_input;
    if (ok && first->layout != WP_WORDS_AND_TAGS && first->split != WP_SPLIT_PREDICT &&
        wp_labels_class_count(labels) == 0) {
        return wp_fail(error, WP_ERROR_DATA,
                       "%s has no span at all; choose their column with --spans, or list the tags "
                       "with --labels",
                       first->table.name);
    }
    bool is_sorted = tagger->tags.source == WP_LABELS_FROM_ROWS;
    return ok && wp_tag_set_finish(&tagger->tags, is_sorted, error);
}
