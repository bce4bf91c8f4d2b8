// Converts between bytes and characters of a valid text. It goes on from the place that was last
// asked for, so places in order take linear time.
#ifndef WP_BASE_CHAR_COUNTER_H
#define WP_BASE_CHAR_COUNTER_H

#include "base/bytes.h"
#include "base/text.h"

// Start with `text` set and the rest zero.
typedef struct wp_char_counter {
    wp_text text;
    size_t bytes;
    size_t chars;
} wp_char_counter;

static inline size_t wp_chars_before(wp_char_counter *self, size_t byte)
{
    if (byte >= self->bytes) {
        self->chars += wp_count_characters(wp_text_slice(self->text, self->bytes, byte));
    } else {
        self->chars -= wp_count_characters(wp_text_slice(self->text, byte, self->bytes));
    }
    self->bytes = byte;
    return self->chars;
}

// At most the text's length.
static inline size_t wp_bytes_before(wp_char_counter *self, size_t character)
{
    for (; self->chars > character && self->bytes > 0; self->chars--) {
        self->bytes -= wp_text_char_before(self->text, self->bytes).size;
    }
    for (; self->chars < character && self->bytes < self->text.length; self->chars++) {
        self->bytes += wp_text_char_at(self->text, self->bytes).size;
    }
    return self->bytes;
}

#endif
