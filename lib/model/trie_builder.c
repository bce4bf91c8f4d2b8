#include "model/trie_builder.h"

#include "base/map.h"
#include "base/text.h"
#include "text/unicode.h"

#include <stdlib.h>

enum {
    FIRST_DRAFT = WP_CONTINUATION_ROOT + 1
}; // The roots are the same in drafts and slots.

// A node before it has a slot.
typedef struct draft {
    uint32_t parent;
    uint32_t letter;
    uint32_t depth;
    int32_t id; // Of the token that ends here, or WP_NO_ID.
    uint32_t slot;
} draft;

typedef struct builder {
    wp_map edges; // An edge's number, plus FIRST_DRAFT, is its node's index in `drafts`.
    draft *drafts;
    size_t draft_capacity;
    size_t greatest_depth;
    uint32_t *by_depth;
    int32_t *popped; // Scratch for the ids of one list.
    wp_built_trie *result;
} builder;

// Punctuation is always a word of its own, so the thousand "[unused0]" and the like need no nodes.
static bool can_match(wp_text letters)
{
    for (size_t i = 0; i < letters.length; i++) {
        if (wp_is_ascii_punctuation((uint8_t)letters.data[i])) {
            return letters.length == 1;
        }
    }
    return letters.length > 0;
}

static bool add_token(builder *self, uint32_t root, wp_text letters, int32_t id, wp_error *error)
{
    if (!can_match(letters)) {
        return true;
    }
    uint32_t node = root;
    for (size_t index = 0, depth = 1; index < letters.length; depth++) {
        wp_char next = wp_text_char_at(letters, index);
        uint64_t edge = wp_edge(node, next.code);
        size_t known = self->edges.count;
        size_t number = 0;
        if (!WP_RESERVE(self->drafts, self->draft_capacity, FIRST_DRAFT + known + 1, error) ||
            !wp_map_add(&self->edges, (wp_text){(const char *)&edge, sizeof edge}, &number,
                        error)) {
            return false;
        }
        if (number == known) {
            self->drafts[FIRST_DRAFT + number] =
                (draft){node, next.code, (uint32_t)depth, WP_NO_ID, WP_NO_NODE};
            self->greatest_depth = wp_max(self->greatest_depth, depth);
        }
        node = (uint32_t)(FIRST_DRAFT + number);
        index += next.size;
    }
    self->drafts[node].id = id;
    return true;
}

static bool add_tokens(builder *self, const wp_token_list *tokens, wp_text prefix, wp_error *error)
{
    for (int32_t id = 0; (size_t)id < tokens->count; id++) {
        wp_text token = wp_token_list_at(tokens, (size_t)id);
        if (!add_token(self, WP_WORD_ROOT, token, id, error)) {
            return false;
        }
        if (wp_text_starts_with(token, prefix) &&
            !add_token(self, WP_CONTINUATION_ROOT,
                       wp_text_slice(token, prefix.length, token.length), id, error)) {
            return false;
        }
    }
    return true;
}

// A link leads to a shallower node, which must be ready first. The shallow nodes are also the most
// visited, and this order gives them the slots that take one probe.
static bool sort_by_depth(builder *self, wp_error *error)
{
    size_t end = FIRST_DRAFT + self->edges.count;
    self->by_depth = calloc(end, sizeof *self->by_depth);
    uint32_t *places = calloc(self->greatest_depth + 2, sizeof *places);
    if (self->by_depth == NULL || places == NULL) {
        free(places);
        return wp_fail_memory(error);
    }
    for (size_t i = FIRST_DRAFT; i < end; i++) {
        places[self->drafts[i].depth + 1]++;
    }
    for (size_t depth = 1; depth <= self->greatest_depth; depth++) {
        places[depth] += places[depth - 1];
    }
    for (size_t i = FIRST_DRAFT; i < end; i++) {
        self->by_depth[places[self->drafts[i].depth]++] = (uint32_t)i;
    }
    free(places);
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
static bool link_node(builder *self, wp_node *node, uint32_t parent, uint32_t letter,
                      wp_error *error)
{
    const wp_trie *trie = &self->result->trie;
    uint32_t fitting = trie->nodes[parent].link;
    while (fitting != WP_NO_NODE && wp_trie_child(trie, fitting, letter) == WP_NO_NODE) {
        fitting = trie->nodes[fitting].link;
    }
    if (fitting == WP_NO_NODE) {
        return true;
    }
    node->link = wp_trie_child(trie, fitting, letter);
    node->pieces = trie->nodes[parent].pieces;
    for (uint32_t at = trie->nodes[parent].link; at != fitting; at = trie->nodes[at].link) {
        if (!append_pieces(self, &node->pieces, trie->nodes[at].pieces, error)) {
            return false;
        }
    }
    return true;
}

static bool place_nodes(builder *self, wp_error *error)
{
    wp_built_trie *result = self->result;
    result->trie.slot_count = (uint32_t)(2 * (FIRST_DRAFT + self->edges.count));
    result->trie.nodes = result->nodes = calloc(result->trie.slot_count, sizeof *result->nodes);
    self->popped = calloc(self->greatest_depth + 1, sizeof *self->popped);
    if (result->nodes == NULL || self->popped == NULL) {
        return wp_fail_memory(error);
    }
    for (uint32_t reserved = 0; reserved < FIRST_DRAFT; reserved++) {
        result->nodes[reserved].edge = UINT64_MAX;
    }
    for (size_t i = 0; i < self->edges.count; i++) {
        draft *next = &self->drafts[self->by_depth[i]];
        uint32_t parent =
            next->parent < FIRST_DRAFT ? next->parent : self->drafts[next->parent].slot;
        wp_node node = {.edge = wp_edge(parent, next->letter)};
        if (next->id != WP_NO_ID) {
            node.link = WP_CONTINUATION_ROOT;
            node.pieces = (uint32_t)next->id;
        } else if (!link_node(self, &node, parent, next->letter, error)) {
            return false;
        }
        next->slot = wp_trie_slot(&result->trie, node.edge);
        result->nodes[next->slot] = node;
    }
    return true;
}

bool wp_trie_build(const wp_token_list *tokens, wp_text prefix, wp_hash_key key,
                   wp_built_trie *result, wp_error *error)
{
    builder self = {.result = result};
    wp_map_init(&self.edges);
    result->trie.multipliers = (wp_hash_key){wp_hash(key, "0", 1) | 1, wp_hash(key, "1", 1) | 1};
    bool built = add_tokens(&self, tokens, prefix, error) && sort_by_depth(&self, error) &&
                 place_nodes(&self, error);
    wp_map_free(&self.edges);
    free(self.drafts);
    free(self.by_depth);
    free(self.popped);
    return built;
}

void wp_built_trie_free(wp_built_trie *built)
{
    free(built->nodes);
    free(built->lists);
}
