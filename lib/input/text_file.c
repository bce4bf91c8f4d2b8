// Stored bytes pass through gzip and iconv where they need to, and what comes out is checked.
#include "input/text_file.h"

#include "base/bytes.h"
#include "base/place.h"
#include "base/text.h"
#include "base/valid_utf8.h"
#include "input/reread.h"
#include "input/signatures.h"
#include "input/transcoder.h"
#include "storage/compression.h"
#include "storage/scratch.h"

#include <stdlib.h>
#include <strings.h>

enum { SMALL_READ = 4 << 10 }; // Anything less is served from the buffer, to save system calls.

// One reading from the first byte.
typedef struct pass {
    wp_source counted; // Reads `stored`, and counts its bytes.
    wp_source *stored;
    wp_reread *reread;  // NULL for a pipe's copy, which cannot change.
    wp_source *decoded; // The last of the filters on `counted`. NULL until the pass begins.
    bool ended;
    wp_buffer ahead; // Read but not yet handed over, from `used` on.
    size_t used;
    size_t valid;   // So many bytes from there are checked.
    wp_place place; // Of the byte at `used`, while the file needs checking.
    wp_text_file_status status;
} pass;

struct wp_text_file {
    wp_source source;
    wp_byte_stream stream;
    wp_storage *storage; // With `path`, if the stream is not the host's.
    const char *path;
    const char *encoding; // NULL if neither the caller nor a BOM has named one.
    wp_scratch *copy;     // The text of a pipe.
    bool is_checked;      // A whole pass has found no fault, so later ones need not look.
    bool ends_lines_in_cr;
    wp_reread reread;
    pass pass;
};

static wp_text unread(const pass *self)
{
    return wp_text_slice(wp_buffer_text(&self->ahead), self->used, self->ahead.length);
}

static bool has_byte(wp_text text, char byte)
{
    return text.length > 0 && memchr(text.data, byte, text.length) != NULL;
}

static bool read_more(pass *self, wp_error *error)
{
    wp_buffer *ahead = &self->ahead;
    if (self->used > 0) {
        ahead->length -= self->used;
        memmove(ahead->data, ahead->data + self->used, ahead->length);
        self->used = 0;
    }
    size_t count = 0;
    if (!wp_buffer_reserve(ahead, WP_TABLE_SAMPLE_SIZE, error) ||
        !self->decoded->read(self->decoded, ahead->data + ahead->length, WP_TABLE_SAMPLE_SIZE,
                             &count, error)) {
        return false;
    }
    ahead->length += count;
    self->ended = count == 0;
    return true;
}

static wp_text sample(const pass *self)
{
    wp_text text = unread(self);
    return wp_text_slice(text, 0, wp_min(text.length, WP_TABLE_SAMPLE_SIZE));
}

// Unless it `waits`, it stops at a line's end, since somebody may be typing.
static bool read_sample(pass *self, bool waits, wp_error *error)
{
    for (size_t seen = 0; !self->ended && sample(self).length < WP_TABLE_SAMPLE_SIZE;) {
        wp_text text = sample(self);
        if (!waits && has_byte(wp_text_slice(text, seen, text.length), '\n')) {
            break;
        }
        seen = text.length;
        if (!read_more(self, error)) {
            return false;
        }
    }
    return true;
}

// ---- Beginning a pass

static bool read_counted(wp_source *source, void *data, size_t capacity, size_t *count,
                         wp_error *error)
{
    pass *self = (pass *)source;
    if (!self->stored->read(self->stored, data, capacity, count, error)) {
        return false;
    }
    uint64_t offset = self->status.bytes_read;
    self->status.bytes_read += *count;
    return self->reread == NULL ||
           wp_reread_check(self->reread, self->stored, offset, (wp_text){data, *count}, error);
}

static void close_counted(wp_source *source)
{
    wp_source *stored = ((pass *)source)->stored;
    stored->close(stored);
}

// Returns the size of the BOM that the text starts with, or 0. Only a BOM sets `*encoding`.
static size_t read_bom(wp_text start, const char **encoding)
{
    static const struct {
        wp_text bytes;
        const char *encoding;
    } boms[] = {
        {{"\xEF\xBB\xBF", 3}, "UTF-8"},    {{"\xFF\xFE\0\0", 4}, "UTF-32LE"},
        {{"\xFF\xFE", 2}, "UTF-16LE"},     {{"\xFE\xFF", 2}, "UTF-16BE"},
        {{"\0\0\xFE\xFF", 4}, "UTF-32BE"},
    };
    for (size_t i = 0; i < WP_COUNT_OF(boms); i++) {
        if (wp_text_starts_with(start, boms[i].bytes)) {
            *encoding = boms[i].encoding;
            return boms[i].bytes.length;
        }
    }
    return 0;
}

