#include "output/manifest.h"

#include "base/number.h"
#include "base/text.h"
#include "json/parser.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

wp_manifest_name wp_manifest_name_of(wp_split split)
{
    wp_manifest_name name;
    (void)snprintf(name.text, sizeof name.text, "%s." WP_MANIFEST_ENDING, wp_split_name(split));
    return name;
}

static void read_count(wp_json *json, uint64_t most, uint64_t *count)
{
    int64_t value = 0;
    if (wp_json_integer(json, &value) && (value < 0 || (uint64_t)value > most)) {
        wp_json_fail(json, "%" PRId64 " is out of range", value);
    }
    *count = (uint64_t)value;
}

static void read_checksum(wp_json *json, uint32_t *checksum)
{
    uint64_t value = 0;
    read_count(json, UINT32_MAX, &value);
    *checksum = (uint32_t)value;
}

// What is not a scalar, or is there already, is passed over.
static void read_setting(wp_json *json, wp_text name, wp_manifest *manifest)
{
    wp_json_type type = wp_json_peek(json);
    if ((type != WP_JSON_STRING && type != WP_JSON_NUMBER && type != WP_JSON_BOOLEAN) ||
        wp_map_find(&manifest->setting_names, name) != WP_NOT_IN_MAP) {
        wp_json_skip(json);
        return;
    }
    wp_text value;
    size_t number = 0;
    if (wp_json_scalar(json, &value) &&
        !(wp_strings_add(&manifest->setting_values, value, json->error) &&
          wp_map_add(&manifest->setting_names, name, &number, json->error))) {
        wp_json_stop(json);
    }
}

static void read_settings(wp_json *json, wp_manifest *manifest)
{
    wp_json_enter(json, WP_JSON_OBJECT);
    for (wp_text key; wp_json_member(json, &key);) {
        read_setting(json, key, manifest);
    }
}

static void read_vocabulary(wp_json *json, wp_manifest *manifest)
{
    wp_json_enter(json, WP_JSON_OBJECT);
    while (wp_json_find(json, "crc32c")) {
        read_checksum(json, &manifest->vocab_crc32c);
    }
}

static void read_file_name(wp_json *json, wp_manifest_file *file)
{
    wp_text name;
    if (!wp_json_string(json, &name)) {
        return;
    }
    if (name.length == 0 || memchr(name.data, '/', name.length) ||
        memchr(name.data, 0, name.length)) {
        wp_json_fail(json, "\"%.*s\" is not the name of a file beside the manifest",
                     wp_quoted_length(name), name.data);
        return;
    }
    free(file->name);
    file->name = strndup(name.data, name.length);
    if (file->name == NULL) {
        wp_fail_memory(json->error);
        wp_json_stop(json);
    }
}

static void read_file(wp_json *json, wp_manifest_file *file)
{
    wp_json_enter(json, WP_JSON_OBJECT);
    for (wp_text key; wp_json_member(json, &key);) {
        if (wp_text_is(key, "name")) {
            read_file_name(json, file);
        } else if (wp_text_is(key, "records")) {
            read_count(json, INT64_MAX, &file->records);
        } else if (wp_text_is(key, "size")) {
            read_count(json, INT64_MAX, &file->size);
        } else if (wp_text_is(key, "crc32c")) {
            read_checksum(json, &file->crc32c);
        } else {
            wp_json_skip(json);
        }
    }
    if (file->name == NULL) {
        wp_json_fail(json, "a file has no \"name\"");
    }
}

static void read_files(wp_json *json, wp_manifest *manifest)
{
    wp_json_enter(json, WP_JSON_ARRAY);
    while (wp_json_element(json)) {
        size_t count = manifest->file_count;
        if (!WP_RESERVE(manifest->files, manifest->file_capacity, count + 1, json->error)) {
            wp_json_stop(json);
            return;
        }
        manifest->files[manifest->file_count++] = (wp_manifest_file){0};
        read_file(json, &manifest->files[count]);
    }
}

static void read_names(wp_json *json, wp_strings *names)
{
    wp_json_enter(json, WP_JSON_ARRAY);
    for (wp_text name; wp_json_element(json) && wp_json_scalar(json, &name);) {
        if (!wp_strings_add(names, name, json->error)) {
            wp_json_stop(json);
        }
    }
}

static void read_member(wp_json *json, wp_text key, wp_manifest *manifest)
{
    if (wp_text_is(key, "command") || wp_text_is(key, "split") || wp_text_is(key, "fingerprint") ||
        wp_text_is(key, "max_answer_length") || wp_text_is(key, "examples") ||
        wp_text_is(key, "truncated_examples")) {
        read_setting(json, key, manifest);
    } else if (wp_text_is(key, "settings") || wp_text_is(key, "meta_data") ||
               wp_text_is(key, "reasons")) {
        read_settings(json, manifest);
    } else if (wp_text_is(key, "records")) {
        read_count(json, INT64_MAX, &manifest->records);
    } else if (wp_text_is(key, "padding_records")) {
        read_count(json, INT64_MAX, &manifest->padding_records);
    } else if (wp_text_is(key, "vocabulary")) {
        read_vocabulary(json, manifest);
    } else if (wp_text_is(key, "files")) {
        read_files(json, manifest);
    } else if (wp_text_is(key, "labels") && wp_json_peek(json) == WP_JSON_ARRAY) {
        read_names(json, &manifest->labels);
    } else if (wp_text_is(key, "inputs")) {
        read_names(json, &manifest->inputs);
    } else {
        wp_json_skip(json);
    }
}

