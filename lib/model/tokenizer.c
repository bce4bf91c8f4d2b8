#include "model/tokenizer.h"

#include <stdlib.h>

void wp_tokenizer_free(wp_tokenizer *tokenizer)
{
    if (tokenizer == NULL) {
        return;
    }
    free(tokenizer->image);
    free(tokenizer->parts);
    free(tokenizer->labels.names);
    wp_buffer_free(&tokenizer->warning);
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
    return tokenizer->warning.data;
}

size_t wp_tokenizer_max_length(const wp_tokenizer *tokenizer)
{
    return tokenizer->max_length;
}

size_t wp_tokenizer_label_count(const wp_tokenizer *tokenizer)
{
    return tokenizer->labels.count;
}

wp_text wp_tokenizer_label(const wp_tokenizer *tokenizer, size_t id)
{
    return id < tokenizer->labels.count ? tokenizer->labels.names[id] : (wp_text){0};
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

size_t wp_tokenizer_tokens_per_byte(const wp_tokenizer *tokenizer)
{
    enum { LETTERS_PER_BYTE = 6 }; // The three bytes of U+FDFA decompose into 18 letters.
    const wp_parts *parts = tokenizer->parts;
    if (parts == NULL) {
        return 1;
    }
    size_t padding = 0;
    for (size_t i = 0; i < parts->normalizer_count; i++) {
        padding += parts->normalizers[i] == WP_PAD_IDEOGRAPHS ? 2 : 0;
    }
    return LETTERS_PER_BYTE * (1 + padding);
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
