// The one place where bytes become text: any file that people save, as UTF-8 without a BOM.
//
// It undoes gzip, and takes the encoding from a BOM, the options or the content. Bytes that are
// invalid in that encoding are dropped and counted. Line ends are left as they are. Well-known
// binary files are refused.
#ifndef WP_INPUT_TEXT_FILE_H
#define WP_INPUT_TEXT_FILE_H

#include "storage/storage.h"

// Bytes that the host supplies in place of a path. `open` gives a source at the first byte, once
// for each pass. That source is closed before `open` is called again.
typedef struct wp_byte_stream {
    const char *name; // For messages.
    bool (*open)(void *context, wp_source **source, wp_error *error);
    void *context;
} wp_byte_stream;

typedef struct wp_text_file_options {
    const char *encoding; // Any name that iconv knows, or NULL to find out.
    // Allows rewinding, for which a pipe is copied to a temporary file. The encoding is then chosen
    // from the whole file, by wp_text_file_choose_encoding, and not from what precedes the first
    // invalid byte and 1 MiB after it.
    bool rewindable;
    bool strict; // The default is UTF-8 with no guess, and an invalid byte is an error.
    // Shift JIS has a yen sign in place of the backslash, unless this is set or the text is JSON.
    bool has_backslashes;
} wp_text_file_options;

typedef struct wp_text_file wp_text_file;

// The path, the stream's name and context, and the encoding are borrowed. A BOM overrules the
// encoding.
bool wp_text_file_open(wp_storage *storage, const char *path, const wp_text_file_options *options,
                       wp_text_file **file, wp_error *error);
bool wp_text_file_open_stream(const wp_byte_stream *stream, const wp_text_file_options *options,
                              wp_text_file **file, wp_error *error);

// The same for a source that is read once. The file owns it from then on, even if this fails.
bool wp_text_file_wrap(wp_source *source, const char *encoding, wp_text_file **file,
                       wp_error *error);

void wp_text_file_close(wp_text_file *file);

// The text. Closing this source closes the file. Its name is the path, or a constant for "-", so
// places may outlive the file.
wp_source *wp_text_file_source(wp_text_file *file);

// Starts a rewindable file again, with the counts at zero. Until the next read, it holds no
// descriptor or buffer but a pipe's copy.
void wp_text_file_rewind(wp_text_file *file);

// Reads a rewindable file on to its end if its encoding is not known, and rewinds it. Until then,
// reading gives the bytes as they are, so the same pass can look for ASCII such as quotes.
bool wp_text_file_choose_encoding(wp_text_file *file, wp_error *error);

// Whether that choice makes the text differ from the bytes that were read before it.
bool wp_text_file_has_changed(const wp_text_file *file);

typedef struct wp_text_file_status {
    uint64_t bytes_read;    // Of the file as it is stored, for progress.
    uint64_t size;          // Likewise, or 0 if it is not known.
    uint64_t dropped_bytes; // So far.
} wp_text_file_status;

wp_text_file_status wp_text_file_status_of(const wp_text_file *file);

// What the user should hear about the reading so far, as one line that names the file, or NULL:
// NUL bytes, a guessed encoding, or dropped bytes. It is valid until the next call.
const char *wp_text_file_warning(wp_text_file *file);

#endif
