#include "job/shared_flags.h"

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
