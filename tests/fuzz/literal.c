// A cell that may hold a Python literal, as `squad`, `tag` and `classify` read it.
#include "fuzz.h"

#include "input/python_literal.h"
#include "tasks/labels/label_list.h"

static void check_json(wp_text cell)
{
    wp_buffer out = {0};
    wp_json json = {0};
    wp_error error;
    REQUIRE(wp_literal_append_json(&out, cell, &error));
    wp_json_start(&json, wp_buffer_text(&out), wp_place_start("cell"), &error);
    REQUIRE(wp_json_skip(&json) && wp_json_finish(&json));
    wp_json_free(&json);
    wp_buffer_free(&out);
}

static void check_label_list(wp_text cell)
{
    wp_label_list list = {0};
    wp_error error;
    bool ok = wp_label_list_read(&list, cell, &error);
    for (size_t i = 0; ok && i < list.count; i++) {
        REQUIRE(list.items[i].length > 0 && list.items[i].length <= cell.length);
    }
    wp_label_list_free(&list);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    wp_text cell = {(const char *)data, size};
    check_json(cell);
    check_label_list(cell);
    return 0;
}
