// Python's random.Random, draw for draw. It is MT19937 (Matsumoto and Nishimura, 1998), whose
// constants have no meaning apart from the algorithm.
#ifndef WP_OUTPUT_TWISTER_H
#define WP_OUTPUT_TWISTER_H

#include <math.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

enum {
    WP_TWISTER_SIZE = 624,
    WP_TWISTER_MIDDLE = 397,
    WP_TWISTER_AHEAD = 8, // The outputs that can be looked at without a check for each.
};

// It must not move once it is seeded.
typedef struct wp_twister {
    uint32_t state[WP_TWISTER_SIZE];
    // A refill moves the last outputs to the front, since some may not be used yet.
    uint32_t outputs[WP_TWISTER_AHEAD + WP_TWISTER_SIZE];
    const uint32_t *next;
} wp_twister;

static inline uint32_t wp_twister_scramble(uint32_t word, uint32_t factor)
{
    return (word ^ word >> 30) * factor;
}

// The seeding passes go round the state, leaving out its first word.
static inline size_t wp_twister_next_to_seed(uint32_t *state, size_t index)
{
    if (index + 1 < WP_TWISTER_SIZE) {
        return index + 1;
    }
    state[0] = state[WP_TWISTER_SIZE - 1];
    return 1;
}

// Python seeds with an array: the number's 32-bit words, as few as will do.
static inline void wp_twister_seed(wp_twister *self, uint64_t seed)
{
    const uint32_t key[] = {(uint32_t)seed, (uint32_t)(seed >> 32)};
    uint32_t key_length = key[1] == 0 ? 1 : 2;
    uint32_t *state = self->state;
    state[0] = 19650218;
    for (uint32_t i = 1; i < WP_TWISTER_SIZE; i++) {
        state[i] = wp_twister_scramble(state[i - 1], 1812433253) + i;
    }
    size_t index = 1;
    for (uint32_t i = 0; i < WP_TWISTER_SIZE; i++) {
        uint32_t word = i % key_length;
        state[index] =
            (state[index] ^ wp_twister_scramble(state[index - 1], 1664525)) + key[word] + word;
        index = wp_twister_next_to_seed(state, index);
    }
    for (uint32_t i = 1; i < WP_TWISTER_SIZE; i++) {
        state[index] =
            (state[index] ^ wp_twister_scramble(state[index - 1], 1566083941)) - (uint32_t)index;
        index = wp_twister_next_to_seed(state, index);
    }
    state[0] = 0x80000000;
    memset(self->outputs, 0, sizeof self->outputs);
    self->next = self->outputs + WP_TWISTER_AHEAD + WP_TWISTER_SIZE;
}

static inline uint32_t wp_twister_twist(uint32_t word, uint32_t following, uint32_t middle)
{
    uint32_t joined = (word & 0x80000000) | (following & 0x7FFFFFFF);
    return middle ^ joined >> 1 ^ (-(joined & 1) & 0x9908B0DF);
}

// No index wraps within a loop, so compilers make each of them vectors.
static inline void wp_twister_refill(wp_twister *self)
{
    enum { WRAP = WP_TWISTER_SIZE - WP_TWISTER_MIDDLE, LAST = WP_TWISTER_SIZE - 1 };
    uint32_t *state = self->state;
    for (size_t i = 0; i < WRAP; i++) {
        state[i] = wp_twister_twist(state[i], state[i + 1], state[i + WP_TWISTER_MIDDLE]);
    }
    for (size_t i = WRAP; i < LAST; i++) {
        state[i] = wp_twister_twist(state[i], state[i + 1], state[i - WRAP]);
    }
    state[LAST] = wp_twister_twist(state[LAST], state[0], state[LAST - WRAP]);
    memcpy(self->outputs, self->outputs + WP_TWISTER_SIZE, WP_TWISTER_AHEAD * sizeof *state);
    for (size_t i = 0; i < WP_TWISTER_SIZE; i++) {
        uint32_t word = state[i];
        word ^= word >> 11;
        word ^= word << 7 & 0x9D2C5680;
        word ^= word << 15 & 0xEFC60000;
        self->outputs[WP_TWISTER_AHEAD + i] = word ^ word >> 18;
    }
    self->next -= WP_TWISTER_SIZE;
}

// The next WP_TWISTER_AHEAD outputs. To use some up, add their number to `next`.
static inline const uint32_t *wp_twister_peek(wp_twister *self)
{
    if (__builtin_expect(self->next > self->outputs + WP_TWISTER_SIZE, 0)) {
        wp_twister_refill(self);
    }
    return self->next;
}

static inline uint32_t wp_twister_word(wp_twister *self)
{
    uint32_t word = *wp_twister_peek(self);
    self->next++;
    return word;
}

