#include "tasks/spans/labels.h"

#include "base/text.h"

size_t wp_context_offset(const wp_squad_context *context, size_t character)
{
    wp_text text = context->text;
    if (character >= context->characters) {
        return WP_NOWHERE;
    }
    if (context->characters == text.length) {
        return character;
    }
    // No character is shorter than a byte, so a leap of as many bytes as are left is never too far.
    size_t offset = 0;
    for (size_t left = character; left > 0;) {
        size_t end = offset + left;
        left -= wp_count_characters(wp_text_slice(text, offset, end));
        offset = end;
    }
    while (wp_utf8_is_continuation(text.data[offset])) {
        offset++;
    }
    return offset;
}

static size_t tokens_before(const wp_tokens *tokens, size_t offset)
{
    const wp_span *spans = tokens->spans;
    size_t first = 0;
    size_t count = tokens->count;
    // Halving the count either way lets the compiler do without a branch.
    for (; count > 1; count -= count / 2) {
        first += spans[first + count / 2].start < offset ? count / 2 : 0;
    }
    return first + (count == 1 && spans[first].start < offset);
}

size_t wp_context_tokens_before(const wp_squad_context *context, size_t offset)
{
    return tokens_before(&context->tokens, offset);
}

wp_token_run wp_tokens_covering(const wp_tokens *tokens, size_t start, size_t end)
{
    wp_token_run run = {.first = tokens_before(tokens, start), .end = tokens_before(tokens, end)};
    while (run.first > 0 && tokens->spans[run.first - 1].end > start) {
        run.first--;
    }
    return run;
}
