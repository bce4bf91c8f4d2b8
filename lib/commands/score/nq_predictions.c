#include "commands/score/nq_predictions.h"

#include "base/number.h"
#include "base/text.h"
#include "tasks/squad/rows.h"

#include <math.h>
#include <stdlib.h>

void wp_nq_predictions_free(wp_nq_predictions *predictions)
{
    wp_map_free(&predictions->ids);
    free(predictions->labels);
    free(predictions->spans.items);
}

size_t wp_nq_predictions_find(const wp_nq_predictions *predictions, int64_t id)
{
    return wp_map_find(&predictions->ids, (wp_text){(const char *)&id, sizeof id});
}

// NULL after a failure.
static wp_nq_label *label_of(wp_nq_predictions *self, int64_t id, wp_error *error)
{
    size_t count = self->ids.count;
    size_t number = 0;
    if (!WP_RESERVE(self->labels, self->capacity, count + 1, error) ||
        !wp_map_add(&self->ids, (wp_text){(const char *)&id, sizeof id}, &number, error)) {
        return NULL;
    }
    if (number == count) {
        self->labels[number] = wp_nq_label_empty(&self->spans);
        self->labels[number].id = id;
    }
    return &self->labels[number];
}

// ---- predictions.json

static bool find_list(wp_json *json)
{
    return wp_json_enter(json, WP_JSON_OBJECT) && wp_json_find(json, "predictions") &&
           wp_json_enter(json, WP_JSON_ARRAY);
}

static bool read_prediction(wp_nq_predictions *self, wp_json *json)
{
    wp_nq_label label;
    if (!wp_nq_label_read(json, &self->spans, &label)) {
        return false;
    }
    if (!label.has_id || isnan(label.long_score) || isnan(label.short_score)) {
        return wp_json_fail(json, "the prediction that ends here needs an example_id, a "
                                  "long_answer_score and a short_answers_score");
    }
    if (label.yes_no != WP_NQ_UNKNOWN && label.short_count > 0) {
        return wp_json_fail(json, "a prediction cannot have both short_answers and a yes or no");
    }
    wp_nq_label *kept = label_of(self, label.id, json->error);
    if (kept != NULL) {
        *kept = label;
    }
    return kept != NULL;
}

static bool read_json(wp_nq_predictions *self, wp_text text, const char *name, wp_error *error)
{
    wp_json json = {0};
    wp_json_start(&json, text, wp_place_start(name), error);
    bool ok = find_list(&json);
    while (ok && wp_json_element(&json)) {
        ok = read_prediction(self, &json);
    }
    for (wp_text key; ok && wp_json_member(&json, &key);) {
        wp_json_skip(&json);
    }
    ok = ok && wp_json_finish(&json);
    wp_json_free(&json);
    return ok;
}

// ---- submission.csv

// Parts the text at the first such byte, which it must have.
static bool split_at(wp_text text, char mark, wp_text *before, wp_text *after)
{
    const char *at = text.length > 0 ? memchr(text.data, mark, text.length) : NULL;
    if (at != NULL) {
        *before = (wp_text){text.data, (size_t)(at - text.data)};
        *after = wp_text_slice(text, before->length + 1, text.length);
    }
    return at != NULL;
}

static bool parse_range(wp_text text, wp_nq_range *range)
{
    wp_text start;
    wp_text end;
    return split_at(text, ':', &start, &end) && wp_parse_integer(start, &range->start) &&
           wp_parse_integer(end, &range->end) && range->start >= 0 && range->start < range->end;
}

static bool read_row(wp_nq_predictions *self, wp_text name, wp_text answer, wp_error *error)
{
    wp_text digits;
    wp_text kind;
    int64_t id = 0;
    if (!split_at(name, '_', &digits, &kind) || !wp_parse_integer(digits, &id) ||
        !(wp_text_is(kind, "long") || wp_text_is(kind, "short"))) {
        return wp_fail(error, WP_ERROR_DATA, "\"%.*s\" is not an id with _long or _short",
                       wp_quoted_length(name), name.data);
    }
    bool is_long = wp_text_is(kind, "long");
    wp_nq_span span = {WP_NQ_NO_RANGE, WP_NQ_NO_RANGE};
    wp_nq_answer_type yes_no = WP_NQ_UNKNOWN;
    if (answer.length > 0 && (is_long || !wp_nq_parse_yes_no(answer, &yes_no)) &&
        !parse_range(answer, &span.tokens)) {
        return wp_fail(error, WP_ERROR_DATA, "\"%.*s\" is not a span of tokens, such as 7:9",
                       wp_quoted_length(answer), answer.data);
    }
    wp_nq_label *label = label_of(self, id, error);
    if (label == NULL) {
        return false;
    }
    if (is_long) {
        label->long_answer = span;
        return true;
    }
    label->yes_no = yes_no;
    label->short_count = 0;
    return wp_nq_label_add_short(label, &self->spans, span, error);
}

static bool open_text(void *memory, wp_source **source, wp_error *error)
{
    (void)error;
    *source = wp_memory_source_rewind(memory);
    return true;
}

static bool read_submission(wp_nq_predictions *self, wp_text text, const char *name,
                            wp_error *error)
{
    enum { BATCH_SIZE = 256 << 10 };
    wp_memory_source memory = {.source.name = name, .text = text};
    wp_byte_stream stream = {name, open_text, &memory};
    wp_table_options options = {.has_header = true};
    wp_table table = {0};
    wp_table_batch batch = {0};
    size_t columns[2];
    wp_selection selection = {.columns = columns, .count = WP_COUNT_OF(columns)};
    bool ok = wp_table_open_stream(&table, &stream, &options, error) &&
              wp_table_select(&table, wp_text_of("example_id"), true, &columns[0], error) &&
              wp_table_select(&table, wp_text_of("PredictionString"), true, &columns[1], error);
    for (bool ended = false; ok && !ended;) {
        ok = wp_table_read(&table, BATCH_SIZE, &batch, &ended, error) &&
             wp_table_parse(&table, &selection, &batch, error);
        for (size_t i = 0; ok && i < batch.row_count; i++) {
            const wp_cell *row = batch.cells + i * selection.count;
            ok = read_row(self, wp_text_strip(row[0].text), wp_text_strip(row[1].text), error) ||
                 wp_fail_at(error, "%s, line %zu", name, batch.lines[i]);
        }
    }
    wp_table_batch_free(&batch);
    wp_table_close(&table);
    return ok;
}

// ---- Either

static bool is_submission(wp_text text)
{
    bool is_json = wp_probe_text("", text) == WP_INPUT_JSON;
    wp_text header = wp_take_line(&text);
    wp_text column = wp_text_of("PredictionString");
    return !is_json && header.length > 0 &&
           memmem(header.data, header.length, column.data, column.length) != NULL;
}

bool wp_nq_predictions_probe(wp_text text)
{
    wp_error ignored;
    wp_json json = {0};
    wp_json_start(&json, text, wp_place_start(""), &ignored);
    bool has_list = find_list(&json);
    wp_json_free(&json);
    return has_list || is_submission(text);
}

bool wp_nq_predictions_read(wp_nq_predictions *predictions, wp_text text, const char *name,
                            wp_error *error)
{
    *predictions = (wp_nq_predictions){.has_scores = !is_submission(text)};
    wp_map_init(&predictions->ids);
    return predictions->has_scores ? read_json(predictions, text, name, error)
                                   : read_submission(predictions, text, name, error);
}
