// Checks files against the manifest beside them. Those that a converter would name so, such as
// "out/train.tf_record", have "out/train.manifest.json". Others have one if --output_file named
// them.
#ifndef WP_COMMANDS_INSPECT_MANIFEST_CHECK_H
#define WP_COMMANDS_INSPECT_MANIFEST_CHECK_H

#include "commands/inspect/reader.h"
#include "convert/about_index.h"
#include "job/job.h"
#include "output/manifest.h"

typedef enum wp_verdict {
    WP_VERDICT_NONE,    // No manifest is expected.
    WP_VERDICT_MISSING, // One is, as after an interrupted run.
    WP_VERDICT_VERIFIED,
} wp_verdict;

// It keeps one manifest at a time, for a run of files that share it.
typedef struct wp_manifest_check {
    wp_job *job;
    bool is_strict; // A file without a manifest is an error.

    // The rest starts as zero.
    wp_buffer path;     // Of the manifest. Its length is 0 if none is expected.
    const char *format; // As the names of the files say. NULL if the user chose them.
    bool has_manifest;
    wp_manifest manifest;
    wp_map names; // Of its files, in their order.
    bool *is_checked;
    wp_about_index about;
} wp_manifest_check;

// Call these before and after reading each file.
bool wp_manifest_check_begin_file(wp_manifest_check *check, const char *path, wp_error *error);
bool wp_manifest_check_end_file(wp_manifest_check *check, const char *path, wp_file_sum sum,
                                wp_verdict *verdict, wp_error *error);

// Checks that the manifest's other files exist, with their sizes.
bool wp_manifest_check_finish(wp_manifest_check *check, wp_error *error);
void wp_manifest_check_free(wp_manifest_check *check);

#endif
