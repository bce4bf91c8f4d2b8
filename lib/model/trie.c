#include "model/trie.h"

size_t wp_trie_pieces(const wp_trie *trie, uint32_t pieces, int32_t *ids)
{
    size_t count = pieces < WP_FIRST_LIST ? 1 : trie->lists[pieces - WP_FIRST_LIST].count;
    for (size_t i = count - 1; i > 0; i--) {
        const wp_piece_list *list = &trie->lists[pieces - WP_FIRST_LIST];
        ids[i] = list->last_id;
        pieces = list->earlier_pieces;
    }
    ids[0] = (int32_t)pieces;
    return count;
}

size_t wp_trie_match(const wp_trie *trie, const uint32_t *letters, size_t count, int32_t *ids)
{
    size_t id_count = 0;
    size_t next = 0;
    uint32_t node = WP_WORD_ROOT;
    while (next < count || node != WP_CONTINUATION_ROOT) {
        uint32_t child = next < count ? wp_trie_child(trie, node, letters[next]) : WP_NO_NODE;
        if (child != WP_NO_NODE) {
            node = child;
            next++;
        } else if (trie->nodes[node].link != WP_NO_NODE) {
            id_count += wp_trie_pieces(trie, trie->nodes[node].pieces, ids + id_count);
            node = trie->nodes[node].link;
        } else {
            return 0;
        }
    }
    return id_count;
}
