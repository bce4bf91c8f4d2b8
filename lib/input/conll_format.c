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

wp_conll_roles wp_conll_roles_of(const wp_table *table)
{
    return layout_of(table)->roles;
}

bool wp_fail_counting_faults(size_t faults, size_t sentences, wp_error *error)
{
    enum { FEW_IS_ONE_IN = 20 };
    wp_error cause = *error;
    if (faults == 1 || faults * FEW_IS_ONE_IN <= sentences) {
        return wp_fail(error, cause.status, "%s; --bad_rows=skip leaves such sentences out",
                       cause.message);
    }
    return wp_fail(error, cause.status,
                   "%s; %zu of the %zu sentences around it are at fault too, so check the columns "
                   "and the flags",
                   cause.message, faults - 1, sentences - 1);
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

// The latest value of each column that groups the words. Start from zero.
typedef struct group {
    wp_text values[WP_CONLL_MOST_GROUPINGS];
} group;

// Takes a line's fields, and says whether they have a new value. An empty one says nothing.
static bool changes_group(const wp_conll_layout *layout, const wp_text *fields, size_t count,
                          group *latest)
{
    bool has_changed = false;
    for (size_t i = 0; i < layout->grouping_count && layout->groupings[i] < count; i++) {
        wp_text value =
            wp_text_strip(wp_conll_unquote(layout->dialect, fields[layout->groupings[i]]));
        if (value.length > 0) {
            has_changed |= latest->values[i].length > 0 && !wp_text_equal(value, latest->values[i]);
            latest->values[i] = value;
        }
    }
    return has_changed;
}

// Going up, a change of group shows at the last line with the earlier value. The cut is then above
// the line that gave the later one.
static size_t cut_after_sentence(const void *context, wp_text text)
{
    const wp_conll_layout *layout = context;
    group below = {0};
    size_t group_start = 0;
    for (size_t end = wp_cut_after_line(NULL, text), start = 0; end > 0; end = start) {
        start = wp_cut_after_line(NULL, wp_text_slice(text, 0, end - 1));
        wp_text rest = wp_text_slice(text, start, end);
        wp_text line = wp_conll_take_line(layout->dialect, &rest);
        if (layout->grouping_count == 0 && line.length == 0) {
            return end;
        }
        bool is_comment = layout->roles.words > 0 && wp_text_starts_with(line, wp_text_of("#"));
        if (layout->grouping_count > 0 && !is_comment) {
            wp_text fields[WP_CONLL_MOST_FIELDS];
            size_t count = wp_conll_split(layout->dialect, line, fields);
            group before = below;
            if (changes_group(layout, fields, count, &below)) {
                return group_start;
            }
            group_start = memcmp(&before, &below, sizeof below) != 0 ? start : group_start;
        }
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
    reader->context = layout_of(table);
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
    group group;
    size_t faults;  // Sentences with a ragged line,
    wp_error fault; // and the error for the first.
    // The first bytes of lines that may be no word: a BOM, a comment, -DOCSTART- or the header.
    bool needs_care[256];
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

static bool is_word(bool is_numbered, wp_text first_field)
{
    return !is_numbered || first_field.length < strlen("1-2") ||
           !wp_conll_numbers_no_word(first_field);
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

static void mark_ragged(parser *self, size_t count)
{
    if (self->faults == 0) {
        wp_error_set(&self->fault, WP_ERROR_DATA, 0,
                     "%s, line %zu: this line has %zu column%s, but most have %zu",
                     self->table->name, self->line, count, wp_plural(count),
                     layout_of(self->table)->field_count);
    }
    if (self->cells[0].kind != WP_CELL_RAGGED) {
        self->batch->lines[self->batch->row_count - 1] = self->line; // For the report.
        self->faults++;
    }
    for (size_t i = 0; i < self->selection->count; i++) {
        self->cells[i].kind = WP_CELL_RAGGED;
    }
}

// Where words come first, # is one like any other, as in a tweet.
static bool is_comment(const parser *self, wp_text line, const wp_text *fields, size_t count)
{
    const wp_conll_layout *layout = layout_of(self->table);
    if (!wp_text_starts_with(fields[0], wp_text_of("#")) || layout->roles.words > 0) {
        return wp_text_starts_with(fields[0], wp_text_of("#"));
    }
    if (self->cells != NULL) {
        return false;
    }
    bool has_equals = memchr(line.data, '=', line.length) != NULL;
    bool lacks_tag =
        count != layout->field_count ||
        (layout->has_entity_tags && !wp_conll_is_entity_tag(fields[layout->roles.tags]));
    if (!wp_text_starts_with(line, wp_text_of("# ")) &&
        !wp_text_starts_with(line, wp_text_of("## "))) {
        return has_equals && lacks_tag;
    }
    return lacks_tag || has_equals || wp_text_starts_with(line, wp_text_of("# id ")) ||
           wp_text_strip(fields[0]).length > strlen("##");
}

// As where files were joined.
static bool repeats_header(const parser *self, const wp_text *fields, size_t count)
{
    const wp_conll_layout *layout = layout_of(self->table);
    bool is_same = layout->header_line > 0 && count > 1 && count == layout->field_count;
    for (size_t i = 0; is_same && i < count; i++) {
        is_same = wp_text_equal(wp_text_strip(fields[i]), self->table->names[i]);
    }
    return is_same;
}

// Further columns may vary, as long as it is plain that the tag is in its place. Between spaces,
// words after a last tag such as B-Full are the rest of its name.
static bool fit_to_width(const parser *self, wp_text line, wp_text *fields, size_t count)
{
    const wp_conll_layout *layout = layout_of(self->table);
    char separator = layout->dialect.separator;
    size_t words = self->selection->columns[0];
    size_t tags = self->selection->columns[1] != WP_NO_COLUMN ? self->selection->columns[1] : words;
    if (wp_max(words, tags) >= wp_min(count, layout->field_count)) {
        return false;
    }
    for (size_t i = count; i < layout->field_count; i++) {
        fields[i] = wp_text_of("");
    }
    bool is_last = tags + 1 == layout->field_count;
    if (separator == ' ' && is_last && count > tags + 1 && wp_conll_has_position(fields[tags]) &&
        !wp_conll_is_entity_tag(fields[tags + 1])) {
        fields[tags].length = (size_t)(line.data + line.length - fields[tags].data);
        return fields[tags + 1].length > 0 && (uint8_t)fields[tags + 1].data[0] >= 'A';
    }
    bool cannot_shift = separator == '\t' || (separator != ' ' && count < layout->field_count);
    return wp_conll_is_entity_tag(wp_text_strip(fields[tags])) || (cannot_shift && !is_last);
}

// A field only gets shorter, so it stays where it is in the batch's text.
static void unquote(wp_conll_dialect dialect, wp_text *field)
{
    wp_text content = wp_conll_unquote(dialect, *field);
    if (content.length == field->length) {
        return;
    }
    char *out = (char *)content.data;
    size_t length = 0;
    for (size_t at = 0; at < content.length; at++) {
        at += content.data[at] == '"';
        out[length++] = content.data[at];
    }
    *field = (wp_text){out, length};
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
        if (layout->grouping_count == 0) {
            end_sentence(self);
        }
        return true;
    }
    if (self->line <= layout->header_line) {
        self->batch->title_rows += self->line < layout->header_line && line.data[0] != '#';
        return true;
    }
    if (line.data[0] == '#' && layout->roles.words > 0) { // Comments are long, so spare the split.
        read_comment(self, line);
        return true;
    }
    wp_text *fields = next_fields(self);
    size_t count = wp_conll_split(layout->dialect, line, fields);
    size_t stored = wp_min(count, WP_CONLL_MOST_FIELDS);
    if (memchr(line.data, '"', line.length) != NULL) {
        for (size_t i = 0; i < stored; i++) {
            unquote(layout->dialect, &fields[i]);
        }
    }
    if (is_comment(self, line, fields, count)) {
        read_comment(self, line);
        return true;
    }
    if (repeats_header(self, fields, count)) {
        self->batch->repeated_headers++;
        self->group = (group){0};
        end_sentence(self);
        return true;
    }
    if (changes_group(layout, fields, stored, &self->group)) {
        end_sentence(self);
    }
    if (self->cells == NULL && !start_sentence(self, error)) {
        return false;
    }
    if (count != layout->field_count && !fit_to_width(self, line, fields, stored)) {
        mark_ragged(self, count);
        return true;
    }
    conll_batch *words = self->batch->state;
    fields[layout->field_count] = self->id;
    words->lines[words->word_count + self->pending_words] = self->line;
    self->pending_words += is_word(layout->is_numbered, fields[0]);
    return true;
}

// Finds each space, control character and quote in turn, from a bit mask of 64 bytes.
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
        wp_bytes bytes = wp_bytes_at(self->block + at);
        self->bits |= (uint64_t)wp_lane_bits((bytes <= ' ') | (bytes == '"')) << at;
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

// Nearly every line is a plain one inside a sentence. This takes as many as there are, as
// parse_line would, and returns the rest.
static inline __attribute__((always_inline)) wp_text
take_plain_lines(parser *self, size_t field_count, bool is_numbered, wp_text rest)
{
    char separator = layout_of(self->table)->dialect.separator;
    size_t width = field_count + 1;
    wp_text *fields = next_fields(self);
    const wp_text *last = self->pending + WP_COUNT_OF(self->pending) - width;
    conll_batch *words = self->batch->state;
    size_t *lines = words->lines + words->word_count;
    size_t count = self->pending_words;
    size_t number = self->line;
    const char *line = rest.data;
    blank_finder blanks = {rest.data, .end = rest.data + rest.length};
    for (bool has_block = load_blanks(&blanks); has_block && fields <= last; number++) {
        const char *next = split_plain_line(&blanks, line, field_count, separator, fields);
        if (next == NULL || self->needs_care[(uint8_t)line[0]]) {
            break;
        }
        if (is_word(is_numbered, fields[0])) {
            fields[field_count] = self->id;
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
    if (layout->grouping_count > 0 || layout->dialect.separator > ' ') {
        return rest;
    }
    return layout->field_count == 2 && !layout->is_numbered
               ? take_plain_lines(self, 2, false, rest)
               : take_plain_lines(self, layout->field_count, layout->is_numbered, rest);
}

static bool parse_batch(const wp_table *table, const wp_selection *selection, wp_table_batch *batch,
                        wp_error *error)
{
    conll_batch *words = batch->state;
    parser self = {table, selection, batch, .id = {"", 0}, .line = words->block.place.line};
    const wp_conll_layout *layout = layout_of(table);
    self.needs_care[0xEF] = self.needs_care['-'] = true;
    self.needs_care['#'] = layout->roles.words > 0;
    if (layout->header_line > 0 && table->names[0].length > 0) {
        self.needs_care[(uint8_t)table->names[0].data[0]] = true;
    }
    batch->title_rows = 0;
    bool ok = start_lists(words, selection->count, error);
    for (wp_text rest = wp_buffer_text(&words->block.text); ok && rest.length > 0;) {
        ok = parse_line(&self, wp_conll_take_line(layout->dialect, &rest), error);
        self.line++;
        rest = ok && self.cells != NULL ? go_on_with_sentence(&self, rest) : rest;
    }
    if (ok && self.faults > 0 && table->options.bad_rows != WP_BAD_ROWS_SKIP) {
        *error = self.fault;
        return wp_fail_counting_faults(self.faults, batch->row_count, error);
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
    skimmer self = {text, layout->dialect.separator, is_known, context};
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
