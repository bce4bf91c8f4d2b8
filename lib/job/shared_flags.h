// Groups of flags that several commands take, and the tokenizer that they choose.
#ifndef WP_JOB_SHARED_FLAGS_H
#define WP_JOB_SHARED_FLAGS_H

#include "job/job.h"
#include "model/files.h"

// --encoding. Its struct is one `const char *`: an iconv name, or NULL for UTF-8.
extern const wp_flag wp_encoding_flags[];

// --vocab_file, --do_lower_case, --dialect and so on. Their struct is wp_tokenizer_choice.
extern const wp_flag wp_tokenizer_flags[];

// Each field is zero unless its flag was given.
typedef struct wp_tokenizer_choice {
    const char *vocab_file;
    wp_dialect dialect;
    wp_switch do_lower_case;
    wp_switch strip_accents;
    wp_switch split_cjk;
    wp_switch split_special_tokens;
    size_t max_word_length;
} wp_tokenizer_choice;

// Loads from any storage, and warns of a setting that contradicts the vocabulary.
bool wp_job_load_tokenizer(wp_job *job, const wp_tokenizer_choice *choice, wp_tokenizer **tokenizer,
                           wp_error *error);

// The second half of that, for a command that makes or edits the model's files.
bool wp_job_build_tokenizer(wp_job *job, const wp_tokenizer_choice *choice,
                            const wp_model_files *files, wp_tokenizer **tokenizer, wp_error *error);

#endif
