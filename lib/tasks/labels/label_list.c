#include "tasks/labels/label_list.h"

#include "base/text.h"

#include <stdlib.h>

void wp_label_list_free(wp_label_list *list)
{
    free(list->items);
    wp_buffer_free(&list->unescaped);
    wp_json_free(&list->json);
}

static bool is_one_of(char byte, const char *set)
{
    return byte != '\0' && strchr(set, byte) != NULL;
}

bool wp_is_bracketed(wp_text text)
{
    if (text.length < 2) {
        return false;
    }
    char first = text.data[0];
    char last = text.data[text.length - 1];
    return (first == '[' && last == ']') || (first == '(' && last == ')') ||
           (first == '{' && last == '}');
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

// Only JSON has escapes for letters, as Python prints those as they are.
static bool read_json(wp_label_list *list, wp_text cell, wp_error *error)
{
    wp_json *json = &list->json;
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

// `unescaped` has room for the whole cell. False if the quote is not closed.
static bool take_quoted(wp_label_list *list, wp_text text, size_t *at, wp_text *item)
{
    char quote = text.data[(*at)++];
    char *out = list->unescaped.data + list->unescaped.length;
    size_t length = 0;
    for (; *at < text.length && text.data[*at] != quote; ++*at) {
        *at += text.data[*at] == '\\' && *at + 1 < text.length &&
               is_one_of(text.data[*at + 1], "\\'\"");
        out[length++] = text.data[*at];
    }
    list->unescaped.length += length;
    *item = (wp_text){out, length};
    return (*at)++ < text.length;
}

// NumPy puts no commas between numbers. Spark puts no quotes around a name of several words.
static bool is_split_by_spaces(wp_text items)
{
    size_t at = 0;
    while (at < items.length && is_one_of(items.data[at], "0123456789.- \n")) {
        at++;
    }
    return at == items.length;
}

static bool read_items(wp_label_list *list, wp_text cell, wp_error *error)
{
    bool is_bracketed = wp_is_bracketed(cell);
    wp_text text = is_bracketed ? wp_text_slice(cell, 1, cell.length - 1) : cell;
    const char *ends = is_bracketed && is_split_by_spaces(text) ? " \n" : ",";
    list->unescaped.length = 0;
    bool ok = wp_buffer_reserve(&list->unescaped, text.length, error);
    for (size_t at = 0; ok && at < text.length;) {
        size_t start = at;
        wp_text item;
        if (is_one_of(text.data[at], ", \t\r\n")) {
            at++;
            continue;
        }
        bool is_quoted = is_bracketed && is_one_of(text.data[at], "'\"");
        if (!is_quoted) {
            while (at < text.length && !is_one_of(text.data[at], ends)) {
                at++;
            }
            item = wp_text_slice(text, start, at);
        }
        if (is_quoted ? !take_quoted(list, text, &at, &item) : is_one_of(item.data[0], "[{")) {
            return wp_fail(error, WP_ERROR_DATA, "the label %.*s is not a flat list of labels",
                           wp_quoted_length(cell), cell.data);
        }
        ok = add_item(list, item, error);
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
    if (wp_text_starts_with(text, wp_text_of("["))) {
        if (read_json(list, text, error)) {
            return true;
        }
        if (error->status == WP_ERROR_MEMORY) {
            return false;
        }
        list->count = 0;
    }
    return read_items(list, text, error);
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
