#include "input/transcoder.h"

#include "base/text.h"
#include "input/names.h"

#include <errno.h>
#include <iconv.h>
#include <stdlib.h>

enum { READ_SIZE = 64 << 10 };

typedef struct transcoder {
    wp_source source;
    wp_source *inner;
    iconv_t converter;
    wp_buffer encoded; // Waiting for the converter, from `used` on.
    size_t used;
    bool inner_ended;
    bool ended;
} transcoder;

static bool read_encoded(transcoder *self, wp_error *error)
{
    wp_buffer *encoded = &self->encoded;
    if (!wp_buffer_reserve(encoded, READ_SIZE, error)) {
        return false;
    }
    encoded->length -= self->used;
    memmove(encoded->data, encoded->data + self->used, encoded->length);
    self->used = 0;
    size_t count = 0;
    bool ok =
        self->inner->read(self->inner, encoded->data + encoded->length, READ_SIZE, &count, error);
    encoded->length += ok ? count : 0;
    self->inner_ended = count == 0;
    return ok;
}

static bool read_decoded(wp_source *source, void *data, size_t capacity, size_t *count,
                         wp_error *error)
{
    transcoder *self = (transcoder *)source;
    *count = 0;
    while (*count == 0 && !self->ended) {
        char *in = self->encoded.data + self->used;
        size_t left = self->encoded.length - self->used;
        char *out = data;
        size_t room = capacity;
        // Some converters hold a letter back until the end, in case an accent follows.
        self->ended = self->inner_ended && left == 0;
        size_t result = iconv(self->converter, self->ended ? NULL : &in, &left, &out, &room);
        int fault = result == (size_t)-1 ? errno : 0;
        self->used = self->encoded.length - left;
        *count = capacity - room;
        if (*count > 0 || self->ended) {
            break;
        }
        if (fault == EILSEQ || (fault != 0 && self->inner_ended)) {
            out[(*count)++] = '\xFF';
            self->ended = true;
        } else if (!self->inner_ended && !read_encoded(self, error)) {
            return false;
        }
    }
    return true;
}

static void close_transcoder(wp_source *source)
{
    transcoder *self = (transcoder *)source;
    self->inner->close(self->inner);
    iconv_close(self->converter);
    wp_buffer_free(&self->encoded);
    free(self);
}

// glibc would take these for little-endian, and musl for big-endian.
static bool lacks_byte_order(const char *encoding)
{
    const char *names = "UTF-16,UTF-32,UCS-2,UCS-4,UNICODE";
    for (wp_text name; wp_list_next(&names, &name);) {
        if (wp_names_are_alike(name, wp_text_of(encoding))) {
            return true;
        }
    }
    return false;
}

bool wp_source_transcode(wp_source **source, const char *encoding, wp_text start, bool has_ended,
                         wp_error *error)
{
    const char *name = (*source)->name;
    if (start.length > 0 && lacks_byte_order(encoding)) {
        return wp_fail(error, WP_ERROR_DATA,
                       "%s has no BOM, so --encoding=%s needs the byte order, as in UTF-16LE "
                       "(from Windows) or UTF-16BE",
                       name, encoding);
    }
    iconv_t converter = iconv_open("UTF-8", encoding);
    if ((intptr_t)converter == -1) {
        return errno != EINVAL ? wp_fail_memory(error)
                               : wp_fail(error, WP_ERROR_ARGUMENT,
                                         "--encoding: this system has no encoding named \"%s\"; "
                                         "`iconv -l` lists those that it has",
                                         encoding);
    }
    transcoder *self = malloc(sizeof *self);
    if (self == NULL) {
        iconv_close(converter);
        return wp_fail_memory(error);
    }
    *self = (transcoder){
        .source = {read_decoded, close_transcoder, name, -1},
        .inner = *source,
        .converter = converter,
        .inner_ended = has_ended,
    };
    *source = &self->source;
    return wp_buffer_reserve(&self->encoded, READ_SIZE, error) &&
           wp_buffer_append(&self->encoded, start.data, start.length, error);
}
