#include "commands/answers/predictions.h"

#include "base/cpu.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>

typedef struct wp_prediction_file output;

enum {
    TEXTS,
    LISTS,
    ODDS,
    SUBMISSION = LISTS, // The one file that is not JSON, and so has no writer.
};

static bool create_file(wp_predictions *self, const char *name, bool is_json, wp_error *error)
{
    output *file = &self->files[self->file_count++];
    file->stored.name = name;
    if (is_json) {
        file->json = (wp_json_writer){.out = &file->text, .error = error, .indent = 2};
        wp_json_begin_object(&file->json);
    }
    return !file->json.failed &&
           wp_folder_create(&self->run->folder, name, false, &file->stored.sink, error);
}

bool wp_predictions_create(wp_predictions *predictions, wp_error *error)
{
    const wp_folder *folder = &predictions->run->folder;
    output *files = predictions->files;
    wp_crc32c_init(&predictions->crc, wp_cpu_features());
    if (!wp_storage_make_folder(folder->storage, folder->path, error) ||
        !create_file(predictions, "predictions.json", true, error)) {
        return false;
    }
    if (!predictions->is_nq) {
        return create_file(predictions, "nbest_predictions.json", true, error) &&
               create_file(predictions, "null_odds.json", true, error);
    }
    wp_json_begin_array(wp_json_key(&files[TEXTS].json, "predictions"));
    return !files[TEXTS].json.failed && create_file(predictions, "submission.csv", false, error) &&
           wp_buffer_printf(&files[SUBMISSION].text, error, "example_id,PredictionString\n");
}

void wp_predictions_close(wp_predictions *predictions)
{
    for (output *file = predictions->files; file < predictions->files + WP_PREDICTION_FILES;
         file++) {
        wp_sink_close(file->stored.sink);
        wp_buffer_free(&file->text);
    }
}

static bool flush(const wp_predictions *self, output *file, wp_error *error)
{
    wp_receipt_file *stored = &file->stored;
    size_t size = file->text.length;
    file->text.length = 0;
    stored->size += size;
    stored->crc32c = wp_crc32c_extend(&self->crc, stored->crc32c, file->text.data, size);
    return stored->sink->write(stored->sink, file->text.data, size, error);
}

static bool flush_full_files(wp_predictions *self, wp_error *error)
{
    enum { FLUSH_SIZE = 256 << 10 };
    bool ok = true;
    for (output *file = self->files; ok && file < self->files + self->file_count; file++) {
        ok = !file->json.failed && (file->text.length < FLUSH_SIZE || flush(self, file, error));
    }
    return ok;
}

static void put_list(wp_json_writer *json, const wp_answer *answer)
{
    wp_json_begin_array(json);
    for (; answer != NULL; answer = answer->next) {
        wp_json_begin_object(json);
        wp_json_put_text(wp_json_key(json, "text"), answer->text);
        wp_json_put_double(wp_json_key(json, "probability"), answer->probability);
        wp_json_put_double(wp_json_key(json, "start_logit"), answer->start_logit);
        wp_json_put_double(wp_json_key(json, "end_logit"), answer->end_logit);
        wp_json_put_integer(wp_json_key(json, "start"), answer->span.start);
        wp_json_put_integer(wp_json_key(json, "end"), answer->span.end);
        wp_json_end_object(json);
    }
    wp_json_end_array(json);
}

bool wp_predictions_add(wp_predictions *predictions, wp_text id, wp_text chosen,
                        const wp_answers *answers, wp_error *error)
{
    output *files = predictions->files;
    for (size_t i = 0; i < WP_PREDICTION_FILES; i++) {
        files[i].json.error = error;
        wp_json_text_key(&files[i].json, id);
    }
    predictions->empty_answers += chosen.length == 0;
    wp_json_put_text(&files[TEXTS].json, chosen);
    put_list(&files[LISTS].json, answers->best);
    // JSON has no infinity.
    wp_json_put_double(&files[ODDS].json, fmin(answers->no_answer_score, FLT_MAX));
    return flush_full_files(predictions, error);
}

