#include "commands/pretrain/paths.h"

#include "base/map.h"
#include "base/text.h"
#include "convert/filter.h"
#include "input/names.h"
#include "output/formats.h"
#include "storage/output_name.h"

// As with a glob, a file whose name is the whole list is meant itself.
static bool split_lists(const wp_strings *lists, wp_strings *items, wp_error *error)
{
    bool ok = true;
    for (size_t i = 0; ok && i < lists->count; i++) {
        const char *rest = lists->items[i];
        if (!wp_storage_is_remote(rest) && wp_storage_same_file(rest, rest)) {
            ok = wp_strings_add(items, wp_text_of(rest), error);
            continue;
        }
        for (wp_text item; ok && wp_list_next(&rest, &item);) {
            ok = item.length == 0 || wp_strings_add(items, item, error);
        }
    }
    return ok;
}

static size_t name_start(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash != NULL ? (size_t)(slash + 1 - path) : 0;
}

static bool add_shard(wp_pretraining_paths *self, wp_text folder, const char *path, wp_map *seen,
                      wp_error *error)
{
    wp_text name = wp_text_of(path + name_start(path));
    size_t number = 0;
    if (name.length == 0 || name.length > WP_MAX_SHARD_NAME || strcmp(path, "-") == 0) {
        return wp_fail(error, WP_ERROR_ARGUMENT,
                       "--output_file needs files with names of 1 to %d bytes, not \"%.300s\"",
                       WP_MAX_SHARD_NAME, path);
    }
    if (!wp_text_equal(folder, (wp_text){path, name_start(path)})) {
        return wp_fail(
            error, WP_ERROR_ARGUMENT,
            "the files of --output_file must be in one folder, but %.300s is not beside the first",
            path);
    }
    return wp_map_add(seen, name, &number, error) &&
           (number == self->shard_names.count ||
            wp_fail(error, WP_ERROR_ARGUMENT, "--output_file names %.300s twice", path)) &&
           wp_strings_add(&self->shard_names, name, error);
}

static bool check_name(const char *path, const wp_output_settings *output, wp_error *error)
{
    const wp_format *format = wp_format_of(output);
    bool is_gzipped = output->compression == WP_COMPRESSION_GZIP && !format->compresses_itself;
    if (wp_is_named_gzip(path) && !is_gzipped) {
        return wp_fail(error, WP_ERROR_ARGUMENT, "%.300s is named .gz; rename it%s", path,
                       format->compresses_itself ? "" : ", or give --compression=gzip");
    }
    return wp_check_output_name(path, format->name, error);
}

static bool name_shards(wp_pretraining_paths *self, const wp_strings *files,
                        wp_output_settings *output, wp_error *error)
{
    const wp_format *format = wp_format_of(output);
    if (output->output_dir != NULL || output->num_shards > 0) {
        return wp_fail(error, WP_ERROR_ARGUMENT,
                       "--output_file takes the place of --output_dir and --num_shards");
    }
    if (format->files_per_shard != NULL) {
        return wp_fail(error, WP_ERROR_ARGUMENT,
                       "--format=%s makes several files for a shard, so it needs --output_dir in "
                       "place of --output_file",
                       format->name);
    }
    wp_text folder = {files->items[0], name_start(files->items[0])};
    wp_map seen;
    wp_map_init(&seen);
    bool ok = folder.length > 0
                  ? wp_buffer_printf(&self->folder, error, "%.*s", (int)folder.length, folder.data)
                  : wp_buffer_printf(&self->folder, error, ".");
    for (size_t i = 0; ok && i < files->count; i++) {
        ok = check_name(files->items[i], output, error) &&
             add_shard(self, folder, files->items[i], &seen, error);
    }
    wp_map_free(&seen);
    output->output_dir = self->folder.data;
    output->shard_names = &self->shard_names;
    output->num_shards = files->count;
    return ok;
}

bool wp_pretraining_paths_read(wp_pretraining_paths *paths, wp_output_settings *output,
                               wp_error *error)
{
    wp_strings *inputs = &paths->splits[WP_SPLIT_TRAIN].files;
    wp_strings files = {0};
    bool ok = split_lists(paths->input_file, inputs, error) &&
              split_lists(paths->output_file, &files, error);
    if (ok && (inputs->count == 0 || (files.count == 0 && output->output_dir == NULL))) {
        ok = wp_fail(error, WP_ERROR_ARGUMENT,
                     "pretrain needs --input_file, and either --output_file or --output_dir");
    }
    ok = ok && (files.count == 0 || name_shards(paths, &files, output, error));
    wp_strings_free(&files);
    return ok;
}

void wp_pretraining_paths_free(wp_pretraining_paths *paths)
{
    wp_strings_free(&paths->splits[WP_SPLIT_TRAIN].files);
    wp_buffer_free(&paths->folder);
    wp_strings_free(&paths->shard_names);
}
