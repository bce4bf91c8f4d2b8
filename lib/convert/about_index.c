#include "convert/about_index.h"

#include "base/text.h"
#include "convert/split.h"
#include "output/manifest.h"

static const char ENDING[] = "." WP_MANIFEST_ENDING;

void wp_about_index_free(wp_about_index *index)
{
    wp_buffer_free(&index->folder);
    wp_map_free(&index->files);
    wp_strings_free(&index->manifests);
    *index = (wp_about_index){0};
}

// The first manifest to claim a file keeps it.
static bool claim(wp_about_index *self, wp_text file, wp_text manifest, wp_error *error)
{
    size_t number = 0;
    return wp_map_add(&self->files, file, &number, error) &&
           (number < self->manifests.count || wp_strings_add(&self->manifests, manifest, error));
}

// One that cannot be read is reported when its first file is checked.
static bool claim_listed(wp_about_index *self, wp_storage *storage, const char *path,
                         wp_error *error)
{
    wp_manifest manifest;
    wp_error ignored;
    bool is_read = wp_manifest_read(storage, path, &manifest, &ignored);
    bool ok = true;
    for (size_t i = 0; ok && is_read && i < manifest.file_count; i++) {
        ok = claim(self, wp_text_of(manifest.files[i].name), wp_text_of(path), error);
    }
    wp_manifest_free(&manifest);
    return ok;
}

// First files are claimed first, since an older run may list one among its others.
static bool index_folder(wp_about_index *self, wp_storage *storage, wp_error *error)
{
    wp_strings names = {0};
    wp_strings paths = {0};
    wp_buffer path = {0};
    wp_error ignored; // A file may be readable in a folder that is not.
    bool is_listed = wp_storage_list(storage, self->folder.data, WP_ABOUT_PREFIX, &names, &ignored);
    bool ok = true;
    for (size_t i = 0; ok && is_listed && i < names.count; i++) {
        wp_text rest = wp_text_of(names.items[i] + strlen(WP_ABOUT_PREFIX));
        wp_text first = wp_text_slice(rest, 0, rest.length - wp_min(strlen(ENDING), rest.length));
        path.length = 0;
        ok = strcmp(rest.data + first.length, ENDING) != 0 ||
             (wp_buffer_printf(&path, error, "%s%s", self->folder.data, names.items[i]) &&
              claim(self, first, wp_buffer_text(&path), error) &&
              wp_strings_add(&paths, wp_buffer_text(&path), error));
    }
    for (size_t i = 0; ok && i < paths.count; i++) {
        ok = claim_listed(self, storage, paths.items[i], error);
    }
    wp_strings_free(&names);
    wp_strings_free(&paths);
    wp_buffer_free(&path);
    return ok;
}

bool wp_about_index_find(wp_about_index *index, wp_storage *storage, wp_text folder,
                         const char *name, const char **manifest, wp_error *error)
{
    folder = folder.length > 0 ? folder : wp_text_of("./");
    if (!wp_text_equal(folder, wp_buffer_text(&index->folder))) {
        wp_about_index_free(index);
        wp_map_init(&index->files);
        if (!wp_buffer_printf(&index->folder, error, "%.*s", (int)folder.length, folder.data) ||
            !index_folder(index, storage, error)) {
            return false;
        }
    }
    size_t number = wp_map_find(&index->files, wp_text_of(name));
    *manifest = number != WP_NOT_IN_MAP ? index->manifests.items[number] : NULL;
    return true;
}
