#include "convert/model_checks.h"

#include "base/text.h"
#include "matcher/builtin.h"
#include "model/tokenizer.h"

#include <inttypes.h>
#include <stdlib.h>

// ---- The model's files.

size_t wp_model_length_limit(const wp_tokenizer *tokenizer)
{
    bool is_stated = tokenizer->limits.positions > 0 || tokenizer->limits.max_length > 0;
    return is_stated ? wp_tokenizer_max_length(tokenizer) : SIZE_MAX;
}

void wp_fit_default_length(const wp_job *job, const wp_tokenizer *tokenizer, size_t *length)
{
    if (wp_job_given(job, "max_seq_length") == NULL) {
        *length = wp_min(*length, wp_model_length_limit(tokenizer));
    }
}

static bool check_length(const wp_tokenizer *tokenizer, size_t max_seq_length, wp_error *error)
{
    size_t limit = wp_model_length_limit(tokenizer);
    return max_seq_length <= limit ||
           wp_fail(error, WP_ERROR_ARGUMENT,
                   "--max_seq_length=%zu is beyond the model, whose %s allows %zu tokens. To use "
                   "only its vocabulary, give --vocab_file its vocab.txt or tokenizer.json",
                   max_seq_length,
                   limit == tokenizer->limits.positions ? "max_position_embeddings"
                                                        : "tokenizer configuration",
                   limit);
}

static bool check_template(const wp_tokenizer *tokenizer, wp_error *error)
{
    bool lacks_class = false;
    bool lacks_separator = false;
    for (int pair = 0; pair < 2; pair++) {
        const wp_template *layout = wp_tokenizer_template(tokenizer, pair);
        lacks_class |= layout->specials[0].count == 0 && wp_template_length(layout) < 2;
        lacks_separator |= layout->specials[1].count == 0;
    }
    if (!lacks_class && !lacks_separator) {
        return true;
    }
    const char *lacked = lacks_class ? "[CLS]" : "[SEP]";
    return wp_fail(error, WP_ERROR_DATA,
                   "the model's template has no %s, which records need. Give --vocab_file a "
                   "vocab.txt, or a tokenizer.json whose post_processor adds them",
                   lacks_class && lacks_separator ? "[CLS] or [SEP]" : lacked);
}

static bool refuse_vocab_size(const char *source, size_t vocab_size, const wp_tokenizer *tokenizer,
                              wp_error *error)
{
    size_t size = wp_tokenizer_size(tokenizer);
    return wp_fail(error, WP_ERROR_DATA,
                   "%s has vocab_size %zu, but the tokenizer has %zu tokens. %s", source,
                   vocab_size, size,
                   size > vocab_size && tokenizer->vocab.size <= vocab_size
                       ? "Resize the model's embeddings for the added tokens, and save the model"
                       : "Give --vocab_file this model's vocabulary");
}

bool wp_check_model(const wp_tokenizer *tokenizer, size_t max_seq_length, wp_error *error)
{
    size_t vocab_size = tokenizer->limits.vocab_size;
    if (vocab_size > 0 && wp_tokenizer_size(tokenizer) > vocab_size) {
        return refuse_vocab_size("the model's configuration", vocab_size, tokenizer, error);
    }
    if (tokenizer->overrules_model_casing) {
        return wp_fail(error, WP_ERROR_ARGUMENT,
                       "--do_lower_case contradicts the model. Leave it out, or to use only the "
                       "vocabulary, give --vocab_file the model's vocab.txt or tokenizer.json");
    }
    return check_template(tokenizer, error) && check_length(tokenizer, max_seq_length, error);
}

// ---- The flags of BERT's scripts.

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
        return refuse_vocab_size(path, limits.vocab_size, tokenizer, error);
    }
    return limits.positions == 0 || max_seq_length <= limits.positions ||
           wp_fail(error, WP_ERROR_ARGUMENT,
                   "--max_seq_length=%zu is beyond the model: %s has max_position_embeddings %zu",
                   max_seq_length, path, limits.positions);
}

