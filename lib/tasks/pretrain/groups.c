#include "tasks/pretrain/groups.h"

#include "base/text.h"

#include <math.h>

bool wp_group_size_in_bytes(double megabytes, uint64_t *size, wp_error *error)
{
    if (megabytes != 0 && !(megabytes >= 0.001 && megabytes <= 1e6)) {
        return wp_fail(error, WP_ERROR_ARGUMENT,
                       "--group_size takes from 0.001 to 1000000 MB, or 0 for no groups");
    }
    *size = megabytes == 0 ? UINT64_MAX : (uint64_t)llrint(megabytes * 1e6);
    return true;
}

void wp_group_reader_close(wp_group_reader *reader)
{
    wp_corpus_source_close(&reader->source);
    wp_buffer_free(&reader->ahead);
}

static size_t find_line(wp_text lines, size_t from)
{
    if (from == 0 || from >= lines.length) {
        return wp_min(from, lines.length);
    }
    wp_text rest = wp_text_slice(lines, from - 1, lines.length);
    wp_take_line(&rest);
    return lines.length - rest.length;
}

// Where the first blank line starts, at or after `from`, or else the length of the lines.
static size_t find_blank_line(wp_text lines, size_t from)
{
    wp_text rest = wp_text_slice(lines, find_line(lines, from), lines.length);
    while (rest.length > 0) {
        size_t start = lines.length - rest.length;
        if (wp_text_strip(wp_take_line(&rest)).length == 0) {
            return start;
        }
    }
    return lines.length;
}

// Afterwards `rest` is empty only at the end of the corpus.
static bool refill(wp_group_reader *self, wp_error *error)
{
    if (self->rest.length > 0 || self->has_ended) {
        return true;
    }
    bool ok = wp_corpus_source_read(&self->source, &self->rest, error);
    self->has_ended = self->rest.length == 0;
    return ok;
}

static bool take(wp_group_reader *self, size_t size, wp_buffer *text, wp_error *error)
{
    wp_text taken = wp_text_slice(self->rest, 0, size);
    self->rest = wp_text_slice(self->rest, size, self->rest.length);
    self->offset += size;
    return wp_buffer_append(text, taken.data, taken.length, error) && refill(self, error);
}

// Takes lines up to the first place, at or after the offset `goal`, where a group may end.
static bool take_to(wp_group_reader *self, uint64_t goal, wp_buffer *text, wp_error *error)
{
    bool ok = true;
    for (bool is_found = false; ok && !is_found && !self->has_ended;) {
        wp_text rest = self->rest;
        uint64_t missing = goal > self->offset ? goal - self->offset : 0;
        size_t from = missing < rest.length ? (size_t)missing : rest.length;
        size_t cut =
            self->source.is_for_pairs ? find_blank_line(rest, from) : find_line(rest, from);
        is_found = cut < rest.length;
        ok = take(self, cut, text, error);
    }
    return ok;
}

// Takes blank lines, and then a document if there is one.
static bool take_document(wp_group_reader *self, wp_buffer *text, bool *is_found, wp_error *error)
{
    bool ok = true;
    for (*is_found = false; ok && !*is_found && !self->has_ended;) {
        wp_text rest = self->rest;
        wp_text line = wp_take_line(&rest);
        *is_found = wp_text_strip(line).length > 0;
        ok = take(self, line.length + 1, text, error);
    }
    return ok && take_to(self, 0, text, error);
}

// Reads the start of the next group. There may be too little for one.
static bool read_ahead(wp_group_reader *self, bool *is_enough, wp_error *error)
{
    bool has_first = false;
    self->ahead.length = 0;
    return take_document(self, &self->ahead, &has_first, error) &&
           take_document(self, &self->ahead, is_enough, error);
}

static bool move_ahead_to(wp_group *group, wp_group_reader *self, wp_error *error)
{
    return wp_buffer_append(&group->text, self->ahead.data, self->ahead.length, error);
}

bool wp_group_read(wp_group_reader *reader, wp_group *group, bool *ended, wp_error *error)
{
    bool looks_ahead = reader->source.is_for_pairs && reader->size != UINT64_MAX;
    bool has_next = false;
    if (!refill(reader, error) ||
        (looks_ahead && reader->offset == 0 && !read_ahead(reader, &has_next, error))) {
        return false;
    }
    group->text.length = 0;
    group->number = (reader->offset - reader->ahead.length) / reader->size;
    bool ok = move_ahead_to(group, reader, error) &&
              take_to(reader, (group->number + 1) * reader->size, &group->text, error);
    if (!ok || !looks_ahead) {
        *ended = reader->has_ended;
        return ok;
    }
    ok = read_ahead(reader, &has_next, error);
    *ended = !has_next;
    return ok && (has_next || move_ahead_to(group, reader, error));
}
