#include "record/tfrecord.h"

#include "base/text.h"

#include <inttypes.h>

enum { LENGTH_SIZE = sizeof(uint64_t) };

// The mask keeps a CRC useful over data that itself holds CRCs.
static uint32_t masked_crc(const wp_crc32c *crc, const char *data, size_t size)
{
    uint32_t value = wp_crc32c_extend(crc, 0, data, size);
    return (value >> 15 | value << 17) + 0xA282EAD8U;
}

static void put_crc_after(const wp_crc32c *crc, char *data, size_t size)
{
    uint32_t value = masked_crc(crc, data, size);
    memcpy(data + size, &value, sizeof value);
}

static bool has_crc_after(const wp_crc32c *crc, const char *data, size_t size)
{
    uint32_t value = masked_crc(crc, data, size);
    return memcmp(data + size, &value, sizeof value) == 0;
}

char *wp_tfrecord_frame(const wp_crc32c *crc, char *record, size_t payload_size)
{
    uint64_t length = payload_size;
    memcpy(record, &length, LENGTH_SIZE);
    put_crc_after(crc, record, LENGTH_SIZE);
    put_crc_after(crc, record + WP_TFRECORD_HEADER_SIZE, payload_size);
    return record + WP_TFRECORD_OVERHEAD + payload_size;
}

bool wp_tfrecord_is_header(const wp_crc32c *crc, wp_text bytes)
{
    return bytes.length >= WP_TFRECORD_HEADER_SIZE && has_crc_after(crc, bytes.data, LENGTH_SIZE);
}

bool wp_tfrecord_take(const wp_crc32c *crc, wp_text *bytes, wp_text *payload, wp_error *error)
{
    if (bytes->length < WP_TFRECORD_HEADER_SIZE) {
        return wp_fail(error, WP_ERROR_BUFFER_TOO_SMALL, "cut short inside the record's header");
    }
    if (!wp_tfrecord_is_header(crc, *bytes)) {
        return wp_fail(error, WP_ERROR_DATA, "the record's length fails its checksum");
    }
    uint64_t length = 0;
    memcpy(&length, bytes->data, LENGTH_SIZE);
    if (length > WP_TFRECORD_MAX_PAYLOAD) {
        return wp_fail(error, WP_ERROR_LIMIT,
                       "the record claims %" PRIu64 " bytes, over the limit of 256 MiB", length);
    }
    size_t size = (size_t)length + WP_TFRECORD_OVERHEAD;
    if (bytes->length < size) {
        return wp_fail(error, WP_ERROR_BUFFER_TOO_SMALL,
                       "cut short after %zu of the record's %zu bytes", bytes->length, size);
    }
    wp_text content = {bytes->data + WP_TFRECORD_HEADER_SIZE, (size_t)length};
    if (!has_crc_after(crc, content.data, content.length)) {
        return wp_fail(error, WP_ERROR_DATA, "the record's data fails its checksum");
    }
    *payload = content;
    *bytes = wp_text_slice(*bytes, size, bytes->length);
    return true;
}
