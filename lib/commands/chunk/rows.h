// What `chunk` writes: a row for each chunk, as JSON Lines or as Parquet.
//
// Workers put rows into buffers of their own, and one thread at a time writes those.
#ifndef WP_COMMANDS_CHUNK_ROWS_H
#define WP_COMMANDS_CHUNK_ROWS_H

#include "chunk/stream.h"
#include "convert/filter.h"
#include "input/table.h"
#include "storage/arrow_host.h"

// Start from zero.
typedef struct wp_chunk_rows {
    wp_filter_driver *filter;
    wp_strings kept_names;
    const wp_arrow_host *host; // NULL for JSON Lines.
    void *encoder;
    wp_row_group group;
    size_t group_size;
} wp_chunk_rows;

// Where a chunk came from.
typedef struct wp_chunk_origin {
    const char *file;
    uint64_t document;
    const wp_cell *kept; // One for each of the names.
} wp_chunk_origin;

// The name of the filter's output decides the format. `keep` is the list of --keep, or NULL. Close
// the rows whatever the outcome.
bool wp_chunk_rows_open(wp_chunk_rows *rows, wp_filter_driver *filter, const char *keep,
                        wp_error *error);
void wp_chunk_rows_close(wp_chunk_rows *rows);

// Any thread may call it.
bool wp_chunk_rows_put(const wp_chunk_rows *rows, const wp_chunk_origin *origin,
                       const wp_streamed_chunk *found, wp_buffer *out, wp_error *error);

bool wp_chunk_rows_write(wp_chunk_rows *rows, wp_text put, wp_error *error);
bool wp_chunk_rows_finish(wp_chunk_rows *rows, wp_error *error);

#endif
