// Parses the paragraphs and rows that reader.c has cut out. Of two equal keys the last counts, as
// in Python.
#include "base/number.h"
#include "base/text.h"
#include "tasks/spans/labels.h"
#include "tasks/squad/keys.h"
#include "tasks/squad/reader.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

void wp_squad_batch_free(wp_squad_batch *batch)
{
    free(batch->paragraphs);
    free(batch->questions);
    free(batch->answers);
    wp_table_batch_free(&batch->pending.cells);
    wp_json_batch_free(&batch->source);
    wp_json_free(&batch->json);
    *batch = (wp_squad_batch){0};
}

// Passes over null, and over the NaN that pandas writes for it.
static bool skip_missing(wp_json *json)
{
    return wp_json_skip_null(json) ||
           (wp_json_peek(json) == WP_JSON_NUMBER && *json->cursor.at == 'N' && wp_json_skip(json));
}

// A number counts as text, since spreadsheets turn the answer "1895" into one.
static wp_text parse_text(wp_json *json)
{
    wp_text text = {0};
    if (skip_missing(json) || !wp_json_scalar(json, &text)) {
        return (wp_text){0};
    }
    return text.length > 0 ? text : wp_text_of("");
}

// A Japanese or Chinese keyboard types digits in full width.
static bool parse_wide_digits(wp_text text, int64_t *number)
{
    enum { WIDE_ZERO = 0xFF10, WIDE_SIZE = 3, MOST_DIGITS = 15 };
    if (text.length > (size_t)WIDE_SIZE * MOST_DIGITS) {
        return false;
    }
    *number = 0;
    for (size_t at = 0; at < text.length; at += WIDE_SIZE) {
        uint32_t digit = wp_text_char_at(text, at).code - WIDE_ZERO;
        if (digit > 9) {
            return false;
        }
        *number = *number * 10 + digit;
    }
    return true;
}

// What is no whole number is missing, so that only its question is lost.
static void parse_start(wp_json *json, wp_squad_answer *answer)
{
    const double largest = 1e15;
    wp_text text = wp_text_strip(parse_text(json));
    double real = 0;
    answer->has_start = text.length > 0 && (wp_parse_integer(text, &answer->start) ||
                                            parse_wide_digits(text, &answer->start));
    if (!answer->has_start && text.length > 0 && wp_parse_double(text, &real) &&
        fabs(real) < largest && real == floor(real)) {
        answer->has_start = true;
        answer->start = (int64_t)real;
    }
}

static wp_switch parse_truth(wp_json *json)
{
    static const char *const spellings[] = {"false", "true", "False", "True", "FALSE",
                                            "TRUE",  "0",    "1",     "0.0",  "1.0"};
    wp_json_cursor before = json->cursor;
    wp_text text = parse_text(json);
    for (size_t i = 0; i < WP_COUNT_OF(spellings); i++) {
        if (wp_text_is(text, spellings[i])) {
            return i % 2 == 1 ? WP_ON : WP_OFF;
        }
    }
    if (text.data != NULL && !json->failed) {
        json->cursor = before;
        wp_json_peek(json);
        wp_json_fail(json, "is_impossible must be true or false");
    }
    return WP_DEFAULT;
}

// The question's answer of this index, which is at most one beyond its last. NULL on failure.
static wp_squad_answer *answer_at(wp_squad_batch *batch, wp_squad_question *question, size_t index)
{
    if (index == question->answer_count) {
        if (!WP_RESERVE(batch->answers, batch->answer_capacity, batch->answer_count + 1,
                        batch->json.error)) {
            wp_json_stop(&batch->json);
            return NULL;
        }
        batch->answers[batch->answer_count++] = (wp_squad_answer){0};
        question->answer_count++;
    }
    return &batch->answers[question->first_answer + index];
}

static void parse_answer_field(wp_json *json, bool is_text, wp_squad_answer *answer)
{
    if (answer != NULL && is_text) {
        answer->text = parse_text(json);
    } else if (answer != NULL) {
        parse_start(json, answer);
    }
}

