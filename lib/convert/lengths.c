#include "convert/lengths.h"

#include "base/buffer.h"
#include "convert/model_checks.h"

#include <inttypes.h>

size_t wp_usual_length(const wp_tokenizer *tokenizer, size_t tokens)
{
    enum { STEP = 128, LONGEST = 512 };
    size_t length = STEP;
    while (length < tokens && length < LONGEST) {
        length += STEP;
    }
    return wp_min(length, wp_model_length_limit(tokenizer));
}

void wp_length_count_join(wp_length_count *count, const wp_length_count *more)
{
    count->rows += more->rows;
    count->too_long += more->too_long;
    count->longest = wp_max(count->longest, more->longest);
}

bool wp_length_count_check(const wp_length_count *count, size_t most, const char *advice,
                           wp_error *error)
{
    if (count->too_long == 0) {
        return true;
    }
    // In integers, because a host's locale may change the decimal point. It is rounded up.
    uint64_t tenths = (count->too_long * 1000 + count->rows - 1) / count->rows;
    return wp_fail(error, WP_ERROR_DATA,
                   "%" PRIu64 " of %" PRIu64 " rows (%" PRIu64 ".%" PRIu64 "%%) need more than %zu "
                   "tokens, and the longest needs %zu; %s",
                   count->too_long, count->rows, tenths / 10, tenths % 10, most, count->longest,
                   advice);
}
