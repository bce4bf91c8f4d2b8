// Tables that the host gives as an Arrow stream: those in memory, and Parquet and Arrow files.
//
// Each pass asks for a new stream, of the selected columns alone. A batch of ours is a range of
// rows in one of its arrays, so texts are not copied. A row's "line" is its number, from 1.
#include "base/text.h"
#include "input/arrow_cells.h"
#include "input/reread.h"
#include "json/parser.h"
#include "storage/arrow_host.h"
#include "storage/scratch.h"

#include <stdatomic.h>
#include <stdlib.h>

// One array of the stream. The last batch to let go of it releases it.
typedef struct shared_array {
    struct ArrowArray array;
    atomic_size_t holders;
} shared_array;

typedef struct table_column {
    const wp_arrow_type *type; // One of the host's columns, or a member of such a one.
} table_column;

typedef struct arrow_table {
    const wp_arrow_host *host;
    wp_arrow_request request;
    wp_scratch *copy; // Of a file in a bucket.
    wp_buffer copy_path;
    struct stat first_seen; // Of a local file.
    struct ArrowSchema schema;
    wp_arrow_type root;
    table_column *columns;
    size_t column_capacity;
    bool *wanted;      // For each of the host's columns,
    size_t *positions; // and its place in the stream if it is wanted.
    size_t wanted_count;

    // Of this pass.
    wp_arrow_rows rows;
    shared_array *current;
    size_t next_row; // In `current`.
    size_t rows_read;
    uint64_t bytes_read;
} arrow_table;

typedef struct arrow_batch {
    shared_array *shared;
    size_t first;
    size_t count;
    size_t first_line;
    wp_buffer spelled; // The cells that are not texts.
} arrow_batch;

static void let_go(shared_array **shared)
{
    if (*shared != NULL && atomic_fetch_sub(&(*shared)->holders, 1) == 1) {
        if ((*shared)->array.release != NULL) {
            (*shared)->array.release(&(*shared)->array);
        }
        free(*shared);
    }
    *shared = NULL;
}

static bool check_stream(const wp_table *table, int code, wp_error *error)
{
    if (code == 0) {
        return true;
    }
    struct ArrowArrayStream *stream = &((arrow_table *)table->state)->rows.stream;
    const char *reason = stream->get_last_error(stream);
    reason = reason != NULL ? reason : "its stream gives no reason";
    const char *traceback = strstr(reason, ". Detail: "); // As pyarrow adds it.
    size_t length = traceback != NULL ? (size_t)(traceback - reason) : strlen(reason);
    return wp_fail(error, WP_ERROR_DATA, "cannot read %s: %.*s", table->name,
                   (int)wp_min(length, sizeof error->message), reason);
}

static bool check_unchanged(arrow_table *self, wp_error *error)
{
    bool is_local = self->request.path != NULL && self->copy == NULL;
    return !is_local || wp_reread_check_path(&self->first_seen, self->request.path, error);
}

// The caller releases the schema, if this succeeds.
static bool open_stream(wp_table *table, struct ArrowSchema *schema, wp_error *error)
{
    arrow_table *self = table->state;
    struct ArrowArrayStream *stream = &self->rows.stream;
    if (!check_unchanged(self, error)) {
        return false;
    }
    if (!self->host->read(self->host, &self->request, &self->rows, error)) {
        return wp_fail_at(error, "cannot read %s", table->name);
    }
    return check_stream(table, stream->get_schema(stream, schema), error);
}

// ---- Columns

static bool add_column(wp_table *table, wp_text name, const wp_arrow_type *type, wp_error *error)
{
    arrow_table *self = table->state;
    if (!WP_RESERVE(self->columns, self->column_capacity, table->column_count + 1, error)) {
        return false;
    }
    self->columns[table->column_count].type = type;
    return wp_table_add_column(table, name, error);
}

// NULL if the type has no such member.
static wp_arrow_type *member_named(const wp_arrow_type *type, wp_text name)
{
    for (size_t i = 0; type->kind == WP_ARROW_STRUCT && i < type->child_count; i++) {
        if (wp_text_is(name, type->children[i].name)) {
            return &type->children[i];
        }
    }
    return NULL;
}

// The type of a list's items, however deep, or else the type itself.
static wp_arrow_type *innermost(wp_arrow_type *type)
{
    while (type->kind == WP_ARROW_LIST || type->kind == WP_ARROW_FIXED_LIST) {
        type = type->children;
    }
    return type;
}

