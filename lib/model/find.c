#include "model/find.h"

#include "matcher/builtin.h"
#include "model/hub_cache.h"

static bool try_file(const wp_file_reader *reader, wp_model_files *files, wp_error *error)
{
    wp_buffer content = {0};
    bool succeeded = wp_read_if_there(reader, files->name.data, &content, error);
    files->contents[wp_model_file_of_content(wp_buffer_text(&content))] = content;
    return succeeded;
}

bool wp_model_files_find(const char *name, const wp_file_reader *reader, wp_model_files *files,
                         wp_error *error)
{
    name = name == NULL ? WP_DEFAULT_VOCAB : name;
    if (name[0] == '\0') {
        return wp_fail(error, WP_ERROR_ARGUMENT, "the name of the vocabulary is empty");
    }
    if (!wp_buffer_printf(&files->name, error, "%s", name)) {
        return false;
    }
    if (wp_builtin_named(name) != NULL) {
        return true;
    }
    return try_file(reader, files, error) &&
           (wp_model_files_have_vocabulary(files) ||
            wp_model_files_try_folder(reader, files, error)) &&
           (wp_model_files_have_vocabulary(files) ||
            wp_hub_cache_try(&(wp_hub_model){.id = name}, files, error)) &&
           (wp_model_files_have_vocabulary(files) ||
            wp_fail(error, WP_ERROR_NOT_FOUND,
                    "%s: no such vocabulary. It is no file, no folder with a tokenizer.json or "
                    "vocab.txt, no model in the Hugging Face cache, and none of " WP_BUILTIN_NAMES,
                    name));
}
