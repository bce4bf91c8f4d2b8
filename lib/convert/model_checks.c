#include "convert/model_checks.h"

#include "model/config.h"
#include "model/tokenizer.h"

static void warn_of_vocab_size(wp_job *job, const char *source, size_t vocab_size,
                               const wp_tokenizer *tokenizer)
{
    size_t size = wp_tokenizer_size(tokenizer);
    wp_job_warn(job, "%s has vocab_size %zu, but the tokenizer has %zu tokens. %s", source,
                vocab_size, size,
                size > vocab_size && tokenizer->vocab.size <= vocab_size
                    ? "Resize the model's embeddings for the added tokens"
                    : "Check that --vocab_file is this model's");
}

void wp_check_model(wp_job *job, const wp_tokenizer *tokenizer, size_t max_seq_length)
{
    bool lacks_class = false;
    bool lacks_separator = false;
    for (int pair = 0; pair < 2; pair++) {
        const wp_template *layout = wp_tokenizer_template(tokenizer, pair);
        lacks_class |= layout->specials[0].count == 0 && wp_template_length(layout) < 2;
        lacks_separator |= layout->specials[1].count == 0;
    }
    if (lacks_class || lacks_separator) {
        wp_job_warn(job,
                    "the model's template has no %s, so the records have none either. Give "
                    "--vocab_file a vocab.txt, or a tokenizer.json whose post_processor adds them",
                    !lacks_separator ? "[CLS]"
                    : lacks_class    ? "[CLS] or [SEP]"
                                     : "[SEP]");
    }
    const wp_model_limits *limits = &tokenizer->limits;
    if (limits->vocab_size > 0 && wp_tokenizer_size(tokenizer) > limits->vocab_size) {
        warn_of_vocab_size(job, "the model's configuration", limits->vocab_size, tokenizer);
    }
    size_t limit = limits->positions > 0 ? limits->positions : limits->max_length;
    if (limit > 0 && max_seq_length > limit) {
        wp_job_warn(job, "--max_seq_length=%zu is beyond the model, whose %s allows %zu tokens",
                    max_seq_length,
                    limits->positions > 0 ? "max_position_embeddings" : "model_max_length", limit);
    }
}

static const char *likely_cause(const wp_job *job, const wp_tokenizer *tokenizer)
{
    if (tokenizer->contradicts_casing) {
        return "--do_lower_case does not suit the vocabulary";
    }
    if (wp_job_given(job, "max_word_length") != NULL) {
        return "--max_word_length is too small";
    }
    if (wp_job_given(job, "vocab_file") == NULL) {
        return "the text is not English, as the default vocabulary is. Name your model with "
               "--vocab_file";
    }
    return "--vocab_file is for another language, or the text is read in the wrong --encoding";
}

void wp_check_unknown_tokens(wp_job *job, const wp_tokenizer *tokenizer, const char *split,
                             uint64_t unknown_tokens, uint64_t tokens)
{
    enum { TOKENS_PER_UNKNOWN = 20 };
    if (unknown_tokens > tokens / TOKENS_PER_UNKNOWN) {
        wp_job_warn(job, "%s: %.1f%% of the tokens are [UNK]. Most likely %s", split,
                    100.0 * (double)unknown_tokens / (double)tokens, likely_cause(job, tokenizer));
    }
}

static bool read_limits(wp_job *job, const char *path, wp_model_limits *limits, wp_error *error)
{
    wp_buffer content = {0};
    bool ok = wp_storage_read(wp_job_storage(job), path, &content, error) &&
              wp_read_bert_config(wp_buffer_text(&content), path, limits, error);
    wp_buffer_free(&content);
    return ok;
}

// Embeddings are often padded to a round number of rows.
static bool is_padded_size(size_t vocab_size, size_t token_count)
{
    enum { SMALLEST_MULTIPLE = 8, MOST_PADDING = 1024 };
    return vocab_size > token_count && vocab_size - token_count < MOST_PADDING &&
           vocab_size % SMALLEST_MULTIPLE == 0;
}

bool wp_check_bert_config(wp_job *job, const char *path, const wp_tokenizer *tokenizer,
                          size_t max_seq_length, wp_error *error)
{
    wp_model_limits limits = {0};
    if (path == NULL || path[0] == '\0') {
        return true;
    }
    if (!read_limits(job, path, &limits, error)) {
        if (error->status == WP_ERROR_CANCELLED || error->status == WP_ERROR_MEMORY) {
            return false;
        }
        wp_job_warn(job, "--bert_config_file is not used: %s", error->message);
        return true;
    }
    size_t size = wp_tokenizer_size(tokenizer);
    if (limits.vocab_size > 0 && limits.vocab_size != size &&
        !is_padded_size(limits.vocab_size, size)) {
        warn_of_vocab_size(job, path, limits.vocab_size, tokenizer);
    }
    return limits.positions == 0 || max_seq_length <= limits.positions ||
           wp_fail(error, WP_ERROR_ARGUMENT,
                   "--max_seq_length=%zu is beyond the model: %s has max_position_embeddings %zu",
                   max_seq_length, path, limits.positions);
}