// The JSON has an object for a struct, and an array for the names of a class. The type may be NULL.
static bool add_class_names(wp_arrow_type *type, wp_json *json)
{
    type = type != NULL ? innermost(type) : NULL;
    bool ok = true;
    if (type != NULL && wp_json_peek(json) == WP_JSON_OBJECT) {
        wp_json_enter(json, WP_JSON_OBJECT);
        for (wp_text key; ok && wp_json_member(json, &key);) {
            ok = add_class_names(member_named(type, key), json);
        }
    } else if (type != NULL && type->kind == WP_ARROW_SIGNED && !type->is_dictionary) {
        wp_json_enter(json, WP_JSON_ARRAY);
        for (wp_text name; ok && wp_json_element(json) && wp_json_string(json, &name);) {
            ok = wp_strings_add(&type->class_names, name, json->error);
        }
    } else {
        wp_json_skip(json);
    }
    return ok && !json->failed;
}

static bool read_class_names(arrow_table *self, wp_error *error)
{
    wp_json json = {0};
    wp_json_start(&json, wp_buffer_text(&self->rows.class_names), wp_place_start("its class names"),
                  error);
    bool ok = add_class_names(&self->root, &json);
    wp_json_free(&json);
    return ok;
}

// Parquet is read from its end, and a source only from its start.
static bool copy_remote_file(arrow_table *self, wp_storage *storage, wp_error *error)
{
    wp_source *source = NULL;
    if (!wp_storage_open(storage, self->request.name, &source, error)) {
        return false;
    }
    bool ok = wp_scratch_new(&self->copy, error) && wp_scratch_spool(self->copy, source, error) &&
              wp_scratch_path(self->copy, &self->copy_path, error);
    source->close(source);
    self->request.path = self->copy_path.data;
    return ok;
}

static bool open_arrow(wp_table *table, wp_error *error)
{
    arrow_table *self = table->state;
    self->host = wp_storage_arrow_host(table->storage);
    self->request.name = table->name;
    self->request.path = wp_storage_has_table(table->storage, table->name) ? NULL : table->name;
    if ((wp_storage_is_remote(table->name) && !copy_remote_file(self, table->storage, error)) ||
        !open_stream(table, &self->schema, error) ||
        !wp_arrow_type_init(&self->root, &self->schema, error)) {
        return false;
    }
    if (self->root.kind != WP_ARROW_STRUCT) {
        return wp_fail(error, WP_ERROR_DATA, "%s is one column, and not a table", table->name);
    }
    size_t count = self->root.child_count;
    self->request.column_count = count;
    self->request.wanted = self->wanted = calloc(count + 1, sizeof *self->wanted);
    self->positions = calloc(count + 1, sizeof *self->positions);
    bool ok = (self->wanted != NULL && self->positions != NULL) || wp_fail_memory(error);
    for (size_t i = 0; ok && i < count; i++) {
        ok = add_column(table, wp_text_of(self->root.children[i].name), &self->root.children[i],
                        error);
    }
    return ok && read_class_names(self, error);
}

// Which of the host's columns holds it.
static size_t host_column(const arrow_table *self, const wp_arrow_type *type)
{
    while (type->parent != &self->root) {
        type = type->parent;
    }
    return (size_t)(type - self->root.children);
}

// A caller that tries both `answers` and `answers.text` wants the second only as a flat column.
static bool find_member(wp_table *table, wp_text name, bool is_needed, wp_error *error)
{
    const arrow_table *self = table->state;
    const wp_arrow_type *type = &self->root;
    for (size_t start = 0, end = 0; type != NULL && start <= name.length; start = ++end) {
        while (end < name.length && name.data[end] != '.') {
            end++;
        }
        type = member_named(type, wp_text_slice(name, start, end));
    }
    return type == NULL || (!is_needed && self->wanted[host_column(self, type)]) ||
           add_column(table, name, type, error);
}

static bool use_column(wp_table *table, size_t column, wp_error *error)
{
    arrow_table *self = table->state;
    const wp_arrow_type *type = self->columns[column].type;
    self->wanted[host_column(self, type)] = true;
    wp_text name = table->names[column];
    return wp_arrow_type_is_readable(type) ||
           wp_fail(error, WP_ERROR_DATA,
                   "%s, column \"%.*s\": its type cannot be read; cast it to strings or numbers",
                   table->name, wp_quoted_length(name), name.data);
}

