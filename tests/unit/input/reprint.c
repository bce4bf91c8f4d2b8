// Prints what the readers make of files, for tests/command/test_readers.py: one line of JSON for
// each file, which holds its values in an array, or else the error as a string.
//
//     reprint json|table FILE...
#include "base/text.h"
#include "input/json_stream.h"
#include "input/table.h"
#include "json/writer.h"

#include <stdio.h>
#include <stdlib.h>

// So small that rows and values end at every place in a batch.
enum { BATCH_SIZE = 24 };

static void copy_value(wp_json *json, wp_json_writer *writer)
{
    wp_text text = {0};
    double number = 0;
    bool truth = false;
    switch (wp_json_peek(json)) {
    case WP_JSON_OBJECT:
        wp_json_begin_object(writer);
        for (wp_json_enter(json, WP_JSON_OBJECT); wp_json_member(json, &text);) {
            copy_value(json, wp_json_text_key(writer, text));
        }
        wp_json_end_object(writer);
        break;
    case WP_JSON_ARRAY:
        wp_json_begin_array(writer);
        for (wp_json_enter(json, WP_JSON_ARRAY); wp_json_element(json);) {
            copy_value(json, writer);
        }
        wp_json_end_array(writer);
        break;
    case WP_JSON_STRING:
        wp_json_string(json, &text);
        wp_json_put_text(writer, text);
        break;
    case WP_JSON_NUMBER:
        wp_json_double(json, &number);
        wp_json_put_double(writer, number);
        break;
    case WP_JSON_BOOLEAN:
        wp_json_boolean(json, &truth);
        wp_json_put_boolean(writer, truth);
        break;
    default:
        wp_json_skip(json);
        wp_json_put_null(writer);
    }
}

static bool copy_values(wp_json_stream *stream, wp_json_writer *writer, wp_error *error)
{
    wp_json_batch batch = {0};
    wp_json json = {0};
    wp_json_type type = WP_JSON_INVALID;
    while (!json.failed && wp_json_stream_peek(stream, &type, error) && type != WP_JSON_END &&
           wp_json_stream_cut(stream, &batch, error)) {
        wp_json_batch_open(&batch, batch.count - 1, &json, error);
        copy_value(&json, writer);
    }
    wp_json_free(&json);
    wp_json_batch_free(&batch);
    return type == WP_JSON_END;
}

static bool copy_json(wp_storage *storage, const char *path, wp_json_writer *writer,
                      wp_error *error)
{
    wp_text_file *file = NULL;
    wp_json_stream *stream = NULL;
    bool ok = wp_text_file_open(storage, path, NULL, &file, error) &&
              wp_json_stream_new(wp_text_file_source(file), &stream, error) &&
              copy_values(stream, writer, error);
    wp_json_stream_free(stream);
    wp_text_file_close(file);
    return ok;
}

static bool copy_rows(wp_table *table, const wp_selection *all, wp_json_writer *writer,
                      wp_error *error)
{
    wp_table_batch batch = {0};
    bool ok = true;
    for (bool ended = false; ok && !ended;) {
        ok = wp_table_read(table, BATCH_SIZE, &batch, &ended, error) &&
             wp_table_parse(table, all, &batch, error);
        for (size_t row = 0; ok && row < batch.row_count; row++) {
            wp_json_begin_object(writer);
            for (size_t i = 0; i < all->count; i++) {
                wp_json_put_text(wp_json_text_key(writer, table->names[i]),
                                 batch.cells[row * all->count + i].text);
            }
            wp_json_end_object(writer);
        }
    }
    wp_table_batch_free(&batch);
    return ok;
}

static bool copy_table(wp_storage *storage, const char *path, wp_json_writer *writer,
                       wp_error *error)
{
    wp_table table = {0};
    wp_selection all = {0};
    size_t capacity = 0;
    bool ok =
        wp_table_open(&table, storage, path, &(wp_table_options){.has_header = true}, error) &&
        WP_RESERVE(all.columns, capacity, table.column_count, error);
    for (; ok && all.count < table.column_count; all.count++) {
        all.columns[all.count] = all.count;
    }
    ok = ok && copy_rows(&table, &all, writer, error);
    free(all.columns);
    wp_table_close(&table);
    return ok;
}

int main(int count, char **arguments)
{
    wp_error error;
    wp_storage *storage = NULL;
    wp_buffer line = {0};
    bool ok = wp_storage_new(&storage, &error);
    for (int i = 2; ok && i < count; i++) {
        wp_json_writer writer = {.out = &line, .error = &error};
        wp_json_begin_array(&writer);
        if ((strcmp(arguments[1], "json") == 0 ? copy_json : copy_table)(storage, arguments[i],
                                                                         &writer, &error)) {
            wp_json_end_array(&writer);
        } else {
            line.length = 0;
            writer = (wp_json_writer){.out = &line, .error = &error};
            wp_json_put_string(&writer, error.message);
        }
        ok = wp_json_end_document(&writer) && fwrite(line.data, line.length, 1, stdout) == 1;
        line.length = 0;
    }
    wp_buffer_free(&line);
    wp_storage_free(storage);
    return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}