// random() makes a fraction of 53 bits from two outputs. Whether that is below `chance`, which is
// from 0 to 1.
static inline bool wp_twister_is_below(const uint32_t outputs[2], double chance)
{
    // The first output gives the top 27 bits, which nearly always decide.
    uint64_t limit = (uint64_t)(int64_t)ceil(chance * 0x1p53);
    uint64_t high = outputs[0] >> 5;
    if (__builtin_expect(high != limit >> 26, 1)) {
        return high < limit >> 26;
    }
    return (high << 26 | outputs[1] >> 6) < limit;
}

// random() < chance.
static inline bool wp_twister_chance(wp_twister *self, double chance)
{
    bool is_below = wp_twister_is_below(wp_twister_peek(self), chance);
    self->next += 2;
    return is_below;
}

// getrandbits(), for 1 to 64.
static inline uint64_t wp_twister_bits(wp_twister *self, int bits)
{
    uint64_t low = wp_twister_word(self);
    return bits <= 32 ? low >> (32 - bits)
                      : low | (uint64_t)(wp_twister_word(self) >> (64 - bits)) << 32;
}

// randrange(): Python draws as many bits as the bound has, until they are below it.
static inline uint64_t wp_twister_below(wp_twister *self, uint64_t bound)
{
    int bits = 64 - __builtin_clzll(bound);
    uint64_t drawn = 0;
    do {
        drawn = wp_twister_bits(self, bits);
    } while (drawn >= bound);
    return drawn;
}

// shuffle(). No CPU can predict which draws are too large, so for one of those the last item is
// swapped with itself, which takes no branch.
static inline void wp_twister_shuffle(wp_twister *self, uint64_t *items, size_t count)
{
    while (count > 1) {
        int bits = 64 - __builtin_clzll(count);
        for (uint64_t least = (uint64_t)1 << (bits - 1); count >= least;) {
            uint64_t drawn = wp_twister_bits(self, bits);
            size_t last = count - 1;
            size_t chosen = (size_t)(drawn < last ? drawn : last);
            count -= drawn < count;
            uint64_t item = items[last];
            items[last] = items[chosen];
            items[chosen] = item;
        }
    }
}

// Where speculative store bypass is off, a load waits for the address of every store before it. So
// a loop that stores to drawn places takes its outputs from registers, two in each.
typedef struct wp_twister_ahead {
    uint64_t pairs[WP_TWISTER_AHEAD / 2];
} wp_twister_ahead;

static inline wp_twister_ahead wp_twister_load_ahead(wp_twister *self)
{
    const uint32_t *outputs = wp_twister_peek(self);
    wp_twister_ahead ahead;
    for (size_t i = 0; i < WP_TWISTER_AHEAD / 2; i++) {
        memcpy(&ahead.pairs[i], outputs + 2 * i, sizeof ahead.pairs[i]);
    }
    return ahead;
}

static inline uint32_t wp_twister_ahead_at(wp_twister_ahead ahead, size_t index)
{
    return (uint32_t)(ahead.pairs[index / 2] >> index % 2 * 32);
}

// shuffle(), for a caller that looks at only the first `wanted` items. The list has room for twice
// its count, which is below 2^31.
static inline void wp_twister_shuffle_front(wp_twister *self, uint32_t *items, uint32_t count,
                                            uint32_t wanted)
{
    // The item that a swap would move to the end is not wanted, so it is just overwritten. A draw
    // that is too large overwrites a place beyond the list, which takes the extra room but no
    // branch.
    size_t left = count;
    while (left > wanted && left > 1) {
        int shift = __builtin_clz((uint32_t)left);
        size_t least = 0x80000000 >> shift;
        least = least > wanted ? least : wanted + 1;
        while (left >= least) {
            wp_twister_ahead ahead = wp_twister_load_ahead(self);
            size_t used = 0;
#pragma GCC unroll 8
            for (size_t i = 0; i < WP_TWISTER_AHEAD; i++) {
                size_t drawn = wp_twister_ahead_at(ahead, used++) >> shift;
                items[drawn] = items[left - 1];
                left -= drawn < left;
                if (left < least) {
                    break;
                }
            }
            self->next += used;
        }
    }
    while (left > 1) {
        wp_twister_ahead ahead = wp_twister_load_ahead(self);
        size_t used = 0;
#pragma GCC unroll 8
        for (size_t i = 0; i < WP_TWISTER_AHEAD; i++) {
            size_t drawn = wp_twister_ahead_at(ahead, used++) >> __builtin_clz((uint32_t)left);
            size_t last = left - 1;
            size_t chosen = drawn < last ? drawn : last;
            left -= drawn < left;
            uint32_t item = items[last];
            items[last] = items[chosen];
            items[chosen] = item;
            if (left == 1) {
                break;
            }
        }
        self->next += used;
    }
}

#endif
