// Reads the public structs that start with their size, whichever release the caller was built for.
//
// Add a field only at or beyond a struct's old sizeof, never in its padding: an older caller leaves
// garbage there, and the size would not tell the two apart.
#ifndef WP_BASE_OPTIONS_H
#define WP_BASE_OPTIONS_H

#include "base/error.h"

// Copies `given`, which may be NULL, to `copy`. Fields that the caller's release lacks become zero.
// Fields that this release lacks are refused unless they are zero.
bool wp_options_copy(void *copy, size_t copy_size, const void *given, wp_error *error);

#endif
