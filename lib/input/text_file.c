// Stored bytes pass through gzip and iconv where they need to, and what comes out is checked.
#include "input/text_file.h"

#include "base/place.h"
#include "base/text.h"
#include "input/encoding.h"
#include "input/signatures.h"
#include "input/transcoder.h"
#include "input/valid_utf8.h"
#include "storage/compression.h"
#include "storage/scratch.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <strings.h>

enum {
    READ_SIZE = 64 << 10,
    SMALL_READ = 4 << 10,     // Anything less is served from the buffer, to save system calls.
    LOOKAHEAD_SIZE = 1 << 20, // From the first invalid byte on, in a file that is read once.
};

// One reading from the first byte.
typedef struct pass {
    wp_source counted; // Reads `stored`, and counts its bytes.
    wp_source *stored;
    wp_source *inflated; // NULL until the pass begins.
    bool ended;
    wp_transcoder transcoder; // Not opened for UTF-8.
    wp_buffer decoded;        // Waiting for the caller, from `used` on.
    size_t used;
    size_t valid; // So many bytes from there are checked.
    wp_byte_counts counts;
    wp_text_file_status status;
} pass;

struct wp_text_file {
    wp_source source;
    wp_byte_stream stream;
    wp_storage *storage; // With `path`, if the stream is not the host's.
    const char *path;
    wp_text_file_options options;
    wp_scratch *copy;     // Of a pipe.
    const char *encoding; // NULL until it is known.
    bool is_valid_utf8;   // A whole pass has shown it, so later ones need not check.
    bool has_nul;
    wp_place place; // Of the first invalid byte, if that made it choose the encoding.
    pass pass;
    wp_error warning;
};

static wp_text unread(const pass *self)
{
    return wp_text_slice(wp_buffer_text(&self->decoded), self->used, self->decoded.length);
}

static void drop_front(wp_buffer *buffer, size_t count)
{
    if (count > 0) {
        buffer->length -= count;
        memmove(buffer->data, buffer->data + count, buffer->length);
    }
}

static bool is_converting(const pass *self)
{
    return self->transcoder.converter != NULL;
}

static bool convert(pass *self, wp_error *error)
{
    return wp_transcode(&self->transcoder, self->ended, &self->decoded, &self->status.dropped_bytes,
                        error);
}

static bool read_more(pass *self, wp_error *error)
{
    drop_front(&self->decoded, self->used);
    self->used = 0;
    wp_buffer *into = is_converting(self) ? &self->transcoder.encoded : &self->decoded;
    size_t count = 0;
    if (!wp_buffer_reserve(into, READ_SIZE, error) ||
        !self->inflated->read(self->inflated, into->data + into->length, READ_SIZE, &count,
                              error)) {
        return false;
    }
    into->length += count;
    self->ended = count == 0;
    return !is_converting(self) || convert(self, error);
}

static bool starts_like_json(wp_text text)
{
    wp_text start = wp_text_strip(text);
    return start.length > 0 && (start.data[0] == '{' || start.data[0] == '[');
}

// Sends all that is unread through iconv, if the encoding needs it.
static bool start_converting(wp_text_file *file, wp_error *error)
{
    pass *self = &file->pass;
    if (file->encoding == NULL || strcasecmp(file->encoding, WP_UTF_8) == 0) {
        return true;
    }
    self->transcoder = (wp_transcoder){
        .is_strict = file->options.strict,
        .has_backslashes = file->options.has_backslashes || starts_like_json(unread(self)),
    };
    if (!wp_transcoder_open(&self->transcoder, file->encoding)) {
        return errno == EINVAL && file->encoding == file->options.encoding
                   ? wp_fail(error, WP_ERROR_ARGUMENT,
                             "--encoding: this system has no encoding named \"%s\"; `iconv -l` "
                             "lists those that it has",
                             file->encoding)
                   : wp_fail(error, WP_ERROR_UNSUPPORTED,
                             "%s is in %s, for which iconv has no module, or no memory",
                             file->source.name, file->encoding);
    }
    drop_front(&self->decoded, self->used);
    self->transcoder.encoded = self->decoded;
    self->decoded = (wp_buffer){0};
    self->used = 0;
    return convert(self, error);
}

// It stops at a line's end, since the text may be a short line that somebody typed.
static bool read_start(pass *self, wp_error *error)
{
    const wp_buffer *start = &self->decoded;
    while (start->length < WP_SIGNATURE_SIZE && !self->ended &&
           (start->length == 0 || memchr(start->data, '\n', start->length) == NULL)) {
        if (!read_more(self, error)) {
            return false;
        }
    }
    return wp_refuse_binary(self->counted.name, unread(self), error);
}

static bool read_counted(wp_source *source, void *data, size_t capacity, size_t *count,
                         wp_error *error)
{
    pass *self = (pass *)source;
    bool ok = self->stored->read(self->stored, data, capacity, count, error);
    self->status.bytes_read += ok ? *count : 0;
    return ok;
}

static void close_counted(wp_source *source)
{
    wp_source *stored = ((pass *)source)->stored;
    stored->close(stored);
}

