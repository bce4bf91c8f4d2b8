// Loading in two steps, finding a model's files and building from their content, so that the files
// can come from a bucket or a pickle.
#ifndef WP_MODEL_FILES_H
#define WP_MODEL_FILES_H

#include "base/buffer.h"

#include <wordpiece/tokenizer.h>

typedef enum wp_model_file {
    WP_FILE_VOCAB,
    WP_FILE_TOKENIZER,
    WP_FILE_TOKENIZER_CONFIG,
    WP_FILE_SPECIAL_TOKENS_MAP,
    WP_FILE_ADDED_TOKENS,
    WP_FILE_MODEL_CONFIG,
    WP_FILE_BERT_CONFIG,     // Of a Google checkpoint.
    WP_FILE_SENTENCE_CONFIG, // Of a sentence-transformers model.
    WP_MODEL_FILE_COUNT,
} wp_model_file;

// Their names in a folder, and in Python's pickles.
extern const char *const wp_model_file_names[WP_MODEL_FILE_COUNT];

// A built-in vocabulary is only a name, and has no files.
typedef struct wp_model_files {
    wp_buffer name; // Terminated: the built-in name, the file or the folder.
    bool is_folder;
    wp_buffer contents[WP_MODEL_FILE_COUNT]; // `data` is NULL for a file that is absent.
} wp_model_files;

// Appends a whole file to `content`. It fails with WP_ERROR_NOT_FOUND for a folder or no file.
typedef struct wp_file_reader {
    bool (*read)(void *context, const char *path, wp_buffer *content, wp_error *error);
    void *context;
} wp_file_reader;

void wp_model_files_free(wp_model_files *files);

bool wp_model_files_have_vocabulary(const wp_model_files *files);

// Reads the folder `files->name`. It succeeds, and leaves `files` without a vocabulary, if there is
// none. With `reader` NULL it reads local files.
bool wp_model_files_try_folder(const wp_file_reader *reader, wp_model_files *files,
                               wp_error *error);

// Leaves `content->data` NULL if, and only if, there is no such file.
bool wp_read_if_there(const wp_file_reader *reader, const char *path, wp_buffer *content,
                      wp_error *error);

// Replaces the content of `path` by the file's path, terminated.
bool wp_model_file_path(const wp_model_files *files, wp_model_file which, wp_buffer *path,
                        wp_error *error);

// WP_FILE_VOCAB or WP_FILE_TOKENIZER.
wp_model_file wp_model_file_of_content(wp_text content);

// `options` may be NULL. The files are not needed after the call.
bool wp_tokenizer_build(const wp_model_files *files, const wp_tokenizer_options *options,
                        wp_tokenizer **tokenizer, wp_error *error);

// The tokens in the order of their ids, each followed by LF, without added tokens. For a clean
// vocab.txt, that is the file.
wp_text wp_tokenizer_vocab_text(const wp_tokenizer *tokenizer);

// The most tokens that a byte of text can give. It is 1 unless the tokenizer is built from parts.
size_t wp_tokenizer_tokens_per_byte(const wp_tokenizer *tokenizer);

#endif
