#include "storage/output_name.h"

#include "base/text.h"
#include "storage/compression.h"

#include <stdlib.h>
#include <strings.h>

static const struct {
    const char *ending;
    const char *formats[5]; // That such a file may hold. An error suggests the first.
} ENDINGS[] = {
    {"txt", {"jsonl", "json", "text"}},
    {"pt", {"jsonl", "json", "text"}}, // Not only PyTorch's: train.pt is a corpus in Portuguese.
    {"bin", {"bin", "npy", "parquet", "tfrecord"}},
    {"json", {"jsonl", "json"}}, // As `datasets` and Spark name their JSON Lines.
    {"jsonl", {"jsonl"}},
    {"ndjson", {"jsonl"}},
    {"npy", {"npy"}},
    {"parquet", {"parquet"}},
    {"tfrecord", {"tfrecord"}},
    {"tfrecords", {"tfrecord"}},
    {"tf_record", {"tfrecord"}},
};

static const char *const NEVER_WRITTEN[] = {
    "csv", "tsv",   "xls",     "xlsx",   "xml", "html",        "yaml", "yml",
    "pdf", "arrow", "feather", "avro",   "orc", "sqlite",      "db",   "npz",
    "h5",  "hdf5",  "pkl",     "pickle", "pth", "safetensors", "tar",  "tgz",
};

static bool ends_in(wp_text name, const char *ending)
{
    size_t length = strlen(ending);
    return name.length > length && name.data[name.length - length - 1] == '.' &&
           strncasecmp(name.data + name.length - length, ending, length) == 0;
}

bool wp_is_named_gzip(const char *path)
{
    return ends_in(wp_text_of(path), "gz");
}

static bool is_among(const char *format, const char *const *formats)
{
    while (*formats != NULL && strcmp(*formats, format) != 0) {
        formats++;
    }
    return *formats != NULL;
}

bool wp_check_output_name(const char *path, const char *format, wp_error *error)
{
    static const char *const archives[] = {"bz2", "xz", "zst", "lz4", "zip"};
    wp_text name = wp_text_of(path);
    for (size_t i = 0; i < WP_COUNT_OF(archives); i++) {
        if (ends_in(name, archives[i])) {
            return wp_fail(error, WP_ERROR_ARGUMENT, "cannot write %s as .%s; name it .gz for gzip",
                           path, archives[i]);
        }
    }
    name.length -= wp_is_named_gzip(path) ? strlen(".gz") : 0;
    for (size_t i = 0; i < WP_COUNT_OF(NEVER_WRITTEN); i++) {
        if (ends_in(name, NEVER_WRITTEN[i])) {
            return wp_fail(error, WP_ERROR_ARGUMENT,
                           "%s is named .%s, but would hold %s; rename it, since no command writes "
                           "that format",
                           path, NEVER_WRITTEN[i], format);
        }
    }
    for (size_t i = 0; i < WP_COUNT_OF(ENDINGS); i++) {
        if (ends_in(name, ENDINGS[i].ending) && !is_among(format, ENDINGS[i].formats)) {
            return wp_fail(error, WP_ERROR_ARGUMENT,
                           "%s is named .%s, but would hold %s; rename it, or give --format=%s if "
                           "the command has that",
                           path, ENDINGS[i].ending, format, ENDINGS[i].formats[0]);
        }
    }
    return true;
}

typedef struct gzip_sink {
    wp_sink sink;
    wp_sink *inner;
    wp_deflater *deflater;
    wp_deflate_sum total;
    wp_buffer deflated; // Not yet written.
} gzip_sink;

static bool flush(gzip_sink *self, wp_error *error)
{
    size_t size = self->deflated.length;
    self->deflated.length = 0;
    return self->inner->write(self->inner, self->deflated.data, size, error);
}

static bool write_gzip(wp_sink *sink, const void *data, size_t size, wp_error *error)
{
    gzip_sink *self = (gzip_sink *)sink;
    wp_deflate_sum sum;
    if (!wp_deflate_piece(self->deflater, (wp_text){data, size}, &self->deflated, &sum, error)) {
        return false;
    }
    wp_deflate_join(WP_COMPRESSION_GZIP, &self->total, sum);
    return flush(self, error);
}

static bool finish_gzip(wp_sink *sink, wp_error *error)
{
    gzip_sink *self = (gzip_sink *)sink;
    return wp_deflate_end(WP_COMPRESSION_GZIP, self->total, &self->deflated, error) &&
           flush(self, error) && self->inner->finish(self->inner, error);
}

static bool publish_gzip(wp_sink *sink, wp_error *error)
{
    wp_sink *inner = ((gzip_sink *)sink)->inner;
    return inner->publish(inner, error);
}

static void close_gzip(wp_sink *sink)
{
    gzip_sink *self = (gzip_sink *)sink;
    wp_sink_close(self->inner);
    wp_deflater_free(self->deflater);
    wp_buffer_free(&self->deflated);
    free(self);
}

static bool create_gzip(wp_storage *storage, const char *path, wp_sink **sink, wp_error *error)
{
    gzip_sink *self = calloc(1, sizeof *self);
    if (self == NULL) {
        return wp_fail_memory(error);
    }
    if (!wp_deflater_new(WP_COMPRESSION_GZIP, &self->deflater, error) ||
        !wp_deflate_begin(WP_COMPRESSION_GZIP, &self->deflated, error) ||
        !wp_storage_create(storage, path, &self->inner, error)) {
        close_gzip(&self->sink);
        return false;
    }
    self->sink = (wp_sink){.write = write_gzip,
                           .finish = finish_gzip,
                           .publish = publish_gzip,
                           .close = close_gzip,
                           .name = self->inner->name};
    *sink = &self->sink;
    return true;
}

bool wp_storage_create_as_named(wp_storage *storage, const char *path, const char *format,
                                wp_sink **sink, wp_error *error)
{
    if (!wp_check_output_name(path, format, error)) {
        return false;
    }
    if (!wp_is_named_gzip(path)) {
        return strcmp(format, "npy") == 0 ? wp_storage_create_seekable(storage, path, sink, error)
                                          : wp_storage_create(storage, path, sink, error);
    }
    if (strcmp(format, "npy") == 0 || strcmp(format, "parquet") == 0) {
        return wp_fail(error, WP_ERROR_ARGUMENT,
                       "%s is named .gz, but %s cannot be read through gzip; rename it", path,
                       format);
    }
    return create_gzip(storage, path, sink, error);
}
