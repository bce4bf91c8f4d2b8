// The pass over the first split that learns its tags.
#include "base/number.h"
#include "base/pipeline.h"
#include "base/text.h"
#include "tasks/tag/tagger.h"
#include "input/conll.h"

#include <stdlib.h>

enum { BATCH_SIZE = 64 << 10 };

// Each thread gathers names of its own, since they are sorted in the end anyway.
typedef struct gatherer {
    wp_table_batch batch;
    wp_sentence_reader reader;
    wp_buffer name;
    wp_map names;
    wp_tag_cache cache;
} gatherer;

typedef struct tag_pass {
    wp_job *job;
    gatherer *gatherers;
    wp_tag_input *input;
    bool has_ended;
    bool skims;
} tag_pass;

static bool read_batch(void *context, size_t worker, bool *done, wp_error *error)
{
    tag_pass *self = context;
    wp_table *table = &self->input->table;
    *done = self->has_ended;
    return *done || (wp_table_read(table, BATCH_SIZE, &self->gatherers[worker].batch,
                                   &self->has_ended, error) &&
                     wp_job_progress(self->job, "tags", wp_table_status(table).bytes_read,
                                     wp_table_status(table).size, error));
}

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
static bool has_nothing_new(gatherer *self, const wp_tag_input *input)
{
    return input->table.format == &wp_conll_format && is_gathered(&self->cache, wp_text_of("O")) &&
           wp_conll_has_only_known(&input->table, &self->batch,
                                   input->selection.columns[WP_TAGS_CELL], is_gathered,
                                   &self->cache);
}

static bool gather_batch(void *context, size_t worker, wp_error *error)
{
    const tag_pass *pass = context;
    const wp_tag_input *input = pass->input;
    gatherer *self = &pass->gatherers[worker];
    if (pass->skims && has_nothing_new(self, input)) {
        return true;
    }
    bool ok = wp_table_parse(&input->table, &input->selection, &self->batch, error);
    for (size_t row = 0; ok && row < self->batch.row_count; row++) {
        wp_sentence sentence;
        ok = self->batch.cells[row * input->selection.count].kind == WP_CELL_RAGGED ||
             (wp_tag_input_sentence(input, &self->batch, row, &self->reader, &sentence, error) &&
              gather_sentence(self, &sentence, error));
    }
    return ok;
}

static bool read_first_split(tag_pass *self, const wp_tagger *tagger, wp_error *error)
{
    const wp_pipeline pipeline = {self, read_batch, .steps = {{gather_batch, false}}};
    bool ok = true;
    for (size_t i = 0; ok && i < tagger->input_count; i++) {
        self->input = &tagger->inputs[i];
        self->has_ended = self->input->split != tagger->inputs[0].split;
        ok = wp_pipeline_run(&pipeline, wp_job_threads(self->job), error);
        wp_table_rewind(&self->input->table);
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

bool wp_tagger_learn_tags(wp_tagger *tagger, wp_error *error)
{
    size_t threads = wp_job_threads(tagger->job);
    tag_pass self = {tagger->job, .gatherers = calloc(threads, sizeof *self.gatherers)};
    if (self.gatherers == NULL) {
        return wp_fail_memory(error);
    }
    for (size_t i = 0; i < threads; i++) {
        wp_map_init(&self.gatherers[i].names);
    }
    wp_labels *labels = &tagger->tags.labels;
    self.skims = true;
    bool ok = read_first_split(&self, tagger, error);
    // A batch that was skimmed may have an earlier fault.
    if (!ok && error->status == WP_ERROR_DATA) {
        self.skims = false;
        ok = read_first_split(&self, tagger, error);
    }
    for (gatherer *each = self.gatherers; each < self.gatherers + threads; each++) {
        for (size_t i = 0; ok && i < each->names.count; i++) {
            ok = wp_labels_learn_name(labels, wp_map_key(&each->names, i), error);
        }
        wp_table_batch_free(&each->batch);
        wp_sentence_reader_free(&each->reader);
        wp_buffer_free(&each->name);
        wp_map_free(&each->names);
    }
    free(self.gatherers);
    return ok && number_tags(labels, tagger->model->table.name, error);
}
