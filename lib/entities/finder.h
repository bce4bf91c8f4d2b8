// The steps of wp_find_entities, for a caller whose sentence may run over several windows.
#ifndef WP_ENTITIES_FINDER_H
#define WP_ENTITIES_FINDER_H

#include "base/map.h"
#include "entities/grouping.h"

struct wp_entity_finder {
    wp_tag_role *roles; // By the number of the tag.
    size_t tag_count;
    wp_map types;
    wp_entity_list entities;
};

// The first of the largest, as numpy.argmax. It fails for a NaN, or if that one is not finite.
bool wp_best_logit(const float *logits, size_t count, size_t *best, wp_error *error);

// Adds a word to the finder's entities. Its probability is that of the best of the logits.
bool wp_entity_finder_add(wp_entity_finder *finder, const float *logits, size_t tag, uint32_t id,
                          wp_span span, wp_error *error);

#endif
