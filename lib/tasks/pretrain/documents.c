#include "tasks/pretrain/documents.h"

#include "base/pipeline.h"
#include "base/text.h"
#include "encode/encoder.h"

#include <stdlib.h>

enum {
    LINES_AT_ONCE = 1024,
    TEXT_PER_THREAD = 8 << 20, // Each has to fill a cache of about that size.
};

void wp_documents_free(wp_documents *corpus)
{
    wp_tokens_free(&corpus->tokens);
    free(corpus->sentences.starts);
    free(corpus->documents.starts);
    *corpus = (wp_documents){0};
}

static bool clear(wp_partition *parts, wp_error *error)
{
    if (!WP_RESERVE(parts->starts, parts->capacity, 1, error)) {
        return false;
    }
    parts->starts[0] = 0;
    parts->count = 0;
    return true;
}

// A part that would be empty is left out.
static bool end_part(wp_partition *parts, size_t end, wp_error *error)
{
    if (end == parts->starts[parts->count]) {
        return true;
    }
    if (!WP_RESERVE(parts->starts, parts->capacity, parts->count + 2, error)) {
        return false;
    }
    parts->starts[++parts->count] = end;
    return true;
}

// One thread's lines.
typedef struct batch {
    wp_encoder *encoder;
    wp_tokens tokens;
    size_t count;
    wp_text lines[LINES_AT_ONCE];
    size_t ends[LINES_AT_ONCE]; // The token count after each.
} batch;

typedef struct tokenizing {
    wp_documents *corpus;
    wp_text rest;
    const wp_tokenizer *tokenizer;
    wp_job *job;
    batch *batches;
} tokenizing;

static bool take_lines(void *context, size_t worker, bool *done, wp_error *error)
{
    tokenizing *self = context;
    batch *mine = &self->batches[worker];
    *done = self->rest.length == 0;
    for (mine->count = 0; mine->count < LINES_AT_ONCE && self->rest.length > 0; mine->count++) {
        mine->lines[mine->count] = wp_text_strip(wp_take_line(&self->rest));
    }
    return self->job == NULL || wp_job_continue(self->job, error);
}

static bool tokenize_lines(void *context, size_t worker, wp_error *error)
{
    const tokenizing *self = context;
    batch *mine = &self->batches[worker];
    mine->tokens.count = 0;
    return (mine->encoder != NULL ||
            wp_encoder_new(self->tokenizer, &mine->encoder, error) == WP_OK) &&
           wp_tokenize(mine->encoder, mine->lines, mine->count, &mine->tokens, mine->ends, error);
}

static bool add_lines(void *context, size_t worker, wp_error *error)
{
    const tokenizing *self = context;
    const batch *mine = &self->batches[worker];
    wp_documents *corpus = self->corpus;
    size_t first = corpus->tokens.count;
    bool ok = wp_tokens_reserve(&corpus->tokens, first + mine->tokens.count, error);
    if (ok && mine->tokens.count > 0) {
        memcpy(corpus->tokens.ids + first, mine->tokens.ids, mine->tokens.count * sizeof(int32_t));
        corpus->tokens.count += mine->tokens.count;
    }
    for (size_t i = 0; ok && i < mine->count; i++) {
        ok = mine->lines[i].length > 0
                 ? end_part(&corpus->sentences, first + mine->ends[i], error)
                 : end_part(&corpus->documents, corpus->sentences.count, error);
    }
    return ok;
}

static bool tokenize_on(size_t threads, wp_documents *corpus, wp_text text, wp_encoder *encoder,
                        wp_job *job, wp_error *error)
{
    tokenizing self = {corpus, text, encoder->tokenizer, job, calloc(threads, sizeof(batch))};
    if (self.batches == NULL) {
        return wp_fail_memory(error);
    }
    self.batches[0].encoder = encoder;
    corpus->tokens.count = 0;
    wp_pipeline pipeline = {&self, take_lines, {{tokenize_lines, false}, {add_lines, true}}};
    bool ok = clear(&corpus->sentences, error) && clear(&corpus->documents, error) &&
              wp_pipeline_run(&pipeline, threads, error) &&
              end_part(&corpus->documents, corpus->sentences.count, error);
    for (size_t i = 0; i < threads; i++) {
        wp_encoder_free(i > 0 ? self.batches[i].encoder : NULL);
        wp_tokens_free(&self.batches[i].tokens);
    }
    free(self.batches);
    return ok;
}

bool wp_documents_tokenize(wp_documents *corpus, wp_text text, wp_encoder *encoder, wp_job *job,
                           wp_error *error)
{
    return tokenize_on(1, corpus, text, encoder, job, error);
}

bool wp_documents_tokenize_in_parallel(wp_documents *corpus, wp_text text, wp_encoder *encoder,
                                       wp_job *job, wp_error *error)
{
    size_t threads = wp_min(wp_job_threads(job), 2 + text.length / TEXT_PER_THREAD);
    return tokenize_on(threads, corpus, text, encoder, job, error);
}

void wp_documents_tally(const wp_documents *corpus, const wp_schema *schema, wp_tally *tally)
{
    const wp_tokens *tokens = &corpus->tokens;
    tally->tokens = tally->unknown_tokens = tally->continuations = 0;
    for (size_t done = 0, count = 0; done < tokens->count; done += count) {
        count = wp_min(tokens->count - done, UINT32_MAX);
        wp_tally_tokens(tally, schema, tokens->ids + done, count);
    }
}
