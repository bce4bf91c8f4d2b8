// tf.train.Example and TFRecord, written and read in memory. Files and compression are the
// caller's: a TFRecord file is nothing but its records, end to end.
#ifndef WORDPIECE_RECORD_H
#define WORDPIECE_RECORD_H

#include <wordpiece/base.h>

#ifdef __cplusplus
extern "C" {
#endif

// Holds the latest result of each call below, which ends when that same function is called
// again. Only one thread may use it at a time. An Example or a payload may be up to 256 MiB.
typedef struct wp_record_codec wp_record_codec;

typedef enum wp_feature_type {
    WP_FEATURE_NONE = 0,  // Has no values.
    WP_FEATURE_BYTES = 1, // wp_text, which here may hold any bytes.
    WP_FEATURE_FLOAT = 2, // float.
    WP_FEATURE_INT64 = 3, // int64_t.
    WP_FEATURE_INT32 = 4, // int32_t, such as an encoding's ids. It is read back as int64_t.
} wp_feature_type;

// It mirrors a fixed format, so it will not grow and has no size.
typedef struct wp_feature {
    wp_text name;
    wp_feature_type type;
    const void *values; // An array of the type's values.
    size_t count;
} wp_feature;

WP_API wp_status wp_record_codec_new(wp_record_codec **codec, wp_error *error);
WP_API void wp_record_codec_free(wp_record_codec *codec);

// Serializes the features, in their order. Names must be UTF-8.
WP_API wp_status wp_example_write(wp_record_codec *codec, const wp_feature *features, size_t count,
                                  wp_text *example, wp_error *error);

// Gives the features sorted by name, and of two with one name the last. Names and bytes values
// point into `example`. More than 1,048,576 features are refused.
WP_API wp_status wp_example_read(wp_record_codec *codec, wp_text example,
                                 const wp_feature **features, size_t *count, wp_error *error);

// Frames a payload, usually an Example, with its length and checksums.
WP_API wp_status wp_record_write(wp_record_codec *codec, wp_text payload, wp_text *record,
                                 wp_error *error);

// Verifies the record that `*bytes` starts with, points `payload` into it, and moves `*bytes` past
// it. WP_ERROR_BUFFER_TOO_SMALL means that they end inside the record: call again with more, or,
// if the file has no more, take it as cut short.
WP_API wp_status wp_record_read(wp_record_codec *codec, wp_text *bytes, wp_text *payload,
                                wp_error *error);

#ifdef __cplusplus
}
#endif

#endif