// One value or a list of them, for the answers from `first` on.
static void parse_answer_fields(wp_squad_batch *batch, wp_squad_question *question, size_t first,
                                bool is_text)
{
    wp_json *json = &batch->json;
    if (wp_json_peek(json) != WP_JSON_ARRAY) {
        parse_answer_field(json, is_text, answer_at(batch, question, first));
        return;
    }
    wp_json_enter(json, WP_JSON_ARRAY);
    for (size_t index = first; wp_json_element(json); index++) {
        parse_answer_field(json, is_text, answer_at(batch, question, index));
    }
}

// {"text": "a", "answer_start": 1}, or the same with a list for each. Its answers are added.
static void parse_answer_object(wp_squad_batch *batch, wp_squad_question *question)
{
    wp_json *json = &batch->json;
    size_t first = question->answer_count;
    bool has_text = false;
    wp_text other_key = {0};
    wp_keyed_object object = {.start = json->cursor};
    wp_json_enter(json, WP_JSON_OBJECT);
    for (wp_text key; wp_json_member(json, &key);) {
        if (!wp_text_is(key, "text") && !wp_text_is(key, "answer_start")) {
            key = wp_squad_usual_key(json, &object, key);
        }
        bool is_text = wp_text_is(key, "text");
        has_text |= is_text;
        if (is_text || wp_text_is(key, "answer_start")) {
            parse_answer_fields(batch, question, first, is_text);
        } else {
            other_key = other_key.data == NULL ? key : other_key;
            wp_json_skip(json);
        }
    }
    if (!has_text && question->stray_key.data == NULL) {
        question->stray_key = other_key;
    }
}

static void clear_answers(const wp_squad_batch *batch, wp_squad_question *question)
{
    question->first_answer = batch->answer_count;
    question->answer_count = 0;
    question->stray_key = (wp_text){0};
}

static void parse_answers(wp_squad_batch *batch, wp_squad_question *question)
{
    wp_json *json = &batch->json;
    clear_answers(batch, question);
    question->has_answers = !skip_missing(json);
    if (!question->has_answers) {
        return;
    }
    if (wp_json_peek(json) == WP_JSON_STRING) {
        question->stray_key = wp_text_of("answers");
        wp_json_skip(json);
        return;
    }
    if (wp_json_peek(json) == WP_JSON_OBJECT) {
        parse_answer_object(batch, question);
        return;
    }
    wp_json_enter(json, WP_JSON_ARRAY);
    while (wp_json_element(json)) {
        if (wp_json_peek(json) == WP_JSON_OBJECT) {
            parse_answer_object(batch, question);
        } else {
            parse_answer_field(json, true, answer_at(batch, question, question->answer_count));
        }
    }
}

// ---- Other layouts. Their values are passed over at first, and parsed once all keys are known.

// A question, with the places of those values. `at` is NULL for one that is missing.
typedef struct draft {
    wp_squad_question question;
    wp_keyed_object object;
    wp_text qid;
    wp_json_cursor flat_texts;
    wp_json_cursor flat_starts;
    wp_json_cursor detected;
    wp_json_cursor lone_answer;
} draft;

static void remember_value(wp_json *json, wp_json_cursor *place)
{
    if (!skip_missing(json)) {
        *place = json->cursor;
        wp_json_skip(json);
    }
}

// Returns false if the value is missing.
static bool return_to(wp_json *json, wp_json_cursor place)
{
    if (place.at == NULL || json->failed) {
        return false;
    }
    json->cursor = place;
    return true;
}

// Whether the value is one item or a list of them. Another kind may mean something else altogether.
static bool is_flat(wp_json *json, wp_json_cursor place)
{
    if (!return_to(json, place)) {
        return true;
    }
    if (wp_json_peek(json) != WP_JSON_ARRAY) {
        return wp_json_peek(json) != WP_JSON_OBJECT;
    }
    wp_json_enter(json, WP_JSON_ARRAY);
    while (wp_json_element(json)) {
        if (wp_json_peek(json) == WP_JSON_ARRAY || wp_json_peek(json) == WP_JSON_OBJECT) {
            return false;
        }
        wp_json_skip(json);
    }
    return true;
}

