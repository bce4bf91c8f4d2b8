// A text on the first line, with | for its line breaks, and below it the spans that a tool gave it.
#include "fuzz.h"

#include "base/valid_utf8.h"
#include "tasks/spans/units.h"

#include <stdlib.h>

static bool is_between_characters(wp_text text, int64_t at)
{
    return at >= 0 && (size_t)at <= text.length &&
           ((size_t)at == text.length || !wp_utf8_is_continuation(text.data[at]));
}

static void check_unit(wp_text text, wp_text cell, wp_span_unit unit)
{
    wp_json json = {0};
    wp_span_list spans = {0};
    wp_span_placer placer = {0};
    wp_placing placing = WP_PLACED_NOWHERE;
    wp_error error;
    wp_json_start(&json, cell, wp_place_start("cell"), &error);
    if (wp_read_spans(&json, &spans)) {
        REQUIRE(wp_place_spans(&placer, text, unit, spans.items, spans.count, &placing, &error));
    }
    bool is_placed = placing == WP_PLACED_AS_GIVEN || placing == WP_PLACED_BY_REPAIR;
    if (!is_placed) {
        fuzz_require_clear(&error);
    }
    for (size_t i = 0; is_placed && i < spans.count; i++) {
        wp_labelled_span span = spans.items[i];
        REQUIRE(span.label.length > 0 && span.start <= span.end);
        REQUIRE(is_between_characters(text, span.start) && is_between_characters(text, span.end));
    }
    wp_span_placer_free(&placer);
    free(spans.items);
    wp_json_free(&json);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    // The readers of files let nothing but UTF-8 through.
    wp_text rest = {(const char *)data, size};
    rest.length = wp_utf8_valid_length(rest);
    wp_buffer text = fuzz_copy(wp_take_line(&rest));
    wp_buffer cell = fuzz_copy(rest);
    for (size_t at = 0; at < text.length; at++) {
        text.data[at] = text.data[at] == '|' ? (char)'\n' : text.data[at];
    }
    for (wp_span_unit unit = WP_SPANS_IN_ANY_UNIT; unit <= WP_SPANS_IN_UTF16_CRLF; unit++) {
        check_unit(wp_buffer_text(&text), wp_buffer_text(&cell), unit);
    }
    wp_buffer_free(&text);
    wp_buffer_free(&cell);
    return 0;
}
