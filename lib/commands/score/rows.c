#include "commands/score/rows.h"

#include "output/folder.h"
#include "tasks/labels/sources.h"
#include "tasks/tag/tagger.h"

#include <inttypes.h>

#define FIELD(name) offsetof(wp_row_score_settings, name)

const wp_flag wp_row_score_flags[] = {
    {"manifest", WP_FLAG_TEXT, FIELD(manifest), .value = "FILE",
     .help = "It supplies the flags below. The default is the one beside the predictions."},
    {"text", WP_FLAG_COLUMN, FIELD(text), .help = "As given to classify or tag."},
    {"text_pair", WP_FLAG_COLUMN, FIELD(text_pair), .help = "As given to classify."},
    {"label", WP_FLAG_COLUMN, FIELD(label), .value = "COLUMN,...", .help = "Likewise."},
    {"tokens", WP_FLAG_COLUMN, FIELD(tokens), .help = "As given to tag."},
    {"tags", WP_FLAG_COLUMN, FIELD(tags), .help = "Likewise."},
    {"spans", WP_FLAG_COLUMN, FIELD(spans), .help = "Likewise."},
    {"labels", WP_FLAG_TEXT, FIELD(labels), .value = "A,B,...",
     .help = "The names that numbers in the data stand for."},
    {0},
};

// ---- The manifest

// It stays empty if there is none for this kind of prediction.
static bool find_manifest(const wp_row_scoring *self, wp_manifest *manifest, wp_error *error)
{
    wp_storage *storage = wp_job_storage(self->job);
    if (self->settings->manifest != NULL) {
        return wp_manifest_read(storage, self->settings->manifest, manifest, error);
    }
    const char *command = self->kind == WP_PREDICTS_TAGS ? "tag" : "classify";
    const char *neighbour = wp_job_operands(self->job)->items[1];
    wp_buffer path = {0};
    bool ok = true;
    for (wp_split split = WP_SPLIT_EVAL; ok && split <= WP_SPLIT_PREDICT; split++) {
        ok = wp_path_beside(neighbour, wp_manifest_name_of(split).text, &path, error) &&
             (wp_manifest_read(storage, path.data, manifest, error) ||
              error->status == WP_ERROR_NOT_FOUND);
        if (wp_manifest_says(manifest, "command", command)) {
            break;
        }
        wp_manifest_free(manifest);
    }
    wp_buffer_free(&path);
    return ok;
}

static bool adopt(wp_job *job, const wp_manifest *manifest, const wp_flag *flags, wp_error *error)
{
    bool ok = true;
    for (const wp_flag *flag = flags; ok && flag->name != NULL; flag++) {
        const char *recorded = wp_manifest_setting(manifest, flag->name);
        ok = recorded == NULL || wp_job_given(job, flag->name) != NULL ||
             wp_job_set(job, flag->name, recorded, error);
    }
    return ok;
}

static bool follow_manifest(wp_row_scoring *self, wp_error *error)
{
    const char *listed = self->settings->labels;
    wp_manifest manifest = {0};
    bool ok = find_manifest(self, &manifest, error) &&
              adopt(self->job, &manifest, wp_row_score_flags, error) &&
              adopt(self->job, &manifest, wp_span_unit_flags, error) &&
              (listed != NULL ? wp_labels_set_list(&self->numbering, listed, error)
                              : wp_labels_from_manifest(&self->numbering, &manifest, 1, error));
    wp_manifest_free(&manifest);
    return ok;
}

// ---- Rows

static bool fail_for_count(const wp_row_scoring *self, const char *relation, wp_error *error)
{
    const wp_strings *files = wp_job_operands(self->job);
    return wp_fail(error, WP_ERROR_DATA,
                   "%s has %s lines than %s has rows, so it is for other data", files->items[1],
                   relation, files->items[0]);
}