static void parse_flat_answers(wp_squad_batch *batch, draft *given)
{
    wp_squad_question *question = &given->question;
    if (given->flat_texts.at == NULL) {
        return;
    }
    bool has_flat_texts = is_flat(&batch->json, given->flat_texts);
    if (!has_flat_texts || !is_flat(&batch->json, given->flat_starts)) {
        question->stray_key = wp_text_of(has_flat_texts ? "answer_start" : "answer_text");
        return;
    }
    return_to(&batch->json, given->flat_texts);
    clear_answers(batch, question);
    question->has_answers = true;
    parse_answer_fields(batch, question, 0, true);
    bool has_starts = return_to(&batch->json, given->flat_starts);
    if (has_starts) {
        parse_answer_fields(batch, question, 0, false);
    }
    // A cell cannot hold an empty list, so tables write no text, and no start or -1. R writes NA.
    if (question->answer_count == 1) {
        const wp_squad_answer *only = &batch->answers[question->first_answer];
        bool has_text = only->text.length > 0 && !(has_starts && wp_text_is(only->text, "NA"));
        question->answer_count = has_text || (only->has_start && only->start >= 0);
    }
}

// Goes to the first item of a list, or of lists in a list. It is false if there is none.
static bool enter_lists(wp_json *json)
{
    while (wp_json_peek(json) == WP_JSON_ARRAY) {
        if (!wp_json_enter(json, WP_JSON_ARRAY) || !wp_json_element(json)) {
            return false;
        }
    }
    return true;
}

static bool enter_member(wp_json *json, const char *name)
{
    return enter_lists(json) && wp_json_peek(json) == WP_JSON_OBJECT &&
           wp_json_enter(json, WP_JSON_OBJECT) && wp_json_find(json, name) && enter_lists(json);
}

// MRQA has [{"text": "a", "char_spans": [[1, 1]]}], and its copy on the Hugging Face Hub has
// {"text": ["a"], "char_spans": [{"start": [1], "end": [1]}]}.
static void parse_detected_answer(wp_squad_batch *batch, draft *given)
{
    wp_json *json = &batch->json;
    wp_squad_question *question = &given->question;
    if (!return_to(json, given->detected) || !enter_member(json, "text")) {
        return;
    }
    question->detected.text = parse_text(json);
    if (return_to(json, given->detected) && enter_member(json, "char_spans") &&
        (wp_json_peek(json) != WP_JSON_OBJECT || enter_member(json, "start"))) {
        parse_start(json, &question->detected);
    }
    if (question->answer_count == 0) {
        clear_answers(batch, question);
        question->has_answers = true;
        wp_squad_answer *only = answer_at(batch, question, 0);
        if (only != NULL) {
            *only = question->detected;
        }
    }
}

// Goes to a value, or to the first in a list. It is false if that is missing or an object.
static bool enter_first(wp_json *json, wp_json_cursor place)
{
    return return_to(json, place) && enter_lists(json) && wp_json_peek(json) != WP_JSON_OBJECT;
}

// Tables that were merged have `answers: []` beside an answer under another key. An empty text, or
// a negative start as beside "unanswerable", agrees that there is none.
static bool contradicts_empty_list(wp_json *json, const draft *given, wp_json_cursor texts)
{
    if (given->question.answer_count > 0 || given->question.is_impossible == WP_ON ||
        !enter_first(json, texts)) {
        return false;
    }
    wp_squad_answer first = {.text = parse_text(json)};
    if (enter_first(json, given->flat_starts)) {
        parse_start(json, &first);
    }
    return first.text.length > 0 && first.start >= 0;
}

