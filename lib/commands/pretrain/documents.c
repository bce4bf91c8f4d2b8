#include "commands/pretrain/documents.h"

#include "base/pipeline.h"
#include "base/text.h"
#include "commands/pretrain/groups.h"

#include <stdlib.h>

enum { LINES_AT_ONCE = 512 };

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

static bool clear_documents(wp_documents *corpus, wp_error *error)
{
    corpus->tokens.count = 0;
    return clear(&corpus->sentences, error) && clear(&corpus->documents, error);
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

static bool add_lines(wp_documents *self, wp_text *rest, wp_encoder *encoder, wp_error *error)
{
    wp_text lines[LINES_AT_ONCE];
    size_t ends[LINES_AT_ONCE];
    size_t count = 0;
    do {
        lines[count++] = wp_text_strip(wp_take_line(rest));
    } while (count < LINES_AT_ONCE && rest->length > 0);
    bool ok = wp_tokenize(encoder, lines, count, &self->tokens, ends, error);
    for (size_t i = 0; ok && i < count; i++) {
        ok = lines[i].length > 0 ? end_part(&self->sentences, ends[i], error)
                                 : end_part(&self->documents, self->sentences.count, error);
    }
    return ok;
}

bool wp_documents_tokenize(wp_documents *corpus, wp_text text, wp_encoder *encoder, wp_job *job,
                           wp_error *error)
{
    bool ok = clear_documents(corpus, error);
    while (ok && text.length > 0) {
        ok = add_lines(corpus, &text, encoder, error) &&
             (job == NULL || wp_job_continue(job, error));
    }
    return ok && end_part(&corpus->documents, corpus->sentences.count, error);
}

// ---- In parallel, a piece of whole documents at a time

enum {
    PIECE_SIZE = 64 << 10,
    TEXT_PER_THREAD = 8 << 20, // Each has to fill a cache of about that size.
};

typedef struct piece {
    wp_encoder *encoder;
    wp_text text;
    wp_documents documents;
} piece;

typedef struct sharing {
    wp_documents *corpus;
    wp_text rest;
    const wp_tokenizer *tokenizer;
    wp_job *job;
    piece *pieces; // One for each thread.
} sharing;

static bool take_piece(void *context, size_t worker, bool *done, wp_error *error)
{
    (void)error;
    sharing *self = context;
    size_t end = wp_find_blank_line(self->rest, PIECE_SIZE);
    self->pieces[worker].text = wp_text_slice(self->rest, 0, end);
    self->rest = wp_text_slice(self->rest, end, self->rest.length);
    *done = end == 0;
    return true;
}

static bool tokenize_piece(void *context, size_t worker, wp_error *error)
{
    const sharing *self = context;
    piece *mine = &self->pieces[worker];
    return (mine->encoder != NULL ||
            wp_encoder_new(self->tokenizer, &mine->encoder, error) == WP_OK) &&
           wp_documents_tokenize(&mine->documents, mine->text, mine->encoder, self->job, error);
}

static bool append_parts(wp_partition *parts, const wp_partition *more, wp_error *error)
{
    if (!WP_RESERVE(parts->starts, parts->capacity, parts->count + more->count + 1, error)) {
        return false;
    }
    size_t *end = parts->starts + parts->count;
    for (size_t i = 1; i <= more->count; i++) {
        end[i] = end[0] + more->starts[i];
    }
    parts->count += more->count;
    return true;
}

static bool append_piece(void *context, size_t worker, wp_error *error)
{
    const sharing *self = context;
    const wp_documents *more = &self->pieces[worker].documents;
    wp_tokens *tokens = &self->corpus->tokens;
    if (more->tokens.count == 0) {
        return true;
    }
    if (!wp_tokens_reserve(tokens, tokens->count + more->tokens.count, error)) {
        return false;
    }
    memcpy(tokens->ids + tokens->count, more->tokens.ids, more->tokens.count * sizeof *tokens->ids);
    tokens->count += more->tokens.count;
    return append_parts(&self->corpus->sentences, &more->sentences, error) &&
           append_parts(&self->corpus->documents, &more->documents, error);
}

bool wp_documents_tokenize_in_parallel(wp_documents *corpus, wp_text text,
                                       const wp_tokenizer *tokenizer, wp_encoder *encoder,
                                       wp_job *job, wp_error *error)
{
    size_t threads = wp_min(wp_job_threads(job), 2 + text.length / TEXT_PER_THREAD);
    sharing self = {corpus, text, tokenizer, job, calloc(threads, sizeof(piece))};
    if (self.pieces == NULL) {
        return wp_fail_memory(error);
    }
    self.pieces[0].encoder = encoder;
    wp_pipeline pipeline = {&self, take_piece, {{tokenize_piece, false}, {append_piece, true}}};
    bool ok = clear_documents(corpus, error) && wp_pipeline_run(&pipeline, threads, error);
    for (size_t i = 0; i < threads; i++) {
        wp_encoder_free(i > 0 ? self.pieces[i].encoder : NULL);
        wp_documents_free(&self.pieces[i].documents);
    }
    free(self.pieces);
    return ok;
}

void wp_documents_tally(const wp_documents *corpus, const wp_tokenizer *tokenizer, wp_tally *tally)
{
    const wp_tokens *tokens = &corpus->tokens;
    tally->tokens = tokens->count;
    tally->unknown_tokens = 0;
    for (size_t done = 0, count = 0; done < tokens->count; done += count) {
        count = wp_min(tokens->count - done, UINT32_MAX);
        tally->unknown_tokens += wp_count_unknown(tokenizer, tokens->ids + done, count);
    }
}
