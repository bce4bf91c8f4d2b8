#include "text/normalized_text.h"

#include <stdlib.h>

enum {
    MOST_BYTES_OF_A_CHAR = WP_LONGEST_DECOMPOSITION * WP_UTF8_MAX_SIZE
};

static size_t write_char(wp_memo *memo, wp_text text, size_t index, char *bytes)
{
    uint32_t code = wp_text_char_at(text, index).code;
    uint32_t entry = wp_recall(memo, code);
    switch (wp_memo_kind(entry)) {
    case WP_ROLE_DELETED:
    case WP_ROLE_ACCENT:
        return 0;
    case WP_ROLE_SPACE:
        return wp_utf8_encode(memo->rules.clean ? ' ' : code, bytes);
    case WP_ROLE_ISOLATED:
        if (wp_char_classes(memo->rules.dialect, code) & WP_CHAR_IDEOGRAPH) {
            size_t size = wp_utf8_encode(wp_memo_letter(entry), bytes + 1);
            bytes[0] = bytes[size + 1] = ' ';
            return size + 2;
        }
        return wp_utf8_encode(wp_memo_letter(entry), bytes);
    case WP_ROLE_LETTERS:
        return wp_utf8_encode(wp_memo_letter(entry), bytes);
    default:
        break;
    }
    wp_normalized normalized = wp_normalize_char(&memo->rules, code);
    if (normalized.is_sigma) {
        normalized.letters[0] = wp_lower_sigma(text, index);
    }
    size_t size = 0;
    for (size_t i = 0; i < normalized.count; i++) {
        size += wp_utf8_encode(normalized.letters[i], bytes + size);
    }
    return size;
}

bool wp_normalize_text(wp_memo *memo, wp_text text, bool with_origins, wp_normalized_text *result,
                       wp_error *error)
{
    wp_buffer *bytes = &result->bytes;
    bytes->length = 0;
    for (size_t index = 0; index < text.length;) {
        if (!wp_buffer_reserve(bytes, MOST_BYTES_OF_A_CHAR, error) ||
            (with_origins &&
             !WP_RESERVE(result->origins, result->origin_capacity, bytes->capacity, error))) {
            return false;
        }
        size_t end = index + wp_text_char_at(text, index).size;
        size_t size = write_char(memo, text, index, bytes->data + bytes->length);
        for (size_t i = 0; with_origins && i < size; i++) {
            result->origins[bytes->length + i] = (wp_span){(uint32_t)index, (uint32_t)end};
        }
        bytes->length += size;
        index = end;
    }
    return true;
}

void wp_normalized_text_free(wp_normalized_text *text)
{
    wp_buffer_free(&text->bytes);
    free(text->origins);
}
