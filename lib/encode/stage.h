// The fast path. Texts are copied, end to end, to a small buffer, and go through tight loops: scan
// for chunks; probe the cache for them; resolve the misses; emit the tokens. The copy costs little.
// It lets short texts share the loops, and lets loads run past a text's end.
#ifndef WP_ENCODE_STAGE_H
#define WP_ENCODE_STAGE_H

#include "encode/cjk.h"
#include "encode/places.h"

enum { WP_STAGE_SEGMENTS = 256 };

// A part of a text with no added token in it.
typedef struct wp_text_part {
    wp_text text;
    uint32_t offset; // In the whole text.
} wp_text_part;

static inline wp_text_part wp_text_part_slice(wp_text_part part, size_t start, size_t end)
{
    return (wp_text_part){wp_text_slice(part.text, start, end), part.offset + (uint32_t)start};
}

// What is staged of one part.
typedef struct wp_segment {
    wp_text_part part;
    size_t index;   // In the part.
    uint16_t start; // In the stage.
    uint16_t end;
    bool ends_text;
    int32_t added_id; // Of the added token that follows it, or WP_NO_ID.
    wp_span added_span;
} wp_segment;

typedef struct wp_stage {
    wp_scan_kernel *scan;
    wp_probe_kernel *probe;
    wp_place_kernel *place;
    wp_cjk_kernel *look_up_cjk;
    size_t length;
    size_t segment_count;
    wp_rules scan_rules;
    bool has_added_tokens;
    wp_chunks chunks;
    wp_segment segments[WP_STAGE_SEGMENTS];
} wp_stage;

// One call of wp_tokenize.
typedef struct wp_tokenization {
    wp_encoder *encoder;
    wp_stage *stage; // The encoder's.
    const wp_text *texts;
    wp_tokens *tokens;
    size_t *ends;
    size_t finished_texts;
    size_t first_token; // Of the text that is not finished yet.
    int32_t word;       // The index of its latest word.
    wp_error *error;
} wp_tokenization;

static inline void wp_stage_clear(wp_stage *stage)
{
    stage->length = stage->segment_count = 0;
    stage->has_added_tokens = false;
}

// For text that is at the stage's end already. Each segment is followed by a space, so that no
// chunk runs on into the next.
static inline void wp_stage_add_segment(wp_stage *stage, wp_text_part part, size_t index,
                                        size_t length, bool ends_text)
{
    size_t start = stage->length;
    wp_segment *segment = &stage->segments[stage->segment_count++];
    segment->part = part;
    segment->index = index;
    segment->start = (uint16_t)start;
    segment->end = (uint16_t)(start + length);
    segment->ends_text = ends_text;
    segment->added_id = WP_NO_ID;
    stage->length = start + length + 1;
    stage->chunks.text[start + length] = ' ';
}

static inline void wp_stage_append(wp_stage *stage, wp_text_part part, size_t index, size_t end,
                                   bool ends_text)
{
    char *copy = stage->chunks.text + stage->length;
    wp_stage_add_segment(stage, part, index, end - index, ends_text);
    if (end > index) {
        memcpy(copy, part.text.data + index, end - index);
    }
}

bool wp_stage_part_after_flush(wp_tokenization *call, wp_text_part part, bool ends_text);

// The part is borrowed until the next flush.
static inline bool wp_stage_part(wp_tokenization *call, wp_text_part part, bool ends_text)
{
    wp_stage *stage = call->stage;
    if (part.text.length >= WP_STAGE_SIZE - stage->length ||
        stage->segment_count == WP_STAGE_SEGMENTS) {
        return wp_stage_part_after_flush(call, part, ends_text);
    }
    wp_stage_append(stage, part, 0, part.text.length, ends_text);
    return true;
}

// For a tokenizer built from parts: flushes the stage, and tokenizes the part in one piece.
bool wp_bypass_stage(wp_tokenization *call, wp_text_part part, bool ends_text);

enum { WP_SHORT_TEXT = 16 };

// For lists of words, where a call to copy each and another to search it would be most of the work.
// Stages whole texts until one is empty or over WP_SHORT_TEXT bytes, may hold a raw added token, or
// may not fit. Returns how many. It does not look for normalized added tokens.
size_t wp_stage_short_texts(wp_tokenization *call, const wp_text *texts, size_t count);

// Appends the tokens of all that is staged.
bool wp_stage_flush(wp_tokenization *call);

// Stages a token that is a word of its own.
bool wp_stage_token(wp_tokenization *call, int32_t id, wp_span span);

#endif
