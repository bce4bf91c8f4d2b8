// Cuts a corpus into groups.
//
// For pairs, a group ends at the first blank line at or after a multiple of the size, once it has
// two documents and two more follow: a random second text must come from another document of its
// group. Otherwise it ends at the first line's end.
#ifndef WP_TASKS_PRETRAIN_GROUPS_H
#define WP_TASKS_PRETRAIN_GROUPS_H

#include "tasks/pretrain/source.h"

typedef struct wp_group {
    wp_buffer text;
    uint64_t number; // Where it starts, divided by the size.
} wp_group;

typedef struct wp_group_reader {
    uint64_t size; // In bytes. UINT64_MAX makes one group.
    wp_corpus_source source;

    // The rest starts as zero.
    wp_text rest;    // Of the source's lines.
    uint64_t offset; // Of `rest`, in the whole text.
    bool has_ended;
    wp_buffer ahead; // The next group's first documents, which lie before `rest`.
} wp_group_reader;

// For --group_size, where 0 makes one group.
bool wp_group_size_in_bytes(double megabytes, uint64_t *size, wp_error *error);

// It closes the source too.
void wp_group_reader_close(wp_group_reader *reader);

// Replaces the group with the next. The last one sets `*ended`.
bool wp_group_read(wp_group_reader *reader, wp_group *group, bool *ended, wp_error *error);

#endif
