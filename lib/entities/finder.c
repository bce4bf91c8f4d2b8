#include "entities/finder.h"

#include "base/options.h"

#include <math.h>
#include <stdlib.h>

static bool read_tags(wp_entity_finder *self, const wp_tokenizer *tokenizer, const wp_text *tags,
                      size_t count, wp_error *error)
{
    self->tag_count = count > 0 ? count : wp_tokenizer_label_count(tokenizer);
    if (self->tag_count == 0) {
        return wp_fail(error, WP_ERROR_ARGUMENT,
                       "the model has no id2label in a config.json, so give the names of its tags");
    }
    self->roles = calloc(self->tag_count, sizeof *self->roles);
    if (self->roles == NULL) {
        return wp_fail_memory(error);
    }
    for (size_t i = 0; i < self->tag_count; i++) {
        wp_tag_role *role = &self->roles[i];
        *role = wp_tag_role_of(count > 0 ? tags[i] : wp_tokenizer_label(tokenizer, i));
        if (role->type.data != NULL) {
            size_t number = 0;
            if (!wp_map_add(&self->types, role->type, &number, error)) {
                return false;
            }
            role->type = wp_map_key(&self->types, number);
        }
    }
    return true;
}

wp_status wp_entity_finder_new(const wp_tokenizer *tokenizer, const wp_text *tags, size_t tag_count,
                               wp_entity_finder **finder, wp_error *error)
{
    *finder = calloc(1, sizeof **finder);
    if (*finder == NULL) {
        return wp_conclude_without_memory(error);
    }
    wp_map_init(&(*finder)->types);
    wp_error failure;
    bool ok = read_tags(*finder, tokenizer, tags, tag_count, &failure);
    if (!ok) {
        wp_entity_finder_free(*finder);
        *finder = NULL;
    }
    return wp_conclude(ok, &failure, error);
}

void wp_entity_finder_free(wp_entity_finder *finder)
{
    if (finder != NULL) {
        wp_map_free(&finder->types);
        free(finder->roles);
        free(finder->entities.items);
        free(finder);
    }
}

bool wp_best_logit(const float *logits, size_t count, size_t *best, wp_error *error)
{
    size_t place = 0;
    float largest = logits[0];
    bool has_nan = false;
    for (size_t i = 1; i < count; i++) {
        has_nan |= isnan(logits[i]) != 0;
        place = logits[i] > largest ? i : place;
        largest = logits[i] > largest ? logits[i] : largest;
    }
    *best = place;
    return (!has_nan && isfinite(largest)) ||
           wp_fail(error, WP_ERROR_DATA, "a logit is NaN or infinite");
}

bool wp_entity_finder_add(wp_entity_finder *finder, const float *logits, size_t tag, uint32_t id,
                          wp_span span, wp_error *error)
{
    wp_tagged_word word = {.role = &finder->roles[tag], .id = id, .span = span};
    if (word.role->type.data != NULL) { // Most words are O, and need no softmax.
        float largest = logits[0];
        for (size_t i = 1; i < finder->tag_count; i++) {
            largest = logits[i] > largest ? logits[i] : largest;
        }
        double sum = 0;
        for (size_t i = 0; i < finder->tag_count; i++) {
            sum += (double)expf(logits[i] - largest);
        }
        word.probability = 1 / sum;
    }
    return wp_entity_list_add(&finder->entities, &word, error);
}

static bool read_logits(const wp_entity_finder *self, const wp_tag_logits *given,
                        wp_tag_logits *logits, wp_error *error)
{
    if (!wp_options_copy(logits, sizeof *logits, given, error)) {
        return false;
    }
    if (logits->tag_count != self->tag_count) {
        return wp_fail(error, WP_ERROR_ARGUMENT, "a token has %zu logits, but there are %zu tags",
                       logits->tag_count, self->tag_count);
    }
    bool has_arrays = logits->values != NULL && logits->word_ids != NULL && logits->offsets != NULL;
    return has_arrays || logits->length == 0 ||
           wp_fail(error, WP_ERROR_ARGUMENT,
                   "entities need logits, word ids and offsets: encode with `offsets` set");
}

static bool find(wp_entity_finder *self, const wp_tag_logits *logits, wp_error *error)
{
    const int32_t *word_ids = logits->word_ids;
    wp_entity_list_clear(&self->entities);
    for (size_t first = 0, last = 0; first < logits->length; first = ++last) {
        if (word_ids[first] < 0) { // No entity runs from one text of a pair into the other.
            self->entities.open_words = 0;
            continue;
        }
        while (last + 1 < logits->length && word_ids[last + 1] == word_ids[first]) {
            last++;
        }
        const float *values = logits->values + first * self->tag_count;
        wp_span span = {logits->offsets[first].start, logits->offsets[last].end};
        size_t tag = 0;
        if (!wp_best_logit(values, self->tag_count, &tag, error)) {
            return wp_fail_at(error, "token %zu", first);
        }
        if (!wp_entity_finder_add(self, values, tag, (uint32_t)word_ids[first], span, error)) {
            return false;
        }
    }
    return true;
}

wp_status wp_find_entities(wp_entity_finder *finder, const wp_tag_logits *logits,
                           const wp_entity **entities, size_t *count, wp_error *error)
{
    wp_error failure;
    wp_tag_logits own;
    bool ok = read_logits(finder, logits, &own, &failure) && find(finder, &own, &failure);
    *entities = finder->entities.items;
    *count = ok ? finder->entities.count : 0;
    return wp_conclude(ok, &failure, error);
}
