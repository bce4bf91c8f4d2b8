#include "tasks/tag/tags.h"

#include "base/text.h"

#include <stdlib.h>

bool wp_tag_spell(wp_buffer *name, char position, wp_text label, wp_error *error)
{
    if (!WP_RESERVE(name->data, name->capacity, label.length + 2, error)) {
        return false;
    }
    name->data[0] = position;
    name->data[1] = '-';
    memcpy(name->data + 2, label.data, label.length);
    name->length = label.length + 2;
    return true;
}

bool wp_tag_set_finish(wp_tag_set *tags, bool is_sorted, wp_error *error)
{
    tags->takes_places = tags->labels.kind != WP_LABELS_NAMED || !is_sorted;
    const wp_map *names = &tags->labels.names;
    for (size_t i = 0; i < names->count; i++) {
        wp_value value;
        tags->takes_places &=
            wp_label_kind_of(wp_map_key(names, i), false, &value) != WP_LABELS_INTEGER;
    }
    tags->pieces = calloc(wp_max(names->count, 1), sizeof *tags->pieces);
    return tags->pieces != NULL ? wp_find_piece_tags(names, tags->pieces, error)
                                : wp_fail_memory(error);
}

void wp_tag_set_free(wp_tag_set *tags)
{
    wp_labels_free(&tags->labels);
    free(tags->pieces);
}

int32_t wp_tag_find(wp_tag_cache *cache, const wp_map *names, wp_text name)
{
    int32_t recalled = wp_tag_recall(cache, name);
    if (recalled != WP_NO_TAG || name.length == 0) {
        return recalled;
    }
    size_t number = wp_map_find(names, name);
    if (number == WP_NOT_IN_MAP) {
        return WP_NO_TAG;
    }
    if (name.length == 1) {
        cache->by_letter[(uint8_t)name.data[0]] = (int32_t)number + 1;
    } else {
        cache->slots[wp_tag_slot(name)] =
            (struct wp_cached_tag){wp_map_key(names, number), (int32_t)number};
    }
    return (int32_t)number;
}

bool wp_tag_is_ignored(wp_text tag)
{
    return wp_text_is(tag, "-100") || wp_text_is(tag, "-100.0");
}

int32_t wp_tag_number(wp_tag_cache *cache, const wp_tag_set *tags, wp_text tag)
{
    const wp_labels *labels = &tags->labels;
    int32_t found = labels->names.count > 0 ? wp_tag_find(cache, &labels->names, tag) : WP_NO_TAG;
    if (found != WP_NO_TAG || tag.length == 0) {
        return found;
    }
    wp_value value;
    if (tags->takes_places && wp_label_kind_of(tag, false, &value) == WP_LABELS_INTEGER) {
        if ((uint64_t)value.integer < wp_labels_class_count(labels)) {
            return (int32_t)value.integer;
        }
    } else if (labels->kind == WP_LABELS_NAMED && wp_labels_value(labels, tag, &value)) {
        return (int32_t)value.integer;
    }
    return wp_tag_is_ignored(tag) ? WP_IGNORED_TAG : WP_NO_TAG;
}
