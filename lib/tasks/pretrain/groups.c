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

bool wp_group_reader_open(wp_group_reader *reader, wp_job *job, const wp_filter_settings *settings,
                          const wp_paths *inputs, wp_error *error)
{
    reader->files = (wp_filter){
        .job = job,
        .settings = settings,
        .cutting = {.size = WP_FILTER_BLOCK_SIZE, .cut = wp_cut_after_line},
        .table_advice = "save its texts alone, with a sentence on each line",
    };
    bool ok = true;
    for (size_t i = 0; ok && i < inputs->count; i++) {
        ok = wp_paths_add(&reader->files.inputs, wp_text_of(inputs->items[i]), error);
    }
    return ok;
}

void wp_group_reader_close(wp_group_reader *reader)
{
    wp_filter_close(&reader->files);
    wp_buffer_free(&reader->block.text);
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

// TensorFlow's readline() does so, even where a CR stands between two words.
static void delete_returns(wp_block *block)
{
    wp_buffer *text = &block->text;
    char *end = text->length > 0 ? memchr(text->data, '\r', text->length) : NULL;
    if (end == NULL) {
        return;
    }
    for (const char *at = end; at < text->data + text->length; at++) {
        *end = *at;
        end += *at != '\r';
    }
    text->length = (size_t)(end - text->data);
}

static bool read_block(wp_group_reader *self, bool *ended, wp_error *error)
{
    wp_buffer *text = &self->block.text;
    bool ok = wp_filter_take(&self->files, &self->block, ended, error);
    if (!ok || *ended) {
        return ok;
    }
    delete_returns(&self->block);
    ok = text->length == 0 || text->data[text->length - 1] == '\n' ||
         wp_buffer_append(text, "\n", 1, error);
    self->rest = wp_buffer_text(text);
    return ok;
}

// Takes the group's share of the block. The group goes on at least to the offset `goal`.
static wp_text take_lines(wp_group_reader *self, uint64_t goal)
{
    wp_text rest = self->rest;
    uint64_t missing = goal > self->offset ? goal - self->offset : 0;
    size_t from = missing < rest.length ? (size_t)missing : rest.length;
    size_t cut = self->cuts_at_any_line ? find_line(rest, from) : find_blank_line(rest, from);
    self->rest = wp_text_slice(rest, cut, rest.length);
    self->offset += cut;
    return wp_text_slice(rest, 0, cut);
}

bool wp_group_read(wp_group_reader *reader, wp_group *group, bool *ended, wp_error *error)
{
    group->text.length = 0;
    group->number = reader->offset / reader->size;
    *ended = false;
    while (!*ended) {
        wp_text lines = take_lines(reader, (group->number + 1) * reader->size);
        if (!wp_buffer_append(&group->text, lines.data, lines.length, error)) {
            return false;
        }
        if (reader->rest.length > 0) {
            return true;
        }
        if (!read_block(reader, ended, error)) {
            return false;
        }
    }
    return true;
}
