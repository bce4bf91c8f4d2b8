// SQuAD in memory to serialized tf.train.Example messages, for hosts that do their own I/O.
#ifndef WP_TASKS_SQUAD_SERIALIZE_H
#define WP_TASKS_SQUAD_SERIALIZE_H

#include "tasks/squad/features.h"
#include "output/settings.h"

// Only one thread may use it at a time.
typedef struct wp_squad_serializer wp_squad_serializer;

typedef struct wp_serialized {
    const wp_text *examples;
    size_t count;
    wp_text report;        // JSON Lines with "id", "action" and "reason".
    const wp_tally *tally; // Its reasons are numbered as wp_squad_reasons.
    size_t answerable;     // Questions.
} wp_serialized;

// The tokenizer must outlive it. It checks the windows.
bool wp_squad_serializer_new(const wp_tokenizer *tokenizer, const wp_squad_recipe *recipe,
                             wp_output_names names, wp_squad_serializer **serializer,
                             wp_error *error);
void wp_squad_serializer_free(wp_squad_serializer *serializer);

const wp_schema *wp_squad_serializer_schema(const wp_squad_serializer *serializer);

// `json` is anything that wp_squad_open_memory takes. unique_ids count up from `first_id`. The
// result is valid until the next call.
bool wp_squad_serialize(wp_squad_serializer *serializer, wp_text json, int64_t first_id,
                        wp_serialized *result, wp_error *error);

#endif
