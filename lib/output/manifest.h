// Reads a split's manifest, such as train.manifest.json. docs/output.md describes the format.
#ifndef WP_OUTPUT_MANIFEST_H
#define WP_OUTPUT_MANIFEST_H

#include "base/map.h"
#include "output/settings.h"
#include "storage/storage.h"

enum { WP_MANIFEST_VERSION = 1 };

#define WP_MANIFEST_ENDING "manifest.json"

typedef struct wp_manifest_name {
    char text[sizeof "predict." WP_MANIFEST_ENDING];
} wp_manifest_name;

wp_manifest_name wp_manifest_name_of(wp_split split);

typedef struct wp_manifest_file {
    char *name; // Without a folder: the file lies beside the manifest.
    uint64_t records;
    uint64_t size;   // Of the file as it is stored, compressed or not,
    uint32_t crc32c; // and so is this.
} wp_manifest_file;

typedef struct wp_manifest {
    uint64_t records;         // In all shards, padding included.
    uint64_t padding_records; // Those that --pad_to_batch added, which are the last.
    uint32_t vocab_crc32c;    // Of wp_tokenizer_vocab_text.
    wp_manifest_file *files;
    size_t file_count;
    size_t file_capacity;
    wp_strings labels; // Their names, in the order of their numbers, if they have any.
    wp_strings inputs;
    wp_map setting_names;
    wp_strings setting_values; // By the number of the name.
} wp_manifest;

// Free the manifest whatever the outcome. A missing file is WP_ERROR_NOT_FOUND, and a later
// format_version WP_ERROR_UNSUPPORTED.
bool wp_manifest_read(wp_storage *storage, const char *path, wp_manifest *manifest,
                      wp_error *error);
bool wp_manifest_parse(wp_text json, const char *name, wp_manifest *manifest, wp_error *error);
void wp_manifest_free(wp_manifest *manifest);

// A flag's value as a user would type it, such as "384" or "true", or NULL. There are those of
// wp_tokenizer_flags with no default left, max_seq_length, the output's and the task's. "command",
// "split", "fingerprint", "max_answer_length", "examples", "truncated_examples" and the members of
// "meta_data" and "reasons" count as settings here.
const char *wp_manifest_setting(const wp_manifest *manifest, const char *name);

bool wp_manifest_says(const wp_manifest *manifest, const char *name, const char *value);

// A setting that is a count, or else 0.
size_t wp_manifest_count(const wp_manifest *manifest, const char *name);

// Such as "classify", also where Beam ran that command and the setting is "beam classify". Or NULL.
const char *wp_manifest_command(const wp_manifest *manifest);

// Call it before opening the recorded vocab_file. A manifest may be a stranger's, and must not send
// the user's credentials to any bucket but the one that it was read from, at `path`.
bool wp_manifest_check_vocab_file(const wp_manifest *manifest, const char *path, wp_error *error);

#endif