static void complete_question(wp_squad_batch *batch, draft *given)
{
    wp_squad_question *question = &given->question;
    wp_json_cursor end = batch->json.cursor;
    if (!question->has_answers ||
        (question->stray_key.data != NULL && question->answer_count == 0) ||
        contradicts_empty_list(&batch->json, given, given->flat_texts)) {
        parse_flat_answers(batch, given);
    }
    // MRQA's answers have no offsets. A copy in SQuAD's layout may keep its keys beside its own.
    bool is_located =
        question->answer_count > 0 && batch->answers[question->first_answer].has_start;
    bool is_mrqa = given->detected.at != NULL && !is_located && question->is_impossible != WP_ON;
    if (is_mrqa) {
        parse_detected_answer(batch, given);
    }
    if (question->has_answers ? given->flat_starts.at != NULL &&
                                    contradicts_empty_list(&batch->json, given, given->lone_answer)
                              : given->lone_answer.at != NULL) {
        question->stray_key = wp_text_of("answer");
    }
    // MRQA scores by qid, and keeps the id of the set that a question came from.
    if (given->qid.data != NULL && (question->id.data == NULL || is_mrqa)) {
        question->id = given->qid;
    }
    return_to(&batch->json, end);
}

// MRQA found its answers whatever their case, so the context has the true spelling.
static void respell_detected_answers(wp_squad_batch *batch, const wp_squad_paragraph *paragraph)
{
    wp_squad_context context = {.text = paragraph->context};
    for (size_t i = 0; context.text.data != NULL && i < paragraph->question_count; i++) {
        wp_squad_answer *answer = &batch->questions[paragraph->first_question + i].detected;
        if (!answer->has_start || answer->start < 0 || answer->text.length == 0) {
            continue;
        }
        if (context.characters == 0) {
            context.characters = wp_count_characters(context.text);
        }
        size_t at = wp_context_offset(&context, (size_t)answer->start);
        if (at != WP_NOWHERE && answer->text.length <= context.text.length - at &&
            strncasecmp(context.text.data + at, answer->text.data, answer->text.length) == 0) {
            answer->text.data = context.text.data + at;
        }
    }
}

// ---- Questions and paragraphs

bool wp_squad_check_answers(const wp_squad_question *question, wp_error *error)
{
    wp_text key = question->stray_key;
    return key.data == NULL || question->is_impossible == WP_ON ||
           wp_fail_in(error, question->place, WP_ERROR_DATA,
                      "question \"%.*s\" has answers under \"%.*s\" that cannot be read; give "
                      "\"answers\" with \"text\" and \"answer_start\" inside, or \"answer_text\" "
                      "and \"answer_start\" beside the question",
                      wp_quoted_length(question->id), question->id.data, wp_quoted_length(key),
                      key.data);
}

// Reads or skips the value, and says whether the key makes its object a question.
static bool parse_question_member(wp_squad_batch *batch, wp_text key, draft *given)
{
    wp_json *json = &batch->json;
    wp_squad_question *question = &given->question;
    if (wp_text_is(key, "question")) {
        question->text = parse_text(json);
    } else if (wp_text_is(key, "id")) {
        question->id = parse_text(json);
    } else if (wp_text_is(key, "answers")) {
        parse_answers(batch, question);
    } else if (wp_text_is(key, "is_impossible")) {
        question->is_impossible = parse_truth(json);
    } else if (wp_text_is(key, "qid") && wp_json_peek(json) < WP_JSON_ARRAY) {
        given->qid = parse_text(json);
    } else if (wp_text_is(key, "answer_text") || wp_text_is(key, "answers.text")) {
        remember_value(json, &given->flat_texts);
    } else if (wp_text_is(key, "answer_start") || wp_text_is(key, "answers.answer_start")) {
        remember_value(json, &given->flat_starts);
    } else if (wp_text_is(key, "detected_answers")) {
        remember_value(json, &given->detected);
    } else if (wp_text_is(key, "answer")) {
        remember_value(json, &given->lone_answer);
    } else {
        wp_text usual = wp_squad_usual_key(json, &given->object, key);
        if (usual.data != key.data) {
            return parse_question_member(batch, usual, given);
        }
        wp_json_skip(json);
        return false;
    }
    return true;
}

