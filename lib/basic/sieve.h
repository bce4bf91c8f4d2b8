// Tells from a raw text that its normalized form holds none of some strings, many times faster
// than making that form. It is the shift-or search of Baeza-Yates and Gonnet (1992), for the last
// eight letters of each string.
//
// The strings are dealt into eight groups. A state has a byte for each of the eight places, and in
// it a bit for each group. That bit is clear if the latest letters fit the group's places up to
// that one. A shorter string takes the last places, and any letter fits those before.
#ifndef WP_BASIC_SIEVE_H
#define WP_BASIC_SIEVE_H

#include "basic/normalize.h"

typedef struct wp_sieve {
    uint64_t misfits[256]; // By a letter's symbol: the places of each group that it does not fit.
    uint64_t first_state;
    size_t count;
} wp_sieve;

void wp_sieve_init(wp_sieve *sieve);

// The string is as wp_normalize_text writes it.
void wp_sieve_add(wp_sieve *sieve, wp_text string);

// False only if the normalized text holds none of the strings.
bool wp_sieve_may_match(const wp_sieve *sieve, wp_char_cache *chars, wp_text text);

#endif
