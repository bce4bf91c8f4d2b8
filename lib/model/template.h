// Where a model wants its special tokens: BERT's pair is [CLS] A [SEP] B [SEP], and MPNet's is
// <s> A </s> </s> B </s>.
#ifndef WP_MODEL_TEMPLATE_H
#define WP_MODEL_TEMPLATE_H

#include <wordpiece/tokenizer.h>

enum { WP_MAX_SPECIALS_IN_A_ROW = 8 };

typedef struct wp_specials {
    size_t count;
    int32_t ids[WP_MAX_SPECIALS_IN_A_ROW];
    int32_t type_ids[WP_MAX_SPECIALS_IN_A_ROW];
} wp_specials;

// A window is specials[0], the first text, specials[1], the second text, specials[2]. For a single
// text, the last two are empty.
typedef struct wp_template {
    wp_specials specials[3];
    int32_t text_type_ids[2];
    // Otherwise, `tokenizers` leaves the overflow of the two texts with the types 0 and 1.
    bool types_overflow;
} wp_template;

static inline size_t wp_template_length(const wp_template *layout)
{
    return layout->specials[0].count + layout->specials[1].count + layout->specials[2].count;
}

// For a single text and a pair: BERT's, or RoBERTa's, which MPNet shares.
void wp_standard_templates(bool roberta, int32_t cls, int32_t sep, wp_template templates[2]);

const wp_template *wp_tokenizer_template(const wp_tokenizer *tokenizer, bool pair);

// The id to pad with: that of the padding token, or 0 as in BERT where there is none.
int32_t wp_tokenizer_padding(const wp_tokenizer *tokenizer);

#endif
