#include "matcher/vocab.h"

#include "base/bytes.h"
#include "base/text.h"
#include "matcher/trie_builder.h"

#include <stdlib.h>
#include <wordpiece/tokenizer.h>

// The sections that follow the header, most strictly aligned first.
enum { NODES, LISTS, SCATTERED, STARTS, LETTER_COUNTS, LOOKUP, TEXT, SECTION_COUNT };

typedef struct header {
    _Alignas(16) uint64_t section_starts[SECTION_COUNT + 1];
    uint64_t prefix_letter_count;
    uint64_t repeat_count;
    wp_siphash_key key;
} header;

static const void *section(const header *image, int which)
{
    return (const char *)image + image->section_starts[which];
}

static size_t section_size(const header *image, int which)
{
    return (size_t)(image->section_starts[which + 1] - image->section_starts[which]);
}

wp_vocab wp_vocab_view(const void *image)
{
    const header *self = image;
    return (wp_vocab){
        .size = section_size(self, LETTER_COUNTS) / sizeof(uint32_t),
        .text = {section(self, TEXT), section_size(self, TEXT)},
        .starts = section(self, STARTS),
        .letter_counts = section(self, LETTER_COUNTS),
        .prefix_letter_count = (size_t)self->prefix_letter_count,
        .lookup = section(self, LOOKUP),
        .has_repeats = self->repeat_count > 0,
        .trie = {.nodes = section(self, NODES),
                 .node_count = section_size(self, NODES) / sizeof(wp_node),
                 .lists = section(self, LISTS),
                 .scattered = section(self, SCATTERED),
                 .scattered_size = section_size(self, SCATTERED) / sizeof(wp_edge),
                 .key = self->key},
    };
}

size_t wp_vocab_image_size(const void *image)
{
    return (size_t)((const header *)image)->section_starts[SECTION_COUNT];
}

static size_t first_slot(const wp_vocab *vocab, wp_text token)
{
    uint64_t hash = wp_siphash(vocab->trie.key, token.data, token.length);
    return (size_t)((hash >> 32) * 2 * vocab->size >> 32);
}

// From its first slot on: the one that holds the token's id, or the empty one where it belongs.
static size_t lookup_slot(const wp_vocab *vocab, wp_text token, size_t slot)
{
    size_t slot_count = 2 * vocab->size;
    while (vocab->lookup[slot] != WP_NO_ID &&
           !wp_text_equal(wp_vocab_token(vocab, (size_t)vocab->lookup[slot]), token)) {
        slot = slot + 1 == slot_count ? 0 : slot + 1;
    }
    return slot;
}

int32_t wp_vocab_id(const wp_vocab *vocab, wp_text token)
{
    return vocab->lookup[lookup_slot(vocab, token, first_slot(vocab, token))];
}

static void index_tokens(header *image)
{
    wp_vocab vocab = wp_vocab_view(image);
    uint32_t *letter_counts = (uint32_t *)((char *)image + image->section_starts[LETTER_COUNTS]);
    int32_t *lookup = (int32_t *)((char *)image + image->section_starts[LOOKUP]);
    for (size_t slot = 0; slot < 2 * vocab.size; slot++) {
        lookup[slot] = WP_NO_ID;
    }
    // A batch at a time, so that the waits for memory overlap.
    enum { BATCH = 32 };
    for (size_t start = 0; start < vocab.size; start += BATCH) {
        size_t count = wp_min(BATCH, vocab.size - start);
        size_t slots[BATCH];
        for (size_t i = 0; i < count; i++) {
            slots[i] = first_slot(&vocab, wp_vocab_token(&vocab, start + i));
            __builtin_prefetch(&lookup[slots[i]]);
        }
        for (size_t i = 0; i < count; i++) {
            wp_text token = wp_vocab_token(&vocab, start + i);
            letter_counts[start + i] = (uint32_t)wp_count_characters(token);
            int32_t *slot = &lookup[lookup_slot(&vocab, token, slots[i])];
            image->repeat_count += *slot != WP_NO_ID && token.length > 0;
            *slot = (int32_t)(start + i);
        }
    }
}

// The image takes over the memory of the nodes, which are most of it, since new pages cost more
// than a move.
static header *assemble(header start, const wp_token_list *tokens, wp_built_trie *built)
{
    const struct {
        const void *data; // NULL for the nodes, and for what index_tokens fills in.
        uint64_t size;
    } sections[SECTION_COUNT] = {
        [NODES] = {NULL, built->trie.node_count * sizeof(wp_node)},
        [LISTS] = {built->lists, built->list_count * sizeof(wp_piece_list)},
        [SCATTERED] = {built->scattered, built->trie.scattered_size * sizeof(wp_edge)},
        [STARTS] = {tokens->starts, (tokens->count + 1) * sizeof(uint32_t)},
        [LETTER_COUNTS] = {NULL, tokens->count * sizeof(uint32_t)},
        [LOOKUP] = {NULL, 2 * tokens->count * sizeof(int32_t)},
        [TEXT] = {tokens->text.data, tokens->text.length},
    };
    start.section_starts[0] = sizeof start;
    for (int i = 0; i < SECTION_COUNT; i++) {
        start.section_starts[i + 1] = start.section_starts[i] + sections[i].size;
    }
    header *image = realloc(built->nodes, wp_vocab_image_size(&start));
    if (image == NULL) {
        return NULL;
    }
    built->nodes = NULL;
    memmove(image + 1, image, sections[NODES].size);
    *image = start;
    for (int i = 0; i < SECTION_COUNT; i++) {
        if (sections[i].data != NULL) {
            memcpy((char *)image + start.section_starts[i], sections[i].data, sections[i].size);
        }
    }
    index_tokens(image);
    return image;
}

bool wp_vocab_freeze(const wp_token_list *tokens, wp_text prefix, wp_siphash_key key, void **image,
                     wp_error *error)
{
    wp_built_trie built = {0};
    bool frozen = wp_trie_build(tokens, prefix, key, &built, error);
    if (frozen) {
        header start = {.prefix_letter_count = wp_count_characters(prefix), .key = key};
        *image = assemble(start, tokens, &built);
        frozen = *image != NULL || wp_fail_memory(error);
    }
    wp_built_trie_free(&built);
    return frozen;
}

bool wp_vocab_rename(wp_vocab *vocab, const wp_token_list *tokens, void **image, wp_error *error)
{
    wp_trie trie = vocab->trie;
    header start = {.prefix_letter_count = vocab->prefix_letter_count, .key = trie.key};
    *image = assemble(start, tokens, &(wp_built_trie){0});
    if (*image == NULL) {
        return wp_fail_memory(error);
    }
    *vocab = wp_vocab_view(*image);
    vocab->trie = trie;
    return true;
}
