#include "model/tokenizer.h"

#include <stdlib.h>

wp_status wp_tokenizer_load(const char *name, const wp_tokenizer_options *options,
                            wp_tokenizer **tokenizer, wp_error *error)
{
    *tokenizer = NULL;
    wp_error failure;
    wp_model_files files = {0};
    bool loaded = wp_model_files_find(name, NULL, &files, &failure) &&
                  wp_tokenizer_build(&files, options, tokenizer, &failure);
    wp_model_files_free(&files);
    return wp_conclude(loaded, &failure, error);
}

wp_status wp_tokenizer_load_memory(const void *data, size_t size,
                                   const wp_tokenizer_options *options, wp_tokenizer **tokenizer,
                                   wp_error *error)
{
    *tokenizer = NULL;
    wp_error failure;
    wp_model_files files = {0};
    wp_buffer *content = &files.contents[wp_model_file_of_content((wp_text){data, size})];
    bool loaded = wp_buffer_printf(&files.name, &failure, "the vocabulary in memory") &&
                  wp_buffer_reserve(content, 1, &failure) &&
                  wp_buffer_append(content, data, size, &failure) &&
                  wp_tokenizer_build(&files, options, tokenizer, &failure);
    wp_model_files_free(&files);
    return wp_conclude(loaded, &failure, error);
}

void wp_tokenizer_free(wp_tokenizer *tokenizer)
{
    if (tokenizer == NULL) {
        return;
    }
    free(tokenizer->image);
    wp_map_free(&tokenizer->texts);
    wp_map_free(&tokenizer->new_tokens);
    wp_patterns_free(&tokenizer->raw_patterns);
    wp_patterns_free(&tokenizer->normalized_patterns);
    free(tokenizer->is_special);
    free(tokenizer);
}

const wp_tokenizer_options *wp_tokenizer_settings(const wp_tokenizer *tokenizer)
{
    return &tokenizer->settings;
}

const char *wp_tokenizer_warning(const wp_tokenizer *tokenizer)
{
    return tokenizer->warning;
}

size_t wp_tokenizer_size(const wp_tokenizer *tokenizer)
{
    return tokenizer->vocab.size + tokenizer->new_tokens.count;
}

wp_text wp_tokenizer_token(const wp_tokenizer *tokenizer, int32_t id)
{
    if (id < 0 || (size_t)id >= wp_tokenizer_size(tokenizer)) {
        return (wp_text){0};
    }
    if ((size_t)id < tokenizer->vocab.size) {
        return wp_vocab_token(&tokenizer->vocab, (size_t)id);
    }
    return wp_map_key(&tokenizer->new_tokens, (size_t)id - tokenizer->vocab.size);
}

int32_t wp_tokenizer_id(const wp_tokenizer *tokenizer, wp_text token)
{
    int32_t id = wp_vocab_id(&tokenizer->vocab, token);
    size_t number = id == WP_NO_ID ? wp_map_find(&tokenizer->new_tokens, token) : WP_NOT_IN_MAP;
    return number == WP_NOT_IN_MAP ? id : (int32_t)(tokenizer->vocab.size + number);
}

int32_t wp_tokenizer_special_id(const wp_tokenizer *tokenizer, wp_special special)
{
    return (unsigned)special < WP_SPECIAL_COUNT ? tokenizer->special_ids[special] : WP_NO_ID;
}

wp_text wp_tokenizer_vocab_text(const wp_tokenizer *tokenizer)
{
    return tokenizer->vocab.text;
}

const wp_template *wp_tokenizer_template(const wp_tokenizer *tokenizer, bool pair)
{
    return &tokenizer->templates[pair];
}

int32_t wp_tokenizer_padding(const wp_tokenizer *tokenizer)
{
    int32_t id = tokenizer->special_ids[WP_SPECIAL_PAD];
    return id == WP_NO_ID ? 0 : id;
}
