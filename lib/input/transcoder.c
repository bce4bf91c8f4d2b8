#include "input/transcoder.h"

#include "base/text.h"

#include <errno.h>

enum { STEP_SIZE = 64 << 10 };

// What Shift JIS and Johab have at the bytes of the backslash and the tilde.
static uint32_t ascii_of(uint32_t code)
{
    enum { YEN = 0xA5, OVERLINE = 0x203E, WON = 0x20A9 };
    return code == YEN || code == WON ? '\\' : code == OVERLINE ? '~' : code;
}

static void restore_ascii(wp_buffer *decoded, size_t start)
{
    wp_text text = wp_buffer_text(decoded);
    decoded->length = start;
    for (size_t at = start; at < text.length;) {
        wp_char next = wp_text_char_at(text, at);
        if (ascii_of(next.code) != next.code) {
            decoded->data[decoded->length++] = (char)ascii_of(next.code);
        } else {
            memmove(decoded->data + decoded->length, text.data + at, next.size);
            decoded->length += next.size;
        }
        at += next.size;
    }
}

// The fewest zero bytes that make a whole character. The converter is left as new.
static size_t unit_size_of(iconv_t converter)
{
    char zeros[sizeof(uint32_t)] = {0};
    size_t size = 1;
    for (; size < sizeof zeros; size *= 2) {
        char decoded[16];
        char *in = zeros;
        char *out = decoded;
        size_t in_left = size;
        size_t out_left = sizeof decoded;
        if (iconv(converter, &in, &in_left, &out, &out_left) != (size_t)-1 || errno != EINVAL) {
            break;
        }
    }
    (void)iconv(converter, NULL, NULL, NULL, NULL);
    return size;
}

// The converter is left as new.
static bool lacks_backslash(iconv_t converter)
{
    char backslash = '\\';
    char decoded[16] = "";
    char *in = &backslash;
    char *out = decoded;
    (void)iconv(converter, &in, &(size_t){1}, &out, &(size_t){sizeof decoded});
    (void)iconv(converter, NULL, NULL, NULL, NULL);
    uint32_t code = wp_utf8_decode(decoded, decoded + sizeof decoded).code;
    return code != '\\' && ascii_of(code) == '\\';
}

bool wp_transcoder_open(wp_transcoder *transcoder, const char *encoding)
{
    iconv_t converter = iconv_open("UTF-8", encoding);
    if ((intptr_t)converter == -1) {
        return false;
    }
    transcoder->converter = converter;
    transcoder->unit_size = unit_size_of(converter);
    transcoder->restores_ascii = transcoder->has_backslashes && lacks_backslash(converter);
    return true;
}

void wp_transcoder_free(wp_transcoder *transcoder)
{
    if (transcoder->converter != NULL) {
        iconv_close(transcoder->converter);
    }
    wp_buffer_free(&transcoder->encoded);
    *transcoder = (wp_transcoder){0};
}

bool wp_transcode(wp_transcoder *transcoder, bool has_ended, wp_buffer *decoded, uint64_t *dropped,
                  wp_error *error)
{
    char *in = transcoder->encoded.data;
    size_t left = transcoder->encoded.length;
    size_t start = decoded->length;
    for (bool done = left == 0 && !has_ended; !done;) {
        if (!wp_buffer_reserve(decoded, STEP_SIZE, error)) {
            return false;
        }
        char *out = decoded->data + decoded->length;
        size_t room = STEP_SIZE;
        bool flushes = left == 0; // Some converters hold a letter back, in case an accent follows.
        size_t result = iconv(transcoder->converter, flushes ? NULL : &in, &left, &out, &room);
        int fault = result == (size_t)-1 ? errno : 0;
        decoded->length += STEP_SIZE - room;
        if (fault == EILSEQ || (fault == EINVAL && has_ended)) {
            size_t invalid = wp_min(transcoder->unit_size, left);
            in += invalid;
            left -= invalid;
            *dropped += invalid;
            if (transcoder->is_strict && !wp_buffer_append(decoded, "\xFF", 1, error)) {
                return false;
            }
        }
        done = has_ended ? flushes : left == 0 || fault == EINVAL;
    }
    if (left > 0) {
        memmove(transcoder->encoded.data, in, left);
    }
    transcoder->encoded.length = left;
    if (transcoder->restores_ascii) {
        restore_ascii(decoded, start);
    }
    return true;
}
