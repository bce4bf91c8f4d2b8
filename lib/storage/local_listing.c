#include "storage/local_listing.h"

#include "base/text.h"
#include "storage/backend.h"

#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct query {
    const char *folder; // Empty for the current one.
    const char *prefix;
    const char *pattern; // For the names to match, or NULL.
    bool wants_folders;  // Or else all but folders.
} query;

static bool is_wanted(const query *wanted, DIR *entries, const char *name)
{
    if (strcmp(name, ".") == 0 || strcmp(name, "..") == 0 ||
        !wp_text_starts_with(wp_text_of(name), wp_text_of(wanted->prefix)) ||
        (wanted->pattern != NULL && fnmatch(wanted->pattern, name, FNM_PERIOD) != 0)) {
        return false;
    }
    // What cannot be examined is kept, so that opening it reports the cause.
    struct stat status;
    return fstatat(dirfd(entries), name, &status, 0) != 0 ||
           S_ISDIR(status.st_mode) == wanted->wants_folders;
}

static bool list_names(const query *wanted, wp_paths *names, wp_error *error)
{
    const char *folder = *wanted->folder == '\0' ? "." : wanted->folder;
    DIR *entries = opendir(folder);
    if (entries == NULL) {
        bool just_no_match = wanted->pattern != NULL && (errno == ENOENT || errno == ENOTDIR);
        return just_no_match || wp_fail_errno(error, errno, "cannot list %s", folder);
    }
    bool listed = true;
    for (const struct dirent *entry = NULL; listed;) {
        errno = 0;
        entry = readdir(entries); // NOLINT(concurrency-mt-unsafe): no other thread has this DIR.
        if (entry == NULL) {
            listed = errno == 0 || wp_fail_errno(error, errno, "cannot list %s", folder);
            break;
        }
        listed = !is_wanted(wanted, entries, entry->d_name) ||
                 wp_paths_add(names, wp_text_of(entry->d_name), error);
    }
    (void)closedir(entries);
    return listed;
}

bool wp_local_list(wp_storage *storage, const char *folder, const char *prefix, wp_paths *names,
                   wp_error *error)
{
    (void)storage;
    return list_names(&(query){folder, prefix, NULL, false}, names, error);
}

// Adds the paths in `folder` that match one part of a glob. Those of folders end in a slash.
static bool match_part(const char *folder, const char *part, bool is_last, wp_paths *paths,
                       wp_error *error)
{
    // A folder that is named outright need not be readable.
    bool is_named = !is_last && !wp_is_glob(part) && strchr(part, '\\') == NULL;
    wp_paths names = {0};
    bool matched = is_named ? wp_paths_add(&names, wp_text_of(part), error)
                            : list_names(&(query){folder, "", part, !is_last}, &names, error);
    wp_buffer path = {0};
    for (size_t i = 0; matched && i < names.count; i++) {
        path.length = 0;
        matched =
            wp_buffer_printf(&path, error, "%s%s%s", folder, names.items[i], is_last ? "" : "/") &&
            wp_paths_add(paths, wp_buffer_text(&path), error);
    }
    wp_buffer_free(&path);
    wp_paths_free(&names);
    return matched;
}

// glob() would do, but glibc's frees memory twice when it runs out.
static bool expand_glob(char *pattern, wp_paths *paths, wp_error *error)
{
    wp_paths folders = {0};
    bool expanded = wp_paths_add(&folders, wp_text_of(""), error);
    while (expanded && pattern != NULL) {
        const char *part = strsep(&pattern, "/");
        bool is_last = pattern == NULL;
        wp_paths deeper = {0};
        for (size_t i = 0; expanded && i < folders.count; i++) {
            expanded =
                match_part(folders.items[i], part, is_last, is_last ? paths : &deeper, error);
        }
        wp_paths_free(&folders);
        folders = deeper;
    }
    wp_paths_free(&folders);
    return expanded;
}

bool wp_local_expand(wp_storage *storage, const char *pattern, wp_paths *paths, wp_error *error)
{
    (void)storage;
    if (strcmp(pattern, "-") == 0 || access(pattern, F_OK) == 0) {
        return wp_paths_add(paths, wp_text_of(pattern), error);
    }
    if (!wp_is_glob(pattern)) {
        return wp_fail_errno(error, errno, "cannot open %s", pattern);
    }
    char *parts = strdup(pattern);
    bool expanded = parts != NULL ? expand_glob(parts, paths, error) : wp_fail_memory(error);
    free(parts);
    return expanded;
}
