#include "convert/fingerprint.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define BASE UINT64_C(0x9E3779B97F4A7C15)

typedef struct wp_fingerprint_part {
    wp_fingerprint print;
    struct wp_fingerprint_part *previous;
} part;

void wp_fingerprint_add(wp_fingerprint *print, uint64_t number)
{
    print->value = print->value * BASE + number;
    print->count++;
}

uint64_t wp_fingerprint_of_ids(const int32_t *ids, size_t first, size_t count)
{
    uint64_t hash = count;
    for (size_t i = first; i < first + count; i++) {
        hash = (hash ^ (uint32_t)ids[i]) * BASE;
        hash ^= hash >> 32;
    }
    return hash;
}

static uint64_t mix_bytes(uint64_t hash, const char *bytes, size_t size)
{
    for (size_t at = 0; at < size; at += sizeof hash) {
        uint64_t word = 0;
        if (size - at >= sizeof word) {
            memcpy(&word, bytes + at, sizeof word);
        } else {
            memcpy(&word, bytes + at, size - at);
        }
        hash = (hash ^ word) * BASE;
        hash ^= hash >> 32;
    }
    return hash;
}

void wp_fingerprint_add_samples(wp_fingerprint *print, const wp_samples *samples)
{
    for (size_t i = 0; i < samples->count; i++) {
        const char *place = samples->data.data + samples->entries[i].at;
        wp_stored_sample sample;
        memcpy(&sample, place, sizeof sample);
        uint64_t hash = 0;
        for (size_t text = 0; text <= sample.is_pair; text++) {
            wp_passage passage = sample.texts[text];
            hash = mix_bytes(hash + passage.length, place - passage.at, passage.size);
        }
        wp_fingerprint_add(print, hash);
    }
}

wp_fingerprint_text wp_fingerprint_spell(wp_fingerprint print)
{
    wp_fingerprint_text spelled;
    (void)snprintf(spelled.text, sizeof spelled.text, "%016" PRIx64, print.value);
    return spelled;
}

bool wp_fingerprint_parts_add(wp_fingerprint_parts *parts, wp_fingerprint **print, wp_error *error)
{
    part *added = malloc(sizeof *added);
    if (added == NULL) {
        return wp_fail_memory(error);
    }
    *added = (part){.previous = parts->last};
    parts->last = added;
    *print = &added->print;
    return true;
}

void wp_fingerprint_parts_free(wp_fingerprint_parts *parts)
{
    while (parts->last != NULL) {
        part *freed = parts->last;
        parts->last = freed->previous;
        free(freed);
    }
}

void wp_fingerprint_parts_describe(const wp_fingerprint_parts *parts, wp_json_writer *json)
{
    wp_fingerprint whole = {0};
    uint64_t factor = 1; // BASE to the power of how many numbers follow the part.
    for (const part *each = parts->last; each != NULL; each = each->previous) {
        whole.value += each->print.value * factor;
        for (uint64_t i = 0; i < each->print.count; i++) {
            factor *= BASE;
        }
    }
    if (parts->last != NULL) {
        wp_json_put_string(wp_json_key(json, "fingerprint"), wp_fingerprint_spell(whole).text);
    }
}
