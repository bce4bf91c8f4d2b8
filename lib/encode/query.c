#include "encode/query.h"

#include "encode/encoder.h"
#include "encode/layout.h"

static const int32_t zeros[WP_LONGEST_QUERY];
static const int32_t ones[WP_LONGEST_QUERY] = {[0 ... WP_LONGEST_QUERY - 1] = 1};

bool wp_is_query(const wp_tokenizer *tokenizer, const wp_input *input,
                 const wp_encode_options *options)
{
    if (input->first.parts == NULL || input->first.count != 1 || input->second.parts != NULL) {
        return false;
    }
    if (options->omit_special_tokens || options->split_into_words || options->pad_to_length != 0 ||
        options->pad_to_multiple != 0) {
        return false;
    }
    // Only a tokenizer built from parts can make more tokens than there are bytes.
    size_t most_tokens = input->first.parts[0].length + 2;
    bool fits = options->truncation == WP_TRUNCATE_NONE || most_tokens <= options->max_length;
    return fits && most_tokens <= WP_LONGEST_QUERY && tokenizer->parts == NULL &&
           wp_is_plain_template(&tokenizer->templates[0]);
}

bool wp_encode_query(wp_encoder *encoder, wp_text text, wp_unit unit, wp_error *error)
{
    wp_tokens *tokens = &encoder->rows.tokens;
    tokens->unit = unit;
    tokens->count = 1;
    if (!wp_tokenize(encoder, &text, 1, tokens, NULL, error) ||
        !wp_tokens_reserve(tokens, tokens->count + 1, error)) {
        return false;
    }
    size_t last = tokens->count;
    const wp_specials *around = encoder->tokenizer->templates[0].specials;
    tokens->ids[0] = around[0].ids[0];
    tokens->ids[last] = around[1].ids[0];

    wp_query *self = &encoder->query;
    size_t last_before = wp_max(self->result.length, 1) - 1;
    self->sequence_ids[last_before] = 0;
    self->sequence_ids[0] = self->sequence_ids[last] = -1;
    self->result = (wp_encoding){
        .length = last + 1,
        .ids = tokens->ids,
        .type_ids = zeros,
        .attention_mask = ones,
        .sequence_ids = self->sequence_ids,
    };
    if (unit != WP_NO_OFFSETS) {
        tokens->words[0] = tokens->words[last] = -1;
        tokens->spans[0] = tokens->spans[last] = (wp_span){0};
        self->result.word_ids = tokens->words;
        self->result.offsets = tokens->spans;
    }
    return true;
}
