// A TFRecord file. Mutations seldom get past its checksums, so with the switch f each part is a
// payload, which this frames.
#include "jobs.h"

#include "base/valid_utf8.h"

#include <wordpiece/record.h>

static const fuzz_flag flags[] = {
    {ALWAYS, NULL, "input"},
    {'j', "json", "true"},
    {'s', "show", "3"},
    {0},
};

// Any name can be read, but only UTF-8 can be written.
static bool can_be_written(const wp_feature *features, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (wp_utf8_valid_length(features[i].name) < features[i].name.length) {
            return false;
        }
    }
    return true;
}

static void check_round_trip(wp_record_codec *codec, const wp_feature *features, size_t count)
{
    wp_text written;
    REQUIRE(wp_example_write(codec, features, count, &written, NULL) == WP_OK);
    wp_buffer first = fuzz_copy(written);
    size_t count_again = 0;
    REQUIRE(wp_example_read(codec, wp_buffer_text(&first), &features, &count_again, NULL) == WP_OK);
    REQUIRE(wp_example_write(codec, features, count_again, &written, NULL) == WP_OK);
    REQUIRE(count_again == count && wp_text_equal(written, wp_buffer_text(&first)));
    wp_buffer_free(&first);
}

static void check_example(wp_record_codec *codec, wp_text payload)
{
    const wp_feature *features = NULL;
    size_t count = 0;
    wp_error error;
    wp_buffer example = fuzz_copy(payload);
    if (wp_example_read(codec, wp_buffer_text(&example), &features, &count, &error) != WP_OK) {
        fuzz_require_clear(&error);
    } else if (can_be_written(features, count)) {
        check_round_trip(codec, features, count);
    }
    wp_buffer_free(&example);
}

static wp_buffer frame_parts(wp_record_codec *codec, fuzz_input input)
{
    wp_buffer file = {0};
    wp_error error;
    while (input.body.length > 0) {
        wp_text record;
        REQUIRE(wp_record_write(codec, fuzz_next_part(&input), &record, NULL) == WP_OK);
        REQUIRE(wp_buffer_append(&file, record.data, record.length, &error));
    }
    return file;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fuzz_input input = fuzz_read_input(data, size);
    wp_record_codec *codec = NULL;
    REQUIRE(wp_record_codec_new(&codec, NULL) == WP_OK);
    bool is_framed_here = fuzz_has_switch(&input, 'f');
    wp_buffer file = is_framed_here ? frame_parts(codec, input) : fuzz_copy(input.body);

    wp_text rest = wp_buffer_text(&file);
    for (wp_text payload; wp_record_read(codec, &rest, &payload, NULL) == WP_OK;) {
        check_example(codec, payload);
    }
    REQUIRE(!is_framed_here || rest.length == 0);

    fuzz_write_file("input", wp_buffer_text(&file));
    fuzz_run("inspect", flags, &input);
    wp_buffer_free(&file);
    wp_record_codec_free(codec);
    return 0;
}
