// Walks the outer levels of a file, and cuts out its paragraphs and rows for parser.c.
#include "tasks/squad/reader.h"

#include "base/text.h"

#include <stdlib.h>
#include <strings.h>

typedef enum level {
    IN_FILE,
    IN_LIST,       // Of articles or rows, which only their keys tell apart.
    IN_PARAGRAPHS, // A list of them.
    IN_HOLDER,     // An object with "data" or "paragraphs".
} level;

// Those that parser.c knows in a flat row.
static const wp_row_key KEYS[] = {
    {"question", WP_KEY_TEXT, .is_needed = true},
    {"context", WP_KEY_TEXT, .is_needed = true},
    {"id", .kind = WP_KEY_TEXT},
    {"qid", .kind = WP_KEY_TEXT},
    {"is_impossible", .kind = WP_KEY_TEXT},
    {"answers", .kind = WP_KEY_NESTED},
    {"answer_text", .kind = WP_KEY_TEXTS},
    {"answer_start", .kind = WP_KEY_NESTED},
    {"answers.text", .kind = WP_KEY_TEXTS},
    {"answers.answer_start", .kind = WP_KEY_NESTED},
    {"detected_answers", .kind = WP_KEY_NESTED},
    {"answer", .kind = WP_KEY_TEXT},
    {0},
};

struct wp_squad_reader {
    wp_row_file file;
    level levels[WP_JSON_MAX_DEPTH + 2]; // The stream refuses to go deeper.
    size_t depth;
    bool ended;
};

static bool new_reader(wp_squad_reader **reader, wp_error *error)
{
    *reader = calloc(1, sizeof **reader);
    if (*reader == NULL) {
        return wp_fail_memory(error);
    }
    (*reader)->file.keys = KEYS;
    return true;
}

static bool abandon(wp_squad_reader **reader)
{
    wp_squad_close(*reader);
    *reader = NULL;
    return false;
}

bool wp_squad_open(wp_job *job, const char *path, const wp_table_choice *choice,
                   wp_squad_reader **reader, wp_error *error)
{
    return new_reader(reader, error) &&
           (wp_row_file_open(&(*reader)->file, job, path, choice, error) || abandon(reader));
}

bool wp_squad_take(wp_input_file input, const wp_table_choice *choice, wp_squad_reader **reader,
                   wp_error *error)
{
    if (!new_reader(reader, error)) {
        wp_text_file_close(input.text);
        return false;
    }
    return wp_row_file_take(&(*reader)->file, input, choice, error) || abandon(reader);
}

void wp_squad_close(wp_squad_reader *reader)
{
    if (reader != NULL) {
        wp_row_file_close(&reader->file);
        free(reader);
    }
}

static bool key_is(wp_text key, const char *name)
{
    return key.length == strlen(name) && strncasecmp(key.data, name, key.length) == 0;
}

static bool descend(wp_squad_reader *self, level inner, wp_error *error)
{
    if (!wp_json_stream_enter(self->file.stream,
                              inner == IN_HOLDER ? WP_JSON_OBJECT : WP_JSON_ARRAY, error)) {
        return false;
    }
    self->levels[++self->depth] = inner;
    return true;
}

// Looks through an object's keys for the first that says what it is, and comes back. MRQA's
// header counts as a holder, which holds nothing.
static bool identify_object(wp_json_stream *stream, bool *is_holder, wp_error *error)
{
    wp_json_stream_mark(stream);
    bool found = true;
    bool has_header = false;
    bool ok = wp_json_stream_enter(stream, WP_JSON_OBJECT, error);
    for (wp_text key; ok && (ok = wp_json_stream_member(stream, &key, &found, error)) && found;) {
        if (key_is(key, "context") || key_is(key, "qas") || key_is(key, "question")) {
            break;
        }
        has_header |= key_is(key, "header");
        bool may_hold = key_is(key, "data") || key_is(key, "paragraphs");
        wp_json_type type = WP_JSON_INVALID;
        ok = wp_json_stream_peek(stream, &type, error);
        if (may_hold && type == WP_JSON_ARRAY) {
            *is_holder = true;
            break;
        }
        ok = ok && wp_json_stream_skip(stream, error);
    }
    if (!ok) {
        return false;
    }
    wp_json_stream_return_to_mark(stream);
    *is_holder |= has_header && !found;
    return found || has_header ||
           wp_fail_in(error, wp_json_stream_place(stream), WP_ERROR_DATA,
                      "this is not SQuAD: the object has no \"data\" or \"paragraphs\" "
                      "list, and no \"context\" or \"question\"");
}

