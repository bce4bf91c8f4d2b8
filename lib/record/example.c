#include "record/example.h"

#include "base/text.h"
#include "base/valid_utf8.h"
#include "record/tfrecord.h"

static wp_feature_type stored_type(const wp_feature *feature)
{
    return feature->type == WP_FEATURE_INT32 ? WP_FEATURE_INT64 : feature->type;
}

static uint64_t integer_at(const wp_feature *feature, size_t index)
{
    if (feature->type == WP_FEATURE_INT32) {
        return (uint64_t)((const int32_t *)feature->values)[index];
    }
    return (uint64_t)((const int64_t *)feature->values)[index];
}

// Any size beyond the limit is given as a little beyond it, so that sums cannot overflow.
static size_t capped(size_t size)
{
    return wp_min(size, WP_TFRECORD_MAX_PAYLOAD + 1);
}

static size_t values_size(const wp_feature *feature)
{
    if (feature->type == WP_FEATURE_FLOAT) {
        return capped(feature->count) * sizeof(float);
    }
    const wp_text *strings = feature->values;
    size_t size = 0;
    for (size_t i = 0; i < feature->count && size <= WP_TFRECORD_MAX_PAYLOAD; i++) {
        size += feature->type == WP_FEATURE_BYTES ? wp_field_size(capped(strings[i].length))
                                                  : wp_varint_size(integer_at(feature, i));
    }
    return size;
}

// A feature without a type is an entry that has only a name.
static size_t entry_size(const wp_feature *feature)
{
    if (feature->type == WP_FEATURE_NONE) {
        return wp_field_size(wp_field_size(feature->name.length) + wp_field_size(0));
    }
    return wp_entry_size(feature->name, stored_type(feature), values_size(feature));
}

static char *put_entry(char *at, const wp_feature *feature)
{
    if (feature->type == WP_FEATURE_NONE) {
        at = wp_put_field_header(at, 1, wp_field_size(feature->name.length) + wp_field_size(0));
        return wp_put_field_header(wp_put_string(at, feature->name), 2, 0);
    }
    at = wp_put_entry_header(at, feature->name, stored_type(feature), values_size(feature));
    for (size_t i = 0; i < feature->count; i++) {
        if (feature->type == WP_FEATURE_BYTES) {
            at = wp_put_string(at, ((const wp_text *)feature->values)[i]);
        } else if (feature->type == WP_FEATURE_FLOAT) {
            memcpy(at, (const float *)feature->values + i, sizeof(float));
            at += sizeof(float);
        } else {
            at = wp_put_varint(at, integer_at(feature, i));
        }
    }
    return at;
}

static bool check_feature(const wp_feature *feature, wp_error *error)
{
    if ((unsigned)feature->type > WP_FEATURE_INT32) {
        return wp_fail(error, WP_ERROR_ARGUMENT, "the type is unknown");
    }
    if (feature->count > 0 && (feature->type == WP_FEATURE_NONE || feature->values == NULL)) {
        return wp_fail(error, WP_ERROR_ARGUMENT, "a count needs a type and values");
    }
    // Protobuf's parsers refuse the whole Example for one such name.
    return wp_utf8_valid_length(feature->name) == feature->name.length ||
           wp_fail(error, WP_ERROR_ARGUMENT, "the name is not UTF-8");
}

bool wp_example_append(const wp_feature *features, size_t count, wp_buffer *output, wp_error *error)
{
    size_t entries_size = 0;
    for (size_t i = 0; i < count; i++) {
        if (!check_feature(&features[i], error)) {
            return wp_fail_at(error, "feature %zu", i);
        }
        entries_size += entry_size(&features[i]);
        if (wp_example_size(entries_size) > WP_TFRECORD_MAX_PAYLOAD) {
            return wp_fail(error, WP_ERROR_LIMIT, "the Example is over the limit of 256 MiB");
        }
    }
    if (!wp_buffer_reserve(output, wp_example_size(entries_size), error)) {
        return false;
    }
    char *at = wp_put_example_header(output->data + output->length, entries_size);
    for (size_t i = 0; i < count; i++) {
        at = put_entry(at, &features[i]);
    }
    output->length = (size_t)(at - output->data);
    return true;
}
