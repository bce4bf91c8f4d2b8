// Tells whether `answers` has the examples that the records were made from. It covers tokens and
// their order, so a file that was only saved in another way still passes. It guards against
// mistakes, not forgery.
#ifndef WP_TASKS_SQUAD_FINGERPRINT_H
#define WP_TASKS_SQUAD_FINGERPRINT_H

#include "json/writer.h"
#include "output/samples.h"

// A polynomial in the numbers that were added. Start from zero.
typedef struct wp_fingerprint {
    uint64_t value;
    uint64_t count;
} wp_fingerprint;

void wp_fingerprint_add(wp_fingerprint *print, uint64_t number);

// One number for `count` ids from `first` on.
uint64_t wp_fingerprint_of_ids(const int32_t *ids, size_t first, size_t count);

// Adds a number for the tokens of each sample.
void wp_fingerprint_add_samples(wp_fingerprint *print, const wp_samples *samples);

typedef struct wp_fingerprint_text {
    char text[17];
} wp_fingerprint_text;

// As a manifest has it.
wp_fingerprint_text wp_fingerprint_spell(wp_fingerprint print);

// One for each batch, so that threads can fill them in any order. Start from zero.
typedef struct wp_fingerprint_parts {
    struct wp_fingerprint_part *last;
} wp_fingerprint_parts;

// The next batch's, which stays where it is.
bool wp_fingerprint_parts_add(wp_fingerprint_parts *parts, wp_fingerprint **print, wp_error *error);
void wp_fingerprint_parts_free(wp_fingerprint_parts *parts);

// Writes the manifest's member, if there is any part.
void wp_fingerprint_parts_describe(const wp_fingerprint_parts *parts, wp_json_writer *json);

#endif