static wp_column_type type_of_column(const wp_table *table, size_t column)
{
    const arrow_table *self = table->state;
    wp_arrow_type *type = (wp_arrow_type *)self->columns[column].type;
    const wp_strings *names = &innermost(type)->class_names;
    return (wp_column_type){wp_arrow_cell_kind(type), names->count > 0 ? names : NULL};
}

// ---- Reading

static bool begin_pass(wp_table *table, wp_error *error)
{
    arrow_table *self = table->state;
    struct ArrowSchema schema;
    if (!open_stream(table, &schema, error)) {
        return false;
    }
    bool matches = true;
    self->wanted_count = 0;
    for (size_t i = 0; matches && i < self->root.child_count; i++) {
        if (self->wanted[i]) {
            self->positions[i] = self->wanted_count++;
            matches =
                (int64_t)self->wanted_count <= schema.n_children &&
                wp_arrow_type_matches(&self->root.children[i], schema.children[self->positions[i]]);
        }
    }
    schema.release(&schema);
    return matches || wp_fail_changed(table->name, error);
}

static bool is_well_formed(const arrow_table *self, const struct ArrowArray *array)
{
    bool is_whole = array->length >= 0 && array->offset >= 0 &&
                    array->n_children >= (int64_t)self->wanted_count;
    for (size_t i = 0; is_whole && i < self->root.child_count; i++) {
        if (self->wanted[i]) {
            const struct ArrowArray *child = array->children[self->positions[i]];
            is_whole = wp_arrow_is_well_formed(&self->root.children[i], child) &&
                       child->length - array->offset >= array->length;
        }
    }
    return is_whole;
}

// At the end, it leaves `current` NULL.
static bool next_array(wp_table *table, wp_error *error)
{
    arrow_table *self = table->state;
    struct ArrowArrayStream *stream = &self->rows.stream;
    let_go(&self->current);
    self->next_row = 0;
    self->current = calloc(1, sizeof *self->current);
    if (self->current == NULL) {
        return wp_fail_memory(error);
    }
    atomic_init(&self->current->holders, 1);
    struct ArrowArray array;
    if (!check_stream(table, stream->get_next(stream, &array), error)) {
        return false;
    }
    if (array.release == NULL) {
        let_go(&self->current);
        return check_unchanged(self, error);
    }
    self->current->array = array;
    return is_well_formed(self, &array) ||
           wp_fail(error, WP_ERROR_DATA, "%s is damaged: an array lacks a part", table->name);
}

static wp_arrow_value value_at(const arrow_table *self, const struct ArrowArray *array,
                               size_t column, size_t row)
{
    return (wp_arrow_value){&self->root.children[column], array->children[self->positions[column]],
                            (size_t)array->offset + row};
}

static size_t row_size(const arrow_table *self)
{
    size_t size = 1;
    for (size_t i = 0; i < self->root.child_count; i++) {
        if (self->wanted[i]) {
            size += wp_arrow_value_size(value_at(self, &self->current->array, i, self->next_row));
        }
    }
    return size;
}

static bool read_rows(wp_table *table, size_t size, wp_table_batch *batch, bool *ended,
                      wp_error *error)
{
    arrow_table *self = table->state;
    arrow_batch *range = batch->state;
    let_go(&range->shared);
    range->count = 0;
    bool ok =
        self->rows.stream.release != NULL || (begin_pass(table, error) && next_array(table, error));
    while (ok && self->current != NULL && self->next_row == (size_t)self->current->array.length) {
        ok = next_array(table, error);
    }
    *ended = self->current == NULL;
    if (!ok || *ended) {
        return ok;
    }
    range->shared = self->current;
    atomic_fetch_add(&range->shared->holders, 1);
    range->first = self->next_row;
    range->first_line = self->rows_read + 1;
    size_t taken = 0;
    for (; taken < wp_max(size, 1) && self->next_row < (size_t)self->current->array.length;
         self->next_row++, range->count++) {
        size_t more = row_size(self);
        if (more > WP_MAX_RECORD_SIZE) {
            return wp_fail(error, WP_ERROR_LIMIT, "%s, row %zu: the row takes over %zu MiB",
                           table->name, range->first_line + range->count, WP_MAX_RECORD_SIZE >> 20);
        }
        taken += more;
    }
    self->rows_read += range->count;
    self->bytes_read += taken;
    return true;
}

