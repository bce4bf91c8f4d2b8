#include "tasks/nq/example.h"

#include "base/bytes.h"
#include "base/number.h"
#include "base/text.h"

#include <inttypes.h>
#include <stdlib.h>

// Every function here leaves the parser's error filled in when it returns false.

void wp_nq_example_free(wp_nq_example *example)
{
    free(example->candidates);
    free(example->starts);
    free(example->kinds);
    wp_buffer_free(&example->joined);
    *example = (wp_nq_example){0};
}

static inline bool reserve_tokens(wp_nq_example *example, size_t count, wp_error *error)
{
    return WP_RESERVE(example->starts, example->start_capacity, count + 1, error) &&
           WP_RESERVE(example->kinds, example->kind_capacity, count, error);
}

// Adds the tokens that start after the spaces in sixteen bytes, and marks those with `<` or `[`.
static inline void split_lanes(wp_nq_example *example, wp_bytes bytes, size_t offset)
{
    uint32_t *starts = example->starts;
    size_t last = example->token_count - 1;
    uint32_t spaces = wp_lane_bits(bytes == ' ');
    uint32_t tags = wp_lane_bits(bytes == '<');
    for (uint32_t marks = tags | wp_lane_bits(bytes == '['); marks != 0; marks &= marks - 1) {
        uint32_t mark = marks & (0 - marks);
        uint8_t *kind = &example->kinds[last + (size_t)__builtin_popcount(spaces & (mark - 1))];
        *kind = (tags & mark) != 0 || *kind == WP_NQ_HTML ? WP_NQ_HTML : WP_NQ_BRACKETED;
    }
    for (; spaces != 0; spaces &= spaces - 1) {
        starts[++last] = (uint32_t)(offset + (size_t)__builtin_ctz(spaces) + 1);
    }
    example->token_count = last + 1;
}

// In the simplified layout, each space ends a token, and a token with a "<" anywhere is HTML.
static bool read_document_text(wp_nq_example *example, wp_json *json)
{
    if (!wp_json_string(json, &example->document)) {
        return false;
    }
    wp_text text = example->document;
    size_t count = 1 + wp_count_bytes(text.data, text.length, 0xFF, ' ');
    if (!reserve_tokens(example, count, json->error)) {
        return false;
    }
    memset(example->kinds, WP_NQ_PLAIN, count);
    example->starts[0] = 0;
    example->token_count = 1;
    size_t at = 0;
    for (; text.length - at >= WP_LANES; at += WP_LANES) {
        split_lanes(example, wp_bytes_at(text.data + at), at);
    }
    wp_bytes last = {0};
    memcpy(&last, text.data + at, text.length - at);
    split_lanes(example, last, at);
    example->starts[count] = (uint32_t)text.length + 1;
    return true;
}

static bool add_token(wp_nq_example *example, wp_text token, bool is_html, wp_error *error)
{
    wp_buffer *joined = &example->joined;
    if (!reserve_tokens(example, example->token_count + 1, error) ||
        !wp_buffer_reserve(joined, token.length + 1, error)) {
        return false;
    }
    char *out = joined->data + joined->length;
    bool has_bracket = false;
    for (size_t i = 0; i < token.length; i++) {
        char byte = token.data[i];
        *out = byte;
        out += byte != ' ';
        has_bracket |= byte == '[';
    }
    *out++ = ' ';
    wp_nq_token_kind kind = has_bracket ? WP_NQ_BRACKETED : WP_NQ_PLAIN;
    example->kinds[example->token_count] = is_html ? WP_NQ_HTML : kind;
    example->starts[example->token_count++] = (uint32_t)joined->length;
    joined->length = (size_t)(out - joined->data);
    example->starts[example->token_count] = (uint32_t)joined->length;
    return true;
}

static bool read_token(wp_nq_example *example, wp_json *json)
{
    wp_text token = {0};
    bool is_html = false;
    wp_json_enter(json, WP_JSON_OBJECT);
    for (wp_text key; wp_json_member(json, &key);) {
        if (wp_text_is(key, "token")) {
            wp_json_string(json, &token);
        } else if (wp_text_is(key, "html_token")) {
            wp_json_boolean(json, &is_html);
        } else {
            wp_json_skip(json);
        }
    }
    if (token.data == NULL) {
        return wp_json_fail(json, "the token that ends here has no \"token\"");
    }
    return add_token(example, token, is_html, json->error);
}

