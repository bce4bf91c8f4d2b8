#include "commands/stats/frequent.h"

#include "base/buffer.h"
#include "base/text.h"
#include "base/valid_utf8.h"

#include <stdlib.h>

enum {
    MOST_TEXTS = 1 << 15,
    TEXTS_AFTER_PRUNING = MOST_TEXTS / 8,
    LONGEST_TEXT = 100, // In bytes.
};

void wp_frequent_init(wp_frequent *frequent)
{
    *frequent = (wp_frequent){0};
    wp_map_init(&frequent->texts);
}

void wp_frequent_free(wp_frequent *frequent)
{
    wp_map_free(&frequent->texts);
    free(frequent->items);
}

static int by_falling_count(const void *left, const void *right)
{
    const wp_frequency *one = left;
    const wp_frequency *other = right;
    return one->count != other->count ? (one->count < other->count ? 1 : -1)
                                      : wp_text_compare(one->text, other->text);
}

void wp_frequent_sort(wp_frequent *frequent)
{
    if (frequent->texts.count > 0) {
        qsort(frequent->items, frequent->texts.count, sizeof *frequent->items, by_falling_count);
    }
}

static bool add(wp_frequent *self, wp_frequency item, wp_error *error)
{
    size_t old_count = self->texts.count;
    size_t number = 0;
    if (!WP_RESERVE(self->items, self->capacity, old_count + 1, error) ||
        !wp_map_add(&self->texts, item.text, &number, error)) {
        return false;
    }
    if (number == old_count) {
        self->items[number] = (wp_frequency){wp_map_key(&self->texts, number), 0, item.pieces};
    }
    self->items[number].count += item.count;
    return true;
}

static bool prune(wp_frequent *self, wp_error *error)
{
    wp_frequent old = *self;
    wp_frequent_sort(&old);
    wp_frequent_init(self);
    self->total = old.total;
    self->is_pruned = true;
    bool ok = true;
    for (size_t i = 0; ok && i < TEXTS_AFTER_PRUNING; i++) {
        ok = add(self, old.items[i], error);
    }
    wp_frequent_free(&old);
    return ok;
}

bool wp_frequent_add(wp_frequent *frequent, wp_text text, size_t pieces, wp_error *error)
{
    if (text.length > LONGEST_TEXT) {
        text.length = wp_utf8_valid_length(wp_text_slice(text, 0, LONGEST_TEXT));
    }
    frequent->total++;
    return (frequent->texts.count < MOST_TEXTS || prune(frequent, error)) &&
           add(frequent, (wp_frequency){text, 1, pieces}, error);
}
