// Arrow tables. The input's bytes choose the types, the values, the nulls and each array's offset,
// and every cell must be read as the value that was put in.
//
// Switches: c names the classes of signed columns, and d damages some values, which may then be
// refused. Each buffer has its exact size, so that a sanitizer sees a read past it.
#include "fuzz.h"

#include "base/valid_utf8.h"
#include "input/table.h"
#include "storage/arrow_host.h"

#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

// NOLINTBEGIN(misc-no-recursion): types nest, to at most MAX_DEPTH.
enum { MAX_DEPTH = 3, MAX_CHILDREN = 3, MAX_BUFFERS = 5, MAX_SELECTED = 4 };

static const char *const NAMES[MAX_CHILDREN] = {"a", "b", "c"};
static const char *const TEXTS[] = {
    "", "x", "Zoë", "twelve bytes", "thirteen byte", "山水山水山水"};
static const char CLASS_NAMES[] = "{\"a\": [\"0\", \"1\", \"2\"], \"b\": [\"0\", \"1\", \"2\"],"
                                  " \"c\": [\"0\", \"1\", \"2\"]}";

// An array with its type, and what it holds.
typedef struct node {
    struct ArrowSchema schema;
    struct ArrowArray array;
    wp_buffer buffers[MAX_BUFFERS];
    const void *addresses[MAX_BUFFERS];
    struct node *children[MAX_CHILDREN]; // Or the dictionary.
    struct ArrowSchema *child_schemas[MAX_CHILDREN];
    struct ArrowArray *child_arrays[MAX_CHILDREN];
    size_t slots;       // The array's offset and its length together.
    wp_buffer *spelled; // For each slot, its value as JSON.
} node;

typedef struct generator {
    wp_text bytes;
    bool damages;
    bool is_damaged;
} generator;

// A number below `count`. It is 0 once the bytes run out.
static size_t draw(generator *self, size_t count)
{
    if (self->bytes.length == 0) {
        return 0;
    }
    size_t byte = (uint8_t)self->bytes.data[0];
    self->bytes = wp_text_slice(self->bytes, 1, self->bytes.length);
    return byte % count;
}

// Mostly the value itself.
static int64_t damage(generator *self, int64_t value)
{
    static const int64_t wrong[] = {-1, 0, 1, 100, INT32_MAX, INT32_MIN, INT64_MAX, INT64_MIN};
    if (!self->damages || draw(self, 32) != 1) {
        return value;
    }
    self->is_damaged = true;
    return wrong[draw(self, WP_COUNT_OF(wrong))];
}

static void append(wp_buffer *buffer, const void *data, size_t size)
{
    wp_error error;
    REQUIRE(wp_buffer_append(buffer, data, size, &error));
}

static void append_integer(wp_buffer *buffer, int64_t value, size_t size)
{
    append(buffer, &value, size);
}

WP_PRINTF(2) static void spell(wp_buffer *out, const char *format, ...)
{
    char text[64];
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    append(out, text, (size_t)length);
}

static const wp_buffer *value_of(const node *self, size_t index)
{
    return &self->spelled[(size_t)self->array.offset + index];
}

static void spell_as(wp_buffer *out, const node *child, size_t index)
{
    append(out, value_of(child, index)->data, value_of(child, index)->length);
}

// ---- Building arrays

// What a node inherits.
typedef struct setting {
    size_t depth;
    bool has_classes;
} setting;

static node *build(generator *dice, size_t length, setting within);

static void add_child(node *self, node *child)
{
    size_t index = (size_t)self->array.n_children++;
    self->schema.n_children++;
    child->schema.name = NAMES[index];
    self->children[index] = child;
    self->child_schemas[index] = &child->schema;
    self->child_arrays[index] = &child->array;
}

static size_t size_of_integer(const char *format)
{
    static const char formats[] = "cCsSiIlL";
    return (size_t)1 << (strchr(formats, format[0]) - formats) / 2;
}

static void fill_nulls(generator *dice, node *self, setting within)
{
    (void)dice;
    (void)within;
    for (size_t i = 0; i < self->slots; i++) {
        spell(&self->spelled[i], "null");
    }
}

static void fill_booleans(generator *dice, node *self, setting within)
{
    (void)within;
    for (size_t i = 0, bits = 0; i < self->slots; i++) {
        if (i % 8 == 0) {
            bits = draw(dice, 256);
            append_integer(&self->buffers[1], (int64_t)bits, 1);
        }
        spell(&self->spelled[i], "%s", bits >> i % 8 & 1 ? "true" : "false");
    }
}

