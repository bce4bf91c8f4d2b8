// Whether a run suits its model. The driver checks it for every converter.
#ifndef WP_CONVERT_MODEL_CHECKS_H
#define WP_CONVERT_MODEL_CHECKS_H

#include "job/job.h"
#include "output/samples.h"

// The most tokens that a record may have, or SIZE_MAX. A built-in name or a bare vocab.txt is only
// a vocabulary, which models of any length share.
size_t wp_model_length_limit(const wp_tokenizer *tokenizer);

// Lowers a default length to that limit. One that --max_seq_length gave is left for the check.
void wp_fit_default_length(const wp_job *job, const wp_tokenizer *tokenizer, size_t *length);

// Fails for a template without [CLS] or [SEP], and if the run contradicts the length, the
// vocab_size or the casing of the model's folder.
bool wp_check_model(const wp_tokenizer *tokenizer, size_t max_seq_length, wp_error *error);

// The same for --bert_config_file, which may be NULL or empty. It only warns of a file that cannot
// be read, since the records do not depend on it.
bool wp_check_bert_config(wp_job *job, const char *path, const wp_tokenizer *tokenizer,
                          size_t max_seq_length, wp_error *error);

// The same for --init_checkpoint, which may be NULL. As in BERT's scripts, its name tells its
// casing.
bool wp_check_checkpoint(const char *path, const wp_tokenizer *tokenizer, wp_error *error);

// For a schema's `continues_word`. The caller frees it. NULL if memory runs out.
bool *wp_mark_continuations(const wp_tokenizer *tokenizer);

// Fails for text that the English default plainly does not fit.
bool wp_check_default_fit(const wp_tally *tally, wp_error *error);

// Once for each split. With `model` NULL, for none named, it makes the check above, but a share
// leaves that to its host, which has the totals. It warns if over 5% of the tokens are unknown.
bool wp_check_fit(wp_job *job, const char *model, const wp_tokenizer *tokenizer, const char *split,
                  const wp_tally *tally, wp_error *error);

#endif
