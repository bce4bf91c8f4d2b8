#include "basic/splitter.h"

#include <stdlib.h>

static bool append(wp_normalized_text *result, uint32_t code, wp_span origin, wp_error *error)
{
    wp_buffer *bytes = &result->bytes;
    if (!wp_buffer_reserve(bytes, WP_UTF8_MAX_SIZE, error) ||
        (result->with_origins &&
         !WP_RESERVE(result->origins, result->origin_capacity, bytes->capacity, error))) {
        return false;
    }
    size_t size = wp_utf8_encode(code, bytes->data + bytes->length);
    for (size_t i = 0; result->with_origins && i < size; i++) {
        result->origins[bytes->length + i] = origin;
    }
    bytes->length += size;
    return true;
}

// Marks are out of order where a stripped starter kept them apart. One goes back in, to do so
// again.
static bool append_word(const wp_splitter *splitter, wp_normalized_text *result, wp_error *error)
{
    enum { GRAPHEME_JOINER = 0x34F };
    const wp_word *word = &splitter->word;
    unsigned class_before = 0;
    for (size_t i = 0; i < word->count; i++) {
        unsigned mark_class =
            word->has_marks ? wp_combining_class(&splitter->chars.rules, word->letters[i]) : 0;
        bool is_out_of_order = mark_class != 0 && mark_class < class_before;
        if ((is_out_of_order && !append(result, GRAPHEME_JOINER, word->origins[i], error)) ||
            !append(result, word->letters[i], word->origins[i], error)) {
            return false;
        }
        class_before = mark_class;
    }
    return true;
}

static bool append_separator(wp_char_cache *chars, wp_text_range *rest, wp_normalized_text *result,
                             wp_error *error)
{
    wp_char next = wp_text_char_at(rest->text, rest->start);
    wp_span origin = {(uint32_t)rest->start, (uint32_t)(rest->start + next.size)};
    rest->start += next.size;
    uint32_t entry = wp_char_cache_get(chars, next.code);
    if (wp_char_kind(entry) == WP_ROLE_SPACE) {
        return append(result, chars->rules.clean ? ' ' : next.code, origin, error);
    }
    bool is_padded = wp_char_classes(chars->rules.dialect, next.code) & WP_CHAR_IDEOGRAPH;
    return (!is_padded || append(result, ' ', origin, error)) &&
           append(result, wp_char_letter(entry), origin, error) &&
           (!is_padded || append(result, ' ', origin, error));
}

bool wp_normalize_text(wp_splitter *splitter, wp_text text, wp_normalized_text *result,
                       wp_error *error)
{
    result->bytes.length = 0;
    size_t word_limit = splitter->max_word_length;
    splitter->max_word_length = text.length; // An added token may cut a long word into short ones.
    bool succeeded = true;
    for (wp_text_range rest = {text, 0, text.length}; succeeded && rest.start < rest.end;) {
        wp_text_range word = {text, rest.start, wp_first_separator(splitter, &rest)};
        if (word.start == word.end) {
            succeeded = append_separator(&splitter->chars, &rest, result, error);
        } else {
            rest.start = word.end;
            succeeded =
                wp_next_word(splitter, &word, error) && append_word(splitter, result, error);
        }
    }
    splitter->max_word_length = word_limit;
    return succeeded;
}

void wp_normalized_text_free(wp_normalized_text *text)
{
    wp_buffer_free(&text->bytes);
    free(text->origins);
}
