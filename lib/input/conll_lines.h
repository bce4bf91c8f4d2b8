// The lines of a file with a word on each, and their fields. Only its reader needs this.
#ifndef WP_INPUT_CONLL_LINES_H
#define WP_INPUT_CONLL_LINES_H

#include <wordpiece/base.h>

enum { WP_CONLL_MOST_FIELDS = 256 };

// When a field that is enclosed in quotes loses them. A lone quote is a word in any case.
typedef enum wp_conll_quoting {
    WP_CONLL_NEVER_QUOTED,
    WP_CONLL_QUOTED_IF_NEEDED, // If it holds a quote, a comma or a semicolon.
    WP_CONLL_ALWAYS_QUOTED,
} wp_conll_quoting;

typedef struct wp_conll_dialect {
    // A space stands for any run of spaces and tabs. So does a tab, in a line that has none.
    char separator;
    wp_conll_quoting quoting;
} wp_conll_dialect;

// Takes the first line off `rest`, and gives it without a BOM, or blanks and empty fields at its
// end.
wp_text wp_conll_take_line(wp_conll_dialect dialect, wp_text *rest);

bool wp_conll_ends_sentence(wp_text line);

// Returns how many fields there are, which may be more than are stored. They keep their quotes.
size_t wp_conll_split(wp_conll_dialect dialect, wp_text line, wp_text fields[WP_CONLL_MOST_FIELDS]);

// The field without its enclosing quotes, if it has any. Those inside are still doubled.
wp_text wp_conll_unquote(wp_conll_dialect dialect, wp_text field);

// Such as B-PER, I_LOC or s-org.
bool wp_conll_has_position(wp_text field);

// One of those, or O.
bool wp_conll_is_entity_tag(wp_text field);

bool wp_conll_is_digits(wp_text field);

// Whether a numbered line is a contraction, such as 1-2, or an empty node, such as 8.1.
bool wp_conll_numbers_no_word(wp_text first_field);

#endif
