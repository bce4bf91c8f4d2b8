// Appends JSON to a buffer. The result is valid whatever the values, and safe on a terminal.
#ifndef WP_JSON_WRITER_H
#define WP_JSON_WRITER_H

#include "base/buffer.h"

// Single values. Control characters are escaped, and each invalid byte becomes U+FFFD. A number
// has the fewest digits that read back the same, spelled as by Python; one not finite is null.
bool wp_json_append_string(wp_buffer *out, wp_text text, wp_error *error);
bool wp_json_append_integer(wp_buffer *out, int64_t value, wp_error *error);
bool wp_json_append_float(wp_buffer *out, float value, wp_error *error);

// Writes a number so that it ends at `at`, and returns where it starts. The byte before that may be
// overwritten. With snprintf() in its place, `squad --format=jsonl` takes 1.9 times as long.
static inline char *wp_json_digits_before(char *at, uint64_t number)
{
    for (; number >= 100; number /= 100) {
        *--at = (char)('0' + number % 10);
        *--at = (char)('0' + number % 100 / 10);
    }
    at[-1] = (char)('0' + number % 10);
    at[-2] = (char)('0' + number / 10);
    return at - 1 - (number >= 10);
}

// Whole documents, with their commas and layout: `wp_json_writer writer = {out, error, 2};`.
// After a failure calls do nothing, so only wp_json_end_document needs a check.
typedef struct wp_json_writer {
    wp_buffer *out;
    wp_error *error;
    unsigned indent; // Spaces for each level. With 0, a document is one line.
    bool is_compact; // No space follows a comma or a colon.
    unsigned depth;
    bool has_items;
    bool after_key;
    bool failed;
} wp_json_writer;

void wp_json_begin_object(wp_json_writer *writer);
void wp_json_end_object(wp_json_writer *writer);
void wp_json_begin_array(wp_json_writer *writer);
void wp_json_end_array(wp_json_writer *writer);

// These return the writer: `wp_json_put_integer(wp_json_key(writer, "count"), count);`.
wp_json_writer *wp_json_key(wp_json_writer *writer, const char *key);
wp_json_writer *wp_json_text_key(wp_json_writer *writer, wp_text key);

void wp_json_put_text(wp_json_writer *writer, wp_text text);
void wp_json_put_string(wp_json_writer *writer, const char *terminated); // NULL is null.
void wp_json_put_integer(wp_json_writer *writer, int64_t value);
void wp_json_put_double(wp_json_writer *writer, double value);
void wp_json_put_float(wp_json_writer *writer, float value);
void wp_json_put_probability(wp_json_writer *writer, double value); // From 0 to 1, to six places.
void wp_json_put_boolean(wp_json_writer *writer, bool value);
void wp_json_put_null(wp_json_writer *writer);
void wp_json_put_raw(wp_json_writer *writer, wp_text json); // A value that is valid JSON already.

// A whole array, always compact and on one line.
void wp_json_put_integers(wp_json_writer *writer, const int64_t *values, size_t count);

// A whole member: its key and its value.
void wp_json_put_count(wp_json_writer *writer, const char *key, uint64_t count);

// Appends a line feed, after which another document may follow. False if any call failed.
bool wp_json_end_document(wp_json_writer *writer);

#endif
