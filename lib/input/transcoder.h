// Turns text of a known encoding into UTF-8, through iconv.
#ifndef WP_INPUT_TRANSCODER_H
#define WP_INPUT_TRANSCODER_H

#include "storage/storage.h"

// Replaces `*source` with a filter that owns it. `start` has been read from it already, and is all
// that there is if it `has_ended`. Invalid input ends the text with a byte that is not UTF-8, so
// that the reader, which knows the place, reports it. Each read needs room for a few characters.
bool wp_source_transcode(wp_source **source, const char *encoding, wp_text start, bool has_ended,
                         wp_error *error);

#endif
