#include "base/strings.h"

#include <stdlib.h>
#include <string.h>

bool wp_strings_add(wp_strings *strings, wp_text text, wp_error *error)
{
    if (!WP_RESERVE(strings->items, strings->capacity, strings->count + 1, error)) {
        return false;
    }
    strings->items[strings->count] = strndup(text.length > 0 ? text.data : "", text.length);
    if (strings->items[strings->count] == NULL) {
        return wp_fail_memory(error);
    }
    strings->count++;
    return true;
}

void wp_strings_free(wp_strings *strings)
{
    for (size_t i = 0; i < strings->count; i++) {
        free(strings->items[i]);
    }
    free(strings->items);
    *strings = (wp_strings){0};
}
