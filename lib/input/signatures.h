// Well-known binary files, which must not be tokenized as if they were text.
#ifndef WP_INPUT_SIGNATURES_H
#define WP_INPUT_SIGNATURES_H

#include "base/error.h"

// No signature ends later than this, or has a line break in it.
enum { WP_SIGNATURE_SIZE = 265 };

// Fails if a file that starts so is one of them. The error says how to get its text.
bool wp_refuse_binary(const char *name, wp_text start, wp_error *error);

// Whether it is the start of a Parquet file, an Arrow file or an Arrow stream.
bool wp_starts_as_arrow(wp_text start);
bool wp_starts_as_parquet(wp_text start);

#endif
