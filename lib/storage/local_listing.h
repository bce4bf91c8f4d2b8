// Listings and globs of local folders.
#ifndef WP_STORAGE_LOCAL_LISTING_H
#define WP_STORAGE_LOCAL_LISTING_H

#include "storage/storage.h"

bool wp_local_expand(wp_storage *storage, const char *pattern, wp_paths *paths, wp_error *error);
bool wp_local_list(wp_storage *storage, const char *folder, const char *prefix, wp_paths *names,
                   wp_error *error);

#endif
