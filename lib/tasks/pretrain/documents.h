// The tokens of a text that has a sentence on each line, and blank lines between its documents.
#ifndef WP_TASKS_PRETRAIN_DOCUMENTS_H
#define WP_TASKS_PRETRAIN_DOCUMENTS_H

#include "encode/tokens.h"
#include "job/job.h"
#include "output/samples.h"

// Parts that lie end to end. Part i is from `starts[i]` to `starts[i + 1]`, and is never empty.
typedef struct wp_partition {
    size_t *starts;
    size_t count;
    size_t capacity;
} wp_partition;

// Start from zero.
typedef struct wp_documents {
    wp_tokens tokens;
    wp_partition sentences; // Of the tokens.
    wp_partition documents; // Of the sentences.
} wp_documents;

void wp_documents_free(wp_documents *corpus);

// Replaces the documents. The job, which may be NULL, can cancel it.
bool wp_documents_tokenize(wp_documents *corpus, wp_text text, wp_encoder *encoder, wp_job *job,
                           wp_error *error);

// The same on several of the job's threads. The encoder serves the calling one.
bool wp_documents_tokenize_in_parallel(wp_documents *corpus, wp_text text, wp_encoder *encoder,
                                       wp_job *job, wp_error *error);

// Sets the counts of tokens.
void wp_documents_tally(const wp_documents *corpus, const wp_schema *schema, wp_tally *tally);

#endif
