// Where the tags come from: --labels, a ClassLabel, or a pass over the first split.
#include "base/number.h"
#include "base/text.h"
#include "input/conll.h"
#include "tasks/tag/tagger.h"

#include <stdlib.h>

// Each thread gathers names of its own, since they are sorted in the end anyway.
typedef struct gatherer {
    wp_sentence_reader reader;
    wp_buffer name;
    wp_map names;
    wp_tag_cache cache;
} gatherer;

static bool gather(gatherer *self, wp_text tag, wp_error *error)
{
    size_t number = 0;
    return tag.length == 0 || wp_tag_find(&self->cache, &self->names, tag) != WP_NO_TAG ||
           self->names.count > WP_MAX_TAGS || wp_map_add(&self->names, tag, &number, error);
}

static bool gather_sentence(gatherer *self, const wp_sentence *sentence, wp_error *error)
{
    bool ok = sentence->span_count == 0 || gather(self, wp_text_of("O"), error);
    for (size_t i = 0; ok && i < sentence->tag_count; i++) {
        ok = wp_tag_recall(&self->cache, sentence->tags[i]) != WP_NO_TAG ||
             gather(self, wp_text_strip(sentence->tags[i]), error);
    }
    for (size_t i = 0; ok && i < 2 * sentence->span_count; i++) {
        wp_text label = sentence->spans[i / 2].label;
        ok = wp_tag_spell(&self->name, i % 2 == 0 ? 'B' : 'I', label, error) &&
             gather(self, wp_buffer_text(&self->name), error);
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
    bool ok = true;
    for (wp_table_row row = {0}; ok && wp_rows_next(rows, &row);) {
        wp_sentence sentence;
        if (row.cells[WP_WORDS_CELL].kind != WP_CELL_RAGGED) {
            ok = wp_row_sentence(rows, &row, &self->reader, &sentence, error) &&
                 gather_sentence(self, &sentence, error);
        }
    }
    return ok;
}

// If all tags are numbers, they keep their value.
static bool number_tags(wp_labels *labels, const char *file, wp_error *error)
{
    if (labels->names.count > WP_MAX_TAGS) {
        return wp_fail(error, WP_ERROR_LIMIT,
                       "%s: there are more than %d different tags; check the column with --tags",
                       file, WP_MAX_TAGS);
    }
    int64_t number = 0;
    for (size_t i = 0; i < labels->names.count; i++) {
        if (!wp_parse_integer(wp_map_key(&labels->names, i), &number)) {
            return wp_labels_sort(labels, error);
        }
    }
    wp_map numbers = labels->names;
    wp_labels_init(labels);
    for (size_t i = 0; i < numbers.count; i++) {
        wp_text tag = wp_map_key(&numbers, i);
        if (wp_parse_integer(tag, &number) && number >= 0 && number < WP_MAX_TAGS) {
            wp_labels_learn_number(labels, tag, 0);
        }
    }
    wp_map_free(&numbers);
    return true;
}

static bool learn_from_rows(wp_labels *labels, wp_table_conversion *tables, wp_error *error)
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
            ok = wp_labels_learn_name(labels, wp_map_key(&each->names, i), error);
        }
        wp_sentence_reader_free(&each->reader);
        wp_buffer_free(&each->name);
        wp_map_free(&each->names);
    }
    free(gatherers);
    return ok && number_tags(labels, first->table.name, error);
}

bool wp_tagger_choose_tags(wp_tagger *tagger, wp_error *error)
{
    wp_labels *labels = &tagger->tags.labels;
    const wp_table_input *first = tagger->tables.first_input;
    const wp_paths *classes =
        wp_table_class_names(&first->table, first->selection.columns[WP_TAGS_CELL]);
    bool ok = true;
    if (tagger->settings->labels != NULL) {
        ok = wp_labels_set_list(labels, tagger->settings->labels, error);
    } else if (classes != NULL) {
        for (size_t i = 0; ok && i < classes->count; i++) {
            ok = wp_labels_learn_name(labels, wp_text_of(classes->items[i]), error);
        }
    }
    if (ok && labels->kind != WP_LABELS_NAMED) {
        ok = learn_from_rows(labels, &tagger->tables, error);
    }
    if (ok && labels->kind == WP_LABELS_INTEGER && tagger->shape.label_all_tokens) {
        wp_job_warn(tagger->tables.job, "the tags are numbers, so --label_all_tokens cannot turn "
                                        "B-X into I-X; name them with --labels");
    }
    return ok && wp_tag_set_finish(&tagger->tags, error);
}
