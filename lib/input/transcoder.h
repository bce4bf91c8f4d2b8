// Turns text of a known encoding into UTF-8 through iconv, a piece at a time.
#ifndef WP_INPUT_TRANSCODER_H
#define WP_INPUT_TRANSCODER_H

#include "base/buffer.h"

#include <iconv.h>

// Start from zero, but for the first two fields.
typedef struct wp_transcoder {
    bool is_strict;       // Passes an invalid unit on as a byte that is not UTF-8.
    bool has_backslashes; // They stay, although Shift JIS has a yen sign in their place.
    iconv_t converter;    // NULL until it is opened.
    size_t unit_size;     // What to drop at a time, to stay in step.
    bool restores_ascii;
    wp_buffer encoded; // The caller appends the input here.
} wp_transcoder;

// After a failure, errno is that of iconv_open.
bool wp_transcoder_open(wp_transcoder *transcoder, const char *encoding);
void wp_transcoder_free(wp_transcoder *transcoder);

// Appends to `decoded`, and adds the invalid bytes to `*dropped`. Unless the input `has_ended`,
// the start of a character that the next bytes may complete is left in `encoded`.
bool wp_transcode(wp_transcoder *transcoder, bool has_ended, wp_buffer *decoded, uint64_t *dropped,
                  wp_error *error);

#endif
