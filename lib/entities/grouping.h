// From a tag for each word to entities, by the rule of conlleval and seqeval: a word goes on with
// the entity before it if it has that type, unless its tag begins one or the last tag ended one.
#ifndef WP_ENTITIES_GROUPING_H
#define WP_ENTITIES_GROUPING_H

#include "base/buffer.h"

#include <wordpiece/entities.h>

// What a tag says. All zero is O.
typedef struct wp_tag_role {
    wp_text type; // Grouping compares only the pointers, so a caller gives each type one copy.
    bool begins;
    bool ends;
} wp_tag_role;

// Reads B-X, B_X or a bare B, whose type is "_", and likewise I, M, E, L, S and U. Any other name
// but O is a type.
wp_tag_role wp_tag_role_of(wp_text name);

// Start from zero.
typedef struct wp_entity_list {
    wp_entity *items;
    size_t count;
    size_t capacity;
    size_t open_words; // Those of the last entity, or 0 if it has ended.
} wp_entity_list;

static inline void wp_entity_list_clear(wp_entity_list *list)
{
    list->count = 0;
    list->open_words = 0;
}

typedef struct wp_tagged_word {
    const wp_tag_role *role;
    uint32_t id;
    wp_span span;
    double probability;
} wp_tagged_word;

bool wp_entity_list_add(wp_entity_list *list, const wp_tagged_word *word, wp_error *error);

#endif
