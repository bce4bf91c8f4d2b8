// From the name that a user gives to a model's files.
#ifndef WP_MODEL_FIND_H
#define WP_MODEL_FIND_H

#include "model/files.h"

// Takes any name that wp_tokenizer_load does. With `reader` NULL it reads local files. Start from
// zeroed `files`, and free them whatever the outcome.
bool wp_model_files_find(const char *name, const wp_file_reader *reader, wp_model_files *files,
                         wp_error *error);

#endif
