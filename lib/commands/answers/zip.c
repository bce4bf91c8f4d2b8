#include "commands/answers/zip.h"

#include "base/text.h"
#include "storage/compression.h"

#include <stdlib.h>

// A member's local header. Its name and its extra fields follow, and then its data.
enum {
    FLAGS_AT = 6,
    METHOD_AT = 8,
    CRC_AT = 14,
    STORED_SIZE_AT = 18,
    SIZE_AT = 22,
    NAME_SIZE_AT = 26,
    EXTRA_SIZE_AT = 28,
    HEADER_SIZE = 30,
};

enum {
    ENCRYPTED = 1 << 0,
    SIZES_FOLLOW_DATA = 1 << 3,
    STORED = 0,
    DEFLATED = 8,
    ZIP64_FIELD = 1,
    MAGIC_SIZE = 4,
};

// Deflated data gets gzip's header and trailer around it, so that gzip's reader can inflate it and
// check its CRC.
typedef struct member {
    wp_source source;
    wp_source *archive;
    wp_text before;
    uint64_t left; // Bytes of data.
    wp_text after;
} member;

bool wp_zip_has_magic(wp_text start)
{
    return wp_text_starts_with(start, wp_text_of("PK"));
}

static uint64_t little_endian(const char *bytes, size_t size)
{
    uint64_t number = 0;
    memcpy(&number, bytes, size);
    return number;
}

static bool read_exactly(wp_source *archive, void *data, size_t size, wp_error *error)
{
    size_t count = 0;
    return wp_source_fill(archive, data, size, &count, error) &&
           (count == size || wp_fail(error, WP_ERROR_DATA, "%s is cut short", archive->name));
}

static bool read_member(wp_source *source, void *data, size_t capacity, size_t *count,
                        wp_error *error)
{
    member *self = (member *)source;
    if (self->before.length == 0 && self->left > 0) {
        *count = self->left < capacity ? (size_t)self->left : capacity;
        self->left -= *count;
        return read_exactly(self->archive, data, *count, error);
    }
    wp_text *frame = self->before.length > 0 ? &self->before : &self->after;
    *count = wp_min(frame->length, capacity);
    if (*count > 0) {
        memcpy(data, frame->data, *count);
        *frame = wp_text_slice(*frame, *count, frame->length);
    }
    return true;
}

static void leave_open(wp_source *source)
{
    (void)source;
}

static bool skip_rest(wp_source *source, wp_error *error)
{
    char ignored[4096];
    bool ok = true;
    for (size_t count = 1; ok && count > 0;) {
        ok = source->read(source, ignored, sizeof ignored, &count, error);
    }
    return ok;
}

// An extra field is its kind, its size and its data. That of Zip64 starts with both sizes.
static void read_large_sizes(wp_text extra, uint64_t *size, uint64_t *stored_size)
{
    enum { FIELD_HEADER = 4, BOTH_SIZES = 16 };
    for (size_t at = 0; at + FIELD_HEADER + BOTH_SIZES <= extra.length;
         at += FIELD_HEADER + (size_t)little_endian(extra.data + at + 2, 2)) {
        if (little_endian(extra.data + at, 2) == ZIP64_FIELD) {
            *size = little_endian(extra.data + at + FIELD_HEADER, 8);
            *stored_size = little_endian(extra.data + at + FIELD_HEADER + 8, 8);
        }
    }
}

typedef struct visiting {
    wp_source *archive;
    wp_zip_visitor *visit;
    void *context;
    char header[HEADER_SIZE];
    char name[UINT16_MAX];
    char extra[UINT16_MAX];
} visiting;

static bool visit_member(visiting *self, wp_error *error)
{
    static const char gzip_header[] = {0x1F, (char)0x8B, DEFLATED, 0, 0, 0, 0, 0, 0, 0};
    wp_source *archive = self->archive;
    const char *header = self->header;
    uint64_t method = little_endian(header + METHOD_AT, 2);
    if ((little_endian(header + FLAGS_AT, 2) & (ENCRYPTED | SIZES_FOLLOW_DATA)) != 0 ||
        (method != STORED && method != DEFLATED)) {
        return wp_fail(error, WP_ERROR_UNSUPPORTED,
                       "%s is a zip archive of another kind, as from torch.save: use numpy.savez, "
                       "on a local file",
                       archive->name);
    }
    wp_text name = {self->name, (size_t)little_endian(header + NAME_SIZE_AT, 2)};
    wp_text extra = {self->extra, (size_t)little_endian(header + EXTRA_SIZE_AT, 2)};
    if (!read_exactly(archive, self->name, name.length, error) ||
        !read_exactly(archive, self->extra, extra.length, error)) {
        return false;
    }
    member data = {
        .source = {.read = read_member, .close = leave_open, .name = archive->name, .size = -1},
        .archive = archive,
        .left = little_endian(header + STORED_SIZE_AT, 4),
    };
    uint64_t size = little_endian(header + SIZE_AT, 4);
    read_large_sizes(extra, &size, &data.left);
    uint32_t gzip_trailer[] = {(uint32_t)little_endian(header + CRC_AT, 4), (uint32_t)size};
    if (method == DEFLATED) {
        data.before = (wp_text){gzip_header, sizeof gzip_header};
        data.after = (wp_text){(const char *)gzip_trailer, sizeof gzip_trailer};
    }
    wp_source *content = &data.source;
    bool ok = (method == STORED || wp_source_inflate(&content, WP_COMPRESSION_GZIP, error)) &&
              self->visit(self->context, name, content, error) && skip_rest(content, error);
    content->close(content);
    return ok;
}

bool wp_zip_visit(wp_source *archive, wp_zip_visitor *visit, void *context, wp_error *error)
{
    visiting *self = calloc(1, sizeof *self);
    if (self == NULL) {
        return wp_fail_memory(error);
    }
    self->archive = archive;
    self->visit = visit;
    self->context = context;
    // The archive's directory, which has another magic, follows the last member.
    bool ok = read_exactly(archive, self->header, MAGIC_SIZE, error);
    while (ok && memcmp(self->header, "PK\3\4", MAGIC_SIZE) == 0) {
        ok = read_exactly(archive, self->header + MAGIC_SIZE, HEADER_SIZE - MAGIC_SIZE, error) &&
             visit_member(self, error) && read_exactly(archive, self->header, MAGIC_SIZE, error);
    }
    free(self);
    return ok;
}
