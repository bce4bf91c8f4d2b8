#include "matcher/trie_builder.h"

#include "base/bytes.h"
#include "base/text.h"
#include "basic/unicode.h"

#include <stdlib.h>

// What is still to be read of a token, on the way down from a root.
typedef struct path {
    uint32_t start; // In the text of the tokens.
    uint32_t end;
    int32_t id;
    uint32_t letter; // The one that was read last.
} path;

// A node that has its slot, and the paths that lead through it, in the order of their ids.
typedef struct branch {
    uint32_t slot;
    uint32_t letter;
    uint32_t depth;
    uint32_t first_path;
    uint32_t path_count;
} branch;

// A node where no token ends. Its link has to wait until all nodes are there.
typedef struct inner_node {
    uint32_t slot;
    uint32_t letter;
    uint32_t depth;
} inner_node;

typedef struct builder {
    wp_built_trie *result;
    wp_error *error;
    wp_text text;
    path *paths;
    path *spare_paths;

    branch *branches; // A stack of those whose children have no slots yet.
    size_t branch_count;
    inner_node *inner_nodes;
    size_t inner_count;
    size_t inner_capacity;
    wp_edge *scattered;
    size_t scattered_count;
    size_t scattered_capacity;

    size_t node_capacity;
    size_t cleared_slots;
    size_t most_slots;   // A multiple of 8.
    uint8_t *free_slots; // A bit for each, and then a load's worth of zeros.
    size_t first_free;
} builder;

// ---- Sorting the paths of a branch by their next letter. Equal ones keep their order.

static void sort_by_insertion(path *paths, size_t count)
{
    for (size_t i = 1; i < count; i++) {
        path next = paths[i];
        size_t place = i;
        for (; place > 0 && paths[place - 1].letter > next.letter; place--) {
            paths[place] = paths[place - 1];
        }
        paths[place] = next;
    }
}

static void sort_by_byte(path *paths, size_t count, unsigned shift, path *spare)
{
    uint32_t places[UINT8_MAX + 2] = {0};
    for (size_t i = 0; i < count; i++) {
        places[(paths[i].letter >> shift & UINT8_MAX) + 1]++;
    }
    for (size_t byte = 1; byte <= UINT8_MAX; byte++) {
        places[byte] += places[byte - 1];
    }
    for (size_t i = 0; i < count; i++) {
        spare[places[paths[i].letter >> shift & UINT8_MAX]++] = paths[i];
    }
    memcpy(paths, spare, count * sizeof *paths);
}

// A radix sort, which is linear.
static void sort_paths(path *paths, size_t count, path *spare)
{
    enum { FEW = 16 };
    if (count <= FEW) {
        sort_by_insertion(paths, count);
        return;
    }
    uint32_t differing_bits = 0;
    for (size_t i = 0; i < count; i++) {
        differing_bits |= paths[i].letter ^ paths[0].letter;
    }
    for (unsigned shift = 0; differing_bits >> shift != 0; shift += 8) {
        sort_by_byte(paths, count, shift, spare);
    }
}

// ---- Slots in the table.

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
// The children are in the order of their letters.
static uint32_t choose_displacement(const builder *self, const branch *children, size_t count)
{
    enum { THINNING = 4 };
    for (size_t gap = 0; self->first_free + gap < self->most_slots;
         gap += PLACES_AT_ONCE + gap / THINNING) {
        uint32_t displacement = (uint32_t)(self->first_free + gap) - children[0].letter;
        uint64_t fitting = ((uint64_t)1 << PLACES_AT_ONCE) - 1;
        for (size_t i = 0; i < count && fitting != 0; i++) {
            fitting &= free_slots_from(self, displacement + children[i].letter);
        }
        if (fitting != 0) {
            return displacement + (uint32_t)__builtin_ctzll(fitting);
        }
    }
    return WP_SCATTERED_CHILDREN;
}

