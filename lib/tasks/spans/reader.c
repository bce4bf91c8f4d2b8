#include "tasks/spans/reader.h"

#include "base/number.h"
#include "base/text.h"

// The first three are also the order of a triple.
typedef enum part {
    START,
    END,
    LABEL,
    KIND, // The label, if nothing else is.
    TEXT,
    RANGE,     // A start and an end.
    VALUE,     // An object with the other parts.
    SPANS,     // The object is no span, but holds them.
    RESULT,    // Likewise, for one annotator.
    CANCELLED, // That annotator skipped the text.
    APPROVED,  // That annotator's spans go before any other's.
    PART_COUNT,
} part;

// The keys of spaCy, Prodigy, doccano, Label Studio, transformers and published data sets.
static const struct {
    const char *key;
    part part;
} KEYS[] = {
    {"start", START},
    {"end", END},
    {"label", LABEL},
    {"text", TEXT},
    {"labels", LABEL},
    {"start_offset", START},
    {"end_offset", END},
    {"begin", START},
    {"stop", END},
    {"entity_group", LABEL},
    {"type", KIND},
    {"entity", KIND},
    {"tag", KIND},
    {"span", RANGE},
    {"value", VALUE},
    {"entities", SPANS},
    {"result", RESULT},
    {"was_cancelled", CANCELLED},
    {"ground_truth", APPROVED},
};

// What Label Studio lists in a result that is no span, even if it has the offsets of one.
static const char *const OTHER_RESULTS[] = {"relation", "choices", "textarea", "rating", "number"};

// A string or a number is read at once. The parser comes back for any other.
typedef struct value {
    wp_json_type type;
    union {
        wp_text text;
        wp_json_cursor cursor;
    };
} value;

typedef struct parts {
    unsigned present; // A bit for each that is neither missing nor null.
    value of[PART_COUNT];
} parts;

typedef struct reader {
    wp_json *json;
    wp_span_list *spans;
} reader;

static bool has(const parts *found, part wanted)
{
    return (found->present >> wanted & 1) != 0;
}

static bool is_scalar(const value *found)
{
    return found->type == WP_JSON_STRING || found->type == WP_JSON_NUMBER;
}

static bool is_true(const parts *found, part wanted)
{
    return has(found, wanted) && found->of[wanted].type == WP_JSON_BOOLEAN &&
           *found->of[wanted].cursor.at == 't';
}

static void go_to(const reader *self, wp_json_cursor cursor)
{
    if (!self->json->failed) {
        self->json->cursor = cursor;
    }
}

// Moves the parser to the part if it is there, and has this type, which is not a scalar's.
static bool visit(const reader *self, const parts *found, part wanted, wp_json_type type)
{
    if (!has(found, wanted) || found->of[wanted].type != type) {
        return false;
    }
    go_to(self, found->of[wanted].cursor);
    return !self->json->failed;
}

// The parser's own messages would give a place in the cell, and quote its JSON.
static bool refuse(const reader *self, const char *fault)
{
    if (!self->json->failed) {
        wp_error_set(self->json->error, WP_ERROR_DATA, 0, "span %zu %s", self->spans->count + 1,
                     fault);
    }
    return wp_json_stop(self->json);
}

// ---- Finding the parts

static bool read_value(wp_json *json, value *next)
{
    next->type = wp_json_peek(json);
    if (is_scalar(next)) {
        return wp_json_scalar(json, &next->text);
    }
    next->cursor = json->cursor;
    return wp_json_skip(json) && next->type != WP_JSON_NULL;
}

static void note_part(const reader *self, size_t next, parts *found)
{
    if (next == PART_COUNT || has(found, (part)next)) {
        wp_json_skip(self->json);
    } else {
        found->present |= (unsigned)read_value(self->json, &found->of[next]) << next;
    }
}

static size_t part_of(wp_text key)
{
    for (size_t i = 0; i < WP_COUNT_OF(KEYS); i++) {
        if (key.length > 0 && key.data[0] == KEYS[i].key[0] && wp_text_is(key, KEYS[i].key)) {
            return KEYS[i].part;
        }
    }
    return PART_COUNT;
}

static void find_members(const reader *self, parts *found)
{
    wp_json_enter(self->json, WP_JSON_OBJECT);
    for (wp_text key; wp_json_member(self->json, &key);) {
        note_part(self, part_of(key), found);
    }
}

static void find_elements(const reader *self, part last, parts *found)
{
    wp_json_enter(self->json, WP_JSON_ARRAY);
    for (size_t i = START; wp_json_element(self->json); i++) {
        note_part(self, i <= last ? i : PART_COUNT, found);
    }
}

// ---- One span

// Also takes "3", and 3.0 as pandas writes it.
static bool read_offset(const value *given, int64_t *offset)
{
    if (!is_scalar(given) || wp_parse_integer(given->text, offset)) {
        return is_scalar(given);
    }
    double number = 0;
    if (!wp_parse_double(given->text, &number) || number < INT32_MIN || number > INT32_MAX) {
        return false;
    }
    *offset = (int64_t)number;
    return (double)*offset == number;
}

// Label Studio has the label in a list.
static bool read_label(const reader *self, value given, wp_labelled_span *span)
{
    wp_json *json = self->json;
    if (given.type == WP_JSON_ARRAY) {
        go_to(self, given.cursor);
        if (wp_json_enter(json, WP_JSON_ARRAY) && wp_json_element(json) &&
            read_value(json, &given) && wp_json_element(json)) {
            return refuse(self, "has several labels, but a word can have only one tag");
        }
    }
    if (json->failed || !is_scalar(&given) || wp_text_strip(given.text).length == 0) {
        return refuse(self, "has a \"label\" that is no name");
    }
    wp_text label = wp_text_strip(given.text);
    bool has_position =
        label.length > 2 && (label.data[0] == 'B' || label.data[0] == 'I') && label.data[1] == '-';
    span->continues = has_position && label.data[0] == 'I';
    span->label = wp_text_slice(label, has_position ? 2 : 0, label.length);
    return true;
}

