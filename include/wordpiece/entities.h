// Named entities, from the logits of a model that tags tokens:
//
//     wp_encode, with offsets -> your model -> wp_find_entities
#ifndef WORDPIECE_ENTITIES_H
#define WORDPIECE_ENTITIES_H

#include <wordpiece/encoder.h>

#ifdef __cplusplus
extern "C" {
#endif

// Holds a model's tags and the latest result, so only one thread may use it at a time. It allocates
// only for more entities than any window had before.
typedef struct wp_entity_finder wp_entity_finder;

// One window and the model's output for it. The word ids and offsets are those of a wp_encoding, or
// a row of wp_tensors of the type WP_INT32.
typedef struct wp_tag_logits {
    size_t size;
    size_t length;       // In tokens, with or without the padding.
    size_t tag_count;    // It must be the finder's.
    const float *values; // [length][tag_count]
    const int32_t *word_ids;
    const wp_span *offsets;
} wp_tag_logits;

typedef struct wp_entity {
    wp_text label; // Such as "PER". It is terminated, and lives as long as the finder.
    wp_span span;  // From the start of its first token to the end of its last.
    wp_span words; // The id of its first word, and one more than that of its last.
    double score;  // The mean probability of its words' tags.
} wp_entity;

// `tags` are the names of the model's outputs, such as "O", "B-PER" and "I-PER", and are copied. If
// `tag_count` is 0, they are the tokenizer's labels, which come from the model's id2label.
WP_API wp_status wp_entity_finder_new(const wp_tokenizer *tokenizer, const wp_text *tags,
                                      size_t tag_count, wp_entity_finder **finder, wp_error *error);
WP_API void wp_entity_finder_free(wp_entity_finder *finder);

// A word takes the best tag of its first token, and words join into entities by their tags, as in
// transformers' pipeline with aggregation_strategy="first". Tags may be BIO, BIOES, BILOU, BMES or
// plain types. `*entities` belongs to the finder, and is valid until its next call.
WP_API wp_status wp_find_entities(wp_entity_finder *finder, const wp_tag_logits *logits,
                                  const wp_entity **entities, size_t *count, wp_error *error);

#ifdef __cplusplus
}
#endif

#endif
