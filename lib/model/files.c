#include "model/files.h"

#include "base/file.h"
#include "base/text.h"

enum { LARGEST_FILE = 1 << 30 };

const char *const wp_model_file_names[WP_MODEL_FILE_COUNT] = {
    [WP_FILE_VOCAB] = "vocab.txt",
    [WP_FILE_TOKENIZER] = "tokenizer.json",
    [WP_FILE_TOKENIZER_CONFIG] = "tokenizer_config.json",
    [WP_FILE_SPECIAL_TOKENS_MAP] = "special_tokens_map.json",
    [WP_FILE_ADDED_TOKENS] = "added_tokens.json",
    [WP_FILE_MODEL_CONFIG] = "config.json",
    [WP_FILE_BERT_CONFIG] = "bert_config.json",
    [WP_FILE_SENTENCE_CONFIG] = "sentence_bert_config.json",
};

bool wp_read_if_there(const wp_file_reader *reader, const char *path, wp_buffer *content,
                      wp_error *error)
{
    if (reader == NULL ? wp_read_file(path, LARGEST_FILE, content, error)
                       : reader->read(reader->context, path, content, error)) {
        return wp_buffer_reserve(content, 1, error);
    }
    wp_buffer_free(content);
    return error->status == WP_ERROR_NOT_FOUND;
}

bool wp_model_file_path(const wp_model_files *files, wp_model_file which, wp_buffer *path,
                        wp_error *error)
{
    const char *name = files->name.data;
    path->length = 0;
    if (!files->is_folder) {
        return wp_buffer_printf(path, error, "%s", name);
    }
    bool has_slash = name[0] == '\0' || name[strlen(name) - 1] == '/';
    return wp_buffer_printf(path, error, "%s%s%s", name, has_slash ? "" : "/",
                            wp_model_file_names[which]);
}

// A vocab.txt may well start with "{", but then that is all of its first line, and no key follows.
wp_model_file wp_model_file_of_content(wp_text content)
{
    content = wp_text_strip(wp_text_without_bom(content));
    if (!wp_text_starts_with(content, wp_text_of("{"))) {
        return WP_FILE_VOCAB;
    }
    content = wp_text_strip(wp_text_slice(content, 1, content.length));
    bool has_key = content.length > 1 && content.data[0] == '"' && (uint8_t)content.data[1] > ' ';
    return has_key ? WP_FILE_TOKENIZER : WP_FILE_VOCAB;
}

bool wp_model_files_have_vocabulary(const wp_model_files *files)
{
    return files->contents[WP_FILE_VOCAB].data != NULL ||
           files->contents[WP_FILE_TOKENIZER].data != NULL;
}

static bool read_from_folder(const wp_file_reader *reader, wp_model_files *files,
                             wp_model_file which, wp_error *error)
{
    wp_buffer path = {0};
    bool succeeded = wp_model_file_path(files, which, &path, error) &&
                     wp_read_if_there(reader, path.data, &files->contents[which], error);
    wp_buffer_free(&path);
    return succeeded;
}

bool wp_model_files_try_folder(const wp_file_reader *reader, wp_model_files *files, wp_error *error)
{
    files->is_folder = true;
    bool succeeded = read_from_folder(reader, files, WP_FILE_TOKENIZER, error) &&
                     (wp_model_files_have_vocabulary(files) ||
                      read_from_folder(reader, files, WP_FILE_VOCAB, error));
    for (int which = WP_FILE_TOKENIZER_CONFIG;
         succeeded && wp_model_files_have_vocabulary(files) && which < WP_MODEL_FILE_COUNT;
         which++) {
        succeeded = read_from_folder(reader, files, (wp_model_file)which, error);
    }
    return succeeded;
}

void wp_model_files_free(wp_model_files *files)
{
    wp_buffer_free(&files->name);
    for (int which = 0; which < WP_MODEL_FILE_COUNT; which++) {
        wp_buffer_free(&files->contents[which]);
    }
}