static void fill_integers(generator *dice, node *self, setting within)
{
    size_t size = size_of_integer(self->schema.format);
    bool is_signed = self->schema.format[0] >= 'a';
    for (size_t i = 0; i < self->slots; i++) {
        if (is_signed && within.has_classes) {
            int64_t class = (int64_t)draw(dice, 4) - 1;
            append_integer(&self->buffers[1], damage(dice, class), size);
            spell(&self->spelled[i], class < 0 ? "null" : "\"%" PRId64 "\"", class);
            continue;
        }
        int64_t scale = (int64_t)1 << 8 * (size - 1);
        int64_t high = (int64_t)draw(dice, 256);
        int64_t low = size > 1 ? (int64_t)draw(dice, 256) : 0;
        uint64_t bits = (uint64_t)high * (uint64_t)scale + (uint64_t)low;
        append(&self->buffers[1], &bits, size);
        if (is_signed && high >= 128) {
            spell(&self->spelled[i], "%" PRId64, (high - 256) * scale + low);
        } else {
            spell(&self->spelled[i], "%" PRIu64, bits);
        }
    }
}

static void fill_floats(generator *dice, node *self, setting within)
{
    (void)within;
    for (size_t i = 0; i < self->slots; i++) {
        size_t whole = draw(dice, 8);
        double wide = damage(dice, 2) != 2 ? INFINITY : whole == 1 ? NAN : (double)whole + 0.5;
        float narrow = (float)wide;
        if (self->schema.format[0] == 'f') {
            append(&self->buffers[1], &narrow, sizeof narrow);
        } else {
            append(&self->buffers[1], &wide, sizeof wide);
        }
        spell(&self->spelled[i], whole == 1 ? "null" : "%zu.5", whole);
    }
}

static wp_text draw_text(generator *dice, wp_buffer *spelled)
{
    const char *text = TEXTS[draw(dice, WP_COUNT_OF(TEXTS))];
    spell(spelled, "\"%s\"", text);
    return wp_text_of(damage(dice, 2) != 2 ? "\xC3" : text);
}

// The last offset is the only word on the size of the data, so it is never damaged.
static void fill_texts(generator *dice, node *self, setting within)
{
    (void)within;
    size_t size = self->schema.format[0] >= 'a' ? sizeof(int32_t) : sizeof(int64_t);
    for (size_t i = 0; i < self->slots; i++) {
        append_integer(&self->buffers[1], damage(dice, (int64_t)self->buffers[2].length), size);
        wp_text text = draw_text(dice, &self->spelled[i]);
        append(&self->buffers[2], text.data, text.length);
    }
    append_integer(&self->buffers[1], (int64_t)self->buffers[2].length, size);
}

static void fill_views(generator *dice, node *self, setting within)
{
    (void)within;
    wp_buffer *views = &self->buffers[1];
    for (size_t i = 0; i < self->slots; i++) {
        wp_text text = draw_text(dice, &self->spelled[i]);
        char inside[12] = "";
        memcpy(inside, text.data, wp_min(text.length, sizeof inside));
        append_integer(views, damage(dice, (int64_t)text.length), sizeof(int32_t));
        if (text.length <= sizeof inside) {
            append(views, inside, sizeof inside);
            continue;
        }
        size_t which = draw(dice, 2);
        wp_buffer *data = &self->buffers[2 + which];
        append(views, inside, sizeof(int32_t));
        append_integer(views, damage(dice, (int64_t)which), sizeof(int32_t));
        append_integer(views, damage(dice, (int64_t)data->length), sizeof(int32_t));
        append(data, text.data, text.length);
    }
    append_integer(&self->buffers[4], (int64_t)self->buffers[2].length, sizeof(int64_t));
    append_integer(&self->buffers[4], (int64_t)self->buffers[3].length, sizeof(int64_t));
}

static void fill_dictionary(generator *dice, node *self, setting within)
{
    size_t entries = 1 + draw(dice, 4);
    node *dictionary = self->children[0] = build(dice, entries, (setting){within.depth, false});
    self->schema.dictionary = &dictionary->schema;
    self->array.dictionary = &dictionary->array;
    for (size_t i = 0; i < self->slots; i++) {
        size_t entry = draw(dice, entries);
        append_integer(&self->buffers[1], damage(dice, (int64_t)entry),
                       size_of_integer(self->schema.format));
        spell_as(&self->spelled[i], dictionary, entry);
    }
}

