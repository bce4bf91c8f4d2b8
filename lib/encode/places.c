#include "encode/places.h"

wp_placed wp_place_portable(wp_chunks *chunks, size_t first, size_t end)
{
    size_t total = chunks->tokens_before[first];
    size_t other_count = 0;
    size_t chunk = first;
    for (; chunk < end && chunks->entries[chunk] != WP_UNCACHED; chunk++) {
        wp_entry entry = chunks->entries[chunk];
        size_t is_other = !wp_is_one_token(entry);
        size_t count =
            wp_entry_tag(entry) == WP_CJK_RUN ? wp_entry_value(entry) : wp_entry_tag(entry);
        total += 1 + is_other * (count - 1); // A product, so that nothing branches.
        chunks->tokens_before[chunk + 1] = (uint16_t)total;
        chunks->missed[other_count] = (uint16_t)chunk;
        other_count += is_other;
    }
    return (wp_placed){.end = chunk, .other_count = other_count};
}

wp_place_kernel *wp_place_for(unsigned cpu_features)
{
#if defined(__x86_64__)
    if (cpu_features & WP_CPU_AVX2) {
        return wp_place_avx2;
    }
#endif
    (void)cpu_features;
    return wp_place_portable;
}
