#include "input/conll.h"

#include "base/bytes.h"
#include "base/text.h"
#include "input/blocks.h"
#include "input/conll_layout.h"

#include <stdlib.h>

typedef struct conll_table {
    wp_conll_layout layout;
    wp_block_reader reader;
} conll_table;

typedef struct field_list {
    wp_text *items;
    size_t capacity;
} field_list;

typedef struct conll_batch {
    wp_block block;
    field_list *fields; // For each selected column, one for each word.
    size_t list_count;
    size_t list_capacity;
    size_t *lines; // Of each word.
    size_t word_count;
    size_t word_capacity;
    size_t *ends; // The word count after each row.
    size_t end_capacity;
} conll_batch;

static const wp_conll_layout *layout_of(const wp_table *table)
{
    return &((const conll_table *)table->state)->layout;
}

size_t wp_conll_likelier_tags(const wp_table *table)
{
    return layout_of(table)->likelier_tags;
}

static bool open_table(wp_table *table, wp_error *error)
{
    conll_table *self = table->state;
    char *bytes = malloc(WP_TABLE_SAMPLE_SIZE);
    size_t length = 0;
    bool ok = (bytes != NULL || wp_fail_memory(error)) &&
              wp_source_fill(table->text, bytes, WP_TABLE_SAMPLE_SIZE, &length, error) &&
              wp_conll_find_layout(table, (wp_text){bytes, length}, &self->layout, error);
    free(bytes);
    return ok;
}

// ---- Reading

static size_t cut_after_sentence(const void *context, wp_text text)
{
    for (size_t end = wp_cut_after_line(context, text); end > 0;) {
        size_t start = wp_cut_after_line(context, wp_text_slice(text, 0, end - 1));
        wp_text line = wp_text_slice(text, start, end);
        if (wp_conll_take_line(&line).length == 0) {
            return end;
        }
        end = start;
    }
    return 0;
}

static bool read_batch(wp_table *table, size_t size, wp_table_batch *batch, bool *ended,
                       wp_error *error)
{
    wp_block_reader *reader = &((conll_table *)table->state)->reader;
    reader->source = table->text;
    reader->size = size;
    reader->cut = cut_after_sentence;
    reader->limited = true;
    bool ok = wp_block_read(reader, &((conll_batch *)batch->state)->block, error);
    *ended = reader->ended;
    return ok;
}

// ---- Parsing

typedef struct parser {
    const wp_table *table;
    const wp_selection *selection;
    wp_table_batch *batch;
    wp_cell *cells; // Of the open sentence. NULL between sentences.
    wp_text id;
    size_t line;
    // The fields of the latest words, and after each word's its sentence's id. Storing straight to
    // the lists would load their pointers for every line.
    wp_text pending[4 * WP_CONLL_MOST_FIELDS];
    size_t pending_words;
} parser;

// With room for a word on each line, adding one cannot fail.
static bool start_lists(conll_batch *words, size_t list_count, wp_error *error)
{
    const wp_buffer *text = &words->block.text;
    size_t most = 1 + wp_count_bytes(text->data, text->length, 0xFF, '\n');
    bool ok = WP_RESERVE(words->lines, words->word_capacity, most, error) &&
              WP_RESERVE(words->fields, words->list_capacity, list_count, error);
    for (; ok && words->list_count < list_count; words->list_count++) {
        words->fields[words->list_count] = (field_list){0};
    }
    for (size_t i = 0; ok && i < list_count; i++) {
        ok = WP_RESERVE(words->fields[i].items, words->fields[i].capacity, most, error);
    }
    words->word_count = 0;
    return ok;
}

static bool start_sentence(parser *self, wp_error *error)
{
    conll_batch *words = self->batch->state;
    self->cells = wp_table_add_row(self->batch, self->selection->count, self->line, error);
    return self->cells != NULL &&
           WP_RESERVE(words->ends, words->end_capacity, self->batch->row_count, error);
}

static void end_sentence(parser *self)
{
    conll_batch *words = self->batch->state;
    if (self->cells != NULL) {
        words->ends[self->batch->row_count - 1] = words->word_count + self->pending_words;
    }
    self->cells = NULL;
    self->id = wp_text_of("");
}

