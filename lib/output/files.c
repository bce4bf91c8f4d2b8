#include "output/files.h"

#include "output/formats.h"

#include <stdio.h>
#include <stdlib.h>

static wp_file_name own_name(const wp_record_files *files, size_t index)
{
    const wp_strings *given = files->settings->shard_names;
    if (given != NULL) {
        wp_file_name name;
        (void)snprintf(name.text, sizeof name.text, "%s", given->items[index]);
        return name;
    }
    char shard[sizeof "-18446744073709551615-of-18446744073709551615"] = "";
    if (files->settings->num_shards > 0) {
        (void)snprintf(shard, sizeof shard, "-%05zu-of-%05zu", index / files->per_shard,
                       files->shards);
    }
    return files->format->file_name(files, index, shard);
}

bool wp_record_files_append(wp_record_files *files, size_t index, const char *bytes,
                            const wp_content *content, wp_error *error)
{
    wp_record_file *file = &files->items[index];
    wp_content *total = &file->content;
    total->records += content->records;
    total->size += content->size;
    total->crc32c = wp_crc32c_combine(files->crc, total->crc32c, content->crc32c, content->size);
    if (content->inflated.size > 0) {
        wp_deflate_join(files->compression, &total->inflated, content->inflated);
    }
    return file->sink->write(file->sink, bytes, (size_t)content->size, error);
}

// The header or the trailer of a compressed stream.
static bool append_wrapping(wp_record_files *files, size_t index, bool is_trailer, wp_error *error)
{
    wp_compression compression = files->compression;
    if (compression == WP_COMPRESSION_NONE) {
        return true;
    }
    wp_buffer bytes = {0};
    wp_deflate_sum inflated = files->items[index].content.inflated;
    bool ok = is_trailer ? wp_deflate_end(compression, inflated, &bytes, error)
                         : wp_deflate_begin(compression, &bytes, error);
    if (ok) {
        uint32_t crc32c = wp_crc32c_extend(files->crc, 0, bytes.data, bytes.length);
        wp_content content = {.size = bytes.length, .crc32c = crc32c};
        ok = wp_record_files_append(files, index, bytes.data, &content, error);
    }
    wp_buffer_free(&bytes);
    return ok;
}

static bool create_file(wp_record_files *files, size_t index, const wp_folder *folder,
                        wp_error *error)
{
    const wp_format *format = files->format;
    wp_record_file *file = &files->items[index];
    file->name = own_name(files, index);
    return wp_folder_create(folder, file->name.text, format->needs_seeking, &file->sink, error) &&
           append_wrapping(files, index, false, error) &&
           (format->begin == NULL || format->begin(files, index, error));
}

bool wp_record_files_create(wp_record_files *files, const wp_folder *folder, wp_error *error)
{
    const wp_format *format = files->format = wp_format_of(files->settings);
    files->compression =
        format->compresses_itself ? WP_COMPRESSION_NONE : files->settings->compression;
    files->shards = wp_max(files->settings->num_shards, 1);
    files->per_shard = format->files_per_shard != NULL ? format->files_per_shard(files->schema) : 1;
    files->items = calloc(files->shards * files->per_shard, sizeof *files->items);
    if (files->items == NULL) {
        return wp_fail_memory(error);
    }
    files->count = files->shards * files->per_shard;
    for (size_t i = 0; i < files->count; i++) {
        if (!create_file(files, i, folder, error)) {
            return false;
        }
    }
    return true;
}

bool wp_record_files_finish(wp_record_files *files, wp_error *error)
{
    for (size_t i = 0; i < files->count; i++) {
        wp_sink *sink = files->items[i].sink;
        if ((files->format->end != NULL && !files->format->end(files, i, error)) ||
            !append_wrapping(files, i, true, error) || !sink->finish(sink, error)) {
            return false;
        }
    }
    return true;
}

void wp_record_files_free(wp_record_files *files)
{
    for (size_t i = 0; i < files->count; i++) {
        if (files->items[i].state != NULL) {
            files->format->release(files->items[i].state);
        }
        wp_sink_close(files->items[i].sink);
    }
    free(files->items);
    files->items = NULL;
    files->count = 0;
}
