// `chunk`: documents to slices that fit a model, as JSON Lines.
//
// Whole documents are cut in parallel. One that is longer than a block comes in parts, in order.
#include "base/text.h"
#include "chunk/chunker.h"
#include "convert/texts.h"
#include "json/writer.h"

#include <inttypes.h>
#include <stdlib.h>

typedef struct settings {
    wp_filter_settings filter;
    wp_chunk_options options;
} settings;

static const wp_flag FLAGS[] = {
    {"max_tokens", WP_FLAG_SIZE, offsetof(wp_chunk_options, max_tokens),
     .aliases = {"max_seq_length"}, .initial = "256", .least = 1, .most = WP_MAX_SEQUENCE_LENGTH,
     .is_common = true, .help = "The most tokens in a chunk, special ones included."},
    {"overlap", WP_FLAG_SIZE, offsetof(wp_chunk_options, overlap), .initial = "0",
     .help = "Repeat up to this many tokens of the chunk before, in whole words."},
    {"offsets", WP_FLAG_CHOICE, offsetof(wp_chunk_options, unit), .choices = "bytes|chars|utf16",
     .least = WP_BYTES, .initial = "chars", .help = "What start and end count."},
    {0},
};

typedef struct worker {
    wp_chunker chunker;
    const char *file;
    uint64_t document;
    wp_buffer lines;
    uint64_t chunk_count; // In `lines`.
} worker;

typedef struct chunking {
    const settings *settings;
    wp_filter filter;
    worker *workers;
    worker long_document;
    uint64_t document_count;
    uint64_t chunk_count;
} chunking;

static bool put_chunk(void *context, const wp_document_chunk *chunk, wp_error *error)
{
    worker *self = context;
    wp_json_writer line = {.out = &self->lines, .error = error, .is_compact = true};
    wp_json_begin_object(&line);
    wp_json_put_string(wp_json_key(&line, "file"), self->file);
    wp_json_put_count(&line, "document", self->document);
    wp_json_put_count(&line, "chunk", chunk->index);
    wp_json_put_count(&line, "start", chunk->start);
    wp_json_put_count(&line, "end", chunk->end);
    wp_json_put_count(&line, "token_count", chunk->token_count);
    wp_json_put_text(wp_json_key(&line, "text"), chunk->text);
    wp_json_end_object(&line);
    self->chunk_count++;
    return wp_json_end_document(&line);
}

static bool cut_documents(const chunking *self, worker *mine, const wp_text_batch *batch,
                          wp_error *error)
{
    mine->chunker.tokenizer = self->filter.tokenizer;
    mine->chunker.encoder = batch->encoder;
    mine->chunker.options = self->settings->options;
    mine->chunker.emit = put_chunk;
    mine->chunker.context = mine;
    mine->file = batch->file;
    mine->lines.length = 0;
    mine->chunk_count = 0;
    for (size_t i = 0; i < batch->count; i++) {
        mine->document = batch->first + i;
        if (!wp_chunker_add(&mine->chunker, batch->texts[i], !batch->ends_in_text, error)) {
            wp_error_prefix(error, "%s, document %" PRIu64, batch->file, mine->document);
            return false;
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
    return wp_filter_write(&self->filter, wp_buffer_text(&mine->lines), error);
}

static bool check_options(const chunking *self, wp_error *error)
{
    const wp_chunk_options *options = &self->settings->options;
    size_t longest = wp_tokenizer_max_length(self->filter.tokenizer);
    if (longest != 0 && options->max_tokens > longest) {
        wp_job_warn(self->filter.job,
                    "--max_tokens is %zu, but the model takes at most %zu, so chunks may not fit",
                    options->max_tokens, longest);
    }
    return wp_chunk_options_check(options, self->filter.tokenizer, error);
}

static void release(worker *self)
{
    wp_chunker_free(&self->chunker);
    wp_buffer_free(&self->lines);
}

static bool run(wp_job *job, void *given, wp_error *error)
{
    const settings *chosen = given;
    size_t threads = wp_job_threads(job);
    chunking self = {
        chosen, {.job = job, &chosen->filter}, .workers = calloc(threads, sizeof(worker))};
    if (self.workers == NULL) {
        return wp_fail_memory(error);
    }
    wp_text_task task = {&self, cut_whole_documents, write_chunks, .whole_files = true};
    bool ok = wp_filter_open(&self.filter, error) && check_options(&self, error) &&
              wp_texts_run(&self.filter, &task, error) && wp_filter_publish(&self.filter, error);
    if (ok && self.filter.sink != NULL) {
        wp_job_summarize(job, "%s: %" PRIu64 " chunk%s of %" PRIu64 " document%s, in %.0f ms",
                         self.filter.sink->name, self.chunk_count, wp_plural(self.chunk_count),
                         self.document_count, wp_plural(self.document_count),
                         wp_job_seconds(job) * 1000);
    }
    for (size_t i = 0; i < threads; i++) {
        release(&self.workers[i]);
    }
    release(&self.long_document);
    free(self.workers);
    wp_filter_close(&self.filter);
    return ok;
}

const wp_command wp_chunk_command = {
    .name = "chunk",
    .summary = "Cut documents into slices that fit a model",
    .operands = "[FILE...]",
    .description =
        "Writes a JSON line for each chunk, with its text and offsets. A chunk ends at a "
        "paragraph, or else a sentence, or else a word. Each file is one document, or "
        "with --text each row of a table.",
    .example = "wordpiece chunk --max_tokens=256 --overlap=32 'manual/*.md' --output=chunks.jsonl",
    .settings_size = sizeof(settings),
    .groups =
        {
            {"Chunks", FLAGS, offsetof(settings, options)},
            {"Input and output", wp_filter_flags, offsetof(settings, filter)},
            {NULL, wp_text_column_flags, offsetof(settings, filter)},
            {NULL, wp_table_flags, offsetof(settings, filter.table)},
            {"Tokenizer", wp_tokenizer_flags, offsetof(settings, filter.tokenizer)},
        },
    .run = run,
};
