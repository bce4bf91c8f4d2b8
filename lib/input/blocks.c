#include "input/blocks.h"

#include "base/text.h"

size_t wp_cut_after_line(const void *context, wp_text text)
{
    (void)context;
    const char *last_break = text.length == 0 ? NULL : memrchr(text.data, '\n', text.length);
    return last_break == NULL ? 0 : (size_t)(last_break - text.data) + 1;
}

// Reads until the text is so long, the source ends, or an eager reader has a line.
static bool fill(wp_block_reader *reader, wp_buffer *text, size_t size, wp_error *error)
{
    if (!WP_RESERVE(text->data, text->capacity, size, error)) {
        return false;
    }
    while (text->length < size && !reader->ended) {
        char *fresh = text->data + text->length;
        size_t count = 0;
        if (!reader->source->read(reader->source, fresh, size - text->length, &count, error)) {
            return false;
        }
        text->length += count;
        reader->ended = count == 0;
        if (reader->eager && memchr(fresh, '\n', count) != NULL) {
            break;
        }
    }
    return true;
}

// Doubling keeps the cutter's work linear in a long line.
static bool fill_until_cut(wp_block_reader *reader, wp_buffer *text, size_t *cut, wp_error *error)
{
    size_t most = reader->limited ? WP_MAX_RECORD_SIZE + sizeof "\r\n" - 1 : SIZE_MAX;
    if (reader->limits_words) {
        most = WP_MAX_WORD_SIZE;
    }
    for (size_t size = reader->size;; size = wp_min(2 * size, most)) {
        if (size <= text->length && size < most) {
            continue;
        }
        if (!fill(reader, text, size, error)) {
            return false;
        }
        *cut = reader->ended ? text->length : reader->cut(reader->context, wp_buffer_text(text));
        if (*cut != 0 || reader->ended) {
            return true;
        }
        if (size == most && reader->limits_words) {
            return wp_fail_in(error, reader->place, WP_ERROR_LIMIT, WP_WORD_IS_TOO_LONG);
        }
        if (size == most) {
            return wp_fail_in(error, reader->place, WP_ERROR_LIMIT,
                              "this row is over the limit of 256 MiB, or lacks a closing quote");
        }
    }
}

bool wp_block_read(wp_block_reader *reader, wp_block *block, wp_error *error)
{
    if (reader->place.line == 0) {
        reader->place = wp_place_start(reader->source->name);
    }
    wp_buffer *text = &block->text;
    text->length = 0;
    size_t cut = 0;
    if (!wp_buffer_append(text, reader->rest.data, reader->rest.length, error) ||
        !fill_until_cut(reader, text, &cut, error)) {
        return false;
    }
    reader->rest.length = 0;
    if (!wp_buffer_append(&reader->rest, text->data + cut, text->length - cut, error)) {
        return false;
    }
    text->length = cut;
    block->place = reader->place;
    block->is_last = reader->ended;
    reader->place = wp_place_after(reader->place, wp_buffer_text(text));
    return true;
}

void wp_block_reader_free(wp_block_reader *reader)
{
    wp_buffer_free(&reader->rest);
}
