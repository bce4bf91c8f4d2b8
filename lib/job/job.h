// A job is one run of one command, such as `squad`, for a host: the command line or Python.
//
//     wp_job_new(wp_command_find("squad"), &host, &job, error) &&
//     wp_job_set(job, "train_file", "train.json", error) && wp_job_run(job, error)
#ifndef WP_JOB_JOB_H
#define WP_JOB_JOB_H

#include "job/flags.h"
#include "storage/arrow_host.h"

struct wp_model_files;
struct wp_samples;

// One of several runs of a command that divide its work, as Beam's workers do. Each reads all the
// input, and so chooses what a single run would, but converts only every `count`th batch. It writes
// no file and shuffles nothing, and its manifest counts only its own batches.
typedef struct wp_share {
    size_t index;
    size_t count;
    bool has_loose_rows; // The input is some of a pipeline's elements, in no set order.
    const struct wp_model_files *model; // In place of those that --vocab_file names. May be NULL.
    void *context;
    // Gets each of the share's batches, in order.
    bool (*take)(void *context, const struct wp_samples *samples, wp_error *error);
} wp_share;

// The library never prints: all that a job has to say goes through these. Any may be NULL. They
// are called from any of the job's threads, but one at a time.
typedef struct wp_host {
    void *context;
    // One line, which is safe to print and has no line break. --quiet drops the summary.
    void (*warn)(void *context, const char *line);
    void (*summarize)(void *context, const char *line);
    // In any unit. If `total` is not known it is 0, and `done` is in bytes of input.
    void (*progress)(void *context, const char *label, uint64_t done, uint64_t total);
    bool (*cancelled)(void *context);
    // Data for standard output.
    bool (*write)(void *context, const void *data, size_t size, wp_error *error);
    // The JSON text of a split's manifest, once it is published.
    bool (*manifest)(void *context, const char *split, wp_text json, wp_error *error);
    // For tables in memory, Parquet and Arrow. It is borrowed, and threads may call it at once.
    const wp_arrow_host *arrow;
    const wp_share *share; // It is borrowed.
} wp_host;

typedef struct wp_job wp_job;

enum {
    WP_MAX_FLAG_GROUPS = 12,
    WP_MAX_FLAG_DEFAULTS = 4,
};

typedef struct wp_flag_value {
    const char *name;
    const char *value;
} wp_flag_value;

typedef struct wp_command {
    const char *name;
    const char *summary;     // A few words for the list of commands, with no full stop.
    const char *operands;    // Such as "FILE...". NULL if it takes none.
    const char *description; // A paragraph, which help wraps.
    const char *example;     // Command lines, which help indents.
    size_t settings_size;
    wp_flag_group groups[WP_MAX_FLAG_GROUPS];     // --threads and --quiet come by themselves.
    wp_flag_value defaults[WP_MAX_FLAG_DEFAULTS]; // Where they differ from a shared flag's own.
    // The job owns `settings`, and the texts and paths that flags put there.
    bool (*run)(wp_job *job, void *settings, wp_error *error);
} wp_command;

// A place among a command's flags. Start from zero.
typedef struct wp_flag_cursor {
    size_t group; // WP_MAX_FLAG_GROUPS stands for the flags that every command takes.
    const wp_flag *flag;
} wp_flag_cursor;

bool wp_command_next_flag(const wp_command *command, wp_flag_cursor *at);
const wp_flag_group *wp_command_group(const wp_command *command, wp_flag_cursor at);

// NULL if there is none.
const wp_flag *wp_command_flag(const wp_command *command, wp_text name);

// The flag's default for this command, or NULL.
const char *wp_command_default(const wp_command *command, const wp_flag *flag);

// ---- For hosts. All arguments are copied.

bool wp_job_new(const wp_command *command, const wp_host *host, wp_job **job, wp_error *error);
void wp_job_free(wp_job *job);

// `name` has no dashes in front. Booleans are "true" or "false", in any case. A later value
// replaces an earlier one, except for WP_FLAG_PATHS, where only an empty value does, and for
// WP_FLAG_COLUMN. An unknown name gets a suggestion.
bool wp_job_set(wp_job *job, const char *name, const char *value, wp_error *error);
bool wp_job_add_operand(wp_job *job, const char *operand, wp_error *error);

// Call it once. It names the unused flags that were given, in one line of the summary.
bool wp_job_run(wp_job *job, wp_error *error);

// ---- For commands, on any thread.

wp_storage *wp_job_storage(const wp_job *job);
const wp_strings *wp_job_operands(const wp_job *job);

// NULL for a job that does all its work.
const wp_share *wp_job_share(const wp_job *job);

// As wp_storage_expand, for each pattern.
bool wp_job_expand(const wp_job *job, const wp_strings *patterns, wp_strings *paths,
                   wp_error *error);

// From 1 to WP_MAX_THREADS.
size_t wp_job_threads(const wp_job *job);

// The value that the host last gave this flag, as typed, or NULL.
const char *wp_job_given(const wp_job *job, const char *name);

// Since the job began to run.
double wp_job_seconds(const wp_job *job);

// One line each, of up to 1,000 bytes. Control characters are escaped, so they may quote input.
WP_PRINTF(2) void wp_job_warn(wp_job *job, const char *format, ...);
WP_PRINTF(2) void wp_job_summarize(wp_job *job, const char *format, ...);

// A line of the summary that --quiet must not hide, and so turns into a warning.
WP_PRINTF(2) void wp_job_disclose(wp_job *job, const char *format, ...);

// Warns that those of the flags which were given are not used, for this reason.
void wp_job_warn_of_given(wp_job *job, const wp_flag *flags, const char *reason);

// Warns of what a tokenizer or a file has to say, unless that is NULL.
void wp_job_relay(wp_job *job, const char *warning);

// Both fail with WP_ERROR_CANCELLED if the host wants the job to stop. Call one for each batch.
bool wp_job_continue(wp_job *job, wp_error *error);
bool wp_job_progress(wp_job *job, const char *label, uint64_t done, uint64_t total,
                     wp_error *error);

// Not buffered, so write in large pieces.
bool wp_job_write(wp_job *job, const void *data, size_t size, wp_error *error);
bool wp_job_manifest(wp_job *job, const char *split, wp_text json, wp_error *error);

#endif
