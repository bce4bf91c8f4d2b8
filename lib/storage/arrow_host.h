// What a host that has an Arrow library does for a job: it lends tables in memory, decodes Parquet
// and Arrow files, and encodes Parquet. The Python package is such a host, through pyarrow.
#ifndef WP_STORAGE_ARROW_HOST_H
#define WP_STORAGE_ARROW_HOST_H

#include "base/arrow.h"
#include "storage/storage.h"

// For the errors of a program without such a host.
#define WP_GET_ARROW_HOST "use the wordpiece command that `pip install 'libwordpiece[arrow]'` gives"

typedef struct wp_arrow_request {
    const char *name;
    const char *path;   // Of a local file, or NULL for a table in memory.
    const bool *wanted; // For each column. With NULL, only the stream's schema will be read.
    size_t column_count;
} wp_arrow_request;

// Start from zero. The caller releases the stream and frees the buffer, whatever the outcome.
typedef struct wp_arrow_rows {
    struct ArrowArrayStream stream; // Of structs, with the wanted columns in order.
    uint64_t row_count;             // 0 if it is not known.
    uint64_t size;                  // Roughly, in bytes.
    wp_buffer class_names;          // JSON such as {"a": ["no", "yes"], "b": {"c": ["x", "y"]}}.
} wp_arrow_rows;

// The rows of one column, end to end.
typedef struct wp_parquet_column {
    const char *name;
    const char *type; // "string", or a number's type as NumPy calls it.
    bool is_list;
    wp_buffer values;
    wp_buffer offsets; // Of strings or lists: an int32 for each row, and one for the end.
} wp_parquet_column;

typedef struct wp_row_group {
    const char *codec; // "snappy" or "gzip".
    wp_parquet_column *columns;
    size_t column_count;
    size_t row_count;
    bool is_last; // Only that one may be empty.
} wp_row_group;

// Any thread may call these. Their errors do not name the file.
typedef struct wp_arrow_host wp_arrow_host;
struct wp_arrow_host {
    wp_strings tables; // The names that stand for tables in memory, where a path would be.
    bool (*read)(const wp_arrow_host *host, const wp_arrow_request *request, wp_arrow_rows *rows,
                 wp_error *error);
    // Appends the next bytes of a Parquet file. `*encoder` starts as NULL, and is the file's own.
    bool (*encode)(void **encoder, const wp_row_group *group, wp_buffer *out, wp_error *error);
    void (*free_encoder)(void *encoder);
};

// The host is borrowed, and may be NULL, as it is by default.
void wp_storage_set_arrow_host(wp_storage *storage, const wp_arrow_host *host);
const wp_arrow_host *wp_storage_arrow_host(const wp_storage *storage);

bool wp_storage_has_table(const wp_storage *storage, const char *name);

#endif