// The file and its folder. Folders further up say nothing about the model.
static const char *last_two_names(const char *path)
{
    const char *start = path + strlen(path);
    for (int slashes = 0; start > path; start--) {
        if (start[-1] == '/' && *start != '\0' && *start != '/' && ++slashes == 2) {
            break;
        }
    }
    return start;
}

bool wp_check_checkpoint(const char *path, const wp_tokenizer *tokenizer, wp_error *error)
{
    if (path == NULL) {
        return true;
    }
    const char *name = last_two_names(path);
    bool is_uncased =
        strstr(name, "uncased") || strstr(name, "multilingual_L-") || strstr(name, "chinese_L-");
    bool is_cased = !is_uncased && strstr(name, "cased");
    bool lowers = wp_tokenizer_settings(tokenizer)->lower_case == WP_ON;
    return !(lowers ? is_cased : is_uncased) ||
           wp_fail(error, WP_ERROR_ARGUMENT,
                   "--init_checkpoint names %s model, but do_lower_case is %s. Give that model's "
                   "--vocab_file and --do_lower_case, or leave out --init_checkpoint=%s",
                   is_cased ? "a cased" : "an uncased", lowers ? "true" : "false", path);
}

// ---- The text.

bool *wp_mark_continuations(const wp_tokenizer *tokenizer)
{
    size_t size = wp_tokenizer_size(tokenizer);
    bool *marks = malloc(size * sizeof *marks);
    for (size_t id = 0; marks != NULL && id < size; id++) {
        marks[id] =
            wp_text_starts_with(wp_tokenizer_token(tokenizer, (int32_t)id), tokenizer->prefix);
    }
    return marks;
}

static const char *likely_cause(const char *model, const wp_tokenizer *tokenizer)
{
    if (tokenizer->contradicts_casing) {
        return "--do_lower_case does not suit the vocabulary";
    }
    if (model == NULL) {
        return "the text is not English, as the default vocabulary is. Name your model with "
               "--vocab_file";
    }
    return "--vocab_file is for another language, or the text is read in the wrong --encoding";
}

static bool has_many_unknown(const wp_tally *tally)
{
    enum { TOKENS_PER_UNKNOWN = 20 };
    return tally->unknown_tokens > tally->tokens / TOKENS_PER_UNKNOWN;
}

// In integers, because a host's locale may change the decimal point.
static uint64_t unknown_per_mille(const wp_tally *tally)
{
    return (tally->unknown_tokens * 1000 + tally->tokens / 2) / tally->tokens;
}

bool wp_check_default_fit(const wp_tally *tally, wp_error *error)
{
    enum { WORDS_PER_CONTINUATION = 2, FEWEST_WORDS = 1000 };
    uint64_t words = tally->tokens - tally->continuations;
    bool has_many_pieces = tally->continuations > words / WORDS_PER_CONTINUATION;
    if (words < FEWEST_WORDS || !(has_many_pieces || has_many_unknown(tally))) {
        return true;
    }
    uint64_t per_mille = unknown_per_mille(tally);
    return wp_fail(error, WP_ERROR_DATA,
                   "the default vocabulary is English, and does not fit this text: 100 words take "
                   "%" PRIu64 " tokens, and %" PRIu64 ".%" PRIu64 "%% of the tokens are [UNK]. "
                   "Name your model with --vocab_file, such as bert-base-multilingual-cased, "
                   "or " WP_DEFAULT_VOCAB " to insist",
                   tally->tokens * 100 / words, per_mille / 10, per_mille % 10);
}

bool wp_check_fit(wp_job *job, const char *model, const wp_tokenizer *tokenizer, const char *split,
                  const wp_tally *tally, wp_error *error)
{
    if (model == NULL && wp_job_share(job) == NULL && !wp_check_default_fit(tally, error)) {
        return wp_fail_at(error, "%s", split);
    }
    if (has_many_unknown(tally)) {
        uint64_t per_mille = unknown_per_mille(tally);
        bool is_limited = wp_job_given(job, "max_word_length") != NULL;
        wp_job_warn(job, "%s: %" PRIu64 ".%" PRIu64 "%% of the tokens are [UNK]. Most likely %s",
                    split, per_mille / 10, per_mille % 10,
                    is_limited ? "--max_word_length is too small" : likely_cause(model, tokenizer));
    }
    return true;
}
