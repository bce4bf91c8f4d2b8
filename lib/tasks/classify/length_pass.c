// A pass that measures the rows, for a run that must choose a length at which none is cut.
#include "base/text.h"
#include "convert/lengths.h"
#include "tasks/classify/classifier.h"

#include <stdlib.h>

typedef struct measurer {
    wp_encoder *encoder;
    wp_classify_rows rows;
    wp_length_count count;
} measurer;

typedef struct length_pass {
    const wp_classifier *classifier;
    size_t most;
    measurer *measurers; // One for each thread.
} length_pass;

static bool is_left_out(const wp_rows *rows, const wp_table_row *row)
{
    return row->cells[WP_TEXT_CELL].kind == WP_CELL_RAGGED ||
           (rows->split != WP_SPLIT_PREDICT &&
            wp_text_strip(row->cells[WP_FIRST_LABEL_CELL].text).length == 0);
}

static bool measure_rows(void *context, size_t worker, const wp_rows *rows, wp_error *error)
{
    const length_pass *self = context;
    const wp_tokenizer *tokenizer = self->classifier->tables.tokenizer;
    measurer *mine = &self->measurers[worker];
    mine->rows.shape = &self->classifier->shape;
    mine->rows.count = 0;
    for (wp_table_row row = {0}; wp_rows_next(rows, &row);) {
        wp_text texts[] = {row.cells[WP_TEXT_CELL].text, row.cells[WP_TEXT_PAIR_CELL].text};
        if (!is_left_out(rows, &row) &&
            wp_classify_rows_add(&mine->rows, texts, 0, error) == NULL) {
            return false;
        }
    }
    if ((mine->encoder == NULL && wp_encoder_new(tokenizer, &mine->encoder, error) != WP_OK) ||
        !wp_classify_rows_tokenize(&mine->rows, mine->encoder, error)) {
        return false;
    }
    for (size_t row = 0; row < mine->rows.count; row++) {
        wp_length_count_add(&mine->count, wp_classify_rows_need(&mine->rows, row, tokenizer),
                            self->most);
    }
    return true;
}

static bool measure(wp_classifier *classifier, size_t most, wp_length_count *count, wp_error *error)
{
    size_t threads = wp_job_threads(classifier->tables.job);
    length_pass self = {classifier, most, .measurers = calloc(threads, sizeof(measurer))};
    if (self.measurers == NULL) {
        return wp_fail_memory(error);
    }
    const wp_table_pass pass = {
        .activity = "lengths", .context = &self, .in_parallel = measure_rows};
    bool ok = true;
    for (wp_split split = 0; ok && split < WP_SPLIT_COUNT; split++) {
        ok = wp_table_conversion_scan(&classifier->tables, split, pass, error);
    }
    for (measurer *each = self.measurers; each < self.measurers + threads; each++) {
        wp_length_count_join(count, &each->count);
        wp_classify_rows_free(&each->rows);
        wp_encoder_free(each->encoder);
    }
    free(self.measurers);
    return ok;
}

static const char *advise(const wp_classifier *classifier)
{
    if (classifier->tables.trained_length != 0) {
        return "the length is that of train.manifest.json; give it as --max_seq_length to cut "
               "them, or convert all splits in one run, with --doc_stride if you want windows";
    }
    if (classifier->shape.doc_stride != 0) {
        return "--doc_stride makes windows only of the second text, so give --max_seq_length to "
               "cut the first";
    }
    return "give --max_seq_length to cut them, or to allow more if the model does, or --doc_stride "
           "to make windows";
}

bool wp_classifier_choose_length(wp_classifier *classifier, wp_error *error)
{
    const wp_tokenizer *tokenizer = classifier->tables.tokenizer;
    size_t trained = classifier->tables.trained_length;
    size_t most = trained != 0 ? trained : wp_usual_length(tokenizer, SIZE_MAX);
    wp_length_count count = {0};
    if (!measure(classifier, most, &count, error)) {
        return false;
    }
    classifier->shape.max_seq_length =
        trained != 0 ? trained : wp_usual_length(tokenizer, count.longest);
    return wp_length_count_check(&count, most, advise(classifier), error);
}
