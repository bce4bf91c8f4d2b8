// Listings and globs of local folders.
//
// libc's glob() has no `**`, passes in silence over a folder that it cannot enter, and in many
// releases of glibc frees twice when memory runs out. musl has no fts, and its nftw() cannot skip a
// folder.
#include "base/text.h"
#include "storage/backend.h"
#include "storage/pattern.h"

#include <dirent.h>
#include <errno.h>
#include <sys/stat.h>

// What cannot be examined counts as a file, so that opening it reports the cause.
static bool is_folder(int parent, const char *path)
{
    struct stat status;
    return fstatat(parent, path, &status, 0) == 0 && S_ISDIR(status.st_mode);
}

static bool read_names(const char *folder, const char *prefix, bool keeps_folders,
                       wp_strings *names, wp_error *error)
{
    folder = *folder == '\0' ? "." : folder;
    DIR *entries = opendir(folder);
    if (entries == NULL) {
        return wp_fail_errno(error, errno, "cannot list %s", folder);
    }
    bool listed = true;
    while (listed) {
        errno = 0;
        // NOLINTNEXTLINE(concurrency-mt-unsafe): no other thread has this DIR.
        const struct dirent *entry = readdir(entries);
        if (entry == NULL) {
            listed = errno == 0 || wp_fail_errno(error, errno, "cannot list %s", folder);
            break;
        }
        const char *name = entry->d_name;
        if (strcmp(name, ".") != 0 && strcmp(name, "..") != 0 &&
            strncmp(name, prefix, strlen(prefix)) == 0 &&
            (keeps_folders || !is_folder(dirfd(entries), name))) {
            listed = wp_strings_add(names, wp_text_of(name), error);
        }
    }
    (void)closedir(entries);
    return listed;
}

bool wp_local_list(wp_storage *storage, const char *folder, const char *prefix, wp_strings *names,
                   wp_error *error)
{
    (void)storage;
    return read_names(folder, prefix, false, names, error);
}

typedef struct search {
    wp_storage *storage;
    wp_buffer path; // Where the search is now. That of a folder is empty or ends in a slash.
    wp_strings *found;
    wp_error *error;
} search;

// Goes to a name in the folder whose path has the given length. The mode is 0 if nothing is there.
static bool go_to(search *self, size_t folder_length, wp_text name, mode_t *mode)
{
    self->path.length = folder_length;
    if (!wp_storage_check_cancel(self->storage, self->error) ||
        !wp_buffer_printf(&self->path, self->error, "%.*s", (int)name.length, name.data)) {
        return false;
    }
    struct stat status;
    *mode = stat(self->path.data, &status) == 0 ? status.st_mode : 0;
    if (*mode == 0 && errno != ENOENT) {
        return wp_fail_errno(self->error, errno, "cannot list %s", self->path.data);
    }
    return !S_ISDIR(*mode) || wp_buffer_printf(&self->path, self->error, "/");
}

// Adds the files at any depth whose paths, from `start` on, match. Links are followed, so a loop of
// them ends in the system's error. A broken link is added, so that opening it reports the loss.
static bool search_tree(search *self, size_t start, const char *pattern)
{
    bool is_whole_folder = *pattern == '\0' || strcmp(pattern, "**") == 0;
    size_t length = self->path.length;
    wp_strings names = {0};
    bool ok = read_names(self->path.data, "", true, &names, self->error);
    for (size_t i = 0; ok && i < names.count; i++) {
        const char *name = names.items[i];
        if (is_whole_folder ? wp_is_left_out_of_folder(name)
                            : name[0] == '.' && strstr(pattern, "/.") == NULL) {
            continue;
        }
        mode_t mode = 0;
        ok = go_to(self, length, wp_text_of(name), &mode);
        if (ok && S_ISDIR(mode)) {
            ok = search_tree(self, start, pattern);
        } else if (ok && (mode == 0 || S_ISREG(mode)) &&
                   wp_glob_matches(pattern, self->path.data + start)) {
            ok = wp_strings_add(self->found, wp_buffer_text(&self->path), self->error);
        }
    }
    wp_strings_free(&names);
    return ok;
}

// Takes the pattern a name at a time, so that only the folders that it needs are listed.
static bool search_folder(search *self, const char *pattern)
{
    size_t slashes = strspn(pattern, "/");
    if (!wp_buffer_printf(&self->path, self->error, "%.*s", (int)slashes, pattern)) {
        return false;
    }
    pattern += slashes;
    size_t length = self->path.length;
    if (*pattern == '\0' || strncmp(pattern, "**", 2) == 0) {
        return search_tree(self, length, pattern);
    }
    wp_text first = {pattern, strcspn(pattern, "/")};
    bool is_last = pattern[first.length] == '\0';
    bool is_literal = !is_last && strcspn(pattern, "*?[\\") > first.length;
    wp_strings names = {0};
    bool ok = is_literal ? wp_strings_add(&names, first, self->error)
                         : read_names(self->path.data, "", true, &names, self->error);
    for (size_t i = 0; ok && i < names.count; i++) {
        if (!is_literal && !wp_first_names_match(pattern, names.items[i])) {
            continue;
        }
        mode_t mode = 0;
        ok = go_to(self, length, wp_text_of(names.items[i]), &mode);
        if (ok && S_ISDIR(mode) && !is_last) {
            ok = search_folder(self, pattern + first.length + 1);
        } else if (ok && !S_ISDIR(mode) && is_last) {
            ok = wp_strings_add(self->found, wp_buffer_text(&self->path), self->error);
        }
    }
    wp_strings_free(&names);
    return ok;
}

bool wp_local_expand(wp_storage *storage, const char *pattern, wp_strings *paths, wp_error *error)
{
    struct stat status;
    bool is_standard = strcmp(pattern, "-") == 0;
    bool exists = is_standard || stat(pattern, &status) == 0;
    if (!exists && !wp_is_glob(pattern)) {
        return wp_fail_errno(error, errno, "cannot open %s", pattern);
    }
    if (is_standard || (exists && !S_ISDIR(status.st_mode))) {
        return wp_strings_add(paths, wp_text_of(pattern), error);
    }
    search self = {.storage = storage, .found = paths, .error = error};
    bool ok = exists ? wp_buffer_printf(&self.path, error, "%s%s", pattern, wp_slash_after(pattern))
                     : wp_check_glob(pattern, error);
    ok = ok && search_folder(&self, exists ? "" : pattern);
    wp_buffer_free(&self.path);
    return ok;
}
