// What a word is made of, for code that compares texts apart from any tokenizer.
#ifndef WP_BASIC_SCRIPTS_H
#define WP_BASIC_SCRIPTS_H

#include "basic/unicode.h"

#include <utf8proc.h>

// A letter, a mark or a digit.
static inline bool wp_is_word_character(uint32_t code)
{
    utf8proc_category_t category = utf8proc_category((int32_t)code);
    return category >= UTF8PROC_CATEGORY_LU && category <= UTF8PROC_CATEGORY_NO;
}

// Whether the character is of a script that puts no spaces between words.
static inline bool wp_is_unspaced_script(uint32_t code)
{
    static const struct {
        uint32_t first;
        uint32_t last;
    } blocks[] = {
        {0x0E00, 0x109F}, // Thai, Lao, Tibetan and Myanmar.
        {0x1780, 0x17FF}, // Khmer.
        {0x3005, 0x3007}, // The marks that stand for an ideograph.
        {0x3040, 0x30FF}, // Kana,
        {0xFF66, 0xFF9F}, // and its half-width forms.
    };
    for (size_t i = 0; i < sizeof blocks / sizeof *blocks; i++) {
        if (code >= blocks[i].first && code <= blocks[i].last) {
            return true;
        }
    }
    return wp_char_classes(WP_DIALECT_BERT, code) & WP_CHAR_IDEOGRAPH;
}

#endif
