// How often each class, or each type of entity, is true, predicted, or both.
#ifndef WP_COMMANDS_SCORE_CONFUSION_H
#define WP_COMMANDS_SCORE_CONFUSION_H

#include "tasks/labels/labels.h"

typedef struct wp_hits {
    uint64_t actual;
    uint64_t predicted;
    uint64_t correct;
} wp_hits;

// Start with wp_labels_init on `classes`, and the rest zero.
typedef struct wp_confusion {
    wp_labels classes;
    wp_hits *hits; // By the number of the class.
    size_t capacity;
} wp_confusion;

void wp_confusion_free(wp_confusion *confusion);

// Gives it the next number, even if it is another's in a different spelling.
bool wp_confusion_add(wp_confusion *confusion, wp_text name, wp_error *error);

// The number of a class in any spelling. A new one is added.
bool wp_confusion_find(wp_confusion *confusion, wp_text name, size_t *number, wp_error *error);

wp_hits wp_confusion_sum(const wp_confusion *confusion);

// These two are in percent, and 0 where they would divide by 0.
double wp_percent(double part, double whole);
double wp_hits_f1(wp_hits hits);

// The members "precision", "recall", "f1" and "support".
void wp_hits_put(wp_hits hits, wp_json_writer *json);

// An object with those for each class that is true or predicted somewhere.
void wp_confusion_put(const wp_confusion *confusion, wp_json_writer *json);

#endif
