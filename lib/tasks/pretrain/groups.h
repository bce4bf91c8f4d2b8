// Reads the inputs as one text, as create_pretraining_data.py does, and cuts that into groups.
//
// The text has no CR, and each file's part of it ends with LF. A group starts at the first blank
// line at or after each multiple of the size.
#ifndef WP_TASKS_PRETRAIN_GROUPS_H
#define WP_TASKS_PRETRAIN_GROUPS_H

#include "convert/filter.h"

typedef struct wp_group {
    wp_buffer text;
    uint64_t number; // Where it starts, divided by the size.
} wp_group;

typedef struct wp_group_reader {
    uint64_t size;         // In bytes. UINT64_MAX makes one group.
    bool cuts_at_any_line; // And not only at a blank one.

    // The rest starts as zero.
    wp_filter files;
    wp_block block;
    wp_text rest;    // Of the block.
    uint64_t offset; // Of `rest`, in the whole text.
} wp_group_reader;

// For --group_size, where 0 makes one group.
bool wp_group_size_in_bytes(double megabytes, uint64_t *size, wp_error *error);

// It borrows the settings, for their encoding. Close it whatever the outcome.
bool wp_group_reader_open(wp_group_reader *reader, wp_job *job, const wp_filter_settings *settings,
                          const wp_paths *inputs, wp_error *error);
void wp_group_reader_close(wp_group_reader *reader);

// Replaces the group with the next. The last one sets `*ended`.
bool wp_group_read(wp_group_reader *reader, wp_group *group, bool *ended, wp_error *error);

#endif