static wp_text_file_status status_of(const wp_table *table)
{
    const arrow_table *self = table->state;
    if (self->rows.row_count == 0) {
        return (wp_text_file_status){.bytes_read = self->bytes_read};
    }
    double part = (double)self->rows_read / (double)self->rows.row_count;
    return (wp_text_file_status){(uint64_t)(part * (double)self->rows.size), self->rows.size};
}

// ---- Parsing

// Steps down to a member of a struct. It is false if a struct on the way is null.
static bool descend(wp_arrow_value *value, const wp_arrow_type *goal)
{
    while (value->type != goal) {
        const wp_arrow_type *next = goal;
        while (next->parent != value->type) {
            next = next->parent;
        }
        if (wp_arrow_is_null(value->array, value->index)) {
            return false;
        }
        *value = wp_arrow_member(*value, (size_t)(next - value->type->children));
    }
    return true;
}

static bool check_nesting(const wp_selection *selection, size_t index, const wp_arrow_type *type,
                          wp_error *error)
{
    if (selection->allows_nested || wp_arrow_cell_kind(type) != WP_CELL_NESTED) {
        return true;
    }
    if (type->kind == WP_ARROW_STRUCT) {
        return wp_fail(error, WP_ERROR_DATA,
                       "expected a string or a number, found a struct; name a field in it as a.b");
    }
    return (selection->first_list != 0 && index >= selection->first_list) ||
           wp_fail(error, WP_ERROR_DATA, "expected a string or a number, found a list");
}

static bool parse_row(const wp_table *table, const wp_selection *selection, arrow_batch *range,
                      size_t row, wp_cell *cells, wp_error *error)
{
    const arrow_table *self = table->state;
    for (size_t i = 0; i < selection->count; i++) {
        size_t column = selection->columns[i];
        if (column == WP_NO_COLUMN) {
            continue;
        }
        const wp_arrow_type *type = self->columns[column].type;
        wp_arrow_value value =
            value_at(self, &range->shared->array, host_column(self, type), range->first + row);
        if (!check_nesting(selection, i, type, error) ||
            (descend(&value, type) &&
             !wp_arrow_read_cell(value, &range->spelled, &cells[i], error))) {
            wp_text name = table->names[column];
            return wp_fail_at(error, "%s, row %zu, column \"%.*s\"", table->name,
                              range->first_line + row, wp_quoted_length(name), name.data);
        }
    }
    return true;
}

static bool parse_rows(const wp_table *table, const wp_selection *selection, wp_table_batch *batch,
                       wp_error *error)
{
    arrow_batch *range = batch->state;
    range->spelled.length = 0;
    for (size_t row = 0; row < range->count; row++) {
        wp_cell *cells = wp_table_add_row(batch, selection->count, range->first_line + row, error);
        if (cells == NULL || !parse_row(table, selection, range, row, cells, error)) {
            batch->row_count = 0;
            return false;
        }
    }
    for (size_t i = 0, at = 0; i < range->count * selection->count; i++) {
        wp_text *text = &batch->cells[i].text;
        if (text->data == NULL) {
            text->data = range->spelled.data + at;
            at += text->length;
        }
    }
    return true;
}

// ---- Ending

static void rewind_arrow(void *state)
{
    arrow_table *self = state;
    let_go(&self->current);
    if (self->rows.stream.release != NULL) {
        self->rows.stream.release(&self->rows.stream);
    }
    wp_buffer_free(&self->rows.class_names);
    self->rows = (wp_arrow_rows){0};
    self->rows_read = 0;
    self->bytes_read = 0;
}

static void free_batch(void *state)
{
    arrow_batch *range = state;
    let_go(&range->shared);
    wp_buffer_free(&range->spelled);
}

static void close_arrow(void *state)
{
    arrow_table *self = state;
    wp_arrow_type_free(&self->root);
    if (self->schema.release != NULL) {
        self->schema.release(&self->schema);
    }
    free(self->columns);
    free(self->wanted);
    free(self->positions);
    wp_buffer_free(&self->copy_path);
    wp_scratch_free(self->copy);
}

const wp_table_format wp_arrow_format = {
    .state_size = sizeof(arrow_table),
    .batch_size = sizeof(arrow_batch),
    .open = open_arrow,
    .find_column = find_member,
    .use_column = use_column,
    .type_of_column = type_of_column,
    .status = status_of,
    .read = read_rows,
    .parse = parse_rows,
    .rewind = rewind_arrow,
    .free_batch = free_batch,
    .close = close_arrow,
};
