// The record files of one split: their names, their headers and trailers, and their checksums.
#ifndef WP_OUTPUT_FILES_H
#define WP_OUTPUT_FILES_H

#include "output/folder.h"
#include "output/schema.h"
#include "output/settings.h"
#include "record/crc32c.h"

// What is known of some bytes of a file.
typedef struct wp_content {
    uint64_t records;
    uint64_t size;
    uint32_t crc32c;
    wp_deflate_sum inflated;
} wp_content;

enum { WP_MAX_SHARD_NAME = 200 };

// Each part of such a name is the program's own, and short, but for a shard's name from the user.
typedef struct wp_file_name {
    char text[WP_MAX_SHARD_NAME + 32];
} wp_file_name;

typedef struct wp_record_file {
    wp_file_name name;
    wp_sink *sink;
    wp_content content;
    void *state; // The format's own, if it needs any.
} wp_record_file;

typedef struct wp_format wp_format;

typedef struct wp_record_files {
    wp_job *job;
    const wp_output_settings *settings;
    const wp_schema *schema;
    const wp_crc32c *crc;
    wp_split split;

    // The rest starts as zero.
    const wp_format *format;
    wp_compression compression; // Of each file as a whole.
    size_t shards;
    size_t per_shard;      // How many files each has.
    wp_record_file *items; // Shard by shard.
    size_t count;
} wp_record_files;

bool wp_record_files_create(wp_record_files *files, const wp_folder *folder, wp_error *error);

// Discards those that were not published.
void wp_record_files_free(wp_record_files *files);

// `content` describes `bytes`, which are compressed already.
bool wp_record_files_append(wp_record_files *files, size_t index, const char *bytes,
                            const wp_content *content, wp_error *error);

// Completes the files, which are then ready to be published.
bool wp_record_files_finish(wp_record_files *files, wp_error *error);

#endif