static void fill_lists(generator *dice, node *self, setting within)
{
    const char *format = self->schema.format;
    bool is_fixed = format[1] == 'w';
    size_t *starts = calloc(self->slots + 1, sizeof *starts);
    REQUIRE(starts != NULL);
    starts[0] = is_fixed ? 0 : draw(dice, 3);
    for (size_t i = 0; i < self->slots; i++) {
        starts[i + 1] = starts[i] + (is_fixed ? (size_t)(format[3] - '0') : draw(dice, 4));
    }
    add_child(self, build(dice, starts[self->slots], within));
    for (size_t i = 0; !is_fixed && i <= self->slots; i++) {
        append_integer(&self->buffers[1], damage(dice, (int64_t)starts[i]),
                       format[1] == 'l' ? sizeof(int32_t) : sizeof(int64_t));
    }
    for (size_t i = 0; i < self->slots; i++) {
        spell(&self->spelled[i], "[");
        for (size_t item = starts[i]; item < starts[i + 1]; item++) {
            spell(&self->spelled[i], "%s", item > starts[i] ? "," : "");
            spell_as(&self->spelled[i], self->children[0], item);
        }
        spell(&self->spelled[i], "]");
    }
    free(starts);
}

// Only the table's own columns have classes.
static void fill_structs(generator *dice, node *self, setting within)
{
    bool is_table = within.depth == 0;
    within.has_classes &= is_table;
    size_t count = is_table ? MAX_CHILDREN : draw(dice, MAX_CHILDREN + 1);
    for (size_t i = 0; i < count; i++) {
        add_child(self, build(dice, self->slots + draw(dice, 2), within));
    }
    for (size_t i = 0; i < self->slots; i++) {
        spell(&self->spelled[i], "{");
        for (size_t child = 0; child < count; child++) {
            spell(&self->spelled[i], "%s\"%s\":", child > 0 ? "," : "", NAMES[child]);
            spell_as(&self->spelled[i], self->children[child], i);
        }
        spell(&self->spelled[i], "}");
    }
}

typedef struct layout {
    const char *format;
    int64_t buffer_count;
    void (*fill)(generator *dice, node *self, setting within);
} layout;

// Those from FIRST_NESTED on have children.
enum { FIRST_NESTED = 18 };
static const layout LAYOUTS[] = {
    {"u", 3, fill_texts},      {"U", 3, fill_texts},      {"z", 3, fill_texts},
    {"Z", 3, fill_texts},      {"vu", 5, fill_views},     {"vz", 5, fill_views},
    {"n", 0, fill_nulls},      {"b", 2, fill_booleans},   {"c", 2, fill_integers},
    {"C", 2, fill_integers},   {"s", 2, fill_integers},   {"S", 2, fill_integers},
    {"i", 2, fill_integers},   {"I", 2, fill_integers},   {"l", 2, fill_integers},
    {"L", 2, fill_integers},   {"f", 2, fill_floats},     {"g", 2, fill_floats},
    {"c", 2, fill_dictionary}, {"S", 2, fill_dictionary}, {"i", 2, fill_dictionary},
    {"L", 2, fill_dictionary}, {"+l", 2, fill_lists},     {"+L", 2, fill_lists},
    {"+w:0", 1, fill_lists},   {"+w:2", 1, fill_lists},   {"+s", 1, fill_structs},
    {"+s", 1, fill_structs},
};

static void add_nulls(generator *dice, node *self)
{
    self->array.null_count = -1;
    for (size_t i = 0, bits = 0; i < self->slots; i++) {
        if (i % 8 == 0) {
            bits = ~draw(dice, 256) & 0xFF;
            append_integer(&self->buffers[0], (int64_t)bits, 1);
        }
        if (!(bits >> i % 8 & 1)) {
            self->spelled[i].length = 0;
            spell(&self->spelled[i], "null");
        }
    }
}

static node *build_as(const layout *type, generator *dice, size_t length, setting within)
{
    node *self = calloc(1, sizeof *self);
    REQUIRE(self != NULL);
    size_t offset = draw(dice, 4) * 3;
    self->slots = offset + length;
    self->spelled = calloc(self->slots + 1, sizeof *self->spelled);
    REQUIRE(self->spelled != NULL);
    self->schema = (struct ArrowSchema){.format = type->format, .children = self->child_schemas};
    self->array = (struct ArrowArray){
        .length = (int64_t)length,
        .offset = (int64_t)offset,
        .n_buffers = type->buffer_count,
        .buffers = type->buffer_count > 0 ? self->addresses : NULL,
        .children = self->child_arrays,
    };
    type->fill(dice, self, within);
    if (within.depth > 0 && draw(dice, 2) == 1) {
        add_nulls(dice, self);
    }
    for (size_t i = 0; i < MAX_BUFFERS; i++) {
        wp_buffer exact = fuzz_copy(wp_buffer_text(&self->buffers[i]));
        wp_buffer_free(&self->buffers[i]);
        self->buffers[i] = exact;
        self->addresses[i] = exact.length > 0 && damage(dice, 2) == 2 ? exact.data : NULL;
    }
    return self;
}

