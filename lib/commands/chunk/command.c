// `chunk`: documents to slices that fit a model.
//
// Whole documents are cut in parallel. One that is longer than a block comes in parts, in order.
#include "base/text.h"
#include "commands/chunk/rows.h"
#include "convert/kept.h"
#include "convert/texts.h"

#include <inttypes.h>
#include <stdlib.h>

typedef struct settings {
    wp_filter_settings filter;
    wp_chunk_options options;
    const char *prefix;
    const char *keep;
} settings;

static const wp_flag FLAGS[] = {
    {"max_tokens", WP_FLAG_SIZE, offsetof(settings, options.max_tokens),
     .aliases = {"max_seq_length"}, .least = 1, .most = WP_MAX_SEQUENCE_LENGTH, .is_common = true,
     .help = "The most tokens in a chunk, special ones included: by default the model's limit, up "
             "to 256."},
    {"overlap", WP_FLAG_SIZE, offsetof(settings, options.overlap), .initial = "0",
     .help = "Repeat up to this many tokens of the chunk before, in whole words."},
    {"prefix", WP_FLAG_TEXT, offsetof(settings, prefix),
     .help = "Leave room for what you will put before each chunk, such as 'passage: '."},
    {"offsets", WP_FLAG_CHOICE, offsetof(settings, options.offsets), .choices = "bytes|chars|utf16",
     .least = WP_BYTES, .initial = "chars", .help = "What start and end count."},
    {0},
};

typedef struct worker {
    wp_chunk_stream stream;
    const wp_chunk_rows *rows;
    wp_chunk_origin origin;
    wp_buffer put;
    uint64_t chunk_count; // In `put`.
} worker;

typedef struct chunking {
    const settings *settings;
    wp_chunk_options options;
    wp_filter_driver filter;
    wp_chunk_rows rows;
    worker *workers;
    worker long_document;
    uint64_t document_count;
    uint64_t chunk_count;
} chunking;

static bool put_chunk(void *context, const wp_streamed_chunk *found, wp_error *error)
{
    worker *self = context;
    self->chunk_count++;
    return wp_chunk_rows_put(self->rows, &self->origin, found, &self->put, error);
}

static bool prepare(const chunking *self, worker *mine, wp_encoder *encoder, wp_error *error)
{
    mine->rows = &self->rows;
    mine->put.length = 0;
    mine->chunk_count = 0;
    mine->stream.tokenizer = self->filter.tokenizer;
    mine->stream.encoder = encoder;
    mine->stream.emit = put_chunk;
    mine->stream.context = mine;
    return wp_chunk_stream_configure(&mine->stream, &self->options, error);
}

static bool cut_documents(const chunking *self, worker *mine, const wp_text_batch *batch,
                          wp_error *error)
{
    if (!prepare(self, mine, batch->encoder, error)) {
        return false;
    }
    for (size_t i = 0; i < batch->count; i++) {
        mine->origin = (wp_chunk_origin){
            .file = batch->file,
            .document = batch->first + i,
            .kept = batch->cells != NULL ? &batch->cells[i * batch->width + 1] : NULL,
        };
        if (!wp_chunk_stream_add(&mine->stream, batch->texts[i], !batch->ends_in_text, error)) {
            return wp_fail_at(error, "%s, document %" PRIu64, batch->file, mine->origin.document);
        }
    }
    return true;
}

static bool cut_whole_documents(void *context, size_t index, const wp_text_batch *batch,
                                wp_error *error)
{
    const chunking *self = context;
    return wp_text_batch_starts_with_part(batch) ||
           cut_documents(self, &self->workers[index], batch, error);
}

static bool write_chunks(void *context, size_t index, const wp_text_batch *batch, wp_error *error)
{
    chunking *self = context;
    bool is_part = wp_text_batch_starts_with_part(batch);
    worker *mine = is_part ? &self->long_document : &self->workers[index];
    if (is_part && !cut_documents(self, mine, batch, error)) {
        return false;
    }
    self->document_count = batch->first + batch->count;
    self->chunk_count += mine->chunk_count;
    return wp_chunk_rows_write(&self->rows, wp_buffer_text(&mine->put), error);
}