static bool open_stored(wp_text_file *file, wp_source **stored, wp_error *error)
{
    if (file->copy == NULL) {
        if (!file->stream.open(file->stream.context, stored, error)) {
            return false;
        }
        // Standard input cannot be opened afresh even if it is a file.
        bool is_pipe = file->path != NULL && ((*stored)->size < 0 || strcmp(file->path, "-") == 0);
        if (!is_pipe || !file->options.rewindable) {
            return true;
        }
        bool ok =
            wp_scratch_new(&file->copy, error) && wp_scratch_spool(file->copy, *stored, error);
        (*stored)->close(*stored);
        if (!ok) {
            return false;
        }
    }
    return wp_scratch_open(file->copy, file->source.name, stored, error);
}

static bool begin_pass(wp_text_file *file, wp_error *error)
{
    pass *self = &file->pass;
    if (!open_stored(file, &self->stored, error)) {
        return false;
    }
    self->status.size = self->stored->size > 0 ? (uint64_t)self->stored->size : 0;
    self->counted = (wp_source){read_counted, close_counted, file->source.name, self->stored->size};
    self->inflated = &self->counted;
    self->counts.place = wp_place_start(file->source.name);
    if (!wp_source_inflate_if_gzip(&self->inflated, error) || !read_start(self, error)) {
        return false;
    }
    self->used = wp_read_bom(unread(self), &file->encoding);
    return start_converting(file, error);
}

void wp_text_file_rewind(wp_text_file *file)
{
    pass *self = &file->pass;
    if (self->inflated != NULL) {
        self->inflated->close(self->inflated);
    }
    wp_transcoder_free(&self->transcoder);
    wp_buffer_free(&self->decoded);
    *self = (pass){0};
}

// For a file that is read once, from its first invalid byte on.
static bool count_ahead(pass *self, wp_error *error)
{
    while (unread(self).length < LOOKAHEAD_SIZE && !self->ended) {
        if (!read_more(self, error)) {
            return false;
        }
    }
    size_t length = wp_min(unread(self).length, LOOKAHEAD_SIZE);
    wp_byte_counts_add(&self->counts, wp_text_slice(unread(self), 0, length),
                       length < LOOKAHEAD_SIZE);
    return true;
}

// This is done once, for all passes.
static bool choose_encoding(wp_text_file *file, wp_error *error)
{
    const wp_byte_counts *counts = &file->pass.counts;
    file->is_valid_utf8 = counts->invalid == 0;
    file->place = file->is_valid_utf8 ? file->place : counts->place;
    return wp_guess_encoding(counts, &file->encoding, error);
}

static bool only_counts(const wp_text_file *file)
{
    return file->encoding == NULL && file->options.rewindable && !file->options.strict;
}

// How much of the text's start can be passed on.
static size_t check_encoding(wp_text_file *file, wp_text text)
{
    if (only_counts(file)) {
        return wp_byte_counts_add(&file->pass.counts, text, file->pass.ended);
    }
    text.length = file->is_valid_utf8 ? text.length : wp_utf8_valid_length(text);
    if (file->options.strict || file->encoding == NULL) {
        wp_byte_counts_add_valid(&file->pass.counts, text);
    }
    return text.length;
}

static size_t check(wp_text_file *file, wp_text text)
{
    size_t length = check_encoding(file, text);
    if (length > 0 && !file->is_valid_utf8 && !file->has_nul) {
        file->has_nul = memchr(text.data, '\0', length) != NULL;
    }
    return length;
}

// Finds the next valid bytes, or else takes one step towards them.
static bool advance(wp_text_file *file, wp_error *error)
{
    pass *self = &file->pass;
    wp_text text = unread(self);
    self->valid = check(file, text);
    if (self->valid > 0) {
        return true;
    }
    if (text.length < WP_UTF8_MAX_SIZE && !self->ended) {
        return read_more(self, error);
    }
    if (file->options.strict) {
        return wp_fail_in(error, self->counts.place, WP_ERROR_DATA, "this is not %s",
                          file->encoding != NULL ? file->encoding
                                                 : "UTF-8; if it is text, give --encoding");
    }
    if (file->encoding == NULL) {
        return count_ahead(self, error) && choose_encoding(file, error) &&
               start_converting(file, error);
    }
    self->used++;
    self->status.dropped_bytes++;
    return true;
}

// The usual way: straight into the caller's memory, holding back what is not yet valid.
static bool read_in_place(wp_text_file *file, char *data, size_t capacity, size_t *count,
                          wp_error *error)
{
    pass *self = &file->pass;
    size_t length = 0;
    if (!self->inflated->read(self->inflated, data, capacity, &length, error)) {
        return false;
    }
    *count = check(file, (wp_text){data, length});
    self->ended = length == 0;
    self->used = self->decoded.length = 0;
    return wp_buffer_append(&self->decoded, data + *count, length - *count, error);
}