// It clears little more than is needed, since each new page costs a fault.
static bool clear_slots_to(builder *self, uint32_t slot)
{
    enum { AHEAD = 1024 };
    wp_built_trie *result = self->result;
    size_t end = (size_t)slot + AHEAD;
    if (!WP_RESERVE(result->nodes, self->node_capacity, end, self->error)) {
        return false;
    }
    memset(result->nodes + self->cleared_slots, 0, (end - self->cleared_slots) * sizeof(wp_node));
    self->cleared_slots = end;
    result->trie.nodes = result->nodes;
    return true;
}

static inline bool occupy(builder *self, uint32_t slot, uint32_t parent)
{
    wp_built_trie *result = self->result;
    if (slot >= self->cleared_slots && !clear_slots_to(self, slot)) {
        return false;
    }
    result->nodes[slot] = (wp_node){.parent = parent, .displacement = WP_NO_CHILDREN};
    result->trie.node_count = wp_max(result->trie.node_count, (size_t)slot + 1);
    self->free_slots[slot / 8] &= (uint8_t) ~(1U << slot % 8);
    while (free_slots_from(self, self->first_free) == 0) { // There are more slots than letters.
        self->first_free += PLACES_AT_ONCE;
    }
    self->first_free += (size_t)__builtin_ctzll(free_slots_from(self, self->first_free));
    return true;
}

static bool place_children(builder *self, uint32_t parent, branch *children, size_t count)
{
    uint32_t displacement = choose_displacement(self, children, count);
    bool are_scattered = displacement == WP_SCATTERED_CHILDREN;
    self->result->nodes[parent].displacement = displacement;
    if (are_scattered && !WP_RESERVE(self->scattered, self->scattered_capacity,
                                     self->scattered_count + count, self->error)) {
        return false;
    }
    for (branch *child = children; child < children + count; child++) {
        child->slot = are_scattered ? (uint32_t)self->first_free : displacement + child->letter;
        if (are_scattered) {
            self->scattered[self->scattered_count++] =
                (wp_edge){parent, child->letter, child->slot};
        }
        if (!occupy(self, child->slot, parent)) {
            return false;
        }
    }
    return true;
}

static bool index_scattered(builder *self)
{
    wp_built_trie *result = self->result;
    result->trie.scattered_size = 2 * self->scattered_count + 1;
    result->trie.scattered = result->scattered =
        calloc(result->trie.scattered_size, sizeof(wp_edge));
    if (result->scattered == NULL) {
        return wp_fail_memory(self->error);
    }
    for (size_t i = 0; i < self->scattered_count; i++) {
        wp_edge edge = self->scattered[i];
        result->scattered[wp_scattered_slot(&result->trie, edge.parent, edge.letter)] = edge;
    }
    return true;
}

// ---- The nodes. They are made depth first, so that a token's last letters share a cache line.

static inline void read_letter(wp_text text, path *each)
{
    wp_char letter = wp_text_char_at(text, each->start);
    each->letter = letter.code;
    each->start += (uint32_t)letter.size;
}

static void mark_token(builder *self, uint32_t slot, int32_t id)
{
    self->result->nodes[slot].link = WP_CONTINUATION_ROOT;
    self->result->nodes[slot].pieces = (uint32_t)id;
}

static inline bool mark_inner(builder *self, branch node)
{
    if (!WP_RESERVE(self->inner_nodes, self->inner_capacity, self->inner_count + 1, self->error)) {
        return false;
    }
    self->inner_nodes[self->inner_count] = (inner_node){node.slot, node.letter, node.depth};
    self->inner_count += node.depth > 0; // A root has no link.
    return true;
}

// A twig is a branch with one path. Most are, and need no sorting and no search for slots.
static bool grow_twig(builder *self, branch node)
{
    path only = self->paths[node.first_path];
    while (only.start < only.end) {
        read_letter(self->text, &only);
        branch child = {
            .slot = (uint32_t)self->first_free, .letter = only.letter, .depth = node.depth + 1};
        self->result->nodes[node.slot].displacement = child.slot - child.letter;
        if (!mark_inner(self, node) || !occupy(self, child.slot, node.slot)) {
            return false;
        }
        node = child;
    }
    mark_token(self, node.slot, only.id);
    return true;
}

