#include "matcher/trie_builder.h"

#include "base/text.h"
#include "basic/unicode.h"

#include <stdlib.h>

// ---- First, the tokens are sorted, so that all later steps go through memory nearly in order.

// The letters that lead from a root to a token.
typedef struct path {
    const char *bytes;
    uint32_t length;
    int32_t id;
} path;

// Paths that agree in their first `depth` bytes.
typedef struct path_group {
    uint32_t start;
    uint32_t count;
    uint32_t depth;
} path_group;

typedef struct sorter {
    path *paths;
    path *spare;
    path_group *unsorted;
    size_t unsorted_count;
} sorter;

enum { SMALLEST_DEALT_GROUP = 24, PILE_COUNT = 257 };

// A path that has ended comes first.
static unsigned pile_of(path each, size_t depth)
{
    return depth < each.length ? (uint8_t)each.bytes[depth] + 1U : 0;
}

static size_t shared_length(path left, path right, size_t depth)
{
    while (depth < wp_min(left.length, right.length) && left.bytes[depth] == right.bytes[depth]) {
        depth++;
    }
    return depth;
}

static void sort_by_insertion(path *paths, size_t count, size_t depth)
{
    for (size_t i = 1; i < count; i++) {
        path next = paths[i];
        size_t place = i;
        for (; place > 0; place--) {
            size_t shared = shared_length(paths[place - 1], next, depth);
            if (pile_of(paths[place - 1], shared) <= pile_of(next, shared)) {
                break;
            }
            paths[place] = paths[place - 1];
        }
        paths[place] = next;
    }
}

// Sorts a small group now, and leaves a large one to be dealt.
static void take_group(sorter *self, path_group group)
{
    if (group.count < SMALLEST_DEALT_GROUP) {
        sort_by_insertion(self->paths + group.start, group.count, group.depth);
    } else {
        self->unsorted[self->unsorted_count++] = group;
    }
}

static void deal_by_next_byte(sorter *self, path_group group)
{
    path *paths = self->paths + group.start;
    uint32_t places[PILE_COUNT + 1] = {0};
    for (size_t i = 0; i < group.count; i++) {
        places[pile_of(paths[i], group.depth) + 1]++;
    }
    for (size_t pile = 1; pile < PILE_COUNT; pile++) {
        places[pile] += places[pile - 1];
    }
    for (size_t i = 0; i < group.count; i++) {
        self->spare[places[pile_of(paths[i], group.depth)]++] = paths[i];
    }
    memcpy(paths, self->spare, group.count * sizeof *paths);
    for (size_t pile = 1; pile < PILE_COUNT; pile++) {
        uint32_t start = places[pile - 1];
        take_group(self, (path_group){group.start + start, places[pile] - start, group.depth + 1});
    }
}

// A radix sort, which is linear, and keeps equal paths in their order.
static void sort_paths(sorter *self, size_t count)
{
    take_group(self, (path_group){0, (uint32_t)count, 0});
    while (self->unsorted_count > 0) {
        deal_by_next_byte(self, self->unsorted[--self->unsorted_count]);
    }
}

// ---- Next, the trie as a plain tree.

typedef struct tree_node {
    uint32_t letter;
    uint32_t first_child; // Or WP_NO_NODE, as is the next sibling of the last.
    uint32_t next_sibling;
    int32_t id;    // Of the token that ends here, or WP_NO_ID.
    uint32_t slot; // In the table.
} tree_node;

// WP_NO_NODE and the two roots have the same numbers as in the trie. Start from zero.
typedef struct plain_tree {
    tree_node *nodes;
    size_t count;
    size_t capacity;
    uint32_t *trail; // The nodes of the latest path, each by the number of bytes that lead to it.
    size_t trail_capacity;
} plain_tree;

static bool add_node(plain_tree *tree, uint32_t letter, wp_error *error)
{
    if (!WP_RESERVE(tree->nodes, tree->capacity, tree->count + 1, error)) {
        return false;
    }
    tree->nodes[tree->count] =
        (tree_node){.letter = letter, .id = WP_NO_ID, .slot = (uint32_t)tree->count};
    tree->count++;
    return true;
}

// Where punctuation is a word of its own, the thousand "[unused0]" and the like need no nodes.
static bool can_match(const wp_token_list *tokens, wp_text letters)
{
    for (size_t i = 0; i < letters.length && !tokens->words_hold_punctuation; i++) {
        if (wp_is_ascii_punctuation((uint8_t)letters.data[i])) {
            return letters.length == 1;
        }
    }
    return letters.length > 0;
}

