// Reads a zip archive from front to back, as numpy.savez and savez_compressed write it.
#ifndef WP_COMMANDS_ANSWERS_ZIP_H
#define WP_COMMANDS_ANSWERS_ZIP_H

#include "storage/storage.h"

bool wp_zip_has_magic(wp_text start);

// It may leave any of the content unread. Both arguments are borrowed.
typedef bool wp_zip_visitor(void *context, wp_text name, wp_source *content, wp_error *error);

bool wp_zip_visit(wp_source *archive, wp_zip_visitor *visit, void *context, wp_error *error);

#endif