static bool score_row(wp_row_scoring *self, const wp_rows *rows, const wp_table_row *row,
                      wp_error *error)
{
    wp_prediction_reader *prediction = &self->prediction;
    if (++self->rows < prediction->lines) { // Those before the first prediction are read already.
        return true;
    }
    if (self->rows > prediction->lines && !wp_prediction_read(prediction, error)) {
        return false;
    }
    if (prediction->has_ended) {
        return fail_for_count(self, "fewer", error);
    }
    if (prediction->kind == WP_PREDICTS_NOTHING || row->cells[0].kind == WP_CELL_RAGGED) {
        return true;
    }
    if (prediction->kind != self->kind) {
        return wp_json_fail(&prediction->json, "this prediction is not of the first one's kind");
    }
    return self->scorer->compare(self->scorer->context, rows, row, error);
}

static bool score_batch(void *context, size_t worker, const wp_rows *rows, wp_error *error)
{
    (void)worker;
    wp_row_scoring *self = context;
    self->prediction.json.error = error;
    bool ok = true;
    for (wp_table_row row = {0}; ok && wp_rows_next(rows, &row);) {
        ok = score_row(self, rows, &row, error);
    }
    return ok;
}

static bool score_tables(wp_row_scoring *self, const wp_strings *paths, wp_error *error)
{
    const wp_table_pass pass = {
        .job = self->job, .activity = "score", .context = self, .in_order = score_batch};
    const wp_table_files files = {
        .paths = paths,
        .split = WP_SPLIT_EVAL,
        .options = &self->options,
        .select = self->scorer->select,
        .context = self->scorer->context,
    };
    return wp_table_pass_run_files(&pass, &files, error);
}

bool wp_row_scoring_run(wp_row_scoring *self, const wp_row_scorer *scorer, wp_error *error)
{
    const char *data = wp_job_operands(self->job)->items[0];
    wp_strings paths = {0};
    self->scorer = scorer;
    bool ok = wp_storage_expand(wp_job_storage(self->job), data, &paths, error) &&
              score_tables(self, &paths, error) && wp_prediction_read(&self->prediction, error);
    wp_strings_free(&paths);
    if (ok && self->prediction.lines > self->rows) {
        return fail_for_count(self, "more", error);
    }
    return ok && (self->total > 0 ||
                  wp_fail(error, WP_ERROR_DATA, "%s has no label for any predicted row", data));
}

static bool read_first_prediction(wp_row_scoring *self, wp_error *error)
{
    wp_prediction_reader *prediction = &self->prediction;
    while (!prediction->has_ended && prediction->kind == WP_PREDICTS_NOTHING) {
        if (!wp_prediction_read(prediction, error)) {
            return false;
        }
    }
    self->kind = prediction->kind;
    return !prediction->has_ended || wp_fail(error, WP_ERROR_DATA, "%s has only skipped rows",
                                             prediction->blocks.source->name);
}

bool wp_score_rows(wp_job *job, const wp_row_score_settings *settings, const wp_table_choice *table,
                   wp_source *predictions, wp_json_writer *report)
{
    enum { BLOCK_SIZE = 256 << 10 };
    wp_error *error = report->error;
    wp_row_scoring self = {.job = job, .settings = settings, .prediction.wants_entities = true};
    self.prediction.blocks = (wp_block_reader){
        .source = predictions, .size = BLOCK_SIZE, .cut = wp_cut_after_line, .limited = true};
    wp_labels_init(&self.numbering);
    wp_labels_init(&self.confusion.classes);
    bool ok = wp_table_choose(table, &self.options, error) && read_first_prediction(&self, error) &&
              follow_manifest(&self, error) &&
              (self.kind == WP_PREDICTS_TAGS ? wp_score_tags : wp_score_labels)(&self, report);
    if (ok) {
        wp_json_put_count(report, "total", self.total);
    }
    if (ok && self.rows > self.total) {
        wp_json_put_count(report, "skipped", self.rows - self.total);
    }
    wp_confusion_free(&self.confusion);
    wp_labels_free(&self.numbering);
    wp_prediction_reader_free(&self.prediction);
    return ok;
}
