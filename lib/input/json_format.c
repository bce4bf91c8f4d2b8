// Tables of JSON objects: JSON Lines, or the elements of an array.
//
// Keys that are alike, such as "text" and "Text", are one column unless a row has both.
#include "base/text.h"
#include "input/json_keys.h"
#include "input/json_stream.h"
#include "input/table.h"

#include <stdlib.h>

// Rows that are keyed by ids must not fill the memory. A key that is asked for is always added.
enum { MOST_UNASKED_COLUMNS = 1 << 16 };

typedef struct json_table {
    wp_json_stream *stream; // NULL until the first read.
    wp_map paths;           // The names of the columns, such as `a` and `a.b`, by their numbers.
    bool has_all_keys;      // All of the outermost level are columns.
    size_t *latest_rows;    // For each column, the last row in which `gather_keys` found it.
    size_t capacity;
    size_t row;
} json_table;

// What the selection wants of a column.
typedef struct column_use {
    size_t cell;    // The first that takes it, or WP_NO_COLUMN.
    bool is_parent; // Of a selected column.
} column_use;

typedef struct json_batch {
    wp_json_batch values;
    wp_json parser;
    wp_buffer path; // Of the nested key that is being read.
    column_use *uses;
    size_t use_capacity;
} json_batch;

static void rewind_table(void *state)
{
    json_table *self = state;
    wp_json_stream_free(self->stream);
    self->stream = NULL;
}

static void free_batch(void *state)
{
    json_batch *rows = state;
    wp_json_batch_free(&rows->values);
    wp_json_free(&rows->parser);
    wp_buffer_free(&rows->path);
    free(rows->uses);
}

static void close_table(void *state)
{
    json_table *self = state;
    wp_map_free(&self->paths);
    free(self->latest_rows);
}

static bool read_batch(wp_table *table, size_t size, wp_table_batch *batch, bool *ended,
                       wp_error *error)
{
    json_table *self = table->state;
    json_batch *rows = batch->state;
    bool ok = (self->stream != NULL || wp_json_stream_new(table->text, &self->stream, error)) &&
              wp_json_stream_rows(self->stream, size, &rows->values, error);
    *ended = rows->values.text.length < size;
    return ok;
}

// Puts the key after the first `prefix` bytes of the path, which end in a dot if there are any.
static bool extend_path(json_batch *rows, size_t prefix, wp_text key, wp_text *path)
{
    rows->path.length = prefix;
    if (!wp_buffer_append(&rows->path, key.data, key.length, rows->parser.error) ||
        !wp_buffer_append(&rows->path, ".", 1, rows->parser.error)) {
        return wp_json_stop(&rows->parser);
    }
    *path = (wp_text){rows->path.data, rows->path.length - 1};
    return true;
}

// The column of this name, or else of one like it, or WP_NO_COLUMN.
static size_t find_path(const wp_table *table, wp_text path, bool *is_exact)
{
    size_t column = wp_map_find(&((const json_table *)table->state)->paths, path);
    *is_exact = column != WP_NOT_IN_MAP;
    if (!*is_exact) {
        wp_name_index_find(&table->index, path, &column);
    }
    return column;
}

static bool add_column(wp_table *table, wp_text path, wp_error *error)
{
    json_table *self = table->state;
    size_t column = 0;
    if (!WP_RESERVE(self->latest_rows, self->capacity, table->column_count + 1, error) ||
        !wp_map_add(&self->paths, path, &column, error)) {
        return false;
    }
    self->latest_rows[column] = self->row;
    return wp_table_add_column(table, path, error);
}

// Whether the wanted name, such as `a.b`, is inside this one.
static bool is_parent_of(wp_text path, wp_text wanted)
{
    while (wanted.length-- > 0) {
        if (wanted.data[wanted.length] == '.' && wp_names_are_alike(path, wanted)) {
            return true;
        }
    }
    return false;
}

typedef struct key_search {
    wp_text wanted;
    bool has_variant;    // The row has a key that is only like a column's name.
    bool is_second_look; // Which shows whether the row has that column too.
} key_search;

static bool gather_key(wp_table *table, wp_text path, bool is_wanted, key_search *search,
                       wp_error *error)
{
    json_table *self = table->state;
    bool is_exact = false;
    size_t column = find_path(table, path, &is_exact);
    if (column != WP_NO_COLUMN && !is_exact && !search->is_second_look) {
        search->has_variant = true;
        return true;
    }
    if (column != WP_NO_COLUMN && (is_exact || self->latest_rows[column] != self->row)) {
        self->latest_rows[column] = self->row;
        return true;
    }
    if (table->column_count >= MOST_UNASKED_COLUMNS && !is_wanted) {
        self->has_all_keys = false;
        return true;
    }
    return add_column(table, path, error);
}