// Pushes a branch for each letter that follows the node. Of equal tokens, the last is marked.
static bool grow_branch(builder *self, branch node)
{
    path *paths = self->paths + node.first_path;
    size_t count = 0;
    for (size_t i = 0; i < node.path_count; i++) {
        path each = paths[i];
        if (each.start == each.end) {
            mark_token(self, node.slot, each.id);
        } else {
            read_letter(self->text, &each);
            paths[count++] = each;
        }
    }
    if (count == node.path_count && !mark_inner(self, node)) {
        return false;
    }
    sort_paths(paths, count, self->spare_paths);

    branch *children = self->branches + self->branch_count;
    size_t child_count = 0;
    for (uint32_t first = 0, i = 0; i < count; i++) {
        bool is_last = i + 1 == count || paths[i + 1].letter != paths[i].letter;
        children[child_count] = (branch){.letter = paths[i].letter,
                                         .depth = node.depth + 1,
                                         .first_path = node.first_path + first,
                                         .path_count = i + 1 - first};
        child_count += is_last;
        first = is_last ? i + 1 : first;
    }
    self->branch_count += child_count;
    return child_count == 0 || place_children(self, node.slot, children, child_count);
}

// Where punctuation is a word of its own, no word goes on after it. That leaves out the thousand
// "[unused0]" and the like, and keeps the tokens with "##" from the first root.
static bool can_match(const wp_token_list *tokens, wp_text letters)
{
    return letters.length == 1 ||
           (letters.length > 1 &&
            (tokens->words_hold_punctuation || !wp_is_ascii_punctuation((uint8_t)letters.data[0])));
}

// Adds the tokens that start with `prefix`, without it.
static bool grow_root(builder *self, uint32_t root, const wp_token_list *tokens, wp_text prefix)
{
    uint32_t count = 0;
    for (size_t id = 0; id < tokens->count; id++) {
        wp_text token = wp_token_list_at(tokens, id);
        if (wp_text_starts_with(token, prefix)) {
            uint32_t start = tokens->starts[id];
            self->paths[count] = (path){.start = start + (uint32_t)prefix.length,
                                        .end = start + (uint32_t)token.length,
                                        .id = (int32_t)id};
            count += can_match(tokens, wp_text_slice(token, prefix.length, token.length));
        }
    }
    bool grown = grow_branch(self, (branch){.slot = root, .path_count = count});
    while (grown && self->branch_count > 0) {
        branch next = self->branches[--self->branch_count];
        grown = next.path_count == 1 ? grow_twig(self, next) : grow_branch(self, next);
    }
    return grown;
}

static bool grow_nodes(builder *self, const wp_token_list *tokens, wp_text prefix)
{
    enum { SPAN_OF_COMMON_SCRIPTS = 0x30000 };
    size_t most_nodes = 2 * wp_count_characters(self->text); // A token may hang from both roots.
    self->most_slots = (most_nodes + SPAN_OF_COMMON_SCRIPTS) / 8 * 8;
    self->free_slots = calloc(self->most_slots / 8 + sizeof(uint64_t), 1);
    self->paths = malloc((tokens->count + 1) * sizeof *self->paths);
    self->spare_paths = malloc((tokens->count + 1) * sizeof *self->spare_paths);
    self->branches = malloc((tokens->count + 1) * sizeof *self->branches); // They share no path.
    bool grown = (self->free_slots != NULL && self->paths != NULL && self->spare_paths != NULL &&
                  self->branches != NULL) ||
                 wp_fail_memory(self->error);
    if (grown) {
        memset(self->free_slots, 0xFF, self->most_slots / 8);
    }
    for (uint32_t reserved = WP_NO_NODE; grown && reserved <= WP_CONTINUATION_ROOT; reserved++) {
        grown = occupy(self, reserved, UINT32_MAX);
    }
    grown = grown && grow_root(self, WP_WORD_ROOT, tokens, wp_text_of("")) &&
            grow_root(self, WP_CONTINUATION_ROOT, tokens, prefix) && index_scattered(self);
    free(self->free_slots);
    free(self->paths);
    free(self->spare_paths);
    free(self->branches);
    free(self->scattered);
    return grown;
}

// ---- The failure links.

