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
    free(reader->spans.items);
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

// PaddleNLP's files have U+0002 in place of spaces.
static bool split_text(wp_list_reader *list, wp_text text, bool at_commas, wp_error *error)
{
    bool ok = true;
    for (size_t at = 0, start = 0; ok && at <= text.length; at++) {
        if (at == text.length || wp_json_is_space(text.data[at]) || text.data[at] == '\2' ||
            (at_commas && text.data[at] == ',')) {
            ok = at == start || add_item(list, wp_text_slice(text, start, at), error);
            start = at + 1;
        }
    }
    return ok;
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
        return is_broken
                   ? wp_fail(error, WP_ERROR_DATA,
                             "expected %s, found one that is cut short, or has ... for its middle",
                             what)
                   : split_text(list, cell.text, false, error);
    }
    wp_json_enter(json, WP_JSON_ARRAY);
    while (wp_json_element(json)) {
        wp_text item = {"", 0};
        if ((wp_json_skip_null(json) || wp_json_scalar(json, &item)) &&
            !add_item(list, item, error)) {
            return false;
        }
    }
    // The parser's message would quote JSON, at a place in the cell.
    if (json->failed && error->status == WP_ERROR_DATA) {
        return wp_fail(error, WP_ERROR_DATA,
                       "expected %s, found %s; for spans, give --text and --spans", what,
                       cell.text.data[0] == '{' ? "an object" : "a list of lists or objects");
    }
    return !json->failed;
}

static bool read_spans(wp_sentence_reader *reader, wp_cell cell, wp_error *error)
{
    wp_list_reader *list = &reader->lists[WP_TAGS_CELL];
    bool is_list = false;
    reader->spans.count = 0;
    reader->spans.annotations = 0;
    return wp_text_strip(cell.text).length == 0 ||
           (start_list(list, cell, "the spans", &is_list, error) &&
            wp_read_spans(&list->json, &reader->spans));
}

static bool read_text(wp_sentence_reader *reader, const wp_cell *cells, wp_sentence_layout layout,
                      wp_sentence *sentence, wp_error *error)
{
    wp_text verdict = cells[WP_VERDICT_CELL].text;
    *sentence = (wp_sentence){
        .is_text = true,
        .words = &cells[WP_WORDS_CELL].text,
        .word_count = 1,
        .lacks_spans = wp_text_strip(cells[WP_TAGS_CELL].text).length == 0,
        .is_rejected = wp_text_is(verdict, "reject") || wp_text_is(verdict, "ignore"),
    };
    if (cells[WP_WORDS_CELL].kind == WP_CELL_NESTED) {
        return wp_fail(error, WP_ERROR_DATA,
                       "the text is not a string; give --tokens for a list of words");
    }
    if (sentence->is_rejected) {
        return true;
    }
    if (!read_spans(reader, cells[WP_TAGS_CELL], error)) {
        return false;
    }
    const wp_span_list *spans = &reader->spans;
    sentence->spans = spans->items;
    sentence->span_count = spans->count;
    sentence->is_rejected =
        layout == WP_TEXT_AND_ANNOTATIONS && spans->annotations + spans->count == 0;
    sentence->has_other_opinion = spans->annotations > 1;
    return true;
}

// A tag for each word, rather than spans.
static bool has_tags(wp_cell cell)
{
    wp_text text = wp_text_strip(cell.text);
    if (wp_text_starts_with(text, wp_text_of("["))) {
        text = wp_text_strip(wp_text_slice(text, 1, text.length));
    }
    return text.length > 0 && strchr("[{(]", text.data[0]) == NULL &&
           !wp_text_starts_with(text, wp_text_of("array("));
}

bool wp_search_layout(wp_sentence_reader *reader, wp_cell cell, bool may_be_tags,
                      wp_layout_search *search, wp_error *error)
{
    if (may_be_tags && has_tags(cell)) {
        *search = (wp_layout_search){.is_found = true, .layout = WP_WORDS_AND_TAGS};
        return true;
    }
    wp_error fault = {0};
    if (!read_spans(reader, cell, &fault) && fault.status == WP_ERROR_MEMORY) {
        return wp_fail_memory(error);
    }
    const wp_span_list *spans = &reader->spans;
    search->is_found = spans->annotations + spans->count > 0;
    search->layout = spans->annotations > 0 ? WP_TEXT_AND_ANNOTATIONS : WP_TEXT_AND_SPANS;
    return true;
}

bool wp_sentence_read(wp_sentence_reader *reader, const wp_cell *cells, wp_sentence_layout layout,
                      wp_sentence *sentence, wp_error *error)
{
    if (layout != WP_WORDS_AND_TAGS) {
        return read_text(reader, cells, layout, sentence, error);
    }
    wp_list_reader *words = &reader->lists[WP_WORDS_CELL];
    wp_list_reader *tags = &reader->lists[WP_TAGS_CELL];
    bool ok = read_list(words, cells[WP_WORDS_CELL], "a list of words", error) &&
              read_list(tags, cells[WP_TAGS_CELL], "a list of tags", error);
    // A comma may be a part of speech, so it parts tags only where nothing else does.
    if (ok && tags->count == 1 && words->count > 1) {
        tags->count = 0;
        ok = split_text(tags, tags->items[0], true, error);
    }
    *sentence = (wp_sentence){.words = words->items,
                              .word_count = words->count,
                              .tags = tags->items,
                              .tag_count = tags->count};
    return ok;
}
