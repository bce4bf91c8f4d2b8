// All that the core needs of the file system.
#ifndef WP_BASE_FILE_H
#define WP_BASE_FILE_H

#include "base/buffer.h"

// Appends a whole local file of at most `limit` bytes. It fails with WP_ERROR_NOT_FOUND for a
// folder or no file.
bool wp_read_file(const char *path, size_t limit, wp_buffer *content, wp_error *error);

#endif
