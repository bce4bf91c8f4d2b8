// The inside of an encoder. A text passes through these files:
//
//   tokens.c   cuts out added tokens
//   stage.c    gathers the rest, and scans it into chunks
//   probe.c    looks them up in the cache
//   misses.c   takes what the cache lacks through the basic tokenizer and the matcher
//   places.c   finds where the tokens of each chunk go
//   emit.c     copies the chunks' tokens from the cache, and tokenizes what it does not hold
//   rows.c     truncates the tokens into windows
//   render.c   writes a window, with its template and padding
//
// query.c takes the place of the last two for one short text. by_parts.c takes that of the basic
// tokenizer for a model with other normalizers or pre-tokenizers than BERT's.
#ifndef WP_ENCODE_ENCODER_H
#define WP_ENCODE_ENCODER_H

#include "basic/splitter.h"
#include "encode/cache.h"
#include "encode/misses.h"
#include "encode/query.h"
#include "encode/rows.h"
#include "encode/stage.h"
#include "model/tokenizer.h"

// It is one allocation of zeroed pages, most of which a short text never touches.
struct wp_encoder {
    wp_stage stage;
    wp_cache cache;
    const wp_tokenizer *tokenizer;
    wp_splitter splitter;
    wp_normalized_text normalized;
    wp_parts_work parts;
    wp_rows rows;

    // The result of wp_encode, unless it is a query's.
    wp_encoding *windows;
    size_t window_capacity;
    int32_t *values;
    size_t value_capacity;

    wp_query query;
    wp_misses misses;
    uint32_t char_entries[WP_BASIC_PLANE_SIZE];
    wp_cjk_table cjk;
};

#endif
