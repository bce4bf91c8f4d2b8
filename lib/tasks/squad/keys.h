// SQuAD's keys in another letter case. The parser asks only about keys that it does not know.
#ifndef WP_TASKS_SQUAD_KEYS_H
#define WP_TASKS_SQUAD_KEYS_H

#include "json/parser.h"

typedef struct wp_keyed_object {
    wp_json_cursor start; // Before its brace. The other fields start as zero.
    bool is_searched;
    uint32_t usual_keys; // A bit for each that it has in just that spelling.
} wp_keyed_object;

// Gives "id" for "ID", unless the object has both. Any other key comes back as it is.
wp_text wp_squad_usual_key(wp_json *json, wp_keyed_object *object, wp_text key);

#endif
