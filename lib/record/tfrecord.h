// TFRecord framing. A file is nothing but records, and each is, in little-endian:
//
//     u64 length | u32 masked CRC of the length | payload | u32 masked CRC of the payload
#ifndef WP_RECORD_TFRECORD_H
#define WP_RECORD_TFRECORD_H

#include "base/error.h"
#include "record/crc32c.h"

enum {
    WP_TFRECORD_HEADER_SIZE = 12,
    WP_TFRECORD_FOOTER_SIZE = 4,
    WP_TFRECORD_OVERHEAD = WP_TFRECORD_HEADER_SIZE + WP_TFRECORD_FOOTER_SIZE,
    WP_TFRECORD_MAX_PAYLOAD = 256 << 20,
};

// Writes the header and the footer around a payload that is already in its place, at
// `record + WP_TFRECORD_HEADER_SIZE`. Returns the end of the record.
char *wp_tfrecord_frame(const wp_crc32c *crc, char *record, size_t payload_size);

// Whether the bytes start with a sound header, whatever length it claims.
bool wp_tfrecord_is_header(const wp_crc32c *crc, wp_text bytes);

// Verifies the record that `*bytes` starts with, and moves past it. If they end before it does,
// the error is WP_ERROR_BUFFER_TOO_SMALL.
bool wp_tfrecord_take(const wp_crc32c *crc, wp_text *bytes, wp_text *payload, wp_error *error);

#endif
