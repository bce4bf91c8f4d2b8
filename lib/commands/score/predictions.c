#include "commands/score/predictions.h"

#include "base/text.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

// Predictions for SQuAD may have an id "row", but its value is then a text.
bool wp_prediction_lines_probe(wp_text start)
{
    wp_error ignored;
    wp_json json = {0};
    wp_json_start(&json, start, wp_place_start(""), &ignored);
    bool has_row = wp_json_enter(&json, WP_JSON_OBJECT) && wp_json_find(&json, "row") &&
                   wp_json_peek(&json) == WP_JSON_NUMBER;
    wp_json_free(&json);
    return has_row;
}

void wp_prediction_reader_free(wp_prediction_reader *reader)
{
    free(reader->labels.items);
    free(reader->outputs.items);
    free(reader->words.items);
    free(reader->entities.items);
    wp_json_free(&reader->json);
    wp_buffer_free(&reader->block.text);
    wp_block_reader_free(&reader->blocks);
}

// NULL after a failure.
static wp_predicted *add(wp_json *json, wp_predicted_list *list)
{
    if (!WP_RESERVE(list->items, list->capacity, list->count + 1, json->error)) {
        wp_json_stop(json);
        return NULL;
    }
    list->items[list->count] = (wp_predicted){.name = {"", 0}};
    return &list->items[list->count++];
}

static void read_name(wp_json *json, wp_predicted_list *list)
{
    wp_predicted *item = add(json, list);
    if (item != NULL && wp_json_peek(json) == WP_JSON_STRING) {
        wp_json_string(json, &item->name);
    } else if (item != NULL && !wp_json_skip_null(json)) {
        wp_json_scalar(json, &item->name);
    }
}

static void read_names(wp_json *json, wp_predicted_list *list)
{
    wp_json_enter(json, WP_JSON_ARRAY);
    while (wp_json_element(json)) {
        read_name(json, list);
    }
}

static void read_number(wp_json *json, wp_text name, wp_predicted_list *list)
{
    wp_predicted *item = add(json, list);
    if (item != NULL) {
        item->name = name;
        if (wp_json_double(json, &item->value) && !isfinite(item->value)) {
            wp_json_fail(json, "a prediction is NaN or infinite");
        }
    }
}

static void read_numbers(wp_json *json, wp_predicted_list *list)
{
    wp_json_enter(json, WP_JSON_OBJECT);
    for (wp_text name; wp_json_member(json, &name);) {
        read_number(json, name, list);
    }
}

static void read_entity(wp_json *json, wp_predicted_list *list)
{
    wp_predicted *entity = add(json, list);
    wp_json_enter(json, WP_JSON_OBJECT);
    for (wp_text key; entity != NULL && wp_json_member(json, &key);) {
        if (wp_text_is(key, "label")) {
            wp_json_string(json, &entity->name);
        } else if (wp_text_is(key, "text")) {
            wp_json_string(json, &entity->text);
        } else if (wp_text_is(key, "start")) {
            wp_json_integer(json, &entity->start);
        } else if (wp_text_is(key, "end")) {
            wp_json_integer(json, &entity->end);
        } else {
            wp_json_skip(json);
        }
    }
    if (entity != NULL && (entity->name.length == 0 || entity->start < 0 || entity->end < 1)) {
        wp_json_fail(json, "an entity needs a label, a start and an end");
    }
}

static void read_member(wp_prediction_reader *self, wp_text key)
{
    wp_json *json = &self->json;
    int64_t row = 0;
    if (wp_json_skip_null(json)) { // As a data frame gives the keys of a skipped row.
        return;
    }
    if (wp_text_is(key, "row")) {
        if (wp_json_integer(json, &row) && (uint64_t)row != self->lines) {
            wp_json_fail(json, "row %" PRId64 " stands where row %" PRIu64 " belongs", row,
                         self->lines);
        }
    } else if (wp_text_is(key, "skipped")) {
        wp_json_skip(json);
        self->is_skipped = true;
    } else if (wp_text_is(key, "words")) {
        read_names(json, &self->words);
    } else if (wp_text_is(key, "tags") || wp_text_is(key, "labels")) {
        self->kind = wp_text_is(key, "tags") ? WP_PREDICTS_TAGS : WP_PREDICTS_SET;
        read_names(json, &self->labels);
    } else if (wp_text_is(key, "entities") && self->wants_entities) {
        for (wp_json_enter(json, WP_JSON_ARRAY); wp_json_element(json);) {
            read_entity(json, &self->entities);
        }
    } else if (wp_text_is(key, "label")) {
        self->kind = WP_PREDICTS_CLASS;
        read_name(json, &self->labels);
    } else if (wp_text_is(key, "probabilities")) {
        read_numbers(json, &self->outputs);
    } else if (wp_text_is(key, "value")) {
        self->kind = WP_PREDICTS_FLOATS;
        read_number(json, key, &self->outputs);
    } else if (wp_text_is(key, "values")) {
        self->kind = WP_PREDICTS_FLOATS;
        read_numbers(json, &self->outputs);
    } else {
        wp_json_skip(json);
    }
}

bool wp_prediction_read(wp_prediction_reader *reader, wp_error *error)
{
    wp_json *json = &reader->json;
    json->error = error; // Each thread has its own.
    while (json->start == NULL || wp_json_peek(json) == WP_JSON_END) {
        reader->has_ended = reader->blocks.ended;
        if (reader->has_ended) {
            return true;
        }
        if (!wp_block_read(&reader->blocks, &reader->block, error)) {
            return false;
        }
        wp_json_start(json, wp_buffer_text(&reader->block.text), reader->block.place, error);
    }
    reader->kind = WP_PREDICTS_NOTHING;
    reader->is_skipped = false;
    reader->labels.count = reader->outputs.count = 0;
    reader->words.count = reader->entities.count = 0;
    wp_json_enter(json, WP_JSON_OBJECT);
    for (wp_text key; wp_json_member(json, &key);) {
        read_member(reader, key);
    }
    if (reader->kind == WP_PREDICTS_NOTHING && !reader->is_skipped) {
        wp_json_fail(json, "the line has no label, labels, value, values or tags, nor \"skipped\"");
    }
    reader->lines++;
    return !json->failed;
}
