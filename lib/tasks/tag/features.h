// Sentences to the samples of a recipe. It knows nothing of files or jobs.
#ifndef WP_TASKS_TAG_FEATURES_H
#define WP_TASKS_TAG_FEATURES_H

#include "encode/tokens.h"
#include "tasks/spans/units.h"
#include "tasks/tag/sentence.h"
#include "tasks/tag/tags.h"

// The values of --recipe.
typedef enum wp_recipe {
    WP_RECIPE_MODEL_GARDEN,
    WP_RECIPE_RUN_NER,
} wp_recipe;

// The word limit of Model Garden's tokenizer.
enum { WP_MODEL_GARDEN_WORD_LENGTH = 400 };

typedef struct wp_tag_shape {
    size_t max_seq_length;
    wp_recipe recipe;
    bool label_all_tokens;
    wp_output_names names;
    wp_bad_rows bad_rows;
    wp_span_unit offsets;
} wp_tag_shape;

// Fails if the length leaves no room for text.
bool wp_tag_schema(const wp_tag_shape *shape, const wp_tokenizer *tokenizer, wp_schema *schema,
                   wp_error *error);

// Places in wp_tag_reasons.
typedef enum wp_tag_reason {
    WP_TAG_RAGGED_ROW,
    WP_TAG_NO_TAGS,
    WP_TAG_UNEVEN_LISTS,
    WP_TAG_UNLISTED,
    WP_TAG_SPAN_OUT_OF_RANGE,
    WP_TAG_REJECTED,
    WP_TAG_NO_WORDS,
    WP_TAG_UNKNOWN,
    WP_TAG_SPANS_OVERLAP,
    WP_TAG_SPAN_INSIDE_PIECE,
    WP_TAG_SPANS_RECOUNTED,
    WP_TAG_OTHER_OPINION,
    WP_TAG_SPAN_WITHOUT_WORD,
    WP_TAG_TRUNCATED,
    WP_TAG_WORD_VANISHED,
    WP_TAG_WORDS_CUT,
    WP_TAG_WORDS_UNKNOWN,
    WP_TAG_SPANS_ABSENT,
    WP_TAG_TITLE_ROW,
    WP_TAG_REPEATED_HEADER,
    WP_TAG_LONE_SURROGATE,
    WP_TAG_REASON_COUNT,
} wp_tag_reason;

extern const wp_reason wp_tag_reasons[];

// Where a word was written.
typedef struct wp_word_place {
    uint32_t record;   // Of its sentence's, from 0.
    uint32_t position; // Of its first piece, among the record's tokens that are not special.
    uint32_t length;   // In pieces. It is 0 for a word that is in no record.
} wp_word_place;

// One for each thread.
typedef struct wp_tag_converter {
    const wp_tag_shape *shape;
    const wp_tag_set *tags;
    bool is_predicting; // A tag that is missing or unknown is then no fault.
    bool wants_places;

    // About the latest sentence.
    uint32_t reasons;  // A bit for each wp_tag_reason that the caller should report.
    size_t fault_word; // After a failure, the word that caused it, or else 0.
    bool could_skip;   // Likewise, whether --bad_rows=skip would have passed over it.

    wp_tag_cache cache;
    wp_buffer name;
    wp_span_placer placer;
    wp_tokens tokens;     // Those of a text have spans in bytes.
    size_t *token_starts; // Of each word that `tokens` has, and then their end.
    size_t start_capacity;
    bool has_batch; // They are those of wp_tag_tokenize_batch.

    size_t word_count;    // Of the sentence,
    const size_t *starts; // its part of `token_starts`,
    int32_t *numbers;     // and each word's tag.
    size_t number_capacity;
    wp_word_place *places; // Of each word, if they are wanted.
    size_t place_capacity;
    int32_t *ids; // Of one record,
    size_t id_capacity;
    int32_t *labels; // and likewise.
    size_t label_capacity;
} wp_tag_converter;

void wp_tag_converter_free(wp_tag_converter *converter);

// Tokenizing many sentences in one call is much faster. Until wp_tag_drop_batch, the words of each
// sentence must be these, from its `first_word` on.
bool wp_tag_tokenize_batch(wp_tag_converter *converter, const wp_text *words, size_t count,
                           wp_encoder *encoder, wp_error *error);

static inline void wp_tag_drop_batch(wp_tag_converter *converter)
{
    converter->has_batch = false;
}

// Finds the sentence's words, their tokens and their tags. In a text, the edge of a span starts a
// word too. It sorts the spans, and leaves them in bytes. Errors have no place.
bool wp_tag_label(wp_tag_converter *converter, const wp_sentence *sentence, wp_encoder *encoder,
                  wp_error *error);

// The same, and then adds the sentence's samples, unless it is skipped. `kept` has the schema's
// strings.
bool wp_tag_convert(wp_tag_converter *converter, const wp_sentence *sentence, int64_t number,
                    const wp_text *kept, wp_encoder *encoder, wp_samples *samples, wp_error *error);

#endif