static bool append_pieces(builder *self, uint32_t *pieces, uint32_t further, int32_t *popped)
{
    wp_built_trie *result = self->result;
    size_t count = wp_trie_pieces(&result->trie, further, popped);
    if (!WP_RESERVE(result->lists, result->list_capacity, result->list_count + count,
                    self->error)) {
        return false;
    }
    result->trie.lists = result->lists;
    for (size_t i = 0; i < count; i++) {
        uint32_t before =
            *pieces < WP_FIRST_LIST ? 1 : result->lists[*pieces - WP_FIRST_LIST].count;
        result->lists[result->list_count] = (wp_piece_list){*pieces, popped[i], before + 1};
        *pieces = (uint32_t)(WP_FIRST_LIST + result->list_count++);
    }
    return true;
}

// A node that is no token fails as its parent does, and then further, until its letter fits.
static bool link_node(builder *self, inner_node inner, int32_t *popped)
{
    const wp_trie *trie = &self->result->trie;
    wp_node *node = &self->result->nodes[inner.slot];
    const wp_node *parent = &trie->nodes[node->parent];
    uint32_t fitting = parent->link;
    while (fitting != WP_NO_NODE && wp_trie_child(trie, fitting, inner.letter) == WP_NO_NODE) {
        fitting = trie->nodes[fitting].link;
    }
    if (fitting == WP_NO_NODE) {
        return true;
    }
    node->link = wp_trie_child(trie, fitting, inner.letter);
    node->pieces = parent->pieces;
    for (uint32_t at = parent->link; at != fitting; at = trie->nodes[at].link) {
        if (!append_pieces(self, &node->pieces, trie->nodes[at].pieces, popped)) {
            return false;
        }
    }
    return true;
}

// `places` is zero, and has room for one more than the greatest depth.
static void sort_by_depth(const builder *self, size_t deepest, uint32_t *places, inner_node *sorted)
{
    for (size_t i = 0; i < self->inner_count; i++) {
        places[self->inner_nodes[i].depth]++;
    }
    for (size_t depth = 1; depth <= deepest; depth++) {
        places[depth] += places[depth - 1];
    }
    for (size_t i = 0; i < self->inner_count; i++) {
        sorted[places[self->inner_nodes[i].depth - 1]++] = self->inner_nodes[i];
    }
}

// Breadth first, because a link leads to a shallower node, which must be ready.
static bool link_nodes(builder *self)
{
    size_t count = self->inner_count;
    size_t deepest = 0;
    for (size_t i = 0; i < count; i++) {
        deepest = wp_max(deepest, self->inner_nodes[i].depth);
    }
    uint32_t *places = calloc(deepest + 1, sizeof *places);
    int32_t *popped = calloc(deepest + 1, sizeof *popped);
    inner_node *sorted = calloc(count + 1, sizeof *sorted);
    bool linked =
        (places != NULL && popped != NULL && sorted != NULL) || wp_fail_memory(self->error);
    if (linked) {
        sort_by_depth(self, deepest, places, sorted);
    }
    const wp_node *nodes = self->result->nodes;
    for (size_t i = 0; linked && i < count; i++) {
        enum { NEAR = 8, FAR = 16 }; // The nodes of one depth lie far apart.
        __builtin_prefetch(&nodes[sorted[wp_min(i + FAR, count)].slot]);
        __builtin_prefetch(&nodes[nodes[sorted[wp_min(i + NEAR, count - 1)].slot].parent]);
        linked = link_node(self, sorted[i], popped);
    }
    free(places);
    free(popped);
    free(sorted);
    return linked;
}

bool wp_trie_build(const wp_token_list *tokens, wp_text prefix, wp_siphash_key key,
                   wp_built_trie *result, wp_error *error)
{
    builder self = {.result = result, .error = error, .text = wp_buffer_text(&tokens->text)};
    result->trie.key = key;
    bool built = grow_nodes(&self, tokens, prefix) && link_nodes(&self);
    free(self.inner_nodes);
    return built;
}

void wp_built_trie_free(wp_built_trie *built)
{
    free(built->nodes);
    free(built->lists);
    free(built->scattered);
}