// Adds an object's keys, and those of the objects on the way to the wanted one.
static bool gather_keys(wp_table *table, json_batch *rows, size_t prefix, key_search *search)
{
    wp_json *json = &rows->parser;
    wp_json_enter(json, WP_JSON_OBJECT);
    wp_text path = {0};
    for (wp_text key; wp_json_member(json, &key) && extend_path(rows, prefix, key, &path);) {
        bool is_parent = is_parent_of(path, search->wanted);
        bool is_wanted = is_parent || wp_names_are_alike(path, search->wanted);
        if (!gather_key(table, path, is_wanted, search, json->error)) {
            return wp_json_stop(json);
        }
        if (is_parent && wp_json_peek(json) == WP_JSON_OBJECT) {
            gather_keys(table, rows, rows->path.length, search);
        } else {
            wp_json_skip(json);
        }
    }
    return !json->failed;
}

// spaCy's training data has rows such as ["Oslo", {"entities": []}]. The string is their "text".
// This takes it, and leaves the parser at the object. Any other row stays unread.
static bool enter_pair(wp_json *json, wp_text *text)
{
    wp_json_cursor row = json->cursor;
    if (wp_json_peek(json) != WP_JSON_ARRAY) {
        return false;
    }
    bool is_pair = wp_json_enter(json, WP_JSON_ARRAY) && wp_json_element(json) &&
                   wp_json_peek(json) == WP_JSON_STRING && wp_json_string(json, text) &&
                   wp_json_element(json) && wp_json_peek(json) == WP_JSON_OBJECT;
    if (!is_pair && !json->failed) {
        json->cursor = row;
    }
    return is_pair;
}

static bool gather_row(wp_table *table, json_batch *rows, size_t index, wp_text wanted,
                       wp_error *error)
{
    ((json_table *)table->state)->row++;
    key_search search = {.wanted = wanted};
    wp_json *json = &rows->parser;
    wp_json_batch_open(&rows->values, index, json, error);
    wp_text text;
    if (enter_pair(json, &text) && !gather_key(table, wp_text_of("text"), true, &search, error)) {
        return false;
    }
    wp_json_cursor object = json->cursor;
    bool ok = gather_keys(table, rows, 0, &search);
    if (!ok || !search.has_variant) {
        return ok;
    }
    search.is_second_look = true;
    json->cursor = object;
    return gather_keys(table, rows, 0, &search);
}

// Reads the first rows. If it `goes_on`, it stops only at the end or at the `wanted` key.
static bool gather_columns(wp_table *table, const char *wanted, bool goes_on, wp_error *error)
{
    wp_table_batch batch = {0};
    wp_text path = wp_text_of(wanted != NULL ? wanted : "");
    bool ended = false;
    bool ok = true;
    do {
        ok = wp_table_read(table, WP_TABLE_SAMPLE_SIZE, &batch, &ended, error);
        json_batch *rows = batch.state;
        for (size_t i = 0; ok && i < rows->values.count; i++) {
            ok = gather_row(table, rows, i, path, error);
        }
    } while (ok && goes_on && !ended && !wp_name_index_has(&table->index, wanted));
    wp_table_batch_free(&batch);
    wp_table_rewind(table);
    return ok;
}

// The first rows are read before the search for late keys, which does not know where rows end. A
// huge file that is one object is so refused at the limit for a row, and not after a whole pass.
static bool open_table(wp_table *table, wp_error *error)
{
    json_table *self = table->state;
    wp_map_init(&self->paths);
    self->has_all_keys = !table->options.needs_all_columns;
    if (!gather_columns(table, NULL, false, error)) {
        return false;
    }
    bool has_late_key = false;
    if (self->has_all_keys &&
        !wp_json_find_late_key(table->text, WP_TABLE_SAMPLE_SIZE, &has_late_key, error)) {
        return false;
    }
    wp_table_rewind(table);
    return !has_late_key || gather_columns(table, NULL, true, error);
}

// A search for a key that is not there reads the whole file, so it is spared where it can be.
static bool find_column(wp_table *table, wp_text name, bool is_needed, wp_error *error)
{
    json_table *self = table->state;
    const char *dot = memchr(name.data, '.', name.length);
    size_t parent = WP_NO_COLUMN;
    bool has_parent =
        dot != NULL &&
        wp_name_index_find(&table->index, (wp_text){name.data, (size_t)(dot - name.data)},
                           &parent) > 0;
    if (self->has_all_keys && !has_parent && !is_needed) {
        return true;
    }
    wp_buffer wanted = {0};
    bool ok = wp_buffer_append(&wanted, name.data, name.length, error) &&
              wp_buffer_append(&wanted, "", 1, error) &&
              gather_columns(table, wanted.data, true, error);
    wp_buffer_free(&wanted);
    return ok;
}

static bool read_cell(wp_json *json, const wp_selection *selection, size_t index, wp_cell *cell)
{
    bool allows_list = selection->first_list != 0 && index >= selection->first_list;
    wp_json_type type = wp_json_peek(json);
    if (type == WP_JSON_ARRAY ? selection->allows_nested || allows_list
                              : type == WP_JSON_OBJECT && selection->allows_nested) {
        cell->kind = WP_CELL_NESTED;
        return wp_json_raw(json, &cell->text);
    }
    if (type == WP_JSON_OBJECT) {
        return wp_json_fail(json, "expected a string or a number, found an object; name a key in "
                                  "it as a.b, or from pandas, "
                                  "write rows with to_json(orient=\"records\")");
    }
    if (!wp_json_scalar(json, &cell->text)) {
        return false;
    }
    if (type == WP_JSON_STRING) {
        cell->kind = WP_CELL_TEXT;
    } else if (type == WP_JSON_NULL || wp_text_is(cell->text, "NaN")) {
        *cell = (wp_cell){WP_CELL_NULL, {"", 0}};
    } else {
        cell->kind = type == WP_JSON_BOOLEAN ? WP_CELL_BOOLEAN : WP_CELL_NUMBER;
    }
    return true;
}

