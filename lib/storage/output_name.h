// An output is what the ending of its name says, or is refused.
#ifndef WP_STORAGE_OUTPUT_NAME_H
#define WP_STORAGE_OUTPUT_NAME_H

#include "storage/storage.h"

bool wp_is_named_gzip(const char *path);

// Fails if the name promises another format, or a compression that we do not write, such as .zst.
bool wp_check_output_name(const char *path, const char *format, wp_error *error);

// The sink of "npy" is seekable. Any format but that and "parquet" is gzipped if it is named so.
bool wp_storage_create_as_named(wp_storage *storage, const char *path, const char *format,
                                wp_sink **sink, wp_error *error);

#endif
