#include "matcher/token_list.h"

#include "base/text.h"
#include "base/valid_utf8.h"

#include <stdlib.h>

bool wp_token_list_add(wp_token_list *tokens, wp_text token, wp_error *error)
{
    if (tokens->count == WP_MAX_VOCAB_SIZE) {
        return wp_fail(error, WP_ERROR_LIMIT, "a vocabulary may have at most 16 million entries");
    }
    if (token.length >= WP_MAX_VOCAB_BYTES - tokens->text.length) {
        return wp_fail(error, WP_ERROR_LIMIT, "a vocabulary may have at most 512 MiB of text");
    }
    if (!WP_RESERVE(tokens->starts, tokens->capacity, tokens->count + 2, error) ||
        !wp_buffer_reserve(&tokens->text, token.length + 1, error) ||
        !wp_buffer_append(&tokens->text, token.data, token.length, error)) {
        return false;
    }
    tokens->text.data[tokens->text.length++] = '\n';
    tokens->starts[0] = 0;
    tokens->starts[++tokens->count] = (uint32_t)tokens->text.length;
    return true;
}

void wp_token_list_free(wp_token_list *tokens)
{
    wp_buffer_free(&tokens->text);
    free(tokens->starts);
    *tokens = (wp_token_list){0};
}

bool wp_check_utf8(wp_text text, wp_error *error)
{
    size_t valid = wp_utf8_valid_length(text);
    return valid == text.length ||
           wp_fail(error, WP_ERROR_DATA,
                   "byte %zu (0x%02X) is not UTF-8, which a vocabulary must be saved as", valid + 1,
                   (uint8_t)text.data[valid]);
}

bool wp_read_vocab_txt(wp_text content, wp_token_list *tokens, wp_error *error)
{
    bool is_utf8 = wp_utf8_valid_length(content) == content.length;
    for (wp_text rest = wp_text_without_bom(content); rest.length > 0;) {
        wp_text line = wp_take_line(&rest);
        if ((!is_utf8 && !wp_check_utf8(line, error)) ||
            !wp_token_list_add(tokens, wp_text_strip(line), error)) {
            return wp_fail_at(error, "line %zu", tokens->count + 1);
        }
    }
    return true;
}
