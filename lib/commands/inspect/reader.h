// Reads the records of one file, plain or compressed, and verifies them. The rows of JSON Lines,
// of an array and of Parquet are given as Examples too.
#ifndef WP_COMMANDS_INSPECT_READER_H
#define WP_COMMANDS_INSPECT_READER_H

#include "commands/inspect/rows.h"
#include "record/tfrecord.h"
#include "storage/compression.h"

// What a manifest says of a file. The size and the CRC are those of its bytes as they are stored.
typedef struct wp_file_sum {
    uint64_t records;
    uint64_t size;
    uint32_t crc32c;
} wp_file_sum;

typedef enum wp_file_kind {
    WP_FILE_TFRECORD,
    WP_FILE_JSON_LINES,
    WP_FILE_ARRAY,
    WP_FILE_PARQUET,
} wp_file_kind;

typedef struct wp_record_reader {
    wp_source checksummed; // Lies between `file` and the filters, and sums what passes.
    wp_source *file;
    wp_source *source;
    const wp_crc32c *crc;
    wp_file_kind kind;
    wp_compression compression;
    wp_file_sum sum; // So far.
    uint64_t offset; // Of the next record, in the inflated bytes.
    wp_buffer buffer;
    wp_text rest; // The part of the buffer that starts at `offset`.
    wp_row_translator translator;
    size_t line;
    wp_npy_array array;
    size_t row_size;
    wp_text feature; // The array's name.
    wp_table table;  // Of Parquet, as are the fields below.
    wp_selection columns;
    wp_table_batch batch;
    size_t next_row; // In the batch.
    bool is_last_batch;
} wp_record_reader;

// The reader must stay where it is. Close it whatever the outcome.
bool wp_record_reader_open(wp_record_reader *reader, wp_storage *storage, const char *path,
                           const wp_crc32c *crc, wp_error *error);
void wp_record_reader_close(wp_record_reader *reader);

// The payload is valid until the next call. Errors name the file, the record and the byte.
bool wp_record_reader_next(wp_record_reader *reader, wp_text *payload, bool *found,
                           wp_error *error);

#endif
