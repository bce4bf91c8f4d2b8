// The one way to open data: a table of formats, and one probe that chooses among them.
#ifndef WP_INPUT_FORMATS_H
#define WP_INPUT_FORMATS_H

#include "input/text_file.h"

// In the order of the choices of --input_format.
typedef enum wp_input_format {
    WP_INPUT_AUTO,
    WP_INPUT_LINES, // Also what the probe calls text that is not plainly anything else.
    WP_INPUT_TABLE, // Any of those below, as the probe finds.
    WP_INPUT_SQUAD, // Likewise, with questions.
    WP_INPUT_CSV,
    WP_INPUT_JSON,
    WP_INPUT_CONLL,
    WP_INPUT_ARROW, // Known by its first bytes alone.
} wp_input_format;

typedef struct wp_input_options {
    const char *encoding;   // NULL for UTF-8.
    wp_input_format format; // It overrules the probe.
    bool is_eager;          // The probe does not wait for more than a pipe's first line.
} wp_input_options;

// A file that is open and unread. It may be moved, to the reader of its format.
typedef struct wp_input_file {
    const char *name;       // For messages. It outlives the file.
    wp_input_format format; // Lines, CSV, JSON, CoNLL or Arrow.
    wp_text_file *text;     // NULL for Arrow. Closing this closes the file.
    wp_storage *storage;    // For Arrow, which is opened by name.
    bool is_csv_by_shape;   // Neither its name nor a flag says so.
} wp_input_file;

// The path or the stream, and the encoding, are borrowed. After a failure, nothing is open.
bool wp_input_open(wp_storage *storage, const char *path, wp_input_options options,
                   wp_input_file *input, wp_error *error);
bool wp_input_open_stream(const wp_byte_stream *stream, wp_input_options options,
                          wp_input_file *input, wp_error *error);

// What a file of that format is, for messages, such as "a table of JSON rows".
const char *wp_input_format_noun(wp_input_format format);

// Text that is not plainly anything else is read as CSV.
const struct wp_table_format *wp_input_format_reader(wp_input_format format);

// The probe, for text that is in memory. It gives lines, CSV or JSON.
wp_input_format wp_probe_text(const char *name, wp_text start);

// In either letter case, and before any ".gz".
bool wp_path_has_ending(const char *path, const char *ending);

#endif
