#include "model/blueprint.h"

#include "base/text.h"
#include "model/builtin.h"
#include "model/huggingface.h"

#include <stdlib.h>

bool wp_keep_text(wp_map *texts, wp_text *text, wp_error *error)
{
    size_t number = 0;
    if (!wp_map_add(texts, *text, &number, error)) {
        return false;
    }
    *text = wp_map_key(texts, number);
    return true;
}

bool wp_blueprint_add(wp_blueprint *blueprint, wp_added_token token, wp_error *error)
{
    if (token.text.length == 0) {
        return true;
    }
    if (token.text.length > WP_LONGEST_ADDED_TOKEN) {
        return wp_fail(error, WP_ERROR_LIMIT, "the added token \"%.*s...\" is over %d bytes",
                       wp_quoted_length(token.text), token.text.data, WP_LONGEST_ADDED_TOKEN);
    }
    if (!wp_keep_text(&blueprint->texts, &token.text, error) ||
        !WP_RESERVE(blueprint->added, blueprint->added_capacity, blueprint->added_count + 1,
                    error)) {
        return false;
    }
    blueprint->added[blueprint->added_count++] = token;
    return true;
}

static bool read_vocab_txt(wp_text content, const char *path, wp_blueprint *blueprint,
                           wp_error *error)
{
    blueprint->builtin = wp_builtin_with_text(content);
    return blueprint->builtin != NULL || wp_read_vocab_txt(content, &blueprint->tokens, error) ||
           wp_fail_at(error, "%s", path);
}

// A tokenizer.json is read in place of vocab.txt, and the other files then refine either.
static bool read_file(const wp_model_files *files, wp_model_file which, wp_blueprint *blueprint,
                      wp_error *error)
{
    wp_text content = wp_buffer_text(&files->contents[which]);
    wp_buffer path = {0};
    bool succeeded = wp_model_file_path(files, which, &path, error);
    if (succeeded && which == WP_FILE_VOCAB) {
        succeeded = read_vocab_txt(content, path.data, blueprint, error);
    } else if (succeeded) {
        blueprint->stated.dialect = WP_DIALECT_HUGGINGFACE;
        succeeded = wp_read_huggingface_file(which, content, path.data, blueprint, error);
    }
    wp_buffer_free(&path);
    return succeeded;
}

bool wp_blueprint_read(const wp_model_files *files, wp_blueprint *blueprint, wp_error *error)
{
    *blueprint = (wp_blueprint){.prefix = wp_text_of("##")};
    wp_map_init(&blueprint->texts);
    blueprint->has_tokenizer_json = files->contents[WP_FILE_TOKENIZER].data != NULL;
    if (!blueprint->has_tokenizer_json && files->contents[WP_FILE_VOCAB].data == NULL) {
        blueprint->builtin = wp_builtin_named(files->name.data);
        return blueprint->builtin != NULL ||
               wp_fail(error, WP_ERROR_NOT_FOUND, "%s: no vocabulary", files->name.data);
    }
    for (int which = blueprint->has_tokenizer_json ? WP_FILE_TOKENIZER : WP_FILE_VOCAB;
         which < WP_MODEL_FILE_COUNT; which++) {
        if (files->contents[which].data != NULL &&
            !read_file(files, (wp_model_file)which, blueprint, error)) {
            return false;
        }
    }
    return true;
}

void wp_blueprint_free(wp_blueprint *blueprint)
{
    wp_map_free(&blueprint->texts);
    wp_token_list_free(&blueprint->tokens);
    free(blueprint->added);
}
