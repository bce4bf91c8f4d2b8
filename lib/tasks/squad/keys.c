#include "tasks/squad/keys.h"

#include "base/text.h"
#include "input/names.h"

static const char *const KEYS[] = {
    "context",
    "qas",
    "question",
    "id",
    "qid",
    "is_impossible",
    "answers",
    "text",
    "answer_start",
    "answer_text",
    "answers.text",
    "answers.answer_start",
    "detected_answers",
    "answer",
};

static bool has_capital(wp_text key)
{
    for (size_t at = 0; at < key.length; at++) {
        if (key.data[at] >= 'A' && key.data[at] <= 'Z') {
            return true;
        }
    }
    return false;
}

static void find_usual_keys(wp_json *json, wp_keyed_object *object)
{
    wp_json_cursor here = json->cursor;
    size_t lone_surrogates = json->lone_surrogates;
    json->cursor = object->start;
    wp_json_enter(json, WP_JSON_OBJECT);
    for (wp_text key; wp_json_member(json, &key); wp_json_skip(json)) {
        for (size_t i = 0; i < WP_COUNT_OF(KEYS); i++) {
            object->usual_keys |= (uint32_t)wp_text_is(key, KEYS[i]) << i;
        }
    }
    if (!json->failed) {
        json->cursor = here;
    }
    json->lone_surrogates = lone_surrogates;
    object->is_searched = true;
}

wp_text wp_squad_usual_key(wp_json *json, wp_keyed_object *object, wp_text key)
{
    if (!has_capital(key)) {
        return key;
    }
    for (size_t i = 0; i < WP_COUNT_OF(KEYS); i++) {
        if (wp_names_are_alike(key, wp_text_of(KEYS[i]))) {
            if (!object->is_searched) {
                find_usual_keys(json, object);
            }
            return (object->usual_keys >> i & 1) != 0 ? key : wp_text_of(KEYS[i]);
        }
    }
    return key;
}