// `previous` is the path before it in sorted order, with which it shares all the nodes that exist.
static bool add_path(plain_tree *tree, path previous, path next, wp_error *error)
{
    if (!WP_RESERVE(tree->trail, tree->trail_capacity, (size_t)next.length + 1, error)) {
        return false;
    }
    size_t index = shared_length(previous, next, 0);
    while (index > 0 && index < next.length && wp_utf8_is_continuation(next.bytes[index])) {
        index--;
    }
    uint32_t sibling = WP_NO_NODE;
    if (index < previous.length) {
        wp_text before = {previous.bytes, previous.length};
        sibling = tree->trail[index + wp_text_char_at(before, index).size];
    }
    for (; index < next.length; sibling = WP_NO_NODE) {
        wp_char letter = wp_text_char_at((wp_text){next.bytes, next.length}, index);
        uint32_t node = (uint32_t)tree->count;
        if (!add_node(tree, letter.code, error)) {
            return false;
        }
        *(sibling == WP_NO_NODE ? &tree->nodes[tree->trail[index]].first_child
                                : &tree->nodes[sibling].next_sibling) = node;
        index += letter.size;
        tree->trail[index] = node;
    }
    tree->nodes[tree->trail[next.length]].id = next.id;
    return true;
}

// Adds the tokens that start with `prefix`, without it.
static bool add_paths(plain_tree *tree, uint32_t root, const wp_token_list *tokens, wp_text prefix,
                      sorter *sorted, wp_error *error)
{
    size_t count = 0;
    for (int32_t id = 0; (size_t)id < tokens->count; id++) {
        wp_text token = wp_token_list_at(tokens, (size_t)id);
        if (wp_text_starts_with(token, prefix)) {
            wp_text rest = wp_text_slice(token, prefix.length, token.length);
            sorted->paths[count] = (path){rest.data, (uint32_t)rest.length, id};
            count += can_match(tokens, rest);
        }
    }
    sort_paths(sorted, count);
    tree->trail[0] = root;
    bool succeeded = true;
    for (size_t i = 0; i < count && succeeded; i++) {
        enum { AHEAD = 8 };
        __builtin_prefetch(sorted->paths[wp_min(i + AHEAD, count - 1)].bytes);
        succeeded = add_path(tree, i == 0 ? (path){"", 0, 0} : sorted->paths[i - 1],
                             sorted->paths[i], error);
    }
    return succeeded;
}

static bool build_tree(const wp_token_list *tokens, wp_text prefix, plain_tree *tree,
                       wp_error *error)
{
    sorter sorted = {
        .paths = calloc(tokens->count + 1, sizeof(path)),
        .spare = calloc(tokens->count + 1, sizeof(path)),
        .unsorted = calloc(tokens->count / SMALLEST_DEALT_GROUP + 1, sizeof(path_group)),
    };
    bool succeeded = (sorted.paths != NULL && sorted.spare != NULL && sorted.unsorted != NULL) ||
                     wp_fail_memory(error);
    while (succeeded && tree->count <= WP_CONTINUATION_ROOT) {
        succeeded = add_node(tree, 0, error);
    }
    succeeded = succeeded && WP_RESERVE(tree->trail, tree->trail_capacity, 1, error) &&
                add_paths(tree, WP_WORD_ROOT, tokens, wp_text_of(""), &sorted, error) &&
                add_paths(tree, WP_CONTINUATION_ROOT, tokens, prefix, &sorted, error);
    free(sorted.paths);
    free(sorted.spare);
    free(sorted.unsorted);
    free(tree->trail);
    return succeeded;
}

// ---- Then each node gets its slot in the table, and its failure link.

typedef struct builder {
    tree_node *tree;
    size_t tree_size;
    uint32_t *pending;   // Tree nodes to visit: first as a stack, and then as a queue.
    int32_t *popped;     // Scratch for the ids of one list.
    size_t most_slots;   // A multiple of 8.
    uint8_t *free_slots; // A bit for each, and then a load's worth of zeros.
    size_t first_free;
    size_t scattered_count;
    wp_built_trie *result;
} builder;

// The places that are tried at once: the bits that one load gives from any slot on.
enum { PLACES_AT_ONCE = 56 };

