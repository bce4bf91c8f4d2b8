// --format=parquet. This file gathers rows into columns, and the Arrow host encodes them.
//
// `put_row` gives, for each column, a uint32 count of its items and then the items.
#include "output/formats.h"
#include "storage/arrow_host.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    GROUPS_SIZE = 16 << 20,     // For the waiting rows of all shards together,
    SMALLEST_GROUP = 256 << 10, // unless that would leave each less than this.
};

typedef struct parquet_file {
    const wp_arrow_host *host;
    void *encoder;
    wp_parquet_column columns[WP_MAX_COLUMNS];
    wp_row_group group;
    size_t group_size;
} parquet_file;

static bool check(const wp_output_settings *settings, wp_error *error)
{
    return settings->compression != WP_COMPRESSION_ZLIB ||
           wp_fail(error, WP_ERROR_ARGUMENT,
                   "--compression=zlib does not go with --format=parquet, which has only gzip");
}

// "records" tells our shards from a data set's own, such as train-00000-of-00008.parquet.
static wp_file_name file_name(const wp_record_files *files, size_t index, const char *shard)
{
    (void)index;
    wp_file_name name;
    (void)snprintf(name.text, sizeof name.text, "%s%s%s.parquet", wp_split_name(files->split),
                   *shard != '\0' ? ".records" : "", shard);
    return name;
}

static bool put_count(wp_buffer *out, size_t count, wp_error *error)
{
    uint32_t narrow = (uint32_t)count;
    return wp_buffer_append(out, &narrow, sizeof narrow, error);
}

static bool put_row(wp_formatter *formatter, const wp_output_row *row, size_t part, wp_buffer *out,
                    wp_error *error)
{
    (void)part;
    const wp_schema *schema = formatter->schema;
    bool ok = true;
    for (size_t i = 0; ok && i < formatter->column_count; i++) {
        const wp_column *column = &schema->columns[i];
        if (column->origin == WP_FROM_STRING) {
            wp_text text = wp_output_row_string(row, schema, column);
            ok = put_count(out, text.length, error) &&
                 wp_buffer_append(out, text.data, text.length, error);
        } else {
            ok = put_count(out, wp_output_row_width(row, schema, column), error) &&
                 wp_format_numbers(formatter, row, column, out, error);
        }
    }
    return ok;
}

static bool begin(wp_record_files *files, size_t index, wp_error *error)
{
    const wp_arrow_host *host = wp_storage_arrow_host(wp_job_storage(files->job));
    if (host == NULL) {
        return wp_fail(error, WP_ERROR_UNSUPPORTED, "for --format=parquet, " WP_GET_ARROW_HOST);
    }
    parquet_file *self = files->items[index].state = calloc(1, sizeof *self);
    if (self == NULL) {
        return wp_fail_memory(error);
    }
    self->host = host;
    self->group = (wp_row_group){
        .codec = files->settings->compression == WP_COMPRESSION_GZIP ? "gzip" : "snappy",
        .columns = self->columns,
        .column_count = wp_schema_column_count(files->schema),
    };
    bool ok = true;
    for (size_t i = 0; ok && i < self->group.column_count; i++) {
        const wp_column *column = &files->schema->columns[i];
        bool is_string = column->origin == WP_FROM_STRING;
        self->columns[i] = (wp_parquet_column){
            .name = column->name,
            .type = is_string ? "string" : wp_number_name(column->type),
            .is_list = !is_string && !wp_column_is_scalar(column),
        };
        ok = put_count(&self->columns[i].offsets, 0, error);
    }
    return ok;
}

static bool write_group(wp_record_files *files, size_t index, wp_error *error)
{
    wp_record_file *file = &files->items[index];
    parquet_file *self = file->state;
    wp_buffer bytes = {0};
    bool ok = self->host->encode(&self->encoder, &self->group, &bytes, error) ||
              wp_fail_at(error, "cannot write %s", file->sink->name);
    if (ok) {
        wp_content content = {self->group.row_count, bytes.length,
                              .crc32c = wp_crc32c_extend(files->crc, 0, bytes.data, bytes.length)};
        ok = wp_record_files_append(files, index, bytes.data, &content, error);
    }
    wp_buffer_free(&bytes);
    for (size_t i = 0; i < self->group.column_count; i++) {
        self->columns[i].values.length = 0;
        self->columns[i].offsets.length = sizeof(int32_t);
    }
    self->group.row_count = 0;
    self->group_size = 0;
    return ok;
}

// Moves `*at` past the row.
static bool take_row(parquet_file *self, const wp_schema *schema, const char **at, wp_error *error)
{
    for (size_t i = 0; i < self->group.column_count; i++) {
        const wp_column *column = &schema->columns[i];
        wp_buffer *values = &self->columns[i].values;
        size_t item_size = column->origin == WP_FROM_STRING ? 1 : wp_number_size(column->type);
        uint32_t count = 0;
        memcpy(&count, *at, sizeof count);
        if (!wp_buffer_append(values, *at + sizeof count, count * item_size, error) ||
            !put_count(&self->columns[i].offsets, values->length / item_size, error)) {
            return false;
        }
        *at += sizeof count + count * item_size;
        self->group_size += sizeof count + count * item_size;
    }
    self->group.row_count++;
    return true;
}

// A group ends by its rows alone, so the file does not depend on the slices.
static bool write_rows(wp_record_files *files, size_t index, const char *bytes,
                       const wp_content *content, wp_error *error)
{
    parquet_file *self = files->items[index].state;
    size_t full = wp_max(GROUPS_SIZE / files->shards, SMALLEST_GROUP);
    bool ok = true;
    for (uint64_t row = 0; ok && row < content->records; row++) {
        ok = take_row(self, files->schema, &bytes, error) &&
             (self->group_size < full || write_group(files, index, error));
    }
    return ok;
}

static bool end(wp_record_files *files, size_t index, wp_error *error)
{
    parquet_file *self = files->items[index].state;
    self->group.is_last = true;
    return write_group(files, index, error);
}

static void release(void *state)
{
    parquet_file *self = state;
    if (self->encoder != NULL) {
        self->host->free_encoder(self->encoder);
    }
    for (size_t i = 0; i < self->group.column_count; i++) {
        wp_buffer_free(&self->columns[i].values);
        wp_buffer_free(&self->columns[i].offsets);
    }
    free(self);
}

const wp_format wp_parquet_format = {
    .name = "parquet",
    .default_names = WP_NAMES_HUGGINGFACE,
    .bytes_per_position = 12,
    .keeps_integer_types = true,
    .compresses_itself = true,
    .is_named_as_inputs = true,
    .file_name = file_name,
    .put_row = put_row,
    .check = check,
    .begin = begin,
    .write = write_rows,
    .end = end,
    .release = release,
};
