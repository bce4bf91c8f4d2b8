// For the files of `answers` and `train`, which have no manifest. A hidden file beside them lists
// their checksums, in a manifest's form, so that a later run can tell them from the user's own.
#ifndef WP_OUTPUT_RECEIPT_H
#define WP_OUTPUT_RECEIPT_H

#include "output/folder.h"

typedef struct wp_receipt_file {
    const char *name;
    wp_sink *sink; // Finished. It and the rest are needed only to publish.
    uint64_t size;
    uint32_t crc32c;
} wp_receipt_file;

typedef struct wp_receipt {
    const wp_folder *folder;
    const char *command;
    const wp_receipt_file *files;
    size_t count;
} wp_receipt;

// Refuses before the work what publishing would refuse after it.
bool wp_receipt_check(const wp_receipt *receipt, wp_error *error);

// The files are published in order, so the one that counts goes last.
bool wp_receipt_publish(const wp_receipt *receipt, wp_error *error);

#endif
