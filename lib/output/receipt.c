#include "output/receipt.h"

#include "json/writer.h"

#include <stdio.h>
#include <string.h>

typedef struct receipt_name {
    char text[64];
} receipt_name;

static receipt_name name_of(const wp_receipt *receipt)
{
    receipt_name name;
    (void)snprintf(name.text, sizeof name.text, ".wordpiece-%s.json", receipt->command);
    return name;
}

static void put_file(wp_json_writer *json, const char *name, uint64_t size, uint32_t crc32c)
{
    wp_json_begin_object(json);
    wp_json_put_string(wp_json_key(json, "name"), name);
    wp_json_put_count(json, "size", size);
    wp_json_put_count(json, "crc32c", crc32c);
    wp_json_end_object(json);
}

// Lists the new file, and the one that it replaces, since a run may end between any two files.
static bool list_file(const wp_folder *folder, const wp_manifest *old, const wp_receipt_file *file,
                      wp_json_writer *json)
{
    put_file(json, file->name, file->size, file->crc32c);
    wp_likeness found = WP_FILE_DIFFERS;
    bool is_listed = false;
    bool ok = !json->failed &&
              wp_folder_compare(folder, file->name, file->size, &file->crc32c, &found, json->error);
    for (size_t i = 0; ok && found == WP_FILE_DIFFERS && i < old->file_count; i++) {
        const wp_manifest_file *listed = &old->files[i];
        if (strcmp(listed->name, file->name) != 0) {
            continue;
        }
        is_listed = true;
        ok = wp_folder_compare(folder, file->name, listed->size, &listed->crc32c, &found,
                               json->error);
        if (ok && found == WP_FILE_MATCHES) {
            put_file(json, file->name, listed->size, listed->crc32c);
        }
    }
    return ok && (found != WP_FILE_DIFFERS ||
                  wp_folder_may_lose(folder, file->name, is_listed, json->error));
}

static bool draw_up(const wp_receipt *receipt, wp_buffer *text, wp_error *error)
{
    wp_manifest old;
    bool ok = wp_folder_read_manifest(receipt->folder, name_of(receipt).text, &old, error);
    wp_json_writer json = {.out = text, .error = error, .indent = 2};
    wp_json_begin_object(&json);
    wp_json_put_count(&json, "format_version", WP_MANIFEST_VERSION);
    wp_json_put_string(wp_json_key(&json, "command"), receipt->command);
    wp_json_begin_array(wp_json_key(&json, "files"));
    for (size_t i = 0; ok && i < receipt->count; i++) {
        ok = list_file(receipt->folder, &old, &receipt->files[i], &json);
    }
    wp_manifest_free(&old);
    if (!ok) {
        return false;
    }
    wp_json_end_array(&json);
    wp_json_end_object(&json);
    return wp_json_end_document(&json);
}

bool wp_receipt_check(const wp_receipt *receipt, wp_error *error)
{
    wp_buffer text = {0};
    bool ok = draw_up(receipt, &text, error);
    wp_buffer_free(&text);
    return ok;
}

static bool publish_receipt(const wp_receipt *receipt, wp_error *error)
{
    wp_buffer text = {0};
    wp_sink *sink = NULL;
    bool ok = draw_up(receipt, &text, error) &&
              wp_folder_create(receipt->folder, name_of(receipt).text, false, &sink, error) &&
              sink->write(sink, text.data, text.length, error) && sink->finish(sink, error) &&
              sink->publish(sink, error);
    wp_sink_close(sink);
    wp_buffer_free(&text);
    return ok;
}

bool wp_receipt_publish(const wp_receipt *receipt, wp_error *error)
{
    const wp_folder *folder = receipt->folder;
    wp_folder_lock lock;
    if (!wp_storage_lock(folder->storage, folder->path, &lock, error)) {
        return false;
    }
    bool ok = publish_receipt(receipt, error);
    for (size_t done = 0; ok && done < receipt->count; done++) {
        wp_sink *sink = receipt->files[done].sink;
        ok = sink->publish(sink, error);
        if (!ok && done > 0) {
            wp_error_prefix(error, "%s got only %zu of the %zu new files, so run again",
                            folder->path, done, receipt->count);
        }
    }
    wp_storage_unlock(&lock);
    return ok;
}