static bool read_document_tokens(wp_nq_example *example, wp_json *json)
{
    example->token_count = 0;
    example->joined.length = 0;
    wp_json_enter(json, WP_JSON_ARRAY);
    while (wp_json_element(json)) {
        if (!read_token(example, json)) {
            return false;
        }
    }
    example->document =
        example->token_count == 0 ? wp_text_of("") : wp_buffer_text(&example->joined);
    return !json->failed;
}

// Candidates, long answers and short answers are all objects with some of these members.
typedef struct extent {
    wp_nq_range tokens;
    int64_t candidate;
    bool is_top_level;
} extent;

static extent read_extent(wp_json *json)
{
    extent found = {{-1, -1}, -1, true};
    wp_json_enter(json, WP_JSON_OBJECT);
    for (wp_text key; wp_json_member(json, &key);) {
        if (wp_text_is(key, "start_token")) {
            wp_json_integer(json, &found.tokens.start);
        } else if (wp_text_is(key, "end_token")) {
            wp_json_integer(json, &found.tokens.end);
        } else if (wp_text_is(key, "top_level")) {
            wp_json_boolean(json, &found.is_top_level);
        } else if (wp_text_is(key, "candidate_index")) {
            wp_json_integer(json, &found.candidate);
        } else {
            wp_json_skip(json);
        }
    }
    return found;
}

static bool read_candidates(wp_nq_example *example, wp_json *json)
{
    example->candidate_count = 0;
    wp_json_enter(json, WP_JSON_ARRAY);
    while (wp_json_element(json)) {
        extent found = read_extent(json);
        size_t count = example->candidate_count + 1;
        if (!WP_RESERVE(example->candidates, example->candidate_capacity, count, json->error)) {
            return false;
        }
        example->candidates[count - 1] = (wp_nq_candidate){found.tokens, found.is_top_level};
        example->candidate_count = count;
    }
    return !json->failed;
}

// Several short answers count as one, from the first's start to the last's end.
static bool read_short_answers(wp_json *json, wp_nq_range *tokens)
{
    bool has_any = false;
    wp_json_enter(json, WP_JSON_ARRAY);
    while (wp_json_element(json)) {
        wp_nq_range next = read_extent(json).tokens;
        *tokens = (wp_nq_range){has_any ? tokens->start : next.start, next.end};
        has_any = true;
    }
    return has_any;
}

static wp_nq_answer_type read_yes_or_no(wp_json *json)
{
    wp_text word = {0};
    if (!wp_json_skip_null(json)) {
        wp_json_string(json, &word);
    }
    if (wp_text_is(word, "YES") || wp_text_is(word, "yes")) {
        return WP_NQ_YES;
    }
    return wp_text_is(word, "NO") || wp_text_is(word, "no") ? WP_NQ_NO : WP_NQ_LONG;
}

static wp_nq_answer read_annotation(wp_json *json)
{
    extent long_answer = {{-1, -1}, -1, true};
    wp_nq_range short_answer = {0};
    bool has_short_answer = false;
    wp_nq_answer_type type = WP_NQ_LONG;
    wp_json_enter(json, WP_JSON_OBJECT);
    for (wp_text key; wp_json_member(json, &key);) {
        if (wp_text_is(key, "long_answer")) {
            long_answer = read_extent(json);
        } else if (wp_text_is(key, "short_answers")) {
            has_short_answer = read_short_answers(json, &short_answer);
        } else if (wp_text_is(key, "yes_no_answer")) {
            type = read_yes_or_no(json);
        } else {
            wp_json_skip(json);
        }
    }
    if (long_answer.tokens.start < 0 || long_answer.tokens.end < 0) {
        return (wp_nq_answer){.type = WP_NQ_UNKNOWN};
    }
    return has_short_answer ? (wp_nq_answer){WP_NQ_SHORT, long_answer.candidate, short_answer}
                            : (wp_nq_answer){type, long_answer.candidate, long_answer.tokens};
}

