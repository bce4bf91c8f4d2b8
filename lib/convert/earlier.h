// What a conversion finds in its output folder, and whether it may be replaced or joined.
//
// Each check is made twice: quickly before the work, and in full under the folder's lock.
#ifndef WP_CONVERT_EARLIER_H
#define WP_CONVERT_EARLIER_H

#include "convert/split.h"

// Whether a trainer's glob for the new files would take a file of this name too.
bool wp_would_mix(const wp_record_files *files, const char *name);

// These refuse a file that the split's would replace or mix with, unless an earlier run wrote it.
// The first reads no records. The second adds to `earlier` those that the old manifest lists and
// that still match it.
bool wp_glance_at_earlier_files(const wp_folder *folder, const wp_split_output *split,
                                wp_error *error);
bool wp_verify_earlier_files(const wp_folder *folder, const wp_split_output *split, wp_map *earlier,
                             wp_error *error);

// Refuses a split that disagrees with one that stays in the folder. `manifest` is the JSON of its
// own, or of a part of that. `all` are the conversion's WP_SPLIT_COUNT splits.
bool wp_check_other_splits(const wp_folder *folder, const wp_split_output *split, wp_text manifest,
                           const wp_split_output *all, wp_error *error);

#endif
