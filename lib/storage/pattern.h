// What a glob means, for local files and buckets alike.
#ifndef WP_STORAGE_PATTERN_H
#define WP_STORAGE_PATTERN_H

#include "base/error.h"

// Whether a path holds any of `*?[`.
bool wp_is_glob(const char *path);

// Fails for a `**` in the middle of a name, which programs read in different ways.
bool wp_check_glob(const char *pattern, wp_error *error);

// Whether the path of a file matches, as in the shell. `**/` stands for any number of folders that
// are not hidden, and `**.csv` is short for `**/*.csv`. A pattern that ends in a slash or in `**`,
// or is empty, matches the files that a folder stands for.
bool wp_glob_matches(const char *pattern, const char *path);

// Compares only what comes before the first slash of each.
bool wp_first_names_match(const char *pattern, const char *path);

// A folder stands for the files under it, but for names such as .git and Spark's _SUCCESS, and for
// an editor's backup~, which would double its rows. Only what comes before a slash is looked at.
bool wp_is_left_out_of_folder(const char *path);

#endif
