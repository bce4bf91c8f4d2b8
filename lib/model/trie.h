// The hash-trie matcher: greedy longest-first WordPiece in linear time, after Song et al. (2021),
// "Fast WordPiece Tokenization".
//
// There are two roots: one for the start of a word, and one for pieces that continue it. When a
// node has no child for the next letter, its failure link says which pieces are now certain, and
// from which node to go on, so that no letter is read twice. With the tokens a, abcx, ##b, ##c and
// ##cd, the word "abcd" goes:
//
//     a -> ab -> abc    There is no "abcd". The link of "abc" gives a and ##b, and leads to ##c.
//     ##c -> ##cd       The word ends. The link of "##cd" gives ##cd, and leads to the second root.
//
// Edges are letters, not bytes, which saves most steps outside English. A node is a slot of one
// hash table, found by its parent's slot and its letter. So the next address never waits for a
// load, and the CPU runs ahead through a word's cache misses.
#ifndef WP_MODEL_TRIE_H
#define WP_MODEL_TRIE_H

#include "base/hash.h"

enum {
    WP_NO_NODE = 0,
    WP_WORD_ROOT = 1,
    WP_CONTINUATION_ROOT = 2,
    WP_FIRST_LIST = 1 << 24, // Pieces below this are one id. From here on, they index `lists`.
};

typedef struct wp_node {
    uint64_t edge; // From wp_edge, or 0 in an empty slot.
    uint32_t link; // WP_NO_NODE if failing here makes the word unknown.
    uint32_t pieces;
} wp_node;

// Two or more pieces. Lists share their beginnings, which keeps their total size linear.
typedef struct wp_piece_list {
    uint32_t earlier_pieces;
    int32_t last_id;
    uint32_t count;
} wp_piece_list;

// Read-only, and borrowed from a frozen vocabulary.
typedef struct wp_trie {
    const wp_node *nodes;
    const wp_piece_list *lists;
    uint32_t slot_count; // At most half are in use.
    wp_hash_key multipliers;
} wp_trie;

static inline uint64_t wp_edge(uint32_t parent, uint32_t letter)
{
    return (uint64_t)letter << 32 | parent;
}

// The slot that holds the edge, or the empty one where it belongs.
static inline uint32_t wp_trie_slot(const wp_trie *trie, uint64_t edge)
{
    uint64_t hash = edge * trie->multipliers.low;
    hash = (hash ^ hash >> 32) * trie->multipliers.high;
    uint32_t slot = (uint32_t)((hash >> 32) * trie->slot_count >> 32);
    while (trie->nodes[slot].edge != edge && trie->nodes[slot].edge != 0) {
        slot = slot + 1 == trie->slot_count ? 0 : slot + 1;
    }
    return slot;
}

static inline uint32_t wp_trie_child(const wp_trie *trie, uint32_t parent, uint32_t letter)
{
    uint32_t slot = wp_trie_slot(trie, wp_edge(parent, letter));
    return trie->nodes[slot].edge == 0 ? WP_NO_NODE : slot;
}

// Writes the ids that `pieces` stands for, and returns their number.
size_t wp_trie_pieces(const wp_trie *trie, uint32_t pieces, int32_t *ids);

// Writes the ids of a word, at most one for each letter. Returns their number, or 0 if it is
// unknown.
size_t wp_trie_match(const wp_trie *trie, const uint32_t *letters, size_t count, int32_t *ids);

#endif
