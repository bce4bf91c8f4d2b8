// The tags of a conversion, and the number that each stands for.
#ifndef WP_TASKS_TAG_TAGS_H
#define WP_TASKS_TAG_TAGS_H

#include "base/text.h"
#include "tasks/labels/sources.h"
#include "tasks/tag/schemes.h"

enum { WP_MAX_TAGS = 1 << 16 };

#define WP_NO_TAG (-1)
#define WP_IGNORED_TAG (-2)

typedef struct wp_tag_set {
    wp_labels labels;      // Names, integers that keep their value, or none.
    wp_piece_tags *pieces; // For each name.
    wp_label_source source;
    bool takes_places; // Whether an integer among names stands for the name with that number.
} wp_tag_set;

// Call it once the labels are known. `is_sorted` says that their order is ours and not the user's.
bool wp_tag_set_finish(wp_tag_set *tags, bool is_sorted, wp_error *error);
void wp_tag_set_free(wp_tag_set *tags);

// Replaces the content with a name such as B-PER, whose `position` is B.
bool wp_tag_spell(wp_buffer *name, char position, wp_text label, wp_error *error);

// Every word has a tag, and there are few, so most need no hash of the map. A cache serves one
// map. Start from zero.
typedef struct wp_tag_cache {
    int32_t by_letter[256]; // For a name of one byte, such as O: its number, plus 1.
    struct wp_cached_tag {
        wp_text name; // The map's.
        int32_t number;
    } slots[256];
} wp_tag_cache;

// For a name that is not empty.
static inline uint8_t wp_tag_slot(wp_text name)
{
    const uint8_t *bytes = (const uint8_t *)name.data;
    return (uint8_t)(name.length + bytes[0] * 29U + bytes[name.length / 2] * 7U +
                     bytes[name.length - 1] * 101U);
}

// The number that wp_tag_find lately gave for the name, or WP_NO_TAG.
static inline int32_t wp_tag_recall(const wp_tag_cache *cache, wp_text name)
{
    if (name.length <= 1) {
        return name.length == 0 ? WP_NO_TAG : cache->by_letter[(uint8_t)name.data[0]] - 1;
    }
    const struct wp_cached_tag *slot = &cache->slots[wp_tag_slot(name)];
    return wp_text_equal(slot->name, name) ? slot->number : WP_NO_TAG;
}

// WP_NO_TAG if the map lacks the name.
int32_t wp_tag_find(wp_tag_cache *cache, const wp_map *names, wp_text name);

// Whether it is -100, which data for transformers gives a word that is not to be learned from.
bool wp_tag_is_ignored(wp_text tag);

// The number of a tag of the set in any spelling, WP_IGNORED_TAG or WP_NO_TAG. It is stripped.
int32_t wp_tag_number(wp_tag_cache *cache, const wp_tag_set *tags, wp_text tag);

#endif
