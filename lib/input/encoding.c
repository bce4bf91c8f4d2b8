#include "input/encoding.h"

#include "base/buffer.h"
#include "base/bytes.h"
#include "base/text.h"
#include "input/valid_utf8.h"

const char WP_UTF_8[] = "UTF-8";
const char WP_WINDOWS_1252[] = "WINDOWS-1252";

size_t wp_read_bom(wp_text start, const char **encoding)
{
    static const struct {
        wp_text bytes;
        const char *encoding;
    } boms[] = {
        {{"\xEF\xBB\xBF", 3}, WP_UTF_8},   {{"\xFF\xFE\0\0", 4}, "UTF-32LE"},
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

void wp_byte_counts_add_valid(wp_byte_counts *counts, wp_text text)
{
    size_t non_ascii = wp_count_bytes(text.data, text.length, 0x80, 0x80);
    counts->all += text.length;
    counts->non_ascii += non_ascii;
    counts->sequences += non_ascii == 0 ? 0 : wp_count_bytes(text.data, text.length, 0xC0, 0xC0);
    if (counts->invalid == 0) {
        counts->place = wp_place_after(counts->place, text);
    }
}

size_t wp_byte_counts_add(wp_byte_counts *counts, wp_text text, bool is_last)
{
    for (size_t at = 0;; at++) {
        size_t valid = wp_utf8_valid_length(wp_text_slice(text, at, text.length));
        wp_byte_counts_add_valid(counts, wp_text_slice(text, at, at + valid));
        at += valid;
        if (text.length - at < (is_last ? 1 : WP_UTF8_MAX_SIZE)) {
            return at;
        }
        counts->all++;
        counts->non_ascii++;
        if (counts->invalid++ == 0) {
            counts->first_invalid = (uint8_t)text.data[at];
        }
    }
}

bool wp_guess_encoding(const wp_byte_counts *counts, const char **encoding, wp_error *error)
{
    if (counts->invalid == 0 || counts->sequences > counts->invalid) {
        *encoding = WP_UTF_8;
        return true;
    }
    if (counts->non_ascii < counts->all - counts->non_ascii) {
        *encoding = WP_WINDOWS_1252;
        return true;
    }
    return wp_fail_in(error, counts->place, WP_ERROR_DATA,
                      "the byte 0x%02X is not UTF-8, and the text does not look like "
                      "Windows-1252 either; name its encoding with --encoding, such as "
                      "--encoding=GB18030, SHIFT_JIS or CP1251",
                      counts->first_invalid);
}