// Bit i is set if slot `first + i` is free.
static inline uint64_t free_slots_from(const builder *self, size_t first)
{
    uint64_t bits = 0;
    if (first < self->most_slots) {
        memcpy(&bits, self->free_slots + first / 8, sizeof bits);
    }
    return bits >> first % 8;
}

// Tries every place near the first free slot, and then ever fewer, so that the time is bounded.
static uint32_t choose_displacement(const builder *self, uint32_t first_child)
{
    enum { THINNING = 4 };
    if (first_child == WP_NO_NODE) {
        return WP_NO_CHILDREN;
    }
    uint32_t lowest = self->tree[first_child].letter;
    if (self->tree[first_child].next_sibling == WP_NO_NODE) {
        return (uint32_t)self->first_free - lowest;
    }
    for (size_t gap = 0; self->first_free + gap < self->most_slots;
         gap += PLACES_AT_ONCE + gap / THINNING) {
        uint32_t displacement = (uint32_t)(self->first_free + gap) - lowest;
        uint64_t fitting = ((uint64_t)1 << PLACES_AT_ONCE) - 1;
        for (uint32_t child = first_child; child != WP_NO_NODE && fitting != 0;
             child = self->tree[child].next_sibling) {
            fitting &= free_slots_from(self, displacement + self->tree[child].letter);
        }
        if (fitting != 0) {
            return displacement + (uint32_t)__builtin_ctzll(fitting);
        }
    }
    return WP_SCATTERED_CHILDREN;
}

static void occupy(builder *self, uint32_t slot, uint32_t parent)
{
    wp_built_trie *result = self->result;
    result->nodes[slot].parent = parent;
    result->trie.node_count = wp_max(result->trie.node_count, (size_t)slot + 1);
    self->free_slots[slot / 8] &= (uint8_t) ~(1U << slot % 8);
    while (result->nodes[self->first_free].parent != WP_NO_NODE) {
        self->first_free++;
    }
}

// Depth first, so that the last letters of a token share a cache line.
static void place_nodes(builder *self)
{
    size_t depth = 0;
    self->pending[depth++] = WP_CONTINUATION_ROOT;
    self->pending[depth++] = WP_WORD_ROOT;
    while (depth > 0) {
        const tree_node *parent = &self->tree[self->pending[--depth]];
        uint32_t displacement = choose_displacement(self, parent->first_child);
        bool is_scattered = displacement == WP_SCATTERED_CHILDREN;
        self->result->nodes[parent->slot].displacement = displacement;
        for (uint32_t i = parent->first_child; i != WP_NO_NODE; i = self->tree[i].next_sibling) {
            tree_node *child = &self->tree[i];
            child->slot = is_scattered ? (uint32_t)self->first_free : displacement + child->letter;
            occupy(self, child->slot, parent->slot);
            self->scattered_count += is_scattered;
            self->pending[depth++] = i;
        }
    }
}

static bool index_scattered(builder *self, wp_error *error)
{
    wp_built_trie *result = self->result;
    result->trie.scattered_size = 2 * self->scattered_count + 1;
    result->trie.scattered = result->scattered =
        calloc(result->trie.scattered_size, sizeof(wp_edge));
    if (result->scattered == NULL) {
        return wp_fail_memory(error);
    }
    for (size_t i = WP_CONTINUATION_ROOT + 1; i < self->tree_size && self->scattered_count > 0;
         i++) {
        const tree_node *child = &self->tree[i];
        uint32_t parent = result->nodes[child->slot].parent;
        if (result->nodes[parent].displacement == WP_SCATTERED_CHILDREN) {
            size_t slot = wp_scattered_slot(&result->trie, parent, child->letter);
            result->scattered[slot] = (wp_edge){parent, child->letter, child->slot};
        }
    }
    return true;
}

static bool append_pieces(builder *self, uint32_t *pieces, uint32_t further, wp_error *error)
{
    wp_built_trie *result = self->result;
    size_t count = wp_trie_pieces(&result->trie, further, self->popped);
    if (!WP_RESERVE(result->lists, result->list_capacity, result->list_count + count, error)) {
        return false;
    }
    result->trie.lists = result->lists;
    for (size_t i = 0; i < count; i++) {
        uint32_t before =
            *pieces < WP_FIRST_LIST ? 1 : result->lists[*pieces - WP_FIRST_LIST].count;
        result->lists[result->list_count] = (wp_piece_list){*pieces, self->popped[i], before + 1};
        *pieces = (uint32_t)(WP_FIRST_LIST + result->list_count++);
    }
    return true;
}