static bool take_object(wp_squad_reader *self, wp_json_batch *batch, wp_error *error)
{
    bool is_holder = false;
    return identify_object(self->file.stream, &is_holder, error) &&
           (is_holder ? descend(self, IN_HOLDER, error)
                      : wp_json_stream_cut(self->file.stream, batch, error));
}

static bool step_in_file(wp_squad_reader *self, wp_json_batch *batch, wp_error *error)
{
    wp_json_type type = WP_JSON_INVALID;
    if (!wp_json_stream_peek(self->file.stream, &type, error)) {
        return false;
    }
    if (type == WP_JSON_END) {
        self->ended = true;
        return true;
    }
    return type == WP_JSON_ARRAY ? descend(self, IN_LIST, error) : take_object(self, batch, error);
}

static bool step_in_list(wp_squad_reader *self, wp_json_batch *batch, wp_error *error)
{
    bool found = false;
    if (!wp_json_stream_element(self->file.stream, &found, error)) {
        return false;
    }
    if (!found) {
        self->depth--;
        return true;
    }
    return self->levels[self->depth] == IN_LIST
               ? take_object(self, batch, error)
               : wp_json_stream_cut(self->file.stream, batch, error);
}

static bool step_in_holder(wp_squad_reader *self, wp_error *error)
{
    bool found = false;
    wp_text key;
    if (!wp_json_stream_member(self->file.stream, &key, &found, error)) {
        return false;
    }
    if (!found) {
        self->depth--;
        return true;
    }
    if (key_is(key, "data")) {
        return descend(self, IN_LIST, error);
    }
    return key_is(key, "paragraphs") ? descend(self, IN_PARAGRAPHS, error)
                                     : wp_json_stream_skip(self->file.stream, error);
}

static bool step(wp_squad_reader *self, wp_json_batch *batch, wp_error *error)
{
    level current = self->levels[self->depth];
    if (current == IN_FILE) {
        return step_in_file(self, batch, error);
    }
    return current == IN_HOLDER ? step_in_holder(self, error) : step_in_list(self, batch, error);
}

static bool cut_json(wp_squad_reader *self, size_t goal, wp_json_batch *batch, wp_error *error)
{
    wp_json_batch_clear(batch);
    while (!self->ended && (batch->count == 0 || batch->text.length < goal)) {
        if (!step(self, batch, error)) {
            return wp_json_batch_blame(batch, error);
        }
    }
    return true;
}

bool wp_squad_cut(wp_squad_reader *reader, size_t goal, wp_squad_batch *batch, bool *ended,
                  wp_error *error)
{
    batch->pending.file = NULL;
    bool ok = reader->file.stream != NULL ? cut_json(reader, goal, &batch->source, error)
                                          : wp_row_file_read(&reader->file, goal, &batch->pending,
                                                             &batch->source, &reader->ended, error);
    *ended = reader->ended;
    return ok;
}

bool wp_squad_read(wp_squad_reader *reader, size_t goal, wp_squad_batch *batch, bool *ended,
                   wp_error *error)
{
    return wp_squad_cut(reader, goal, batch, ended, error) && wp_squad_parse(batch, error);
}

wp_text_file_status wp_squad_status(const wp_squad_reader *reader)
{
    return wp_row_file_status(&reader->file);
}
