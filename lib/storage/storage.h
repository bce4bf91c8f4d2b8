// Bytes in and out, wherever a path points: a local file, "-" or gs://.
#ifndef WP_STORAGE_STORAGE_H
#define WP_STORAGE_STORAGE_H

#include "base/buffer.h"
#include "base/strings.h"

// A stream of bytes. A filter, such as gzip, is a source that owns another. Each kind puts this
// struct first in its own. Errors name the file.
typedef struct wp_source wp_source;
struct wp_source {
    // Reads at least one byte, and up to `capacity`. `*count` is 0 only at the end.
    bool (*read)(wp_source *source, void *data, size_t capacity, size_t *count, wp_error *error);
    void (*close)(wp_source *source);
    const char *name; // For messages.
    int64_t size;     // In bytes, or -1 if it is not known, as for a pipe.
};

// Reads until `capacity` bytes have come or the source ends.
bool wp_source_fill(wp_source *source, void *data, size_t capacity, size_t *count, wp_error *error);

// Appends all that is left to `content`. More than 1 GiB is refused.
bool wp_source_read_rest(wp_source *source, wp_buffer *content, wp_error *error);

enum { WP_MAX_PEEK = 16 };

// Gives the next `size` bytes, at most WP_MAX_PEEK, or all that are left, without using them up. It
// replaces `*source`, which holds `start`, and which the caller still has to close after a failure.
bool wp_source_peek(wp_source **source, size_t size, wp_text *start, wp_error *error);

// A file in the making, which nobody sees under its name until it is published. Standard output,
// pipes and devices are the exception: they get each byte as it comes. Sinks do not buffer, so
// write large blocks. Any number may be open, whatever the limit on open files.
typedef struct wp_sink wp_sink;
struct wp_sink {
    // Appends. Threads may write to different sinks at once.
    bool (*write)(wp_sink *sink, const void *data, size_t size, wp_error *error);
    // Writes at any offset, from any number of threads, without moving the place where `write`
    // goes on. It may be NULL, unless the sink is from wp_storage_create_seekable.
    bool (*write_at)(wp_sink *sink, uint64_t offset, const void *data, size_t size,
                     wp_error *error);
    // Ends the writing, so that whatever can fail for lack of space fails here.
    bool (*finish)(wp_sink *sink, wp_error *error);
    // Gives the finished file its name, in place of any earlier one.
    bool (*publish)(wp_sink *sink, wp_error *error);
    // Frees the sink, and discards the file unless it was published.
    void (*close)(wp_sink *sink);
    const char *name;
    // Reads back what was written, before `finish`. It is NULL if `write_at` is.
    bool (*read_at)(wp_sink *sink, uint64_t offset, void *data, size_t size, wp_error *error);
    bool is_stream; // A reader sees each write at once, and not when the file is published.
};

// It accepts NULL.
static inline void wp_sink_close(wp_sink *sink)
{
    if (sink != NULL) {
        sink->close(sink);
    }
}

// What one job shares between its paths, such as a token for the bucket. Threads may share it.
typedef struct wp_storage wp_storage;

bool wp_storage_new(wp_storage **storage, wp_error *error);
void wp_storage_free(wp_storage *storage);

// While storage waits, for the network, a pipe or a lock, it calls `check` several times a second,
// on whichever thread is waiting. If that returns true, the wait ends in WP_ERROR_CANCELLED.
typedef bool wp_cancel_check(void *context);
void wp_storage_set_cancel_check(wp_storage *storage, wp_cancel_check *check, void *context);

// The project that pays for requests to buckets. The name is borrowed, and may be NULL.
void wp_storage_set_billing_project(wp_storage *storage, const char *project);

// Appends an access token from Application Default Credentials, on any thread. It fails with
// WP_ERROR_UNSUPPORTED if the library is not installed, and else leaves its words in `complaint`.
typedef bool wp_token_library(wp_buffer *token, wp_buffer *complaint, wp_error *error);

// For a program that has Google's library, as Python may. Like those credentials, it holds for the
// whole process.
void wp_storage_set_token_library(wp_token_library *library);

