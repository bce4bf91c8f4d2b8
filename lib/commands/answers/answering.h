// What `answers` does alike for the records of any converter: it finds their manifest, takes from
// it the flags that made them, opens the logits, and checks that all three belong together.
#ifndef WP_COMMANDS_ANSWERS_ANSWERING_H
#define WP_COMMANDS_ANSWERS_ANSWERING_H

#include "commands/answers/logits.h"
#include "convert/fingerprint.h"
#include "job/shared_flags.h"
#include "job/table_flags.h"
#include "output/folder.h"
#include "output/manifest.h"

typedef struct wp_answering_settings {
    wp_strings predict_file;
    wp_strings logits;
    const char *manifest;
    const char *output_dir;
    bool overwrite;
    wp_table_choice table;
    wp_tokenizer_choice tokenizer;
    size_t num_shards;
    size_t pad_to_batch;
    bool padding;
} wp_answering_settings;

// The struct of both is wp_answering_settings. A manifest supplies the second.
extern const wp_flag wp_answering_file_flags[];
extern const wp_flag wp_answering_record_flags[];

typedef struct wp_answering {
    wp_job *job;
    const wp_answering_settings *settings;

    // The rest starts as zero.
    wp_strings inputs; // With globs expanded, as are the next.
    wp_strings logits_paths;
    wp_folder folder;
    const char *manifest_path; // NULL if there is none, and then the manifest is empty.
    wp_buffer found_path;
    wp_manifest manifest;
    wp_tokenizer *tokenizer;
    wp_logits_file logits;

    // The task counts these as it reads the inputs again.
    uint64_t examples;
    uint64_t records;
    wp_fingerprint fingerprint;
} wp_answering;

// Finds the files and the manifest. Free it whatever the outcome.
bool wp_answering_start(wp_answering *run, wp_error *error);
void wp_answering_free(wp_answering *run);

// Sets each flag that was not given to what the manifest records. With `must_agree`, one that was
// given another value is an error.
bool wp_answering_adopt(wp_answering *run, const wp_flag *flags, bool must_agree, wp_error *error);

// Reads the train.manifest.json beside the manifest. It stays empty if there is none of the same
// command. Free it whatever the outcome.
bool wp_answering_read_training(const wp_answering *run, wp_manifest *training, wp_error *error);

// Loads the tokenizer that made the records, by wp_job_load_tokenizer or one like it.
typedef bool wp_tokenizer_loader(wp_job *job, const wp_tokenizer_choice *choice,
                                 wp_tokenizer **tokenizer, wp_error *error);
bool wp_answering_load_tokenizer(wp_answering *run, wp_tokenizer_loader *load, wp_error *error);

// It fills in the form's `is_unpadded`.
bool wp_answering_open_logits(wp_answering *run, wp_logits_form form, wp_error *error);

// Call it before publishing. It fails unless what the task counted fits the manifest and the
// logits.
bool wp_answering_check(const wp_answering *run, wp_error *error);

#endif
