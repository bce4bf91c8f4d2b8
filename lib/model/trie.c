#include "model/trie.h"

size_t wp_scattered_slot(const wp_trie *trie, uint32_t parent, uint32_t letter)
{
    uint32_t edge[2] = {parent, letter};
    size_t slot = (size_t)(wp_hash(trie->key, edge, sizeof edge) % trie->scattered_size);
    while (trie->scattered[slot].child != WP_NO_NODE &&
           (trie->scattered[slot].parent != parent || trie->scattered[slot].letter != letter)) {
        slot = (slot + 1) % trie->scattered_size;
    }
    return slot;
}

size_t wp_trie_match(const wp_trie *trie, const uint32_t *letters, size_t count, int32_t *ids)
{
    size_t id_count = 0;
    size_t next = 0;
    uint32_t node = WP_WORD_ROOT;
    do {
        uint32_t child = WP_NO_NODE;
        while (next < count && (child = wp_trie_child(trie, node, letters[next])) != WP_NO_NODE) {
            node = child;
            next++;
        }
        if (trie->nodes[node].link == WP_NO_NODE) {
            return 0;
        }
        id_count += wp_trie_pieces(trie, trie->nodes[node].pieces, ids + id_count);
        node = trie->nodes[node].link;
    } while (next < count || node != WP_CONTINUATION_ROOT);
    return id_count;
}
