#include "commands/score/confusion.h"

#include <stdlib.h>

void wp_confusion_free(wp_confusion *confusion)
{
    wp_labels_free(&confusion->classes);
    free(confusion->hits);
}

bool wp_confusion_add(wp_confusion *confusion, wp_text name, wp_error *error)
{
    size_t count = confusion->classes.names.count;
    if (name.length == 0) {
        return wp_fail(error, WP_ERROR_DATA, "a class has an empty name");
    }
    if (!WP_RESERVE(confusion->hits, confusion->capacity, count + 1, error)) {
        return false;
    }
    confusion->hits[count] = (wp_hits){0};
    return wp_labels_learn_name(&confusion->classes, name, (wp_label_place){0}, error);
}

bool wp_confusion_find(wp_confusion *confusion, wp_text name, size_t *number, wp_error *error)
{
    *number = name.length > 0 ? wp_labels_find(&confusion->classes, name) : WP_NOT_IN_MAP;
    if (*number != WP_NOT_IN_MAP) {
        return true;
    }
    *number = confusion->classes.names.count;
    return wp_confusion_add(confusion, name, error);
}

wp_hits wp_confusion_sum(const wp_confusion *confusion)
{
    wp_hits sum = {0};
    for (size_t i = 0; i < confusion->classes.names.count; i++) {
        sum.actual += confusion->hits[i].actual;
        sum.predicted += confusion->hits[i].predicted;
        sum.correct += confusion->hits[i].correct;
    }
    return sum;
}

double wp_percent(double part, double whole)
{
    return whole > 0 ? 100 * part / whole : 0;
}

double wp_hits_f1(wp_hits hits)
{
    return wp_percent(2 * (double)hits.correct, (double)(hits.actual + hits.predicted));
}

void wp_hits_put(wp_hits hits, wp_json_writer *json)
{
    double correct = (double)hits.correct;
    wp_json_put_double(wp_json_key(json, "precision"), wp_percent(correct, (double)hits.predicted));
    wp_json_put_double(wp_json_key(json, "recall"), wp_percent(correct, (double)hits.actual));
    wp_json_put_double(wp_json_key(json, "f1"), wp_hits_f1(hits));
    wp_json_put_count(json, "support", hits.actual);
}

void wp_confusion_put(const wp_confusion *confusion, wp_json_writer *json)
{
    wp_json_begin_object(json);
    for (size_t i = 0; i < confusion->classes.names.count; i++) {
        wp_hits hits = confusion->hits[i];
        if (hits.actual + hits.predicted > 0) {
            wp_json_begin_object(wp_json_text_key(json, wp_map_key(&confusion->classes.names, i)));
            wp_hits_put(hits, json);
            wp_json_end_object(json);
        }
    }
    wp_json_end_object(json);
}
