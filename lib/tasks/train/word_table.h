// Words and their counts, in the order in which they were first seen.
//
// A wp_map would do the same, but it takes an allocation and about 100 bytes for each word, and
// this is where the time and the memory of `train` go.
#ifndef WP_TASKS_TRAIN_WORD_TABLE_H
#define WP_TASKS_TRAIN_WORD_TABLE_H

#include "base/buffer.h"
#include "base/hash.h"

typedef struct wp_counted_word {
    uint64_t count;
    uint32_t start; // In the table's text.
    uint32_t length;
} wp_counted_word;

// Start from zero.
typedef struct wp_word_table {
    wp_buffer text;
    wp_counted_word *words;
    size_t count;
    size_t capacity;
    struct wp_word_slot *slots; // A hash table, of which at most half is in use.
    size_t slot_count;
    wp_siphash_key key;
} wp_word_table;

void wp_word_table_free(wp_word_table *table);
void wp_word_table_clear(wp_word_table *table);

static inline wp_text wp_word_table_text(const wp_word_table *table, size_t index)
{
    return (wp_text){table->text.data + table->words[index].start, table->words[index].length};
}

// The word is not empty. It is copied.
bool wp_word_table_add(wp_word_table *table, wp_text word, uint64_t count, wp_error *error);

// Removes the words whose count has been set to 0.
void wp_word_table_compact(wp_word_table *table);

#endif
