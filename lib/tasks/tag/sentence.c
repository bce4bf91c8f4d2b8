#include "tasks/tag/sentence.h"

#include "base/text.h"
#include "input/python_literal.h"

#include <stdlib.h>

void wp_sentence_reader_free(wp_sentence_reader *reader)
{
    for (size_t i = 0; i < WP_COUNT_OF(reader->lists); i++) {
        wp_json_free(&reader->lists[i].json);
        wp_buffer_free(&reader->lists[i].translated);
        free(reader->lists[i].items);
    }
    free(reader->spans);
}

// Starts the parser at the cell, and says whether that holds a list.
static bool start_list(wp_list_reader *list, wp_cell cell, const char *what, bool *is_list,
                       wp_error *error)
{
    wp_text json = cell.text;
    if (cell.kind != WP_CELL_NESTED) {
        list->translated.length = 0;
        if (!wp_literal_append_json(&list->translated, wp_text_strip(cell.text), error)) {
            return false;
        }
        json = wp_buffer_text(&list->translated);
    }
    wp_json_start(&list->json, json, wp_place_start(what), error);
    *is_list = cell.kind == WP_CELL_NESTED || wp_json_peek(&list->json) == WP_JSON_ARRAY;
    return true;
}

static bool add_item(wp_list_reader *list, wp_text item, wp_error *error)
{
    if (!WP_RESERVE(list->items, list->capacity, list->count + 1, error)) {
        return false;
    }
    list->items[list->count++] = item;
    return true;
}

static bool split_at_spaces(wp_list_reader *list, wp_text text, wp_error *error)
{
    bool ok = true;
    for (size_t at = 0, start = 0; ok && at <= text.length; at++) {
        if (at == text.length || wp_json_is_space(text.data[at])) {
            ok = at == start || add_item(list, wp_text_slice(text, start, at), error);
            start = at + 1;
        }
    }
    return ok;
}

static bool fail_expecting(wp_cell cell, const char *expected, wp_error *error)
{
    return wp_fail(error, WP_ERROR_DATA, "expected %s, found %.*s", expected,
                   wp_quoted_length(cell.text), cell.text.data);
}

// The parser's place is one in the cell, which would only mislead.
static bool refuse_cell(wp_cell cell, const char *expected, wp_error *error)
{
    return error->status == WP_ERROR_DATA && fail_expecting(cell, expected, error);
}

static bool read_list(wp_list_reader *list, wp_cell cell, const char *what, wp_error *error)
{
    wp_json *json = &list->json;
    bool is_list = false;
    list->count = 0;
    if (!start_list(list, cell, what, &is_list, error)) {
        return false;
    }
    if (!is_list) {
        // NumPy prints ... for the middle of a long array.
        bool is_broken = wp_text_starts_with(cell.text, wp_text_of("['")) ||
                         wp_text_starts_with(cell.text, wp_text_of("[\""));
        return is_broken ? fail_expecting(cell, what, error)
                         : split_at_spaces(list, cell.text, error);
    }
    wp_json_enter(json, WP_JSON_ARRAY);
    while (wp_json_element(json)) {
        wp_text item = {"", 0};
        if ((wp_json_skip_null(json) || wp_json_scalar(json, &item)) &&
            !add_item(list, item, error)) {
            return false;
        }
    }
    return !json->failed || refuse_cell(cell, what, error);
}

static bool is_any(wp_text key, const char *first, const char *second, const char *third)
{
    return wp_text_is(key, first) || wp_text_is(key, second) || wp_text_is(key, third);
}

// Label Studio has the label in a list.
static void read_label(wp_json *json, wp_text *label)
{
    if (wp_json_peek(json) != WP_JSON_ARRAY) {
        wp_json_scalar(json, label);
    } else if (wp_json_enter(json, WP_JSON_ARRAY) && wp_json_element(json) &&
               wp_json_scalar(json, label) && wp_json_element(json)) {
        wp_json_fail(json, "a span has several labels");
    }
}

// The keys are those of spaCy, Prodigy, doccano, Label Studio and transformers.
static bool read_span(wp_json *json, wp_labelled_span *span)
{
    *span = (wp_labelled_span){INT64_MIN, INT64_MIN, {"", 0}};
    bool is_array = wp_json_peek(json) == WP_JSON_ARRAY;
    wp_json_enter(json, is_array ? WP_JSON_ARRAY : WP_JSON_OBJECT);
    wp_text key = {"", 0};
    for (size_t i = 1; is_array ? wp_json_element(json) : wp_json_member(json, &key); i++) {
        size_t place = is_array ? i : 0;
        if (place == 1 || is_any(key, "start", "start_offset", "begin")) {
            wp_json_integer(json, &span->start);
        } else if (place == 2 || is_any(key, "end", "end_offset", "stop")) {
            wp_json_integer(json, &span->end);
        } else if (place == 3 || is_any(key, "label", "labels", "entity_group") ||
                   (span->label.length == 0 && is_any(key, "tag", "type", "entity"))) {
            read_label(json, &span->label);
        } else {
            wp_json_skip(json);
        }
    }
    span->label = wp_text_strip(span->label);
    return (span->start != INT64_MIN && span->end != INT64_MIN && span->label.length > 0) ||
           wp_json_fail(json, "a span is not whole");
}

static bool read_spans(wp_sentence_reader *reader, wp_cell cell, size_t *count, wp_error *error)
{
    static const char what[] = "a list of spans, each with a start, an end and a label";
    wp_list_reader *list = &reader->lists[WP_TAGS_CELL];
    bool is_list = false;
    if (wp_text_strip(cell.text).length == 0) {
        return true;
    }
    if (!start_list(list, cell, what, &is_list, error)) {
        return false;
    }
    wp_json_enter(&list->json, WP_JSON_ARRAY);
    while (wp_json_element(&list->json)) {
        if (!WP_RESERVE(reader->spans, reader->span_capacity, *count + 1, error)) {
            return false;
        }
        *count += read_span(&list->json, &reader->spans[*count]);
    }
    return !list->json.failed || refuse_cell(cell, what, error);
}

bool wp_sentence_read(wp_sentence_reader *reader, const wp_cell *cells, bool is_text,
                      wp_sentence *sentence, wp_error *error)
{
    if (is_text) {
        *sentence = (wp_sentence){true, &cells[WP_WORDS_CELL].text, .word_count = 1};
        bool ok = (cells[WP_WORDS_CELL].kind != WP_CELL_NESTED ||
                   wp_fail(error, WP_ERROR_DATA,
                           "the text is not a string; give --tokens for a list of words")) &&
                  read_spans(reader, cells[WP_TAGS_CELL], &sentence->span_count, error);
        sentence->spans = reader->spans;
        return ok;
    }
    wp_list_reader *words = &reader->lists[WP_WORDS_CELL];
    wp_list_reader *tags = &reader->lists[WP_TAGS_CELL];
    bool ok = read_list(words, cells[WP_WORDS_CELL], "a list of words", error) &&
              read_list(tags, cells[WP_TAGS_CELL], "a list of tags", error);
    *sentence = (wp_sentence){.words = words->items,
                              .word_count = words->count,
                              .tags = tags->items,
                              .tag_count = tags->count};
    return ok;
}