static bool add_span(const reader *self, const parts *found)
{
    part label = has(found, LABEL) ? LABEL : KIND;
    if (!has(found, START) || !has(found, END) || !has(found, label)) {
        return refuse(self, !has(found, START) ? "has no \"start\""
                            : !has(found, END) ? "has no \"end\""
                                               : "has no \"label\"");
    }
    wp_labelled_span span = {.text = {"", 0}};
    if (!read_offset(&found->of[START], &span.start) || !read_offset(&found->of[END], &span.end)) {
        return refuse(self, "has a \"start\" or an \"end\" that is no whole number");
    }
    if (has(found, TEXT) && is_scalar(&found->of[TEXT])) {
        span.text = found->of[TEXT].text;
    }
    wp_span_list *spans = self->spans;
    if (!read_label(self, found->of[label], &span) ||
        !WP_RESERVE(spans->items, spans->capacity, spans->count + 1, self->json->error)) {
        return wp_json_stop(self->json);
    }
    // Some tools mark the other words too.
    spans->items[spans->count] = span;
    spans->count += !wp_text_is(span.label, "O");
    return true;
}

// ---- Many spans

// As `datasets` stores a list of objects: each part is a list, with an item for each span.
static void read_parallel_lists(const reader *self, const parts *lists)
{
    wp_json *json = self->json;
    wp_json_cursor next[TEXT + 1] = {0}; // Nowhere, for a list that has ended.
    for (part each = START; each <= TEXT; each++) {
        if (visit(self, lists, each, WP_JSON_ARRAY) && wp_json_enter(json, WP_JSON_ARRAY)) {
            next[each] = json->cursor;
        }
    }
    for (bool has_item = true; has_item;) {
        parts found = {0};
        has_item = false;
        for (part each = START; each <= TEXT; each++) {
            if (next[each].at == NULL) {
                continue;
            }
            go_to(self, next[each]);
            next[each].at = NULL;
            if (wp_json_element(json)) {
                note_part(self, each, &found);
                next[each] = json->cursor;
                has_item = true;
            }
        }
        has_item = has_item && add_span(self, &found);
    }
}

static bool is_other_result(const parts *found)
{
    bool is_other = false;
    for (size_t i = 0; has(found, KIND) && i < WP_COUNT_OF(OTHER_RESULTS); i++) {
        is_other |=
            is_scalar(&found->of[KIND]) && wp_text_is(found->of[KIND].text, OTHER_RESULTS[i]);
    }
    return is_other;
}

static void read_list(const reader *self, bool is_result);

// Takes the parts of a span, or of something that holds spans.
static void read_item(const reader *self, parts *found, bool is_result)
{
    if (is_result && is_other_result(found)) {
        return;
    }
    if (!is_result && visit(self, found, RESULT, WP_JSON_ARRAY)) {
        if (!is_true(found, CANCELLED) &&
            (self->spans->annotations++ == 0 || is_true(found, APPROVED))) {
            self->spans->count = 0;
            read_list(self, true);
        }
        return;
    }
    if (visit(self, found, VALUE, WP_JSON_OBJECT)) {
        found->present &= ~(1U << KIND); // That of the tool's control, such as "labels".
        find_members(self, found);
        if (is_result && !has(found, START) && !has(found, LABEL)) { // It is about the whole text.
            return;
        }
    }
    if (visit(self, found, RANGE, WP_JSON_ARRAY)) {
        find_elements(self, END, found);
    }
    if (visit(self, found, START, WP_JSON_ARRAY)) {
        read_parallel_lists(self, found);
    } else {
        add_span(self, found);
    }
}

static void read_list(const reader *self, bool is_result)
{
    wp_json *json = self->json;
    if (wp_json_peek(json) != WP_JSON_ARRAY) {
        refuse(self, "is not in a list, or the list is cut short");
    }
    wp_json_enter(json, WP_JSON_ARRAY);
    for (parts found = {0}; wp_json_element(json); found.present = 0) {
        wp_json_type type = wp_json_peek(json);
        if (type == WP_JSON_ARRAY) {
            find_elements(self, LABEL, &found);
        } else if (type == WP_JSON_OBJECT) {
            find_members(self, &found);
        } else {
            refuse(self, "is neither [start, end, label] nor an object; for a tag for each word, "
                         "give --tokens and --tags");
        }
        wp_json_cursor after = json->cursor;
        read_item(self, &found, is_result);
        go_to(self, after);
    }
}

bool wp_read_spans(wp_json *json, wp_span_list *spans)
{
    const reader self = {.json = json, .spans = spans};
    spans->count = 0;
    spans->annotations = 0;
    if (wp_json_peek(json) != WP_JSON_OBJECT) {
        read_list(&self, false);
        return !json->failed;
    }
    wp_json_cursor start = json->cursor;
    if (!wp_json_enter(json, WP_JSON_OBJECT) || wp_json_peek(json) != WP_JSON_STRING) {
        return !json->failed; // It is empty.
    }
    parts found = {0};
    go_to(&self, start);
    find_members(&self, &found);
    if (visit(&self, &found, SPANS, WP_JSON_ARRAY)) {
        read_list(&self, false);
    } else {
        read_item(&self, &found, false);
    }
    return !json->failed;
}
