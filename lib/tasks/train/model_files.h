// Writes a vocabulary as the three files of a model's folder.
#ifndef WP_TASKS_TRAIN_MODEL_FILES_H
#define WP_TASKS_TRAIN_MODEL_FILES_H

#include "matcher/token_list.h"
#include "model/files.h"

// Fills in vocab.txt, tokenizer.json and tokenizer_config.json. All but the entries is as in
// `base`, which has BERT's pipeline, and whose own entries come first among them. `old` has
// the files that it was loaded from, if any, and gives the class and the settings of transformers.
bool wp_model_files_write(const wp_tokenizer *base, const wp_model_files *old,
                          const wp_token_list *entries, wp_model_files *files, wp_error *error);

#endif
