// A list that owns its terminated strings, such as paths or names. Start from zero.
#ifndef WP_BASE_STRINGS_H
#define WP_BASE_STRINGS_H

#include "base/buffer.h"

typedef struct wp_strings {
    char **items;
    size_t count;
    size_t capacity;
} wp_strings;

bool wp_strings_add(wp_strings *strings, wp_text text, wp_error *error);
void wp_strings_free(wp_strings *strings);

#endif
