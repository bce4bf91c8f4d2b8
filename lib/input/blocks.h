// Cuts a source into blocks of whole lines, or of whatever else workers can take one by one.
#ifndef WP_INPUT_BLOCKS_H
#define WP_INPUT_BLOCKS_H

#include "base/place.h"
#include "storage/storage.h"

// Start from zero, and release with wp_buffer_free(&block.text).
typedef struct wp_block {
    wp_buffer text;
    wp_place place;
    bool is_last; // It ends where the source does, perhaps without a line end. It may be empty.
} wp_block;

// The last place in `text` where a block may end, or 0 if there is none.
typedef size_t wp_block_cutter(const void *context, wp_text text);

// After the last LF. It needs no context.
size_t wp_cut_after_line(const void *context, wp_text text);

typedef struct wp_block_reader {
    wp_source *source; // Borrowed.
    size_t size;       // A block is at most this long, unless it cannot be cut.
    wp_block_cutter *cut;
    const void *context;
    bool limited;      // Refuses a block that cannot be cut within WP_MAX_RECORD_SIZE.
    bool limits_words; // The same within WP_MAX_WORD_SIZE, for a cutter that cuts between words.
    bool eager; // Hands over a whole line at once, as one typed, not waiting for `size` bytes.

    // The rest starts as zero.
    wp_buffer rest;
    wp_place place;
    bool ended; // The last block has been read.
} wp_block_reader;

// Replaces the block with the next. Call it until `reader->ended`.
bool wp_block_read(wp_block_reader *reader, wp_block *block, wp_error *error);
void wp_block_reader_free(wp_block_reader *reader);

#endif