static void add_question(wp_squad_batch *batch, draft *given, wp_squad_paragraph *paragraph)
{
    wp_json *json = &batch->json;
    wp_squad_question *question = &given->question;
    complete_question(batch, given);
    if (json->failed || !WP_RESERVE(batch->questions, batch->question_capacity,
                                    batch->question_count + 1, json->error)) {
        wp_json_stop(json);
        return;
    }
    paragraph->question_count++;
    question->place = json->origin;
    if (question->id.data == NULL) {
        (void)snprintf(question->made_id, sizeof question->made_id, "%zu:%zu#%zu",
                       json->origin.line, json->origin.column, paragraph->question_count);
    }
    batch->questions[batch->question_count++] = *question;
}

static void parse_questions(wp_squad_batch *batch, wp_squad_paragraph *paragraph)
{
    wp_json *json = &batch->json;
    batch->question_count = paragraph->first_question;
    paragraph->question_count = 0;
    wp_json_enter(json, WP_JSON_ARRAY);
    while (wp_json_element(json)) {
        draft question = {.object.start = json->cursor};
        wp_json_enter(json, WP_JSON_OBJECT);
        for (wp_text key; wp_json_member(json, &key);) {
            parse_question_member(batch, key, &question);
        }
        add_question(batch, &question, paragraph);
    }
}

static bool add_paragraph(wp_squad_batch *batch, wp_squad_paragraph paragraph, wp_error *error)
{
    size_t count = batch->paragraph_count;
    if (count > 0 && wp_text_equal(batch->paragraphs[count - 1].context, paragraph.context)) {
        batch->paragraphs[count - 1].question_count += paragraph.question_count;
        return true;
    }
    if (!WP_RESERVE(batch->paragraphs, batch->paragraph_capacity, count + 1, error)) {
        return false;
    }
    batch->paragraphs[batch->paragraph_count++] = paragraph;
    return true;
}

// A row is a paragraph that is also its own one question.
static bool parse_paragraph(wp_squad_batch *batch, wp_error *error)
{
    wp_json *json = &batch->json;
    wp_squad_paragraph paragraph = {.first_question = batch->question_count};
    draft row = {.object.start = json->cursor};
    bool has_list = false;
    bool is_row = batch->pending.file != NULL;
    row.question.is_ragged = is_row && wp_json_skip_null(json);
    bool has_keys = !row.question.is_ragged && wp_json_enter(json, WP_JSON_OBJECT);
    for (wp_text key; has_keys && wp_json_member(json, &key);) {
        key = wp_squad_usual_key(json, &row.object, key);
        if (wp_text_is(key, "context")) {
            paragraph.context = parse_text(json);
        } else if (wp_text_is(key, "qas")) {
            has_list = true;
            parse_questions(batch, &paragraph);
        } else {
            is_row |= parse_question_member(batch, key, &row);
        }
    }
    if (!wp_json_finish(json)) {
        return false;
    }
    if (!has_list && !is_row) {
        return wp_fail_in(error, json->origin, WP_ERROR_DATA,
                          "the paragraph has neither \"qas\" nor a \"question\"");
    }
    if (!has_list) {
        add_question(batch, &row, &paragraph);
    }
    respell_detected_answers(batch, &paragraph);
    return !json->failed && add_paragraph(batch, paragraph, error);
}

bool wp_squad_parse(wp_squad_batch *batch, wp_error *error)
{
    batch->paragraph_count = 0;
    batch->question_count = 0;
    batch->answer_count = 0;
    batch->json.lone_surrogates = 0;
    if (!wp_pending_rows_finish(&batch->pending, &batch->source, error)) {
        return false;
    }
    for (size_t i = 0; i < batch->source.count; i++) {
        wp_json_batch_open(&batch->source, i, &batch->json, error);
        if (!parse_paragraph(batch, error)) {
            return false;
        }
    }
    // Only now have the questions stopped moving.
    for (size_t i = 0; i < batch->question_count; i++) {
        wp_squad_question *question = &batch->questions[i];
        if (question->id.data == NULL) {
            question->id = wp_text_of(question->made_id);
        }
    }
    return true;
}