static bool is_beside_nul(wp_text text, const char *at)
{
    return at != NULL && ((at > text.data && at[-1] == '\0') ||
                          (at + 1 < text.data + text.length && at[1] == '\0'));
}

// UTF-16 is often valid as UTF-8. It shows in its line ends, or in that every other byte is NUL or,
// in an alphabet such as Cyrillic, another control character.
static bool looks_like_utf16(wp_text start)
{
    size_t nuls = wp_count_bytes(start.data, start.length, 0xFF, 0);
    if (nuls == 0) {
        return false;
    }
    size_t controls = wp_count_bytes(start.data, start.length, 0xE0, 0);
    return (nuls > 1 && 5 * controls > 2 * start.length) ||
           (is_beside_nul(start, memchr(start.data, '\n', start.length)) &&
            is_beside_nul(start, memrchr(start.data, '\n', start.length)));
}

static bool start_decoding(wp_text_file *file, wp_error *error)
{
    pass *self = &file->pass;
    const char *name = file->source.name;
    if (!wp_source_inflate_if_gzip(&self->decoded, error) || !read_sample(self, false, error) ||
        !wp_refuse_binary(name, unread(self), error)) {
        return false;
    }
    self->used = read_bom(unread(self), &file->encoding);
    if (file->encoding == NULL && looks_like_utf16(sample(self))) {
        return wp_fail(error, WP_ERROR_DATA,
                       "%s has NUL bytes, as UTF-16 without a BOM does; give "
                       "--encoding=UTF-16LE, UTF-16BE or UTF-8",
                       name);
    }
    if (file->encoding == NULL || strcasecmp(file->encoding, "UTF-8") == 0) {
        return true;
    }
    if (!wp_source_transcode(&self->decoded, file->encoding, unread(self), self->ended, error)) {
        return false;
    }
    self->used = self->ahead.length = 0;
    self->ended = false;
    return read_sample(self, false, error);
}

static bool begin_pass(wp_text_file *file, wp_error *error)
{
    pass *self = &file->pass;
    const char *name = file->source.name;
    bool is_open = file->copy != NULL
                       ? wp_scratch_open(file->copy, name, &self->stored, error)
                       : file->stream.open(file->stream.context, &self->stored, error);
    if (!is_open) {
        return false;
    }
    self->status.size = self->stored->size > 0 ? (uint64_t)self->stored->size : 0;
    self->counted = (wp_source){read_counted, close_counted, name, self->stored->size};
    self->reread = file->copy == NULL ? &file->reread : NULL;
    self->decoded = &self->counted;
    self->place = wp_place_start(name);
    return file->copy != NULL || start_decoding(file, error);
}

void wp_text_file_rewind(wp_text_file *file)
{
    pass *self = &file->pass;
    if (self->decoded != NULL) {
        self->decoded->close(self->decoded);
    }
    wp_buffer_free(&self->ahead);
    *self = (pass){0};
}

// ---- Reading

static size_t valid_length(const wp_text_file *file, wp_text text)
{
    return file->is_checked ? text.length : wp_utf8_valid_length(text);
}

static bool fail_invalid(const wp_text_file *file, wp_error *error)
{
    const pass *self = &file->pass;
    if (file->encoding != NULL) {
        return wp_fail_in(error, self->place, WP_ERROR_DATA,
                          "this is not %s; mend the file, or name its encoding with --encoding",
                          file->encoding);
    }
    return wp_fail_in(
        error, self->place, WP_ERROR_DATA,
        "the byte 0x%02X is not UTF-8; name the file's encoding, which from Excel is "
        "likely --encoding=windows-1252, or else one such as CP932, GB18030 or CP1251",
        (uint8_t)unread(self).data[0]);
}

// Leaves no valid bytes only at the end.
static bool find_valid(wp_text_file *file, wp_error *error)
{
    pass *self = &file->pass;
    while ((self->valid = valid_length(file, unread(self))) == 0) {
        if (self->ended && unread(self).length == 0) {
            file->is_checked = true;
            return true;
        }
        if (self->ended || unread(self).length >= WP_UTF8_MAX_SIZE) {
            return fail_invalid(file, error);
        }
        if (!read_more(self, error)) {
            return false;
        }
    }
    return true;
}

// The usual way: straight into the caller's memory, holding back what is not yet valid.
static bool read_in_place(wp_text_file *file, char *data, size_t capacity, size_t *count,
                          wp_error *error)
{
    pass *self = &file->pass;
    size_t length = 0;
    if (!self->decoded->read(self->decoded, data, capacity, &length, error)) {
        return false;
    }
    *count = valid_length(file, (wp_text){data, length});
    self->ended = length == 0;
    self->used = self->ahead.length = 0;
    return wp_buffer_append(&self->ahead, data + *count, length - *count, error);
}

