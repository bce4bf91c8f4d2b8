#include "basic/sieve.h"

#include "base/buffer.h"
#include "base/bytes.h"

enum { PLACES = 8, GROUPS = 8 };

// ASCII stands for itself, and all other letters share the upper half.
static inline uint8_t symbol_of(uint32_t letter)
{
    return (uint8_t)(letter < 0x80 ? letter : letter | 0x80);
}

void wp_sieve_init(wp_sieve *sieve)
{
    memset(sieve->misfits, 0xFF, sizeof sieve->misfits);
    sieve->first_state = UINT64_MAX;
    sieve->count = 0;
}

void wp_sieve_add(wp_sieve *sieve, wp_text string)
{
    size_t group = sieve->count++ % GROUPS;
    uint64_t open_places = 0;
    for (size_t place = PLACES, end = string.length; place-- > 0;) {
        uint64_t bit = (uint64_t)1 << (place * GROUPS + group);
        if (end == 0) {
            open_places |= bit;
            continue;
        }
        wp_char letter = wp_text_char_before(string, end);
        end -= letter.size;
        sieve->misfits[symbol_of(letter.code)] &= ~bit;
        if (letter.code >= 'a' && letter.code <= 'z') { // So that ASCII need not be normalized.
            sieve->misfits[letter.code - 'a' + 'A'] &= ~bit;
        }
    }
    sieve->first_state &= ~open_places;
    for (size_t symbol = 0; open_places != 0 && symbol < WP_COUNT_OF(sieve->misfits); symbol++) {
        sieve->misfits[symbol] &= ~open_places;
    }
}

typedef struct search {
    const uint64_t *misfits;
    uint64_t state;
    uint64_t all_states; // The bits that were set in every state so far.
} search;

static inline void take_symbol(search *self, uint8_t symbol)
{
    self->state = self->state << GROUPS | self->misfits[symbol];
    self->all_states &= self->state;
}

// False for a character whose letters are several, or depend on its neighbours.
static inline bool take_char(search *self, wp_char_cache *chars, uint32_t code)
{
    uint32_t entry = wp_char_cache_get(chars, code);
    uint32_t kind = wp_char_kind(entry);
    if (kind == WP_ROLE_SPACE) {
        take_symbol(self, chars->rules.clean ? ' ' : symbol_of(code));
    } else if (kind == WP_ROLE_ISOLATED &&
               (wp_char_classes(chars->rules.dialect, code) & WP_CHAR_IDEOGRAPH)) {
        take_symbol(self, ' ');
        take_symbol(self, symbol_of(wp_char_letter(entry)));
        take_symbol(self, ' ');
    } else if (kind == WP_ROLE_ISOLATED || kind == WP_ROLE_LETTERS) {
        take_symbol(self, symbol_of(wp_char_letter(entry)));
    }
    return kind <= WP_ROLE_LETTERS;
}

static inline bool is_visible_ascii(uint8_t byte)
{
    return byte >= ' ' && byte <= '~';
}

bool wp_sieve_may_match(const wp_sieve *sieve, wp_char_cache *chars, wp_text text)
{
    search self = {
        .misfits = sieve->misfits, .state = sieve->first_state, .all_states = UINT64_MAX};
    for (size_t index = 0; index < text.length;) {
        while (text.length - index >= WP_LANES &&
               wp_lane_bits(wp_bytes_at(text.data + index) - ' ' > '~' - ' ') == 0) {
#pragma GCC unroll 16
            for (size_t i = 0; i < WP_LANES; i++) {
                take_symbol(&self, (uint8_t)text.data[index + i]);
            }
            index += WP_LANES;
        }
        while (index < text.length && is_visible_ascii((uint8_t)text.data[index])) {
            take_symbol(&self, (uint8_t)text.data[index++]);
        }
        while (index < text.length && !is_visible_ascii((uint8_t)text.data[index])) {
            wp_char next = wp_text_char_at(text, index);
            if (!take_char(&self, chars, next.code)) {
                return true;
            }
            index += next.size;
        }
    }
    return ~self.all_states >> (PLACES - 1) * GROUPS != 0;
}