static node *build(generator *dice, size_t length, setting within)
{
    within.depth++;
    size_t choices = within.depth <= MAX_DEPTH ? WP_COUNT_OF(LAYOUTS) : FIRST_NESTED;
    node *self = build_as(&LAYOUTS[draw(dice, choices)], dice, length, within);
    // Too short for its parent. An array of texts would then take another offset for its last.
    if (self->array.n_buffers != 3 && length > 0 && damage(dice, 2) != 2) {
        self->array.length--;
    }
    return self;
}

static void free_node(node *self)
{
    for (size_t i = 0; i < MAX_CHILDREN && self->children[i] != NULL; i++) {
        free_node(self->children[i]);
    }
    for (size_t i = 0; i < MAX_BUFFERS; i++) {
        wp_buffer_free(&self->buffers[i]);
    }
    for (size_t i = 0; i < self->slots; i++) {
        wp_buffer_free(&self->spelled[i]);
    }
    free(self->spelled);
    free(self);
}

// ---- The host. It lends the wanted columns, in slices of a few rows. All that it hands out is an
// allocation, so that a sanitizer sees one that is not released, or is used afterwards.

typedef struct host {
    wp_arrow_host host;
    const node *table;
    size_t slice_rows;
    bool has_classes;
} host;

typedef struct projection {
    const host *owner;
    int64_t count;
    struct ArrowSchema *schemas[MAX_CHILDREN];
    struct ArrowArray *arrays[MAX_CHILDREN];
    int64_t rows_given;
} projection;

static projection *copy_of(const projection *given)
{
    projection *copy = malloc(sizeof *copy);
    REQUIRE(copy != NULL);
    *copy = *given;
    return copy;
}

static void release_schema(struct ArrowSchema *schema)
{
    free(schema->private_data);
    schema->release = NULL;
}

static void release_array(struct ArrowArray *array)
{
    free(array->private_data);
    array->release = NULL;
}

static void release_stream(struct ArrowArrayStream *stream)
{
    free(stream->private_data);
    stream->release = NULL;
}

static int get_schema(struct ArrowArrayStream *stream, struct ArrowSchema *out)
{
    projection *held = copy_of(stream->private_data);
    *out = (struct ArrowSchema){.format = "+s",
                                .n_children = held->count,
                                .children = held->schemas,
                                .release = release_schema,
                                .private_data = held};
    return 0;
}

static int get_next(struct ArrowArrayStream *stream, struct ArrowArray *out)
{
    projection *self = stream->private_data;
    *out = self->owner->table->array;
    if (self->rows_given < out->length) {
        projection *held = copy_of(self);
        out->offset += self->rows_given;
        out->length =
            (int64_t)wp_min((size_t)(out->length - self->rows_given), self->owner->slice_rows);
        out->n_children = held->count;
        out->children = held->arrays;
        out->release = release_array;
        out->private_data = held;
        self->rows_given += out->length;
    }
    return 0;
}

static bool lend_table(const wp_arrow_host *base, const wp_arrow_request *request,
                       wp_arrow_rows *rows, wp_error *error)
{
    const host *self = (const host *)base;
    projection columns = {.owner = self};
    for (size_t i = 0; i < MAX_CHILDREN; i++) {
        if (request->wanted == NULL || request->wanted[i]) {
            columns.schemas[columns.count] = self->table->child_schemas[i];
            columns.arrays[columns.count++] = self->table->child_arrays[i];
        }
    }
    rows->stream = (struct ArrowArrayStream){get_schema, get_next, .release = release_stream,
                                             .private_data = copy_of(&columns)};
    return wp_buffer_printf(&rows->class_names, error, "%s",
                            self->has_classes ? CLASS_NAMES : "{}");
}

// ---- Reading

// The way from the table down through its structs to a selected column.
typedef struct path {
    char name[2 * MAX_DEPTH + 2];
    size_t steps[MAX_DEPTH + 1];
    size_t length;
} path;

