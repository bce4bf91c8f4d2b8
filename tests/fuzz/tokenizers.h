// What must hold for any tokenizer and any text.
#ifndef WP_TESTS_FUZZ_TOKENIZERS_H
#define WP_TESTS_FUZZ_TOKENIZERS_H

#include "fuzz.h"

#include "model/files.h"

// The switches: b and h choose a dialect. l, a, c and s turn on lower_case, strip_accents,
// split_cjk and split_special_tokens, and their capitals turn them off. w allows only short words.
wp_tokenizer_options fuzz_tokenizer_options(const fuzz_input *input);

// Offsets are ordered and in bounds, neither they nor a cut change the ids, and windows keep to
// their length. Where the naive tokenizer knows the settings, its ids are the same.
void fuzz_check_text(const wp_tokenizer *tokenizer, wp_text text);

// Builds a tokenizer, and frees the files. Unless they are refused, each token is found again by
// its text, all of them decode, and the text passes fuzz_check_text.
void fuzz_check_model(wp_model_files *files, const fuzz_input *input, wp_text text);

#endif