// The version is read first, wherever it stands, since it says what the rest means.
static bool check_version(wp_json *json, const char *name, wp_error *error)
{
    int64_t version = 0;
    wp_json_enter(json, WP_JSON_OBJECT);
    while (wp_json_find(json, "format_version")) {
        wp_json_integer(json, &version);
    }
    if (!wp_json_finish(json)) {
        return false;
    }
    if (version > WP_MANIFEST_VERSION) {
        return wp_fail(error, WP_ERROR_UNSUPPORTED,
                       "%s: format_version %" PRId64 " needs a later release of wordpiece", name,
                       version);
    }
    return version > 0 ||
           wp_fail(error, WP_ERROR_DATA, "%s: not a manifest, for it has no format_version", name);
}

bool wp_manifest_parse(wp_text json, const char *name, wp_manifest *manifest, wp_error *error)
{
    *manifest = (wp_manifest){0};
    wp_map_init(&manifest->setting_names);
    json = wp_text_without_bom(json);
    wp_json parser = {0};
    wp_json_start(&parser, json, wp_place_start(name), error);
    bool ok = check_version(&parser, name, error);
    if (ok) {
        wp_json_start(&parser, json, wp_place_start(name), error);
        wp_json_enter(&parser, WP_JSON_OBJECT);
        for (wp_text key; wp_json_member(&parser, &key);) {
            read_member(&parser, key, manifest);
        }
        ok = !parser.failed;
    }
    wp_json_free(&parser);
    return ok && (manifest->padding_records <= manifest->records ||
                  wp_fail(error, WP_ERROR_DATA, "%s: padding_records exceeds records", name));
}

bool wp_manifest_read(wp_storage *storage, const char *path, wp_manifest *manifest, wp_error *error)
{
    *manifest = (wp_manifest){0};
    wp_buffer text = {0};
    bool ok = wp_storage_read(storage, path, &text, error) &&
              wp_manifest_parse(wp_buffer_text(&text), path, manifest, error);
    wp_buffer_free(&text);
    return ok;
}

void wp_manifest_free(wp_manifest *manifest)
{
    for (size_t i = 0; i < manifest->file_count; i++) {
        free(manifest->files[i].name);
    }
    free(manifest->files);
    wp_strings_free(&manifest->labels);
    wp_strings_free(&manifest->inputs);
    wp_map_free(&manifest->setting_names);
    wp_strings_free(&manifest->setting_values);
    *manifest = (wp_manifest){0};
}

const char *wp_manifest_setting(const wp_manifest *manifest, const char *name)
{
    size_t number = wp_map_find(&manifest->setting_names, wp_text_of(name));
    return number == WP_NOT_IN_MAP ? NULL : manifest->setting_values.items[number];
}

bool wp_manifest_says(const wp_manifest *manifest, const char *name, const char *value)
{
    const char *setting = wp_manifest_setting(manifest, name);
    return setting != NULL && strcmp(setting, value) == 0;
}

size_t wp_manifest_count(const wp_manifest *manifest, const char *name)
{
    const char *setting = wp_manifest_setting(manifest, name);
    int64_t count = 0;
    return setting != NULL && wp_parse_integer(wp_text_of(setting), &count) && count > 0
               ? (size_t)count
               : 0;
}

const char *wp_manifest_command(const wp_manifest *manifest)
{
    const char *command = wp_manifest_setting(manifest, "command");
    const char *space = command != NULL ? strrchr(command, ' ') : NULL;
    return space != NULL ? space + 1 : command;
}

static bool share_bucket(const char *remote, const char *other)
{
    const char *scheme_end = strstr(remote, "://");
    const char *slash = scheme_end != NULL ? strchr(scheme_end + strlen("://"), '/') : NULL;
    return slash != NULL && strncmp(remote, other, (size_t)(slash + 1 - remote)) == 0;
}

bool wp_manifest_check_vocab_file(const wp_manifest *manifest, const char *path, wp_error *error)
{
    const char *vocab_file = wp_manifest_setting(manifest, "vocab_file");
    return vocab_file == NULL || !wp_storage_is_remote(vocab_file) ||
           share_bucket(vocab_file, path) ||
           wp_fail(error, WP_ERROR_DATA,
                   "%s names a vocabulary in a bucket that it is not in; if you trust it, give "
                   "--vocab_file=%s",
                   path, vocab_file);
}