static path draw_path(generator *dice, const node *from)
{
    path way = {0};
    do {
        size_t child = way.steps[way.length] = draw(dice, (size_t)from->array.n_children);
        way.name[2 * way.length] = NAMES[child][0];
        way.name[2 * way.length++ + 1] = '.';
        from = from->children[child];
    } while (strcmp(from->schema.format, "+s") == 0 && from->array.n_children > 0 &&
             draw(dice, 2) == 1);
    way.name[2 * way.length - 1] = '\0';
    return way;
}

static void check_cell(wp_cell cell, const node *from, size_t index, const path *way)
{
    for (size_t i = 0;
         i < way->length && !wp_text_is(wp_buffer_text(value_of(from, index)), "null"); i++) {
        index += (size_t)from->array.offset;
        from = from->children[way->steps[i]];
    }
    wp_text expected = wp_buffer_text(value_of(from, index));
    if (wp_text_is(expected, "null")) {
        REQUIRE(cell.kind <= WP_CELL_NULL && cell.text.length == 0);
    } else if (expected.data[0] == '"') {
        REQUIRE(cell.kind == WP_CELL_TEXT);
        REQUIRE(wp_text_equal(cell.text, wp_text_slice(expected, 1, expected.length - 1)));
    } else {
        REQUIRE(cell.kind == (strchr("[{", expected.data[0]) != NULL   ? WP_CELL_NESTED
                              : strchr("tf", expected.data[0]) != NULL ? WP_CELL_BOOLEAN
                                                                       : WP_CELL_NUMBER));
        REQUIRE(wp_text_equal(cell.text, expected));
    }
}

// A batch is parsed only after the next one is read, as on several threads.
static void check_pass(generator *dice, wp_table *table, const wp_selection *selection,
                       const node *given, const path *ways)
{
    wp_table_batch batches[2] = {0};
    wp_error error;
    size_t rows = 0;
    bool ended = false;
    bool ok = wp_table_read(table, draw(dice, 256), &batches[0], &ended, &error);
    for (size_t turn = 0, is_last = 0; ok && !is_last; turn ^= 1) {
        wp_table_batch *batch = &batches[turn];
        is_last = ended;
        ok = (ended || wp_table_read(table, draw(dice, 256), &batches[!turn], &ended, &error)) &&
             wp_table_parse(table, selection, batch, &error);
        for (size_t row = 0; ok && row < batch->row_count; row++, rows++) {
            REQUIRE(batch->lines[row] == rows + 1);
            for (size_t i = 0; i < selection->count; i++) {
                wp_cell cell = batch->cells[row * selection->count + i];
                REQUIRE(wp_utf8_valid_length(cell.text) == cell.text.length);
                if (!dice->is_damaged) {
                    check_cell(cell, given, rows, &ways[i]);
                }
            }
        }
    }
    REQUIRE(ok ? rows == (size_t)given->array.length : dice->is_damaged);
    if (!ok) {
        fuzz_require_clear(&error);
    }
    wp_table_rewind(table);
    wp_table_batch_free(&batches[0]);
    wp_table_batch_free(&batches[1]);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fuzz_input input = fuzz_read_input(data, size);
    generator dice = {input.body, .damages = fuzz_has_switch(&input, 'd')};
    host lender = {.host.read = lend_table,
                   .slice_rows = 1 + draw(&dice, 12),
                   .has_classes = fuzz_has_switch(&input, 'c')};
    node *given = build_as(&(layout){"+s", 1, fill_structs}, &dice, draw(&dice, 12),
                           (setting){0, lender.has_classes});
    lender.table = given;

    wp_storage *storage = NULL;
    wp_table table = {0};
    wp_error error;
    REQUIRE(wp_strings_add(&lender.host.tables, wp_text_of("<table>"), &error) &&
            wp_storage_new(&storage, &error));
    wp_storage_set_arrow_host(storage, &lender.host);
    REQUIRE(wp_table_open(&table, storage, "<table>", &(wp_table_options){0}, &error));

    path ways[MAX_SELECTED];
    size_t columns[MAX_SELECTED];
    wp_selection selection = {columns, MAX_SELECTED - draw(&dice, MAX_SELECTED),
                              .allows_nested = true};
    for (size_t i = 0; i < selection.count; i++) {
        ways[i] = draw_path(&dice, given);
        REQUIRE(wp_table_select(&table, wp_text_of(ways[i].name), true, &columns[i], &error));
    }
    check_pass(&dice, &table, &selection, given, ways);
    check_pass(&dice, &table, &selection, given, ways);

    wp_table_close(&table);
    wp_storage_free(storage);
    wp_strings_free(&lender.host.tables);
    free_node(given);
    return 0;
}
// NOLINTEND(misc-no-recursion)
