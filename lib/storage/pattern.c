#include "storage/pattern.h"

#include <fnmatch.h>
#include <stdio.h>
#include <string.h>

bool wp_is_left_out_of_folder(const char *path)
{
    size_t length = strcspn(path, "/");
    return path[0] == '.' || path[0] == '_' || (length > 0 && path[length - 1] == '~');
}

bool wp_is_glob(const char *path)
{
    return strpbrk(path, "*?[") != NULL;
}

bool wp_check_glob(const char *pattern, wp_error *error)
{
    for (const char *stars = pattern; (stars = strstr(stars, "**")) != NULL; stars += 2) {
        if (stars > pattern && stars[-1] != '/') {
            return wp_fail(error, WP_ERROR_ARGUMENT,
                           "%s: ** must follow a slash, as in data/**/*.csv", pattern);
        }
    }
    return true;
}

// What follows the first slash, or NULL.
static const char *after_first_name(const char *path)
{
    const char *slash = strchr(path, '/');
    return slash != NULL ? slash + 1 : NULL;
}

bool wp_first_names_match(const char *pattern, const char *path)
{
    enum { NAME_SIZE = 2048 }; // A bucket's names have at most 1,024 bytes, and a disk's fewer.
    char wanted[NAME_SIZE];
    char name[NAME_SIZE];
    return snprintf(wanted, NAME_SIZE, "%.*s", (int)strcspn(pattern, "/"), pattern) < NAME_SIZE &&
           snprintf(name, NAME_SIZE, "%.*s", (int)strcspn(path, "/"), path) < NAME_SIZE &&
           fnmatch(wanted, name, FNM_PERIOD) == 0;
}

bool wp_glob_matches(const char *pattern, const char *path)
{
    const char *below = after_first_name(path);
    if (*pattern == '\0' || strcmp(pattern, "**") == 0) {
        return !wp_is_left_out_of_folder(path) &&
               (below == NULL || wp_glob_matches(pattern, below));
    }
    if (strncmp(pattern, "**", 2) == 0) {
        const char *here = pattern[2] == '/' ? pattern + strlen("**/") : pattern + 1;
        return wp_glob_matches(here, path) ||
               (below != NULL && path[0] != '.' && wp_glob_matches(pattern, below));
    }
    const char *rest = after_first_name(pattern);
    if ((rest == NULL) != (below == NULL) || !wp_first_names_match(pattern, path)) {
        return false;
    }
    return rest == NULL || wp_glob_matches(rest, below);
}
