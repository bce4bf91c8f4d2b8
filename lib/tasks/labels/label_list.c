#include "tasks/labels/label_list.h"

#include "base/text.h"

#include <stdlib.h>

void wp_label_list_free(wp_label_list *list)
{
    free(list->items);
    wp_buffer_free(&list->translated);
    wp_json_free(&list->json);
}

static bool add_item(wp_label_list *list, wp_text item, wp_error *error)
{
    if (!WP_RESERVE(list->items, list->capacity, list->count + 1, error)) {
        return false;
    }
    list->items[list->count] = wp_text_strip(item);
    list->count += list->items[list->count].length > 0;
    return true;
}

static bool read_json(wp_label_list *list, wp_text cell, wp_error *error)
{
    wp_json *json = &list->json;
    list->count = 0;
    wp_json_start(json, cell, wp_place_start("the label"), error);
    wp_json_enter(json, WP_JSON_ARRAY);
    for (wp_text item; wp_json_element(json);) {
        if (!wp_json_skip_null(json) && wp_json_scalar(json, &item) &&
            !add_item(list, item, error)) {
            return false;
        }
    }
    return wp_json_finish(json);
}

static bool fail_not_flat(wp_text cell, wp_error *error)
{
    return wp_fail(error, WP_ERROR_DATA, "the label %.*s is not a flat list of labels",
                   wp_quoted_length(cell), cell.data);
}

static bool read_bracketed(wp_label_list *list, wp_text cell, wp_error *error)
{
    if (cell.data[0] == '[' && cell.data[1] != '\'') {
        bool is_json = read_json(list, cell, error);
        if (is_json || error->status == WP_ERROR_MEMORY) {
            return is_json;
        }
    }
    list->translated.length = 0;
    if (!wp_literal_append_texts(&list->translated, cell, error)) {
        return false;
    }
    return read_json(list, wp_buffer_text(&list->translated), error) ||
           (error->status != WP_ERROR_MEMORY && fail_not_flat(cell, error));
}

static bool split_at_commas(wp_label_list *list, wp_text cell, wp_error *error)
{
    bool ok = true;
    for (size_t start = 0, end = 0; ok && start < cell.length; start = ++end) {
        while (end < cell.length && cell.data[end] != ',') {
            end++;
        }
        wp_text item = wp_text_strip(wp_text_slice(cell, start, end));
        bool opens_list = item.length > 0 && (item.data[0] == '[' || item.data[0] == '{');
        ok = opens_list ? fail_not_flat(cell, error) : add_item(list, item, error);
    }
    return ok;
}

bool wp_label_list_read(wp_label_list *list, wp_text cell, wp_error *error)
{
    wp_text text = wp_text_strip(cell);
    list->count = 0;
    if (wp_text_is(text, "set()")) { // Python's empty set.
        return true;
    }
    return wp_is_bracketed(text) ? read_bracketed(list, text, error)
                                 : split_at_commas(list, text, error);
}

bool wp_label_list_read_one(wp_label_list *list, wp_cell cell, wp_text *label, wp_error *error)
{
    if (cell.kind != WP_CELL_NESTED) {
        *label = wp_text_strip(cell.text);
        return true;
    }
    if (!wp_label_list_read(list, cell.text, error)) {
        return false;
    }
    *label = list->count > 0 ? list->items[0] : wp_text_of("");
    return list->count <= 1 ||
           wp_fail(error, WP_ERROR_DATA,
                   "the label %.*s is a list of %zu; give --multi_label to read it as a set",
                   wp_quoted_length(cell.text), cell.text.data, list->count);
}
