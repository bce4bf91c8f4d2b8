// Notices that a file has changed between two passes.
#ifndef WP_INPUT_REREAD_H
#define WP_INPUT_REREAD_H

#include "storage/storage.h"

#include <sys/stat.h>

// Compares checksums, so it holds for any source, and a file that was only touched is no error.
// Start from zero.
typedef struct wp_reread {
    uint32_t crc;         // Of the pass that is under way.
    uint64_t seen_length; // How far any pass has read,
    uint32_t seen_crc;    // what it found,
    int64_t seen_size;    // and what its source claimed to have.
    bool has_seen_end;
} wp_reread;

// Takes each read of each pass, which gave `bytes` at `offset`. No bytes mean the end.
bool wp_reread_check(wp_reread *self, const wp_source *source, uint64_t offset, wp_text bytes,
                     wp_error *error);

// For a local file whose bytes only the host sees. `seen` starts as zero. Call it before and after
// each pass.
bool wp_reread_check_path(struct stat *seen, const char *path, wp_error *error);

// It is false.
bool wp_fail_changed(const char *name, wp_error *error);

#endif
