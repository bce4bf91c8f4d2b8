#include "job/shared_flags.h"

#include "base/text.h"
#include "basic/normalize.h"
#include "model/tokenizer.h"

const wp_flag wp_encoding_flags[] = {
    {"encoding", WP_FLAG_TEXT, 0, .value = "NAME",
     .help = "The input's text encoding, as iconv names it. The default is UTF-8."},
    {0},
};

const wp_flag wp_tokenizer_flags[] = {
    {"vocab_file", WP_FLAG_TEXT, offsetof(wp_tokenizer_choice, vocab_file),
     .aliases = {"model", "vocab"}, .value = "NAME", .is_common = true,
     .help = "bert-base-uncased (the default), bert-base-cased, bert-base-multilingual-cased, a "
             "vocab.txt, a tokenizer.json, a model folder, or a model in the Hugging Face cache."},
    {"dialect", WP_FLAG_CHOICE, offsetof(wp_tokenizer_choice, dialect),
     .choices = "bert|huggingface", .least = WP_DIALECT_BERT,
     .help = "Whose rules to follow. The default is huggingface for its files, otherwise bert."},
    {"do_lower_case", WP_FLAG_SWITCH, offsetof(wp_tokenizer_choice, do_lower_case),
     .help = "Lower-case the text. The default comes from the model's files or its vocabulary."},
    {"strip_accents", WP_FLAG_SWITCH, offsetof(wp_tokenizer_choice, strip_accents),
     .help = "Remove accents. The default follows --do_lower_case."},
    {"split_cjk", WP_FLAG_SWITCH, offsetof(wp_tokenizer_choice, split_cjk),
     .aliases = {"tokenize_chinese_chars"},
     .help = "Make each CJK ideograph a word, as by default."},
    {"split_special_tokens", WP_FLAG_SWITCH, offsetof(wp_tokenizer_choice, split_special_tokens),
     .help = "Treat a typed [SEP] as plain text, as the bert dialect does by default."},
    {"max_word_length", WP_FLAG_SIZE, offsetof(wp_tokenizer_choice, max_word_length), .least = 1,
     .most = INT32_MAX,
     .help = "A longer word is unknown. The default is 200 for bert, 100 for huggingface."},
    {0},
};

static bool has_accent(const wp_rules *rules, wp_text token)
{
    bool is_found = false;
    for (size_t at = 0; at < token.length && !is_found;) {
        wp_char next = wp_text_char_at(token, at);
        uint32_t parts[WP_LONGEST_DECOMPOSITION];
        size_t count = next.size > 1 ? wp_decompose(rules, next.code, parts) : 0;
        for (size_t i = 0; i < count; i++) {
            is_found |= (wp_char_classes(rules->dialect, parts[i]) & WP_CHAR_ACCENT) != 0;
        }
        at += next.size;
    }
    return is_found;
}

// A vocabulary that was made from stripped text has no accents. Of the models that have them, some
// were trained with them and some without, and a vocab.txt does not say which.
static bool check_accents(const wp_tokenizer_choice *choice, const wp_model_files *files,
                          const wp_tokenizer *tokenizer, wp_error *error)
{
    enum { TOO_MANY_FOR_STRAYS = 10 };
    bool is_guessed = !files->is_folder && files->contents[WP_FILE_VOCAB].data != NULL &&
                      choice->do_lower_case == WP_DEFAULT && choice->strip_accents == WP_DEFAULT;
    if (!is_guessed || !tokenizer->rules.strip_accents) {
        return true;
    }
    size_t count = 0;
    for (size_t id = 0; id < tokenizer->vocab.size; id++) {
        count += has_accent(&tokenizer->rules, wp_vocab_token(&tokenizer->vocab, id));
    }
    return count < TOO_MANY_FOR_STRAYS ||
           wp_fail(error, WP_ERROR_DATA,
                   "%s: %zu entries have accents or other marks, which uncased BERT strips. Give "
                   "--vocab_file the model's folder, or give --strip_accents=false to keep them, "
                   "or --strip_accents",
                   files->name.data, count);
}

bool wp_job_build_tokenizer(wp_job *job, const wp_tokenizer_choice *choice,
                            const wp_model_files *files, wp_tokenizer **tokenizer, wp_error *error)
{
    wp_tokenizer_options options = {
        .size = sizeof options,
        .dialect = choice->dialect,
        .lower_case = choice->do_lower_case,
        .strip_accents = choice->strip_accents,
        .split_cjk = choice->split_cjk,
        .split_special_tokens = choice->split_special_tokens,
        .max_word_length = (uint32_t)choice->max_word_length,
    };
    if (!wp_tokenizer_build(files, &options, tokenizer, error)) {
        return false;
    }
    if (!check_accents(choice, files, *tokenizer, error)) {
        wp_tokenizer_free(*tokenizer);
        *tokenizer = NULL;
        return false;
    }
    wp_job_relay(job, wp_tokenizer_warning(*tokenizer));
    return true;
}

bool wp_job_load_tokenizer(wp_job *job, const wp_tokenizer_choice *choice, wp_tokenizer **tokenizer,
                           wp_error *error)
{
    const wp_share *share = wp_job_share(job);
    if (share != NULL && share->model != NULL) {
        return wp_job_build_tokenizer(job, choice, share->model, tokenizer, error);
    }
    wp_model_files files = {0};
    bool ok = wp_storage_find_model(wp_job_storage(job), choice->vocab_file, &files, error) &&
              wp_job_build_tokenizer(job, choice, &files, tokenizer, error);
    wp_model_files_free(&files);
    return ok;
}
