// The formats of `encode`: one line's tokens to one row.
#ifndef WP_COMMANDS_ENCODE_PRINTER_H
#define WP_COMMANDS_ENCODE_PRINTER_H

#include "encode/tokens.h"
#include "model/template.h"

typedef enum wp_row_format {
    WP_ROWS_IDS,
    WP_ROWS_TOKENS,
    WP_ROWS_JSONL,
    WP_ROWS_NPY,
    WP_ROWS_BIN,
} wp_row_format;

typedef struct wp_row_layout {
    const wp_tokenizer *tokenizer;
    wp_row_format format;
    wp_template specials; // All zero for none.
    size_t max_length;    // Special tokens count. SIZE_MAX for no limit, except with npy.
} wp_row_layout;

typedef enum wp_spelling_kind {
    WP_SPELL_NUMBER,
    WP_SPELL_TOKEN,
    WP_SPELL_JSON_TOKEN,
} wp_spelling_kind;

// Ids to text at the speed of a copy: each id is spelled once, and then comes from a table.
typedef struct wp_spelling {
    const wp_tokenizer *tokenizer;
    wp_spelling_kind kind;
    char separator;
    char *slots; // One for each id: its text, and in the last byte its length, or 0 if not known.
} wp_spelling;

enum { WP_ROW_PARTS = 3 };

// A row grows in up to three parts side by side, for JSON's ids, tokens and offsets. Until it ends,
// the caller may take away all but the last byte of each. Only one thread may use it at a time.
typedef struct wp_printer {
    const wp_row_layout *layout;
    wp_buffer parts[WP_ROW_PARTS];
    wp_spelling numbers;
    wp_spelling tokens;
    size_t room;     // For the text's own tokens.
    size_t width;    // Of a row of npy. The caller may lower it, to any that holds the row.
    size_t seen;     // The tokens of this row so far, also those beyond the room.
    uint64_t origin; // Added to offsets, for a row that comes in pieces.
    uint64_t ended;
    uint64_t truncated;
} wp_printer;

// It borrows the layout.
wp_printer wp_printer_of(const wp_row_layout *layout);
void wp_printer_free(wp_printer *printer);

// `add` takes the tokens from `start` up to `end`. After `end`, the row is its parts in order.
bool wp_printer_begin(wp_printer *printer, wp_error *error);
bool wp_printer_add(wp_printer *printer, const wp_tokens *tokens, size_t start, size_t end,
                    wp_error *error);
bool wp_printer_end(wp_printer *printer, wp_error *error);

// All three steps, for a whole row. It leaves all of it at the end of the first part.
bool wp_printer_put(wp_printer *printer, const wp_tokens *tokens, size_t start, size_t end,
                    wp_error *error);

#endif