static bool read_buffered(wp_text_file *file, char *data, size_t capacity, size_t *count,
                          wp_error *error)
{
    pass *self = &file->pass;
    if (self->valid == 0 && !find_valid(file, error)) {
        return false;
    }
    *count = wp_min(self->valid, capacity);
    if (*count > 0) {
        memcpy(data, unread(self).data, *count);
        self->used += *count;
        self->valid -= *count;
    }
    return true;
}

// Only the file's start was seen to have no LF, so a later one leaves two readings.
static bool replace_cr(const wp_text_file *file, char *data, size_t count, wp_error *error)
{
    for (size_t i = 0; i < count; i++) {
        if (data[i] == '\n') {
            return wp_fail_in(error, wp_place_after(file->pass.place, (wp_text){data, i}),
                              WP_ERROR_DATA,
                              "here is an LF, but the lines so far end in CR; save the file with "
                              "LF, or for plain text give --input_format=lines");
        }
        if (data[i] == '\r') {
            data[i] = '\n';
        }
    }
    return true;
}

static bool read_text(wp_source *source, void *data, size_t capacity, size_t *count,
                      wp_error *error)
{
    wp_text_file *file = (wp_text_file *)source;
    pass *self = &file->pass;
    *count = 0;
    if (self->decoded == NULL && !begin_pass(file, error)) {
        return false;
    }
    bool is_direct = unread(self).length == 0 && !self->ended && capacity >= SMALL_READ;
    if (is_direct && !read_in_place(file, data, capacity, count, error)) {
        return false;
    }
    if (*count == 0 && !read_buffered(file, data, capacity, count, error)) {
        return false;
    }
    if (file->ends_lines_in_cr && !replace_cr(file, data, *count, error)) {
        return false;
    }
    if (!file->is_checked) {
        self->place = wp_place_after(self->place, (wp_text){data, *count});
    }
    return true;
}

bool wp_text_file_peek(wp_text_file *file, bool waits, wp_text *start, wp_error *error)
{
    pass *self = &file->pass;
    bool ok = (self->decoded != NULL || begin_pass(file, error)) &&
              read_sample(self, waits || self->stored->size >= 0, error);
    *start = sample(self);
    return ok;
}

void wp_text_file_allow_cr_lines(wp_text_file *file)
{
    // The last byte of a long sample may be the first half of a CRLF.
    wp_text start = sample(&file->pass);
    wp_text lines = wp_text_slice(start, 0, wp_min(start.length, WP_TABLE_SAMPLE_SIZE - 1));
    file->ends_lines_in_cr |= !has_byte(start, '\n') && has_byte(lines, '\r');
}

bool wp_text_file_allow_rewind(wp_text_file *file, wp_error *error)
{
    // Standard input cannot be opened afresh even if it is a file.
    const wp_source *stored = file->pass.stored;
    bool is_pipe =
        file->path != NULL && stored != NULL && (stored->size < 0 || strcmp(file->path, "-") == 0);
    if (!is_pipe || file->copy != NULL) {
        return true;
    }
    bool ok =
        wp_scratch_new(&file->copy, error) && wp_scratch_spool(file->copy, &file->source, error);
    file->ends_lines_in_cr = false; // The copy has LF.
    wp_text_file_rewind(file);
    return ok;
}

// ---- Opening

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

// Takes a file that has only its encoding, and its stream or its path.
static bool open_file(wp_text_file given, wp_text_file **file, wp_error *error)
{
    *file = malloc(sizeof **file);
    if (*file == NULL) {
        return wp_fail_memory(error);
    }
    given.source = (wp_source){read_text, close_text, given.stream.name, -1};
    given.stream.context = given.path != NULL ? *file : given.stream.context;
    **file = given;
    if (!begin_pass(*file, error)) {
        wp_text_file_close(*file);
        *file = NULL;
    }
    return *file != NULL;
}

bool wp_text_file_open(wp_storage *storage, const char *path, const char *encoding,
                       wp_text_file **file, wp_error *error)
{
    wp_text_file given = {
        .stream = {.name = strcmp(path, "-") == 0 ? "standard input" : path, .open = open_path},
        .storage = storage,
        .path = path,
        .encoding = encoding,
    };
    return open_file(given, file, error);
}

bool wp_text_file_open_stream(const wp_byte_stream *stream, const char *encoding,
                              wp_text_file **file, wp_error *error)
{
    return open_file((wp_text_file){.stream = *stream, .encoding = encoding}, file, error);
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
    bool ok = wp_text_file_open_stream(&stream, encoding, file, error);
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
