// Finds the manifest of a file that --output_file named. Each such run has one, called
// "about-NAME.manifest.json" after its first file, so only its content shows the other files.
#ifndef WP_CONVERT_ABOUT_INDEX_H
#define WP_CONVERT_ABOUT_INDEX_H

#include "base/map.h"
#include "storage/storage.h"

// Start from zero. It keeps one folder at a time.
typedef struct wp_about_index {
    wp_buffer folder;
    wp_map files;
    wp_strings manifests; // A path for each of the files.
} wp_about_index;

// `manifest` is NULL if none lists the file, and is valid until the next call.
bool wp_about_index_find(wp_about_index *index, wp_storage *storage, wp_text folder,
                         const char *name, const char **manifest, wp_error *error);
void wp_about_index_free(wp_about_index *index);

#endif