static size_t pending_width(const wp_conll_layout *layout)
{
    return layout->field_count + 1;
}

static void list_pending_words(parser *self)
{
    conll_batch *words = self->batch->state;
    size_t width = pending_width(layout_of(self->table));
    size_t count = self->pending_words;
    for (size_t i = 0; i < self->selection->count; i++) {
        size_t column = self->selection->columns[i];
        if (column == WP_NO_COLUMN) {
            continue;
        }
        wp_text *items = words->fields[i].items + words->word_count;
#pragma GCC unroll 4
        for (size_t word = 0; word < count; word++) {
            items[word] = self->pending[word * width + column];
        }
    }
    words->word_count += count;
    self->pending_words = 0;
}

// Where the next line's fields go. There is room for the most that a line can have, and the id.
static wp_text *next_fields(parser *self)
{
    size_t width = pending_width(layout_of(self->table));
    if (self->pending_words * width + WP_CONLL_MOST_FIELDS >= WP_COUNT_OF(self->pending)) {
        list_pending_words(self);
    }
    return self->pending + self->pending_words * width;
}

static bool is_word(const wp_conll_layout *layout, wp_text first_field)
{
    return !layout->is_numbered || !wp_conll_numbers_no_word(first_field);
}

// A cell holds the field of its sentence's first word.
static void fill_cells(wp_table_batch *batch, const wp_selection *selection)
{
    for (size_t row = 0; row < batch->row_count; row++) {
        for (size_t i = 0; i < selection->count; i++) {
            wp_cell *cell = &batch->cells[row * selection->count + i];
            wp_conll_fields fields = wp_conll_fields_of(batch, row, i);
            if (cell->kind == WP_CELL_ABSENT && fields.count > 0 &&
                selection->columns[i] != WP_NO_COLUMN) {
                *cell = (wp_cell){WP_CELL_TEXT, fields.items[0]};
            }
        }
    }
}

static bool refuse_line(parser *self, size_t count, size_t expected, wp_error *error)
{
    if (self->table->options.bad_rows != WP_BAD_ROWS_SKIP) {
        return wp_fail(error, WP_ERROR_DATA,
                       "%s, line %zu: this line has %zu column%s, but most have %zu; "
                       "--bad_rows=skip leaves such sentences out",
                       self->table->name, self->line, count, wp_plural(count), expected);
    }
    if (self->cells[0].kind != WP_CELL_RAGGED) {
        self->batch->lines[self->batch->row_count - 1] = self->line; // For the report.
    }
    for (size_t i = 0; i < self->selection->count; i++) {
        self->cells[i].kind = WP_CELL_RAGGED;
    }
    return true;
}

// As in "# sent_id = 7", with or without the spaces.
static void read_comment(parser *self, wp_text line)
{
    const char *equals = memchr(line.data, '=', line.length);
    size_t at = equals != NULL ? (size_t)(equals - line.data) : 0;
    if (at > 0 && wp_text_is(wp_text_strip(wp_text_slice(line, 1, at)), "sent_id")) {
        self->id = wp_text_strip(wp_text_slice(line, at + 1, line.length));
    }
}

static bool parse_line(parser *self, wp_text line, wp_error *error)
{
    const wp_conll_layout *layout = layout_of(self->table);
    if (wp_conll_ends_sentence(line)) {
        end_sentence(self);
        return true;
    }
    if (self->line == layout->title_line) {
        self->batch->title_rows++;
        return true;
    }
    if (wp_conll_is_comment(layout, line, self->cells == NULL)) {
        read_comment(self, line);
        return true;
    }
    if (self->cells == NULL && !start_sentence(self, error)) {
        return false;
    }
    wp_text *fields = next_fields(self);
    size_t count = wp_conll_split(line, layout->has_tabs, fields);
    if (count != layout->field_count) {
        return refuse_line(self, count, layout->field_count, error);
    }
    conll_batch *words = self->batch->state;
    fields[count] = self->id;
    words->lines[words->word_count + self->pending_words] = self->line;
    self->pending_words += is_word(layout, fields[0]);
    return true;
}

