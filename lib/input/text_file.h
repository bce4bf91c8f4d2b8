// The one place where bytes become text, which is UTF-8 without a BOM.
//
// It undoes gzip. A file is UTF-8 unless a BOM or the caller names another encoding, and an invalid
// byte is an error with its place. Well-known binary files are refused.
#ifndef WP_INPUT_TEXT_FILE_H
#define WP_INPUT_TEXT_FILE_H

#include "storage/storage.h"

// How much of a file's start shows its format, its line ends and its columns.
enum { WP_TABLE_SAMPLE_SIZE = 64 << 10 };

// Bytes that the host supplies in place of a path. `open` gives a source at the first byte, once
// for each pass. That source is closed before `open` is called again.
typedef struct wp_byte_stream {
    const char *name; // For messages.
    bool (*open)(void *context, wp_source **source, wp_error *error);
    void *context;
} wp_byte_stream;

typedef struct wp_text_file wp_text_file;

// The encoding is a name that iconv knows, or NULL for UTF-8. A BOM overrules it. The path, the
// stream's name and context, and the encoding are borrowed.
bool wp_text_file_open(wp_storage *storage, const char *path, const char *encoding,
                       wp_text_file **file, wp_error *error);
bool wp_text_file_open_stream(const wp_byte_stream *stream, const char *encoding,
                              wp_text_file **file, wp_error *error);

// The same for a source that is read once. The file owns it from then on, even if this fails.
bool wp_text_file_wrap(wp_source *source, const char *encoding, wp_text_file **file,
                       wp_error *error);

void wp_text_file_close(wp_text_file *file);

// The text. Closing this source closes the file. Its name is the path, or a constant for "-", so
// places may outlive the file.
wp_source *wp_text_file_source(wp_text_file *file);

// ---- Before the first read

// Shows the start, up to WP_TABLE_SAMPLE_SIZE bytes. Unless it `waits`, it gives what a pipe has
// delivered, which is at least a line. The text is valid until the next call on the file.
bool wp_text_file_peek(wp_text_file *file, bool waits, wp_text *start, wp_error *error);

// If the file has no LF, each CR is read as one. Excel for Mac long ended its lines so.
void wp_text_file_allow_cr_lines(wp_text_file *file);

// Copies a pipe to a temporary file. Any other file can be rewound as it is.
bool wp_text_file_allow_rewind(wp_text_file *file, wp_error *error);

// ---- Later

// Until the next read, the file holds no descriptor or buffer but a pipe's copy.
void wp_text_file_rewind(wp_text_file *file);

typedef struct wp_text_file_status {
    uint64_t bytes_read; // Of the file as it is stored, for progress.
    uint64_t size;       // Likewise, or 0 if it is not known.
} wp_text_file_status;

wp_text_file_status wp_text_file_status_of(const wp_text_file *file);

#endif
