// The short way of wp_encode, for a query: one short text that needs no truncation or padding, in
// a template such as BERT's. It is tokenized where the result wants it, and the other arrays of the
// result hardly change from call to call.
#ifndef WP_ENCODE_QUERY_H
#define WP_ENCODE_QUERY_H

#include "base/error.h"

#include <wordpiece/encoder.h>

enum { WP_LONGEST_QUERY = 1024 }; // In tokens, with the special ones.

// Start from zero.
typedef struct wp_query {
    wp_encoding result;
    int32_t sequence_ids[WP_LONGEST_QUERY];
} wp_query;

// The options have been checked.
bool wp_is_query(const wp_tokenizer *tokenizer, const wp_input *input,
                 const wp_encode_options *options);

// Leaves the result in the encoder's query.
bool wp_encode_query(wp_encoder *encoder, wp_text text, wp_unit unit, wp_error *error);

#endif
