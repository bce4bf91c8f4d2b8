#include "input/formats.h"

#include "base/text.h"
#include "input/conll.h"
#include "input/csv_header.h"
#include "input/signatures.h"
#include "input/table.h"
#include "json/parser.h"
#include "storage/arrow_host.h"

#include <strings.h>
#include <sys/stat.h>

static const struct {
    const char *noun;
    const wp_table_format *reader;
    const char *endings[4];
} FORMATS[] = {
    [WP_INPUT_LINES] = {.noun = "plain text", .reader = &wp_csv_format},
    [WP_INPUT_CSV] = {"a table of separated values", &wp_csv_format, {".csv", ".tsv"}},
    [WP_INPUT_JSON] = {"a table of JSON rows", &wp_json_format, {".json", ".jsonl", ".ndjson"}},
    [WP_INPUT_CONLL] = {.noun = "CoNLL", .reader = &wp_conll_format},
    [WP_INPUT_ARROW] = {.noun = "a Parquet or Arrow table", .reader = &wp_arrow_format},
};

const char *wp_input_format_noun(wp_input_format format)
{
    return FORMATS[format].noun;
}

const wp_table_format *wp_input_format_reader(wp_input_format format)
{
    return FORMATS[format].reader;
}

bool wp_path_has_ending(const char *path, const char *ending)
{
    size_t length = strlen(path);
    length -= length >= 3 && strcasecmp(path + length - 3, ".gz") == 0 ? 3 : 0;
    return length >= strlen(ending) &&
           strncasecmp(path + length - strlen(ending), ending, strlen(ending)) == 0;
}

static bool is_named_as(const char *path, wp_input_format format)
{
    for (const char *const *ending = FORMATS[format].endings; *ending != NULL; ending++) {
        if (wp_path_has_ending(path, *ending)) {
            return true;
        }
    }
    return false;
}

// As in a page with front matter, or a sentence about JSON. A value that is broken or cut short is
// left for the reader to judge.
static bool has_prose_after_value(wp_text start)
{
    wp_json json = {0};
    wp_error ignored;
    wp_text value = {0};
    wp_json_start(&json, start, wp_place_start(""), &ignored);
    bool is_whole = wp_json_raw(&json, &value);
    wp_json_free(&json);
    if (!is_whole) {
        return false;
    }
    const char *end = start.data + start.length;
    const char *next = value.data + value.length;
    while (next < end && (wp_json_is_space(*next) || *next == ',')) {
        next++;
    }
    wp_text rest = wp_text_without_bom((wp_text){next, (size_t)(end - next)});
    return rest.length > 0 && rest.data[0] != '{';
}

wp_input_format wp_probe_text(const char *name, wp_text start)
{
    char marks[4] = ""; // The first bytes that are not white space.
    for (size_t at = 0, count = 0; at < start.length && count < sizeof marks - 1; at++) {
        if (!wp_json_is_space(start.data[at])) {
            marks[count++] = start.data[at];
        }
    }
    // JSON starts with an object, perhaps in an array. A title in brackets does not.
    const char *row = marks[0] == '[' ? marks + 1 : marks;
    bool has_object = strncmp(row, "{\"", 2) == 0 || strncmp(row, "{}", 2) == 0;
    if ((has_object || strcmp(marks, "[]") == 0) && !has_prose_after_value(start)) {
        return WP_INPUT_JSON;
    }
    // The parser then names the fault, such as a comment, a Markdown fence or Python's quotes.
    if (is_named_as(name, WP_INPUT_JSON) && strchr("{[#/`", marks[0]) != NULL) {
        return WP_INPUT_JSON;
    }
    return is_named_as(name, WP_INPUT_CSV) ? WP_INPUT_CSV : WP_INPUT_LINES;
}

static bool has_any_ending(const char *path)
{
    const char *dot = strrchr(path, '.');
    return dot != NULL && strchr(dot, '/') == NULL;
}

static bool probe(wp_input_file *input, wp_input_options options, wp_error *error)
{
    wp_text start;
    if (!wp_text_file_peek(input->text, !options.is_eager, &start, error)) {
        return false;
    }
    bool is_given = options.format == WP_INPUT_LINES || options.format >= WP_INPUT_CSV;
    // Indented JSON has only a bracket on its first line.
    wp_text line = wp_text_strip(start);
    bool is_bracket = wp_text_is(line, "[") || wp_text_is(line, "{") || wp_text_is(line, "[{");
    if (!is_given && is_bracket && !wp_text_file_peek(input->text, true, &start, error)) {
        return false;
    }
    input->format = is_given ? options.format : wp_probe_text(input->name, start);
    // A pipe has no name to say that it is CSV.
    if (!is_given && input->format == WP_INPUT_LINES && !has_any_ending(input->name)) {
        if (!wp_csv_probe(start, &input->is_csv_by_shape, error)) {
            return false;
        }
        input->format = input->is_csv_by_shape ? WP_INPUT_CSV : WP_INPUT_LINES;
    }

    const char *encoding = options.encoding != NULL ? options.encoding : "";
    if (input->format == WP_INPUT_JSON &&
        (wp_names_are_alike(wp_text_of(encoding), wp_text_of("SHIFT_JIS")) ||
         wp_names_are_alike(wp_text_of(encoding), wp_text_of("SJIS")))) {
        return wp_fail(error, WP_ERROR_ARGUMENT,
                       "%s is JSON, whose backslashes %s lacks; give --encoding=CP932", input->name,
                       encoding);
    }
    return true;
}

static bool take_text(wp_text_file *text, wp_input_options options, wp_input_file *input,
                      wp_error *error)
{
    *input = (wp_input_file){.name = wp_text_file_source(text)->name, .text = text};
    if (!probe(input, options, error)) {
        wp_text_file_close(text);
        *input = (wp_input_file){0};
    }
    return input->text != NULL;
}

// The start of a pipe is gone by now, and Parquet could not be read from one anyway.
static bool is_for_arrow_host(wp_storage *storage, const char *path)
{
    if (wp_storage_arrow_host(storage) == NULL || wp_storage_has_table(storage, path)) {
        return wp_storage_arrow_host(storage) != NULL;
    }
    struct stat status;
    bool is_file = wp_storage_is_remote(path) ||
                   (strcmp(path, "-") != 0 && stat(path, &status) == 0 && S_ISREG(status.st_mode));
    wp_source *source = NULL;
    wp_error ignored; // The caller has an error to report.
    if (!is_file || !wp_storage_open(storage, path, &source, &ignored)) {
        return false;
    }
    wp_text start;
    bool is_arrow =
        wp_source_peek(&source, WP_MAX_PEEK, &start, &ignored) && wp_starts_as_arrow(start);
    source->close(source);
    return is_arrow;
}

bool wp_input_open(wp_storage *storage, const char *path, wp_input_options options,
                   wp_input_file *input, wp_error *error)
{
    wp_text_file *text = NULL;
    if (wp_text_file_open(storage, path, options.encoding, &text, error)) {
        return take_text(text, options, input, error);
    }
    if (error->status != WP_ERROR_UNSUPPORTED || !is_for_arrow_host(storage, path)) {
        return false;
    }
    *input = (wp_input_file){.name = path, .format = WP_INPUT_ARROW, .storage = storage};
    return true;
}

bool wp_input_open_stream(const wp_byte_stream *stream, wp_input_options options,
                          wp_input_file *input, wp_error *error)
{
    wp_text_file *text = NULL;
    return wp_text_file_open_stream(stream, options.encoding, &text, error) &&
           take_text(text, options, input, error);
}
