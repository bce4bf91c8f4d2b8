// From an answer's characters to its tokens as run_squad.py does it, in time linear in the context.
#ifndef WP_TASKS_SQUAD_LABEL_REFERENCE_H
#define WP_TASKS_SQUAD_LABEL_REFERENCE_H

#include "tasks/spans/labels.h"

// Scratch for one thread. Only `encoder` needs a value to start with.
typedef struct wp_reference_labeller {
    wp_encoder *encoder;
    wp_buffer words;
    wp_buffer answer_words;
    wp_tokens answer;
    size_t *borders;
    size_t border_capacity;
} wp_reference_labeller;

void wp_reference_labeller_free(wp_reference_labeller *labeller);

// The label of run_squad.py. What makes it skip a question or crash is skipped.
bool wp_label_as_reference(wp_reference_labeller *labeller, const wp_squad_context *context,
                           wp_text answer, int64_t answer_start, wp_label *label, wp_error *error);

#endif
