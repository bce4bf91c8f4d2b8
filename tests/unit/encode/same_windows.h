#ifndef WP_TESTS_ENCODE_SAME_WINDOWS_H
#define WP_TESTS_ENCODE_SAME_WINDOWS_H

#include "testing.h"

#include <wordpiece/encoder.h>

// Compares the first window of each.
static inline void assert_same_windows(const wp_encoding *found, const wp_encoding *expected)
{
    size_t length = expected->length;
    assert_int_equal(found->length, length);
    assert_memory_equal(found->ids, expected->ids, length * sizeof(int32_t));
    assert_memory_equal(found->sequence_ids, expected->sequence_ids, length * sizeof(int32_t));
    assert_memory_equal(found->type_ids, expected->type_ids, length * sizeof(int32_t));
    assert_memory_equal(found->attention_mask, expected->attention_mask, length * sizeof(int32_t));
    if (expected->offsets != NULL) {
        assert_memory_equal(found->offsets, expected->offsets, length * sizeof(wp_span));
        assert_memory_equal(found->word_ids, expected->word_ids, length * sizeof(int32_t));
    }
}

#endif