static bool read_text(wp_source *source, void *data, size_t capacity, size_t *count,
                      wp_error *error)
{
    wp_text_file *file = (wp_text_file *)source;
    pass *self = &file->pass;
    if (self->inflated == NULL && !begin_pass(file, error)) {
        return false;
    }
    if (!is_converting(self) && unread(self).length == 0 && !self->ended &&
        capacity >= SMALL_READ) {
        bool ok = read_in_place(file, data, capacity, count, error);
        if (!ok || *count > 0) {
            return ok;
        }
    }
    while (self->valid == 0 && !(self->ended && unread(self).length == 0)) {
        if (!advance(file, error)) {
            return false;
        }
    }
    *count = wp_min(self->valid, capacity);
    if (*count > 0) {
        memcpy(data, unread(self).data, *count);
        self->used += *count;
        self->valid -= *count;
    }
    return true;
}

bool wp_text_file_choose_encoding(wp_text_file *file, wp_error *error)
{
    char skipped[READ_SIZE / 2];
    bool ok = true;
    for (size_t count = 1; ok && only_counts(file);) {
        ok = count > 0 ? read_text(&file->source, skipped, sizeof skipped, &count, error)
                       : choose_encoding(file, error);
    }
    wp_text_file_rewind(file);
    return ok;
}

bool wp_text_file_has_changed(const wp_text_file *file)
{
    return file->place.name != NULL;
}

void wp_text_file_close(wp_text_file *file)
{
    if (file != NULL) {
        wp_text_file_rewind(file);
        wp_scratch_free(file->copy);
        free(file);
    }
}

static void close_text(wp_source *source)
{
    wp_text_file_close((wp_text_file *)source);
}

static bool open_path(void *context, wp_source **source, wp_error *error)
{
    const wp_text_file *file = context;
    return wp_storage_open(file->storage, file->path, source, error);
}

// Takes a file that has only its options, and its stream or its path.
static bool open_file(wp_text_file given, wp_text_file **file, wp_error *error)
{
    *file = malloc(sizeof **file);
    if (*file == NULL) {
        return wp_fail_memory(error);
    }
    given.source = (wp_source){read_text, close_text, given.stream.name, -1};
    given.stream.context = given.path != NULL ? *file : given.stream.context;
    given.encoding = given.options.encoding;
    **file = given;
    if (!begin_pass(*file, error)) {
        wp_text_file_close(*file);
        *file = NULL;
    }
    return *file != NULL;
}

bool wp_text_file_open(wp_storage *storage, const char *path, const wp_text_file_options *options,
                       wp_text_file **file, wp_error *error)
{
    wp_byte_stream stream = {strcmp(path, "-") == 0 ? "standard input" : path, open_path, NULL};
    return open_file(
        (wp_text_file){.stream = stream, .storage = storage, .path = path, .options = *options},
        file, error);
}

bool wp_text_file_open_stream(const wp_byte_stream *stream, const wp_text_file_options *options,
                              wp_text_file **file, wp_error *error)
{
    return open_file((wp_text_file){.stream = *stream, .options = *options}, file, error);
}

static bool take_source(void *context, wp_source **source, wp_error *error)
{
    (void)error;
    wp_source **held = context;
    *source = *held;
    *held = NULL;
    return true;
}

bool wp_text_file_wrap(wp_source *source, const char *encoding, wp_text_file **file,
                       wp_error *error)
{
    wp_byte_stream stream = {source->name, take_source, &source};
    bool ok = wp_text_file_open_stream(&stream, &(wp_text_file_options){.encoding = encoding}, file,
                                       error);
    if (source != NULL) {
        source->close(source);
    }
    return ok;
}

wp_source *wp_text_file_source(wp_text_file *file)
{
    return &file->source;
}

wp_text_file_status wp_text_file_status_of(const wp_text_file *file)
{
    return file->pass.status;
}

const char *wp_text_file_warning(wp_text_file *file)
{
    wp_error *warning = &file->warning;
    uint64_t dropped = file->pass.status.dropped_bytes;
    const char *bytes_are = dropped == 1 ? "byte that is" : "bytes that are";
    if (file->has_nul) {
        wp_error_set(warning, WP_OK, 0,
                     "the text holds NUL bytes, and is read as %s; if it is UTF-16 without a BOM, "
                     "give --encoding=UTF-16LE or UTF-16BE",
                     file->encoding != NULL ? file->encoding : WP_UTF_8);
        if (dropped > 0) {
            wp_error_prefix(warning, "dropped %" PRIu64 " %s not valid", dropped, bytes_are);
        }
    } else if (file->encoding == WP_WINDOWS_1252) {
        wp_error_set(warning, WP_OK, 0,
                     "not UTF-8, so the text is read as Windows-1252; --encoding names another");
        if (dropped > 0) {
            wp_error_prefix(warning, "dropped %" PRIu64 " %s undefined", dropped, bytes_are);
        }
    } else if (dropped > 0) {
        wp_error_set(warning, WP_OK, 0, "dropped %" PRIu64 " %s not %s", dropped, bytes_are,
                     file->encoding);
    } else {
        return NULL;
    }
    if (file->place.name != NULL) {
        wp_error_locate(warning, file->place);
    } else {
        wp_error_prefix(warning, "%s", file->source.name);
    }
    return warning->message;
}