static void put_span(wp_json_writer *json, wp_nq_range tokens)
{
    wp_json_begin_object(json);
    wp_json_put_integer(wp_json_key(json, "start_token"), tokens.start);
    wp_json_put_integer(wp_json_key(json, "end_token"), tokens.end);
    wp_json_put_integer(wp_json_key(json, "start_byte"), -1);
    wp_json_put_integer(wp_json_key(json, "end_byte"), -1);
    wp_json_end_object(json);
}

static void put_prediction(wp_json_writer *json, const wp_nq_prediction *prediction, const char *id)
{
    wp_json_begin_object(json);
    // nq_eval wants the id to have the type that it has in the data.
    if (prediction->example->has_quoted_id) {
        wp_json_put_string(wp_json_key(json, "example_id"), id);
    } else {
        wp_json_put_integer(wp_json_key(json, "example_id"), prediction->example->id);
    }
    put_span(wp_json_key(json, "long_answer"), prediction->long_answer);
    wp_json_put_double(wp_json_key(json, "long_answer_score"), prediction->score);
    wp_json_begin_array(wp_json_key(json, "short_answers"));
    if (prediction->short_answer.start >= 0) {
        put_span(json, prediction->short_answer);
    }
    wp_json_end_array(json);
    wp_json_put_double(wp_json_key(json, "short_answers_score"), prediction->score);
    wp_json_put_string(wp_json_key(json, "yes_no_answer"), "NONE");
    wp_json_end_object(json);
}

static bool append_row(wp_buffer *out, const char *id, const char *kind, wp_nq_range tokens,
                       bool is_kept, wp_error *error)
{
    if (!is_kept || tokens.start < 0) {
        return wp_buffer_printf(out, error, "%s_%s,\n", id, kind);
    }
    return wp_buffer_printf(out, error, "%s_%s,%" PRId64 ":%" PRId64 "\n", id, kind, tokens.start,
                            tokens.end);
}

bool wp_predictions_add_nq(wp_predictions *predictions, const wp_nq_prediction *prediction,
                           wp_nq_thresholds thresholds, wp_error *error)
{
    char id[32];
    (void)snprintf(id, sizeof id, "%" PRId64, prediction->example->id);
    predictions->files[TEXTS].json.error = error;
    predictions->empty_answers += prediction->short_answer.start < 0;
    put_prediction(&predictions->files[TEXTS].json, prediction, id);
    wp_buffer *rows = &predictions->files[SUBMISSION].text;
    double score = prediction->score;
    return append_row(rows, id, "long", prediction->long_answer, score >= thresholds.long_answer,
                      error) &&
           append_row(rows, id, "short", prediction->short_answer, score >= thresholds.short_answer,
                      error) &&
           flush_full_files(predictions, error);
}

static bool end_json(wp_json_writer *json, bool has_list, wp_error *error)
{
    json->error = error;
    if (has_list) {
        wp_json_end_array(json);
    }
    wp_json_end_object(json);
    return wp_json_end_document(json);
}

bool wp_predictions_publish(wp_predictions *predictions, wp_error *error)
{
    const wp_answering *run = predictions->run;
    if (!wp_answering_check(run, error)) {
        return false;
    }
    output *files = predictions->files;
    for (output *file = files; file < files + predictions->file_count; file++) {
        if ((file->json.out != NULL && !end_json(&file->json, predictions->is_nq, error)) ||
            !flush(predictions, file, error) ||
            !file->stored.sink->finish(file->stored.sink, error)) {
            return false;
        }
    }
    wp_receipt_file stored[WP_PREDICTION_FILES];
    size_t count = predictions->file_count;
    for (size_t i = 0; i < count; i++) {
        stored[i] = files[count - 1 - i].stored;
    }
    const wp_receipt receipt = {
        .folder = &run->folder, .command = "answers", .files = stored, .count = count};
    if (!wp_receipt_publish(&receipt, error)) {
        return false;
    }
    wp_job_summarize(run->job,
                     "%s: %" PRIu64 " answers (%" PRIu64 " empty) from %" PRIu64
                     " windows, in %.0f ms",
                     files[TEXTS].stored.sink->name, run->examples, predictions->empty_answers,
                     run->records, wp_job_seconds(run->job) * 1000);
    return true;
}
