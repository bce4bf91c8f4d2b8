// Local files that appear whole or not at all.
#ifndef WP_STORAGE_LOCAL_SINK_H
#define WP_STORAGE_LOCAL_SINK_H

#include "storage/storage.h"

bool wp_local_create(wp_storage *storage, const char *path, wp_sink **sink, wp_error *error);

#endif