// Before any input is read, and even if there is none.
static bool check_options(chunking *self, wp_error *error)
{
    if (self->settings->keep != NULL && self->settings->filter.text == NULL) {
        return wp_fail(error, WP_ERROR_ARGUMENT,
                       "--keep is for tables; to read a table, name a column with --text");
    }
    wp_encoder *encoder = NULL;
    bool ok = wp_encoder_new(self->filter.tokenizer, &encoder, error) == WP_OK &&
              prepare(self, &self->long_document, encoder, error);
    wp_encoder_free(encoder);
    return ok;
}

static void release(worker *self)
{
    wp_chunk_stream_free(&self->stream);
    wp_buffer_free(&self->put);
}

static bool run(wp_job *job, void *given, wp_error *error)
{
    const settings *chosen = given;
    size_t threads = wp_job_threads(job);
    chunking self = {
        .settings = chosen,
        .options = chosen->options,
        .filter = {.job = job,
                   .settings = &chosen->filter,
                   .format =
                       wp_path_has_ending(chosen->filter.output, ".parquet") ? "parquet" : "jsonl"},
        .workers = calloc(threads, sizeof(worker)),
    };
    if (self.workers == NULL) {
        return wp_fail_memory(error);
    }
    self.options.size = sizeof self.options;
    self.options.prefix = wp_text_of(chosen->prefix != NULL ? chosen->prefix : "");
    wp_text_task task = {
        .context = &self,
        .in_parallel = cut_whole_documents,
        .in_order = write_chunks,
        .whole_files = true,
        .limits_words = true,
        .keep = chosen->keep,
    };
    bool ok = wp_filter_open(&self.filter, error) && check_options(&self, error) &&
              wp_chunk_rows_open(&self.rows, &self.filter, chosen->keep, error) &&
              wp_texts_run(&self.filter, &task, error) && wp_chunk_rows_finish(&self.rows, error) &&
              wp_filter_publish(&self.filter, error);
    if (ok && self.filter.sink != NULL) {
        wp_job_summarize(job,
                         "%s: %" PRIu64 " chunk%s of %" PRIu64
                         " document%s, at most %zu tokens each, in %.0f ms",
                         self.filter.sink->name, self.chunk_count, wp_plural(self.chunk_count),
                         self.document_count, wp_plural(self.document_count),
                         self.long_document.stream.options.max_tokens, wp_job_seconds(job) * 1000);
    }
    for (size_t i = 0; i < threads; i++) {
        release(&self.workers[i]);
    }
    release(&self.long_document);
    free(self.workers);
    wp_chunk_rows_close(&self.rows);
    wp_filter_close(&self.filter);
    return ok;
}

const wp_command wp_chunk_command = {
    .name = "chunk",
    .summary = "Cut documents into slices that fit a model",
    .operands = "[FILE...]",
    .description =
        "Writes a JSON line or a Parquet row for each chunk, with its text and offsets. A chunk "
        "ends before a heading, or else at a paragraph, a row, a sentence or a word. Each file is "
        "one document, or with --text each row of a table.",
    .example = "wordpiece chunk --overlap=32 'manual/*.md' --output=chunks.jsonl",
    .settings_size = sizeof(settings),
    .groups =
        {
            {"Chunks", FLAGS, 0},
            {"Input and output", wp_filter_flags, offsetof(settings, filter)},
            {NULL, wp_text_column_flags, offsetof(settings, filter)},
            {NULL, wp_keep_flags, offsetof(settings, keep)},
            {NULL, wp_table_flags, offsetof(settings, filter.table)},
            {"Tokenizer", wp_tokenizer_flags, offsetof(settings, filter.tokenizer)},
        },
    .run = run,
};