// A short answer beats any other, and then the earlier candidate wins.
static bool is_better(wp_nq_answer answer, wp_nq_answer best)
{
    if (answer.type == WP_NQ_UNKNOWN || best.type == WP_NQ_UNKNOWN) {
        return answer.type != WP_NQ_UNKNOWN;
    }
    if ((answer.type == WP_NQ_SHORT) != (best.type == WP_NQ_SHORT)) {
        return answer.type == WP_NQ_SHORT;
    }
    return answer.candidate < best.candidate;
}

static bool read_annotations(wp_nq_example *example, wp_json *json)
{
    if (wp_json_skip_null(json)) {
        return true;
    }
    wp_json_enter(json, WP_JSON_ARRAY);
    while (wp_json_element(json)) {
        wp_nq_answer answer = read_annotation(json);
        if (is_better(answer, example->answer)) {
            example->answer = answer;
        }
    }
    return !json->failed;
}

bool wp_nq_read_id(wp_json *json, int64_t *id)
{
    if (wp_json_peek(json) != WP_JSON_STRING) {
        return wp_json_integer(json, id);
    }
    wp_json_cursor start = json->cursor;
    wp_text digits;
    if (!wp_json_string(json, &digits)) {
        return false;
    }
    if (!wp_parse_integer(digits, id)) {
        json->cursor = start;
        return wp_json_fail_expecting(json, "an integer within 64 bits");
    }
    return true;
}

static bool read_id(wp_nq_example *example, wp_json *json)
{
    example->has_quoted_id = wp_json_peek(json) == WP_JSON_STRING;
    return wp_nq_read_id(json, &example->id);
}

static bool read_question(wp_nq_example *example, wp_json *json)
{
    return wp_json_string(json, &example->question);
}

static const struct {
    const char *key;
    bool (*read)(wp_nq_example *example, wp_json *json);
    bool is_required;
} MEMBERS[] = {
    {"example_id", read_id, true},
    {"question_text", read_question, true},
    {"long_answer_candidates", read_candidates, true},
    {"document_text", read_document_text, false},
    {"document_tokens", read_document_tokens, false},
    {"annotations", read_annotations, false},
};

static bool check_example(const wp_nq_example *example, const bool *was_read, wp_json *json)
{
    for (size_t i = 0; i < WP_COUNT_OF(MEMBERS); i++) {
        if (MEMBERS[i].is_required && !was_read[i]) {
            return wp_json_fail(json, "this is not a Natural Questions example: it has no \"%s\"",
                                MEMBERS[i].key);
        }
    }
    if (example->document.data == NULL) {
        return wp_json_fail(json,
                            "this example has neither \"document_tokens\" nor \"document_text\"");
    }
    for (size_t i = 0; i < example->candidate_count; i++) {
        wp_nq_range tokens = example->candidates[i].tokens;
        if (tokens.start < 0 || tokens.end < tokens.start ||
            (uint64_t)tokens.end > example->token_count) {
            return wp_json_fail(json,
                                "candidate %zu runs from token %" PRId64 " to %" PRId64
                                ", but the document has %zu",
                                i, tokens.start, tokens.end, example->token_count);
        }
    }
    return true;
}

bool wp_nq_example_read(wp_nq_example *example, wp_json *json)
{
    example->document = (wp_text){0};
    example->answer = (wp_nq_answer){.type = WP_NQ_UNKNOWN};
    bool was_read[WP_COUNT_OF(MEMBERS)] = {false};
    wp_json_cursor start = json->cursor;
    wp_json_enter(json, WP_JSON_OBJECT);
    for (wp_text key; wp_json_member(json, &key);) {
        size_t i = 0;
        while (i < WP_COUNT_OF(MEMBERS) && !wp_text_is(key, MEMBERS[i].key)) {
            i++;
        }
        if (i == WP_COUNT_OF(MEMBERS)) {
            wp_json_skip(json);
        } else if (MEMBERS[i].read(example, json)) {
            was_read[i] = true;
        } else {
            return false;
        }
    }
    if (json->failed) {
        return false;
    }
    wp_json_cursor end = json->cursor;
    json->cursor = start; // So that a message points at the example.
    if (!check_example(example, was_read, json)) {
        return false;
    }
    json->cursor = end;
    return true;
}
