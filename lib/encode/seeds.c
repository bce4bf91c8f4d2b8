// Puts the vocabulary's own words in a cache, so that they never miss.
#include "encode/cache.h"

// It reads WP_KEY_SIZE bytes.
static bool is_short_ascii_word(wp_text token)
{
    wp_bytes bytes = wp_bytes_at(token.data);
    wp_lanes are_letters = (bytes | ('a' - 'A')) - 'a' <= 'z' - 'a';
    wp_lanes are_digits = bytes - '0' <= 9;
    size_t word_length = (size_t)__builtin_ctz(~wp_lane_bits(are_letters | are_digits));
    return (word_length == token.length) & (token.length > 0) & (token.length < WP_KEY_SIZE);
}

// A seed takes no other chunk's way. The ways in use come first.
static void plant(wp_bucket *bucket, wp_key key, wp_entry entry)
{
    size_t used = 0;
    for (size_t way = 0; way < WP_WAYS; way++) {
        used += bucket->entries[way] != WP_NO_ENTRY;
    }
    if (used < WP_WAYS && wp_find_way(bucket, &key) == WP_WAYS) {
        bucket->lows[used] = key.low;
        bucket->highs[used] = key.high;
        bucket->entries[used] = entry;
    }
}

// Vocabularies list common words first. The last few are too near the end of the text to be read.
void wp_cache_seed(wp_cache *cache)
{
    enum { MOST_SEEDS = 2 * WP_SEEDED_BUCKET_COUNT, GROUP = 64 };
    const wp_vocab *vocab = cache->seeds;
    if (vocab == NULL || cache->bucket_count < WP_SEEDED_BUCKET_COUNT) {
        return;
    }
    size_t end = wp_min(vocab->size, MOST_SEEDS);
    for (size_t first = 0; first + GROUP + WP_KEY_SIZE <= end; first += GROUP) {
        wp_key keys[GROUP];
        wp_entry entries[GROUP];
        wp_bucket *buckets[GROUP];
        size_t count = 0;
        for (size_t id = first; id < first + GROUP; id++) {
            wp_text token = wp_vocab_token(vocab, id);
            keys[count] = wp_short_key(token.data, wp_min(token.length, WP_KEY_SIZE));
            entries[count] = wp_entry_of(WP_ONE_TOKEN + token.length, id);
            count += is_short_ascii_word(token);
        }
        for (size_t i = 0; i < count; i++) {
            buckets[i] = wp_bucket_of(cache, keys[i]);
            __builtin_prefetch(buckets[i]);
        }
        for (size_t i = 0; i < count; i++) {
            plant(buckets[i], keys[i], entries[i]);
        }
    }
}
