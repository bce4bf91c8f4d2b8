#include "tasks/train/word_table.h"

#include "base/text.h"

#include <stdlib.h>

enum { FIRST_SLOT_COUNT = 1 << 10 };

typedef struct wp_word_slot {
    uint32_t hash;
    uint32_t number; // The word's index plus 1, or 0 in an empty slot.
} slot;

void wp_word_table_free(wp_word_table *table)
{
    wp_buffer_free(&table->text);
    free(table->words);
    free(table->slots);
    *table = (wp_word_table){0};
}

void wp_word_table_clear(wp_word_table *table)
{
    table->text.length = table->count = 0;
    if (table->slots != NULL) {
        memset(table->slots, 0, table->slot_count * sizeof *table->slots);
    }
}

static uint32_t hash_of(const wp_word_table *table, wp_text word)
{
    return (uint32_t)wp_siphash(table->key, word.data, word.length);
}

static void place(wp_word_table *table, slot new_slot)
{
    size_t at = new_slot.hash & (table->slot_count - 1);
    while (table->slots[at].number != 0) {
        at = (at + 1) & (table->slot_count - 1);
    }
    table->slots[at] = new_slot;
}

static bool grow(wp_word_table *table, wp_error *error)
{
    slot *old = table->slots;
    size_t old_count = table->slot_count;
    size_t count = wp_max(2 * old_count, FIRST_SLOT_COUNT);
    slot *slots = calloc(count, sizeof *slots);
    if (slots == NULL) {
        return wp_fail_memory(error);
    }
    table->key = old == NULL ? wp_siphash_key_random() : table->key;
    table->slots = slots;
    table->slot_count = count;
    for (size_t i = 0; old != NULL && i < old_count; i++) {
        if (old[i].number != 0) {
            place(table, old[i]);
        }
    }
    free(old);
    return true;
}

bool wp_word_table_add(wp_word_table *table, wp_text word, uint64_t count, wp_error *error)
{
    if (2 * table->count >= table->slot_count && !grow(table, error)) {
        return false;
    }
    uint32_t hash = hash_of(table, word);
    size_t at = hash & (table->slot_count - 1);
    for (slot met; (met = table->slots[at]).number != 0; at = (at + 1) & (table->slot_count - 1)) {
        if (met.hash == hash && wp_text_equal(wp_word_table_text(table, met.number - 1), word)) {
            table->words[met.number - 1].count += count;
            return true;
        }
    }
    size_t start = table->text.length;
    if (word.length > UINT32_MAX - start) {
        return wp_fail(error, WP_ERROR_LIMIT, "the distinct words take over 4 GiB");
    }
    if (!WP_RESERVE(table->words, table->capacity, table->count + 1, error) ||
        !wp_buffer_append(&table->text, word.data, word.length, error)) {
        return false;
    }
    table->words[table->count++] = (wp_counted_word){count, (uint32_t)start, (uint32_t)word.length};
    table->slots[at] = (slot){hash, (uint32_t)table->count};
    return true;
}

void wp_word_table_compact(wp_word_table *table)
{
    size_t old_count = table->count;
    wp_word_table_clear(table);
    for (size_t i = 0; i < old_count; i++) {
        wp_counted_word word = table->words[i];
        if (word.count > 0) {
            memmove(table->text.data + table->text.length, table->text.data + word.start,
                    word.length);
            word.start = (uint32_t)table->text.length;
            table->text.length += word.length;
            table->words[table->count++] = word;
            uint32_t hash = hash_of(table, wp_word_table_text(table, table->count - 1));
            place(table, (slot){hash, (uint32_t)table->count});
        }
    }
}