// Finds each space and control character in turn, from a bit mask of 64 bytes.
typedef struct blank_finder {
    const char *block;
    const char *end;
    uint64_t bits; // Those of the block that are still to come.
} blank_finder;

enum { BLANK_BLOCK = 64 };

// There are none in a block that the end cuts short.
static inline bool load_blanks(blank_finder *self)
{
    if (self->end - self->block < BLANK_BLOCK) {
        return false;
    }
    for (size_t at = 0; at < BLANK_BLOCK; at += WP_LANES) {
        self->bits |= (uint64_t)wp_lane_bits(wp_bytes_at(self->block + at) <= ' ') << at;
    }
    return true;
}

// NULL near the end of the text.
static inline const char *next_blank(blank_finder *self)
{
    while (self->bits == 0) {
        self->block += BLANK_BLOCK;
        if (!load_blanks(self)) {
            return NULL;
        }
    }
    const char *blank = self->block + __builtin_ctzll(self->bits);
    self->bits &= self->bits - 1;
    return blank;
}

// Splits a line that has one separator between its fields, and no other blank. Returns the start
// of the next, or NULL for any other line.
static inline const char *split_plain_line(blank_finder *blanks, const char *start, size_t count,
                                           char separator, wp_text *fields)
{
    for (size_t i = 1; i < count; i++) {
        const char *end = next_blank(blanks);
        if (end == NULL || end == start || *end != separator) {
            return NULL;
        }
        *fields++ = (wp_text){start, (size_t)(end - start)};
        start = end + 1;
    }
    const char *end = next_blank(blanks);
    if (end == NULL || end == start) {
        return NULL;
    }
    *fields = (wp_text){start, (size_t)(end - start)};
    if (*end == '\r' && next_blank(blanks) == end + 1) {
        end++;
    }
    return *end == '\n' ? end + 1 : NULL;
}

// Whether a line inside a sentence may be a comment or -DOCSTART-, or start with a BOM.
static inline bool may_be_no_word(const wp_conll_layout *layout, const char *line)
{
    return line[0] == '\xEF' || (line[0] == '#' && layout->is_numbered) ||
           (line[0] == '-' && line[1] == 'D');
}

// Nearly every line is a plain one inside a sentence. This takes as many as there are, as
// parse_line would, and returns the rest.
static inline __attribute__((always_inline)) wp_text
take_plain_lines(parser *self, wp_conll_layout layout, wp_text rest)
{
    char separator = layout.has_tabs ? '\t' : ' ';
    size_t width = pending_width(&layout);
    wp_text *fields = next_fields(self);
    const wp_text *last = self->pending + WP_COUNT_OF(self->pending) - width;
    conll_batch *words = self->batch->state;
    size_t *lines = words->lines + words->word_count;
    size_t count = self->pending_words;
    size_t number = self->line;
    const char *line = rest.data;
    blank_finder blanks = {rest.data, .end = rest.data + rest.length};
    for (bool has_block = load_blanks(&blanks); has_block && fields <= last; number++) {
        const char *next = split_plain_line(&blanks, line, layout.field_count, separator, fields);
        if (next == NULL || may_be_no_word(&layout, line)) {
            break;
        }
        if (is_word(&layout, fields[0])) {
            fields[layout.field_count] = self->id;
            fields += width;
            lines[count++] = number;
        }
        line = next;
    }
    self->pending_words = count;
    self->line = number;
    return wp_text_slice(rest, (size_t)(line - rest.data), rest.length);
}

// A word and its tag are the commonest layout, and get a loop of their own.
static wp_text go_on_with_sentence(parser *self, wp_text rest)
{
    const wp_conll_layout *layout = layout_of(self->table);
    return layout->field_count == 2 && !layout->is_numbered
               ? take_plain_lines(self, (wp_conll_layout){2, .has_tabs = layout->has_tabs}, rest)
               : take_plain_lines(self, *layout, rest);
}