// A node that is no token fails as its parent does, and then further, until its letter fits.
static bool link_node(builder *self, const tree_node *source, wp_error *error)
{
    const wp_trie *trie = &self->result->trie;
    wp_node *node = &self->result->nodes[source->slot];
    if (source->id != WP_NO_ID) {
        node->link = WP_CONTINUATION_ROOT;
        node->pieces = (uint32_t)source->id;
        return true;
    }
    const wp_node *parent = &trie->nodes[node->parent];
    uint32_t fitting = parent->link;
    while (fitting != WP_NO_NODE && wp_trie_child(trie, fitting, source->letter) == WP_NO_NODE) {
        fitting = trie->nodes[fitting].link;
    }
    if (fitting == WP_NO_NODE) {
        return true;
    }
    node->link = wp_trie_child(trie, fitting, source->letter);
    node->pieces = parent->pieces;
    for (uint32_t at = parent->link; at != fitting; at = trie->nodes[at].link) {
        if (!append_pieces(self, &node->pieces, trie->nodes[at].pieces, error)) {
            return false;
        }
    }
    return true;
}

// The nodes of one depth lie far apart, both in the tree and in the table.
static inline __attribute__((always_inline)) void prefetch_coming_nodes(const builder *self,
                                                                        size_t next, size_t end)
{
    enum { NEAR = 8, FAR = 16 };
    if (next + FAR < end) {
        __builtin_prefetch(&self->tree[self->pending[next + FAR]]);
        __builtin_prefetch(&self->tree[self->pending[next + FAR] + 1]); // Its first child.
        const tree_node *near = &self->tree[self->pending[next + NEAR]];
        __builtin_prefetch(&self->result->nodes[near->slot]);
        __builtin_prefetch(&self->result->nodes[self->tree[near->first_child].slot]);
    }
}

// Breadth first, because a link leads to a shallower node, which must be ready.
static bool link_nodes(builder *self, wp_error *error)
{
    size_t end = 0;
    self->pending[end++] = WP_WORD_ROOT;
    self->pending[end++] = WP_CONTINUATION_ROOT;
    for (size_t next = 0; next < end; next++) {
        prefetch_coming_nodes(self, next, end);
        uint32_t child = self->tree[self->pending[next]].first_child;
        for (; child != WP_NO_NODE; child = self->tree[child].next_sibling) {
            if (!link_node(self, &self->tree[child], error)) {
                return false;
            }
            self->pending[end++] = child;
        }
    }
    return true;
}

static bool build(builder *self, wp_error *error)
{
    enum { SPAN_OF_COMMON_SCRIPTS = 0x30000 };
    wp_built_trie *result = self->result;
    self->most_slots = (self->tree_size + SPAN_OF_COMMON_SCRIPTS) / 8 * 8;
    result->trie.nodes = result->nodes = calloc(self->most_slots, sizeof *result->nodes);
    self->pending = calloc(self->tree_size, sizeof *self->pending);
    self->popped = calloc(self->tree_size, sizeof *self->popped);
    self->free_slots = calloc(self->most_slots / 8 + sizeof(uint64_t), 1);
    if (result->nodes == NULL || self->pending == NULL || self->popped == NULL ||
        self->free_slots == NULL) {
        return wp_fail_memory(error);
    }
    memset(self->free_slots, 0xFF, self->most_slots / 8);
    for (uint32_t reserved = WP_NO_NODE; reserved <= WP_CONTINUATION_ROOT; reserved++) {
        occupy(self, reserved, UINT32_MAX);
    }
    place_nodes(self);
    return index_scattered(self, error) && link_nodes(self, error);
}

bool wp_trie_build(const wp_token_list *tokens, wp_text prefix, wp_siphash_key key,
                   wp_built_trie *result, wp_error *error)
{
    plain_tree tree = {0};
    bool has_tree = build_tree(tokens, prefix, &tree, error);
    builder self = {.tree = tree.nodes, .tree_size = tree.count, .result = result};
    result->trie.key = key;
    bool built = has_tree && build(&self, error);
    free(tree.nodes);
    free(self.pending);
    free(self.popped);
    free(self.free_slots);
    return built;
}

void wp_built_trie_free(wp_built_trie *built)
{
    free(built->nodes);
    free(built->lists);
    free(built->scattered);
}
