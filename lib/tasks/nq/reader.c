#include "tasks/nq/reader.h"

bool wp_nq_open(wp_nq_reader *reader, const char *path, wp_error *error)
{
    static const wp_row_key keys[] = {
        {"example_id", WP_KEY_TEXT, .is_needed = true},
        {"question_text", .kind = WP_KEY_TEXT},
        {"document_text", .kind = WP_KEY_TEXT},
        {"document_tokens", .kind = WP_KEY_NESTED},
        {"long_answer_candidates", .kind = WP_KEY_NESTED},
        {"annotations", .kind = WP_KEY_NESTED},
        {0},
    };
    reader->file.keys = keys;
    return wp_row_file_open(&reader->file, reader->job, path, reader->choice, error);
}

void wp_nq_close(wp_nq_reader *reader)
{
    wp_table_batch_free(&reader->pending.cells);
    wp_row_file_close(&reader->file);
}

bool wp_nq_read(wp_nq_reader *reader, size_t size, wp_json_batch *batch, bool *ended,
                wp_error *error)
{
    size_t left = reader->max_examples == 0 ? SIZE_MAX : reader->max_examples - reader->examples;
    if (left > 0 &&
        !(wp_row_file_read(&reader->file, size, &reader->pending, batch, ended, error) &&
          wp_pending_rows_finish(&reader->pending, batch, error))) {
        return false;
    }
    batch->count = wp_min(batch->count, left);
    reader->examples += batch->count;
    *ended = batch->count == left || *ended;
    return true;
}

bool wp_nq_visit(wp_nq_reader *reader, const char *path, const char *label, wp_nq_visitor *visit,
                 void *context, wp_error *error)
{
    enum { BATCH_SIZE = 1 << 20 };
    wp_json_batch batch = {0};
    wp_json json = {0};
    bool ok = wp_nq_open(reader, path, error);
    for (bool ended = false; ok && !ended;) {
        wp_text_file_status status = wp_row_file_status(&reader->file);
        ok = wp_job_progress(reader->job, label, status.bytes_read, status.size, error) &&
             wp_nq_read(reader, BATCH_SIZE, &batch, &ended, error);
        for (size_t i = 0; ok && i < batch.count; i++) {
            wp_json_batch_open(&batch, i, &json, error);
            ok = visit(context, &json);
        }
    }
    wp_json_free(&json);
    wp_json_batch_free(&batch);
    wp_nq_close(reader);
    return ok;
}