static bool parse_batch(const wp_table *table, const wp_selection *selection, wp_table_batch *batch,
                        wp_error *error)
{
    conll_batch *words = batch->state;
    parser self = {table, selection, batch, .id = {"", 0}, .line = words->block.place.line};
    batch->title_rows = 0;
    bool ok = start_lists(words, selection->count, error);
    for (wp_text rest = wp_buffer_text(&words->block.text); ok && rest.length > 0;) {
        ok = parse_line(&self, wp_conll_take_line(&rest), error);
        self.line++;
        rest = ok && self.cells != NULL ? go_on_with_sentence(&self, rest) : rest;
    }
    if (ok) {
        end_sentence(&self);
        list_pending_words(&self);
        fill_cells(batch, selection);
    }
    return ok;
}

wp_conll_fields wp_conll_fields_of(const wp_table_batch *batch, size_t row, size_t cell)
{
    const conll_batch *words = batch->state;
    size_t start = row == 0 ? 0 : words->ends[row - 1];
    size_t count = words->ends[row] - start;
    return (wp_conll_fields){words->fields[cell].items + start, words->lines + start, count, start};
}

wp_conll_fields wp_conll_fields_of_batch(const wp_table_batch *batch, size_t cell)
{
    const conll_batch *words = batch->state;
    return (wp_conll_fields){words->fields[cell].items, words->lines, .count = words->word_count};
}

// ---- Skimming

typedef struct skimmer {
    wp_text text;
    char separator;
    bool (*is_known)(void *context, wp_text field);
    void *context;
} skimmer;

static bool ends_in_known(const skimmer *self, size_t end)
{
    const char *bytes = self->text.data;
    end -= end > 0 && bytes[end - 1] == '\r';
    size_t start = end;
    while (start > 0 && bytes[start - 1] != self->separator && bytes[start - 1] != '\n') {
        start--;
    }
    bool is_empty_line = start == end && (end == 0 || bytes[end - 1] == '\n');
    return is_empty_line || self->is_known(self->context, wp_text_slice(self->text, start, end));
}

// A bit for each LF of a block that does not follow the separator and O, as most do.
static uint64_t find_rare_ends(const char *block, char separator)
{
    uint64_t bits = 0;
    for (size_t at = 0; at < BLANK_BLOCK; at += WP_LANES) {
        wp_lanes follows_o = (wp_bytes_at(block + at - 2) == (uint8_t)separator) &
                             (wp_bytes_at(block + at - 1) == 'O');
        bits |= (uint64_t)wp_lane_bits((wp_bytes_at(block + at) == '\n') & ~follows_o) << at;
    }
    return bits;
}

bool wp_conll_has_only_known(const wp_table *table, const wp_table_batch *batch, size_t column,
                             bool (*is_known)(void *context, wp_text field), void *context)
{
    const wp_conll_layout *layout = layout_of(table);
    wp_text text = wp_buffer_text(&((const conll_batch *)batch->state)->block.text);
    skimmer self = {text, layout->has_tabs ? '\t' : ' ', is_known, context};
    bool ok = column == layout->field_count - 1;
    for (size_t at = 0; ok && at <= text.length;) {
        if (at < 2 || text.length - at < BLANK_BLOCK) {
            ok = (at < text.length && text.data[at] != '\n') || ends_in_known(&self, at);
            at++;
            continue;
        }
        for (uint64_t bits = find_rare_ends(text.data + at, self.separator); ok && bits != 0;
             bits &= bits - 1) {
            ok = ends_in_known(&self, at + (size_t)__builtin_ctzll(bits));
        }
        at += BLANK_BLOCK;
    }
    return ok;
}

// ---- The format

static void rewind_table(void *state)
{
    conll_table *self = state;
    wp_block_reader_free(&self->reader);
    self->reader = (wp_block_reader){0};
}

static void free_batch(void *state)
{
    conll_batch *words = state;
    wp_buffer_free(&words->block.text);
    for (size_t i = 0; i < words->list_count; i++) {
        free(words->fields[i].items);
    }
    free(words->fields);
    free(words->lines);
    free(words->ends);
}

const wp_table_format wp_conll_format = {
    .state_size = sizeof(conll_table),
    .batch_size = sizeof(conll_batch),
    .probe = wp_conll_probe,
    .open = open_table,
    .read = read_batch,
    .parse = parse_batch,
    .rewind = rewind_table,
    .free_batch = free_batch,
};