static bool plan_uses(const wp_table *table, const wp_selection *selection, json_batch *rows,
                      wp_error *error)
{
    if (!WP_RESERVE(rows->uses, rows->use_capacity, table->column_count, error)) {
        return false;
    }
    for (size_t column = 0; column < table->column_count; column++) {
        rows->uses[column] = (column_use){WP_NO_COLUMN, false};
    }
    for (size_t i = selection->count; i-- > 0;) {
        size_t column = selection->columns[i];
        if (column == WP_NO_COLUMN) {
            continue;
        }
        rows->uses[column].cell = i;
        for (wp_text path = table->names[column]; path.length-- > 0;) {
            bool is_exact = false;
            size_t parent =
                path.data[path.length] == '.' ? find_path(table, path, &is_exact) : WP_NO_COLUMN;
            if (parent != WP_NO_COLUMN) {
                rows->uses[parent].is_parent = true;
            }
        }
    }
    return true;
}

// Rows mostly have their keys in one order, so the column after the latest is tried first.
static size_t column_of(const wp_table *table, wp_text path, size_t latest, bool *is_exact)
{
    size_t next = latest + 1;
    *is_exact = next < table->column_count && wp_text_equal(path, table->names[next]);
    return *is_exact ? next : find_path(table, path, is_exact);
}

static bool read_object(const wp_table *table, const wp_selection *selection, json_batch *rows,
                        size_t prefix, wp_cell *cells)
{
    wp_json *json = &rows->parser;
    size_t column = WP_NO_COLUMN;
    wp_json_enter(json, WP_JSON_OBJECT);
    for (wp_text key; wp_json_member(json, &key);) {
        wp_text path = key;
        if (prefix > 0 && !extend_path(rows, prefix, key, &path)) {
            break;
        }
        bool is_exact = false;
        column = column_of(table, path, column, &is_exact);
        column_use use =
            column != WP_NO_COLUMN ? rows->uses[column] : (column_use){WP_NO_COLUMN, false};
        if (use.is_parent && wp_json_peek(json) == WP_JSON_OBJECT) {
            wp_json_cursor object = json->cursor;
            if (!extend_path(rows, prefix, key, &path) ||
                !read_object(table, selection, rows, rows->path.length, cells) ||
                use.cell == WP_NO_COLUMN) {
                continue;
            }
            json->cursor = object;
        }
        if (use.cell == WP_NO_COLUMN || (!is_exact && cells[use.cell].kind != WP_CELL_ABSENT)) {
            wp_json_skip(json);
        } else {
            read_cell(json, selection, use.cell, &cells[use.cell]);
        }
    }
    return !json->failed;
}

static bool read_row(const wp_table *table, const wp_selection *selection, json_batch *rows,
                     wp_cell *cells)
{
    wp_text text;
    if (enter_pair(&rows->parser, &text)) {
        bool is_exact = false;
        size_t column = find_path(table, wp_text_of("text"), &is_exact);
        if (column != WP_NO_COLUMN && rows->uses[column].cell != WP_NO_COLUMN) {
            cells[rows->uses[column].cell] = (wp_cell){WP_CELL_TEXT, text};
        }
    }
    return read_object(table, selection, rows, 0, cells);
}

static bool parse_batch(const wp_table *table, const wp_selection *selection, wp_table_batch *batch,
                        wp_error *error)
{
    json_batch *rows = batch->state;
    wp_json *json = &rows->parser;
    json->lone_surrogates = 0;
    if (!plan_uses(table, selection, rows, error)) {
        return false;
    }
    for (size_t row = 0; row < rows->values.count; row++) {
        wp_json_batch_open(&rows->values, row, json, error);
        wp_cell *cells = wp_table_add_row(batch, selection->count, json->origin.line, error);
        if (cells == NULL || !read_row(table, selection, rows, cells)) {
            return false;
        }
        // A column may be selected twice.
        for (size_t i = 1; i < selection->count; i++) {
            size_t column = selection->columns[i];
            if (column != WP_NO_COLUMN && rows->uses[column].cell != i) {
                cells[i] = cells[rows->uses[column].cell];
            }
        }
    }
    batch->lone_surrogates = json->lone_surrogates;
    return true;
}

const wp_table_format wp_json_format = {
    .state_size = sizeof(json_table),
    .batch_size = sizeof(json_batch),
    .open = open_table,
    .find_column = find_column,
    .read = read_batch,
    .parse = parse_batch,
    .rewind = rewind_table,
    .free_batch = free_batch,
    .close = close_table,
};