// Whether the path starts with a scheme, such as gs://.
bool wp_storage_is_remote(const char *path);

// "-" is standard input, and standard output. Close sources and sinks before freeing the storage.
bool wp_storage_open(wp_storage *storage, const char *path, wp_source **source, wp_error *error);
bool wp_storage_create(wp_storage *storage, const char *path, wp_sink **sink, wp_error *error);

// For a file whose header is known only at the end. A bucket or a pipe cannot seek, so what is
// meant for one waits in a scratch file until `finish`.
bool wp_storage_create_seekable(wp_storage *storage, const char *path, wp_sink **sink,
                                wp_error *error);

// Appends a whole file to `content`. It fails with WP_ERROR_NOT_FOUND for a folder or no file,
// and so, but with EACCES, where a bucket will not say whether the file is there.
bool wp_storage_read(wp_storage *storage, const char *path, wp_buffer *content, wp_error *error);

// Brings a model into the Hugging Face cache. `error` says why it was not found there, and a
// failure adds to that.
typedef bool wp_model_downloader(const char *id, wp_error *error);

// For the whole process, before any storage is in use. Without one, nothing is downloaded.
void wp_storage_set_model_downloader(wp_model_downloader *downloader);

// As wp_model_files_find, for any path.
struct wp_model_files;
bool wp_storage_find_model(wp_storage *storage, const char *name, struct wp_model_files *files,
                           wp_error *error);

// Appends the files that a path, a folder or a glob (pattern.h) names, sorted. That there is none
// is an error. A file whose name is the pattern itself, such as "data[1].csv", is the only match.
bool wp_storage_expand(wp_storage *storage, const char *pattern, wp_strings *paths,
                       wp_error *error);

// Appends the names, sorted and without the folder, of its files that start with `prefix`.
bool wp_storage_list(wp_storage *storage, const char *folder, const char *prefix, wp_strings *names,
                     wp_error *error);

typedef enum wp_likeness {
    WP_FILE_VACANT, // There is nothing to lose: no file, an empty one, a pipe or a device.
    WP_FILE_MATCHES,
    WP_FILE_DIFFERS,
} wp_likeness;

// Compares a file with a size and, unless that is NULL, a CRC32C. A bucket knows both, and a local
// file is read only for its checksum.
bool wp_storage_compare(wp_storage *storage, const char *path, uint64_t size,
                        const uint32_t *crc32c, wp_likeness *likeness, wp_error *error);

// A file that is already gone is no error. Nor is a folder that already exists.
bool wp_storage_remove(wp_storage *storage, const char *path, wp_error *error);
bool wp_storage_make_folder(wp_storage *storage, const char *folder, wp_error *error);

// Makes nothing, but fails for a missing folder whose nearest parent cannot be written.
bool wp_storage_find_folder(const char *folder, bool *is_missing, wp_error *error);

// Keeps other runs from publishing into a folder, after waiting for any that is doing so. Hold it
// from removing the old manifest to publishing the new one. It ends with the process, however that
// ends. In a bucket, and on a file system without locks, it does nothing.
typedef struct wp_folder_lock {
    int descriptor;
} wp_folder_lock;

bool wp_storage_lock(wp_storage *storage, const char *folder, wp_folder_lock *lock,
                     wp_error *error);
void wp_storage_unlock(wp_folder_lock *lock);

// ---- A bucket has these in place of a lock. For local files they do nothing.

// Notes the folder's files that start with `prefix`, unless it has already, and checks that they
// may be replaced. From then on, to publish or remove one fails if another run has changed it.
bool wp_storage_watch(wp_storage *storage, const char *folder, const char *prefix, wp_error *error);

// Fails if another run has changed a watched file.
bool wp_storage_confirm(wp_storage *storage, const char *path, wp_error *error);

// Whether anything has failed for that reason.
bool wp_storage_is_overtaken(const wp_storage *storage);

// Tries to remove a file that this job published, if it replaced none and is still the job's.
void wp_storage_withdraw(wp_storage *storage, const char *path);

// Whether both paths name one regular file, through links too.
bool wp_storage_same_file(const char *left, const char *right);

#endif
